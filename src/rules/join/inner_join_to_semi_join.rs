use crate::rules::Above;
use crate::rules::declarations::key_help;
use crate::rules::prelude::*;

rule! {
    /// Turns an inner join into a semi join when one input serves only to filter the other.
    ///
    /// # Sound when
    /// Nothing else reads that input's columns, and the join's equalities cover a whole unique or grouping key of
    /// it. Each row of the other input then has at most one match.
    ///
    /// # Otherwise
    /// An inner join returns a customer once for each order. A semi join returns the customer once, so a count or a
    /// sum above it would change.
    "inner-join-to-semi-join", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = site.node.as_join()?;
    if join.kind != JoinKind::Inner || node.is_dependent() || join.on.iter().any(|conjunct| conjunct.expr.is_volatile())
    {
        return None;
    }
    [Side::Right, Side::Left].into_iter().find_map(|side| {
        let kept = node.side(side.other());
        let filter = node.side(side);
        let keys = super::key_columns(node, side);
        if keys.is_empty()
            || site.options.semi_join_only_to_grouping && !joins_just_a_grouping(site, join, side)
            || site.is_read_above(filter.outputs())
        {
            return None;
        }
        let semi = || {
            Plan::join(
                Join { kind: JoinKind::Semi, ..join.clone() },
                kept.clone(),
                filter.clone(),
                node.span().cloned(),
            )
        };
        if !node.has_at_most_one_match_in(side) {
            return site.decline(|| {
                let why = phrase!(
                    "Only the join reads {}, but several of its rows could share one {}, and each would repeat the \
                     row that it matches.",
                    filter.tables(),
                    and_list(&keys)
                );
                let obstacle = Obstacle::new(ObstacleKind::Unknown, "no-key", why)
                    .about(Topic::Join(node.clone()), node.span())
                    .verdict("Not a semi join");
                Obstacle { help: key_help(node, side), ..obstacle }.wrong(semi()).only_on_request()
            });
        }
        let why = phrase!(
            "Only the join reads {}, with at most one row for each {}.",
            filter.rows_of_tables(),
            and_list(&keys),
        );
        let principle = "So the join just keeps the rows of its other input that have a match, as a semi join does.";
        Some(
            Firing::new(semi(), join.on.clone(), phrase!("makes {} a semi join", node.mention()), why)
                .by_principle(principle),
        )
    })
}

/// Whether the join stands under a select list, and only equates the keys of a grouping that is its right input.
fn joins_just_a_grouping(site: &Site, join: &Join, side: Side) -> bool {
    let mut input = site.node.side(side);
    let mut keys: Vec<Expr> = super::key_columns(site.node, side).into_iter().cloned().collect();
    while let Operator::Project(project) = input.operator() {
        keys = keys.iter().map(|key| Substitution::of_items(&project.items).expr(key)).collect();
        input = input.input();
    }
    let Operator::Aggregate(grouping) = input.operator() else { return false };
    let are_its_keys =
        grouping.keys.len() == join.on.len() && grouping.keys.iter().all(|key| keys.contains(&(&key.column).into()));
    let is_under_join_or_filter =
        matches!(site.above, Above::Operator { node, .. } if node.as_join().is_some() || node.as_filter().is_some());
    side == Side::Right && are_its_keys && !is_under_join_or_filter
}
