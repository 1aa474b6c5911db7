//! Why NOT IN cannot be a plain anti join: what one NULL does, and the declarations that would rule it out.

use super::occurrence::Occurrence;
use crate::rules::declarations::{StoredColumn, not_null_help};
use crate::rules::prelude::*;

/// `nullable` are the operands of the NOT IN that may be NULL.
pub fn null_hazard(not_in: &Occurrence, nullable: &[Expr]) -> Obstacle {
    let stored: Option<Vec<StoredColumn>> = nullable.iter().map(|operand| source_of(not_in, operand)).collect();
    // A schema that we have not seen may declare them all NOT NULL.
    let may_be_declared =
        stored.as_ref().is_some_and(|columns| columns.iter().all(|column| !column.scan.table.declared));
    let kind = if may_be_declared { ObstacleKind::Unknown } else { ObstacleKind::Unsound };
    let help = stored.map(|columns| not_null_help(&columns, "make it a plain anti join"));
    let obstacle = Obstacle::new(kind, "plain-anti-join", effect_of_null(not_in, nullable));
    Obstacle { help, ..obstacle }.verdict("Not a plain anti join").remedy(Remedy::UseNotExists)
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

fn source_of<'a>(not_in: &'a Occurrence, operand: &Expr) -> Option<StoredColumn<'a>> {
    let column = operand.as_column()?;
    StoredColumn::of(not_in.input(), column).or_else(|| StoredColumn::of(&not_in.subquery.plan, column))
}
