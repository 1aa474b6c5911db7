//! What is known of each table and view.

mod ddl;
mod name;
mod types;
mod value;

pub use name::Name;
pub use types::{Answer, Candidates, Family, Structure, Type};
pub use value::Value;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::ParsedQuery;

#[derive(Clone, Debug)]
pub struct Table {
    /// The name with its qualifiers, outermost first. Never empty.
    pub path: Vec<Name>,
    pub columns: Vec<ColumnDefinition>,
    /// Sets of columns, by position, in which no two rows agree unless one is NULL.
    pub keys: Vec<Vec<usize>>,
    /// The leading column of each index.
    pub indexed: Vec<usize>,
    /// An undeclared table has the columns that the query mentions, then one that stands for all the rest.
    pub declared: bool,
}

#[derive(Clone, Debug)]
pub struct ColumnDefinition {
    pub name: Name,
    pub ty: Type,
    pub not_null: bool,
}

impl Table {
    pub fn new(path: Vec<Name>, columns: Vec<ColumnDefinition>) -> Self {
        Self { path, columns, keys: Vec::new(), indexed: Vec::new(), declared: true }
    }

    pub fn name(&self) -> &Name {
        self.path.last().expect("a table has a name")
    }

    pub fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|candidate| candidate.name.is(column))
    }
}

#[derive(Debug)]
pub struct View {
    pub path: Vec<Name>,
    pub column_names: Vec<Name>,
    pub query: Arc<ParsedQuery>,
    /// Choices made in reading the view's file, which hold for any query that reads the view.
    pub choices: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Relation {
    Table(Arc<Table>),
    View(Arc<View>),
}

impl Relation {
    fn path(&self) -> &[Name] {
        match self {
            Relation::Table(table) => &table.path,
            Relation::View(view) => &view.path,
        }
    }
}

/// Tables and views by name.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    by_last_name: FxHashMap<String, Vec<Relation>>,
}

impl Catalog {
    /// `shop.orders` finds `orders` and the other way round, but not `archive.orders`.
    pub fn find(&self, path: &[Name]) -> Option<&Relation> {
        let candidates = self.by_last_name.get(&path.last()?.key())?;
        let agrees = |relation: &&Relation| relation.path().iter().rev().zip(path.iter().rev()).all(|(a, b)| a == b);
        candidates.iter().find(|relation| relation.path() == path).or_else(|| candidates.iter().rfind(agrees))
    }

    /// Those with this lower-case name, under any qualifiers.
    pub fn all_named(&self, name: &str) -> &[Relation] {
        self.by_last_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn insert(&mut self, relation: Relation) {
        let Some(name) = relation.path().last() else { return };
        let same_name = self.by_last_name.entry(name.key()).or_default();
        same_name.retain(|other| other.path() != relation.path());
        same_name.push(relation);
    }

    fn remove(&mut self, path: &[Name]) {
        let Some(found) = self.find(path).map(|relation| relation.path().to_vec()) else { return };
        if let Some(same_name) = path.last().and_then(|name| self.by_last_name.get_mut(&name.key())) {
            same_name.retain(|other| other.path() != found);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let mut names: Vec<_> =
            self.by_last_name.values().flatten().filter_map(|one| one.path().last()).map(Name::as_str).collect();
        names.sort_unstable();
        names.into_iter()
    }
}
