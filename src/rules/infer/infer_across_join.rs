use rustc_hash::FxHashSet;

use super::join_conditions::with_inferred;
use crate::catalog::{Family, Type};
use crate::rules::Above;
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
    /// The side that `to` reads.
    receiver: Side,
}

/// A condition on the source key, and the same condition on the receiving key.
struct Copied {
    original: Conjunct,
    copy: Conjunct,
}

/// ```text
/// Join ON c.id = o.customer          Join ON c.id = o.customer
/// ├─ Filter c.id > 10                ├─ Filter c.id > 10
/// │  └─ customers c            =>    │  └─ customers c
/// └─ orders o                        └─ Filter o.customer > 10
///                                       └─ orders o
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let join = site.node.as_join()?;
    if !site.options.infer_across_semi_joins && !join.kind.outputs(Side::Right) {
        return None;
    }
    crossings(site, join).iter().find_map(|crossing| copy_across(site, join, crossing))
}

fn crossings<'a>(site: &Site<'a>, join: &'a Join) -> Vec<Crossing<'a>> {
    let null_aware: &[Conjunct] = if is_filtering_mark(site, join) { &join.null_aware } else { &[] };
    let mut crossings = Vec::new();
    for equality in join.on.iter().chain(null_aware) {
        let Some([left, right]) = site.node.key_pair(&equality.expr) else { continue };
        let are_columns = left.as_column().is_some() && right.as_column().is_some();
        if are_columns || site.options.infer_across_expressions {
            crossings.push(Crossing { equality, from: left, to: right, receiver: Side::Right });
            crossings.push(Crossing { equality, from: right, to: left, receiver: Side::Left });
        }
    }
    crossings
}

/// Where only matches pass the filter on its mark, a mark join filters as a semi join does.
fn is_filtering_mark(site: &Site, join: &Join) -> bool {
    let Some(mark) = &join.mark else { return false };
    let Above::Operator { node: parent, .. } = site.above else { return false };
    parent.as_filter().is_some_and(|filter| filter.iter().any(|conjunct| conjunct.expr.as_column() == Some(mark)))
}

fn copy_across(site: &Site, join: &Join, crossing: &Crossing) -> Option<Firing> {
    let node = site.node;
    if join.kind.preserves(crossing.receiver) && !is_filtering_mark(site, join) {
        decline_preserved_side(site, join, crossing);
        return None;
    }
    let mut originals = Vec::new();
    let mut copies = Vec::new();
    for Copied { original, copy } in new_copies(site, join, crossing) {
        let Some(obstacle) = obstacle_to_copying(&original, crossing) else {
            originals.push(original);
            copies.push(copy);
            continue;
        };
        site.note(|| {
            let obstacle = obstacle.stops(&original, node).verdict("Not copied");
            match obstacle.kind {
                ObstacleKind::Unsound => obstacle.wrong(with_inferred(node, join, crossing.receiver, vec![copy])),
                _ => obstacle,
            }
        });
    }
    if copies.is_empty() {
        return None;
    }

    let plan = with_inferred(node, join, crossing.receiver, copies.clone());

    let source = node.side(crossing.receiver.other()).tables_holding(Some(crossing.from.columns()));
    let receiver = node.side(crossing.receiver).tables_holding(Some(crossing.to.columns()));
    let why = format!(
        "Every row of {source} that can match has {}, and a match needs {}. So only rows of {receiver} with {} can \
         match.",
        Subject(&originals),
        crossing.equality,
        Subject(&copies),
    );
    Some(Firing::new(plan, originals, format!("copied to {receiver} as {}", Subject(&copies)), why))
}

/// The copies that would tell the receiving side something new.
fn new_copies(site: &Site, join: &Join, crossing: &Crossing) -> Vec<Copied> {
    let originals = known_of_source_key(site, join, crossing);
    if originals.is_empty() {
        return Vec::new();
    }
    let receivers_facts = site.node.side(crossing.receiver).facts_about(crossing.to);
    let mut known: FxHashSet<Expr> = receivers_facts.into_iter().map(|fact| fact.conjunct.expr).collect();
    known.extend(join.inferred.iter().cloned());
    known.extend(join.on.iter().map(|stated| stated.expr.clone()));

    let mut copies = Vec::new();
    for original in originals {
        let Some(expr) = original.expr.restated(crossing.from, crossing.to) else { continue };
        let is_new = known.insert(expr.clone());
        let growth = original.growth.after_copying(&original.expr, &expr);
        if is_new && growth.times <= MAX_GROWTH {
            let copy = Conjunct { growth, ..original.implying(expr) };
            copies.push(Copied { original, copy });
        }
    }
    copies
}

