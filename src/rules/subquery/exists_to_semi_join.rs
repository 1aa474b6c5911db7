use super::occurrence::{KeptRows, Occurrence};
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
    let exists =
        Occurrence::find(site, |found| found.is_exists() && found.keeps(KeptRows::Matched) && found.joins_directly())?;

    let joined = exists.joined(exists.join(JoinKind::Semi, Vec::new()));
    let plan = exists.without_conjunct(joined.plan.clone());

    let why = format!(
        "EXISTS keeps a row of {} if the subquery finds any row for it.{}",
        exists.input().tables(),
        joined.correlation_note(),
    );
    let firing = exists.firing(plan, Recast::Join(JoinKind::Semi), why);
    Some(firing.by_principle("A semi join does what EXISTS does: it returns each left row that has a match, once."))
}
