//! Operators that SQL, or SQLite, cannot state directly, put in terms of those that it can.

use std::rc::Rc;

use crate::catalog::Type;
use crate::dialect::Role;
use crate::plan::*;

pub fn lowered(plan: &Plan, for_sqlite: bool) -> Option<Plan> {
    match plan.operator() {
        Operator::RowId(column) => Some(numbered(plan.input(), column, Vec::new(), Vec::new())),
        Operator::AsOf(join) => Some(nearest_of_all_matches(plan, join)),
        Operator::DistinctOn(distinct) => {
            let place = Column::named("place", Type::BIGINT);
            let is_first = Conjunct::made(Expr::from(&place).equals(Expr::integer(1)));
            Some(numbered(plan.input(), &place, distinct.keys.clone(), distinct.order.clone()).filtered(vec![is_first]))
        }
        Operator::Aggregate(aggregate) if !aggregate.distinct => match &aggregate.sets {
            Some(sets) if for_sqlite => Some(union_of_groupings(plan.input(), aggregate, sets)),
            _ => with_operands_projected(plan, aggregate),
        },
        Operator::SetOperation(set) if for_sqlite && set.all && set.kind != SetKind::Union => {
            Some(by_occurrence(plan, set))
        }
        _ => None,
    }
}

/// An ordinary join, of which the nearest pair is kept for each left row.
fn nearest_of_all_matches(plan: &Plan, join: &AsOf) -> Plan {
    let row = Column::named("left_row", Type::BIGINT);
    let kind = if join.keeps_unmatched { JoinKind::Left } else { JoinKind::Inner };
    let left = plan.input().under(Operator::RowId(row.clone()));
    let right = plan.side(Side::Right);
    let pairs = Plan::join(Join::new(kind, join.on.clone(), JoinSource::Made), left, right.clone(), None);
    let inequality = &join.on[0].expr;
    let first_is_greater = matches!(inequality.op(), Op::Compare(Comparison::Greater | Comparison::GreaterOrEqual));
    let right_is_first = inequality.args()[0].columns().overlaps(right.outputs());
    let time = inequality.args()[usize::from(!right_is_first)].clone();
    let order = vec![SortKey {
        expr: time,
        descending: first_is_greater != right_is_first,
        nulls_first: None,
        nulls_first_by_default: None,
    }];
    pairs.under(Operator::DistinctOn(DistinctOn { keys: vec![Expr::from(&row)], order }))
}

fn numbered(input: &Plan, column: &Column, partition: Vec<Expr>, order: Vec<SortKey>) -> Plan {
    input.under(Operator::Window(vec![WindowCall::new(
        column.clone(),
        Expr::call("row_number", Vec::new()),
        partition,
        order,
    )]))
}

/// GROUP BY reads a number as a position, and an aggregate of outer columns belongs to the outer query.
fn with_operands_projected(plan: &Plan, aggregate: &Aggregate) -> Option<Plan> {
    let is_local = |expr: &Expr| expr.columns().overlaps(plan.input().outputs());
    let mut computed: Vec<Item> = Vec::new();
    let mut project = |expr: &Expr| {
        if computed.iter().all(|item| item.expr != *expr) {
            computed.push(Item::new(Column::named("value", expr.ty()), expr.clone()));
        }
        computed.iter().find(|item| item.expr == *expr).map_or_else(|| expr.clone(), |item| Expr::from(&item.column))
    };
    let mut aggregate = aggregate.clone();
    let mut awkward_keys = Vec::new();
    for key in &mut aggregate.keys {
        if !is_local(&key.expr) || key.expr.has_subquery() || key.expr.is_volatile() {
            awkward_keys.push(key.expr.clone());
            key.expr = project(&key.expr);
        }
    }
    for call in &mut aggregate.calls {
        let is_grouping = call.expr.has_role(Role::Grouping);
        let is_outer = !call.expr.columns().is_empty() && !is_local(&call.expr);
        let is_awkward = |arg: &Expr| {
            if is_grouping { awkward_keys.contains(arg) } else { arg.has_subquery() || is_outer && !arg.is_constant() }
        };
        call.expr = call.expr.map_args(|arg| if is_awkward(arg) { project(arg) } else { arg.clone() });
    }
    (!computed.is_empty()).then(|| plan.input().extended(computed).under(Operator::Aggregate(aggregate)))
}

fn union_of_groupings(input: &Plan, aggregate: &Aggregate, sets: &[Vec<usize>]) -> Plan {
    let is_grouping = |call: &&Item| call.expr.has_role(Role::Grouping);
    let (flags, calls): (Vec<&Item>, Vec<&Item>) = aggregate.calls.iter().partition(is_grouping);
    let branch = |set: &Vec<usize>| {
        let keys: Vec<Item> = set.iter().map(|&at| aggregate.keys[at].clone()).collect();
        let is_absent = |expr: &Expr| keys.iter().all(|key| key.expr != *expr);
        let bits = |call: &Item| call.expr.args().iter().fold(0, |bits, arg| bits * 2 + i128::from(is_absent(arg)));
        let nulls = aggregate
            .keys
            .iter()
            .filter(|key| is_absent(&key.expr))
            .map(|key| Item::new(key.column.clone(), Expr::null()));
        let added =
            nulls.chain(flags.iter().map(|call| Item::new(call.column.clone(), Expr::integer(bits(call))))).collect();
        input.under(Operator::Aggregate(Aggregate::new(keys, calls.iter().copied().cloned().collect()))).extended(added)
    };
    let columns: Vec<Column> = aggregate.keys.iter().chain(&aggregate.calls).map(|item| item.column.clone()).collect();
    let branches = Rc::new(vec![columns.clone(); sets.len()]);
    let union = SetOperation { kind: SetKind::Union, all: true, columns, branches, by_name: false, boundary: None };
    Plan::new(Operator::SetOperation(union), sets.iter().map(branch).collect(), None)
}

/// Numbering the copies of each row turns INTERSECT ALL and EXCEPT ALL into their plain forms.
fn by_occurrence(plan: &Plan, set: &SetOperation) -> Plan {
    let copy = Column::named("copy", Type::BIGINT);
    let with_copy = |columns: &[Column]| [columns, std::slice::from_ref(&copy)].concat();
    let numbered_copies =
        |input: &Plan, columns: &[Column]| numbered(input, &copy, columns.iter().map(Expr::from).collect(), Vec::new());
    let mut left = plan.input().clone();
    let mut left_columns = &set.branches[0];
    for (right, right_columns) in plan.inputs().iter().zip(set.branches.iter()).skip(1) {
        let branches = Rc::new(vec![with_copy(left_columns), with_copy(right_columns)]);
        let inputs = vec![numbered_copies(&left, left_columns), numbered_copies(right, right_columns)];
        let plain = SetOperation { all: false, columns: with_copy(&set.columns), branches, ..set.clone() };
        let rows = Plan::new(Operator::SetOperation(plain), inputs, None);
        left = rows.projected(set.columns.iter().map(Item::pass).collect());
        left_columns = &set.columns;
    }
    left
}
