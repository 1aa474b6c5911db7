//! Tables without a schema: the columns found for them so far, and why each is taken to be theirs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::additions::Additions;
use super::prefixes::{Prefixes, Sighting};
use crate::catalog::{ColumnDefinition, Name, Table, Type};
use crate::dialect::Dialect;
use crate::plan::and_list;

/// Why a column is taken to belong to a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// It is qualified with the table, or no other table could have it.
    Evidence,
    /// Its prefix matches the table's name.
    Prefix,
    /// An enclosing query could have it too, and the innermost comes first.
    Innermost,
    /// It could also be a field of the structs that an UNNEST gives.
    NotAField,
    /// It stands before a dot, and no table has that name.
    Struct,
    /// Several tables could have it, and one had to be picked.
    First,
}

struct Entry {
    path: Vec<Name>,
    is_table: bool,
    columns: Vec<(Name, Basis)>,
    /// Positions in `columns`. Names that differ only in case share a key.
    by_name: FxHashMap<Name, Vec<usize>>,
}

#[derive(Default)]
pub struct Undeclared {
    entries: Vec<Entry>,
    by_path: FxHashMap<Vec<Name>, usize>,
    /// This pass's view of the entries. It does not change within a pass.
    tables: FxHashMap<usize, Arc<Table>>,
    /// Each bare name whose owner was not plain, with every set of entries among which it was met.
    sightings: FxHashMap<Name, FxHashSet<Vec<usize>>>,
    /// This pass's names with no known owner, under the list of tables that could have them.
    unowned: Vec<(String, Vec<Name>)>,
    listed_unowned: FxHashSet<(String, Name)>,
    /// Names that the statement compares with a namesake, so that two tables have them.
    repeated: FxHashSet<Name>,
    /// Guesses wait until a first pass has gathered all the evidence.
    prefixes: Option<Prefixes>,
    needs_another_pass: bool,
    /// No name may be left without an owner.
    pub owns_every_name: bool,
    pub additions: Additions,
}

impl Undeclared {
    pub fn owning_every_name() -> Self {
        Self { owns_every_name: true, ..Self::default() }
    }

    fn entry(&mut self, path: &[Name]) -> usize {
        if let Some(&known) = self.by_path.get(path) {
            return known;
        }
        self.by_path.insert(path.to_vec(), self.entries.len());
        let entry = Entry { path: path.to_vec(), is_table: false, columns: Vec::new(), by_name: FxHashMap::default() };
        self.entries.push(entry);
        self.entries.len() - 1
    }

    /// The table as known so far. `is_table` is false for the result of an opaque operator.
    pub fn table(&mut self, path: &[Name], is_table: bool) -> Arc<Table> {
        let at = self.entry(path);
        self.entries[at].is_table |= is_table;
        let table = self.tables.entry(at).or_insert_with(|| {
            let names = self.entries[at].columns.iter().map(|(name, _)| name.clone()).chain([Name::new("*")]);
            let columns = names.map(|name| ColumnDefinition::new(name, Type::Unknown)).collect();
            Arc::new(Table::undeclared(path.to_vec(), columns))
        });
        Arc::clone(table)
    }

    pub fn is_table(&self, path: &[Name]) -> bool {
        self.by_path.get(path).is_some_and(|&at| self.entries[at].is_table)
    }

    pub fn discover(&mut self, path: &[Name], name: &Name, basis: Basis, dialect: Dialect) {
        let at = self.entry(path);
        let Entry { columns, by_name, .. } = &mut self.entries[at];
        let namesakes = by_name.entry(name.clone()).or_default();
        if !namesakes.iter().any(|&known| name.may_denote(&columns[known].0, dialect)) {
            namesakes.push(columns.len());
            columns.push((name.clone(), basis));
            self.needs_another_pass = true;
        }
    }

    /// Notes that one of these tables, or of an enclosing query's, has the name.
    pub fn note_sighting(&mut self, name: &Name, paths: &[&[Name]]) {
        let entries = paths.iter().map(|path| self.entry(path)).collect();
        self.sightings.entry(name.clone()).or_default().insert(entries);
    }

