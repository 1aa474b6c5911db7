//! One table of the user's data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::parquet::{Dataset, Pruning};
use super::rows::{self, RowSink};
use super::{csv, sqlite};
use crate::catalog::{ColumnDefinition, Name, Table, Type, Value};
use crate::plan::{Conjunct, Op, Scan, and_list};

pub struct Stored {
    pub(super) table: Arc<Table>,
    /// What tells it from another table of its name: its folder, or its SQLite file.
    pub(super) database: Name,
    pub(super) path: PathBuf,
    pub(super) format: Format,
}

pub(super) enum Format {
    Parquet(Dataset),
    Csv(csv::Layout),
    Sqlite,
    /// A view of a SQLite database, and its CREATE VIEW. A query scans it only if the planner could not read that.
    View(String),
    /// A query that reads it fails, for this cause.
    Unreadable(String),
}

/// What a scan reads from storage.
pub enum Reading {
    Parquet(Pruning),
    /// What a row store does in place of skipping.
    RowStore(String),
}

impl Stored {
    pub(super) fn new(database: Name, name: Name, columns: Vec<ColumnDefinition>, path: &Path, format: Format) -> Self {
        Self { table: Arc::new(Table::new(vec![name], columns)), database, path: path.to_owned(), format }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_sqlite(&self) -> bool {
        matches!(self.format, Format::Sqlite)
    }

    pub fn has_guessed_types(&self) -> bool {
        match &self.format {
            Format::Csv(_) => true,
            Format::Parquet(dataset) => dataset.has_guessed_types(),
            Format::Sqlite | Format::View(_) | Format::Unreadable(_) => false,
        }
    }

    /// The number of rows, if it can be had without reading them.
    pub fn known_row_count(&self) -> Option<u64> {
        if let Format::Parquet(dataset) = &self.format { Some(dataset.row_count()) } else { None }
    }

    pub fn read_rows(&self, columns: &[(Name, Type)], sink: &mut RowSink) -> Result<()> {
        let positions = || -> Result<Vec<usize>> {
            let missing = |name: &Name| format!("{} has no column {name}", self.path.display());
            columns.iter().map(|(name, _)| self.table.position(name.as_str()).with_context(|| missing(name))).collect()
        };
        let mut convert = |row: &[Value]| {
            let converted = row.iter().zip(columns).map(|(value, (name, ty))| self.convert(value, name, *ty));
            sink(&converted.collect::<Result<Vec<Value>>>()?)
        };
        match &self.format {
            Format::Unreadable(cause) => bail!("{cause}"),
            Format::View(_) => bail!("{}", self.unread_view()),
            Format::Parquet(dataset) => positions().and_then(|_| dataset.read_rows(columns, &mut convert)),
            Format::Csv(layout) => layout.read_rows(&self.path, &positions()?, columns, &mut convert),
            Format::Sqlite => sqlite::read_rows(&self.path, &self.table, &positions()?, &mut convert),
        }
    }

    fn unread_view(&self) -> String {
        let name = self.table.name();
        let path = self.path.display();
        format!("{name} is a view in {path}, which we read only if it parses and nothing else in --data has its name")
    }

    fn convert(&self, value: &Value, column: &Name, ty: Type) -> Result<Value> {
        let path = self.path.display();
        if matches!(value, Value::Real(number) if number.is_nan()) {
            bail!("{path} has a NaN in the column {column}, which SQLite would take for NULL");
        }
        // With no declared type, SQLite tells 1 from '1', whatever the query's use of the column suggests.
        let is_untyped = |at: usize| self.table.columns[at].ty == Type::Unknown;
        if self.is_in_sqlite() && self.table.position_of(column).is_some_and(is_untyped) {
            return Ok(value.clone());
        }
        match (rows::without_loss(value, ty), &self.format) {
            (Some(converted), _) => Ok(converted),
            // SQLite lets a column hold values of any type.
            (None, Format::Sqlite) => Ok(value.clone()),
            (None, _) => bail!("{path} has `{value}` in the {ty} column {column}"),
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
            (Format::Unreadable(cause), _) => bail!("{cause}"),
            (Format::View(_), _) => bail!("{}", self.unread_view()),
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
