//! GROUP BY, and the rewording of later clauses in terms of its keys.

use sqlparser::ast::{self, Expr as E, GroupByExpr, GroupByWithModifier};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::scope::Output;
use crate::dialect::Role;
use crate::plan::*;
use crate::source::Span;

const MAX_GROUPING_SETS: usize = 4096;

type Sets = Vec<Vec<usize>>;

pub struct Grouping {
    keys: Vec<Expr>,
    sets: Option<Sets>,
    span: Span,
}

impl Grouping {
    pub fn whole_input(span: Span) -> Self {
        Self { keys: Vec::new(), sets: None, span }
    }
}

impl Binder<'_> {
    pub(super) fn grouping(&mut self, group_by: &GroupByExpr, outputs: &[Output]) -> Result<Option<Grouping>> {
        let mut keys: Vec<Expr> = Vec::new();
        let (mut sets, range) = match group_by {
            GroupByExpr::Expressions(exprs, modifiers) if exprs.is_empty() && modifiers.is_empty() => return Ok(None),
            GroupByExpr::Expressions(exprs, modifiers) => self.spanning(|binder| {
                let singly = || exprs.iter().map(|expr| vec![expr.clone()]).collect();
                match modifiers.first() {
                    Some(GroupByWithModifier::Rollup) => binder.sets(&E::Rollup(singly()), outputs, &mut keys),
                    Some(GroupByWithModifier::Cube) => binder.sets(&E::Cube(singly()), outputs, &mut keys),
                    Some(GroupByWithModifier::GroupingSets(sets)) => binder.sets(sets, outputs, &mut keys),
                    _ => binder.product(exprs, outputs, &mut keys),
                }
            })?,
            GroupByExpr::All(_) => {
                let scope = self.scope();
                keys.extend(
                    outputs
                        .iter()
                        .map(|output| output.expr.clone())
                        .filter(|expr| scope.computed_in(expr).is_none() && !expr.is_constant()),
                );
                (vec![Vec::new()], self.latest.clone())
            }
        };
        if let Some(computed) = keys.iter().find_map(|key| self.scope().computed_in(key).cloned()) {
            return self.error(format!("GROUP BY cannot use {computed}"));
        }
        for set in &mut sets {
            set.sort_unstable();
            set.dedup();
        }
        Ok(Some(Grouping {
            keys,
            sets: (sets.len() > 1).then_some(sets),
            span: self.clause_span(Keyword::GROUP, range),
        }))
    }

    /// Every way to pick one set from each of the expressions.
    fn product(&mut self, exprs: &[E], outputs: &[Output], keys: &mut Vec<Expr>) -> Result<Sets> {
        let mut product = vec![Vec::new()];
        for expr in exprs {
            let sets = self.sets(expr, outputs, keys)?;
            self.check_set_count(product.len() * sets.len())?;
            product =
                product.iter().flat_map(|first| sets.iter().map(move |second| [&first[..], second].concat())).collect();
        }
        Ok(product)
    }

    fn check_set_count(&self, count: usize) -> Result<()> {
        if count > MAX_GROUPING_SETS {
            self.error(format!("there are more than {MAX_GROUPING_SETS} grouping sets, which is the limit"))
        } else {
            Ok(())
        }
    }

    fn sets(&mut self, expr: &E, outputs: &[Output], keys: &mut Vec<Expr>) -> Result<Sets> {
        let mut units = |binder: &mut Self, lists: &[Vec<E>]| -> Result<Sets> {
            Ok(lists.iter().map(|list| binder.product(list, outputs, keys)).collect::<Result<Vec<_>>>()?.concat())
        };
        match expr {
            E::GroupingSets(lists) => units(self, lists),
            E::Tuple(exprs) => units(self, std::slice::from_ref(exprs)),
            E::Rollup(lists) => {
                let units = units(self, lists)?;
                Ok((0..=units.len()).rev().map(|length| units[..length].concat()).collect())
            }
            E::Cube(lists) => {
                let units = units(self, lists)?;
                self.check_set_count(1 << units.len().min(20))?;
                let chosen = |bits: usize| {
                    units
                        .iter()
                        .enumerate()
                        .filter(|(at, _)| bits >> at & 1 == 1)
                        .flat_map(|(_, unit)| unit.clone())
                        .collect()
                };
                Ok((0..1 << units.len()).rev().map(chosen).collect())
            }
            // Some grammars read ROLLUP and CUBE as function calls.
            E::Function(ast::Function { name, args: ast::FunctionArguments::List(list), .. })
                if ["rollup", "cube"].contains(&name.to_string().to_lowercase().as_str()) =>
            {
                let argument = |argument: &ast::FunctionArg| match argument {
                    ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(expr)) => vec![expr.clone()],
                    _ => Vec::new(),
                };
                let lists = list.args.iter().map(argument).collect();
                self.sets(
                    &if name.to_string().eq_ignore_ascii_case("cube") { E::Cube(lists) } else { E::Rollup(lists) },
                    outputs,
                    keys,
                )
            }
            _ => {
                let key = self.ordinal_or_expr(expr, outputs)?;
                let position = keys.iter().position(|known| *known == key).unwrap_or_else(|| {
                    keys.push(key);
                    keys.len() - 1
                });
                Ok(vec![vec![position]])
            }
        }
    }

    /// Stacks the aggregate on `input`, and rewords `later` expressions to read its outputs.
    pub(super) fn group<'e>(
        &mut self,
        input: Plan,
        grouping: Grouping,
        calls: Vec<Item>,
        later: impl Iterator<Item = &'e mut Expr>,
    ) -> Plan {
        let key = |expr: &Expr| match expr.as_column() {
            Some(column) if !input.outputs().contains(column) => Item::new(column.twin(), expr.clone()),
            _ => Item::of(expr),
        };
        let aggregate =
            Aggregate { sets: grouping.sets, ..Aggregate::new(grouping.keys.iter().map(key).collect(), calls) };
        let mut regrouper =
            Regrouper { aggregate, input: input.outputs(), ungrouped: Vec::new(), subqueries: Rewritten::default() };
        later.for_each(|expr| *expr = regrouper.expr(expr));
        let Regrouper { aggregate, ungrouped, .. } = regrouper;
        if !ungrouped.is_empty() {
            self.assume(format!(
                "the query neither groups by nor aggregates {}, so any one value of a group is taken",
                and_list(&ungrouped)
            ));
        }
        Plan::new(Operator::Aggregate(aggregate), vec![input], Some(grouping.span))
    }
}

struct Regrouper<'a> {
    aggregate: Aggregate,
    input: &'a ColumnSet,
    ungrouped: Vec<Expr>,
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
            match part.op() {
                Op::Column(_) | Op::Unowned(_) if part.columns().overlaps(self.input) => Some(self.any_value(part)),
                // A function we do not know, of a column that is not a key, can only be an aggregate.
                op if op.function().is_some_and(|function| !function.is_known())
                    && !part.has_role(Role::Operator)
                    && self.reads_only_ungrouped(part) =>
                {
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
        let call = Expr::call("any_value", vec![expr.clone()]);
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
