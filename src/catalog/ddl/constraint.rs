//! Reads the constraints and indexes in a table's definition.

use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use super::draft::Draft;
use crate::catalog::{Constraint, ConstraintKind, ForeignKey, LayoutKind, Name, Table, Unenforced};

/// The words that can stand between an index's name and its columns.
const INDEX_OPTIONS: [&str; 8] =
    ["using", "btree", "hash", "rtree", "unique", "clustered", "nonclustered", "columnstore"];

/// Whether an item of a table's definition is something other than a column.
///
/// Most of the words that start one are legal names of columns in some dialect, so the shape decides.
pub fn is_constraint(item: Cursor, is_column: &dyn Fn(&Name) -> bool) -> bool {
    let next = item.after(1);
    if item.starts_any(&["constraint", "primary key", "foreign key", "watermark for", "period for", "exclude using"]) {
        return true;
    }
    if item.starts_any(&["check", "exclude"]) {
        return next.at_group() || next.starts("not for");
    }
    if item.starts("unique") {
        return next.starts_any(&["using index", "nulls", "key", "index"]) || lists_columns(next, is_column);
    }
    if item.starts_any(&["fulltext", "spatial", "vector", "clustered"]) {
        return next.starts_any(&["key", "index"]) || lists_columns(next, is_column);
    }
    if item.starts("projection") {
        return next.after(1).group().is_some_and(|inside| inside.starts("select"));
    }
    item.starts_any(&["key", "index"])
        && (lists_columns(next, is_column) || next.after(1).has_any(&["columnstore", "granularity"]))
}

/// Whether `[name] [options] (column, ...)` starts here, and not a type such as `varchar(10)`.
fn lists_columns(mut words: Cursor, is_column: &dyn Fn(&Name) -> bool) -> bool {
    if words.starts_any(&["check", "default", "as"]) {
        return false;
    }
    if !words.starts_any(&INDEX_OPTIONS) {
        words.name();
    }
    while words.eat_any(&INDEX_OPTIONS) {}
    let Some(mut inside) = words.group() else { return false };
    let is_string = matches!(inside.token(0), Some(Token::SingleQuotedString(_)));
    inside.at_group() || !is_string && inside.name().is_some_and(|name| is_column(&name))
}

/// What the words after a constraint say against relying on it.
pub fn unenforced_as_written(words: Cursor) -> Option<Unenforced> {
    let is_deferrable = words.has("deferrable") && !words.has("not deferrable") || words.has("initially deferred");
    if words.has_any(&["not enforced", "disable", "norely"]) {
        Some(Unenforced::Disabled)
    } else if words.has_any(&["not valid", "novalidate", "not for replication"]) {
        Some(Unenforced::NotValidated)
    } else if is_deferrable {
        Some(Unenforced::Deferrable)
    } else {
        None
    }
}

