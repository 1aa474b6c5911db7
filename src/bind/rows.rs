//! Values made of a table's whole row: `t`, `t.*` and `*` as arguments, and tests of rows for NULL.

use std::rc::Rc;

use sqlparser::ast;

use super::binder::{Binder, Result};
use super::bound::Source;
use super::scope::{Field, Reach};
use crate::catalog::Name;
use crate::plan::{Column, ColumnKind, Expr, Item, Op, Record, Test};

impl Binder<'_> {
    /// The row of the table at this path, as one value. `None` if no such table is in scope.
    pub(super) fn whole_row(&mut self, path: &[Name]) -> Option<Expr> {
        let (level, owner) = self.owners(path).into_iter().next()?;
        let fields = self.fields_of(level, &owner);
        if let Some(element) = fields.iter().find(|field| field.is_element()) {
            return Some(element.expr.clone());
        }
        if let Some(row) = fields.iter().find(|field| field.reach == Reach::WholeRow) {
            return Some(row.expr.clone());
        }
        // Where an outer join finds no match the row itself is NULL, so the next pass makes it below the join.
        if fields.iter().any(|field| field.is_padded) && self.source.dialect.pads_whole_rows() {
            self.undeclared.additions.add_whole_row(owner.mention);
        }
        Some(record(&owner.name, &fields, false))
    }

    pub(super) fn names_only_a_table(&self, name: &Name) -> bool {
        let is_column = self
            .scopes
            .iter()
            .flat_map(|scope| &scope.fields)
            .any(|field| field.name == *name && field.answers_to_bare_name());
        !is_column && !self.owners(std::slice::from_ref(name)).is_empty()
    }

    /// Adds the column for a table's whole row, if an earlier pass asked for it.
    pub(super) fn with_whole_row(&self, mut source: Source) -> Source {
        let Some(owner) = source.fields.first().and_then(|field| field.owner.clone()) else { return source };
        if self.undeclared.additions.has_whole_row(owner.mention) {
            let row = record(&owner.name, &source.fields, false);
            let column = Column::new(owner.name.clone(), None, row.ty(), ColumnKind::Named);
            source.plan = source.plan.extended(vec![Item::new(column.clone(), row)]);
            let field = Field::new(Some(owner), column.name.clone(), Expr::from(&column));
            source.fields.push(Field { reach: Reach::WholeRow, ..field });
        }
        source
    }

    /// `t.*` as an argument.
    pub(super) fn table_star_argument(&mut self, table: &ast::ObjectName) -> Result<Expr> {
        let parts: Vec<ast::Ident> = table.0.iter().filter_map(|part| part.as_ident().cloned()).collect();
        let path = Name::path(table);
        let Some((level, owner)) = self.owners(&path).into_iter().next() else {
            // It spreads a struct, and so reads that.
            return self.column(&parts);
        };
        match self.whole_row(&path) {
            Some(row) if !self.source.dialect.spreads_star_arguments() => Ok(row),
            _ => Ok(record(&owner.name, &self.fields_of(level, &owner), true)),
        }
    }

    /// `*` as an argument of a function other than COUNT.
    pub(super) fn star_argument(&mut self, options: &ast::WildcardAdditionalOptions) -> Result<Expr> {
        let fields = self.scope().fields.iter().filter(|field| field.reach == Reach::Always).cloned().collect();
        Ok(record(&Name::new("all_columns"), &self.modified(fields, options)?, true))
    }

    /// `value IS NULL`, or with `negated` IS NOT NULL. Of a row, the one is not the negation of the other.
    pub(super) fn null_test(&self, value: Expr, negated: bool) -> Expr {
        let test = |operand: &Expr| Expr::new(Op::Is { test: Test::Null, negated }, vec![operand.clone()]);
        let is_row = matches!(value.op(), Op::Row | Op::Record(_));
        let has_plain_fields = value
            .args()
            .iter()
            .all(|field| !field.ty().may_be_row() && !field.as_column().is_some_and(Column::is_rest));
        if is_row && has_plain_fields && self.source.dialect.tests_rows_by_field() {
            Expr::and(value.args().iter().map(test))
        } else {
            test(&value)
        }
    }
}

fn record(table: &Name, fields: &[Field], is_spread: bool) -> Expr {
    let shown = || fields.iter().filter(|field| field.is_in_table_star());
    let record = Record { table: table.clone(), names: shown().map(|field| field.name.clone()).collect(), is_spread };
    Expr::new(Op::Record(Rc::new(record)), shown().map(|field| field.expr.clone()).collect())
}
