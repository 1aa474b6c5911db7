//! Explains why each filter of a SQL query does or does not reach its table.
//!
//! [`explain`] takes SQL and [`Options`], and returns a [`Trace`] for each query.
//!
//! ```
//! use sql_explain::{Options, explain};
//!
//! let sql = "SELECT * FROM orders o JOIN items i ON i.order_id = o.id WHERE o.id = 2";
//! let trace = explain(sql, &Options::default()).remove(0)?;
//!
//! assert!(trace.steps.iter().any(|step| step.rule == "infer-across-join"));
//! assert_eq!(trace.conditions[1].reaches, ["orders", "items"]);
//! # Ok::<(), sql_explain::Error>(())
//! ```
#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod advice;
mod api;
mod bind;
mod catalog;
mod cli;
mod dialect;
mod engine;
mod gate;
mod learn;
mod lint;
mod optimize;
mod plan;
mod project;
mod pruning;
mod render;
mod report;
mod rules;
mod run;
mod snapshot;
mod source;
mod sql;
mod storage;

pub use api::{Blocked, Condition, Error, Options, Step, Trace, explain};
/// The binary's entry point, which is no part of the library's API.
#[doc(hidden)]
pub use cli::main as command_line;
