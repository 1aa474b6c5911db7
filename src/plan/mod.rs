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
mod phrases;
pub mod print;
mod rewrite;
mod run_time_value;
mod sharing;
mod table_names;
#[cfg(test)]
mod tests;
mod typing;

pub use crate::dialect::Role;
pub use bounds::Bounds;
pub use column::{Column, ColumnKind, ColumnMarks, ColumnSet};
pub use conjunct::{Clause, ConditionId, Conjunct, LARGEST_REWORDING, Origin, Written, add_conjuncts, without};
pub use equal_values::Doubt;
pub use evaluate::{NullRejection, Padding, compare_literals};
pub use expr::Expr;
pub use facts::{Depth, Fact};
pub use node::{OperatorId, Path, Plan, Query};
pub use op::*;
pub use operator::*;
pub(crate) use phrases::phrase;
pub use phrases::{and_list, formatted, shorten};
pub use rewrite::{Rewritten, Substitution};
pub use sharing::SharedSubtrees;
pub use table_names::MOST_TABLES_COUNTED;
