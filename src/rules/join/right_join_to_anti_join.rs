use crate::rules::prelude::*;

rule! {
    /// Turns a right join followed by `IS NULL` on the left input into an anti join, with its inputs swapped.
    ///
    /// # Sound when
    /// A match cannot leave that column NULL, because it is NOT NULL or the join's condition compares it. The test
    /// then picks exactly the right rows that have no match.
    ///
    /// # Otherwise
    /// `refunds r RIGHT JOIN orders ... WHERE r.note IS NULL` also keeps the orders whose refund has no note. An anti
    /// join would lose them.
    "right-join-to-anti-join", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let (_, node, join) = site.filter_on_join()?;
    if join.kind != JoinKind::Right || node.is_dependent() {
        return None;
    }
    super::unmatched_rows::as_anti_join(site, Side::Left)
}
