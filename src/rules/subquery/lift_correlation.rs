use super::errors::exposed_by_lifting;
use super::lift;
use crate::rules::prelude::*;

rule! {
    /// Makes a dependent join, such as LATERAL, ordinary by lifting the right side's conditions on the left row into
    /// the join.
    ///
    /// # Sound when
    /// Only filters, projections and inner joins lie above those conditions. An equality also passes GROUP BY,
    /// DISTINCT, windows and LIMIT, which then work separately for each value compared.
    ///
    /// # Otherwise
    /// `r.day < l.day` cannot pass `SUM`: one right row belongs to the sums of many left rows.
    "lift-correlation", Decorrelate
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    let left = node.side(Side::Left);
    let right = node.side(Side::Right);
    if !node.is_dependent() || right.is_volatile() {
        return None;
    }

    let joined = lift::into_join(join.clone(), left, right, node.span().cloned(), site.options)?;
    let plan = joined.plan.extended(joined.deferred.clone());

    let mut why = format!(
        "The right side of {} need not run once for each row of {}.{}",
        node.mention(),
        left.tables(),
        joined.correlation_note()
    );
    if !joined.deferred.is_empty() {
        why += " Its select list reads the outer row, and is computed after the join.";
    }
    let new_error = exposed_by_lifting(right, joined.plan.side(Side::Right));
    Some(Firing { new_error, ..Firing::new(plan, joined.lifted, format!("lifted into {}", node.mention()), why) })
}