impl Draft<'_> {
    /// Reads an item for which `is_constraint` holds. `doubt` is what the statement around it says against it.
    pub fn read_constraint(&mut self, mut words: Cursor, doubt: Option<Unenforced>) {
        const KINDS: [&str; 4] = ["primary key", "foreign key", "unique", "check"];
        let mut name = None;
        if words.eat("constraint") && !words.starts_any(&KINDS) {
            words.eat("if not exists");
            name = words.path().and_then(|mut path| path.pop());
        }
        let unenforced = doubt.or(unenforced_as_written(words));
        let has_columns = words.places().any(Cursor::at_group);
        if !has_columns && let Some(mut index) = words.past("using index") {
            return self.adopt_index(index.name(), name, words.starts("primary key"), unenforced);
        }
        let kind = if words.eat("primary key") {
            self.read_key(words, &mut name).map(ConstraintKind::PrimaryKey)
        } else if words.eat("unique") {
            self.read_key(words, &mut name).map(ConstraintKind::Unique)
        } else if words.eat("foreign key") {
            let columns = words.next_group().and_then(|list| self.plain_columns(list));
            columns.and_then(|columns| self.foreign_key(columns, words.past("references")?))
        } else if words.eat("check") {
            self.check(words)
        } else if words.eat("not null") {
            words.name().and_then(|column| self.table.position_of(&column)).map(ConstraintKind::NotNull)
        } else if words.eat_any(&["key", "index"]) {
            let is_unique = words.has("unique");
            let columns = self.read_key(words, &mut name);
            if is_unique { columns.map(ConstraintKind::Unique) } else { None }
        } else {
            None
        };
        if let Some(kind) = kind {
            self.add_constraint(Constraint { name, kind, unenforced });
        }
    }

    /// Reads `[name] (columns)` and records the index. Returns the columns, unless there is an expression among them.
    fn read_key(&mut self, mut words: Cursor, name: &mut Option<Name>) -> Option<Vec<usize>> {
        words.eat_any(&["key", "index"]);
        words.eat("if not exists");
        if !words.starts_any(&INDEX_OPTIONS) && !words.starts("nulls") {
            // MySQL drops a key by the name of its index, where it has both.
            *name = words.name().or(name.take());
        }
        let list = words.next_group()?;
        if self.has_indexes() {
            self.add_layout(LayoutKind::Index, name.clone(), list, false);
        }
        let columns = self.plain_columns(list)?;
        covers_every_row(words, &self.table, &columns).then_some(columns)
    }

    /// PostgreSQL's `ADD CONSTRAINT c UNIQUE USING INDEX i`, which also renames the index.
    fn adopt_index(&mut self, index: Option<Name>, name: Option<Name>, primary: bool, doubt: Option<Unenforced>) {
        let Some(at) = self.table.constraints.iter().position(|old| index.is_some() && old.name == index) else {
            return;
        };
        let Some(columns) = self.table.constraints.remove(at).key().map(<[usize]>::to_vec) else { return };
        let name = name.or(index.clone());
        for layout in self.layouts.iter_mut().filter(|layout| layout.name == index) {
            layout.name = name.clone();
        }
        let kind = if primary { ConstraintKind::PrimaryKey(columns) } else { ConstraintKind::Unique(columns) };
        self.add_constraint(Constraint { name, kind, unenforced: doubt });
    }

    /// Reads what follows REFERENCES.
    pub fn foreign_key(&self, columns: Vec<usize>, mut words: Cursor) -> Option<ConstraintKind> {
        let parent = self.parent_path(words.path()?);
        let parent_columns = words.group().map(Cursor::names).unwrap_or_default();
        Some(ConstraintKind::ForeignKey(ForeignKey { columns, parent, parent_columns }))
    }

    /// Reads what follows CHECK.
    pub fn check(&self, mut words: Cursor) -> Option<ConstraintKind> {
        let condition = words.next_group()?;
        // Rows of child tables need not pass it.
        if words.has("no inherit") {
            return None;
        }
        Some(ConstraintKind::Check(self.origin.expression(condition)))
    }

    /// The columns of a key, unless it has an expression, or compares a column otherwise than queries do.
    pub fn plain_columns(&self, list: Cursor) -> Option<Vec<usize>> {
        let mut columns = Vec::new();
        for mut item in list.items() {
            columns.push(self.table.position_of(&item.name()?)?);
            // Where the first letters of values differ, so do the values.
            item.skip_prefix_length();
            let only_has_options = item.0.iter().all(|rest| matches!(rest.token, Token::Word(_) | Token::Period));
            if !only_has_options || item.has_any(&["collate", "without overlaps", "is", "isnull", "notnull"]) {
                return None;
            }
        }
        (!columns.is_empty()).then_some(columns)
    }
}

/// Whether a unique index leaves out no row but those with a NULL in its own columns. `options` follow its columns.
pub fn covers_every_row(options: Cursor, table: &Table, columns: &[usize]) -> bool {
    let Some(condition) = options.past("where") else { return true };
    let condition = condition.before_any(&["with", "on", "tablespace"]);
    let solid: Vec<_> =
        condition.0.iter().filter(|token| !matches!(token.token, Token::LParen | Token::RParen)).cloned().collect();
    let mut words = Cursor(&solid);
    loop {
        let column = words.name().and_then(|name| table.position_of(&name));
        if !column.is_some_and(|column| columns.contains(&column)) || !words.eat("is not null") {
            return false;
        }
        if !words.eat("and") {
            return words.is_empty();
        }
    }
}
