//! What the rules for operators that treat rows in groups share.

use super::forced_below;
use crate::rules::prelude::*;

/// A column of `input` that the condition reads other than through one of `keys`.
pub fn stray_column(expr: &Expr, keys: &[Expr], input: &Plan) -> Option<Expr> {
    if keys.contains(expr) && !expr.is_volatile() {
        return None;
    }
    match expr.op() {
        Op::Column(_) | Op::Unowned(_) => expr.columns().overlaps(input.outputs()).then(|| expr.clone()),
        Op::Subquery(subquery) => {
            let outer = subquery.plan.outer_columns().iter().map(Expr::from);
            outer.chain(expr.args().iter().cloned()).find_map(|part| stray_column(&part, keys, input))
        }
        _ => expr.args().iter().find_map(|arg| stray_column(arg, keys, input)),
    }
}

/// Moves conjuncts on the keys of a GROUP BY or DISTINCT. `why` words the reason from the conjuncts moved.
pub fn push_on_keys(site: &Site, aggregate: &Aggregate, why: impl Fn(Subject) -> String) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let definitions = Substitution::of_items(&aggregate.keys);
    let sifted = site.sift(conjuncts, |conjunct| {
        let is_read = |item: &&Item| conjunct.columns().contains(&item.column);
        let unsound = |code, why| {
            Obstacle::unsound(code, why).stops(conjunct, node).wrong(forced_below(
                site,
                conjunct,
                definitions.conjunct(conjunct),
            ))
        };
        if let Some(call) = aggregate.calls.iter().find(is_read) {
            let why = || format!("It reads {}, which exists only after {}.", call.column, node.mention());
            return site.decline(|| Obstacle::inherent("reads-aggregate", why()).stops(conjunct, node));
        }
        if let Some(key) =
            aggregate.keys.iter().filter(is_read).find(|key| key.expr.is_volatile() || key.expr.has_subquery())
        {
            let why = || {
                format!(
                    "It reads the key {}, whose definition we do not copy, since it is volatile or holds a subquery.",
                    key.column
                )
            };
            return site.decline(|| Obstacle::unsupported("uncopied-key", why()).stops(conjunct, node));
        }
        if let Some(key) = aggregate
            .keys
            .iter()
            .filter(is_read)
            .find(|key| aggregate.keys_in_every_set().all(|steady| steady.column != key.column))
        {
            return site.decline(|| {
                let why = format!(
                    "{} also makes subtotals in which {} is NULL. Filtering first would change what they add up, and \
                     would not filter the subtotal rows.",
                    capital(&node.mention()),
                    key.column,
                );
                unsound("not-in-every-set", why).help(
                    "If the subtotals should cover only those rows, put the condition in WHERE, before the grouping.",
                )
            });
        }
        if aggregate.has_empty_set() {
            let why = || {
                format!(
                    "{} returns a total row even for no input, so filtering first would not remove that row.",
                    capital(&node.mention())
                )
            };
            return site.decline(|| unsound("empty-grouping-set", why()));
        }
        Some(definitions.conjunct(conjunct))
    })?;
    let why = why(Subject(&sifted.moved));
    Some(Firing::new(
        super::moved_below(site, sifted.kept, sifted.results),
        sifted.moved,
        format!("below {}", node.mention()),
        why,
    ))
}
