//! Functions in FROM, and Hive's LATERAL VIEW.

use std::rc::Rc;

use sqlparser::ast;

use super::binder::{Binder, Result};
use super::bound::{Bound, Source};
use super::scope::{Field, OwnerKind, Scope};
use crate::catalog::{Name, Type};
use crate::dialect::Function;
use crate::plan::*;

impl Binder<'_> {
    pub(super) fn lateral_view(&mut self, view: &ast::LateralView, left: &[Field]) -> Result<Source> {
        let name = view
            .lateral_view_name
            .0
            .last()
            .and_then(|part| part.as_ident().cloned())
            .unwrap_or_else(|| "lateral_view".into());
        let columns = view
            .lateral_col_alias
            .iter()
            .map(|name| ast::TableAliasColumnDef { name: name.clone(), data_type: None })
            .collect();
        self.table_function(
            &view.lateral_view,
            Some(&ast::TableAlias { explicit: true, name, columns, at: None }),
            left,
        )
    }

    pub(super) fn table_function(
        &mut self,
        call: &ast::Expr,
        alias: Option<&ast::TableAlias>,
        left: &[Field],
    ) -> Result<Source> {
        let ((call, range), _) =
            self.in_scope(Scope::over(left.to_vec()), |binder| binder.spanning(|binder| binder.expr(call)))?;
        let function = call.op().function_name().unwrap_or("table_function").to_owned();
        // The rows that it multiplies are modelled by the join, so the call itself is repeatable.
        let call = match call.op() {
            Op::Call(plain) if plain.function.returns_set() => Expr::new(
                Op::Call(Rc::new(Call { name: function.clone(), function: Function::UNKNOWN, ..**plain })),
                call.args().to_vec(),
            ),
            _ => call,
        };
        let is_anonymous = alias.is_none();
        let mut alias = self.alias(alias, &[Name::new(&function)]);
        let named = |names: Vec<Name>| {
            names
                .into_iter()
                .map(|name| Column::new(name, Some(alias.shown.clone()), Type::Unknown, ColumnKind::Named))
                .collect()
        };
        let columns: Vec<Column> = match function.as_str() {
            _ if !alias.columns.is_empty() => named(alias.columns.clone()),
            "unnest" if !is_anonymous => {
                alias.owner.kind = OwnerKind::Element;
                named(vec![alias.owner.name.clone()])
            }
            "flatten" => named(["seq", "key", "path", "index", "value", "this"].map(Name::new).to_vec()),
            _ => self.open_columns(&function, &alias.shown),
        };
        let form = OpaqueForm::Function(call, alias.columns);
        let opaque = Opaque {
            what: function.to_uppercase().into(),
            form,
            alias: alias.shown,
            columns: columns.clone(),
            reads: Vec::new(),
            volatile: false,
        };
        Ok(Source::of(
            alias.owner,
            Bound { plan: Plan::new(Operator::Opaque(opaque), Vec::new(), Some(self.span(range))), columns },
        ))
    }
}
