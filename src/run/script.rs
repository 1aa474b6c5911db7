//! The statements that make a counterexample's tables on another database.

use super::schema::UsedTable;
use super::{Row, generate};
use crate::catalog::{ColumnDefinition, Type, Value};
use crate::plan::print::quote_string;
use crate::sql::{REST_COLUMN, identifier, table_path};

/// A column of a script: its name, its type, and its place in the rows if the query reads it.
struct ScriptColumn {
    name: String,
    ty: Type,
    not_null: bool,
    read_at: Option<usize>,
}

fn script_columns(table: &UsedTable) -> Vec<ScriptColumn> {
    let column = |(position, declared): (usize, &ColumnDefinition)| {
        let read_at = table.columns.iter().position(|used| used.position == position);
        let (name, ty) =
            read_at.map_or((&declared.name, declared.ty), |at| (&table.columns[at].name, table.columns[at].ty));
        let name = if name.as_str() == "*" { REST_COLUMN.into() } else { identifier(name) };
        ScriptColumn { name, ty: if ty.is_nameable() { ty } else { Type::INT }, not_null: declared.not_null, read_at }
    };
    table.table.columns.iter().enumerate().map(column).collect()
}

pub fn create_script(table: &UsedTable) -> String {
    let columns = script_columns(table);
    let definitions = columns
        .iter()
        .map(|column| format!("{} {}{}", column.name, column.ty, if column.not_null { " NOT NULL" } else { "" }));
    let key = |key: &Vec<usize>| {
        format!("UNIQUE ({})", key.iter().map(|&at| columns[at].name.as_str()).collect::<Vec<_>>().join(", "))
    };
    let parts: Vec<String> = definitions.chain(table.table.keys.iter().map(key)).collect();
    format!("CREATE TABLE {} ({});\n", table_path(&table.table.path), parts.join(", "))
}

pub fn insert_script(table: &UsedTable, rows: &[Row]) -> String {
    let all = script_columns(table);
    let mut columns: Vec<&ScriptColumn> =
        all.iter().filter(|column| column.read_at.is_some() || column.not_null).collect();
    if columns.is_empty() {
        columns.extend(all.first());
    }
    let row = |(row, number): (&Row, i64)| {
        let literal = |column: &&ScriptColumn| match column
            .read_at
            .map_or_else(|| generate::plain(column.ty, number), |at| row[at].clone())
        {
            Value::Text(text) => quote_string(&text),
            value => value.shown(column.ty),
        };
        format!("({})", columns.iter().map(literal).collect::<Vec<_>>().join(", "))
    };
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let values: Vec<String> = rows.iter().zip(1..).map(row).collect();
    if rows.is_empty() {
        String::new()
    } else {
        format!("INSERT INTO {} ({}) VALUES {};\n", table_path(&table.table.path), names.join(", "), values.join(", "))
    }
}
