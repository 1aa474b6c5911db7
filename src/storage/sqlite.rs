//! SQLite databases, opened read-only.

use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, OpenFlags, ToSql};

use super::RowSink;
use crate::catalog::{ColumnDefinition, Name, Table, Type, Value};

impl FromSql for Value {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(match value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Value::Text(String::from_utf8_lossy(bytes).into_owned()),
        })
    }
}

impl ToSql for Value {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        match self {
            Value::Null => slot.assign_null(),
            Value::Integer(number) => slot.assign_int(*number),
            Value::Real(number) => slot.assign_real(*number),
            Value::Text(text) => slot.assign_transient_text(text),
        }
    }
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.execute_batch("PRAGMA trusted_schema = OFF")?;
    Ok(connection)
}

fn query(connection: &Connection, sql: &str, parameters: impl rusqlite::Params) -> rusqlite::Result<Vec<Vec<Value>>> {
    let mut statement = connection.prepare(sql)?;
    let width = statement.column_count();
    statement.query_map(parameters, |row| (0..width).map(|at| row.get(at)).collect())?.collect()
}

pub fn tables(path: &Path) -> Result<Vec<Table>> {
    let connection = open(path)?;
    let names = query(
        &connection,
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name",
        [],
    )?;
    names.iter().map(|row| table(&connection, &row[0].to_string())).collect()
}

fn table(connection: &Connection, name: &str) -> Result<Table> {
    let is_set = |value: &Value| *value != Value::Integer(0);
    let described = query(connection, "SELECT name, type, \"notnull\", pk FROM pragma_table_xinfo(?)", [name])?;
    let primary: Vec<usize> = (0..described.len()).filter(|&at| is_set(&described[at][3])).collect();
    // Any other primary key of SQLite's accepts NULL.
    let row_id = primary
        .first()
        .copied()
        .filter(|&at| primary.len() == 1 && described[at][1].to_string().eq_ignore_ascii_case("integer"));
    let column = |(at, row): (usize, &Vec<Value>)| ColumnDefinition {
        name: Name::new(&row[0].to_string()),
        ty: match Type::parse(&row[1].to_string()) {
            _ if row[1].to_string().is_empty() => Type::Unknown,
            Type::Decimal { .. } => Type::Float,
            ty => ty,
        },
        not_null: is_set(&row[2]) || row_id == Some(at),
    };
    let mut table = Table::new(vec![Name::new(name)], described.iter().enumerate().map(column).collect());
    table.indexed.extend(row_id);
    table.keys.extend(row_id.map(|at| vec![at]));
    for index in query(connection, "SELECT name, \"unique\" FROM pragma_index_list(?) WHERE NOT partial", [name])? {
        let columns = query(connection, "SELECT name FROM pragma_index_info(?) ORDER BY seqno", [&index[0]])?;
        let positions: Vec<Option<usize>> = columns.iter().map(|row| table.position(&row[0].to_string())).collect();
        table.indexed.extend(positions.first().copied().flatten());
        table.keys.extend(positions.into_iter().collect::<Option<Vec<usize>>>().filter(|_| is_set(&index[1])));
    }
    Ok(table)
}

pub fn read_rows(path: &Path, table: &Table, positions: &[usize], sink: &mut RowSink) -> Result<()> {
    let quoted = |name: &Name| format!("\"{}\"", name.as_str().replace('"', "\"\""));
    let list: String = positions.iter().map(|&at| format!(", {}", quoted(&table.columns[at].name))).collect();
    let unreadable = || format!("cannot read {} from {}", table.name(), path.display());
    let connection = open(path).with_context(unreadable)?;
    let mut statement =
        connection.prepare(&format!("SELECT 0{list} FROM {}", quoted(table.name()))).with_context(unreadable)?;
    let rows = statement
        .query_map([], |row| (1..=positions.len()).map(|at| row.get(at)).collect::<rusqlite::Result<Vec<Value>>>());
    rows.with_context(unreadable)?.try_for_each(|row| sink(&row.with_context(unreadable)?))
}
