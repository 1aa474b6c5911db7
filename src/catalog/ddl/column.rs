//! Reads one column's definition: its name, its type, and the constraints that follow.

use sqlparser::tokenizer::Token;

use super::constraint::unenforced_as_written;
use super::cursor::Cursor;
use super::draft::Draft;
use crate::catalog::{ColumnDefinition, Constraint, ConstraintKind, Family, LayoutKind, Name, Type, Unenforced};
use crate::dialect::Dialect;

/// The words that end a column's type, each of which starts a clause.
#[rustfmt::skip]
const CLAUSES: [&str; 30] = [
    "constraint", "not null", "null", "primary key", "unique", "references", "foreign key", "check", "default",
    "collate", "comment", "as", "generated", "identity", "auto_increment", "autoincrement", "options", "encode",
    "distkey", "sortkey", "invisible", "hidden", "first", "after", "using", "on update", "metadata", "with masking",
    "with tag", "masked with",
];

/// Types that stand for an integer, a sequence and NOT NULL.
const SERIAL_TYPES: [&str; 6] = ["serial", "bigserial", "smallserial", "serial2", "serial4", "serial8"];

impl Draft<'_> {
    /// Adds a column, or for one that a parent table gave, adds to what is known of it.
    pub fn read_column(&mut self, mut words: Cursor) -> Option<()> {
        let name = words.name()?;
        let inherited = self.table.position_of(&name).filter(|&at| at < self.inherited_columns);
        let at = inherited.unwrap_or(self.table.columns.len());
        if inherited.is_none() {
            self.table.columns.push(ColumnDefinition::new(name, Type::Unknown));
            self.read_type(at, words);
        }
        self.read_column_clauses(at, words);
        Some(())
    }

    /// Gives a column the type that `definition` starts with.
    pub fn read_type(&mut self, column: usize, definition: Cursor) {
        let name = self.table.columns[column].name.clone();
        let spelling = definition.before_any(&CLAUSES);
        let mut rest = spelling;
        let declared = match rest.path() {
            Some(path) if rest.is_empty() => self.declared_type(&path),
            _ => None,
        };
        let mut ty = declared.unwrap_or_else(|| parse_type(spelling, self.dialect()));
        if let Some(collation) = collation(definition).or(self.default_collation.clone()) {
            ty = ty.collated(collation.as_str(), self.dialect());
        }
        self.table.columns[column].ty = ty;
        let has_length = ty.family() == Some(Family::Text) && self.dialect().enforces_text_length();
        self.table.columns[column].most_characters = if has_length { size(spelling) } else { None };
        if spelling.starts("integer") && spelling.0.len() == 1 && !definition.has("primary key desc") {
            self.row_id_candidates.push(name);
        }
    }

    /// Reads all that follows a column's name, but for its type.
    pub fn read_column_clauses(&mut self, column: usize, definition: Cursor) {
        let own_name = self.table.columns[column].name.clone();
        let is_serial = definition.starts_any(&SERIAL_TYPES) && self.dialect() != Dialect::Sqlite;
        if is_serial || definition.has("as identity") && self.dialect().enforces_keys() {
            self.add_constraint(Constraint { name: None, kind: ConstraintKind::NotNull(column), unenforced: None });
        }
        let mut name: Option<Name> = None;
        for mut clause in clauses(definition) {
            let mut unenforced = unenforced_as_written(clause);
            let kind = if clause.eat("constraint") {
                name = clause.name();
                continue;
            } else if clause.starts("not null") {
                Some(ConstraintKind::NotNull(column))
            } else if clause.starts("primary key") {
                Some(ConstraintKind::PrimaryKey(vec![column]))
            } else if clause.starts("unique") {
                Some(ConstraintKind::Unique(vec![column]))
            } else if clause.starts("foreign key") {
                continue;
            } else if clause.eat("references") {
                if self.dialect().enforces_foreign_keys() && !self.dialect().enforces_references_on_a_column() {
                    unenforced = Some(Unenforced::ByEngine(self.dialect()));
                }
                self.foreign_key(vec![column], clause)
            } else if clause.eat("check") {
                self.check(clause)
            } else {
                if clause.starts("sortkey") {
                    self.add_column_layout(LayoutKind::Sort, None, own_name.clone());
                } else if clause.starts_any(&["invisible", "hidden"]) && self.dialect() != Dialect::Sqlite {
                    self.table.hidden.push(column);
                }
                None
            };
            let name = name.take();
            let Some(kind) = kind else { continue };
            let constraint = Constraint { name: name.clone(), kind, unenforced };
            if constraint.key().is_some() && self.has_indexes() {
                self.add_column_layout(LayoutKind::Index, name, own_name.clone());
            }
            self.add_constraint(constraint);
        }
    }
}

/// The first number in a type's spelling.
fn size(spelling: Cursor) -> Option<usize> {
    spelling.0.iter().find_map(|token| match &token.token {
        Token::Number(digits, _) => digits.parse().ok(),
        _ => None,
    })
}

/// Cuts a definition where each clause starts. The type is left out.
fn clauses(definition: Cursor) -> Vec<Cursor> {
    let mut starts: Vec<Cursor> = Vec::new();
    let mut previous = Cursor(&[]);
    for place in definition.places() {
        // In `DEFAULT a IS NOT NULL` and `REFERENCES hidden`, the word belongs to the clause before it.
        let is_operand = previous.starts_any(&["is", "not", "constraint", "references", "after", "collate", "set"])
            || previous.token(0) == Some(&Token::Period);
        if place.starts_any(&CLAUSES) && !is_operand {
            starts.push(place);
        }
        previous = place;
    }
    let ends = starts.iter().skip(1).copied().chain([Cursor(&[])]);
    starts.iter().zip(ends).map(|(start, end)| start.until(end)).collect()
}

/// Reads `COLLATE [=] name`, or a character set, which brings a collation of its own.
pub fn collation(words: Cursor) -> Option<Name> {
    let mut value = words.past("collate").or(words.past("default collation")).or(words.past("character set"))?;
    value.eat_token(&Token::Eq);
    value.path()?.pop().filter(|name| !name.as_str().is_empty())
}

pub fn parse_type(definition: Cursor, dialect: Dialect) -> Type {
    let mut words = definition.before_any(&CLAUSES);
    if words.starts("pg_catalog") {
        words = words.after(2);
    }
    let spell = |token: &Token| match token {
        Token::Word(word) => word.value.clone(),
        other => other.to_string(),
    };
    Type::declared(&words.0.iter().map(|token| spell(&token.token)).collect::<Vec<_>>().join(" "), dialect)
}
