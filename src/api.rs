//! The library's API. It is a promise, so it is plain data with types of its own.

use std::collections::BTreeMap;

use crate::draw::plain_tree;
use crate::engine::{Engine, RuleSet};
use crate::planner::{self, Job, Planned, Workspace, contained, with_deep_stack};
use crate::source::{Diagnostic, Dialect, Severity};

/// How to read and plan. Names are those that the command line takes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// CREATE TABLE and CREATE VIEW statements.
    pub schema: String,
    /// Such as `postgres`. Without one it is detected.
    pub dialect: Option<String>,
    /// Such as `spark`. Without one, every sound move is made.
    pub engine: Option<String>,
    /// Rules to add to the engine's.
    pub enable: Vec<String>,
    /// Rules to leave out.
    pub disable: Vec<String>,
    /// Values for a template's variables.
    pub variables: BTreeMap<String, String>,
}

/// What happened to one query. Trees and prose are for people, and their wording may change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// The line on which the query starts.
    pub line: u32,
    /// What was assumed for lack of a schema or a variable.
    pub assumptions: Vec<String>,
    /// The first plan, drawn as a tree.
    pub before: String,
    /// Each firing of a rule, in order.
    pub steps: Vec<Step>,
    /// The last plan, drawn as a tree.
    pub after: String,
    /// One for each conjunct that the query wrote.
    pub conditions: Vec<Condition>,
    /// The moves that were not made.
    pub blocked: Vec<Blocked>,
}

/// One firing of a rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// As `explain rules` lists it.
    pub rule: &'static str,
    /// Why it is sound here.
    pub why: String,
}

/// Where a written condition ends up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Condition {
    /// The condition as written.
    pub sql: String,
    /// The line on which it starts.
    pub line: u32,
    /// Its place in the last plan, in words.
    pub ends_up: String,
    /// The tables whose scans test it or a copy of it.
    pub reaches: Vec<String>,
}

/// A move that was not made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Blocked {
    /// The rule that declined.
    pub rule: &'static str,
    /// The condition, join or subquery that stays.
    pub condition: String,
    /// `unsound`, `unknown`, `engine` or `unsupported`.
    pub kind: &'static str,
    /// The reason, in the query's terms.
    pub why: String,
}

/// Why a query was not explained.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// The cause.
    pub message: String,
    /// Its line in the SQL. A fault in the options has none.
    pub line: Option<u32>,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))?;
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Explains each query of a script. A bad query gives an error in its place, and bad options give one error alone.
#[must_use]
pub fn explain(sql: &str, options: &Options) -> Vec<Result<Trace, Error>> {
    let traces = with_deep_stack(|| contained(|| traces(sql, options)));
    traces.flatten().unwrap_or_else(|message| vec![Err(Error { message, line: None })])
}

fn traces(sql: &str, options: &Options) -> Result<Vec<Result<Trace, Error>>, String> {
    let text =
        |text: &str| crate::source::decode(text.as_bytes()).map_err(|error| format!("cannot read the SQL: {error}"));
    let engine =
        options.engine.as_deref().map(|name| Engine::named(name).ok_or_else(|| format!("no engine is named `{name}`")));
    let dialect = options
        .dialect
        .as_deref()
        .map(|name| Dialect::named(name).ok_or_else(|| format!("no dialect is named `{name}`")));
    let rule_set = RuleSet::new(engine.transpose()?.unwrap_or_default(), &options.enable, &options.disable);
    let rule_set = rule_set.map_err(|error| error.to_string())?;
    let mut workspace = Workspace::default();
    workspace.options.dialect = dialect.transpose()?;
    workspace.options.variables = options.variables.clone();
    let is_error = |problem: &Diagnostic| problem.severity == Severity::Error;
    if let Some(problem) = workspace.add_schema("the schema", &text(&options.schema)?).into_iter().find(is_error) {
        return Err(format!("{}: {}", problem.span, problem.message));
    }
    let jobs =
        workspace.jobs("the query", &text(sql)?).into_iter().filter(|job| job.as_ref().err().is_none_or(is_error));
    let error = |problem: Diagnostic| Error { message: problem.message, line: Some(problem.span.line()) };
    Ok(jobs.map(|job| job.and_then(|job| trace_of(&job, &rule_set)).map_err(error)).collect())
}

fn trace_of(job: &Job, rule_set: &RuleSet) -> Result<Trace, Diagnostic> {
    let Planned { trace, assumptions } = planner::plan(job, rule_set, None)?;
    let condition = |outcome: &crate::optimize::Outcome| {
        let written = &trace.query.conditions[outcome.id.0];
        Condition {
            sql: written.text.clone(),
            line: written.span.line(),
            ends_up: outcome.ends_up(),
            reaches: outcome.reaches(),
        }
    };
    let blocked = |blocked: &crate::optimize::Blocked| {
        let kind = blocked.obstacle.kind.name()?;
        let why = blocked.obstacle.why.clone();
        Some(Blocked { rule: blocked.rule.name, condition: blocked.subject().into_owned(), kind, why })
    };
    Ok(Trace {
        line: job.query.tokens.span.line(),
        assumptions,
        before: plain_tree(&trace.query.plan),
        steps: trace.steps.iter().map(|step| Step { rule: step.rule.name, why: step.firing.why.clone() }).collect(),
        after: plain_tree(&trace.after),
        conditions: trace.outcomes.iter().map(condition).collect(),
        blocked: trace.blocked.iter().filter_map(blocked).collect(),
    })
}
