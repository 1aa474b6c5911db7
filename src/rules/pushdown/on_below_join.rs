use super::{distributed, reads_each_side};
use crate::rules::prelude::*;

rule! {
    /// Applies an ON condition that reads one input to that input, before the join.
    ///
    /// # Sound when
    /// That input is not preserved: its rows matter only if they match. That holds for both sides of an inner or
    /// semi join, the null-supplying side of a left or right join, and the right side of an anti or mark join.
    ///
    /// # Otherwise
    /// `orders LEFT JOIN refunds ON ... AND o.vip` returns every order, and looks for refunds only for the VIP ones.
    /// Applied to the orders first, the condition loses the others.
    "on-below-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = site.node.as_join()?;
    for conjunct in join.on.iter().filter(|conjunct| conjunct.expr.is_volatile()) {
        site.note(|| super::filter_into_scan::volatile(conjunct, node));
    }
    super::filter_into_scan::note_macros(site, &join.on, node);
    let sifted = site.sift(&join.on, |conjunct| match node.side_read_by(&conjunct.expr) {
        Some(side) if join.kind.preserves(side) => site.decline(|| preserved_side(site, join, conjunct, side)),
        Some(side) => Some(side),
        None if conjunct.columns().overlaps(node.input().outputs()) => None,
        None => Side::BOTH.into_iter().find(|&side| !join.kind.preserves(side)),
    })?;
    let effect = match join.kind {
        JoinKind::Inner | JoinKind::Semi => "A row that fails can match nothing, and only matches come out".to_owned(),
        JoinKind::Anti | JoinKind::Mark => {
            "A row that fails can match nothing, and those rows serve only as matches".to_owned()
        }
        _ => format!(
            "That is {}: a row that fails can match nothing, and its unmatched rows are dropped anyway",
            site.options.null_supplying(join.kind)
        ),
    };
    let facts = format!("In ON, {}.", reads_each_side(node, &sifted.moved, &sifted.results));
    let principle = format!("{effect}, so it can be removed first.");
    let plan = distributed(
        &node.with_operator(Operator::Join(Join { on: sifted.kept, ..join.clone() })),
        &sifted.moved,
        &sifted.results,
    );
    Some(
        Firing::new(plan, sifted.moved, format!("out of ON, below {}", node.mention()), facts).by_principle(&principle),
    )
}

fn preserved_side(site: &Site, join: &Join, conjunct: &Conjunct, side: Side) -> Obstacle {
    let node = site.node;
    let table = node.side(side).tables_holding(Some(conjunct.columns()));
    let lost = match (join.kind, join.source) {
        (JoinKind::Anti, _) => "that fail it, which have no match and so are just the ones to return",
        (JoinKind::Mark, _) => "that should come out marked false",
        (_, JoinSource::Subquery { .. }) => "that should come out with no value from the subquery",
        _ => "that should come out with NULLs",
    };
    let why = format!(
        "It is {} on {table}, {} of {}. It decides which of those rows get a match, not which are kept: filtering \
         them first would lose the rows {lost}.",
        site.options.on_condition(),
        site.options.preserved(join.kind),
        node.mention(),
    );
    let rest = node.with_operator(Operator::Join(Join { on: without(&join.on, conjunct), ..join.clone() }));
    let obstacle = Obstacle::unsound("preserved-side", why).stops(conjunct, node).wrong(distributed(
        &rest,
        std::slice::from_ref(conjunct),
        &[side],
    ));
    match join.source {
        JoinSource::Written => obstacle.remedy(Remedy::MoveToWhere),
        _ => obstacle,
    }
}
