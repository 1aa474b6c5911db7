//! Reads tables, keys and views from CREATE, ALTER and DROP.
//!
//! Dumps are full of storage options that no one grammar accepts, and only names, types, NOT NULL and keys
//! matter here. So this reads tokens, and passes over what it does not know.

use std::sync::Arc;

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::{Catalog, ColumnDefinition, Name, Relation, Table, Type, View};
use crate::source::{Diagnostic, ParsedQuery, Target, Tokens};

impl Catalog {
    /// Applies one statement. One that defines nothing we use changes nothing.
    pub fn apply(&mut self, statement: &Tokens) -> Result<(), Diagnostic> {
        let mut words = Cursor(&statement.list);
        let verb = words.name().map(|verb| verb.key());
        let (kind, unique) = words.object_kind();
        let understood = match (verb.as_deref(), kind) {
            (Some("create"), Some("table")) => self.create_table(words),
            (Some("create"), Some("index")) => self.create_index(words, unique).or(Some(())),
            (Some("alter"), Some("table")) => self.alter_table(words).or(Some(())),
            (Some("drop"), Some("table" | "view")) => {
                words.items().into_iter().filter_map(|mut item| item.path()).for_each(|path| self.remove(&path));
                Some(())
            }
            _ => Some(()),
        };
        understood.ok_or_else(|| {
            Diagnostic::warning(
                statement.span.clone(),
                "this CREATE TABLE does not parse, so the table stays undeclared",
            )
        })
    }

    /// Records `CREATE VIEW ... AS query`. A table made from a query is stored, so it counts as undeclared.
    pub fn define(&mut self, target: &Target, query: &Arc<ParsedQuery>) {
        let mut words = Cursor(&target.header.list[1..]);
        let is_stored = words.has(&["materialized"]);
        let (kind, _) = words.object_kind();
        let Some(path) = words.path() else { return };
        match kind {
            Some("view") if !is_stored => {
                let names = words.group().map(Cursor::items).unwrap_or_default();
                let column_names = names.into_iter().filter_map(|mut item| item.name()).collect();
                self.insert(Relation::View(Arc::new(View {
                    path,
                    column_names,
                    query: Arc::clone(query),
                    choices: Vec::new(),
                })));
            }
            Some("view" | "table") => self.remove(&path),
            _ => {}
        }
    }

    fn table(&self, path: &[Name]) -> Option<Table> {
        match self.find(path)? {
            Relation::Table(table) => Some(Table::clone(table)),
            Relation::View(_) => None,
        }
    }

    fn create_table(&mut self, mut words: Cursor) -> Option<()> {
        let path = words.path()?;
        if !words.at_group() || words.has(&["inherits"]) {
            let model = words.eat(&["like"]).then(|| words.path()).flatten().and_then(|model| self.table(&model));
            match model {
                Some(model) => self.insert(Relation::Table(Arc::new(Table::new(path, model.columns)))),
                None => self.remove(&path),
            }
            return Some(());
        }
        let mut table = Table::new(path, Vec::new());
        let (constraints, mut columns): (Vec<_>, Vec<_>) =
            words.group()?.items().into_iter().partition(Cursor::is_constraint);
        if columns.iter().any(|item| item.starts(&["like"])) {
            self.remove(&table.path);
            return Some(());
        }
        if words.skip_past(&["partitioned", "by"]) {
            let partitions = words.group().map(Cursor::items).unwrap_or_default();
            columns.extend(
                partitions
                    .into_iter()
                    .filter(|item| matches!(item.0.get(1).map(|next| &next.token), Some(Token::Word(_)))),
            );
        }
        columns.into_iter().try_for_each(|column| add_column(&mut table, column))?;
        constraints.into_iter().for_each(|constraint| add_constraint(&mut table, constraint));
        self.insert(Relation::Table(Arc::new(table)));
        Some(())
    }

