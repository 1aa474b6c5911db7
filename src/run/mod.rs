//! Evidence from rows: plans run on an embedded SQLite.

mod count;
mod counterexample;
mod database;
mod functions;
mod generate;
mod inserts;
mod multiset;
mod results;
mod runnable;
mod schema;
mod script;
mod search;
mod shrink;
mod ties;
mod verify;

pub use count::{Count, RowCounts, count_rows};
pub use counterexample::{Search, find_counterexample};
pub use inserts::Inserts;
pub use results::{Discrepancy as Difference, Rows};
pub use search::Check;
pub use verify::{Verification, verify};

use crate::catalog::Value;

pub type Row = Vec<Value>;
