use rustc_hash::FxHashSet;

use super::with_inferred;
use crate::catalog::{Family, Type};
use crate::rules::prelude::*;

rule! {
    /// Copies a condition on one side's join key to the other side's key: if `a = b` and `a > 10`, then `b > 10`.
    ///
    /// # Sound when
    /// The receiving side is not preserved, so that its rows matter only if they match. A comparison with constants
    /// crosses between any comparable types. Any other condition needs both keys to have one type, and must not be
    /// able to fail, because the copy meets rows that the original never saw.
    ///
    /// # Otherwise
    /// In `orders LEFT JOIN refunds ON o.id = r.order_id AND r.order_id > 100`, copying the test to the orders would
    /// lose those up to 100, which should come out with NULLs.
    "infer-across-join", Infer
}

/// With `a + 1 = b AND b + 1 = a`, each copy would be larger than the last for ever.
const MAX_GROWTH: u8 = 2;

/// One equality of the join, read in one direction.
struct Crossing<'a> {
    equality: &'a Conjunct,
    from: &'a Expr,
    to: &'a Expr,
    target: Side,
}

fn apply(site: &Site) -> Option<Firing> {
    let (node, join) = (site.node, site.node.as_join()?);
    if !site.options.infer_across_semi_joins && !join.kind.outputs(Side::Right) {
        return None;
    }
    // Where only matches pass the filter on a mark, the mark join filters as a semi join does.
    let keys = join.on.iter().chain(join.null_aware.iter().filter(|_| is_filtering_mark(site, join)));
    keys.filter_map(|equality| Some((equality, node.key_pair(&equality.expr)?))).find_map(
        |(equality, [left, right])| {
            if !site.options.infer_across_expressions && left.as_column().and(right.as_column()).is_none() {
                return None;
            }
            let rightwards = Crossing { equality, from: left, to: right, target: Side::Right };
            cross(site, join, &rightwards)
                .or_else(|| cross(site, join, &Crossing { equality, from: right, to: left, target: Side::Left }))
        },
    )
}

fn is_filtering_mark(site: &Site, join: &Join) -> bool {
    let crate::rules::Above::Operator { node: parent, .. } = site.above else { return false };
    join.mark.is_some()
        && parent
            .as_filter()
            .is_some_and(|filter| filter.iter().any(|conjunct| conjunct.expr.as_column() == join.mark.as_ref()))
}

fn cross(site: &Site, join: &Join, crossing: &Crossing) -> Option<Firing> {
    let (node, Crossing { equality, from, to, target }) = (site.node, crossing);
    let is_preserved = join.kind.preserves(*target) && !is_filtering_mark(site, join);
    if is_preserved && site.declines.is_none() {
        return None;
    }
    let facts = facts(site, join, crossing);
    facts.first()?;
    let target_facts = node.side(*target).facts_about(to);
    let mut known: FxHashSet<Expr> =
        target_facts.into_iter().map(|fact| fact.conjunct.expr).chain(join.inferred.iter().cloned()).collect();
    let (mut originals, mut copies) = (Vec::new(), Vec::new());
    for fact in facts {
        let Some(expr) = fact.expr.restated(from, to).filter(|expr| known.insert(expr.clone())) else { continue };
        let copy = Conjunct { growth: fact.growth.after_copying(&fact.expr, &expr), ..fact.implying(expr) };
        if copy.growth.times > MAX_GROWTH || join.on.iter().any(|stated| stated.expr == copy.expr) {
            continue;
        }
        let wrong = || with_inferred(node, join, *target, vec![copy.clone()]);
        if is_preserved {
            if fact.origin == Origin::Written && type_guard(&fact, from, to).is_none() {
                site.decline::<()>(|| {
                    one_way(site, join.kind, crossing, &copy).stops(&fact, node).verdict("Not copied").wrong(wrong())
                });
            }
        } else if let Some(obstacle) = type_guard(&fact, from, to) {
            let wrong = (obstacle.kind == ObstacleKind::Unsound).then(wrong);
            site.decline::<()>(|| Obstacle { wrong, ..obstacle.stops(&fact, node).verdict("Not copied") });
        } else {
            originals.push(fact);
            copies.push(copy);
        }
    }
    copies.first()?;
    let [source, receiver] =
        [(target.other(), from), (*target, to)].map(|(side, key)| node.side(side).tables_holding(Some(key.columns())));
    let why = format!(
        "Every row of {source} that can match has {}, and a match needs {equality}. So only rows of {receiver} with \
         {} can match.",
        Subject(&originals),
        Subject(&copies),
    );
    let action = format!("copied to {receiver} as {}", Subject(&copies));
    Some(Firing::new(with_inferred(node, join, *target, copies), originals, action, why))
}

