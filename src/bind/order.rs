//! ORDER BY, and the other places where a name or a number may point into the select list.

use sqlparser::ast::{self, Expr as E};

use super::binder::{Binder, Result};
use super::case::Matching;
use super::scope::Output;
use super::tree::without_parentheses;
use crate::catalog::Name;
use crate::dialect::Dialect;
use crate::plan::{Column, Expr, Op, SortKey};

impl Binder<'_> {
    pub(super) fn order_by(&mut self, order_by: &ast::OrderBy, outputs: &[Output]) -> Result<Vec<SortKey>> {
        let all = |options| outputs.iter().map(|output| self.sort_key(output.expr.clone(), options)).collect();
        let keys = match &order_by.kind {
            ast::OrderByKind::All(options) => return all(options),
            ast::OrderByKind::Expressions(keys) => keys,
        };
        if let [ast::OrderByExpr { expr: E::Identifier(word), options, .. }] = keys.as_slice()
            && word.quote_style.is_none()
            && word.value.eq_ignore_ascii_case("all")
        {
            return all(options);
        }
        let bind = |key: &ast::OrderByExpr| {
            let expr = self.output_or_expr(&key.expr, outputs)?;
            self.sort_key(expr, &key.options)
        };
        keys.iter().map(bind).collect()
    }

    pub(super) fn sort_key(&self, expr: Expr, options: &ast::OrderByOptions) -> Result<SortKey> {
        let descending = match &options.sort {
            None | Some(ast::OrderBySort::Asc) => false,
            Some(ast::OrderBySort::Desc) => true,
            Some(ast::OrderBySort::Using(operator)) => match Name::path(operator).last().map(Name::as_str) {
                Some("<") => false,
                Some(">") => true,
                _ => return self.error(format!("ORDER BY ... USING {operator} is not supported; only < and > are")),
            },
        };
        let dialect = self.source.trusted_dialect();
        let nulls_first_by_default = (dialect != Dialect::Generic).then(|| dialect.sorts_nulls_first(descending));
        Ok(SortKey { expr, descending, nulls_first: options.nulls_first, nulls_first_by_default })
    }

    /// In ORDER BY, a bare name means the select list's column first.
    pub(super) fn output_or_expr(&mut self, expr: &E, outputs: &[Output]) -> Result<Expr> {
        if let E::Collate { expr: operand, collation } = expr
            && self.source.dialect.collate_keeps_alias()
        {
            let sorted = self.output_or_expr(operand, outputs)?;
            return Ok(super::syntax::collated(sorted, collation));
        }
        match self.output_named(expr, outputs, Matching::Dialect) {
            Some(output) => Ok(output),
            None => self.ordinal_or_expr(expr, outputs),
        }
    }

    fn output_named(&mut self, expr: &E, outputs: &[Output], matching: Matching) -> Option<Expr> {
        let E::Identifier(name) = without_parentheses(expr) else { return None };
        self.touch(name.span);
        let named = outputs.iter().filter_map(|output| Some((output.name.as_ref()?, output)));
        let found = self.denoted(&Name::from(name), named, |(name, _)| name, matching);
        // Beside `*`, a name of the query's own giving comes first.
        found.iter().min_by_key(|(_, output)| output.from_star).map(|(_, output)| output.expr.clone())
    }

    pub(super) fn ordinal_or_expr(&mut self, expr: &E, outputs: &[Output]) -> Result<Expr> {
        let bound = match self.expr(expr) {
            Ok(bound) => bound,
            // A name that two tables have means the one in the select list.
            Err(problem) => return self.output_named(expr, outputs, Matching::AnyCase).ok_or(problem),
        };
        let position = match (without_parentheses(expr), bound.as_integer().map(usize::try_from)) {
            (E::Value(_), Some(Ok(position))) => position,
            _ => return Ok(bound),
        };
        let is_rest = |output: &Output| output.column.as_ref().or(output.expr.as_column()).is_some_and(Column::is_rest);
        let rests: Vec<Expr> =
            outputs.iter().filter(|output| is_rest(output)).map(|output| output.expr.clone()).collect();
        let known_positions = outputs.iter().take_while(|output| !output.from_star).count();
        if !rests.is_empty() && position > known_positions {
            return Ok(Expr::new(Op::Unowned(Name::new(&format!("#{position}"))), rests));
        }
        match position.checked_sub(1).and_then(|index| outputs.get(index)) {
            Some(output) => Ok(output.expr.clone()),
            None => self.error(format!("there is no column {position}: the select list has {}", outputs.len())),
        }
    }
}
