//! Tables and views.

use std::sync::Arc;

use super::lookup::{is_same_path, position_of};
use super::{Constraint, ConstraintKind, ForeignKey, Name, Type, Unenforced};
use crate::source::{Diagnostic, ParsedQuery};

#[derive(Clone, Debug)]
pub struct Table {
    /// The name with its qualifiers, outermost first. Never empty.
    pub path: Vec<Name>,
    pub columns: Vec<ColumnDefinition>,
    /// Sets of columns, by position, in which no two rows agree unless one is NULL. Only enforced keys are here.
    pub keys: Vec<Vec<usize>>,
    /// For a table in a database file: the leading column of each index.
    pub indexed: Vec<usize>,
    /// An undeclared table has the columns that the query mentions, then one that stands for all the rest.
    pub declared: bool,
    /// All that DDL declares, enforced or not.
    pub constraints: Vec<Constraint>,
    /// The columns that `*` leaves out.
    pub hidden: Vec<usize>,
    /// A policy may hide some rows from a query.
    pub has_row_security: bool,
    pub(super) storage: Storage,
    /// The tables that inherit its columns, partitions included.
    pub(super) children: Vec<Vec<Name>>,
}

/// What sets a table apart from the others of its engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Storage {
    #[default]
    Ordinary,
    /// Its rows come from elsewhere, and nothing checks them.
    External,
    /// Snowflake's hybrid tables, whose keys are enforced.
    Hybrid,
    /// A MySQL engine such as MyISAM.
    WithoutForeignKeys,
    /// A table whose primary key only orders its rows, as in ClickHouse.
    WithoutKeys,
    /// SQLite's WITHOUT ROWID and STRICT, under which no primary key holds NULL.
    Strict,
    /// Other tables inherit from it, and a scan reads their rows too.
    Inherited,
}

#[derive(Clone, Debug)]
pub struct ColumnDefinition {
    pub name: Name,
    pub ty: Type,
    pub not_null: bool,
    /// The n of a VARCHAR(n), where the engine refuses longer text.
    pub most_characters: Option<usize>,
}

impl ColumnDefinition {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, not_null: false, most_characters: None }
    }
}

impl Table {
    pub fn new(path: Vec<Name>, columns: Vec<ColumnDefinition>) -> Self {
        Self {
            path,
            columns,
            keys: Vec::new(),
            indexed: Vec::new(),
            declared: true,
            constraints: Vec::new(),
            hidden: Vec::new(),
            has_row_security: false,
            storage: Storage::Ordinary,
            children: Vec::new(),
        }
    }

    /// A table that no schema declares, with the columns that a query mentions.
    pub fn undeclared(path: Vec<Name>, columns: Vec<ColumnDefinition>) -> Self {
        Self { declared: false, ..Self::new(path, columns) }
    }

    /// The table as it was at other times, when its keys need not have held against the rows of today.
    pub fn in_the_past(&self) -> Self {
        Self { keys: Vec::new(), constraints: Vec::new(), ..self.clone() }
    }

    pub fn name(&self) -> &Name {
        self.path.last().expect("a table has a name")
    }

    pub fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|candidate| candidate.name.is(column))
    }

    /// Like `position`, but of two columns that differ only in case it finds the one that `name` spells.
    pub fn position_of(&self, name: &Name) -> Option<usize> {
        position_of(name, self.columns.iter().map(|column| &column.name))
    }

    /// The foreign keys that the engine enforces.
    pub fn foreign_keys(&self) -> impl Iterator<Item = &ForeignKey> {
        self.constraints.iter().filter(|constraint| constraint.is_enforced()).filter_map(Constraint::foreign_key)
    }

    /// If `key` refers to this table: the columns that it refers to, in the order of its own.
    pub fn columns_referred_to_by(&self, key: &ForeignKey) -> Option<Vec<usize>> {
        if !is_same_path(&key.parent, &self.path) {
            return None;
        }
        let columns = match key.parent_columns.as_slice() {
            [] => self.primary_key()?.to_vec(),
            names => names.iter().map(|name| self.position_of(name)).collect::<Option<_>>()?,
        };
        (columns.len() == key.columns.len()).then_some(columns)
    }

    fn primary_key(&self) -> Option<&[usize]> {
        self.constraints.iter().find_map(|constraint| match &constraint.kind {
            ConstraintKind::PrimaryKey(columns) => Some(columns.as_slice()),
            _ => None,
        })
    }

    /// If a key within these columns is declared but not relied on: why.
    pub fn why_no_key_within(&self, columns: &[usize]) -> Option<Unenforced> {
        let is_within = |constraint: &&Constraint| {
            constraint.key().is_some_and(|key| key.iter().all(|column| columns.contains(column)))
        };
        self.constraints.iter().filter(is_within).find_map(|constraint| constraint.unenforced)
    }

    /// If this column is declared NOT NULL but that is not relied on: why.
    pub fn why_nullable(&self, column: usize) -> Option<Unenforced> {
        let is_about_column = |constraint: &&Constraint| match &constraint.kind {
            ConstraintKind::NotNull(own) => *own == column,
            ConstraintKind::PrimaryKey(columns) => columns.contains(&column),
            _ => false,
        };
        self.constraints.iter().filter(is_about_column).find_map(|constraint| constraint.unenforced)
    }

    /// Works out `keys` after a change to the constraints.
    pub(super) fn settle_keys(&mut self) {
        let enforced = self.constraints.iter().filter(|constraint| constraint.is_enforced());
        self.keys = enforced.filter_map(Constraint::key).map(<[usize]>::to_vec).collect();
    }
}

#[derive(Debug)]
pub struct View {
    pub path: Vec<Name>,
    pub column_names: Vec<Name>,
    pub query: Arc<ParsedQuery>,
    /// Choices made in reading the view's file, which hold for any query that reads the view.
    pub choices: Vec<String>,
    /// For a dbt model, its id. A model that cannot be read through is still a stored table.
    pub node: Option<Arc<str>>,
}

impl View {
    /// The notice for a model whose query has this problem.
    pub fn stored_instead(name: &str, problem: &Diagnostic) -> String {
        format!("{name} is taken as a stored table, because of {}: {}.", problem.span, problem.message)
    }
}

#[derive(Clone, Debug)]
pub enum Relation {
    Table(Arc<Table>),
    View(Arc<View>),
}

impl Relation {
    pub fn path(&self) -> &[Name] {
        match self {
            Relation::Table(table) => &table.path,
            Relation::View(view) => &view.path,
        }
    }
}
