//! Functions in FROM, and Hive's LATERAL VIEW.

use std::rc::Rc;

use sqlparser::ast;

use super::binder::{Binder, Result};
use super::bound::{Bound, Source};
use super::scope::{Field, OwnerKind, Scope};
use crate::catalog::{Name, Type};
use crate::dialect::{Function, unpacks_its_arguments};
use crate::plan::*;

/// A column that numbers a function's rows.
pub enum Numbering {
    None,
    /// WITH ORDINALITY counts from 1, and is named last in the alias's list.
    Ordinality,
    /// WITH OFFSET counts from 0, and has a name of its own.
    Offset(Name),
}

impl Numbering {
    pub fn if_ordinality(is_written: bool) -> Numbering {
        if is_written { Numbering::Ordinality } else { Numbering::None }
    }
}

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
        let alias = ast::TableAlias { explicit: true, name, columns, at: None };
        self.table_function(&view.lateral_view, Some(&alias), left, Numbering::None)
    }

    pub(super) fn table_function(
        &mut self,
        call: &ast::Expr,
        written_alias: Option<&ast::TableAlias>,
        left: &[Field],
        mut numbering: Numbering,
    ) -> Result<Source> {
        let ((call, range), _) =
            self.in_scope(Scope::over(left.to_vec()), |binder| binder.spanning(|binder| binder.expr(call)))?;
        let function = call.op().function_name().unwrap_or("table_function").to_owned();
        let call = without_set(&call);
        let mut alias = self.alias(written_alias, &[Name::new(&function)]);
        // Redshift writes `t.items AS item AT position`.
        if let Some(position) = written_alias.and_then(|alias| alias.at.as_ref()) {
            numbering = Numbering::Offset(position.into());
        }
        let named =
            |name: &Name| Column::new(name.clone(), Some(alias.shown.clone()), Type::Unknown, ColumnKind::Named);
        let lists_names = !alias.columns.is_empty();
        let names_element =
            function == "unnest" && written_alias.is_some() && self.source.dialect.unnest_alias_names_element();
        let mut columns: Vec<Column> = if lists_names {
            alias.columns.iter().map(named).collect()
        } else if names_element {
            alias.owner.kind = OwnerKind::Element;
            vec![named(&alias.owner.name)]
        } else if let Some(names) = self.source.trusted_dialect().columns_of_function(&function) {
            names.iter().map(|name| named(&Name::new(name))).collect()
        } else {
            self.open_columns(&function, &alias.shown)
        };
        let position =
            |name: &Name| Column::new(name.clone(), Some(alias.shown.clone()), Type::BIGINT, ColumnKind::Named);
        let first_position = match &numbering {
            Numbering::None => None,
            Numbering::Offset(name) => {
                columns.push(position(name));
                Some(0)
            }
            Numbering::Ordinality => {
                // One name is the element's. With more, the last is the position's.
                let name = if alias.columns.len() > call.args().len().min(1) { columns.pop() } else { None };
                columns.push(position(&name.map_or(Name::new("ordinality"), |column| column.name.clone())));
                Some(1)
            }
        };
        let operator = if unpacks_its_arguments(&function) || first_position.is_some() {
            Operator::Unnest(Unnest { call, alias: alias.shown, columns: columns.clone(), lists_names, first_position })
        } else {
            Operator::Opaque(Opaque {
                what: function.to_uppercase().into(),
                form: OpaqueForm::Function(call, alias.columns),
                alias: alias.shown,
                columns: columns.clone(),
                reads: Vec::new(),
                volatile: false,
            })
        };
        Ok(Source::of(alias.owner, Bound { plan: Plan::new(operator, Vec::new(), Some(self.span(range))), columns }))
    }
}

/// The operator and its join stand for the rows that the call gives, so the call itself is repeatable.
fn without_set(call: &Expr) -> Expr {
    let op = match call.op() {
        Op::Call(plain) if plain.function.returns_set() => {
            Op::Call(Rc::new(Call { name: plain.name.clone(), function: Function::LENIENT, ..**plain }))
        }
        Op::Syntax(syntax) if syntax.function.returns_set() => {
            let pieces = syntax.pieces.clone();
            Op::Syntax(Rc::new(Syntax { name: syntax.name.clone(), function: Function::LENIENT, pieces, ..**syntax }))
        }
        _ => return call.clone(),
    };
    Expr::new(op, call.args().to_vec())
}
