//! Whole queries: set operations, VALUES, and the ORDER BY and LIMIT that follow them.

use sqlparser::ast::{self, SetExpr};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::bound::Bound;
use super::scope::{Field, Output, Scope};
use crate::catalog::Name;
use crate::plan::*;

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &ast::Query) -> Result<Bound> {
        // A subquery's own expressions are no parts of the condition that holds it.
        let extent = self.extent.take();
        let bound = self.nested(|binder| {
            let outer_ctes = binder.ctes.mark();
            if let Some(with) = &query.with {
                binder.define_ctes(with, query)?;
            }
            let bound = binder.ordered(query)?;
            let bound = binder.limited(bound, query)?;
            let bound = binder.ctes.close(outer_ctes, bound);
            binder.check_depth(bound.plan.height()).map(|()| bound)
        });
        self.extent = extent;
        bound
    }

    fn ordered(&mut self, query: &ast::Query) -> Result<Bound> {
        if !query.pipe_operators.is_empty() {
            return self.error("pipe syntax (|>) is not supported");
        }
        if let SetExpr::Select(select) = &*query.body {
            return self.select(select, query.order_by.as_ref());
        }
        let bound = self.body(&query.body)?;
        let Some(order_by) = &query.order_by else { return Ok(bound) };
        let outputs: Vec<Output> =
            bound.columns.iter().map(|column| Output::new(column.into(), Some(column.name.clone()))).collect();
        let tables = bound.plan.scans().map(|scan| &scan.alias).take(20);
        let fields =
            tables.flat_map(|table| Field::of(Some(table), &bound.columns)).map(|field| field.only_qualified());
        let scope = Scope::over(Field::of(None, &bound.columns).into_iter().chain(fields).collect());
        let ((keys, range), _) =
            self.in_scope(scope, |binder| binder.spanning(|binder| binder.order_by(order_by, &outputs)))?;
        let plan = Plan::new(Operator::Sort(keys), vec![bound.plan], Some(self.clause_span(Keyword::ORDER, range)));
        Ok(Bound { plan, ..bound })
    }

    pub(super) fn body(&mut self, body: &SetExpr) -> Result<Bound> {
        let bound = match body {
            SetExpr::Select(select) => self.select(select, None),
            SetExpr::Query(query) => self.query(query),
            SetExpr::Values(values) => self.values(values),
            SetExpr::SetOperation { op, set_quantifier, .. } => {
                self.nested(|binder| binder.set_operation(body, *op, *set_quantifier))
            }
            SetExpr::Table(_) => self.error("TABLE is not supported; write SELECT * FROM"),
            _ => self.error("only SELECT and VALUES can be planned here, not a statement that changes data"),
        }?;
        self.ctes.note_body(body, &bound);
        Ok(bound)
    }

    fn values(&mut self, values: &ast::Values) -> Result<Bound> {
        let (rows, _) = self.in_scope(Scope::default(), |binder| {
            values.rows.iter().map(|row| binder.exprs(&row.content)).collect::<Result<Vec<_>>>()
        })?;
        let width = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != width) {
            return self.error("the rows of VALUES have different numbers of columns");
        }
        let column =
            |at: usize| Column::named(&format!("column{}", at + 1), Expr::common_type(rows.iter().map(|row| &row[at])));
        let columns: Vec<Column> = (0..width).map(column).collect();
        Ok(Bound {
            plan: Plan::new(Operator::Values(Values::new(columns.clone(), rows)), Vec::new(), Some(self.here())),
            columns,
        })
    }

    fn limited(&mut self, bound: Bound, query: &ast::Query) -> Result<Bound> {
        let (mut count, offset) = match &query.limit_clause {
            Some(ast::LimitClause::LimitOffset { limit_by, .. }) if !limit_by.is_empty() => {
                return Ok(self.opaque_over(bound, "LIMIT BY"));
            }
            Some(ast::LimitClause::LimitOffset { limit, offset, .. }) => {
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(ast::LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
            None => (None, None),
        };
        let one = ast::Expr::value(ast::Value::Number("1".into(), false));
        match &query.fetch {
            Some(fetch) if fetch.percent || fetch.with_ties => {
                return Ok(self.opaque_over(bound, "FETCH with ties or a percentage"));
            }
            Some(fetch) => count = fetch.quantity.as_ref().or(Some(&one)),
            None => {}
        }
        if count.is_none() && offset.is_none() {
            return Ok(bound);
        }
        let (limit, _) = self.in_scope(Scope::default(), |binder| {
            Ok(Limit { offset: binder.exprs(offset)?.pop(), count: binder.exprs(count)?.pop() })
        })?;
        let limit = Limit { count: self.effective(limit.count), offset: self.effective(limit.offset) };
        if limit.count.is_none() && limit.offset.is_none() {
            return Ok(bound);
        }
        Ok(bound.limited(limit, self.here()))
    }

    /// `None` for a LIMIT or an OFFSET that has no effect.
    fn effective(&self, rows: Option<Expr>) -> Option<Expr> {
        let rows = rows?;
        let is_negative = rows.as_integer().is_some_and(|count| count < 0);
        let is_ignored =
            rows.constant_value() == Some(Literal::Null) || is_negative && self.source.dialect.ignores_negative_limit();
        (!is_ignored).then_some(rows)
    }

    /// An operator that we do not model, which returns some of its input's rows.
    pub(super) fn opaque_over(&self, bound: Bound, what: &str) -> Bound {
        let columns = bound.columns.clone();
        let reads = vec![bound.plan.outputs().to_vec()];
        let opaque = Opaque {
            what: what.into(),
            form: OpaqueForm::Unwritable,
            alias: Name::new(what),
            columns,
            reads,
            volatile: false,
        };
        Bound { plan: Plan::new(Operator::Opaque(opaque), vec![bound.plan], Some(self.here())), ..bound }
    }
}
