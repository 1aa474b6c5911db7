use super::{distributed, reads_each_side};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter that reads one input of an inner or cross join to that input, before the join.
    ///
    /// # Sound when
    /// The condition reads nothing from the other input and gives the same answer each time. A row that fails it
    /// would fail in every pair that it joins.
    ///
    /// # Otherwise
    /// `random() < 0.5` after the join keeps about half of the pairs. Before it, all the pairs of one row stay or go
    /// together.
    "filter-below-inner-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let (conjuncts, join, Join { kind: JoinKind::Inner, .. }) = site.filter_on_join()? else { return None };
    let sifted = site.sift(conjuncts, |conjunct| {
        let reads_neither_side = !conjunct.columns().overlaps(join.outputs());
        if reads_neither_side { Some(Side::Left) } else { join.side_read_by(&conjunct.expr) }
    })?;
    let facts = phrase!("{}.", reads_each_side(join, &sifted.moved, &sifted.results));
    let plan = site.node.with_remainder(sifted.kept, distributed(join, &sifted.moved, &sifted.results));
    Some(
        Firing::new(plan, sifted.moved, phrase!("below {}", join.mention()), facts)
            .by_principle("A row that fails would fail in every pair it joins, so it can be removed before the join."),
    )
}
