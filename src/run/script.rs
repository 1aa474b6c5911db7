//! The statements that make a counterexample's tables on another database.

use super::Row;
use super::schema::{Dataset, Schema, UsedTable};
use super::values::plain;
use crate::catalog::{ColumnDefinition, Constraint, ConstraintKind, Type, Value};
use crate::plan::print::quote_string;
use crate::sql::{identifier, table_path};

/// A column of a script: its name, its type, and its place in the rows if they have it.
struct ScriptColumn {
    name: String,
    ty: Type,
    not_null: bool,
    place: Option<usize>,
}

fn script_columns(table: &UsedTable) -> Vec<ScriptColumn> {
    let column = |(position, declared): (usize, &ColumnDefinition)| {
        let place = table.place_of(position);
        let (name, ty) = match place {
            Some(at) => (table.columns[at].name.clone(), table.columns[at].ty),
            None if table.table.declared => (declared.name.clone(), declared.ty),
            None => (crate::sql::embedded_column(&table.table, position), declared.ty),
        };
        let not_null = declared.not_null || table.table.why_nullable(position).is_some();
        ScriptColumn { name: identifier(&name), ty: ty.nearest_nameable().unwrap_or(Type::INT), not_null, place }
    };
    table.table.columns.iter().enumerate().map(column).collect()
}

pub fn creates(schema: &Schema) -> String {
    let create = |table: &UsedTable| {
        let columns = script_columns(table);
        let definition = |column: &ScriptColumn| {
            let is_required = column.place.map_or(column.not_null, |at| table.columns[at].not_null);
            format!("{} {}{}", column.name, column.ty, if is_required { " NOT NULL" } else { "" })
        };
        let key = |key: &Vec<usize>| {
            // PostgreSQL lets a query group by a primary key alone, and not by another key.
            let is_primary =
                |constraint: &Constraint| matches!(&constraint.kind, ConstraintKind::PrimaryKey(own) if own == key);
            let is_required = key.iter().all(|&at| table.table.columns[at].not_null);
            let kind =
                if is_required && table.table.constraints.iter().any(is_primary) { "PRIMARY KEY" } else { "UNIQUE" };
            format!("{kind} ({})", key.iter().map(|&at| columns[at].name.as_str()).collect::<Vec<_>>().join(", "))
        };
        let parts: Vec<String> = columns.iter().map(definition).chain(table.table.keys.iter().map(key)).collect();
        format!("CREATE TABLE {} ({});\n", table_path(&table.table.path), parts.join(", "))
    };
    schema.tables.iter().map(create).collect()
}

/// Parents come before the rows that refer to them.
pub fn inserts(schema: &Schema, dataset: &Dataset) -> String {
    let mut waiting: Vec<usize> = (0..schema.tables.len()).filter(|&at| !dataset[at].is_empty()).collect();
    let mut script = String::new();
    while !waiting.is_empty() {
        let is_ready = |&at: &usize| {
            schema.tables[at].references.iter().all(|key| key.parent == at || !waiting.contains(&key.parent))
        };
        // Tables that refer to each other have no such order, and need their constraints deferred.
        let next = waiting.iter().position(is_ready).unwrap_or(0);
        let at = waiting.remove(next);
        let refers_to_itself = schema.tables[at].references.iter().any(|key| key.parent == at);
        script += &insert(&schema.tables[at], &dataset[at], refers_to_itself);
    }
    script
}

fn insert(table: &UsedTable, rows: &[Row], one_by_one: bool) -> String {
    let all = script_columns(table);
    // A default could refer to a row that is not there.
    let refers = |position: usize| {
        table.table.constraints.iter().filter_map(Constraint::foreign_key).any(|key| key.columns.contains(&position))
    };
    let is_listed =
        |(position, column): &(usize, &ScriptColumn)| column.place.is_some() || column.not_null || refers(*position);
    let mut columns: Vec<&ScriptColumn> = all.iter().enumerate().filter(is_listed).map(|(_, column)| column).collect();
    if columns.is_empty() {
        columns.extend(all.first());
    }
    let row = |(row, number): (&Row, i64)| {
        let literal = |column: &&ScriptColumn| {
            let value = match column.place {
                Some(at) => row[at].clone(),
                None if column.not_null => plain(column.ty, number),
                None => Value::Null,
            };
            match value {
                Value::Text(text) => quote_string(&text),
                Value::Real(_) if matches!(column.ty, Type::Real | Type::Float) => value.to_string(),
                _ if column.ty.is_array() && value != Value::Null => format!("ARRAY[{value}]"),
                value => value.shown(column.ty),
            }
        };
        format!("({})", columns.iter().map(literal).collect::<Vec<_>>().join(", "))
    };
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let values: Vec<String> = rows.iter().zip(1..).map(row).collect();
    let statement = |values: &[String]| {
        format!("INSERT INTO {} ({}) VALUES {};\n", table_path(&table.table.path), names.join(", "), values.join(", "))
    };
    values.chunks(if one_by_one { 1 } else { values.len() }).map(statement).collect()
}
