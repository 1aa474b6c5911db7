use crate::rules::prelude::*;

rule! {
    /// Turns an inner join into a semi join when one input serves only to filter the other, and repeated rows cannot
    /// matter. It needs no key.
    ///
    /// # Sound when
    /// Nothing else reads that input's columns, and something above the join ignores repeats: DISTINCT, UNION, a
    /// grouping whose aggregates are MIN, MAX or DISTINCT ones, or IN or EXISTS.
    ///
    /// # Otherwise
    /// Under `sum(c.credit)`, a customer with two orders is added twice by the inner join, and once by the semi join.
    "repeating-join-to-semi-join", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if join.kind != JoinKind::Inner || join.is_cross() || node.is_dependent() || node.is_volatile() {
        return None;
    }
    let unread_side =
        [Side::Right, Side::Left].into_iter().find(|&side| !site.is_read_above(node.side(side).outputs()))?;
    let hidden_by = site.repeats_hidden_by()?;

    let kept = node.side(unread_side.other());
    let tested = node.side(unread_side);
    let semi_join = Join { kind: JoinKind::Semi, ..join.clone() };
    let plan = Plan::join(semi_join, kept.clone(), tested.clone(), node.span().cloned());

    let why = format!(
        "Only the join reads {}. It may repeat a row of {} for each match, but {hidden_by}. So it is enough to keep \
         each row that has a match once, as a semi join does.",
        tested.tables(),
        kept.tables(),
    );
    Some(Firing::new(plan, join.on.clone(), format!("makes {} a semi join", node.mention()), why))
}
