//! Runs a template as far as it can be run with no warehouse.
//!
//! minijinja gives the parser, the filters, the tests and Python's string methods. The walk over the tree is ours,
//! because any value may be unknown: each branch taken on one has to be seen, and a macro that fails must spoil only
//! its own call.

mod calls;
mod expressions;
mod filters;
mod machine;
mod methods;
mod names;
mod operators;
mod provided;
mod relations;
mod stand_ins;
mod statements;

pub use machine::{MOST_BYTES, Machine, Overrun, Rendering};
