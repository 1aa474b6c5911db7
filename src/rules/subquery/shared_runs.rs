//! Whether outer rows with equal values can share one run of a subquery, as `outer_values` makes them.

use crate::rules::prelude::*;

/// Why the values of the `outer` columns cannot be carried through `right`, if there is a reason.
pub fn obstacle(right: &Plan, outer: &ColumnSet) -> Option<Obstacle> {
    let reads_outer = |plan: &Plan| plan.outer_columns().overlaps(outer);
    if right.is_volatile() && reads_outer(right) {
        let why = "It is volatile, and outer rows with equal values would come to share one run of it.";
        return Some(Obstacle::unsound("volatile", why.into()));
    }
    if let Some(rest) = right.outer_columns().intersection(outer).iter().find(|column| column.is_rest()) {
        let table = rest.qualifier.as_ref().unwrap_or(&rest.name);
        let why = format!("It reads a column that may or may not belong to {table}.");
        let obstacle = Obstacle::new(ObstacleKind::Unknown, "unowned-column", why);
        return Some(obstacle.help("Qualify the subquery's columns, or give --schema."));
    }
    if let Some(column) = right.outer_columns().intersection(outer).iter().find(|column| tells_apart(right, column)) {
        let example = column.ty.lookalikes().map(|pair| format!(", such as {pair},")).unwrap_or_default();
        let why = format!(
            "Outer rows with equal values of {column} would share one run of it. But {column} is {}, in which equal \
             values{example} may still give it different answers.",
            column.ty
        );
        return Some(Obstacle::unsupported("inexact-type", why));
    }
    let blocker = right.nodes().filter(|node| reads_outer(node)).find(|node| match node.operator() {
        Operator::Opaque(_) | Operator::Unnest(_) | Operator::AsOf(_) => true,
        Operator::With(_) => reads_outer(node.input()),
        Operator::Aggregate(aggregate) => aggregate.sets.iter().flatten().filter(|set| set.is_empty()).count() > 1,
        Operator::Limit(_) => node.is_correlated(),
        Operator::SetOperation(set) => !set.is_paired(),
        _ => false,
    })?;
    let why = format!("We have no rule that carries the outer row's values through {}.", blocker.mention());
    Some(Obstacle::unsupported("operator", why))
}

/// The guesses on which outer rows with equal values in `columns` can share a run of `right`.
pub fn guesses(right: &Plan, columns: &[Column]) -> Vec<Guess> {
    let is_guessed = |value: &Expr| any_reader(right, value, |expr| expr.assumes_plain(value));
    columns.iter().map(Expr::from).filter(is_guessed).map(Guess::EqualIsSame).collect()
}

/// Whether `plan` might give different rows for two equal values of an outer column.
fn tells_apart(plan: &Plan, column: &Column) -> bool {
    let value = Expr::from(column);
    any_reader(plan, &value, |expr| expr.doubt_for_equal(&value, column.ty).is_some())
}

/// Whether some expression in `plan` reads `value` and passes `test`.
fn any_reader(plan: &Plan, value: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    for node in plan.nodes() {
        node.operator().for_each_expr(|expr| found |= expr.columns().overlaps(value.columns()) && test(expr));
    }
    found
}
