//! Following a column down the plan, for as long as it comes up unchanged.

use crate::rules::prelude::*;

/// The input and the column that `column` comes from, if its rows can be filtered there instead.
pub fn source_below<'a>(plan: &'a Plan, column: &'a Column) -> Option<(Side, &'a Column)> {
    match plan.operator() {
        Operator::Filter(_) | Operator::Sort(_) | Operator::RowId(_) if plan.input().outputs().contains(column) => {
            Some((Side::Left, column))
        }
        Operator::Project(project) => {
            let item = project.items.iter().find(|item| item.column == *column)?;
            Some((Side::Left, item.expr.as_column()?))
        }
        Operator::Aggregate(aggregate) => {
            let key = aggregate.keys_in_every_set().find(|key| key.column == *column)?;
            Some((Side::Left, key.expr.as_column()?))
        }
        Operator::Join(join) => {
            let side = plan.side_holding(column)?;
            if join.kind.pads(side) { None } else { Some((side, column)) }
        }
        _ => None,
    }
}
