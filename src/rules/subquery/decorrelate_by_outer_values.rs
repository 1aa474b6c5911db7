use super::domain::{self, Domain};
use crate::rules::prelude::*;

rule! {
    /// Decorrelates any dependent join. The right side is worked out once for each distinct value of the outer
    /// columns that it reads, and the left rows are joined back to the result for their own values.
    ///
    /// # Sound when
    /// The right side gives the same rows each time. The values pass down through aggregates, windows, LIMIT, set
    /// operations and joins as extra keys, and are matched with IS NOT DISTINCT FROM.
    ///
    /// # Otherwise
    /// Joined back with `=`, an outer row whose value is NULL would lose its answer, although a subquery such as
    /// `WHERE r.k = l.k OR l.k IS NULL` has one for it.
    "decorrelate-by-outer-values", Decorrelate
}

fn apply(site: &Site) -> Option<Firing> {
    let (node, join) = (site.node, site.node.as_join()?);
    let (left, right) = (node.side(Side::Left), node.side(Side::Right));
    node.is_dependent().then_some(())?;
    if let Some(obstacle) = domain::obstacle(right, left.outputs()) {
        // UNNEST and its kin are meant to run for each row.
        let is_expected = matches!(right.operator(), Operator::Opaque(_))
            || right.size() == 2 && matches!(right.input().operator(), Operator::Opaque(_));
        return site.decline(|| Obstacle {
            only_on_request: is_expected,
            ..obstacle.about(Topic::RightSideOf(node.clone()), node.span()).verdict("Not decorrelated")
        });
    }
    let domain = Domain::new(left, right);
    let bound = domain.push(right);
    let on = [join.on.clone(), domain.join_back(&bound.values)].concat();
    let plan =
        domain.finish(Plan::join(Join { on, ..join.clone() }, domain.left.clone(), bound.plan, node.span().cloned()));
    let columns = and_list(&domain.columns);
    let why = format!(
        "The right side of {} reads {columns} in a way that cannot simply become the join's condition. {}",
        node.mention(),
        domain.account()
    );
    Some(Firing::new(plan, Vec::new(), format!("{} runs once for each distinct {columns}", node.mention()), why))
}
