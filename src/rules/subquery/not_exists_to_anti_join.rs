use super::host::{Demand, Host};
use crate::rules::prelude::*;

rule! {
    /// Turns `NOT EXISTS (subquery)` into an anti join: one that returns each left row that has no match.
    ///
    /// # Sound when
    /// NOT EXISTS is a whole conjunct of WHERE or HAVING. It is never unknown, so NULLs need no special care: a row
    /// with a NULL key matches nothing and is returned.
    ///
    /// # Otherwise
    /// NOT IN looks alike but treats NULL differently. See `not-in-to-anti-join`.
    "not-exists-to-anti-join", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let host =
        Host::find(site, |host| host.is_exists() && host.demand() == Some(Demand::NoMatch) && host.joins_directly())?;
    let flat = host.joined(host.join(JoinKind::Anti, Vec::new()));
    let why = format!(
        "NOT EXISTS keeps a row of {} if the subquery finds no row for it. An anti join does just that: it returns \
         each left row that has no match.{}",
        host.input().tables(),
        flat.account(),
    );
    Some(host.firing(host.consumed(flat.plan), Recast::Join(JoinKind::Anti), why))
}
