//! A table's columns and keys as format 1 read them. It is frozen: see `first_schema`.

use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use super::digest::Digest;
use crate::catalog::Name;

const UNKNOWN: &str = "an unknown type";
const OTHER: &str = "a type that we do not model";

#[derive(Clone)]
pub struct Table {
    pub path: Vec<Name>,
    pub columns: Vec<Column>,
    pub keys: Vec<Vec<usize>>,
}

#[derive(Clone)]
pub struct Column {
    name: Name,
    ty: String,
    not_null: bool,
}

impl Table {
    pub fn new(path: Vec<Name>, columns: Vec<Column>) -> Self {
        Self { path, columns, keys: Vec::new() }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name.is(name))
    }

    pub fn add_to(&self, digest: &mut Digest) {
        for column in &self.columns {
            digest.add(&format!("{} {} {}", column.name.key(), column.ty, column.not_null));
        }
        digest.add(&bracketed(self.keys.iter().map(|key| bracketed(key.iter().map(usize::to_string)))));
    }
}

fn bracketed(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

pub fn alter(table: &mut Table, mut action: Cursor) -> Option<()> {
    let _ = action.eat(&["with", "check"]) || action.eat(&["with", "nocheck"]);
    if action.eat(&["add"]) {
        let _ = action.eat(&["column"]) || action.eat(&["columns"]);
        action.eat(&["if", "not", "exists"]);
        if is_constraint(&action) || action.starts(&["partition"]) || action.starts(&["default"]) {
            add_constraint(table, action);
        } else {
            let columns = if action.at_group() { action.group()?.items() } else { vec![action] };
            columns.into_iter().try_for_each(|column| add_column(table, column))?;
        }
    } else if action.eat(&["alter"]) || action.eat(&["modify"]) {
        action.eat(&["column"]);
        let column = table.position(action.name()?.as_str())?;
        if !action.has(&["default"]) && !action.starts(&["add"]) || action.has(&["not", "null"]) {
            table.columns[column].not_null = action.has(&["not", "null"]) && !action.starts(&["drop"]);
        }
        let retyped = action.eat(&["type"]) || action.eat(&["set", "data", "type"]);
        if retyped || !["set", "drop", "add"].iter().any(|verb| action.starts(&[verb])) {
            table.columns[column].ty = column_type(action);
        }
    } else if action.starts(&["drop"])
        && (action.has(&["constraint"]) || action.has(&["key"]) || action.has(&["index"]))
    {
        table.keys.clear();
    } else if action.eat(&["rename", "to"]) {
        table.path = action.path()?;
    } else if ["drop", "rename", "change", "replace"].iter().any(|verb| action.starts(&[verb]))
        && !action.has(&["partition"])
    {
        return None;
    }
    Some(())
}

pub fn add_column(table: &mut Table, mut words: Cursor) -> Option<()> {
    let name = words.name()?;
    let is_primary = words.has(&["primary", "key"]);
    if (is_primary || words.has(&["unique"])) && words.is_enforced() {
        table.keys.push(vec![table.columns.len()]);
    }
    let not_null = is_primary && words.is_enforced() || words.has(&["not", "null"]);
    table.columns.push(Column { name, ty: column_type(words), not_null });
    Some(())
}

pub fn add_constraint(table: &mut Table, mut words: Cursor) {
    if words.eat(&["constraint"]) {
        words.name();
    }
    let is_primary = words.starts(&["primary"]);
    let is_key = is_primary || words.starts(&["unique"]);
    if !(is_key || words.starts(&["key"]) || words.starts(&["index"])) || !words.is_enforced() {
        return;
    }
    let Some(columns) = key_columns(table, &mut words) else { return };
    columns.iter().for_each(|&column| table.columns[column].not_null |= is_primary);
    if is_key {
        table.keys.push(columns);
    }
}

/// The columns of the next parenthesized list, unless it holds an expression.
pub fn key_columns(table: &Table, words: &mut Cursor) -> Option<Vec<usize>> {
    while !words.at_group() {
        words.step()?;
    }
    let column = |mut item: Cursor| {
        let position = table.position(item.name()?.as_str());
        if item.0.iter().all(|rest| matches!(rest.token, Token::Word(_))) { position } else { None }
    };
    words.group()?.items().into_iter().map(column).collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())
}

/// KEY and INDEX are also common column names, which a type follows.
pub fn is_constraint(words: &Cursor) -> bool {
    let names_a_type =
        words.0.get(1).is_some_and(|next| ![UNKNOWN, OTHER].contains(&type_code(&next.to_string()).as_str()));
    ["constraint", "primary", "foreign", "unique", "check", "fulltext", "spatial", "exclude", "watermark"]
        .iter()
        .any(|word| words.starts(&[word]))
        || (words.starts(&["key"]) || words.starts(&["index"]))
            && !names_a_type
            && words.0.iter().any(|token| token.token == Token::LParen)
}

fn column_type(mut words: Cursor) -> String {
    let after_type = [
        "not",
        "null",
        "primary",
        "unique",
        "default",
        "references",
        "check",
        "constraint",
        "comment",
        "collate",
        "as",
    ];
    let mut spelling = String::new();
    while let Some(token) = words.0.first()
        && !after_type.iter().any(|word| words.starts(&[word]))
    {
        match &token.token {
            Token::Word(word) => spelling.push_str(&word.value),
            other => spelling.push_str(&other.to_string()),
        }
        spelling.push(' ');
        words.0 = &words.0[1..];
    }
    type_code(spelling.trim_end())
}

fn type_code(spelling: &str) -> String {
    let lower = spelling.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name = words.next().unwrap_or_default();
    let mut sizes = words.filter_map(|word| word.parse::<u16>().ok());
    let code = match name {
        "" => UNKNOWN,
        _ if lower.ends_with(']') && !lower.starts_with('[') || lower.contains("collate") => OTHER,
        "bool" | "boolean" => "BOOLEAN",
        "tinyint" | "utinyint" | "byteint" | "bit" | "smallint" | "usmallint" | "int2" | "smallserial" => "SMALLINT",
        "int" | "integer" | "uinteger" | "int4" | "mediumint" | "serial" => "INTEGER",
        "bigint" | "ubigint" | "int8" | "int64" | "long" | "bigserial" | "signed" | "unsigned" => "BIGINT",
        "decimal" | "numeric" | "dec" | "number" | "bignumeric" | "money" => match sizes.next() {
            Some(precision) => return format!("DECIMAL({}, {})", precision.min(38), sizes.next().unwrap_or(0).min(38)),
            None => "DECIMAL(38, 9)",
        },
        "float" | "float4" | "float8" | "float64" | "real" | "double" => "DOUBLE PRECISION",
        "char" | "character" | "nchar" | "bpchar" if !lower.contains("varying") => match sizes.next() {
            Some(length) => return format!("CHAR({length})"),
            None => "VARCHAR",
        },
        "char" | "character" | "varchar" | "varchar2" | "nvarchar" | "string" | "enum" | "clob" => "VARCHAR",
        "text" | "ntext" | "tinytext" | "mediumtext" | "longtext" => "VARCHAR",
        "date" => "DATE",
        "datetime" | "datetime2" | "smalldatetime" => "TIMESTAMP",
        _ if name.starts_with("timestamp") => "TIMESTAMP",
        "interval" => "INTERVAL",
        _ => OTHER,
    };
    code.to_owned()
}
