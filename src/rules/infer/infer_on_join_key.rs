use super::column_source::source_below;
use super::crossing::Crossing;
use super::join_conditions::with_inferred;
use super::parts::implied_by_parts;
use super::range::{RangeEnd, follows_from, inequalities, range_ends};
use crate::rules::prelude::*;

rule! {
    /// Works out what a filter on several columns of one table says of its join key alone, and copies that across the
    /// join. Joined on `o.shop = s.id`, the filter `(o.shop, o.day) IN ((1, 5), (2, 6))` gives `s.id = 1 OR s.id = 2`.
    ///
    /// # Sound when
    /// The condition on the key follows from the filter, through each branch of an OR, the fields of a row, or a
    /// bound on the column that the key is compared with. It must also be fit to copy, as for `infer-across-join`.
    ///
    /// # Otherwise
    /// `o.shop = 1 OR o.day = 5` lets an order of any shop pass.
    "infer-on-join-key", Infer
}

fn apply(site: &Site) -> Option<Firing> {
    let join = site.node.as_join()?;
    for link in join.on.iter().filter(|link| link.expr.as_equality().is_some()) {
        let Some(keys) = site.node.key_pair(&link.expr) else { continue };
        let crossings = Crossing::both_ways(link, keys, true);
        let mut open = crossings.iter().filter(|crossing| !join.kind.preserves(crossing.receiver));
        if let Some(firing) = open.find_map(|crossing| infer(site, join, crossing)) {
            return Some(firing);
        }
    }
    None
}

fn infer(site: &Site, join: &Join, crossing: &Crossing) -> Option<Firing> {
    let node = site.node;
    let mut originals = Vec::new();
    let mut inferred = Vec::new();
    for (filter, on_key) in implied_on_key(node.side(crossing.receiver.other()), crossing.from) {
        let Some(copy) = on_key.restated(crossing.from, crossing.to) else { continue };
        let is_known = follows_from(&crossing.known_of_receiver(site, join), &copy, crossing.to);
        if !is_known && crossing.obstacle_to_copying(&on_key).is_none() {
            add_conjuncts(&mut inferred, [filter.implying(copy)]);
            add_conjuncts(&mut originals, [filter.clone()]);
        }
    }
    if inferred.is_empty() {
        return None;
    }

    let plan = with_inferred(node, join, crossing.receiver, inferred.clone());

    Some(crossing.firing(node, plan, originals, &inferred))
}

/// The filters in `input` that read the column `key` among others, each with what it implies for a key that is not NULL.
fn implied_on_key<'a>(input: &'a Plan, key: &'a Expr) -> Vec<(&'a Conjunct, Expr)> {
    let mut found = Vec::new();
    let mut node = input;
    let Some(mut column) = key.as_column() else { return found };
    loop {
        for filter in node.as_filter().unwrap_or_default() {
            if filter.columns().len() < 2 || !filter.columns().contains(column) || filter.expr.is_volatile() {
                continue;
            }
            let own = Expr::from(column);
            let never_null = |expr: &Expr| *expr == own || expr.is_never_null(&|_| false);
            let on_column =
                |term: &Expr| term.restated(&own, key).or_else(|| bound_by_neighbour(node, term, &own, key));
            let Some(implied) = implied_by_parts(&filter.expr, &never_null, &on_column) else { continue };
            found.extend(implied.terms(&Op::And).iter().map(|term| (filter, term.clone())));
        }
        let Some((side, source)) = source_below(node, column) else { return found };
        node = node.side(side);
        column = source;
    }
}

/// From `own > other`, where the Filter `node` also has `other > 5`, that `key > 5`.
fn bound_by_neighbour(node: &Plan, term: &Expr, own: &Expr, key: &Expr) -> Option<Expr> {
    let (needed, other) = inequalities(term).into_iter().find_map(|(first, comparison, second)| {
        if first == own {
            Some((RangeEnd::of(comparison, second).pop()?, second))
        } else if second == own {
            Some((RangeEnd::of(comparison.mirrored(), first).pop()?, first))
        } else {
            None
        }
    })?;
    let facts = node.facts_about(other);
    let mut ends = facts.iter().flat_map(|fact| range_ends(&fact.conjunct.expr, other));
    let end = ends.find(|end| end.is_lower == needed.is_lower && end.keeps_order_of(other))?;
    if end.applied_to(other).doubt_for_equal(other, own.ty()).is_some() {
        return None;
    }
    Some(RangeEnd { is_inclusive: end.is_inclusive && needed.is_inclusive, ..end }.applied_to(key))
}
