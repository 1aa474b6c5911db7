//! The rows that a file's own INSERT statements give its tables.

use sqlparser::ast::{self, Expr as E};

use super::Row;
use super::schema::{Dataset, Schema, UsedTable};
use crate::catalog::{Name, Value};
use crate::source::{Diagnostic, Dialect, Span, parse_insert};

#[derive(Default)]
pub struct Inserts {
    statements: Vec<Insert>,
}

struct Insert {
    span: Span,
    path: Vec<Name>,
    columns: Vec<Name>,
    rows: Vec<Row>,
}

impl Inserts {
    /// Reads the statements. Each that cannot be used gives a warning.
    pub fn read(statements: &[(Span, Dialect)], warnings: &mut Vec<Diagnostic>) -> Self {
        let read = statements.iter().map(|(span, dialect)| read_insert(span, *dialect));
        Self { statements: read.filter_map(|insert| insert.map_err(|warning| warnings.push(warning)).ok()).collect() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.statements.is_empty()
    }

    /// The rows for a table, or `None` if no statement names it.
    pub(super) fn rows(&self, table: &UsedTable) -> Result<Option<Vec<Row>>, String> {
        let is_ours =
            |insert: &&Insert| insert.path.iter().rev().zip(table.table.path.iter().rev()).all(|(a, b)| a == b);
        let mut found: Option<Vec<Row>> = None;
        for insert in self.statements.iter().filter(is_ours) {
            let problem = |cause: &str| format!("the INSERT on {} {cause}", insert.span);
            if insert.columns.is_empty() && !table.table.declared {
                return Err(problem("names no columns, and its table is not declared"));
            }
            for values in &insert.rows {
                let converted = table.columns.iter().map(|column| {
                    let at = if insert.columns.is_empty() {
                        Some(column.position)
                    } else {
                        insert.columns.iter().position(|name| *name == column.name)
                    };
                    let value = at.and_then(|at| values.get(at)).unwrap_or(&Value::Null);
                    let ty = table.table.columns[column.position].ty;
                    value
                        .converted(ty)
                        .ok_or_else(|| problem(&format!("puts {value} in the {ty} column {}", column.name)))
                });
                found.get_or_insert_default().push(converted.collect::<Result<Row, String>>()?);
            }
        }
        Ok(found)
    }

    /// The rows for every table, if there are any and they keep the schema's promises.
    pub(super) fn dataset(&self, schema: &Schema) -> Result<Option<Dataset>, String> {
        let mut dataset = Vec::new();
        for table in &schema.tables {
            let rows = self.rows(table)?.unwrap_or_default();
            if (0..rows.len()).any(|at| !table.admits(&rows[..at], &rows[at])) {
                return Err(format!("the rows inserted into {} break a key or a NOT NULL", table.table.name()));
            }
            dataset.push(rows);
        }
        Ok(Some(dataset).filter(|dataset| dataset.iter().any(|rows| !rows.is_empty())))
    }
}

fn read_insert(span: &Span, dialect: Dialect) -> Result<Insert, Diagnostic> {
    let insert = parse_insert(span, dialect)?;
    let start = span.range().end - span.text().len() + span.text().to_ascii_lowercase().find("insert").unwrap_or(0);
    let span = span.file.span(start..start + 6);
    let unusable =
        || Diagnostic::warning(span.clone(), "this INSERT holds more than literals, so its rows are not used");
    let (ast::TableObject::TableName(name), Some(ast::SetExpr::Values(values))) =
        (&insert.table, insert.source.as_ref().map(|query| &*query.body))
    else {
        return Err(unusable());
    };
    let rows =
        values.rows.iter().map(|row| row.iter().map(literal).collect()).collect::<Option<_>>().ok_or_else(unusable)?;
    let columns = insert.columns.iter().filter_map(|column| Name::path(column).pop()).collect();
    Ok(Insert { path: Name::path(name), columns, rows, span })
}

fn literal(expr: &E) -> Option<Value> {
    match expr {
        E::Value(value) => match &value.value {
            ast::Value::Null => Some(Value::Null),
            ast::Value::Boolean(flag) => Some(Value::Integer(i64::from(*flag))),
            ast::Value::Number(digits, _) => Value::number(digits),
            other => other.clone().into_string().map(Value::Text),
        },
        E::TypedString(typed) => typed.value.value.clone().into_string().map(Value::Text),
        E::Nested(inner) | E::Cast { expr: inner, .. } | E::UnaryOp { op: ast::UnaryOperator::Plus, expr: inner } => {
            literal(inner)
        }
        E::UnaryOp { op: ast::UnaryOperator::Minus, expr } => Value::number(&format!("-{}", literal(expr)?)),
        _ => None,
    }
}