    fn create_index(&mut self, mut words: Cursor, unique: bool) -> Option<()> {
        words.skip_past(&["on"]);
        words.eat(&["only"]);
        let mut table = self.table(&words.path()?)?;
        let columns = key_columns(&table, &mut words)?;
        table.indexed.push(columns[0]);
        if unique && !words.has(&["where"]) {
            table.keys.push(columns);
        }
        self.insert(Relation::Table(Arc::new(table)));
        Some(())
    }

    fn alter_table(&mut self, mut words: Cursor) -> Option<()> {
        words.eat(&["only"]);
        let mut table = self.table(&words.path()?)?;
        self.remove(&table.path);
        // A change that we cannot follow leaves the table undeclared, which is safer than stale facts.
        for action in words.items() {
            alter(&mut table, action)?;
        }
        self.insert(Relation::Table(Arc::new(table)));
        Some(())
    }
}

fn alter(table: &mut Table, mut action: Cursor) -> Option<()> {
    let _ = action.eat(&["with", "check"]) || action.eat(&["with", "nocheck"]);
    if action.eat(&["add"]) {
        let _ = action.eat(&["column"]) || action.eat(&["columns"]);
        action.eat(&["if", "not", "exists"]);
        if action.is_constraint() || action.starts(&["partition"]) || action.starts(&["default"]) {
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
            table.columns[column].ty = action.column_type();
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

fn add_column(table: &mut Table, mut words: Cursor) -> Option<()> {
    let name = words.name()?;
    let is_primary = words.has(&["primary", "key"]);
    if (is_primary || words.has(&["unique"])) && words.is_enforced() {
        table.keys.push(vec![table.columns.len()]);
        table.indexed.push(table.columns.len());
    }
    let not_null = is_primary && words.is_enforced() || words.has(&["not", "null"]);
    table.columns.push(ColumnDefinition { name, ty: words.column_type(), not_null });
    Some(())
}

fn add_constraint(table: &mut Table, mut words: Cursor) {
    if words.eat(&["constraint"]) {
        words.name();
    }
    let is_primary = words.starts(&["primary"]);
    let is_key = is_primary || words.starts(&["unique"]);
    if !(is_key || words.starts(&["key"]) || words.starts(&["index"])) || !words.is_enforced() {
        return;
    }
    let Some(columns) = key_columns(table, &mut words) else { return };
    table.indexed.push(columns[0]);
    columns.iter().for_each(|&column| table.columns[column].not_null |= is_primary);
    if is_key {
        table.keys.push(columns);
    }
}

/// The columns of the next parenthesized list, unless it holds an expression.
fn key_columns(table: &Table, words: &mut Cursor) -> Option<Vec<usize>> {
    while !words.at_group() {
        words.step()?;
    }
    let column = |mut item: Cursor| {
        table.position(item.name()?.as_str()).filter(|_| item.0.iter().all(|rest| matches!(rest.token, Token::Word(_))))
    };
    words.group()?.items().into_iter().map(column).collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [TokenWithSpan]);

impl<'a> Cursor<'a> {
    fn starts(&self, words: &[&str]) -> bool {
        let is = |(token, word): (&TokenWithSpan, &&str)| match &token.token {
            Token::Word(found) => found.quote_style.is_none() && found.value.eq_ignore_ascii_case(word),
            _ => false,
        };
        self.0.len() >= words.len() && self.0.iter().zip(words).all(is)
    }

    fn eat(&mut self, words: &[&str]) -> bool {
        let found = self.starts(words);
        if found {
            self.0 = &self.0[words.len()..];
        }
        found
    }

    fn at_group(&self) -> bool {
        self.0.first().is_some_and(|token| token.token == Token::LParen)
    }

    /// Moves past one token, or one whole group.
    fn step(&mut self) -> Option<()> {
        if self.at_group() {
            return self.group().map(drop);
        }
        self.0 = self.0.get(1..)?;
        Some(())
    }

    fn skip_past(&mut self, words: &[&str]) -> bool {
        while !self.eat(words) {
            if self.step().is_none() {
                return false;
            }
        }
        true
    }

    /// Whether the words occur outside parentheses.
    fn has(mut self, words: &[&str]) -> bool {
        self.skip_past(words)
    }

    fn is_enforced(self) -> bool {
        !self.has(&["not", "enforced"]) && !self.has(&["disable"])
    }

    fn group(&mut self) -> Option<Cursor<'a>> {
        let mut depth = 0;
        let close = self.0.iter().position(|token| {
            depth += i32::from(token.token == Token::LParen) - i32::from(token.token == Token::RParen);
            depth == 0
        })?;
        let inside = self.0.get(1..close)?;
        self.0 = &self.0[close + 1..];
        Some(Cursor(inside))
    }

    /// The parts between commas, apart from those in parentheses or in a type such as `map<a, b>`.
    fn items(self) -> Vec<Cursor<'a>> {
        let (mut parentheses, mut angles) = (0, 0);
        let parts = self.0.split(|token| {
            match token.token {
                Token::LParen => parentheses += 1,
                Token::RParen => parentheses -= 1,
                Token::Lt if parentheses == 0 => angles += 1,
                Token::Gt if parentheses == 0 => angles -= 1,
                Token::ShiftRight if parentheses == 0 => angles -= 2,
                _ => {}
            }
            token.token == Token::Comma && parentheses == 0 && angles <= 0
        });
        parts.filter(|part| !part.is_empty()).map(Cursor).collect()
    }

    fn name(&mut self) -> Option<Name> {
        let name = match &self.0.first()?.token {
            Token::Word(word) if word.quote_style.is_none() => Name::new(&word.value),
            Token::Word(word) => Name::quoted(&word.value),
            Token::DoubleQuotedString(text) | Token::SingleQuotedString(text) => Name::quoted(text),
            _ => return None,
        };
        self.0 = &self.0[1..];
        Some(name)
    }

    fn path(&mut self) -> Option<Vec<Name>> {
        let mut path = Vec::new();
        loop {
            let in_backticks = matches!(&self.0.first()?.token, Token::Word(word) if word.quote_style == Some('`'));
            let name = self.name()?;
            if in_backticks {
                path.extend(name.as_str().split('.').map(Name::quoted))
            } else {
                path.push(name)
            }
            if self.0.first().is_none_or(|next| next.token != Token::Period) {
                return Some(path);
            }
            self.0 = &self.0[1..];
        }
    }

    /// Passes modifiers such as OR REPLACE and TEMPORARY. Returns the kind of object, and whether it is UNIQUE.
    fn object_kind(&mut self) -> (Option<&'static str>, bool) {
        let mut unique = false;
        while !self.0.is_empty() && !self.at_group() {
            unique |= self.starts(&["unique"]);
            let kinds = ["table", "view", "index", "function", "procedure", "trigger", "type", "publication", "policy"];
            if let Some(kind) = kinds.into_iter().find(|kind| self.eat(&[kind])) {
                let _ = self.eat(&["if", "not", "exists"]) || self.eat(&["if", "exists"]);
                return (Some(kind), unique);
            }
            self.step();
        }
        (None, false)
    }

    /// KEY and INDEX are also common column names, which a type follows.
    fn is_constraint(&self) -> bool {
        let names_a_type = self.0.get(1).is_some_and(|next| Type::parse(&next.to_string()).is_built_in());
        ["constraint", "primary", "foreign", "unique", "check", "fulltext", "spatial", "exclude", "watermark"]
            .iter()
            .any(|word| self.starts(&[word]))
            || (self.starts(&["key"]) || self.starts(&["index"]))
                && !names_a_type
                && self.0.iter().any(|token| token.token == Token::LParen)
    }

    fn column_type(mut self) -> Type {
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
        while let Some(token) = self.0.first().filter(|_| !after_type.iter().any(|word| self.starts(&[word]))) {
            match &token.token {
                Token::Word(word) => spelling.push_str(&word.value),
                other => spelling.push_str(&other.to_string()),
            }
            spelling.push(' ');
            self.0 = &self.0[1..];
        }
        Type::parse(spelling.trim_end())
    }
}
