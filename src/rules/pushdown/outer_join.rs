//! What the rules for left, right and full joins share.

use super::reads_only;
use crate::rules::prelude::*;

/// Moves conjuncts that read nothing but the preserved side of a left or right join.
pub fn push_to_preserved(site: &Site, kind: JoinKind, preserved: Side) -> Option<Firing> {
    let (conjuncts, join, Join { kind: found, .. }) = site.filter_on_join()?;
    if *found != kind {
        return None;
    }
    let padded = preserved.other();
    let sifted = site.sift(conjuncts, |conjunct| match join.side_read_by(&conjunct.expr) {
        Some(side) if side == padded => site.decline(|| padded_side(site, conjunct, kind, padded)),
        _ if conjunct.columns().overlaps(join.side(padded).outputs()) => None,
        _ => Some(()),
    })?;
    let why = format!(
        "{}, {}. All the joined copies of such a row pass or fail together, so {} can run before the join.",
        reads_only(&sifted.moved, join.side(preserved)),
        site.options.preserved(kind),
        Subject(&sifted.moved).it(),
    );
    let input = join.with_side(preserved, join.side(preserved).filtered(sifted.moved.clone()));
    Some(Firing::new(
        site.node.with_remainder(sifted.kept, input),
        sifted.moved,
        format!("below {}", join.mention()),
        why,
    ))
}

/// Why a filter after a join cannot move to a side that the join pads.
pub fn padded_side(site: &Site, conjunct: &Conjunct, kind: JoinKind, side: Side) -> Obstacle {
    let join = site.node.input();
    let padded = join.side(side).tables_holding(Some(conjunct.columns()));
    let other = join.side(side.other()).tables();
    let why = format!(
        "It is {} on {padded}, {} of {}. Filtering {padded} first would leave rows of {other} without their match, \
         and the join would bring those back with NULLs where this condition removes them.",
        site.options.where_condition(),
        site.options.null_supplying(kind),
        join.mention(),
    );
    let wrong = site.filter_without(conjunct, join.with_side(side, join.side(side).filtered(vec![conjunct.clone()])));
    Obstacle::unsound("null-supplying-side", why).stops(conjunct, join).wrong(wrong)
}
