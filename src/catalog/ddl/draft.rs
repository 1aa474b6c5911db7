//! A table while one statement creates or changes it.

use super::origin::Origin;
use crate::catalog::lookup::{best_matches, is_same_path};
use crate::catalog::table::Storage;
use crate::catalog::{Catalog, Constraint, ConstraintKind, Layout, Name, Relation, Structure, Table, Type, Unenforced};
use crate::dialect::Dialect;

pub struct Draft<'a> {
    /// It is undeclared, with no columns, when only its layouts are known.
    pub table: Table,
    /// Those that DDL declares.
    pub layouts: Vec<Layout>,
    pub catalog: &'a Catalog,
    pub origin: Origin<'a>,
    /// The collation of text columns that name none.
    pub default_collation: Option<Name>,
    /// The columns whose type is spelled INTEGER. In SQLite, such a primary key is the row's id, and never NULL.
    pub row_id_candidates: Vec<Name>,
    /// How many columns came from parent tables. A column of the same name is merged with one of those.
    pub inherited_columns: usize,
    /// The names that the statement has dropped or changed.
    pub lost_columns: Vec<Name>,
}

impl<'a> Draft<'a> {
    pub fn new(table: Table, catalog: &'a Catalog, origin: Origin<'a>) -> Self {
        Self {
            table,
            layouts: Vec::new(),
            catalog,
            origin,
            default_collation: None,
            row_id_candidates: Vec::new(),
            inherited_columns: 0,
            lost_columns: Vec::new(),
        }
    }

    /// The table of this name as it stands.
    pub fn of_existing(path: &[Name], catalog: &'a Catalog, origin: Origin<'a>) -> Self {
        let table = match catalog.table(path) {
            Some(table) => Table::clone(table),
            None => Table::undeclared(catalog.placed(path.to_vec()), Vec::new()),
        };
        let layouts = catalog.layouts(path).into_iter().filter(|layout| layout.dialect.is_some()).cloned().collect();
        Self { layouts, ..Self::new(table, catalog, origin) }
    }

    pub fn dialect(&self) -> Dialect {
        self.origin.dialect
    }

    /// The type that the script has declared under this name.
    pub fn declared_type(&self, path: &[Name]) -> Option<Type> {
        let types = best_matches(path, &self.catalog.search_path, self.catalog.types.at(path), |ty| &ty.path);
        types.last().map(|declared| declared.ty)
    }

    /// The full path of the table that a foreign key names. It may be declared later, in this table's own schema.
    pub fn parent_path(&self, written: Vec<Name>) -> Vec<Name> {
        let mut beside = self.table.path[..self.table.path.len().saturating_sub(written.len())].to_vec();
        beside.extend(written.iter().cloned());
        let looks_beside_first = matches!(self.dialect(), Dialect::MySql | Dialect::Sqlite | Dialect::DuckDb);
        if is_same_path(&beside, &self.table.path) || looks_beside_first && beside.len() > written.len() {
            return beside;
        }
        match self.catalog.find(&written) {
            Some(relation) => relation.path().to_vec(),
            None => beside,
        }
    }

    /// Adds a constraint, which is unenforced if the statement says so, or the engine or the kind of table makes it so.
    pub fn add_constraint(&mut self, mut constraint: Constraint) {
        self.name_as_postgres_does(&mut constraint, "key");
        self.add_named_constraint(constraint);
    }

    /// As `add_constraint`, but one that has no name stays so.
    pub fn add_named_constraint(&mut self, mut constraint: Constraint) {
        let as_written = constraint.unenforced;
        constraint.unenforced = as_written.or_else(|| self.never_checks(&constraint.kind));
        match &constraint.kind {
            ConstraintKind::NotNull(column) if constraint.is_enforced() => return self.forbid_null(*column),
            ConstraintKind::PrimaryKey(columns) if self.primary_key_forbids_null(columns, as_written) => {
                columns.iter().for_each(|&column| self.forbid_null(column));
            }
            _ => {}
        }
        self.table.constraints.push(constraint);
    }

    /// The engine names a constraint when it is made, and the name stays when the table or its columns get others.
    pub fn name_as_postgres_does(&self, constraint: &mut Constraint, unique_suffix: &str) {
        if constraint.name.is_none() && self.dialect() == Dialect::Postgres {
            constraint.name =
                self.name_in_postgres(&constraint.kind, unique_suffix).filter(|name| !self.has_named(name));
        }
    }

    /// `None` where we do not know it: a name that is too long is cut short, and a CHECK's depends on what it reads.
    pub fn name_in_postgres(&self, kind: &ConstraintKind, unique_suffix: &str) -> Option<Name> {
        const LONGEST_NAME: usize = 63;
        let (columns, suffix) = match kind {
            ConstraintKind::PrimaryKey(_) => (&[][..], "pkey"),
            ConstraintKind::Unique(columns) => (columns.as_slice(), unique_suffix),
            ConstraintKind::ForeignKey(key) => (key.columns.as_slice(), "fkey"),
            ConstraintKind::Check(_) | ConstraintKind::NotNull(_) => return None,
        };
        let mut parts = vec![self.table.name().as_str()];
        parts.extend(columns.iter().map(|&at| self.table.columns[at].name.as_str()));
        parts.push(suffix);
        Some(parts.join("_")).filter(|name| name.len() <= LONGEST_NAME).map(|name| Name::new(&name))
    }

