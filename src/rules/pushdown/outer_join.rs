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
    let sifted = site.sift(conjuncts, |conjunct| {
        if !conjunct.columns().overlaps(join.side(padded).outputs()) {
            return Some(conjunct.clone());
        }
        if join.side_read_by(&conjunct.expr) == Some(padded) {
            return site.decline(|| padded_side(site, conjunct, kind, padded));
        }
        let below = on_preserved_keys(join, conjunct, preserved);
        if below.columns().overlaps(join.side(padded).outputs()) { None } else { Some(below) }
    })?;
    let mut why = format!("{}, {}.", reads_only(&sifted.results, join.side(preserved)), site.options.preserved(kind),);
    if sifted.moved.iter().zip(&sifted.results).any(|(above, below)| above.expr != below.expr) {
        why = format!("The other side's key is NULL or equal, so COALESCE of the two is the preserved side's. {why}");
    }
    let input = join.with_side(preserved, join.side(preserved).filtered(sifted.results));
    let plan = site.node.with_remainder(sifted.kept, input);
    Some(Firing::new(plan, sifted.moved, format!("below {}", join.mention()), why).by_principle(
        "All the joined copies of such a row pass or fail together, so it can be tested before the join.",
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

/// The part of `condition` that is COALESCE of the two columns of a join's key, in either order.
pub fn merged_key<'a>(condition: &'a Expr, [left, right]: [&Expr; 2]) -> Option<&'a Expr> {
    if left.as_column().is_none() || right.as_column().is_none() {
        return None;
    }
    condition.find(&|part| match part.args() {
        [first, second] if part.has_role(Role::Coalesce) => {
            [first, second] == [left, right] || [second, first] == [left, right]
        }
        _ => false,
    })
}

/// The conjunct with each merged key of the join replaced by the preserved side's key, which always equals it.
fn on_preserved_keys(join: &Plan, conjunct: &Conjunct, preserved: Side) -> Conjunct {
    let mut expr = conjunct.expr.clone();
    for key in join.conjuncts().filter_map(|equality| join.key_pair(&equality.expr)) {
        let kept = key[preserved as usize];
        if let Some(merged) = merged_key(&expr, key).cloned()
            && key[0].ty().compares_losslessly_with(key[1].ty()).is_enough()
            && expr.doubt_for_equal(&merged, kept.ty()).is_none()
        {
            expr = expr.replace(&mut |part| (*part == merged).then(|| kept.clone()));
        }
    }
    conjunct.reworded(expr)
}
