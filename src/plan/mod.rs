//! Logical plans: operators, typed expressions, and the facts that follow from them.

mod bounds;
mod column;
mod conjunct;
mod definitions;
mod dependencies;
mod equal_values;
mod evaluate;
mod expr;
mod facts;
mod functions;
mod keys;
mod label;
mod node;
mod not_null;
mod op;
mod operator;
pub mod print;
mod rewrite;
mod run_time_value;
#[cfg(test)]
mod tests;
mod typing;

pub use crate::dialect::Role;
pub use bounds::Bounds;
pub use column::{Column, ColumnKind, ColumnSet};
pub use conjunct::{Clause, ConditionId, Conjunct, LARGEST_REWORDING, Origin, Written, add_conjuncts, without};
pub use equal_values::Doubt;
pub use evaluate::{NullRejection, Padding, compare_literals};
pub use expr::Expr;
pub use facts::{Depth, Fact};
pub use label::{MOST_TABLES_COUNTED, and_list, shorten};
pub use node::{OperatorId, Path, Plan, Query};
pub use op::*;
pub use operator::*;
pub use rewrite::{Rewritten, Substitution};
