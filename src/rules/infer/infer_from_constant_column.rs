use super::column_source::source_below;
use super::implied::{implied_on, reads_only};
use super::join_conditions::JoinConditions;
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Gives a table the filter that a join's condition amounts to when the other side's columns are constants, as in
    /// a CTE of parameters. If `p.since` is defined as 100, then `o.day >= p.since` implies `o.day >= 100`.
    ///
    /// # Sound when
    /// Every row of that side has the constant: it is not volatile, and no outer join puts NULL in its place. The
    /// receiving side is not preserved.
    ///
    /// # Otherwise
    /// With `random() AS cut`, the copy would draw another number than the one that the join compares with.
    "infer-from-constant-column", Infer
}

fn apply(site: &Site) -> Option<Firing> {
    let conditions = JoinConditions::at(site)?;
    let is_in_on = site.node.is(conditions.node);
    if !is_in_on {
        return None;
    }
    for link in conditions.spanning_both_sides() {
        let firing = conditions.filterable_sides.iter().find_map(|&side| infer_for(site, &conditions, link, side));
        if firing.is_some() {
            return firing;
        }
    }
    None
}

fn infer_for(site: &Site, conditions: &JoinConditions, link: &Conjunct, side: Side) -> Option<Firing> {
    let receiver = conditions.node.side(side);
    let source = conditions.node.side(side.other());
    let mut constants = Vec::new();
    for column in link.columns().iter().filter(|column| source.outputs().contains(column)) {
        constants.push(Item::new(column.clone(), constant_in(source, column)?.clone()));
    }
    let filter = Substitution::of_items(&constants).expr(&link.expr);
    if !reads_only(&filter, receiver.outputs()) || may_be_read_otherwise(&constants, &filter) {
        return None;
    }
    let implied = implied_on(&filter, receiver.outputs())?;

    conditions.infer(site, link, side, &implied, |table| {
        let meanings = and_list(constants.iter().map(|item| format!("{} is {}", item.column, item.expr)));
        format!("In every row, {meanings}. A match needs {link}, so only rows of {table} with {implied} can match.")
    })
}

/// The constant by which a select list defines the column.
fn constant_in<'a>(plan: &'a Plan, column: &'a Column) -> Option<&'a Expr> {
    if let Operator::Project(project) = plan.operator() {
        let item = project.items.iter().find(|item| item.column == *column)?;
        if item.expr.is_constant() {
            return Some(&item.expr);
        }
    }
    let (side, source) = source_below(plan, column)?;
    constant_in(plan.side(side), source)
}

/// As a column, `'a '` is text. As a literal it takes the type of what it is compared with, such as CHAR.
fn may_be_read_otherwise(constants: &[Item], filter: &Expr) -> bool {
    let takes_text_as_it_is = |column: &Column| matches!(column.ty, Type::Text | Type::Unknown);
    constants.iter().any(|item| item.expr.is_untyped_literal()) && !filter.columns().iter().all(takes_text_as_it_is)
}
