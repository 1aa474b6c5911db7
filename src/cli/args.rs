//! The command line. Its names are a promise.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::engine::Engine;
use crate::lint::Code;
use crate::project::Overrides;
use crate::render::{Detail, Format, Lists, Notation};
use crate::source::Dialect;
use crate::sql::OutputDialect;

const EXAMPLES: &str = "\
Examples:
  explain query.sql                         the plan, each rewrite, and why
  explain query.sql --why 12 --table users  does line 12's filter reach users?
  explain query.sql --counterexamples       rows that a forbidden move breaks
  explain query.sql --compare               what each engine would do
  explain query.sql --data lake/            the Parquet row groups it skips
  explain diff old.sql new.sql              does a rewrite return the same rows?
  explain lint models/                      likely mistakes and costs, with fixes
  explain check --base main                 fail CI when a plan changes
  explain learn                             a course on pushdown";

const STATUSES: &str = "\
Exit status: 0 if every query was explained, 1 for a finding or a difference, 2 for bad input or usage.";

const DIFF_STATUSES: &str = "\
Exit status: 0 if no difference in rows was found, 1 if rows differ, 2 for bad input, 3 if they could not be compared.";

/// Explains why each SQL filter does or does not reach its table, one rewrite at a time.
#[derive(Parser)]
#[command(name = "explain", version, before_help = EXAMPLES, after_help = STATUSES)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub explain: ExplainArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Store each query's final plan, for check to compare with
    Snapshot {
        #[command(flatten)]
        gate: GateArgs,
        /// Delete the snapshots whose query file is gone
        #[arg(long)]
        prune: bool,
    },
    /// Compare each query's final plan with its snapshot, or with a git revision
    Check(CheckArgs),
    /// List what is likely a mistake or a cost in each query, with its fix
    #[command(alias = "lint-queries")]
    Lint(LintArgs),
    /// Search for rows on which a query and others differ
    #[command(alias = "diff-queries", after_help = DIFF_STATUSES)]
    Diff(DiffArgs),
    /// List the rules and lint codes, or describe one
    Rules {
        rule: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// List the lessons, or give one of them or of your own
    Learn(super::learn::LearnArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ExplainArgs {
    /// SQL files, folders (every .sql below), or - for standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A query on the command line
    #[arg(short = 'c', long = "command", value_name = "SQL", allow_hyphen_values = true)]
    pub sql: Vec<String>,
    #[command(flatten)]
    pub reading: ReadingArgs,

    /// Show the outcome under every engine, side by side; naming several engines implies it
    #[arg(long, help_heading = "What to show")]
    pub compare: bool,
    /// No steps
    #[arg(long, group = "detail", help_heading = "What to show")]
    summary: bool,
    /// Each step by itself, with its own diff
    #[arg(long, group = "detail", help_heading = "What to show")]
    steps: bool,
    /// The whole tree at every step, and every move not made
    #[arg(long, group = "detail", help_heading = "What to show")]
    full: bool,
    /// Every list of columns in full
    #[arg(long, help_heading = "What to show")]
    columns: bool,
    /// Stop after this step
    #[arg(long, value_name = "N", help_heading = "What to show")]
    pub step: Option<usize>,
    /// Only the conditions on this line, or with this text
    #[arg(long, value_name = "LINE|TEXT", help_heading = "What to show")]
    pub why: Option<String>,
    /// Only this table's scans
    #[arg(long, value_name = "NAME", help_heading = "What to show")]
    pub table: Option<String>,
    /// Also give each step as SQL
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "What to show")]
    pub output_dialect: Option<OutputDialect>,

    /// Run every step on small databases, and compare its rows with the query's
    #[arg(long, help_heading = "Evidence")]
    pub verify: bool,
    /// Show rows on which each forbidden move goes wrong
    #[arg(long, help_heading = "Evidence")]
    pub counterexamples: bool,
    /// Parquet or CSV files, a folder of them, or a SQLite file; may repeat
    #[arg(long, value_name = "PATH", help_heading = "Evidence")]
    pub data: Vec<PathBuf>,
    /// Count the rows leaving each operator, and show the result's first rows
    #[arg(long, help_heading = "Evidence")]
    pub rows: bool,
    /// For all the running of one query's rows [default: 5, or 20 with --rows]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Evidence")]
    pub time_limit: Option<Duration>,

    #[command(flatten)]
    pub output: OutputArgs,
}

impl ExplainArgs {
    pub fn lists(&self) -> Lists {
        if self.columns || self.full { Lists::Whole } else { Lists::Short }
    }

    pub fn detail(&self) -> Detail {
        if self.summary {
            Detail::Summary
        } else if self.steps {
            Detail::Steps
        } else if self.full {
            Detail::Full
        } else {
            Detail::default()
        }
    }
}