    fn forbid_null(&mut self, column: usize) {
        let column = &mut self.table.columns[column];
        // IS NULL is true of a composite whose fields are all NULL, which NOT NULL lets in.
        column.not_null = !matches!(column.ty, Type::Named(_, Structure::Row));
    }

    pub fn allow_null(&mut self, column: usize) {
        self.table.columns[column].not_null = false;
        self.table.constraints.retain(|old| !matches!(old.kind, ConstraintKind::NotNull(own) if own == column));
    }

    pub fn never_checks(&self, kind: &ConstraintKind) -> Option<Unenforced> {
        let dialect = self.dialect();
        let (by_engine, by_storage) = match kind {
            ConstraintKind::PrimaryKey(_) | ConstraintKind::Unique(_) => {
                (dialect.enforces_keys(), self.table.storage != Storage::WithoutKeys)
            }
            ConstraintKind::ForeignKey(_) => (
                dialect.enforces_foreign_keys(),
                !matches!(self.table.storage, Storage::WithoutKeys | Storage::WithoutForeignKeys),
            ),
            ConstraintKind::Check(_) => (dialect.enforces_checks(), true),
            ConstraintKind::NotNull(_) => (true, true),
        };
        let spans_tables = matches!(kind, ConstraintKind::Check(_) | ConstraintKind::NotNull(_));
        if !by_engine && self.table.storage != Storage::Hybrid {
            Some(Unenforced::ByEngine(dialect))
        } else if !by_storage || self.table.storage == Storage::External {
            Some(Unenforced::ByStorage)
        } else if self.table.storage == Storage::Inherited && !spans_tables {
            Some(Unenforced::ChildTables)
        } else {
            None
        }
    }

    fn primary_key_forbids_null(&self, columns: &[usize], as_written: Option<Unenforced>) -> bool {
        if as_written.is_some_and(|reason| reason != Unenforced::Deferrable) {
            return false;
        }
        match self.table.storage {
            Storage::External | Storage::WithoutKeys => false,
            Storage::Hybrid | Storage::Strict => true,
            _ if self.dialect() == Dialect::Sqlite => {
                matches!(columns, [only] if self.row_id_candidates.contains(&self.table.columns[*only].name))
            }
            _ => self.dialect().primary_key_forbids_null(),
        }
    }

    pub fn finish(mut self) -> (Table, Vec<Layout>) {
        if !self.table.declared {
            self.table = Table::undeclared(self.table.path, Vec::new());
        }
        self.table.settle_keys();
        (self.table, self.layouts)
    }
}

impl Catalog {
    /// Where an object of this name is created.
    pub(super) fn placed(&self, mut path: Vec<Name>) -> Vec<Name> {
        if let ([_], Some(schema)) = (path.as_slice(), self.search_path.first()) {
            path.insert(0, schema.clone());
        }
        path
    }

    /// Puts a finished draft in the catalog.
    pub(super) fn store(&mut self, (table, layouts): (Table, Vec<Layout>)) {
        let path = table.path.clone();
        let note_owner = |owners: &mut Vec<Vec<Name>>| {
            if !owners.iter().any(|owner| is_same_path(owner, &path)) {
                owners.push(path.clone());
            }
        };
        let keys = table.constraints.iter().filter(|constraint| constraint.key().is_some());
        let index_names = keys.map(|key| &key.name).chain(layouts.iter().map(|layout| &layout.name));
        for name in index_names.flatten() {
            self.index_owners.change_at(std::slice::from_ref(name), note_owner);
        }
        for key in table.constraints.iter().filter_map(Constraint::foreign_key) {
            self.referrers.change_at(&key.parent, note_owner);
        }
        self.change_layouts(&path, |stored| {
            stored.retain(|layout| layout.dialect.is_none());
            stored.extend(layouts);
        });
        if table.declared {
            self.insert(Relation::Table(table.into()));
        } else if self.table(&path).is_some() {
            self.take(&path);
        }
    }

    /// Changes the declared table that has this path.
    pub(super) fn change_table(&mut self, path: &[Name], change: impl FnOnce(&mut Table)) {
        let Some(table) = self.table(path).filter(|table| is_same_path(&table.path, path)) else { return };
        let mut table = Table::clone(table);
        change(&mut table);
        table.settle_keys();
        self.insert(Relation::Table(table.into()));
    }

    /// Changes the constraints of each table that may have a foreign key to `parent`.
    pub(super) fn change_referrers(&mut self, parent: &[Name], change: impl Fn(&mut Vec<Constraint>)) {
        for child in self.referrers.at(parent).to_vec() {
            self.change_table(&child, |table| change(&mut table.constraints));
        }
    }
}
