use super::moved_below;
use super::partitions::{Passage, passage_through};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before a window function or DISTINCT ON, when it keeps the start of each partition's order.
    ///
    /// # Sound when
    /// The condition bounds the first sort key on the side that comes last, NULLs sort with the rows that fail, and
    /// no function looks at later rows. Row numbers, ranks, LAG and running totals do not.
    ///
    /// # Otherwise
    /// A running total `ORDER BY day` with `day >= 3` applied first would no longer count the first two days.
    "filter-on-order-prefix", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let sifted =
        site.select(conjuncts, |conjunct| passage_through(node, &conjunct.expr) == Some(Passage::OrderPrefix))?;
    let why = format!(
        "In the order of {}, the rows that fail {} come after all those that pass. It never looks at a later row, so \
         they can be removed first.",
        node.mention(),
        Subject(&sifted.moved),
    );
    let plan = moved_below(site, sifted.kept, sifted.moved.clone());
    Some(Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why))
}
