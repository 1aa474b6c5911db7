use super::reads_only;
use crate::rules::prelude::*;

rule! {
    /// Applies a filter to the left input of a semi, anti, mark or single join, before the join.
    ///
    /// # Sound when
    /// The condition reads only the left input. These joins look at each left row by itself and return it at most
    /// once, so it makes no difference whether the row is removed before or after.
    ///
    /// # Otherwise
    /// A condition on the mark, or on the single value, needs the join's answer and has to wait for it.
    "filter-below-semi-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let (conjuncts, node, join) = site.filter_on_join()?;
    if !matches!(join.kind, JoinKind::Semi | JoinKind::Anti | JoinKind::Mark | JoinKind::Single) {
        return None;
    }
    let is_added = |column: &&Column| node.outputs().contains(column) && !node.input().outputs().contains(column);
    let sifted = site.sift(conjuncts, |conjunct| match conjunct.columns().iter().find(is_added) {
        Some(added) => site.decline(|| {
            Obstacle::inherent("reads-answer", format!("It reads {added}, which {} supplies.", node.mention()))
                .stops(conjunct, node)
        }),
        None => Some(()),
    })?;
    let facts = format!("{}.", reads_only(&sifted.moved, node.input()));
    let principle = format!(
        "The {} join looks at each of those rows by itself, so a row can as well be removed before it.",
        join.kind.name()
    );
    let plan =
        site.node.with_remainder(sifted.kept, node.with_side(Side::Left, node.input().filtered(sifted.moved.clone())));
    Some(Firing::new(plan, sifted.moved, format!("below {}", node.mention()), facts).by_principle(&principle))
}
