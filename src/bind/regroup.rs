//! The rewording of the clauses after GROUP BY in terms of its keys.

use std::rc::Rc;

use super::binder::Binder;
use super::group::Grouping;
use super::shared::Shared;
use super::syntax::written_as;
use crate::dialect::{Function, OnEmpty, Returns, Role};
use crate::plan::*;

impl Binder<'_> {
    /// Stacks the aggregate on `rows`, and rewords `later` expressions to read its outputs.
    pub(super) fn group(
        &mut self,
        rows: Plan,
        grouping: Grouping,
        calls: Vec<Item>,
        later: Vec<&mut Expr>,
        shared: &mut Shared,
    ) -> Plan {
        let input = shared.supplied(rows, grouping.keys.iter().chain(calls.iter().map(|call| &call.expr)));
        let key = |expr: &Expr| match expr.as_column() {
            Some(column) if !input.outputs().contains(column) => Item::new(column.twin(), expr.clone()),
            _ => Item::of(expr),
        };
        let mut regrouper = Regrouper {
            extreme: if self.source.dialect.bare_columns_follow_extreme() { only_extreme(&calls) } else { None },
            aggregate: Aggregate {
                sets: grouping.sets,
                ..Aggregate::new(grouping.keys.iter().map(key).collect(), calls)
            },
            input: &input.outputs().iter().filter(|column| !shared.defines(column)).cloned().collect(),
            ungrouped: Vec::new(),
            taken_as_aggregates: Vec::new(),
            subqueries: Rewritten::default(),
        };
        let mut read = rustc_hash::FxHashSet::default();
        for expr in later {
            *expr = regrouper.expr(expr);
            read.extend(expr.columns().iter().cloned());
        }
        shared.reword(read, |item| {
            let is_key = grouping.keys.contains(&Expr::from(&item.column));
            if is_key { Expr::from(&item.column) } else { regrouper.expr(&item.expr) }
        });
        let Regrouper { aggregate, ungrouped, taken_as_aggregates, extreme, .. } = regrouper;
        if !ungrouped.is_empty() && extreme.is_none() {
            let columns = and_list(&ungrouped);
            self.assume(format!(
                "the query neither groups by nor aggregates {columns}, so any one value of a group is taken"
            ));
        }
        for call in taken_as_aggregates {
            self.assume(format!("{call} is taken as an aggregate, since it reads only columns that are not grouped"));
        }
        Plan::new(Operator::Aggregate(aggregate), vec![input], Some(grouping.span))
    }
}

/// The query's one MIN or MAX, if it has just one.
fn only_extreme(calls: &[Item]) -> Option<Expr> {
    let mut extremes =
        calls.iter().map(|call| &call.expr).filter(|call| matches!(call.role(), Some(Role::Min | Role::Max)));
    match (extremes.next(), extremes.next()) {
        (Some(only), None) if only.args().len() == 1 => Some(only.clone()),
        _ => None,
    }
}

/// `value`, from the row of its group that gives the MIN or MAX.
fn value_at(extreme: &Expr, value: &Expr) -> Expr {
    let is_max = extreme.has_role(Role::Max);
    let role = if is_max { Role::ValueAtMax } else { Role::ValueAtMin };
    let function =
        Function::aggregate(OnEmpty::Null).returning(Returns::FirstArgument).order_dependent().with_role(role);
    let call =
        Call { name: if is_max { "max_by" } else { "min_by" }.into(), function, distinct: false, filtered: false };
    Expr::new(Op::Call(Rc::new(call)), vec![value.clone(), extreme.args()[0].clone()])
}

/// `a.b.c` as a field of the key `a.b`.
fn field_within(expr: &Expr, key: &Item) -> Option<Expr> {
    let (Op::Syntax(long), Op::Syntax(short)) = (expr.op(), key.expr.op()) else { return None };
    if !expr.has_role(Role::Field)
        || !key.expr.has_role(Role::Field)
        || expr.args().len() != 1
        || expr.args() != key.expr.args()
    {
        return None;
    }
    let rest = long.pieces[1].strip_prefix(&short.pieces[1]).filter(|rest| rest.starts_with('.'))?;
    Some(written_as("field", long.function, vec![String::new(), rest.to_owned()], true, vec![Expr::from(&key.column)]))
}

struct Regrouper<'a> {
    aggregate: Aggregate,
    input: &'a ColumnSet,
    ungrouped: Vec<Expr>,
    /// The MIN or MAX whose row the ungrouped columns come from.
    extreme: Option<Expr>,
    taken_as_aggregates: Vec<Expr>,
    subqueries: Rewritten,
}

impl Regrouper<'_> {
    fn expr(&mut self, expr: &Expr) -> Expr {
        expr.replace(&mut |part| {
            if let Some(key) =
                self.aggregate.keys.iter().find(|key| key.expr == *part && (!part.is_constant() || part == expr))
            {
                return Some(Expr::from(&key.column));
            }
            if let Some(field) = self.aggregate.keys.iter().find_map(|key| field_within(part, key)) {
                return Some(field);
            }
            match part.op() {
                Op::Column(_) | Op::Unowned(_) if part.columns().overlaps(self.input) => Some(self.any_value(part)),
                _ if part.has_role(Role::Macro) => Some(self.call(part.clone())),
                // A function we do not know, of a column that is not a key, can only be an aggregate.
                op if op.function().is_some_and(|function| !function.is_known())
                    && !part.has_role(Role::Operator)
                    && self.reads_only_ungrouped(part) =>
                {
                    self.taken_as_aggregates.push(part.clone());
                    Some(self.call(part.clone()))
                }
                Op::Subquery(subquery) => {
                    let outer = subquery.plan.outer_columns().intersection(self.input);
                    let inside: Substitution =
                        outer.iter().map(|column| (column.clone(), self.expr(&column.into()))).collect();
                    let plan = self.subqueries.plan_of(subquery, || inside.plan(&subquery.plan));
                    let subquery = Subquery { plan, ..Subquery::clone(subquery) };
                    Some(Expr::new(
                        Op::Subquery(subquery.into()),
                        part.args().iter().map(|arg| self.expr(arg)).collect(),
                    ))
                }
                _ => None,
            }
        })
    }

    fn reads_only_ungrouped(&self, expr: &Expr) -> bool {
        let is_key = |part: &Expr| self.aggregate.keys.iter().any(|key| key.expr == *part);
        !expr.columns().is_empty()
            && expr.columns().is_subset(self.input)
            && !expr.has_subquery()
            && expr.find(&is_key).is_none()
    }

    fn any_value(&mut self, expr: &Expr) -> Expr {
        let call = match &self.extreme {
            Some(extreme) => value_at(extreme, expr),
            None => Expr::call("any_value", vec![expr.clone()]),
        };
        if !self.ungrouped.contains(expr) {
            self.ungrouped.push(expr.clone());
            if let Some(rest) = expr.as_column().filter(|column| column.is_rest()) {
                self.aggregate.calls.push(Item::new(rest.twin(), call.clone()));
            }
        }
        self.call(call)
    }

    fn call(&mut self, call: Expr) -> Expr {
        let calls = &mut self.aggregate.calls;
        let position = calls.iter().position(|known| known.expr == call).unwrap_or_else(|| {
            calls.push(Item::new(call.new_column(), call));
            calls.len() - 1
        });
        Expr::from(&calls[position].column)
    }
}
