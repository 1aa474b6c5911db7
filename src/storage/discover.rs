//! Finds the tables in a file or a folder.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::parquet::{Dataset, ParquetFile};
use super::{Format, Stored, csv, sqlite};
use crate::catalog::{ColumnDefinition, Name, Table};

#[derive(PartialEq)]
enum Kind {
    Parquet,
    Csv,
    Sqlite,
}

pub fn tables(path: &Path, found: &mut Vec<Stored>) -> Result<()> {
    let before = found.len();
    if path.is_dir() {
        folder(path, found)?;
    } else {
        let kind = kind(path)?.with_context(|| format!("{} is not a Parquet, CSV or SQLite file", path.display()))?;
        file(path, &kind, found)?;
    }
    if found.len() == before {
        bail!("{} holds no table", path.display());
    }
    Ok(())
}

fn kind(path: &Path) -> Result<Option<Kind>> {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        _ if start.starts_with(b"SQLite format 3\0") => Some(Kind::Sqlite),
        "csv" | "tsv" => Some(Kind::Csv),
        _ if start.starts_with(b"PAR1") => Some(Kind::Parquet),
        "parquet" | "parq" | "pq" => Some(Kind::Parquet),
        "sqlite" | "sqlite3" => Some(Kind::Sqlite),
        _ => None,
    })
}

fn stored(path: &Path, columns: Vec<ColumnDefinition>, format: Format) -> Stored {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    // `orders.snappy.parquet` is the table `orders`.
    let name = Name::new(name.split('.').next().unwrap_or_default());
    Stored { table: Arc::new(Table::new(vec![name], columns)), path: path.to_owned(), format }
}

fn parquet_table(path: &Path, files: Vec<(Arc<ParquetFile>, Partition)>) -> Stored {
    let dataset = Dataset::new(files);
    stored(path, dataset.columns(), Format::Parquet(dataset))
}

fn file(path: &Path, kind: &Kind, found: &mut Vec<Stored>) -> Result<()> {
    match kind {
        Kind::Parquet => found.push(parquet_table(path, vec![(Arc::new(ParquetFile::open(path)?), Vec::new())])),
        Kind::Csv => {
            let (layout, columns) =
                csv::Layout::detect(path).with_context(|| format!("cannot read {} as CSV", path.display()))?;
            found.push(stored(path, columns, Format::Csv(layout)));
        }
        Kind::Sqlite => {
            let tables =
                sqlite::tables(path).with_context(|| format!("cannot read {} as a SQLite database", path.display()))?;
            found.extend(tables.into_iter().map(|table| Stored {
                table: Arc::new(table),
                path: path.to_owned(),
                format: Format::Sqlite,
            }));
        }
    }
    Ok(())
}

/// The entries of a folder in order, without markers such as `_SUCCESS`, hidden files, and links to folders.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.retain(|path| {
        !(path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '_', '~'])
            || path.is_symlink() && path.is_dir())
    });
    paths.sort();
    Ok(paths)
}

/// The keys and values in a file's path. `None` is NULL.
pub type Partition = Vec<(Name, Option<String>)>;

fn partition_key(folder: &Path) -> Option<(Name, Option<String>)> {
    let (key, value) = folder.file_name()?.to_str()?.split_once('=').filter(|_| folder.is_dir())?;
    let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((Name::new(&decoded(key)), (value != "__HIVE_DEFAULT_PARTITION__" && value != "NULL").then(|| decoded(value))))
}

fn partitioned_files(
    folder: &Path,
    partition: &Partition,
    files: &mut Vec<(Arc<ParquetFile>, Partition)>,
) -> Result<()> {
    for path in entries(folder)? {
        if let Some(key) = partition_key(&path) {
            partitioned_files(&path, &[partition.as_slice(), &[key]].concat(), files)?;
        } else if path.is_file() && kind(&path)? == Some(Kind::Parquet) {
            files.push((Arc::new(ParquetFile::open(&path)?), partition.clone()));
        }
    }
    Ok(())
}

/// Each file is a table. A folder of partitions, or of Parquet files with the same columns, is one too.
fn folder(path: &Path, found: &mut Vec<Stored>) -> Result<()> {
    let mut files = Vec::new();
    partitioned_files(path, &Vec::new(), &mut files)?;
    let is_partitioned = files.iter().any(|(_, partition)| !partition.is_empty());
    if is_partitioned
        || files.first().is_some_and(|(first, _)| files.iter().all(|(file, _)| file.has_columns_of(first)))
    {
        found.push(parquet_table(path, files.clone()));
    }
    if !is_partitioned {
        found.extend(files.into_iter().map(|file| parquet_table(&file.0.path.clone(), vec![file])));
    }
    for entry in entries(path)?.iter().filter(|entry| partition_key(entry).is_none()) {
        if entry.is_dir() {
            folder(entry, found)?;
        } else if entry.is_file()
            && let Some(kind) = kind(entry)?.filter(|kind| *kind != Kind::Parquet)
        {
            file(entry, &kind, found)?;
        }
    }
    Ok(())
}
