use super::reads_only;
use crate::rules::prelude::*;

rule! {
    /// Applies a filter to the left input of an ASOF join, and one on the join's equal keys to the right input too.
    ///
    /// # Sound when
    /// Each left row finds its nearest match by itself, so it can be removed before the join. On the right, a condition
    /// on the equal keys removes whole groups of candidates, and leaves the others as they were.
    ///
    /// # Otherwise
    /// `WHERE quote.price > 10` above the join drops the trades whose latest quote is cheap. Below it, those trades
    /// would be matched with an older, dearer quote.
    "filter-below-asof-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let Operator::AsOf(join) = node.operator() else { return None };
    let sifted = site.sift(conjuncts, |conjunct| match node.side_read_by(&conjunct.expr) {
        Some(Side::Right) if join.keeps_unmatched || across(node, join, conjunct, Side::Right).is_none() => {
            site.decline(|| picks_another_row(site, join, conjunct))
        }
        None if conjunct.columns().overlaps(node.outputs()) => site.decline(|| {
            let why =
                format!("It reads both sides of {}, so it needs the rows that the join has paired.", node.mention());
            Obstacle::inherent("reads-both-sides", why).stops(conjunct, node)
        }),
        side => Some(side.unwrap_or(Side::Left)),
    })?;

    let mut filters = [Vec::new(), Vec::new()];
    let mut is_copied = false;
    for conjunct in &sifted.moved {
        let side = node.side_read_by(&conjunct.expr).unwrap_or(Side::Left);
        filters[side as usize].push(conjunct.clone());
        if let Some(copy) = across(node, join, conjunct, side) {
            filters[side.other() as usize].push(conjunct.implying(copy));
            is_copied = true;
        }
    }
    let is_all_left = sifted.moved.iter().all(|conjunct| node.side_read_by(&conjunct.expr) != Some(Side::Right));
    let mut why = String::new();
    if is_all_left {
        why +=
            &format!("{}, and each of those rows finds its match by itself. ", reads_only(&sifted.moved, node.input()));
    }
    if is_copied {
        why += "A condition on the equal keys holds on both sides, and removes whole groups of candidates.";
    }
    let inputs = node.inputs().iter().zip(filters).map(|(input, filters)| input.filtered(filters)).collect();
    let plan = site.node.with_remainder(sifted.kept, node.with_inputs(inputs));
    Some(Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why.trim_end().to_owned()))
}

/// The same condition on the other side's key, if it is about one of the equal keys of `side` alone.
fn across(node: &Plan, join: &AsOf, conjunct: &Conjunct, side: Side) -> Option<Expr> {
    join.on.iter().filter_map(|condition| node.key_pair(&condition.expr)).find_map(|keys| {
        let ours = keys[side as usize];
        let theirs = keys[side.other() as usize];
        let is_safe =
            conjunct.expr.doubt_for_equal(ours, theirs.ty()).is_none() && conjunct.expr.fallible_part().is_none();
        if is_safe { conjunct.expr.restated(ours, theirs) } else { None }
    })
}

fn picks_another_row(site: &Site, join: &AsOf, conjunct: &Conjunct) -> Obstacle {
    let node = site.node.input();
    let right = node.side(Side::Right);
    let matched: ColumnSet = join.on.iter().flat_map(|condition| condition.columns().to_vec()).collect();
    let keys: ColumnSet = join.on[1..].iter().flat_map(|condition| condition.columns().to_vec()).collect();
    // A bound on the time, or a single candidate for each row, may leave every match as it was.
    let obstacle = if conjunct.columns().is_subset(&matched) || right.is_unique_on(&keys) {
        let why = format!("We have no rule that shows {} to pick the same rows after it.", node.mention());
        Obstacle::unsupported("nearest-row", why)
    } else {
        let why = format!(
            "{} picks the nearest row of {}. If that row were filtered out first, one further away would take its place.",
            capital(&node.mention()),
            right.tables()
        );
        let forced = node.with_side(Side::Right, right.filtered(vec![conjunct.clone()]));
        Obstacle::unsound("nearest-row", why).wrong(site.filter_without(conjunct, forced))
    };
    obstacle.stops(conjunct, node)
}
