use crate::rules::prelude::*;

rule! {
    /// Writes an inner join that has no equality as a cross join under a filter, which is how a nested loop runs.
    ///
    /// # Sound when
    /// The join is inner, so that ON and WHERE mean the same.
    ///
    /// # Otherwise
    /// An outer join has to know whether any pair passed, so its condition stays inside it.
    "nested-loop-under-filter", Prepare, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = site.node.as_join()?;
    if join.kind != JoinKind::Inner || join.on.is_empty() || !super::key_columns(node, Side::Left).is_empty() {
        return None;
    }
    let plan = node.with_operator(Operator::Join(Join { on: Vec::new(), ..join.clone() })).filtered(join.on.clone());
    let why = format!(
        "{} has no equality between its two sides, so there is no key to hash. Every pair is built, and then tested \
         with {}.",
        capital(&node.mention()),
        Subject(&join.on)
    );
    Some(Firing::new(plan, join.on.clone(), format!("out of {}", node.mention()), why))
}
