use crate::rules::prelude::*;

rule! {
    /// Turns a left join followed by `IS NULL` on the right input into an anti join.
    ///
    /// # Sound when
    /// A match cannot leave that column NULL, because it is NOT NULL or the join's condition compares it. The test
    /// then picks exactly the rows that have no match.
    ///
    /// # Otherwise
    /// `WHERE r.note IS NULL` also keeps the orders whose refund has no note. An anti join would lose them.
    "left-join-to-anti-join", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let (_, _, join) = site.filter_on_join()?;
    if join.kind != JoinKind::Left {
        return None;
    }
    super::unmatched_rows::as_anti_join(site, Side::Right)
}
