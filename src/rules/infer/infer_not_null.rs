use super::join_conditions::{JoinConditions, with_inferred};
use crate::rules::prelude::*;

rule! {
    /// Adds `IS NOT NULL` on a column that a join's condition, or a filter just above the join, cannot accept as NULL.
    ///
    /// # Sound when
    /// The condition is never true when that column is NULL, and the rows that fail it are dropped.
    ///
    /// # Otherwise
    /// A row with a NULL key matches nothing, but the preserved side of an outer or anti join must still return it.
    "infer-not-null", Infer, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let conditions = JoinConditions::at(site)?;
    if site.node.is(conditions.node) {
        conditions.filterable_sides.iter().find_map(|&side| infer_for(site, &conditions, side))
    } else {
        // Above an outer join the test is sound for a padded side. It stays there, and narrows the join.
        let mut padded_sides = Side::BOTH.into_iter().filter(|&side| conditions.join.kind.pads(side));
        padded_sides.find_map(|side| infer_for(site, &conditions, side))
    }
}

fn infer_for(site: &Site, conditions: &JoinConditions, side: Side) -> Option<Firing> {
    let JoinConditions { node, join, conjuncts, .. } = *conditions;
    let is_above_join = !site.node.is(node);
    let tested_rows = if is_above_join { node } else { node.side(side) };
    let mut inferred = Vec::new();
    let mut subjects = Vec::new();
    for conjunct in conjuncts.iter().filter(|one| !one.expr.is_volatile() && one.origin != Origin::NotNull) {
        for column in conjunct.columns().intersection(node.side(side).outputs()).iter() {
            let test = Expr::from(column).test_not(Test::Null);
            let is_stated = join.inferred.contains(&test) || conjuncts.iter().any(|stated| stated.expr == test);
            if column.is_rest() || is_stated || tested_rows.is_never_null(column) || !rejects_null(conjunct, column) {
                continue;
            }
            add_conjuncts(&mut inferred, [Conjunct { origin: Origin::NotNull, ..Conjunct::made(test) }]);
            add_conjuncts(&mut subjects, [conjunct.clone()]);
        }
    }
    if inferred.is_empty() {
        return None;
    }

    let plan = if is_above_join {
        site.node.filtered(inferred.clone())
    } else {
        with_inferred(node, join, side, inferred.clone())
    };

    let why = format!(
        "{} {} never true where {} is NULL, so those rows can be dropped early.",
        Subject(&subjects),
        Subject(&subjects).pick("is", "are"),
        and_list(inferred.iter().map(|test| &test.expr.args()[0])),
    );
    Some(Firing::new(plan, subjects, format!("implies {}", Subject(&inferred)), why))
}

fn rejects_null(conjunct: &Conjunct, column: &Column) -> bool {
    !conjunct.expr.has_per_row_subquery()
        && conjunct.expr.rejects(Padding { nulls: &ColumnSet::of(column), fold_constants: false })
}
