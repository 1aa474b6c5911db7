use super::host::{Demand, Host};
use crate::rules::prelude::*;

rule! {
    /// Turns `EXISTS (subquery)` into a semi join. The subquery's conditions on the outer row become the join's
    /// condition, whether or not they are equalities.
    ///
    /// # Sound when
    /// EXISTS is a whole conjunct of WHERE or HAVING, and the subquery gives the same rows each time.
    ///
    /// # Otherwise
    /// In `vip OR EXISTS (...)`, a semi join would drop the VIP rows that have no match.
    "exists-to-semi-join", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let host =
        Host::find(site, |host| host.is_exists() && host.demand() == Some(Demand::Match) && host.joins_directly())?;
    let flat = host.joined(host.join(JoinKind::Semi, Vec::new()));
    let why = format!(
        "EXISTS keeps a row of {} if the subquery finds any row for it. A semi join does just that: it returns each \
         left row that has a match, once.{}",
        host.input().tables(),
        flat.account(),
    );
    Some(host.firing(host.consumed(flat.plan), Recast::Join(JoinKind::Semi), why))
}
