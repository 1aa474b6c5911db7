//! Evidence from rows: plans run on an embedded SQLite.

mod count;
mod counterexample;
mod database;
mod functions;
mod generate;
mod inserts;
mod results;
mod schema;
mod ties;
mod verify;

pub use count::{Count, RowCounts, count_rows};
pub use counterexample::{Search, find_counterexample};
pub use inserts::Inserts;
pub use results::{Difference, Rows};
pub use verify::{Check, Verification, verify};

use crate::catalog::Value;

pub type Row = Vec<Value>;
