//! The rows that a file's own INSERT statements give its tables.

use sqlparser::ast::{self, Expr as E};

use super::Row;
use super::helpers::compute;
use super::schema::{Dataset, Schema, UsedTable};
use crate::catalog::{Family, Name, Type, Value};
use crate::source::{Diagnostic, Dialect, Span, parse_insert};
use crate::sql::Helper;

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
    pub(super) fn rows(&self, table: &UsedTable, dialect: Dialect) -> Result<Option<Vec<Row>>, String> {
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
                    inserted(value, ty, dialect)
                        .map(|value| column.stored(&value))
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
            dataset.push(self.rows(table, schema.dialect)?.unwrap_or_default());
        }
        if let Some(table) = schema.first_broken_by(&dataset) {
            return Err(format!("the rows inserted into {} break a key or another constraint", table.table.name()));
        }
        Ok(if dataset.iter().all(Vec::is_empty) { None } else { Some(dataset) })
    }
}

/// The value that a column of this type would hold. `None` if that is an error, or depends on the engine.
fn inserted(value: &Value, ty: Type, dialect: Dialect) -> Option<Value> {
    let is_sqlite = dialect == Dialect::Sqlite;
    match (value, ty.family()) {
        // SQLite has no times, rounds nothing, and keeps what does not convert.
        (Value::Text(text), Some(Family::Number)) if is_sqlite => Value::number(text).or(Some(value.clone())),
        (_, Some(Family::Time | Family::Number)) if is_sqlite && ty != Type::Float => Some(value.clone()),
        (Value::Integer(whole), Some(Family::Number)) if ty.is_exact_number() && whole.unsigned_abs() > 1 << 53 => {
            if matches!(ty, Type::Integer { .. }) { Some(value.clone()) } else { None }
        }
        (Value::Integer(_) | Value::Real(_), Some(Family::Number)) => {
            let rounding = match ty {
                Type::Integer { .. } => dialect.rounding_of_cast(false),
                _ => dialect.rounding_of_round(false),
            };
            compute(Helper::Convert { to: ty, rounding, lenient: false }, std::slice::from_ref(value)).ok()
        }
        _ => value.converted(ty),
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
