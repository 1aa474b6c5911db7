use super::crossing::{Crossing, MAX_GROWTH};
use super::join_conditions::with_inferred;
use super::range::{RangeEnd, follows_from, inequalities, range_ends};
use super::shift::shifted;
use crate::rules::prelude::*;

rule! {
    /// Carries a bound across a join's inequality or BETWEEN: if `b > a` and `a > 5`, then `b > 5`. It also follows
    /// a constant that is added to a number or a time: if `b <= a + 7` and `a < 10`, then `b <= 17`.
    ///
    /// # Sound when
    /// The two comparisons point the same way, the two columns order their values alike, and the receiving side is
    /// not preserved.
    ///
    /// # Otherwise
    /// From `b > a` and `a < 5` nothing follows: `b` may be 3, or 300.
    "infer-through-inequality", Infer
}

/// ```text
/// Join ON e.day >= p.start          Join ON e.day >= p.start
/// ├─ Filter p.start > 100           ├─ Filter p.start > 100
/// │  └─ promotions p          =>    │  └─ promotions p
/// └─ events e                       └─ Filter e.day > 100
///                                      └─ events e
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let join = site.node.as_join()?;
    for link in join.on.iter().filter(|link| !link.expr.is_volatile() && !link.expr.has_subquery()) {
        for (first, comparison, second) in inequalities(&link.expr) {
            let firing = infer(site, join, link, first, comparison, second)
                .or_else(|| infer(site, join, link, second, comparison.mirrored(), first));
            if firing.is_some() {
                return firing;
            }
        }
    }
    None
}

/// Bounds `to`, given that a match needs `to comparison from`.
fn infer(site: &Site, join: &Join, link: &Conjunct, to: &Expr, comparison: Comparison, from: &Expr) -> Option<Firing> {
    let node = site.node;
    let receiver = side_of(node, to)?;
    if side_of(node, from)? == receiver || join.kind.preserves(receiver) {
        return None;
    }
    let crossing = Crossing { link, from, to, receiver, null_never_matches: true };
    let needed = RangeEnd::of(comparison, from).pop()?;
    let mut known = crossing.known_of_receiver(site, join);
    let mut originals = Vec::new();
    let mut inferred = Vec::new();
    for (original, end) in ends_of_source(site, join, &crossing) {
        if end.is_lower != needed.is_lower {
            continue;
        }
        let bound = RangeEnd { is_inclusive: end.is_inclusive && needed.is_inclusive, ..end.clone() }.applied_to(to);
        if !end.keeps_order_of(from) || follows_from(&known, &bound, to) {
            continue;
        }
        if let Some(obstacle) = crossing.obstacle_to_copying(&end.applied_to(from)) {
            site.note(|| obstacle.stops(&original, node).verdict("Not copied"));
            continue;
        }
        known.push(bound.clone());
        inferred.push(original.implying(bound));
        add_conjuncts(&mut originals, [original]);
    }
    if inferred.is_empty() {
        return None;
    }

    let plan = with_inferred(node, join, receiver, inferred.clone());

    Some(crossing.firing(node, plan, originals, &inferred))
}

/// The input of the join that has all the columns of `expr`.
fn side_of(join: &Plan, expr: &Expr) -> Option<Side> {
    let side = join.side_read_by(expr)?;
    if expr.columns().is_subset(join.side(side).outputs()) { Some(side) } else { None }
}

/// The ends of the source expression's range, each with the condition that sets it.
fn ends_of_source(site: &Site, join: &Join, crossing: &Crossing) -> Vec<(Conjunct, RangeEnd)> {
    let mut ends = Vec::new();
    for fact in crossing.known_of_source(site, join) {
        ends.extend(range_ends(&fact.expr, crossing.from).into_iter().map(|end| (fact.clone(), end)));
    }
    let Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) = crossing.from.op() else { return ends };
    let unshifted = &crossing.from.args()[0];
    for mut fact in (Crossing { from: unshifted, ..*crossing }).known_of_source(site, join) {
        // With `a < b - 1 AND b < a - 1`, each bound would give a tighter one for ever.
        if fact.growth.times >= MAX_GROWTH {
            continue;
        }
        fact.growth.times += 1;
        for end in range_ends(&fact.expr, unshifted) {
            // Rounding, or the length of a month, can take two values to the same sum.
            let end = shifted(crossing.from, &end.value).map(|value| RangeEnd { value, is_inclusive: true, ..end });
            ends.extend(end.map(|end| (fact.clone(), end)));
        }
    }
    ends
}
