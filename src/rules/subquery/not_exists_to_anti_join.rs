use super::occurrence::{KeptRows, Occurrence};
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
    let not_exists = Occurrence::find(site, |found| {
        found.is_exists() && found.keeps(KeptRows::Unmatched) && found.joins_directly()
    })?;

    let joined = not_exists.joined(not_exists.join(JoinKind::Anti, Vec::new()));
    let plan = not_exists.without_conjunct(joined.plan.clone());

    let why = format!(
        "NOT EXISTS keeps a row of {} if the subquery finds no row for it.{}",
        not_exists.input().tables(),
        joined.correlation_note(),
    );
    let firing = not_exists.firing(plan, Recast::Join(JoinKind::Anti), why);
    Some(firing.by_principle("An anti join does what NOT EXISTS does: it returns each left row that has no match."))
}
