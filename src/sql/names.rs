//! Names in generated SQL.

use rustc_hash::FxHashSet;

use crate::catalog::{Name, Table};
use crate::plan::{Column, ColumnKind};

/// Words that PostgreSQL, DuckDB or SQLite will not take as a name.
const RESERVED: &str = " add all alter analyse analyze and anti any array as asc asof asymmetric at autoincrement \
    between both by case cast check collate column commit constraint create cross current_date current_time \
    current_timestamp default deferrable delete desc describe distinct do drop else end escape except exists false \
    fetch for foreign from full glob grant group having ilike in index initially inner insert intersect into is \
    isnull join lambda lateral leading left like limit natural not nothing notnull null offset on only or order \
    outer overlaps pivot placing positional primary qualify references returning right select semi set show similar \
    some summarize symmetric table then to trailing transaction true union unique unpivot update user using values \
    variadic when where window with ";

/// The one column that stands for all the unmentioned ones of an undeclared table.
const REST_COLUMN: &str = "other_columns";

pub fn identifier(name: &Name) -> String {
    let needs_quotes = !name.is_plain() || RESERVED.contains(&format!(" {} ", name.key()));
    if needs_quotes || name.quoted && name.as_str() != name.key() {
        format!("\"{}\"", name.as_str().replace('"', "\"\""))
    } else {
        name.as_str().to_owned()
    }
}

pub fn table_path(path: &[Name]) -> String {
    path.iter().map(identifier).collect::<Vec<_>>().join(".")
}

/// The table's name in the embedded database.
pub fn embedded_name(table: &Table) -> String {
    // SQLite ignores case, where a quoted name may not.
    let marked = |letter: char| if letter.is_uppercase() { format!("^{letter}") } else { letter.into() };
    let part = |name: &Name| if name.quoted { name.as_str().chars().map(marked).collect() } else { name.key() };
    let path: Vec<String> = table.path.iter().map(part).collect();
    // SQLite keeps names that start so for itself.
    identifier(&Name::new(&path.join(".").to_lowercase().replacen("sqlite_", "sqlite.", 1)))
}

/// A column's name in the embedded database, which ignores case.
pub fn embedded_column(table: &Table, position: usize) -> Name {
    let name = &table.columns[position].name;
    if !table.declared && position + 1 == table.columns.len() {
        Name::new(REST_COLUMN)
    } else if table.columns[..position].iter().any(|earlier| earlier.name.as_str().eq_ignore_ascii_case(name.as_str()))
    {
        Name::new(&format!("{} {position}", name.as_str()))
    } else {
        name.clone()
    }
}

/// `name`, or the first of `name_2`, `name_3`, ... that is free.
pub fn unique(name: &Name, taken: &mut FxHashSet<String>) -> Name {
    if taken.insert(name.key()) {
        return name.clone();
    }
    // Thousands of namesakes would make counting up from 2 quadratic.
    let numbers = (2..10).chain(taken.len() + 10..);
    let mut candidates = numbers.map(|number| Name::new(&format!("{}_{number}", name.as_str())));
    candidates.find(|candidate| taken.insert(candidate.key())).expect("the numbers do not end")
}

/// A name for a column of a derived table: `count(*)` gives `count`.
pub fn inner_name(column: &Column) -> Name {
    match column.kind {
        ColumnKind::Rest(_) => Name::new(REST_COLUMN),
        ColumnKind::Computed => {
            let text = column.name.as_str();
            let function = text.split_once('(').map(|(start, _)| Name::new(start)).filter(Name::is_plain);
            function.unwrap_or_else(|| Name::new("value"))
        }
        ColumnKind::Named | ColumnKind::Mentioned => column.name.clone(),
    }
}
