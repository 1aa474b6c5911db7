//! The kinds of join and subquery that a snapshot counts.

use std::collections::BTreeMap;

use crate::plan::{Join, JoinKind, JoinSource, Operator, Plan, Side, SubqueryKind};

/// What became of an IN or an EXISTS.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    SemiOrAnti,
    NullAware,
    Other,
}

/// By subquery number, with the operator that stands for it.
pub fn subquery_tests(plan: &Plan) -> BTreeMap<usize, (Form, &Plan)> {
    let is_test = |kind: SubqueryKind| matches!(kind, SubqueryKind::Exists | SubqueryKind::Quantified(..));
    let mut found = BTreeMap::new();
    for node in plan.nodes() {
        let kept = node.subqueries().iter().filter(|subquery| is_test(subquery.kind));
        found.extend(kept.map(|subquery| (subquery.number, (Form::Other, node))));
        if let Some(join @ Join { source: JoinSource::Subquery { number, kind }, .. }) = node.as_join()
            && is_test(*kind)
        {
            let form = match join.kind {
                JoinKind::Anti if !join.null_aware.is_empty() => Form::NullAware,
                JoinKind::Semi | JoinKind::Anti => Form::SemiOrAnti,
                _ => Form::Other,
            };
            found.entry(*number).or_insert((form, node));
        }
    }
    found
}

pub fn is_written_semi_join(node: &Plan) -> bool {
    node.as_join().is_some_and(|join| {
        matches!(join.kind, JoinKind::Semi | JoinKind::Anti) && !matches!(join.source, JoinSource::Subquery { .. })
    })
}

/// A join to one row multiplies nothing, and those that decorrelation makes are counted with their subquery.
pub fn is_cross_join(node: &Plan) -> bool {
    node.as_join().is_some_and(|join| join.is_cross() && matches!(join.source, JoinSource::Comma | JoinSource::Written))
        && !node.is_dependent()
        && Side::BOTH.iter().all(|&side| !node.side(side).has_one_row())
}

/// Whether one side reads no table, as a list of constants or a series of days does. Such a join is made on purpose.
pub fn is_with_constants(join: &Plan) -> bool {
    let is_stored = |node: &Plan| matches!(node.operator(), Operator::Scan(_) | Operator::CteRef(_));
    join.inputs().iter().any(|input| !input.nodes().any(is_stored))
}

/// Whether the operator runs a subquery again for each row.
pub fn is_correlated(node: &Plan) -> bool {
    let is_table_function = |plan: &Plan| plan.scans().next().is_none();
    node.subqueries().iter().any(|subquery| !subquery.plan.outer_columns().is_empty())
        || node.is_dependent() && !is_table_function(node.side(Side::Right))
}
