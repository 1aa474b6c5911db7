use crate::rules::declarations::key_help;
use crate::rules::prelude::*;

rule! {
    /// Drops a left, right or mark join whose other input nothing reads.
    ///
    /// # Sound when
    /// The join can neither add nor remove a row. It removes none because it preserves them, and adds none when its
    /// condition covers a whole unique or grouping key of the other input.
    ///
    /// # Otherwise
    /// An order with two refunds comes out of `orders LEFT JOIN refunds` twice, even if no refund column is selected.
    "drop-left-join", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = site.node.as_join()?;
    let unused = match join.kind {
        JoinKind::Left | JoinKind::Mark => Side::Right,
        JoinKind::Right => Side::Left,
        _ => return None,
    };
    let kept = node.side(unused.other());
    let dropped = node.side(unused);
    let added = join.mark.as_ref().map(|mark| std::iter::once(mark.clone()).collect());
    if site.is_read_above(added.as_ref().unwrap_or(dropped.outputs())) {
        return None;
    }
    if join.mark.is_none() && !node.has_at_most_one_match_in(unused) {
        return site.decline(|| {
            let why = format!(
                "Nothing reads {}, but a row of {} could match several of its rows and so come out several times.",
                dropped.tables(),
                kept.tables()
            );
            let obstacle = Obstacle::new(ObstacleKind::Unknown, "no-key", why)
                .about(Topic::Join(node.clone()), node.span())
                .verdict("Join not dropped");
            Obstacle { help: key_help(node, unused), ..obstacle }.wrong(kept.clone()).only_on_request()
        });
    }
    let why = format!(
        "Nothing reads a column from {}, and each row of {} comes out of {} exactly once, match or no match. So the \
         join changes nothing.",
        dropped.tables(),
        kept.tables(),
        node.mention(),
    );
    let subjects = node.conjuncts().chain(dropped.nodes().flat_map(Plan::conjuncts)).cloned().collect();
    Some(
        Firing::new(kept.clone(), subjects, format!("dropped with {}", node.mention()), why)
            .fate(Fate::Removed(Removal::WithItsJoin)),
    )
}
