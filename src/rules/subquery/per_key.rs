//! Operators that ran once for each outer row, rebuilt to work separately for each value of some keys.

use crate::catalog::Type;
use crate::rules::prelude::*;

/// Another operator over another input, from the same place in the query's text.
pub fn rebuilt(plan: &Plan, operator: Operator, input: Plan) -> Plan {
    Plan::new(operator, vec![input], plan.span().cloned())
}

/// The Project `plan` over another input, also passing on those of `needed` that it would have dropped.
pub fn passing_on(plan: &Plan, project: &Project, input: Plan, needed: &ColumnSet) -> Plan {
    let dropped = needed.iter().filter(|column| input.outputs().contains(column) && !plan.outputs().contains(column));
    let items = project.items.iter().cloned().chain(dropped.map(Item::pass)).collect();
    rebuilt(plan, Operator::Project(Project { items, boundary: project.boundary.clone() }), input)
}

/// A Window or DistinctOn that also keeps apart the rows that differ in `keys`.
pub fn partitioned(operator: &Operator, keys: &[Expr]) -> Operator {
    let with_keys = |own: &[Expr]| keys.iter().filter(|key| !own.contains(key)).chain(own).cloned().collect();
    let mut operator = operator.clone();
    match &mut operator {
        Operator::Window(calls) => {
            for call in calls {
                call.partition = with_keys(&call.partition);
            }
        }
        Operator::DistinctOn(distinct) => distinct.keys = with_keys(&distinct.keys),
        _ => {}
    }
    operator
}

/// The input of a Limit without its ORDER BY, and that order.
pub fn without_order(plan: &Plan) -> (Plan, Vec<SortKey>) {
    match plan.operator() {
        Operator::Sort(keys) => (plan.input().clone(), keys.clone()),
        Operator::Project(project) if matches!(plan.input().operator(), Operator::Sort(_)) => {
            let (rows, order) = without_order(plan.input());
            let sorted_by: ColumnSet = order.iter().flat_map(|key| key.expr.columns().iter().cloned()).collect();
            (passing_on(plan, project, rows, &sorted_by), order)
        }
        _ => (plan.clone(), Vec::new()),
    }
}

/// LIMIT applied separately to each set of rows that agree on `keys`.
///
/// ```text
/// Limit 3 offset 1          Filter position > 1 AND position <= 1 + 3
/// └─ Sort day         =>    └─ Window position = row_number() OVER (PARTITION BY keys ORDER BY day)
///    └─ input                  └─ input
/// ```
pub fn limit_each(input: &Plan, keys: Vec<Expr>, order: Vec<SortKey>, limit: &Limit) -> Plan {
    let position = Column::named("position", Type::BIGINT);
    let numbering = WindowCall::new(position.clone(), Expr::call("row_number", Vec::new()), keys, order);
    let mut bounds = Vec::new();
    if let Some(offset) = &limit.offset {
        bounds.push(Expr::from(&position).compare(Comparison::Greater, offset.clone()));
    }
    // LIMIT NULL means no limit.
    if let Some(count) = limit.count.as_ref().filter(|count| count.as_literal() != Some(&Literal::Null)) {
        let last = match &limit.offset {
            Some(offset) => Expr::new(Op::Arithmetic(Arithmetic::Add), vec![offset.clone(), count.clone()]),
            None => count.clone(),
        };
        bounds.push(Expr::from(&position).compare(Comparison::LessOrEqual, last));
    }
    input.under(Operator::Window(vec![numbering])).filtered(bounds.into_iter().map(Conjunct::made).collect())
}
