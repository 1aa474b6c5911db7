use super::crossing::implied_across_keys;
use super::implied::implied_on;
use super::join_conditions::JoinConditions;
use crate::rules::prelude::*;

rule! {
    /// Gives a table the filter that an OR across tables implies once the join's keys are taken as equal. Joined on
    /// `o.customer_id = c.id`, the condition `o.customer_id = 1 OR c.id = 2` implies `c.id = 1 OR c.id = 2`.
    ///
    /// # Sound when
    /// Every branch has a condition on that table, or one on a key that can be copied to it.
    ///
    /// # Otherwise
    /// Above a left join, `r.order_id IS NULL` passes the orders that have no refund. Copied to `o.id` it passes none.
    "infer-from-or-on-join-keys", Infer
}

fn apply(site: &Site) -> Option<Firing> {
    let conditions = JoinConditions::with_usable_ors(site)?;
    conditions.ors_and_sides(site).find_map(|(or, side)| infer_for(site, &conditions, or, side))
}

fn infer_for(site: &Site, conditions: &JoinConditions, or: &Conjunct, side: Side) -> Option<Firing> {
    let needs_no_keys = implied_on(&or.expr, conditions.node.side(side).outputs()).is_some();
    if needs_no_keys {
        return None;
    }
    let implied = implied_across_keys(site, conditions, &or.expr, side)?;

    conditions.infer(site, or, side, &implied, |table| {
        format!(
            "Rows that match in {} have equal keys, so every branch of {or} has a condition on {table}, and \
             {implied} can run first.",
            conditions.node.mention()
        )
    })
}