#[derive(Args)]
pub struct GateArgs {
    /// SQL files or folders [default: the paths in explain.toml, or the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Where the snapshots are kept [default: explain-snapshots]
    #[arg(long, value_name = "DIR")]
    pub snapshot_dir: Option<PathBuf>,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub terminal: TerminalArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Compare with this git revision, which needs no snapshots
    #[arg(long, value_name = "REVISION", conflicts_with = "snapshot_dir")]
    pub base: Option<String>,
    /// Fail only when a bound, a pushdown or a subquery rewrite is lost
    #[arg(long)]
    pub regressions_only: bool,
    /// The form of the output
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    pub format: CheckFormat,
    #[command(flatten)]
    pub gate: GateArgs,
    /// The command line after `check`, as it was typed.
    #[arg(skip)]
    pub words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CheckFormat {
    Text,
    /// A summary for a pull request
    Markdown,
}

#[derive(Args)]
pub struct LintArgs {
    /// SQL files, folders, or - for standard input [default: the paths in explain.toml, or the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Make the fixes that keep the query's rows
    #[arg(long)]
    pub fix: bool,
    /// Show the fixes as a diff, and change no file
    #[arg(long, conflicts_with_all = ["fix", "format"])]
    pub diff: bool,
    /// Look only for these
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', ignore_case = true)]
    pub select: Option<Vec<Code>>,
    /// Do not look for these
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', ignore_case = true, hide_possible_values = true)]
    pub ignore: Vec<Code>,
    /// Report held-back filters and wrapped columns even where the column is not known to prune
    #[arg(long)]
    pub all_columns: bool,
    #[command(flatten)]
    pub reading: ReadingArgs,
    /// The form of the output
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true, help_heading = "Output")]
    pub format: LintFormat,
    /// Write to this file, replacing it only once the output is complete
    #[arg(short = 'o', long = "output", value_name = "FILE", help_heading = "Output")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub terminal: TerminalArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LintFormat {
    Text,
    Json,
    /// For code scanning
    Sarif,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The SQL file to compare with, or - for standard input
    #[arg(value_name = "QUERY")]
    pub query: PathBuf,
    /// SQL files, or folders of them
    #[arg(value_name = "OTHER", required = true)]
    pub others: Vec<PathBuf>,
    /// For each comparison [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub reading: ReadingArgs,
    /// The form of the output
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true, help_heading = "Output")]
    pub format: DiffFormat,
    /// Write to this file, replacing it only once the output is complete
    #[arg(short = 'o', long = "output", value_name = "FILE", help_heading = "Output")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub terminal: TerminalArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Text,
    Json,
    Markdown,
}

/// The flags that explain.toml can also set.
#[derive(Args)]
#[command(next_help_heading = "Reading and planning")]
pub struct ReadingArgs {
    /// CREATE TABLE and CREATE VIEW statements, or a dump; may repeat
    #[arg(long, value_name = "FILE")]
    pub schema: Vec<PathBuf>,
    /// Models to read in place of their ref(), outside a dbt project
    #[arg(long, value_name = "DIR")]
    pub views: Option<PathBuf>,
    /// dbt's manifest.json, for its compiled SQL; a catalog.json beside it is read too
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// The input's dialect [default: detected]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub dialect: Option<Dialect>,
    /// A template variable; may repeat
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
    /// Whose planner to follow
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    pub engine: Vec<Engine>,
    /// Add rules to the profile
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    pub enable: Vec<String>,
    /// Leave rules out
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    pub disable: Vec<String>,
    /// Read this in place of the nearest explain.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no explain.toml
    #[arg(long, conflicts_with = "config")]
    pub isolated: bool,
}

impl ReadingArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            schema: self.schema.clone(),
            views: self.views.clone(),
            manifest: self.manifest.clone(),
            dialect: self.dialect,
            variables: self.variables.clone(),
            engines: self.engine.clone(),
            enable: self.enable.clone(),
            disable: self.disable.clone(),
            config: self.config.clone(),
            isolated: self.isolated,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the output
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    pub format: Format,
    /// How trees name their operators
    #[arg(long, value_name = "NAME", default_value = "words", ignore_case = true)]
    pub notation: Notation,
    /// Write to this file, replacing it only once the output is complete
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub terminal: TerminalArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct TerminalArgs {
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Draw trees and tables in ASCII
    #[arg(long)]
    pub ascii: bool,
    /// Columns to fit [default: the terminal's, or 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(20..))]
    pub width: Option<u16>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        _ => Err("write a number of seconds above 0, such as 30 or 0.5"),
    }
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}
