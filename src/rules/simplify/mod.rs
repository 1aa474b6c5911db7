//! Rules that remove what cannot matter.

family![
    merge_filters,
    simplify_condition,
    case_to_conditions,
    factor_or,
    find_contradiction,
    false_condition,
    propagate_empty,
    prune_columns
];

use super::prelude::*;

/// The conjuncts of a Filter, or of a join's ordinary condition.
fn conjuncts_of(node: &Plan) -> Option<&[Conjunct]> {
    match node.operator() {
        Operator::Filter(conjuncts) | Operator::Join(Join { on: conjuncts, .. }) => Some(conjuncts),
        _ => None,
    }
}

/// Rewords the conjuncts of a Filter or join, splitting at AND and dropping TRUE.
/// Returns the new node, and each changed conjunct with its new wording.
fn reword(node: &Plan, change: impl Fn(&Expr) -> Expr) -> Option<(Plan, Vec<(Conjunct, Expr)>)> {
    let conjuncts = conjuncts_of(node)?;
    let is_true = |expr: &Expr| expr.as_literal() == Some(&Literal::Boolean(true));
    let is_changed = |old: &Conjunct, new: &Expr| old.expr != *new || is_true(new) || *new.op() == Op::And;
    if !conjuncts.iter().any(|old| is_changed(old, &change(&old.expr))) {
        return None;
    }
    let reworded: Vec<Expr> = conjuncts.iter().map(|conjunct| change(&conjunct.expr)).collect();
    let changed = conjuncts.iter().zip(&reworded).filter(|(old, new)| is_changed(old, new));
    let changes: Vec<_> = changed.map(|(old, new)| (old.clone(), new.clone())).collect();
    let terms = conjuncts.iter().zip(&reworded).flat_map(|(old, new)| {
        new.terms(&Op::And).iter().filter(|term| !is_true(term)).map(|term| old.reworded(term.clone()))
    });
    let mut all = Vec::new();
    add_conjuncts(&mut all, terms);
    Some((with_conjuncts(node, all), changes))
}

fn with_conjuncts(node: &Plan, conjuncts: Vec<Conjunct>) -> Plan {
    match node.as_join() {
        Some(join) => node.with_operator(Operator::Join(Join { on: conjuncts, ..join.clone() })),
        None => node.with_remainder(conjuncts, node.input().clone()),
    }
}

/// The conditions anywhere in a subtree that is about to be removed.
fn conditions_in(plan: &Plan) -> Vec<Conjunct> {
    plan.nodes().flat_map(Plan::conjuncts).cloned().collect()
}

fn no_row_passes() -> Fate {
    Fate::Removed(Removal::NoRowPasses)
}
