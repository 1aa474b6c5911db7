//! Evidence from rows: plans run on an embedded SQLite.

mod aim;
mod constraints;
mod count;
mod counterexample;
mod database;
mod deadline;
mod equivalence;
mod functions;
mod generate;
mod helpers;
mod inserts;
mod judge;
mod multiset;
mod results;
mod runnable;
mod schema;
mod script;
mod search;
mod setting;
mod shrink;
mod term;
mod ties;
mod usage;
mod values;
mod verify;

pub use count::{Count, RowCounts, count_rows};
pub use counterexample::{Search, find_counterexample};
pub use deadline::{Deadline, USUAL_COUNTING_LIMIT, USUAL_TIME_LIMIT};
pub use equivalence::{Equivalence, compare_queries};
pub use inserts::Inserts;
pub use results::{Discrepancy, Rows, Shows};
pub use search::{Check, LeftOut};
pub use setting::Setting;
pub use verify::{Verification, verify};

use crate::catalog::Value;

pub type Row = Vec<Value>;
