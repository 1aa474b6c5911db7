//! Tables without a schema: the columns found for them so far, and the convention that assigns bare names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::catalog::{ColumnDefinition, Name, Table, Type};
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
}

struct Entry {
    path: Vec<Name>,
    is_table: bool,
    columns: Vec<(Name, Basis)>,
}

#[derive(Default)]
pub struct Undeclared {
    entries: Vec<Entry>,
    by_path: FxHashMap<Vec<String>, usize>,
    /// This pass's view of the entries. It does not change within a pass.
    tables: FxHashMap<usize, Arc<Table>>,
    /// This pass's names with no known owner, under the list of tables that could have them.
    unowned: Vec<(String, Vec<Name>)>,
    /// Convention waits until a first pass has gathered all the evidence.
    pub follows_convention: bool,
    needs_another_pass: bool,
}

impl Undeclared {
    fn entry(&mut self, path: &[Name]) -> usize {
        *self.by_path.entry(path.iter().map(Name::key).collect()).or_insert_with(|| {
            self.entries.push(Entry { path: path.to_vec(), is_table: false, columns: Vec::new() });
            self.entries.len() - 1
        })
    }

    /// The table as known so far. `is_table` is false for the result of an opaque operator.
    pub fn table(&mut self, path: &[Name], is_table: bool) -> Arc<Table> {
        let at = self.entry(path);
        self.entries[at].is_table |= is_table;
        let table = self.tables.entry(at).or_insert_with(|| {
            let names = self.entries[at].columns.iter().map(|(name, _)| name.clone()).chain([Name::new("*")]);
            let columns = names.map(|name| ColumnDefinition { name, ty: Type::Unknown, not_null: false }).collect();
            Arc::new(Table::undeclared(path.to_vec(), columns))
        });
        Arc::clone(table)
    }

    pub fn discover(&mut self, path: &[Name], name: &Name, basis: Basis) {
        let at = self.entry(path);
        let columns = &mut self.entries[at].columns;
        if columns.iter().all(|(known, _)| known != name) {
            columns.push((name.clone(), basis));
            self.needs_another_pass = true;
        }
    }

    pub fn leave_unowned(&mut self, name: &Name, tables: String) {
        match self.unowned.iter_mut().find(|(own, _)| *own == tables) {
            Some((_, names)) => names.extend((!names.contains(name)).then(|| name.clone())),
            None => self.unowned.push((tables, vec![name.clone()])),
        }
    }

    /// Leaves a name for the passes that follow convention.
    pub fn postpone(&mut self) {
        self.needs_another_pass = true;
    }

    /// Whether another pass is needed.
    pub fn finish_pass(&mut self) -> bool {
        self.tables.clear();
        self.follows_convention = true;
        if self.needs_another_pass {
            self.unowned.clear();
        }
        std::mem::take(&mut self.needs_another_pass)
    }

    pub fn assumptions(&self) -> Vec<String> {
        let tables = || self.entries.iter().filter(|entry| entry.is_table);
        let names: Vec<&Name> = tables().filter_map(|entry| entry.path.last()).collect();
        let mut assumptions = Vec::new();
        if !names.is_empty() {
            let list = and_list(names);
            assumptions.push(format!("no schema for {list}: any column may be NULL, and joined columns have one type"));
        }
        for (basis, reason) in [(Basis::Prefix, "going by the prefix"), (Basis::Innermost, "not to an enclosing query")]
        {
            for entry in tables() {
                let columns: Vec<_> =
                    entry.columns.iter().filter(|(_, own)| *own == basis).map(|(name, _)| name).collect();
                if let (Some(table), false) = (entry.path.last(), columns.is_empty()) {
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

/// The table that a name's prefix points to: `ss_` to `store_sales`, `ps_` to `partsupp`.
pub fn owner_by_prefix<'a>(column: &Name, tables: &[&'a Name]) -> Option<&'a Name> {
    let column = column.key();
    let prefix = column.split_once('_')?.0;
    let by_initials = |table: &str| table.split('_').filter_map(|word| word.chars().next()).eq(prefix.chars());
    let by_letters = |table: &str| {
        let mut letters = table.chars();
        table.chars().next() == prefix.chars().next()
            && prefix.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let matching =
        |test: &dyn Fn(&str) -> bool| tables.iter().copied().filter(|table| test(&table.key())).collect::<Vec<_>>();
    let mut candidates = matching(&by_initials);
    if candidates.is_empty() {
        candidates = matching(&by_letters);
    }
    candidates.iter().copied().find(|table| candidates.iter().all(|other| other.key().starts_with(&table.key())))
}
