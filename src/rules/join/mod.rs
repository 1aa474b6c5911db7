//! Rules that change a join's kind, order or condition.

mod foreign_key;
mod unmatched_rows;

family![
    narrow_outer_join,
    narrow_full_join_late,
    reorder_comma_joins,
    cross_join_to_inner,
    filter_into_join,
    left_join_to_anti_join,
    right_join_to_anti_join,
    left_join_to_mark_join,
    drop_left_join,
    drop_repeating_join,
    drop_join_by_foreign_key,
    drop_anti_join_by_foreign_key,
    inner_join_to_semi_join,
    repeating_join_to_semi_join,
    set_operation_to_join,
    window_to_self_join,
    semi_join_to_inner_join,
    nested_loop_under_filter,
    cast_join_keys,
    project_join_keys,
];

use super::prelude::*;

/// Moves the conjuncts of the Filter at `site` that read both inputs of the inner join below into its condition.
fn absorb_two_sided(site: &Site, why: impl Fn(Subject, String) -> String) -> Option<Firing> {
    let (conjuncts, node, join) = site.filter_on_join()?;
    let has_key = || conjuncts.iter().chain(&join.on).any(|conjunct| node.key_pair(&conjunct.expr).is_some());
    if !site.options.joins_without_equality && !has_key() {
        return None;
    }
    let sifted =
        site.select(conjuncts, |conjunct| reads_both(node, conjunct) && !conjunct.expr.has_per_row_subquery())?;
    let mut join = join.clone();
    add_conjuncts(&mut join.on, sifted.moved.iter().cloned());
    let columns: ColumnSet =
        sifted.moved.iter().flat_map(|conjunct| conjunct.columns().iter().cloned()).take(50).collect();
    let [left, right] = Side::BOTH.map(|side| node.side(side).tables_holding(Some(&columns)));
    let is_one_pair = Side::BOTH.iter().all(|&side| !node.side(side).has_several_tables_holding(&columns));
    let tables = if is_one_pair {
        phrase!("both {left} and {right}")
    } else {
        phrase!("{left} on one side, and {right} on the other")
    };
    let why = why(Subject(&sifted.moved), tables);
    let plan = site.node.with_remainder(sifted.kept, node.with_operator(Operator::Join(join)));
    Some(Firing::new(plan, sifted.moved, phrase!("into {}", node.mention()), why))
}

fn reads_both(join: &Plan, conjunct: &Conjunct) -> bool {
    Side::BOTH.into_iter().all(|side| conjunct.columns().overlaps(join.side(side).outputs()))
}

fn with_kind(node: &Plan, join: &Join, kind: JoinKind) -> Plan {
    node.with_operator(Operator::Join(Join { kind, ..join.clone() }))
}

/// The columns of `side` that the join's condition equates with the other side.
fn key_columns(node: &Plan, side: Side) -> Vec<&Expr> {
    node.conjuncts().filter_map(|conjunct| Some(node.key_pair(&conjunct.expr)?[side as usize])).collect()
}
