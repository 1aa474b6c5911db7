use crate::rules::Above;
use crate::rules::prelude::*;

rule! {
    /// Drops a left or right join whose other input nothing reads, where repeated rows cannot matter. It needs no key.
    ///
    /// # Sound when
    /// The join can only repeat rows, and something above it ignores repeats: DISTINCT, UNION, a grouping whose
    /// aggregates are MIN, MAX or DISTINCT ones, or IN or EXISTS. No LIMIT, window or volatile call lies between.
    ///
    /// # Otherwise
    /// Under `count(*)`, an order with two refunds counts twice with the join, and once without it.
    "drop-repeating-join", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let unread_side = match node.as_join()?.kind {
        JoinKind::Left => Side::Right,
        JoinKind::Right => Side::Left,
        _ => return None,
    };
    let dropped = node.side(unread_side);
    if site.is_read_above(dropped.outputs()) {
        return None;
    }
    let is_below_join = matches!(site.above, Above::Operator { node: parent, .. } if parent.as_join().is_some());
    if is_below_join && !site.options.drop_joins_below_joins {
        return None;
    }
    let hidden_by = site.repeats_hidden_by()?;

    let kept = node.side(unread_side.other());

    let why = format!(
        "Nothing reads a column from {}, so all that {} can do is to repeat rows of {}. That cannot show, since \
         {hidden_by}.",
        dropped.tables(),
        node.mention(),
        kept.tables(),
    );
    let subjects = node.conjuncts().chain(dropped.nodes().flat_map(Plan::conjuncts)).cloned().collect();
    let firing = Firing::new(kept.clone(), subjects, format!("dropped with {}", node.mention()), why);
    Some(firing.fate(Fate::Removed(Removal::WithItsJoin)))
}
