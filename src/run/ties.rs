//! Finds out whether given rows leave a query a choice, as two rows that tie under a LIMIT do.
//! On such rows two correct plans may differ, so they prove nothing.

use crate::catalog::Type;
use crate::dialect::Role;
use crate::plan::*;

/// The plan with calls of `note_tie` added, if it has any operator that a tie can affect.
pub fn probe(plan: &Plan) -> Option<Plan> {
    let probed = add_probes(plan);
    if probed.is(plan) { None } else { Some(probed) }
}

/// Whether ties can change only which rows come out, and not how many.
pub fn leave_count_fixed(plan: &Plan) -> bool {
    match plan.operator() {
        _ if !plan.subqueries().is_empty() => probe(plan).is_none(),
        Operator::Limit(_) | Operator::Sort(_) | Operator::Project(_) | Operator::Window(_) => {
            leave_count_fixed(plan.input())
        }
        Operator::DistinctOn(_) => probe(plan.input()).is_none(),
        Operator::Filter(conjuncts) => {
            let tested = conjuncts.iter().flat_map(|conjunct| conjunct.columns().iter().cloned()).collect();
            probe(plan).is_none() || is_one_row_number(plan.input(), &tested)
        }
        _ => probe(plan).is_none(),
    }
}

/// Whether the columns are just one `row_number()` over rows that no tie affects. It gives out the same numbers
/// however the ties fall.
fn is_one_row_number(plan: &Plan, columns: &ColumnSet) -> bool {
    let mut all = columns.iter();
    let (Some(column), None) = (all.next(), all.next()) else { return false };
    match plan.operator() {
        Operator::Project(project) => project.items.iter().any(|item| {
            item.column == *column
                && item.expr.as_column().is_some()
                && is_one_row_number(plan.input(), item.expr.columns())
        }),
        Operator::Window(calls) => {
            let is_it = |call: &WindowCall| call.column == *column && call.function.has_role(Role::RowNumber);
            calls.iter().any(is_it) && probe(plan.input()).is_none()
        }
        _ => false,
    }
}

fn add_probes(plan: &Plan) -> Plan {
    let children: Vec<Plan> = plan.children().map(add_probes).collect();
    let node = if children.iter().zip(plan.children()).all(|(new, old)| new.is(old)) {
        plan.clone()
    } else {
        plan.with_children(children)
    };
    let peers =
        |keys: &[Expr], order: &[SortKey]| keys.iter().chain(order.iter().map(|key| &key.expr)).cloned().collect();
    match node.operator() {
        Operator::Limit(limit) => {
            let input = node.input();
            let (rows, order) = match input.operator() {
                Operator::Sort(keys) => (input.input(), keys.as_slice()),
                _ => (input, &[][..]),
            };
            let probed = noting_ties(rows, peers(&[], order), Vec::new(), order, cuts(limit));
            node.with_input(if order.is_empty() { probed } else { input.with_input(probed) })
        }
        Operator::DistinctOn(DistinctOn { keys, order }) => {
            node.with_input(noting_ties(node.input(), peers(keys, order), keys.clone(), order, vec![Expr::integer(1)]))
        }
        Operator::Window(calls) if calls.iter().any(WindowCall::depends_on_ties) => {
            let add = |rows: Plan, call: &WindowCall| {
                noting_ties(&rows, peers(&call.partition, &call.order), Vec::new(), &[], Vec::new())
            };
            node.with_input(calls.iter().filter(|call| call.depends_on_ties()).fold(node.input().clone(), add))
        }
        _ => node,
    }
}

/// The numbers of rows after which a LIMIT cuts.
fn cuts(limit: &Limit) -> Vec<Expr> {
    let offset = limit.offset.clone().unwrap_or_else(|| Expr::integer(0));
    let end = limit.count.clone().map(|count| Expr::new(Op::Arithmetic(Arithmetic::Add), vec![offset.clone(), count]));
    [offset].into_iter().chain(end).collect()
}

/// Notes unequal rows that agree on `peers`. Given `cuts`, it notes only those that a cut falls among.
fn noting_ties(rows: &Plan, peers: Vec<Expr>, partition: Vec<Expr>, order: &[SortKey], cuts: Vec<Expr>) -> Plan {
    let window = |name: &str, partition, order| {
        WindowCall::new(Column::named(name, Type::BIGINT), Expr::call(name, Vec::new()), partition, order)
    };
    let calls = vec![
        window("count", peers, Vec::new()),
        window("count", rows.outputs().iter().map(Expr::from).collect(), Vec::new()),
        window("rank", partition, order.to_vec()),
    ];
    let [peer_count, copy_count, first] = [0, 1, 2].map(|at| Expr::from(&calls[at].column));
    let after_last = Expr::new(Op::Arithmetic(Arithmetic::Add), vec![first.clone(), peer_count.clone()]);
    let splits = |cut: Expr| {
        let next = Expr::new(Op::Arithmetic(Arithmetic::Add), vec![cut.clone(), Expr::integer(1)]);
        Expr::and([
            first.clone().compare(Comparison::LessOrEqual, cut),
            next.compare(Comparison::Less, after_last.clone()),
        ])
    };
    let matters = if cuts.is_empty() { Expr::boolean(true) } else { Expr::or(cuts.into_iter().map(splits)) };
    let tie = Expr::call("note_tie", vec![Expr::and([copy_count.compare(Comparison::Less, peer_count), matters])]);
    // The LIMIT keeps SQLite from testing other conditions first, which could hide a tie.
    let noted = rows.under(Operator::Window(calls)).filtered(vec![Conjunct::made(tie)]);
    noted
        .under(Operator::Limit(Limit { count: None, offset: Some(Expr::integer(0)) }))
        .projected(rows.outputs().iter().map(Item::pass).collect())
}
