//! NOT IN over a subquery that may return NULL.

use super::code::Code;
use super::finding::Observation;
use crate::optimize::Blocked;
use crate::plan::{Comparison, Expr, Op, Plan, Quantifier, Subquery, SubqueryKind};
use crate::report::Report;
use crate::rules::Remedy;

pub fn nullable(report: &Report) -> Vec<Observation> {
    let query = &report.trace.query;
    let mut found = Vec::new();
    for conjunct in query.plan.nodes().flat_map(Plan::conjuncts) {
        let Some(written) = conjunct.sources.first().map(|id| &query.conditions[id.0]) else { continue };
        for subquery in excluding_subqueries(&conjunct.expr, false) {
            let Some(column) = subquery.columns.iter().find(|column| !subquery.plan.is_never_null(column)) else {
                continue;
            };
            let name = &column.name;
            let message = format!("If the subquery's {name} is NULL in any row, this NOT IN is true of no row.");
            let title = format!("Write NOT EXISTS, or add `{name} IS NOT NULL` to the subquery");
            let offers_not_exists = |blocked: &Blocked| {
                blocked.sources() == conjunct.sources.as_slice()
                    && blocked.obstacle.remedies.iter().any(|remedy| matches!(remedy, Remedy::UseNotExists))
            };
            let fix = report.trace.blocked.iter().position(offers_not_exists).and_then(|at| report.fixes(at).first());
            found.push(Observation::new(Code::NullableNotIn, &written.span, message, title).fixed_by(fix));
        }
    }
    found
}

/// Those of NOT IN and `<> ALL`, where an unknown result drops the row.
fn excluding_subqueries(condition: &Expr, is_negated: bool) -> Vec<&Subquery> {
    const NOT_EQUAL_TO_ALL: SubqueryKind = SubqueryKind::Quantified(Comparison::NotEqual, Quantifier::All);
    match condition.op() {
        Op::Not => excluding_subqueries(&condition.args()[0], !is_negated),
        Op::And | Op::Or => condition.args().iter().flat_map(|arg| excluding_subqueries(arg, is_negated)).collect(),
        Op::Subquery(subquery) if subquery.kind == if is_negated { SubqueryKind::IN } else { NOT_EQUAL_TO_ALL } => {
            vec![subquery]
        }
        _ => Vec::new(),
    }
}
