//! Checks, in debug builds, that no step leaves a column without a source.

use super::Trace;
use crate::plan::{Column, Operator, Plan};

/// Larger plans would make the check quadratic.
const LARGEST_CHECKED: usize = 300;

pub fn trace(trace: &Trace) {
    if trace.query.plan.size() > LARGEST_CHECKED {
        return;
    }
    let names = std::iter::once("the binder").chain(trace.steps.iter().map(|step| step.rule.name));
    for (name, plan) in names.zip(std::iter::once(trace.query.plan.clone()).chain(trace.plans())) {
        let lost = plan
            .outer_columns()
            .first()
            .or(missing(&trace.query.columns, &plan))
            .or_else(|| plan.nodes().find_map(unsupplied));
        assert!(lost.is_none(), "after {name}, nothing supplies {lost:?} in {plan:#?}");
    }
}

fn missing<'a>(columns: &'a [Column], plan: &Plan) -> Option<&'a Column> {
    columns.iter().find(|column| !plan.outputs().contains(column))
}

fn unsupplied(node: &Plan) -> Option<&Column> {
    let listed = match node.operator() {
        Operator::SetOperation(set) => {
            set.branches.iter().zip(node.inputs()).find_map(|(list, input)| missing(list, input))
        }
        Operator::With(with) => missing(&with.columns, node.input()),
        _ => None,
    };
    listed.or_else(|| node.subqueries().iter().find_map(|subquery| missing(&subquery.columns, &subquery.plan)))
}
