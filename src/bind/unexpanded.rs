//! Macros that could not be expanded. One may read any column, be an aggregate or be a whole query, so nothing is
//! moved past it.

use std::rc::Rc;
use std::sync::Arc;

use sqlparser::ast;

use super::binder::Binder;
use super::bound::Bound;
use crate::catalog::Name;
use crate::dialect::{Function, Role};
use crate::plan::{Call, Column, Expr, Op, Opaque, OpaqueForm, Operator, Plan};
use crate::source::{Unexpanded, offsets};

impl Binder<'_> {
    /// The macro for which a name stands.
    pub(super) fn unexpanded(&self, name: &ast::Ident) -> Option<Unexpanded> {
        self.source.tokens.span.file.unexpanded_at(offsets(name.span)?.start).cloned()
    }

    /// As a value, it is a call on every column in scope.
    pub(super) fn unexpanded_value(&mut self, unexpanded: &Unexpanded) -> Expr {
        let function = Function::UNKNOWN.fallible().with_role(Role::Macro);
        let call = Call { name: unexpanded.in_braces(), function, distinct: false, filtered: false };
        Expr::new(Op::Call(Rc::new(call)), self.scope().fields.iter().map(|field| field.expr.clone()).collect())
    }

    pub(super) fn unexpanded_table(&mut self, unexpanded: &Unexpanded, alias: &Name) -> Bound {
        let columns = self.open_columns(&unexpanded.call, alias);
        self.unknown_operator(unexpanded, alias.clone(), columns, Vec::new())
    }

    /// A macro in the select list may be an aggregate or a window function, and one between clauses may be any clause.
    pub(super) fn behind_macros(&mut self, select: &ast::Select, bound: Bound) -> Bound {
        let file = Arc::clone(&self.source.tokens.span.file);
        let start = offsets(select.select_token.0.span).map(|range| range.start);
        let altering: Vec<&Unexpanded> =
            file.unexpanded.iter().filter(|one| one.alters_select.is_some() && one.alters_select == start).collect();
        let Some(&first) = altering.first() else { return bound };
        let is_whole_item = |one: &Unexpanded| {
            select.projection.iter().any(|item| {
                matches!(item, ast::SelectItem::UnnamedExpr(ast::Expr::Identifier(name))
                    if offsets(name.span) == Some(one.range.clone()))
            })
        };
        let adds_columns = altering.iter().copied().find(|one| one.range.is_empty() || is_whole_item(one));
        let shown = adds_columns.unwrap_or(first);
        let alias = Name::new(shown.name());
        let mut columns = bound.columns.clone();
        if adds_columns.is_some() {
            let place = format!("{}:{}", file.name, shown.range.start);
            columns.extend(self.open_columns(&place, &alias));
        }
        self.unknown_operator(shown, alias, columns, vec![bound])
    }

    fn unknown_operator(
        &self,
        unexpanded: &Unexpanded,
        alias: Name,
        columns: Vec<Column>,
        inputs: Vec<Bound>,
    ) -> Bound {
        let opaque = Opaque {
            what: unexpanded.in_braces().into(),
            form: OpaqueForm::Macro,
            alias,
            columns: columns.clone(),
            reads: inputs.iter().map(|input| input.columns.clone()).collect(),
            volatile: false,
        };
        let inputs = inputs.into_iter().map(|input| input.plan).collect();
        let span = self.source.tokens.span.file.tag_of(unexpanded);
        Bound { plan: Plan::new(Operator::Opaque(opaque), inputs, Some(span)), columns }
    }
}
