use crate::rules::prelude::*;

rule! {
    /// Moves a condition that holds a subquery from an inner join's ON to a filter above the join, where the subquery
    /// can become a join of its own. From an outer join's ON, it moves to the null-supplying input.
    ///
    /// # Sound when
    /// The join is inner, so that ON and WHERE mean the same, or the condition reads only that input.
    ///
    /// # Otherwise
    /// Above an outer join, the condition would remove rows that should come out with NULLs.
    "subquery-out-of-on", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if node.subqueries().is_empty() {
        return None;
    }
    if join.kind != JoinKind::Inner {
        return onto_padded_side(site, join);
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

fn onto_padded_side(site: &Site, join: &Join) -> Option<Firing> {
    let node = site.node;
    let side = Side::BOTH.into_iter().find(|&side| join.kind.pads(side) && !join.kind.preserves(side))?;
    let sifted = site.select(&join.on, |conjunct| {
        conjunct.expr.has_per_row_subquery() && node.side_read_by(&conjunct.expr) == Some(side)
    })?;

    let rest = node.with_operator(Operator::Join(Join { on: sifted.kept, ..join.clone() }));
    let plan = rest.with_side(side, node.side(side).filtered(sifted.moved.clone()));

    let why = format!(
        "{} only {}, whose rows matter only if they match. As a filter on those, the subquery can become a join of its \
         own.",
        Subject(&sifted.moved).reads(),
        node.side(side).tables(),
    );
    Some(Firing::new(plan, sifted.moved, format!("out of ON, below {}", node.mention()), why))
}
