use super::crossing::Crossing;
use super::infer_constant::is_copied_constant;
use crate::rules::prelude::*;

rule! {
    /// Restates a condition on the second input's join key in terms of the first input's key. It is moved, not
    /// copied: a nested loop tests it once for each row of the table that it reads first.
    ///
    /// # Sound when
    /// The second input is not preserved, and the condition means the same for both keys. It joins ON, so it filters
    /// the first input only if that is not preserved either.
    ///
    /// # Otherwise
    /// In `orders LEFT JOIN refunds ON o.id = r.order_id AND r.order_id > 100`, filtering the orders by `o.id > 100`
    /// would lose those that should come out with NULLs.
    "key-filter-to-first-table", Infer, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    let second = if join.kind == JoinKind::Right { Side::Left } else { Side::Right };
    if join.kind.preserves(second) || node.is_dependent() {
        return None;
    }
    join.on.iter().find_map(|link| {
        let keys = node.key_pair(&link.expr)?;
        if link.expr.as_equality().is_none() || keys.iter().any(|key| key.as_column().is_none()) {
            return None;
        }
        let crossing = Crossing::both_ways(link, keys, true).into_iter().find(|one| one.receiver != second)?;
        if is_stored(node.side(crossing.receiver), crossing.to) { moved(site, join, &crossing) } else { None }
    })
}

/// Whether `value` is a table's own column, with no grouping or the like on its way up through `plan`.
fn is_stored(plan: &Plan, value: &Expr) -> bool {
    match plan.operator() {
        Operator::Scan(_) => value.as_column().is_some(),
        Operator::Filter(_) => is_stored(plan.input(), value),
        Operator::Project(project) => is_stored(plan.input(), &Substitution::of_items(&project.items).expr(value)),
        Operator::Join(_) => plan.side_read_by(value).is_some_and(|side| is_stored(plan.side(side), value)),
        _ => false,
    }
}

fn moved(site: &Site, join: &Join, crossing: &Crossing) -> Option<Firing> {
    let node = site.node;
    let second = crossing.receiver.other();
    let can_move = |condition: &Expr| {
        !is_copied_constant(site, condition, crossing.from) && crossing.obstacle_to_copying(condition).is_none()
    };
    let (input, taken) = take_filter(node.side(second), crossing.from, crossing.from, &can_move)?;
    let restated = taken.reworded(taken.expr.restated(crossing.from, crossing.to)?);

    let mut on = join.on.clone();
    add_conjuncts(&mut on, [restated.clone()]);
    let plan = node.with_operator(Operator::Join(Join { on, ..join.clone() })).with_side(second, input);

    let first = node.side(crossing.receiver).tables_holding(Some(crossing.to.columns()));
    let why = format!(
        "A match needs {}, so {taken} can be tested as {restated}, as soon as a row of {first} has been read.",
        crossing.link
    );
    let firing = Firing::new(plan, vec![taken], format!("restated as {restated}"), why);
    Some(firing.taking_as_plain([crossing.from]))
}

/// `plan` without one conjunct that is about `key`, which `plan` calls `own`, and that conjunct in terms of `key`.
fn take_filter(plan: &Plan, own: &Expr, key: &Expr, can_move: &impl Fn(&Expr) -> bool) -> Option<(Plan, Conjunct)> {
    let from_input = |side: Side, own: &Expr| {
        let (input, taken) = take_filter(plan.side(side), own, key, can_move)?;
        Some((plan.with_side(side, input), taken))
    };
    match plan.operator() {
        Operator::Filter(conjuncts) if !plan.is_volatile() => {
            let about_key = |conjunct: &Conjunct| conjunct.expr.restated(own, key).filter(can_move);
            match conjuncts.iter().find_map(|conjunct| Some((conjunct, about_key(conjunct)?))) {
                Some((conjunct, expr)) => {
                    let rest = plan.with_remainder(without(conjuncts, conjunct), plan.input().clone());
                    Some((rest, conjunct.reworded(expr)))
                }
                None => from_input(Side::Left, own),
            }
        }
        // What a removed filter lets through must not meet anything that can fail.
        Operator::Project(project) if project.items.iter().all(|item| item.expr.as_column().is_some()) => {
            from_input(Side::Left, &Substitution::of_items(&project.items).expr(own))
        }
        Operator::Join(join) if join.kind == JoinKind::Inner && !plan.is_dependent() && !plan.is_volatile() => {
            from_input(plan.side_read_by(own)?, own)
        }
        _ => None,
    }
}
