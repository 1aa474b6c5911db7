//! A lesson's `@` lines, which say what to do with the queries after them.

use clap::ValueEnum;

use crate::engine::Engine;
use crate::source::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// The rows of the named tables.
    Tables,
    /// A query and its result.
    Rows,
    Trace,
    /// A trace with each firing by itself.
    Steps,
    /// A trace without its steps.
    Summary,
    /// The outcome under every engine.
    Compare,
    /// One row for each query: what becomes of its last condition.
    Grid,
    /// Queries that only the quiz asks about.
    Quiz,
    /// The query that an exercise starts from. The rest of the line is the directive that runs it.
    Exercise,
    /// Starts the part that only `--solutions` gives.
    Solution,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Flag {
    Counterexamples,
    /// Count no rows, as for a query whose result changes from run to run.
    NoRows,
    Columns,
    /// Read the two Parquet files that come with the program.
    Sample,
    /// In a quiz, ask about inner joins too.
    Joins,
}

#[derive(Clone)]
pub struct Directive {
    pub kind: Kind,
    /// What follows the kind, as written.
    pub words: Vec<String>,
    pub engine: Engine,
    flags: Vec<Flag>,
    pub span: Span,
}

fn names<T: ValueEnum>() -> Vec<String> {
    T::value_variants().iter().filter_map(T::to_possible_value).map(|value| value.get_name().to_owned()).collect()
}

impl Directive {
    /// What a query gets that has none.
    pub fn usual(span: Span) -> Self {
        Self { kind: Kind::Trace, words: Vec::new(), engine: Engine::Default, flags: Vec::new(), span }
    }

    /// `text` is what follows the `@`.
    pub fn parse(text: &str, span: Span) -> Result<Self, Diagnostic> {
        let unknown = |what: &str, word: &str, known: Vec<String>| {
            Diagnostic::error(span.clone(), format!("`{word}` is no {what}; there are {}", known.join(", ")))
                .suggest(word, known.iter().map(String::as_str))
        };
        let mut words = text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
        let first = words.next().unwrap_or_default();
        let kind = Kind::from_str(first, true).map_err(|_| unknown("directive", first, names::<Kind>()))?;
        let mut directive = Self { kind, words: words.map(str::to_owned).collect(), ..Self::usual(span.clone()) };
        match kind {
            Kind::Tables if directive.words.is_empty() => {
                return Err(Diagnostic::error(span, "@tables needs the names of the tables to show"));
            }
            Kind::Tables => {}
            Kind::Exercise => drop(directive.to_run()?),
            _ => {
                for word in &directive.words {
                    match (Flag::from_str(word, true), Engine::from_str(word, true)) {
                        (Ok(flag), _) => directive.flags.push(flag),
                        (_, Ok(engine)) => directive.engine = engine,
                        _ => return Err(unknown("option", word, [names::<Flag>(), names::<Engine>()].concat())),
                    }
                }
            }
        }
        Ok(directive)
    }

    /// For an exercise, the text of the directive under which the student runs it.
    pub fn to_run(&self) -> Result<String, Diagnostic> {
        let text = if self.words.is_empty() { "trace".into() } else { self.words.join(" ") };
        match Directive::parse(&text, self.span.clone())?.kind {
            Kind::Rows | Kind::Trace | Kind::Steps | Kind::Summary | Kind::Compare | Kind::Grid => Ok(text),
            _ => Err(Diagnostic::error(
                self.span.clone(),
                "an exercise is run as rows, trace, steps, summary, compare or grid",
            )),
        }
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    pub fn takes_queries(&self) -> bool {
        !matches!(self.kind, Kind::Tables | Kind::Solution)
    }
}
