use super::host::{Demand, Host};
use crate::rules::prelude::*;

rule! {
    /// Answers IN or EXISTS without a semi join: an inner join to the subquery's distinct rows.
    ///
    /// # Sound when
    /// The test is a whole conjunct of WHERE or HAVING, and compares for equality. After DISTINCT, each outer row has
    /// at most one match.
    ///
    /// # Otherwise
    /// Without DISTINCT, the join returns an outer row once for each match.
    "subquery-to-inner-join", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let host = Host::find(site, |host| {
        host.demand() == Some(Demand::Match) && (host.is_exists() || host.matches_one_value())
    })?;
    let distinct = if host.is_exists() {
        host.found_flag().0
    } else {
        host.subquery.plan.distinct(host.subquery.columns.iter().map(Item::pass).collect())
    };
    let flat = host.joined_to(host.input(), host.join(JoinKind::Inner, host.comparisons()), &distinct);
    let why = format!(
        "{} keeps the rows of {} that have a match. With the subquery's duplicates removed there is at most one, so \
         an inner join repeats no row.{}",
        host.within,
        host.input().tables(),
        flat.account(),
    );
    Some(host.firing(host.consumed(flat.plan), Recast::Join(JoinKind::Inner), why))
}
