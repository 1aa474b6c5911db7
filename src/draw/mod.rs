//! Trees of plain words, and how they are drawn as lines of text.

mod branch;
mod harmless;
mod lines;
mod plain;
mod style;
mod tree;

pub use branch::{Branch, ConditionLine, Diff, Role, Sign};
pub use harmless::harmless;
pub use lines::{Line, push_spaces, width_of, wrap};
pub use plain::{plain_tree, subquery_branch};
pub use style::TextStyle;
pub use tree::{Margin, lines as tree_lines, paint_of};
