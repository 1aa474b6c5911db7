//! Jinja's syntax. minijinja parses it, and the result is kept as a tree of our own that many threads can share.

mod lower;
mod tags;
pub mod tree;

pub use lower::{SyntaxError, parse};
pub use tags::{inside, macro_definitions};
