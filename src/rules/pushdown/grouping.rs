//! What lets a filter run before a GROUP BY or DISTINCT.

use super::partitions::doubt_about;
use super::{forced_below, moved_below, overgrown};
use crate::rules::prelude::*;

/// Moves conjuncts on the keys. `why` words the reason from the conjuncts moved.
pub fn push_on_keys(site: &Site, aggregate: &Aggregate, why: impl Fn(Subject) -> String) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let definitions = Substitution::of_items(&aggregate.keys);
    let sifted = site.sift(conjuncts, |conjunct| {
        if let Some(call) = aggregate.calls.iter().find(|call| conjunct.columns().contains(&call.column)) {
            site.note(|| {
                let why = format!("It reads {}, which exists only after {}.", call.column, node.mention());
                Obstacle::inherent("reads-aggregate", why).stops(conjunct, node)
            });
            return None;
        }
        let is_computed = |column: &Column| definitions.get(column).is_some_and(|key| key.as_column().is_none());
        let options = &site.options.push;
        if !options.through_grouping_sets && aggregate.sets.is_some()
            || !options.through_computed_columns && conjunct.columns().iter().any(is_computed)
        {
            return None;
        }
        let below = definitions.conjunct(conjunct);
        match obstacle_on_keys(node, aggregate, conjunct).or_else(|| overgrown(&below, node)) {
            None => Some(below),
            Some(obstacle) if obstacle.kind == ObstacleKind::Unsound => {
                site.decline(|| obstacle.stops(conjunct, node).wrong(forced_below(site, conjunct, below)))
            }
            Some(obstacle) => site.decline(|| obstacle.stops(conjunct, node)),
        }
    })?;
    let why = why(Subject(&sifted.moved));
    let plan = moved_below(site, sifted.kept, sifted.results);
    let firing = Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why);
    Some(firing.taking_as_plain(&key_values(aggregate)))
}

fn key_values(aggregate: &Aggregate) -> Vec<Expr> {
    aggregate.keys.iter().map(|key| Expr::from(&key.column)).collect()
}

/// Why the rows of a group may not pass or fail together, as far as the keys that the conjunct reads decide it.
fn obstacle_on_keys(node: &Plan, aggregate: &Aggregate, conjunct: &Conjunct) -> Option<Obstacle> {
    for key in aggregate.keys.iter().filter(|key| conjunct.columns().contains(&key.column)) {
        if key.expr.is_volatile() || key.expr.has_subquery() {
            let why = format!(
                "It reads the key {}, whose definition we do not copy, since it is volatile or holds a subquery.",
                key.column
            );
            return Some(Obstacle::unsupported("uncopied-key", why));
        }
        if aggregate.keys_in_every_set().all(|shared| shared.column != key.column) {
            let why = format!(
                "{} also makes subtotals in which {} is NULL. Filtering first would change what they add up, and \
                 would not filter the subtotal rows.",
                capital(&node.mention()),
                key.column,
            );
            let remedy = node.span().map(|span| Remedy::FilterFirst(Barrier::GroupingSets, span.clone()));
            return Some(Obstacle::unsound("not-in-every-set", why).remedy(remedy));
        }
    }
    if aggregate.has_empty_set() {
        let why = format!(
            "{} returns a total row even for no input, so filtering first would not remove that row.",
            capital(&node.mention())
        );
        return Some(Obstacle::unsound("empty-grouping-set", why));
    }
    doubt_about(&conjunct.expr, &key_values(aggregate))
}

/// The conjunct in terms of the input, if each aggregate that it reads picks from a group in which all are equal.
pub fn on_determined_values(node: &Plan, aggregate: &Aggregate, conjunct: &Conjunct) -> Option<Conjunct> {
    let read = aggregate.calls.iter().filter(|call| conjunct.columns().contains(&call.column));
    let picked: Vec<Item> = read.map(picked_value).collect::<Option<_>>()?;
    if picked.is_empty() || obstacle_on_keys(node, aggregate, conjunct).is_some() {
        return None;
    }
    let keys: Vec<Expr> = aggregate.keys_in_every_set().map(|key| key.expr.clone()).collect();
    let determined = node.input().determined_by(&keys);
    let values: Vec<Expr> = picked.iter().map(|item| Expr::from(&item.column)).collect();
    if !picked.iter().all(|item| item.expr.columns().is_subset(&determined))
        || doubt_about(&conjunct.expr, &values).is_some()
    {
        return None;
    }
    let below = Substitution::of_items(aggregate.keys.iter().chain(&picked)).conjunct(conjunct);
    if below.is_overgrown() { None } else { Some(below) }
}

/// For `max(x)`, `min(x)` or `any_value(x)` of a column: the call's column, defined as `x`.
fn picked_value(call: &Item) -> Option<Item> {
    let picks = matches!(call.expr.role(), Some(Role::Min | Role::Max | Role::AnyValue));
    match (call.expr.op(), call.expr.args()) {
        (Op::Call(_), [value]) if picks && value.as_column().is_some() => {
            Some(Item::new(call.column.clone(), value.clone()))
        }
        _ => None,
    }
}
