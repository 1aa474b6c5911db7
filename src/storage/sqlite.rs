//! SQLite databases, opened read-only.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, OpenFlags, ToSql};

use super::rows::RowSink;
use crate::catalog::{ColumnDefinition, Name, Table, Type, Value};
use crate::dialect::Dialect;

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

/// Even a reader of a WAL database makes its `-wal` and `-shm` files, unless it is told that it need not.
fn open(path: &Path) -> Result<Connection> {
    let path = path.canonicalize()?;
    let has_log = beside(&path, "-wal").exists();
    let has_index = beside(&path, "-shm").exists();
    let is_log_without_index = has_log && !has_index;
    let parameters = if is_log_without_index {
        // No program has it open, so locks can be skipped, and the log's index be built in memory.
        if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" }
    } else if has_log {
        "readonly_shm=1"
    } else if is_in_wal_mode(&path)? {
        "immutable=1"
    } else {
        "mode=ro"
    };
    let uri = format!("file:{}?{parameters}", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
    let connection = Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    if is_log_without_index {
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }
    connection.pragma_update(None, "trusted_schema", false)?;
    match connection.query_row("PRAGMA schema_version", [], |_| Ok(())) {
        Err(_) if beside(&path, "-journal").exists() => {
            bail!("a write to it is unfinished, as its -journal file shows")
        }
        opened => Ok(opened.map(|()| connection)?),
    }
}

fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// The header's byte 19 is the version needed to read the file, which is 2 for WAL.
fn is_in_wal_mode(path: &Path) -> std::io::Result<bool> {
    let mut header = Vec::new();
    std::fs::File::open(path)?.take(20).read_to_end(&mut header)?;
    Ok(header.get(19) == Some(&2))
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

/// Each view's name and its CREATE VIEW.
pub fn views(path: &Path) -> Result<Vec<(Name, String)>> {
    let rows = query(&open(path)?, "SELECT name, sql FROM sqlite_schema WHERE type = 'view' ORDER BY rowid", [])?;
    Ok(rows.iter().map(|row| (Name::new(&row[0].to_string()), row[1].to_string())).collect())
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
            Type::Decimal { .. } | Type::Real => Type::Float,
            ty @ (Type::Text | Type::Char { .. }) => match collation(connection, name, &row[0].to_string()) {
                Some(collation) => ty.collated(&collation, Dialect::Sqlite),
                None => ty,
            },
            ty => ty,
        },
        not_null: is_set(&row[2]) || row_id == Some(at),
        most_characters: None,
    };
    let mut table = Table::new(vec![Name::new(name)], described.iter().enumerate().map(column).collect());
    table.indexed.extend(row_id);
    table.keys.extend(row_id.map(|at| vec![at]));
    for index in query(connection, "SELECT name, \"unique\" FROM pragma_index_list(?) WHERE NOT partial", [name])? {
        let columns = query(connection, "SELECT name FROM pragma_index_info(?) ORDER BY seqno", [&index[0]])?;
        let positions: Vec<Option<usize>> = columns.iter().map(|row| table.position(&row[0].to_string())).collect();
        table.indexed.extend(positions.first().copied().flatten());
        if is_set(&index[1]) {
            table.keys.extend(positions.into_iter().collect::<Option<Vec<usize>>>());
        }
    }
    Ok(table)
}

fn collation(connection: &Connection, table: &str, column: &str) -> Option<String> {
    let (_, collation, ..) = connection.column_metadata(None, table, column).ok()?;
    collation?.into_string().ok()
}

pub fn read_rows(path: &Path, table: &Table, positions: &[usize], sink: &mut RowSink) -> Result<()> {
    let quoted = |name: &Name| format!("\"{}\"", name.as_str().replace('"', "\"\""));
    let list: String = positions.iter().map(|&at| format!(", {}", quoted(&table.columns[at].name))).collect();
    let unreadable = || format!("cannot read {} from {}", table.name(), path.display());
    let connection = open(path).with_context(unreadable)?;
    let mut statement =
        connection.prepare(&format!("SELECT 0{list} FROM {}", quoted(table.name()))).with_context(unreadable)?;
    let mut rows = statement.query([]).with_context(unreadable)?;
    while let Some(row) = rows.next().with_context(unreadable)? {
        let mut values = Vec::new();
        for (at, &position) in (1..).zip(positions) {
            let stored = row.get_ref(at)?;
            if matches!(stored, ValueRef::Text(bytes) | ValueRef::Blob(bytes) if str::from_utf8(bytes).is_err()) {
                let column = &table.columns[position].name;
                bail!("{} has binary values in the column {column}, and we can run only text", path.display());
            }
            values.push(Value::column_result(stored)?);
        }
        sink(&values)?;
    }
    Ok(())
}
