//! From bytes to parsed statements that know where they stand in the user's file.

mod allow;
mod decode;
mod detect;
mod diagnostic;
mod divide;
mod escapes;
mod extents;
mod file;
mod outline;
mod parse;
mod saved;
mod solid;
mod split;
mod template;
#[cfg(test)]
mod tests;
mod tokens;

pub use crate::dialect::Dialect;
pub use allow::allows;
pub use decode::decode;
pub use diagnostic::{Diagnostic, Severity, closest};
pub use extents::{Extent, first_offset};
pub use file::{Role, SourceFile, Span};
pub use parse::{DISTINCT_SETS, ParsedQuery, Statement, Target, parse_insert};
pub use saved::{FileEdit, Saved};
pub use tokens::{Tokens, offsets};

use std::collections::BTreeMap;
use std::sync::Arc;

/// What the user has told us about how to read their files.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub dialect: Option<Dialect>,
    pub variables: BTreeMap<String, String>,
    /// Lower-case names of the dbt models that `--views` holds.
    pub models: Vec<String>,
}

/// One file, read.
pub struct Script {
    pub statements: Vec<Statement>,
    pub dialect: Dialect,
    /// Choices made in reading that affect the meaning, each with the place it applies to.
    pub choices: Vec<Choice>,
}

/// A reading that the file did not dictate.
pub struct Choice {
    pub text: String,
    /// Absent when the choice holds for the whole file.
    pub at: Option<usize>,
}

/// Expands templates, settles the dialect and parses each statement by itself.
pub fn read(name: &str, text: &str, role: Role, options: &ReadOptions) -> Script {
    let written = Arc::new(SourceFile::new(name, text.to_owned(), role));
    let (file, mut choices) = match template::expand(&written, options) {
        Ok(Some(expansion)) => (Arc::new(expansion.file), expansion.choices),
        Ok(None) => (written, Vec::new()),
        Err(problem) => {
            let statements = vec![Statement::Invalid(problem)];
            return Script { statements, dialect: Dialect::Generic, choices: Vec::new() };
        }
    };
    let dialect = options.dialect.unwrap_or_else(|| Dialect::detect(text));
    let mut parser = parse::ScriptParser::new(&file, dialect, options.dialect.is_some());
    let statements = parser.statements();
    choices.append(&mut parser.choices);
    Script { statements, dialect, choices }
}
