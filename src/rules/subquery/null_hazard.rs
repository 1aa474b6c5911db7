//! Why NOT IN cannot be a plain anti join: what one NULL does, and the declarations that would rule it out.

use super::occurrence::Occurrence;
use crate::rules::prelude::*;

/// A column of a table, as the schema would name it.
struct StoredColumn {
    /// `table.column`.
    name: String,
    /// Whether we have seen the table's definition.
    is_declared: bool,
}

/// `nullable` are the operands of the NOT IN that may be NULL.
pub fn null_hazard(not_in: &Occurrence, nullable: &[Expr]) -> Obstacle {
    let stored: Option<Vec<StoredColumn>> = nullable.iter().map(|operand| source_of(not_in, operand)).collect();
    // A schema that we have not seen may declare them all NOT NULL.
    let may_be_declared = stored.as_ref().is_some_and(|columns| columns.iter().all(|column| !column.is_declared));
    let kind = if may_be_declared { ObstacleKind::Unknown } else { ObstacleKind::Unsound };
    let help = match stored {
        Some(columns) => format!(
            "NOT NULL on {} would make it a plain anti join. If NULLs should be ignored, write NOT EXISTS.",
            and_list(columns.iter().map(|column| &column.name))
        ),
        None => "If NULLs should be ignored, write NOT EXISTS.".into(),
    };
    Obstacle::new(kind, "plain-anti-join", effect_of_null(not_in, nullable)).verdict("Not a plain anti join").help(help)
}

fn effect_of_null(not_in: &Occurrence, nullable: &[Expr]) -> String {
    let is_inner = |operand: &&Expr| operand.as_column().is_some_and(|column| not_in.subquery.columns.contains(column));
    let (inner, outer): (Vec<&Expr>, Vec<&Expr>) = nullable.iter().partition(is_inner);
    let mut sentences = Vec::new();
    if !inner.is_empty() {
        let affected = if not_in.expr.args().len() > 1 {
            "every row that the other columns do not tell apart from it"
        } else if not_in.is_correlated() {
            "every outer row whose subquery returns it"
        } else {
            "every row"
        };
        sentences.push(format!(
            "One NULL in {} makes the test unknown, or false, for {affected}, so none of them is returned.",
            and_list(&inner)
        ));
    }
    if !outer.is_empty() {
        let too = if inner.is_empty() { "" } else { " too" };
        sentences.push(format!("A NULL in {} makes its comparisons unknown{too}.", and_list(&outer)));
    }
    sentences.push("A plain anti join would return those rows.".into());
    sentences.join(" ")
}

fn source_of(not_in: &Occurrence, operand: &Expr) -> Option<StoredColumn> {
    let column = operand.as_column()?;
    stored_column(not_in.input(), column).or_else(|| stored_column(&not_in.subquery.plan, column))
}

/// Where a column is read from, if it comes up unchanged and no outer join can pad it on the way.
fn stored_column(plan: &Plan, column: &Column) -> Option<StoredColumn> {
    match plan.operator() {
        Operator::Scan(scan) => {
            let position = scan.position(column)?;
            let name = format!("{}.{}", scan.table.name(), scan.table.columns[position].name);
            Some(StoredColumn { name, is_declared: scan.table.declared })
        }
        Operator::Project(project) => {
            let item = project.items.iter().find(|item| item.column == *column)?;
            stored_column(plan.input(), item.expr.as_column()?)
        }
        Operator::Aggregate(aggregate) => {
            let key = aggregate.keys_in_every_set().find(|key| key.column == *column)?;
            stored_column(plan.input(), key.expr.as_column()?)
        }
        Operator::Join(join) => {
            let side = plan.side_read_by(&column.into())?;
            if join.kind.pads(side) { None } else { stored_column(plan.side(side), column) }
        }
        Operator::Filter(_) | Operator::Sort(_) | Operator::Limit(_) | Operator::Window(_) => {
            stored_column(plan.input(), column)
        }
        _ => None,
    }
}
