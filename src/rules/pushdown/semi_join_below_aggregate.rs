use super::semi_join::Descent;
use crate::rules::prelude::*;

rule! {
    /// Runs a semi or anti join before the GROUP BY or DISTINCT in its left input, so that only the groups that it
    /// keeps are computed.
    ///
    /// # Sound when
    /// Of that input, the join reads only keys that are in every grouping set. It then keeps or drops whole groups.
    ///
    /// # Otherwise
    /// Before `GROUP BY ROLLUP (shop)`, `shop IN (...)` would keep the grand total that it should drop, and make it
    /// the total of those shops alone.
    "semi-join-below-aggregate", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let descent = Descent::find(site)?;
    match descent.grouping.operator() {
        Operator::Aggregate(_) => descent.firing(),
        _ => None,
    }
}