    /// Whether the statement has shown that one of these tables has the name.
    pub fn was_sighted_among(&self, name: &Name, paths: &[&[Name]]) -> bool {
        let is_among = |&entry: &usize| paths.contains(&self.entries[entry].path.as_slice());
        self.sightings.get(name).is_some_and(|sets| sets.iter().any(|entries| entries.iter().all(is_among)))
    }

    pub fn note_repeated(&mut self, name: Name) {
        self.repeated.insert(name);
    }

    pub fn leave_unowned(&mut self, name: &Name, tables: String) {
        if !self.listed_unowned.insert((tables.clone(), name.clone())) {
            return;
        }
        match self.unowned.iter_mut().find(|(own, _)| *own == tables) {
            Some((_, names)) => names.push(name.clone()),
            None => self.unowned.push((tables, vec![name.clone()])),
        }
    }

    /// Whether it is too early to guess, in which case another pass will come.
    pub fn postpones_guesses(&mut self) -> bool {
        self.needs_another_pass |= self.prefixes.is_none();
        self.prefixes.is_none()
    }

    /// The lower-case name of the table that the name's prefix points to.
    pub fn owner_by_prefix(&self, name: &Name) -> Option<&str> {
        if self.repeated.contains(name) {
            return None;
        }
        self.prefixes.as_ref()?.owner(&name.key())
    }

    /// Whether another pass is needed.
    pub fn finish_pass(&mut self) -> bool {
        let needs_another = std::mem::take(&mut self.needs_another_pass) | self.additions.finish_pass();
        if needs_another {
            self.tables.clear();
            self.unowned.clear();
            self.listed_unowned.clear();
            self.prefixes = Some(self.survey_prefixes());
        }
        needs_another
    }

    fn stored_tables(&self) -> impl Iterator<Item = (&Name, &Entry)> {
        self.entries.iter().filter(|entry| entry.is_table).filter_map(|entry| Some((entry.path.last()?, entry)))
    }

    fn survey_prefixes(&self) -> Prefixes {
        let mut columns: Vec<(String, Option<String>)> = Vec::new();
        let mut is_placed = FxHashSet::default();
        for (table, entry) in self.stored_tables() {
            for (name, _) in entry.columns.iter().filter(|(_, basis)| *basis == Basis::Evidence) {
                columns.push((name.key(), Some(table.key())));
                is_placed.insert(name);
            }
        }
        columns.extend(self.sightings.keys().filter(|name| !is_placed.contains(name)).map(|name| (name.key(), None)));
        let sightings: Vec<Sighting> =
            columns.iter().map(|(column, table)| Sighting { column, table: table.as_deref() }).collect();
        let tables: Vec<String> = self.stored_tables().map(|(table, _)| table.key()).collect();
        Prefixes::of(&sightings, &tables.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub fn assumptions(&self) -> Vec<String> {
        let mut assumptions = Vec::new();
        let names: Vec<&Name> = self.stored_tables().map(|(table, _)| table).collect();
        if !names.is_empty() {
            let list = and_list(names);
            assumptions.push(format!("no schema for {list}: any column may be NULL, and joined columns have one type"));
        }
        let guesses = [
            (Basis::Prefix, "going by the prefix"),
            (Basis::Innermost, "not to an enclosing query"),
            (Basis::NotAField, "not to the elements that UNNEST gives"),
            (Basis::Struct, "as a struct, since no table has that name"),
            (Basis::First, "as the first of several tables that could have it (qualify it, or give --schema)"),
        ];
        for (basis, reason) in guesses {
            for (table, entry) in self.stored_tables() {
                let columns: Vec<_> =
                    entry.columns.iter().filter(|(_, own)| *own == basis).map(|(name, _)| name).collect();
                if !columns.is_empty() {
                    let verb = if columns.len() == 1 { "belongs" } else { "belong" };
                    assumptions.push(format!("{} {verb} to {table}, {reason}", and_list(columns)));
                }
            }
        }
        assumptions.extend(self.unowned.iter().map(|(tables, names)| {
            let each = if names.len() == 1 { "it" } else { "each" };
            format!("{} may belong to any of {tables}, so {each} counts as reading them all", and_list(names))
        }));
        assumptions
    }
}
