use super::below_operator::with_inferred_below;
use super::implied::implied_by_terms;
use super::range::{inequalities, range_ends};

use crate::catalog::{Family, Type};
use crate::dialect::Role;
use crate::rules::prelude::*;

rule! {
    /// Filters the rows before a grouping by a lower bound on their maximum, or an upper bound on their minimum:
    /// `HAVING max(total) > 100` needs only the rows with `total > 100`.
    ///
    /// # Sound when
    /// That is the only aggregate. A group that passes then keeps the row with its maximum, and a group that loses
    /// all its rows would have failed.
    ///
    /// # Otherwise
    /// A `count(*)` beside it would count only the large orders. And `max(total) < 100` must see the large orders, to
    /// reject their groups.
    "infer-from-min-max", Infer
}

/// ```text
/// Filter max(total) > 100                    Aggregate by shop: max(total)
/// └─ Aggregate by shop: max(total)     =>    └─ Filter total > 100
///    └─ orders                                  └─ orders
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let Operator::Aggregate(aggregate) = site.node.input().operator() else { return None };
    for conjunct in conjuncts.iter().filter(|conjunct| !conjunct.has_filtered_below && !conjunct.expr.is_volatile()) {
        let mut calls = aggregate.calls.iter().filter(|call| conjunct.columns().contains(&call.column));
        let firing = calls.find_map(|call| infer_from(site, aggregate, conjunct, call));
        if firing.is_some() {
            return firing;
        }
    }
    None
}

fn infer_from(site: &Site, aggregate: &Aggregate, having: &Conjunct, call: &Item) -> Option<Firing> {
    let node = site.node.input();
    let implied = implied_by_terms(&having.expr, &|term| bound_on_rows(term, call))?;
    if let Some(obstacle) = obstacle(node, aggregate, call, &implied) {
        return site.decline(|| obstacle.stops(having, node).verdict("No filter implied").only_on_request());
    }

    // Each group that is left then passes, unless it is a grand total, which has a row even for no input.
    let is_whole_condition = inequalities(&having.expr).len() == 1 && !aggregate.has_empty_set();
    let plan = if is_whole_condition {
        let filtered = node.input().filtered(vec![having.reworded(implied.clone())]);
        site.node.with_remainder(without(site.node.as_filter()?, having), node.with_input(filtered))
    } else {
        with_inferred_below(site, having, &implied)
    };

    let why = format!(
        "A group passes {having} only if it has a row with {implied}, and {} comes from such a row. Nothing else is \
         computed from the other rows, so they can be dropped before {}.",
        call.expr,
        node.mention(),
    );
    let verb = if is_whole_condition { "becomes" } else { "implies" };
    Some(Firing::new(plan, vec![having.clone()], format!("{verb} {implied} below {}", node.mention()), why))
}

/// From `max(x) > 5` or `max(x) = 5`, that only the rows with `x > 5` or `x >= 5` count.
fn bound_on_rows(term: &Expr, call: &Item) -> Option<Expr> {
    let needs_lower_end = match call.expr.role()? {
        Role::Max => true,
        Role::Min => false,
        _ => return None,
    };
    let [value] = call.expr.args() else { return None };
    let end = range_ends(term, &Expr::from(&call.column)).into_iter().find(|end| end.is_lower == needs_lower_end)?;
    let bound = end.applied_to(value);
    // Compared with a number, text would be in another order than MAX puts it in.
    if end.keeps_order_of(value) { Some(bound) } else { None }
}

fn obstacle(node: &Plan, aggregate: &Aggregate, call: &Item, implied: &Expr) -> Option<Obstacle> {
    let reads_rows = |other: &&Item| other.expr != call.expr && !other.expr.has_role(Role::Grouping);
    if let Some(other) = aggregate.calls.iter().find(reads_rows) {
        let why = format!(
            "Only rows with {implied} can supply {}, but {} also computes {}, which must see the other rows too.",
            call.expr,
            node.mention(),
            other.expr,
        );
        return Some(Obstacle::inherent("other-aggregate", why));
    }
    let ty = call.expr.args()[0].ty();
    if ty.family() == Some(Family::Number) && !ty.is_exact_number() {
        let why =
            format!("{} may be NaN, which some engines do not order in the same way as they compare it.", call.expr);
        return Some(Obstacle::unsupported("not-a-number", why));
    }
    if matches!(ty, Type::Collated(_)) {
        let why = format!("In some engines, {} does not keep the collation of its argument.", call.expr);
        return Some(Obstacle::unsupported("collation", why));
    }
    None
}
