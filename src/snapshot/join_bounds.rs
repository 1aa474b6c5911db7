//! Join conditions as the scans below them would see them. Some bound a scan at run time, as a subquery's value does.

use rustc_hash::FxHashMap;

use crate::plan::{Conjunct, Expr, Join, JoinKind, JoinSource, MentionId, Operator, Plan, Side, Substitution};

/// A condition is followed down only while it stays this small.
const LARGEST_CONDITION: usize = 200;

/// What the other side of a join is to a scan.
#[derive(Clone, Copy, PartialEq)]
pub enum Partner {
    /// One row, or literal rows.
    Constants,
    /// The subquery of an IN or an EXISTS.
    Subquery,
    Table,
}

/// For each scan, the conditions of the joins that drop its rows where they fail.
pub fn by_scan(plan: &Plan) -> FxHashMap<MentionId, Vec<(Partner, Conjunct)>> {
    let mut found: FxHashMap<MentionId, Vec<(Partner, Conjunct)>> = FxHashMap::default();
    for node in plan.nodes() {
        let Some(join) = node.as_join() else { continue };
        for side in Side::BOTH.into_iter().filter(|&side| join.kind.outputs(side) && !join.kind.preserves(side)) {
            let partner = partner(join, node.side(side.other()));
            for conjunct in &join.on {
                descend(node.side(side), conjunct.expr.clone(), &mut |scan, expr| {
                    found.entry(scan).or_default().push((partner, conjunct.reworded(expr)));
                });
            }
        }
    }
    found
}

fn partner(join: &Join, other: &Plan) -> Partner {
    let is_literal = |node: &Plan| matches!(node.operator(), Operator::Values(_) | Operator::Project(_));
    if other.has_one_row() || other.nodes().all(is_literal) {
        Partner::Constants
    } else if join.kind == JoinKind::Semi && matches!(join.source, JoinSource::Subquery { .. }) {
        Partner::Subquery
    } else {
        Partner::Table
    }
}

fn descend(node: &Plan, condition: Expr, arrive: &mut dyn FnMut(MentionId, Expr)) {
    if !condition.columns().overlaps(node.outputs()) || condition.size() > LARGEST_CONDITION {
        return;
    }
    match node.operator() {
        Operator::Scan(scan) => arrive(scan.id, condition),
        Operator::Project(project) => {
            descend(node.input(), Substitution::of_items(&project.items).expr(&condition), arrive);
        }
        Operator::Filter(_) | Operator::Join(_) | Operator::Sort(_) => {
            node.inputs().iter().for_each(|input| descend(input, condition.clone(), arrive));
        }
        _ => {}
    }
}
