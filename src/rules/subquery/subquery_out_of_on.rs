use crate::rules::prelude::*;

rule! {
    /// Moves a condition that holds a subquery from an inner join's ON to a filter above the join, where the subquery
    /// can become a join of its own.
    ///
    /// # Sound when
    /// The join is inner, so that ON and WHERE mean the same.
    ///
    /// # Otherwise
    /// Above an outer join, the condition would remove rows that should come out with NULLs.
    "subquery-out-of-on", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if join.kind != JoinKind::Inner || node.subqueries().is_empty() {
        return None;
    }
    let sifted = site.select(&join.on, |conjunct| conjunct.expr.has_per_row_subquery())?;

    let plan =
        node.with_operator(Operator::Join(Join { on: sifted.kept, ..join.clone() })).filtered(sifted.moved.clone());

    let why = format!(
        "For an inner join ON and WHERE mean the same. Above the join, the subquery in {} can become a join of its \
         own.",
        Subject(&sifted.moved)
    );
    Some(Firing::new(plan, sifted.moved, format!("out of {}", node.mention()), why))
}
