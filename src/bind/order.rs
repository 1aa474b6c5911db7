//! ORDER BY, and the other places where a name or a number may point into the select list.

use sqlparser::ast::{self, Expr as E};

use super::binder::{Binder, Result};
use super::scope::Output;
use super::tree::sort_key;
use crate::catalog::Name;
use crate::plan::{Column, Expr, Op, SortKey};

impl Binder<'_> {
    pub(super) fn order_by(&mut self, order_by: &ast::OrderBy, outputs: &[Output]) -> Result<Vec<SortKey>> {
        let dialect = self.source.dialect;
        let all = |options| Ok(outputs.iter().map(|output| sort_key(output.expr.clone(), options, dialect)).collect());
        match &order_by.kind {
            ast::OrderByKind::All(options) => all(options),
            ast::OrderByKind::Expressions(keys) => match keys.as_slice() {
                [ast::OrderByExpr { expr: E::Identifier(word), options, .. }]
                    if word.quote_style.is_none() && word.value.eq_ignore_ascii_case("all") =>
                {
                    all(options)
                }
                _ => keys
                    .iter()
                    .map(|key| Ok(sort_key(self.output_or_expr(&key.expr, outputs)?, &key.options, dialect)))
                    .collect(),
            },
        }
    }

    /// In ORDER BY, a bare name means the select list's column first.
    pub(super) fn output_or_expr(&mut self, expr: &E, outputs: &[Output]) -> Result<Expr> {
        if let E::Identifier(name) = expr
            && let Some(output) =
                outputs.iter().find(|output| output.name.as_ref().is_some_and(|own| own.is(&name.value)))
        {
            self.touch(name.span);
            return Ok(output.expr.clone());
        }
        self.ordinal_or_expr(expr, outputs)
    }

    pub(super) fn ordinal_or_expr(&mut self, expr: &E, outputs: &[Output]) -> Result<Expr> {
        // A name that two tables have means the one in the select list.
        let selected =
            |output: &&Output| matches!((expr, &output.name), (E::Identifier(name), Some(own)) if own.is(&name.value));
        let bound = self
            .expr(expr)
            .or_else(|problem| outputs.iter().find(selected).map(|output| output.expr.clone()).ok_or(problem))?;
        let position = match (expr, bound.as_integer().map(usize::try_from)) {
            (E::Value(_), Some(Ok(position))) => position,
            _ => return Ok(bound),
        };
        let is_rest =
            |output: &&Output| output.column.as_ref().or(output.expr.as_column()).is_some_and(Column::is_rest);
        let first_open = outputs
            .iter()
            .position(|output| output.from_star)
            .filter(|_| outputs.iter().any(|output| is_rest(&output)));
        if first_open.is_some_and(|first| position > first) {
            let rests = outputs.iter().filter(is_rest).map(|output| output.expr.clone()).collect();
            return Ok(Expr::new(Op::Unowned(Name::new(&format!("#{position}"))), rests));
        }
        match outputs.get(position.wrapping_sub(1)) {
            Some(output) => Ok(output.expr.clone()),
            None => self.error(format!("there is no column {position}: the select list has {}", outputs.len())),
        }
    }
}
