use crate::rules::prelude::*;

rule! {
    /// Applies a WHERE condition to the right input of a right join, before the join.
    ///
    /// # Sound when
    /// The condition reads nothing from the left input and gives the same answer each time. This is the mirror image
    /// of `filter-below-left-join`: here the right input is the preserved side.
    ///
    /// # Otherwise
    /// A condition applied to the left input first only takes matches away. The right rows that lose theirs still
    /// come out, padded with NULLs.
    "filter-below-right-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    super::outer_join::push_to_preserved(site, JoinKind::Right, Side::Right)
}
