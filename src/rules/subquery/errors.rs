//! Warnings for a join that computes more of a subquery than the query asked for, where that can raise an error.

use crate::dialect::{Nulls, Role};
use crate::rules::firing::NewError;
use crate::rules::prelude::*;

/// The conditions under which CASE, COALESCE and their kin in `enclosing` evaluate `part`.
pub fn conditions_to_reach(enclosing: &Expr, part: &Expr) -> Vec<Expr> {
    let holds_part = |expr: &Expr| expr.find(&|inner| inner == part).is_some();
    let mut conditions = Vec::new();
    let mut expr = enclosing;
    while let Some(position) = expr.args().iter().position(holds_part) {
        let earlier = &expr.args()[..position];
        if *expr.op() == Op::Case || expr.has_role(Role::If) {
            for branch in earlier.chunks(2) {
                // A whole branch was passed over. A lone condition is that of the part's own branch.
                let condition = branch[0].clone();
                conditions.push(if branch.len() == 2 { condition.test_not(Test::True) } else { condition });
            }
        } else if expr.function().is_some_and(|function| function.nulls() == Nulls::FirstNotNull) {
            conditions.extend(earlier.iter().map(|value| value.clone().test(Test::Null)));
        } else if expr.has_role(Role::IfNotNull) && position > 0 {
            let tested = earlier[0].clone();
            conditions.push(if position == 1 { tested.test_not(Test::Null) } else { tested.test(Test::Null) });
        } else if expr.has_role(Role::Decode) && position > 0 {
            for branch in earlier[1..].chunks(2) {
                let is_found = earlier[0].clone().same_as(branch[0].clone());
                conditions.push(if branch.len() == 2 { is_found.negation() } else { is_found });
            }
        }
        expr = &expr.args()[position];
    }
    conditions
}

/// The parts of the operators' own expressions that can raise an error.
pub fn fallible_parts<'a>(nodes: impl Iterator<Item = &'a Plan>) -> Vec<&'a Expr> {
    let mut parts = Vec::new();
    for node in nodes {
        node.operator().for_each_expr(|expr| parts.extend(expr.fallible_part()));
    }
    parts
}

/// `correlated` ran for each outer row, on the rows that matched it. `uncorrelated` is what runs once in its place.
pub fn exposed_by_lifting(correlated: &Plan, uncorrelated: &Plan) -> Option<NewError> {
    let outer = correlated.outer_columns();
    let guarded = fallible_parts(correlated.nodes().filter(|node| node.outer_columns().overlaps(outer)));
    if guarded.is_empty() {
        return None;
    }
    let unguarded = uncorrelated.nodes().filter(|node| node.outer_columns().len() < outer.len());
    let part = fallible_parts(unguarded).into_iter().find(|part| guarded.contains(part))?;
    let text = format!(
        "{part} can raise an error. As written it meets only the rows that match an outer row. After decorrelation it \
         meets the others too, so an engine that makes this move may fail where the query as written would not."
    );
    Some(NewError { fallible: part.clone(), warning: Warning::may_fail(text, correlated.span().cloned()) })
}

/// `guard` kept some outer rows from the subquery, and a join does not wait for it.
pub fn exposed_by_joining(part: &Expr, subquery: &Subquery, guard: &Expr) -> NewError {
    let text = format!(
        "{part} can raise an error. As a join, subquery {} is also worked out for the rows that fail {guard}, so an \
         engine that makes this move may fail where the query as written would not.",
        subquery.number,
    );
    NewError { fallible: part.clone(), warning: Warning::may_fail(text, Some(subquery.span.clone())) }
}
