//! Expressions that DDL declares over one table: a CHECK, an index's key, a partition's.

use std::sync::Arc;

use super::binder::Binder;
use super::scope::{Field, Scope};
use super::undeclared::Undeclared;
use crate::catalog::{Catalog, DeclaredExpr};
use crate::plan::{Expr, Scan};
use crate::source::ParsedQuery;

/// The expression over the scan's columns. `None` if it does not parse, or reads a column that the scan does not.
pub fn declared_expression(declared: &DeclaredExpr, scan: &Scan, catalog: &Catalog) -> Option<Expr> {
    let (source, parsed) = ParsedQuery::of_expression(&declared.tokens, declared.dialect)?;
    let mut fields = Vec::new();
    for (position, column) in scan.columns.iter().filter(|(_, column)| !column.is_rest()) {
        let mut field = Field::of(Some(scan.table.name()), std::slice::from_ref(column)).remove(0);
        // The query may have given the column another name.
        field.name = scan.table.columns[*position].name.clone();
        fields.push(field);
    }
    let mut undeclared = Undeclared::default();
    let mut binder = Binder::new(&Arc::new(source), catalog, &mut undeclared);
    let (expr, _) = binder.in_scope(Scope::over(fields), |binder| binder.expr(&parsed)).ok()?;
    Some(expr)
}
