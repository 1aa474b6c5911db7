//! The columns that an operator computes.

use super::{Column, Expr, Item, Operator};

impl Operator {
    /// Each column that it defines, with what gives its value. A column of a UNION or of VALUES comes once for each
    /// branch or row.
    pub fn definitions(&self) -> Vec<(&Column, Expr)> {
        fn of_item(item: &Item) -> (&Column, Expr) {
            (&item.column, item.expr.clone())
        }
        match self {
            Operator::Project(project) => project.items.iter().map(of_item).collect(),
            Operator::Aggregate(aggregate) => aggregate.keys.iter().chain(&aggregate.calls).map(of_item).collect(),
            Operator::Window(calls) => calls.iter().map(|call| (&call.column, call.function.clone())).collect(),
            Operator::SetOperation(set) => {
                set.branches.iter().flat_map(|branch| set.columns.iter().zip(branch.iter().map(Expr::from))).collect()
            }
            Operator::Values(values) => {
                values.rows.iter().flat_map(|row| values.columns.iter().zip(row.iter().cloned())).collect()
            }
            _ => Vec::new(),
        }
    }
}
