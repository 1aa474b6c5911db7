use super::host::{Demand, Host};
use crate::rules::prelude::*;

rule! {
    /// Turns `x IN (subquery)`, or `x > ANY (subquery)`, into a semi join: one that returns each left row that has a
    /// match, once.
    ///
    /// # Sound when
    /// The test is a whole conjunct of WHERE or HAVING. False and unknown then both remove the row, so NULLs need no
    /// special care.
    ///
    /// # Otherwise
    /// An inner join is not the same. It returns a customer once for each matching order.
    "in-to-semi-join", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let host =
        Host::find(site, |host| host.is_quantified() && host.demand() == Some(Demand::Match) && host.joins_directly())?;
    let flat = host.joined(host.join(JoinKind::Semi, host.comparisons()));
    let [outer, inner] = Side::BOTH.map(|side| flat.plan.side(side).tables());
    let why = format!(
        "{} keeps a row of {outer} if some row of {inner} matches, however many do. A semi join does just that: it \
         returns each matching left row once.{}",
        host.within,
        flat.account(),
    );
    let mut firing = host.firing(host.consumed(flat.plan.clone()), Recast::Join(JoinKind::Semi), why);
    if let (Some(join), false) = (flat.plan.as_join(), flat.plan.has_at_most_one_match_in(Side::Right)) {
        let why = format!("An inner join would repeat a row of {outer} once for each row of {inner} that it matches.");
        let wrong =
            host.consumed(flat.plan.with_operator(Operator::Join(Join { kind: JoinKind::Inner, ..join.clone() })));
        firing
            .alternatives
            .push(host.subject_of(Obstacle::unsound("inner-join", why).verdict("Not an inner join").wrong(wrong)));
    }
    Some(firing)
}
