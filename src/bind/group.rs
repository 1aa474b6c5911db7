//! GROUP BY, and the rewording of later clauses in terms of its keys.

use sqlparser::ast::{self, Expr as E, GroupByExpr, GroupByWithModifier};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::scope::Output;
use crate::plan::*;
use crate::source::{DISTINCT_SETS, Span};

const MAX_GROUPING_SETS: usize = 4096;

type Sets = Vec<Vec<usize>>;

pub struct Grouping {
    pub keys: Vec<Expr>,
    pub sets: Option<Sets>,
    pub span: Span,
}

impl Grouping {
    pub fn whole_input(span: Span) -> Self {
        Self { keys: Vec::new(), sets: None, span }
    }
}

impl Binder<'_> {
    pub(super) fn grouping(&mut self, group_by: &GroupByExpr, outputs: &[Output]) -> Result<Option<Grouping>> {
        let mut keys: Vec<Expr> = Vec::new();
        let is_distinct_mark =
            |expr: &E| matches!(expr, E::Value(word) if word.value == ast::Value::Placeholder(DISTINCT_SETS.into()));
        let is_distinct =
            matches!(group_by, GroupByExpr::Expressions(exprs, _) if exprs.first().is_some_and(is_distinct_mark));
        let (mut sets, range) = match group_by {
            GroupByExpr::Expressions(exprs, modifiers) if exprs.is_empty() && modifiers.is_empty() => return Ok(None),
            GroupByExpr::Expressions(exprs, modifiers) => self.spanning(|binder| {
                let exprs = &exprs[usize::from(is_distinct)..];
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
                for output in outputs {
                    let is_key = scope.computed_in(&output.expr).is_none() && !output.expr.is_constant();
                    if is_key && !keys.contains(&output.expr) {
                        keys.push(output.expr.clone());
                    }
                }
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
        if is_distinct {
            let mut seen = rustc_hash::FxHashSet::default();
            sets.retain(|set| seen.insert(set.clone()));
        }
        self.scope().keys = keys.clone();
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
}
