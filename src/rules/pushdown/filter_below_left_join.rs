use crate::rules::prelude::*;

rule! {
    /// Applies a WHERE condition to the left input of a left join, before the join.
    ///
    /// # Sound when
    /// The condition reads nothing from the right input and gives the same answer each time. The left input is the
    /// preserved side: all the joined copies of one of its rows pass or fail together.
    ///
    /// # Otherwise
    /// Take one order with a refund of 5. `WHERE r.amount IS NULL` returns nothing. Applied to the refunds first, it
    /// removes the refund, and the order comes out padded with NULLs.
    "filter-below-left-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    super::outer_join::push_to_preserved(site, JoinKind::Left, Side::Left)
}
