//! Whole queries: set operations, VALUES, and the ORDER BY and LIMIT that follow them.

use std::rc::Rc;

use sqlparser::ast::{self, SetExpr, SetQuantifier};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::bound::Bound;
use super::scope::{Field, Output, Scope};
use crate::catalog::{Name, Type};
use crate::plan::*;

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &ast::Query) -> Result<Bound> {
        self.nested(|binder| {
            let outer_ctes = binder.ctes.mark();
            if let Some(with) = &query.with {
                binder.define_ctes(with, query)?;
            }
            let bound = binder.ordered(query)?;
            let bound = binder.limited(bound, query)?;
            let bound = binder.ctes.close(outer_ctes, bound);
            binder.check_depth(bound.plan.height()).map(|()| bound)
        })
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
        let fields = tables
            .flat_map(|table| Field::of(Some(table), &bound.columns))
            .map(|field| Field { merged: true, ..field });
        let scope = Scope::over(Field::of(None, &bound.columns).into_iter().chain(fields).collect());
        let ((keys, range), _) =
            self.in_scope(scope, |binder| binder.spanning(|binder| binder.order_by(order_by, &outputs)))?;
        let plan = Plan::new(Operator::Sort(keys), vec![bound.plan], Some(self.clause_span(Keyword::ORDER, range)));
        Ok(Bound { plan, ..bound })
    }

    pub(super) fn body(&mut self, body: &SetExpr) -> Result<Bound> {
        match body {
            SetExpr::Select(select) => self.select(select, None),
            SetExpr::Query(query) => self.query(query),
            SetExpr::Values(values) => self.values(values),
            SetExpr::SetOperation { op, set_quantifier, .. } => {
                self.nested(|binder| binder.set_operation(body, *op, *set_quantifier))
            }
            SetExpr::Table(_) => self.error("TABLE is not supported; write SELECT * FROM"),
            _ => self.error("only SELECT and VALUES can be planned here, not a statement that changes data"),
        }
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

    fn set_operation(
        &mut self,
        whole: &SetExpr,
        operator: ast::SetOperator,
        quantifier: SetQuantifier,
    ) -> Result<Bound> {
        let (mut operands, mut rest) = (Vec::new(), whole);
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = rest {
            if !operands.is_empty()
                && (*op != ast::SetOperator::Union || (*op, *set_quantifier) != (operator, quantifier))
            {
                break;
            }
            operands.push(&**right);
            rest = left;
        }
        let (kind, keyword) = match operator {
            ast::SetOperator::Union => (SetKind::Union, Keyword::UNION),
            ast::SetOperator::Intersect => (SetKind::Intersect, Keyword::INTERSECT),
            ast::SetOperator::Except | ast::SetOperator::Minus => (SetKind::Except, Keyword::EXCEPT),
        };
        let (mut branches, mut spans) = (vec![self.body(rest)?], Vec::new());
        for operand in operands.into_iter().rev() {
            let (branch, range) = self.spanning(|binder| binder.body(operand))?;
            branches.push(branch);
            spans.push(self.clause_span(keyword, range));
        }
        let is_open = branches.iter().flat_map(|branch| &branch.columns).any(Column::is_rest);
        if !is_open
            && matches!(quantifier, SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName)
        {
            pair_by_name(&mut branches);
        }
        let width = branches[0].columns.len();
        if let Some(odd) = branches.iter().position(|branch| !is_open && branch.columns.len() != width) {
            let message = format!(
                "the first branch of {operator} has {width} columns, and this one has {}",
                branches[odd].columns.len()
            );
            return Err(crate::source::Diagnostic::error(spans.swap_remove(odd - 1), message));
        }
        let is_untyped = |branch: &Bound| {
            let mut values = branch.columns.iter().map(|column| defining_expr(&branch.plan, column));
            values.any(|value| value.ty() == Type::Unknown && !value.columns().is_empty())
        };
        if !is_open && branches.iter().any(is_untyped) {
            self.assume(format!("the columns that {operator} pairs have one type, where we do not know theirs"));
        }
        let column = |(at, first): (usize, &Column)| {
            let values: Vec<Expr> = branches
                .iter()
                .filter_map(|branch| branch.columns.get(at).map(|column| defining_expr(&branch.plan, column)))
                .collect();
            Column::new(
                first.name.clone(),
                None,
                if is_open { Type::Unknown } else { Expr::common_type(&values) },
                first.kind.clone(),
            )
        };
        let columns: Vec<Column> = branches[0].columns.iter().enumerate().map(column).collect();
        for branch in &mut branches {
            type_literals(branch, &columns);
        }
        let (inputs, lists) = branches.into_iter().map(|branch| (branch.plan, branch.columns)).unzip();
        let all = matches!(quantifier, SetQuantifier::All | SetQuantifier::AllByName);
        let set = SetOperation { kind, all, columns: columns.clone(), branches: Rc::new(lists), boundary: None };
        Ok(Bound { plan: Plan::new(Operator::SetOperation(set), inputs, spans.into_iter().next()), columns })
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
        Ok(bound.limited(limit, self.here()))
    }

    /// An operator that we do not model, which returns some of its input's rows.
    pub(super) fn opaque_over(&self, bound: Bound, what: &str) -> Bound {
        let (columns, reads) = (bound.columns.clone(), vec![bound.plan.outputs().to_vec()]);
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

/// The expression behind a column of a select list, so that a NULL there can take its type from the other branches.
fn defining_expr(plan: &Plan, column: &Column) -> Expr {
    match plan.operator() {
        Operator::Project(project) => project
            .items
            .iter()
            .find(|item| item.column == *column)
            .map_or_else(|| column.into(), |item| item.expr.clone()),
        _ => column.into(),
    }
}

/// Casts each NULL or text in a branch's select list to the type that it takes from the other branches, so that it
/// keeps that type when the branch is filtered or stands alone.
fn type_literals(branch: &mut Bound, merged: &[Column]) {
    let Operator::Project(project) = branch.plan.operator() else { return };
    let mut project = project.clone();
    for (column, merged) in branch.columns.iter_mut().zip(merged) {
        let Some(item) = project.items.iter_mut().find(|item| item.column == *column) else { continue };
        if item.expr.is_untyped_literal() && merged.ty.is_nameable() && merged.ty != item.expr.ty() {
            *column = Column::new(column.name.clone(), column.qualifier.clone(), merged.ty, column.kind.clone());
            let is_cut_by_a_cast = matches!(merged.ty, Type::Char { .. } | Type::Decimal { .. });
            let stays_bare = is_cut_by_a_cast && item.expr.ty() == Type::Text;
            *item = Item::new(
                column.clone(),
                if stays_bare { item.expr.clone() } else { item.expr.clone().cast(merged.ty) },
            );
        }
    }
    branch.plan = branch.plan.with_operator(Operator::Project(project));
}

/// Gives every branch all the columns, with NULL for those it lacks.
fn pair_by_name(branches: &mut [Bound]) {
    let mut names: Vec<Name> = Vec::new();
    for column in branches.iter().flat_map(|branch| &branch.columns) {
        if !names.contains(&column.name) {
            names.push(column.name.clone());
        }
    }
    for branch in branches {
        let item = |name: &Name| match branch.columns.iter().find(|column| column.name == *name) {
            Some(column) => Item::pass(column),
            None => Item::new(Column::new(name.clone(), None, Type::Unknown, ColumnKind::Named), Expr::null()),
        };
        let items: Vec<Item> = names.iter().map(item).collect();
        *branch = Bound {
            columns: items.iter().map(|item| item.column.clone()).collect(),
            plan: branch.plan.projected(items),
        };
    }
}
