use super::semi_join::Descent;
use crate::rules::prelude::*;

rule! {
    /// Runs a semi or anti join before the window functions or DISTINCT ON in its left input, so that only the
    /// partitions that it keeps are computed.
    ///
    /// # Sound when
    /// Of that input, the join reads only partition keys of every window. It then keeps or drops whole partitions.
    ///
    /// # Otherwise
    /// Before `row_number() OVER (PARTITION BY order_id ORDER BY day DESC)`, `state IN (...)` would give the number 1
    /// to an older version of an order whose newest it removes.
    "semi-join-below-window", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let descent = Descent::find(site)?;
    match descent.grouping.operator() {
        Operator::Window(_) | Operator::DistinctOn(_) => descent.firing(),
        _ => None,
    }
}
