//! The user's data files: their schemas, their rows, and what a scan of them can skip. They are only ever read.

mod csv;
mod discover;
mod lakehouse;
mod listing;
mod parquet;
mod partition;
mod rows;
mod sqlite;
mod stored;

pub use parquet::{FileReading, Pruning, Share};
pub use rows::is_long_number;
pub use stored::{Reading, Stored};

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;

use crate::catalog::{Catalog, ColumnDefinition, Name, Relation, Table};
use crate::plan::and_list;
use listing::{FileKind, name_of};
use stored::Format;

#[derive(Default)]
pub struct Data {
    /// By lower-case name. The first answers to the bare name, and any others to it with their database's.
    tables: BTreeMap<String, Vec<Stored>>,
    given: Vec<PathBuf>,
    /// An unreadable table is here until a query reads it and fails, and a doubtful one from when a query reads it.
    warnings: Mutex<BTreeSet<String>>,
}

impl Data {
    pub fn open(paths: &[PathBuf]) -> Result<Data> {
        let mut by_name: BTreeMap<String, Vec<Stored>> = BTreeMap::new();
        let mut unreadable = BTreeSet::new();
        for path in paths {
            for stored in discover::tables(path)? {
                if let Format::Unreadable(cause) = &stored.format {
                    unreadable.insert(cause.clone());
                }
                by_name.entry(stored.table.name().key()).or_default().push(stored);
            }
        }
        let tables = by_name.into_iter().map(|(name, namesakes)| (name, told_apart(namesakes))).collect();
        Ok(Data { tables, given: paths.to_vec(), warnings: Mutex::new(unreadable) })
    }

    pub fn declare(&self, catalog: &mut Catalog) {
        for stored in self.tables.values().flatten().filter(|stored| !stored.table.columns.is_empty()) {
            catalog.insert(Relation::Table(Arc::clone(&stored.table)));
        }
    }

    /// The CREATE VIEW statements of SQLite databases, each with a name to cite it by. Namesakes are left out.
    pub fn views(&self) -> impl Iterator<Item = (String, &str)> {
        self.tables.values().filter_map(|namesakes| match namesakes.as_slice() {
            [Stored { format: Format::View(sql), path, table, .. }] => {
                Some((format!("{} in {}", table.name(), path.display()), sql.as_str()))
            }
            _ => None,
        })
    }

    pub fn find(&self, table: &Table) -> Option<&Stored> {
        let (bare, qualified) = self.tables.get(&table.name().key())?.split_first()?;
        let found = qualified.iter().find(|stored| table.path.ends_with(&stored.table.path)).unwrap_or(bare);
        if let Ok(mut warnings) = self.warnings.lock() {
            match &found.format {
                Format::Unreadable(cause) => drop(warnings.remove(cause)),
                Format::Csv(layout) => warnings.extend(layout.doubts.iter().cloned()),
                Format::Parquet(dataset) => warnings.extend(dataset.left_out.iter().map(|path| {
                    format!("{} is not counted among the files of {}", path.display(), found.table.name())
                })),
                Format::Sqlite | Format::View(_) => {}
            }
        }
        Some(found)
    }

    /// What is wrong with the files, and has failed no query.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().map_or_else(|_| Vec::new(), |warnings| warnings.iter().cloned().collect())
    }

    /// Whether this file, given by its real path, holds rows of a table or says which are live.
    pub fn is_kept_in(&self, file: &Path) -> bool {
        let is_log = |folder: &Path| ["_delta_log", "metadata"].contains(&name_of(folder).as_str());
        let name = file.to_string_lossy();
        let database = ["-wal", "-shm", "-journal"].iter().find_map(|ending| name.strip_suffix(ending));
        let file = database.map_or(file, Path::new);
        let is_data = FileKind::of(file).is_ok_and(|kind| kind != FileKind::Other);
        let mut roots = self.given.iter().filter_map(|given| given.canonicalize().ok());
        let is_below = roots.any(|root| match file.strip_prefix(root) {
            Ok(rest) => is_data || rest.parent().is_some_and(is_log),
            Err(_) => false,
        });
        // A link in a folder may lead out of it.
        let is_linked = |stored: &Stored| stored.path.canonicalize().is_ok_and(|real| file.starts_with(real));
        is_below || is_data && self.tables.values().flatten().any(is_linked)
    }
}

/// Makes one table of each name. Where several have it, the bare name is refused, and each is named by its database.
fn told_apart(namesakes: Vec<Stored>) -> Vec<Stored> {
    if namesakes.len() == 1 {
        return namesakes;
    }
    // A path sorts before those below it. A file in a folder of its own name is a part of that table.
    let by_path: BTreeMap<PathBuf, Stored> = namesakes.into_iter().map(|one| (real_place(&one.path), one)).collect();
    let mut distinct: Vec<(PathBuf, Stored)> = Vec::new();
    for (path, stored) in by_path {
        let is_part = |(whole, _): &(PathBuf, Stored)| path.parent() == Some(whole) && path.is_file();
        if !distinct.last().is_some_and(is_part) {
            distinct.push((path, stored));
        }
    }
    let distinct: Vec<Stored> = distinct.into_iter().map(|(_, stored)| stored).collect();
    if distinct.len() == 1 {
        return distinct;
    }
    let mut named = vec![ambiguous(&distinct)];
    let mut by_database: BTreeMap<String, Vec<Stored>> = BTreeMap::new();
    for stored in distinct {
        by_database.entry(stored.database.key()).or_default().push(stored);
    }
    for mut same in by_database.into_values() {
        let mut stored = if same.len() == 1 { same.remove(0) } else { ambiguous(&same) };
        Arc::make_mut(&mut stored.table).path.insert(0, stored.database.clone());
        named.push(stored);
    }
    named
}

fn real_place(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// It has the columns of them all, so that a query gets as far as the refusal.
fn ambiguous(namesakes: &[Stored]) -> Stored {
    let first = &namesakes[0];
    let name: &Name = first.table.name();
    let mut seen = BTreeSet::new();
    let all_columns = namesakes.iter().flat_map(|stored| &stored.table.columns);
    let columns = all_columns.filter(|column| seen.insert(column.name.key()));
    let columns = columns.map(|column| ColumnDefinition { not_null: false, ..column.clone() }).collect();
    let paths = and_list(namesakes.iter().take(5).map(|stored| stored.path.display()));
    let is_view = |stored: &Stored| matches!(stored.format, Format::View(_));
    let remedy = if namesakes[1].database == first.database || namesakes.iter().any(is_view) {
        "give only one to --data, or rename the others".to_owned()
    } else {
        format!("name its database, as in {}.{name}, or give only one to --data", first.database)
    };
    let cause = format!("{paths} each hold a table named {name}; {remedy}");
    Stored::new(first.database.clone(), name.clone(), columns, &first.path, Format::Unreadable(cause))
}
