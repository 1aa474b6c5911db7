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
//!
//! The feature `cli`, which is on by default, builds the `explain` command with SQLite and Parquet. This API is the
//! same without it.
#![warn(missing_docs)]
// The planner has parts that only the command reads. The default build finds what nothing reads.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
#![forbid(unsafe_code)]

mod api;
mod bind;
mod catalog;
mod dialect;
mod draw;
mod engine;
mod optimize;
mod plan;
mod planner;
mod rules;
mod source;

#[cfg(feature = "cli")]
mod advice;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod gate;
#[cfg(feature = "cli")]
mod learn;
#[cfg(feature = "cli")]
mod lint;
#[cfg(feature = "cli")]
mod project;
#[cfg(feature = "cli")]
mod pruning;
#[cfg(feature = "cli")]
mod render;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod snapshot;
#[cfg(feature = "cli")]
mod sql;
#[cfg(feature = "cli")]
mod storage;

pub use api::{Blocked, Condition, Error, Options, Step, Trace, explain};
/// The binary's entry point, which is no part of the library's API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as command_line;
