//! The user's data files: their schemas, their rows, and what a scan of them can skip. They are only ever read.

mod csv;
mod discover;
mod parquet;
mod sqlite;

pub use parquet::{FileReading, Pruning, Share};

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::catalog::{Catalog, Name, Relation, Table, Type, Value};
use crate::plan::{Conjunct, Op, Scan, and_list};

/// Takes each row that is read.
type RowSink<'a> = dyn FnMut(&[Value]) -> Result<()> + 'a;

#[derive(Default)]
pub struct Data {
    /// Of two with one name, the first counts.
    tables: Vec<Stored>,
}

pub struct Stored {
    table: Arc<Table>,
    path: PathBuf,
    format: Format,
}

enum Format {
    Parquet(parquet::Dataset),
    Csv(csv::Layout),
    Sqlite,
}

/// What a scan reads from storage.
pub enum Reading {
    Parquet(Pruning),
    /// What a row store does in place of skipping.
    RowStore(String),
}

impl Data {
    pub fn open(paths: &[PathBuf]) -> Result<Data> {
        let mut tables = Vec::new();
        paths.iter().try_for_each(|path| discover::tables(path, &mut tables))?;
        Ok(Data { tables })
    }

    pub fn declare(&self, catalog: &mut Catalog) {
        self.tables.iter().rev().for_each(|stored| catalog.insert(Relation::Table(Arc::clone(&stored.table))));
    }

    pub fn find(&self, table: &Table) -> Option<&Stored> {
        self.tables.iter().find(|stored| stored.table.name() == table.name())
    }
}

impl Stored {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_guessed_types(&self) -> bool {
        matches!(self.format, Format::Csv(_))
    }

    /// The number of rows, if it can be had without reading them.
    pub fn known_row_count(&self) -> Option<u64> {
        if let Format::Parquet(dataset) = &self.format { Some(dataset.row_count()) } else { None }
    }

    pub fn read_rows(&self, columns: &[(Name, Type)], sink: &mut RowSink) -> Result<()> {
        let position = |(name, _): &(Name, Type)| {
            self.table.position(name.as_str()).with_context(|| format!("{} has no column {name}", self.path.display()))
        };
        let positions = columns.iter().map(position).collect::<Result<Vec<usize>>>()?;
        let mut convert = |row: &[Value]| {
            let converted = row.iter().zip(columns).map(|(value, (name, ty))| {
                // SQLite lets a column hold values of any type.
                let kept = matches!(self.format, Format::Sqlite).then(|| value.clone());
                value
                    .converted(*ty)
                    .or(kept)
                    .with_context(|| format!("{} has `{value}` in the {ty} column {name}", self.path.display()))
            });
            sink(&converted.collect::<Result<Vec<Value>>>()?)
        };
        match &self.format {
            Format::Parquet(dataset) => dataset.read_rows(columns, &mut convert),
            Format::Csv(layout) => layout.read_rows(&self.path, &positions, columns, &mut convert),
            Format::Sqlite => sqlite::read_rows(&self.path, &self.table, &positions, &mut convert),
        }
    }

    pub fn reading(&self, scan: &Scan) -> Result<Reading> {
        let drops = if scan.filters.is_empty() {
            String::new()
        } else {
            format!(" Rows that fail {} are dropped at once.", and_list(&scan.filters))
        };
        let indexed = scan.filters.iter().find_map(|filter| Some((filter, self.indexed_column(scan, filter)?)));
        Ok(match (&self.format, indexed) {
            (Format::Parquet(dataset), _) => Reading::Parquet(dataset.prune(scan)?),
            (Format::Csv(_), _) => Reading::RowStore(format!(
                "A CSV file has no index and no statistics, so every row is read whole.{drops}"
            )),
            (Format::Sqlite, Some((filter, column))) => Reading::RowStore(format!(
                "SQLite stores whole rows. Its index on {column} can serve {filter}, so only the rows that pass need \
                 be read."
            )),
            (Format::Sqlite, None) if scan.filters.is_empty() => {
                Reading::RowStore("SQLite stores whole rows, and this scan has no filter, so all are read.".into())
            }
            (Format::Sqlite, None) => Reading::RowStore(format!(
                "SQLite stores whole rows, and no index serves the filter, so all are read.{drops}"
            )),
        })
    }

    fn indexed_column(&self, scan: &Scan, filter: &Conjunct) -> Option<&Name> {
        let (columns, others): (Vec<_>, Vec<_>) = filter.expr.args().iter().partition(|arg| arg.as_column().is_some());
        let is_search = match filter.expr.op() {
            Op::Compare(comparison) => *comparison != crate::plan::Comparison::NotEqual,
            op => matches!(
                op,
                Op::In { negated: false }
                    | Op::Between { negated: false }
                    | Op::Is { test: crate::plan::Test::Null, negated: false }
            ),
        };
        let [column] = columns.as_slice() else { return None };
        let position = self.table.position(scan.table.columns[scan.position(column.as_column()?)?].name.as_str())?;
        (is_search && others.iter().all(|other| other.is_constant()) && self.table.indexed.contains(&position))
            .then(|| &self.table.columns[position].name)
    }
}
