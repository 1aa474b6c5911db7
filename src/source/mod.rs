//! From bytes to parsed statements that know where they stand in the user's file.

mod allow;
mod bare_code;
mod change;
mod decode;
mod detect;
mod diagnostic;
mod divide;
mod escapes;
mod extents;
mod file;
mod options;
mod origin;
mod outline;
mod parse;
mod saved;
mod script;
mod solid;
mod split;
pub mod template;
#[cfg(test)]
mod tests;
mod tokens;
pub mod walk;

pub use crate::dialect::Dialect;
pub use allow::allows;
pub use change::Change;
pub use decode::decode;
pub use diagnostic::{Diagnostic, Severity, closest};
pub use extents::{Extent, first_offset};
pub use file::{Role, SourceFile, Span};
pub use options::ReadOptions;
pub use origin::{Reference, Unexpanded};
pub use outline::{ClauseText, JoinText, Outline};
pub use parse::{Choice, DISTINCT_SETS, ParsedQuery, Statement, Target, parse_insert};
pub use saved::{FileEdit, Saved};
pub use script::{Script, expanded_text, read, read_compiled, read_stored};
pub use tokens::{Tokens, offsets};
