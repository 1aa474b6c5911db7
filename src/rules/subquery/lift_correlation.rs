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
    let (node, join) = (site.node, site.node.as_join()?);
    let (left, right) = (node.side(Side::Left), node.side(Side::Right));
    (node.is_dependent() && !right.is_volatile()).then_some(())?;
    let flat = super::lift::flatten(join.clone(), left, right, node.span().cloned(), site.options)?;
    let deferred = if flat.deferred.is_empty() {
        ""
    } else {
        " Its select list reads the outer row, and is computed after the join."
    };
    let why = format!(
        "The right side of {} need not run once for each row of {}.{}{deferred}",
        node.mention(),
        left.tables(),
        flat.account()
    );
    Some(Firing::new(flat.plan.extended(flat.deferred), flat.lifted, format!("lifted into {}", node.mention()), why))
}
