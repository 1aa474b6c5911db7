use super::Demand;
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
    let Demand { node, join, conjuncts, sides } = &Demand::at(site)?;
    let above_join = !site.node.is(node);
    // Above an outer join the test is sound for a padded side too. It stays there, and narrows the join.
    let candidates =
        if above_join { Side::BOTH.into_iter().filter(|&side| join.kind.pads(side)).collect() } else { sides.clone() };
    candidates.into_iter().find_map(|side| {
        let input = if above_join { node } else { node.side(side) };
        let (mut inferred, mut subjects) = (Vec::new(), Vec::new());
        for conjunct in
            conjuncts.iter().filter(|conjunct| !conjunct.expr.is_volatile() && conjunct.origin != Origin::NotNull)
        {
            for column in
                conjunct.columns().intersection(node.side(side).outputs()).iter().filter(|column| !column.is_rest())
            {
                let test = Expr::from(column).test_not(Test::Null);
                let is_new = !join.inferred.contains(&test)
                    && conjuncts.iter().all(|old| old.expr != test)
                    && !input.is_never_null(column);
                if is_new
                    && conjunct
                        .expr
                        .rejects(Padding { nulls: &[column.clone()].into_iter().collect(), fold_constants: false })
                {
                    add_conjuncts(&mut inferred, [Conjunct { origin: Origin::NotNull, ..Conjunct::made(test) }]);
                    add_conjuncts(&mut subjects, [conjunct.clone()]);
                }
            }
        }
        inferred.first()?;
        let columns = and_list(inferred.iter().map(|test| &test.expr.args()[0]));
        let why = format!(
            "{} never true where {columns} is NULL, so those rows can be dropped early.",
            format_args!("{} {}", Subject(&subjects), Subject(&subjects).pick("is", "are"))
        );
        let action = format!("implies {}", Subject(&inferred));
        let plan =
            if above_join { site.node.filtered(inferred) } else { super::with_inferred(node, join, side, inferred) };
        Some(Firing::new(plan, subjects, action, why))
    })
}
