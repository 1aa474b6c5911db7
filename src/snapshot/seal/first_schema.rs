//! The schema in a seal of format 1, which is what the first release made of the DDL.
//!
//! This reader is that release's, slips included. Nothing plans with it, and mending it would break stored seals.

use std::sync::Arc;

use rpds::HashTrieMapSync;
use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use super::digest::Digest;
use super::first_table::{Table, add_column, add_constraint, alter, is_constraint, key_columns};
use crate::catalog::Name;
use crate::planner::Definition;
use crate::source::{ParsedQuery, Tokens};

#[derive(Clone, Default)]
pub struct FirstSchema {
    by_last_name: HashTrieMapSync<String, Vec<Relation>>,
}

#[derive(Clone)]
enum Relation {
    Table(Table),
    View(Vec<Name>, Arc<ParsedQuery>),
}

impl Relation {
    fn path(&self) -> &[Name] {
        match self {
            Relation::Table(table) => &table.path,
            Relation::View(path, _) => path,
        }
    }
}

impl FirstSchema {
    pub fn read(&mut self, definition: &Definition) {
        match definition {
            Definition::Statement(tokens) => drop(self.apply(tokens)),
            Definition::Query { target, query } => self.define(&target.header, query),
            Definition::Model { name, query } => self.insert(Relation::View(vec![name.clone()], Arc::clone(query))),
        }
    }

    /// Adds the tables of this name, and gives the queries of such views.
    pub fn add_to(&self, digest: &mut Digest, name: &str) -> Vec<Arc<ParsedQuery>> {
        let mut views = Vec::new();
        for relation in self.by_last_name.get(name).into_iter().flatten() {
            match relation {
                Relation::Table(table) => table.add_to(digest),
                Relation::View(_, query) => views.push(Arc::clone(query)),
            }
        }
        views
    }

    fn find(&self, path: &[Name]) -> Option<&Relation> {
        let candidates = self.by_last_name.get(&path.last()?.key())?;
        let agrees = |relation: &&Relation| relation.path().iter().rev().zip(path.iter().rev()).all(|(a, b)| a == b);
        candidates.iter().find(|relation| relation.path() == path).or_else(|| candidates.iter().rfind(agrees))
    }

    fn table(&self, path: &[Name]) -> Option<Table> {
        match self.find(path)? {
            Relation::Table(table) => Some(table.clone()),
            Relation::View(..) => None,
        }
    }

    /// Puts `relation`, if there is one, in place of whatever has just this path.
    fn replace(&mut self, path: &[Name], relation: Option<Relation>) {
        let Some(key) = path.last().map(Name::key) else { return };
        let mut same_name = self.by_last_name.get(&key).cloned().unwrap_or_default();
        same_name.retain(|other| other.path() != path);
        same_name.extend(relation);
        self.by_last_name.insert_mut(key, same_name);
    }

    fn insert(&mut self, relation: Relation) {
        let path = relation.path().to_vec();
        self.replace(&path, Some(relation));
    }

    fn remove(&mut self, path: &[Name]) {
        if let Some(found) = self.find(path).map(|relation| relation.path().to_vec()) {
            self.replace(&found, None);
        }
    }

    /// `None` where it gave up on the statement.
    fn apply(&mut self, statement: &Tokens) -> Option<()> {
        let mut words = Cursor(&statement.list);
        let verb = words.name()?.key();
        let (kind, unique) = words.object_kind();
        match (verb.as_str(), kind?) {
            ("create", "table") => self.create_table(words),
            ("create", "index") => self.create_index(words, unique),
            ("alter", "table") => self.alter_table(words),
            ("drop", "table" | "view") => {
                words.items().into_iter().filter_map(|mut item| item.path()).for_each(|path| self.remove(&path));
                Some(())
            }
            _ => None,
        }
    }

    fn define(&mut self, header: &Tokens, query: &Arc<ParsedQuery>) {
        let mut words = Cursor(header.list.get(1..).unwrap_or_default());
        let is_stored = words.has(&["materialized"]);
        let (kind, _) = words.object_kind();
        let Some(path) = words.path() else { return };
        match kind {
            Some("view") if !is_stored => self.insert(Relation::View(path, Arc::clone(query))),
            Some("view" | "table") => self.remove(&path),
            _ => {}
        }
    }

    fn create_table(&mut self, mut words: Cursor) -> Option<()> {
        let path = words.path()?;
        if !words.at_group() || words.has(&["inherits"]) {
            let model = words.eat(&["like"]).then(|| words.path()).flatten().and_then(|model| self.table(&model));
            match model {
                Some(model) => self.insert(Relation::Table(Table::new(path, model.columns))),
                None => self.remove(&path),
            }
            return Some(());
        }
        let mut table = Table::new(path, Vec::new());
        let (constraints, mut columns): (Vec<_>, Vec<_>) = words.group()?.items().into_iter().partition(is_constraint);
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
        self.insert(Relation::Table(table));
        Some(())
    }

    fn create_index(&mut self, mut words: Cursor, unique: bool) -> Option<()> {
        words.skip_past(&["on"]);
        words.eat(&["only"]);
        let mut table = self.table(&words.path()?)?;
        let columns = key_columns(&table, &mut words)?;
        if unique && !words.has(&["where"]) {
            table.keys.push(columns);
        }
        self.insert(Relation::Table(table));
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
        self.insert(Relation::Table(table));
        Some(())
    }
}