/// What holds of the source key in every pair that matches.
fn facts(site: &Site, join: &Join, Crossing { equality, from, target, .. }: &Crossing) -> Vec<Conjunct> {
    let (options, source) = (site.options, target.other());
    if !options.infer_from_inside && source == Side::Right && matches!(join.source, JoinSource::Subquery { .. }) {
        return Vec::new();
    }
    let null_never_matches = equality.expr.as_equality().is_some();
    let is_usable = |fact: &Fact| {
        (!fact.unless_null || null_never_matches && options.infer_from_padded_side)
            && (!fact.is_indirect || options.infer_from_inside)
    };
    let below = site.node.side(source).facts_about(from).into_iter().filter(is_usable).map(|fact| fact.conjunct);
    let in_on = join
        .on
        .iter()
        .filter(|stated| options.infer_from_outer_on && stated.expr.restated(from, from).is_some())
        .cloned();
    // The equality itself says that the key is not NULL, so copying that adds nothing.
    let says_more = |fact: &Conjunct| {
        fact.origin == Origin::Written || *fact.expr.op() != Op::Is { test: Test::Null, negated: true }
    };
    below.chain(in_on).filter(says_more).collect()
}

fn type_guard(fact: &Conjunct, from: &Expr, to: &Expr) -> Option<Obstacle> {
    let (ours, theirs) = (from.ty(), to.ty());
    let is_comparison = fact.expr.only_compares(from);
    let is_declared = ours != Type::Unknown && theirs != Type::Unknown;
    if !ours.compares_directly_with(theirs) || !is_comparison && is_declared && ours != theirs {
        let why = format!(
            "{from} is {ours} and {to} is {theirs}. Values of two types can be equal and still give this condition \
             different answers."
        );
        // Integers of two widths differ only in where they overflow, and most databases convert the constant of a
        // comparison as they convert the key. But text is ordered in its own way.
        let orders_text = ours.family() == Some(Family::Text) && fact.expr.as_equality().is_none();
        let are_integers = matches!((ours, theirs), (Type::Integer { .. }, Type::Integer { .. }));
        let is_unsound = orders_text || !is_comparison && !are_integers;
        let kind = if is_unsound { ObstacleKind::Unsound } else { ObstacleKind::Unsupported };
        return Some(Obstacle::new(kind, "different-types", why));
    }
    if !is_comparison && matches!(ours, Type::Float | Type::Other) {
        let why = format!(
            "{from} is {ours}, in which values such as 0.0 and -0.0 can be equal and still give this condition \
             different answers."
        );
        return Some(Obstacle::unsupported("inexact-type", why));
    }
    let fallible = to.fallible_part().or(fact.expr.fallible_part().filter(|_| !is_comparison))?;
    let why = format!(
        "{fallible} can raise an error, and a copy would meet rows that the original never sees, so we do not make one."
    );
    Some(Obstacle::unsupported("can-fail", why))
}

fn one_way(site: &Site, kind: JoinKind, crossing: &Crossing, copy: &Conjunct) -> Obstacle {
    let table = site.node.side(crossing.target).tables_holding(Some(crossing.to.columns()));
    let why = format!(
        "Only rows of {table} with {copy} can match, but that is {} of {}: the others must still come out. Facts \
         never flow into a side that is preserved.",
        site.options.preserved(kind),
        site.node.mention(),
    );
    Obstacle::unsound("preserved-side", why)
}
