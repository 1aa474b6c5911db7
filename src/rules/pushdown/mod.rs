//! Rules that move a condition towards the tables.

mod grouping;
mod order_prefix;
mod outer_join;
mod partitions;
mod semi_join;
mod unread_rows;

family![
    filter_below_inner_join,
    filter_below_left_join,
    filter_below_right_join,
    filter_below_full_join,
    filter_below_semi_join,
    filter_below_asof_join,
    on_below_join,
    filter_below_project,
    filter_below_aggregate,
    filter_below_distinct,
    filter_below_window,
    filter_on_determined_column,
    filter_on_order_prefix,
    filter_below_sort,
    filter_below_limit,
    filter_below_set_operation,
    filter_below_with,
    filter_into_scan,
    semi_join_below_aggregate,
    semi_join_below_window,
];

use super::prelude::*;

/// The Filter at `site` with `kept` left in it, over its input with `below` applied to that operator's own input.
fn moved_below(site: &Site, kept: Vec<Conjunct>, below: Vec<Conjunct>) -> Plan {
    let operator = site.node.input();
    site.node.with_remainder(kept, operator.with_input(operator.input().filtered(below)))
}

/// The Filter at `site` with one conjunct moved below its input, whether or not that is sound.
fn forced_below(site: &Site, conjunct: &Conjunct, below: Conjunct) -> WrongMove {
    let operator = site.node.input();
    site.filter_without(conjunct, operator.with_input(operator.input().filtered(vec![below])))
}

/// `join` with each conjunct applied to its side.
fn distributed(join: &Plan, conjuncts: &[Conjunct], sides: &[Side]) -> Plan {
    join.with_inputs(Side::BOTH.map(|side| join.side(side).filtered(on_side(conjuncts, sides, side))).to_vec())
}

fn on_side(conjuncts: &[Conjunct], sides: &[Side], side: Side) -> Vec<Conjunct> {
    conjuncts.iter().zip(sides).filter(|(_, own)| **own == side).map(|(conjunct, _)| conjunct.clone()).collect()
}

/// "x > 1 reads only orders o", naming the tables of `input` that the conjuncts read.
fn reads_only(conjuncts: &[Conjunct], input: &Plan) -> String {
    let columns: ColumnSet =
        conjuncts.iter().flat_map(|conjunct| conjunct.columns().iter().cloned()).take(50).collect();
    if columns.overlaps(input.outputs()) {
        phrase!("{} only {}", Subject(conjuncts).reads(), input.tables_holding(Some(&columns)))
    } else {
        format!("{} no column of the join", Subject(conjuncts).reads())
    }
}

/// `reads_only` for each side that has conjuncts.
fn reads_each_side(join: &Plan, conjuncts: &[Conjunct], sides: &[Side]) -> String {
    let groups = Side::BOTH.map(|side| (on_side(conjuncts, sides, side), side));
    let parts: Vec<String> = groups
        .iter()
        .filter(|(group, _)| !group.is_empty())
        .map(|(group, side)| reads_only(group, join.side(*side)))
        .collect();
    parts.join("; ")
}

/// The obstacle to a conjunct that the definitions from `node` have made too large.
fn overgrown(below: &Conjunct, node: &Plan) -> Option<Obstacle> {
    if !below.is_overgrown() {
        return None;
    }
    let why = format!("With the definitions from {} written out, it would grow too large to follow.", node.mention());
    Some(Obstacle::unsupported("too-large", why))
}