/// What holds of the source key in every pair that matches.
fn known_of_source_key(site: &Site, join: &Join, crossing: &Crossing) -> Vec<Conjunct> {
    let options = site.options;
    let source = crossing.receiver.other();
    let is_inside_subquery = source == Side::Right && matches!(join.source, JoinSource::Subquery { .. });
    if is_inside_subquery && !options.infer_from_inside {
        return Vec::new();
    }
    let null_never_matches = crossing.equality.expr.as_equality().is_some();
    let mut known = Vec::new();
    for fact in site.node.side(source).facts_about(crossing.from) {
        let holds_of_matches = !fact.unless_null || (null_never_matches && options.infer_from_padded_side);
        if holds_of_matches && (!fact.is_indirect || options.infer_from_inside) {
            known.push(fact.conjunct);
        }
    }
    if options.infer_from_outer_on {
        let is_about_key = |stated: &&Conjunct| stated.expr.restated(crossing.from, crossing.from).is_some();
        known.extend(join.on.iter().filter(is_about_key).cloned());
    }
    // The equality itself says that the key is not NULL, so copying that adds nothing.
    let not_null = Op::Is { test: Test::Null, negated: true };
    known.retain(|fact| fact.origin == Origin::Written || *fact.expr.op() != not_null);
    known
}

fn obstacle_to_copying(original: &Conjunct, crossing: &Crossing) -> Option<Obstacle> {
    let Crossing { from, to, .. } = crossing;
    let from_type = from.ty();
    let to_type = to.ty();
    let is_comparison = original.expr.only_compares(from);
    let types_differ = from_type != Type::Unknown && to_type != Type::Unknown && from_type != to_type;
    if !from_type.compares_losslessly_with(to_type).is_enough() || (types_differ && !is_comparison) {
        let why = format!(
            "{from} is {from_type} and {to} is {to_type}. Values of two types can be equal and still give this \
             condition different answers."
        );
        // Integers of two widths differ only in where they overflow, and most databases convert the constant of a
        // comparison as they convert the key. But text is ordered in its own way.
        let orders_text = from_type.family() == Some(Family::Text) && original.expr.as_equality().is_none();
        let are_integers = matches!((from_type, to_type), (Type::Integer { .. }, Type::Integer { .. }));
        let is_unsound = orders_text || (!is_comparison && !are_integers);
        let kind = if is_unsound { ObstacleKind::Unsound } else { ObstacleKind::Unsupported };
        return Some(Obstacle::new(kind, "different-types", why));
    }
    if !is_comparison && matches!(from_type, Type::Float | Type::Other) {
        let why = format!(
            "{from} is {from_type}, in which values such as 0.0 and -0.0 can be equal and still give this condition \
             different answers."
        );
        return Some(Obstacle::unsupported("inexact-type", why));
    }
    let fallible = match to.fallible_part() {
        Some(part) => part,
        None if is_comparison => return None,
        None => original.expr.fallible_part()?,
    };
    let why = format!(
        "{fallible} can raise an error, and a copy would meet rows that the original never sees, so we do not make one."
    );
    Some(Obstacle::unsupported("can-fail", why))
}

fn decline_preserved_side(site: &Site, join: &Join, crossing: &Crossing) {
    if site.declines.is_none() {
        return;
    }
    let node = site.node;
    for Copied { original, copy } in new_copies(site, join, crossing) {
        if original.origin != Origin::Written || obstacle_to_copying(&original, crossing).is_some() {
            continue;
        }
        let why = format!(
            "Only rows of {} with {copy} can match, but that is {} of {}: the others must still come out. Facts never \
             flow into a side that is preserved.",
            node.side(crossing.receiver).tables_holding(Some(crossing.to.columns())),
            site.options.preserved(join.kind),
            node.mention(),
        );
        let wrong = with_inferred(node, join, crossing.receiver, vec![copy]);
        site.note(|| {
            Obstacle::unsound("preserved-side", why).stops(&original, node).verdict("Not copied").wrong(wrong)
        });
    }
}
