//! Finds the tables in a file or a folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::listing::{FileKind, Listing, name_of};
use super::parquet::{Dataset, ParquetFile};
use super::partition::{self, Partition};
use super::stored::{Format, Stored};
use super::{csv, lakehouse, sqlite};
use crate::catalog::Name;

/// A table that cannot be read is found too, and fails only the queries that read it.
pub fn tables(path: &Path) -> Result<Vec<Stored>> {
    let found = if path.is_dir() {
        lakehouse::refuse_part_of_table(path)?;
        in_folder(&Listing::of(path)?)
    } else {
        match FileKind::of(path)? {
            FileKind::Foreign | FileKind::Other => bail!("{} is not a Parquet, CSV or SQLite file", path.display()),
            FileKind::Sqlite => in_database(path)?,
            FileKind::Csv => vec![csv_table(path)],
            FileKind::Parquet => vec![parquet_table(path, open_alone(path))],
        }
    };
    if found.is_empty() {
        bail!("{} holds no table", path.display());
    }
    Ok(found)
}

/// `orders.snappy.parquet` is the table `orders`, and `sales.db` the database `sales`.
fn stem(path: &Path) -> Name {
    Name::new(name_of(path).split('.').next().unwrap_or_default())
}

/// The folder that holds a table stands for its database.
fn database_of(path: &Path) -> Name {
    stem(std::path::absolute(path).unwrap_or_default().parent().unwrap_or(path))
}

fn unreadable(path: &Path, cause: String) -> Stored {
    Stored::new(database_of(path), stem(path), Vec::new(), path, Format::Unreadable(cause))
}

fn parquet_table(path: &Path, dataset: Result<Dataset>) -> Stored {
    match dataset {
        Ok(dataset) => Stored::new(database_of(path), stem(path), dataset.columns(), path, Format::Parquet(dataset)),
        Err(cause) => unreadable(path, format!("{cause:#}")),
    }
}

fn open_alone(path: &Path) -> Result<Dataset> {
    Ok(Dataset::new(vec![(Arc::new(ParquetFile::open(path)?), Vec::new())]))
}

fn csv_table(path: &Path) -> Stored {
    match csv::Layout::detect(path) {
        Ok((layout, columns)) => Stored::new(database_of(path), stem(path), columns, path, Format::Csv(layout)),
        Err(cause) => unreadable(path, format!("cannot read {} as CSV: {cause:#}", path.display())),
    }
}

fn in_database(path: &Path) -> Result<Vec<Stored>> {
    let unreadable = || format!("cannot read {} as a SQLite database", path.display());
    let tables = sqlite::tables(path).with_context(unreadable)?;
    let views = sqlite::views(path).with_context(unreadable)?;
    let view = |(name, sql)| Stored::new(stem(path), name, Vec::new(), path, Format::View(sql));
    let stored =
        |table| Stored { table: Arc::new(table), database: stem(path), path: path.into(), format: Format::Sqlite };
    Ok(tables.into_iter().map(stored).chain(views.into_iter().map(view)).collect())
}

/// Each file is a table. So is a folder of partitions, of Parquet files that are parts of one, or with a log.
fn in_folder(folder: &Listing) -> Vec<Stored> {
    if let Some(dataset) = lakehouse::open(folder) {
        return vec![parquet_table(&folder.path, dataset)];
    }
    let (parts, others): (Vec<&Listing>, Vec<&Listing>) = folder.folders.iter().partition(|inner| is_part(inner));
    let mut found = Vec::new();
    if parts.is_empty() {
        found.extend(in_flat_folder(folder));
    } else {
        let mut files = Vec::new();
        let gathered = gather(folder, &Vec::new(), true, &mut files);
        if gathered.is_err() || !files.is_empty() {
            found.push(parquet_table(&folder.path, gathered.map(|()| dataset(folder, files))));
        }
    }
    found.extend(folder.files_of(FileKind::Csv).map(csv_table));
    for path in folder.files_of(FileKind::Sqlite) {
        found.extend(in_database(path).unwrap_or_else(|cause| vec![unreadable(path, format!("{cause:#}"))]));
    }
    found.extend(folder.failures.iter().map(|(path, cause)| unreadable(path, cause.clone())));
    found.extend(others.into_iter().flat_map(in_folder));
    found
}

/// Each Parquet file by itself, and all of them as the folder's table if they belong together.
fn in_flat_folder(folder: &Listing) -> Vec<Stored> {
    let mut found = Vec::new();
    let mut files = Vec::new();
    let mut damage = folder.failures.first().map(|(_, cause)| cause.clone());
    for path in folder.files_of(FileKind::Parquet) {
        match ParquetFile::open(path).map(Arc::new) {
            Ok(file) => {
                found.push(parquet_table(path, Ok(Dataset::new(vec![(Arc::clone(&file), Vec::new())]))));
                files.push(file);
            }
            Err(cause) => {
                found.push(unreadable(path, format!("{cause:#}")));
                damage = Some(format!("{cause:#}"));
            }
        }
    }
    if found.is_empty() || !are_parts_of_one_table(&files, &stem(&folder.path)) {
        return found;
    }
    found.push(match damage {
        Some(cause) => unreadable(&folder.path, cause),
        None => {
            parquet_table(&folder.path, Ok(dataset(folder, files.into_iter().map(|file| (file, Vec::new())).collect())))
        }
    });
    found
}

fn dataset(folder: &Listing, files: Vec<(Arc<ParquetFile>, Partition)>) -> Dataset {
    let other_folders = folder.folders.iter().filter(|inner| !is_part(inner));
    let deeper = other_folders.flat_map(Listing::parquet_files_at_any_depth);
    let mut dataset = Dataset::new(files);
    dataset.left_out = folder.files_of(FileKind::Foreign).chain(deeper).next().map(Path::to_owned);
    dataset
}

/// Columns are added to a table, and dropped, as it ages.
fn are_parts_of_one_table(files: &[Arc<ParquetFile>], folder_name: &Name) -> bool {
    let Some(widest) = files.iter().max_by_key(|file| file.column_names().count()) else { return true };
    let only_added = files.iter().all(|file| file.column_names().all(|name| widest.has_column(name)));
    let share_a_column = widest.column_names().any(|name| files.iter().all(|file| file.has_column(name)));
    only_added || share_a_column && files.iter().all(|file| stem(&file.path) != *folder_name)
}

/// Whether a folder holds some of its parent's rows: a partition, a branch of Hive's UNION, or a Hive transaction.
fn is_part(folder: &Listing) -> bool {
    let name = name_of(&folder.path);
    partition::key_and_value(&name).is_some()
        || name.starts_with("HIVE_UNION_SUBDIR_")
        || is_transaction(&name, "delta_")
        || supersedes_rows(&name)
}

fn supersedes_rows(folder_name: &str) -> bool {
    is_transaction(folder_name, "base_") || is_transaction(folder_name, "delete_delta_")
}

/// Hive pads a transaction's number to seven digits.
fn is_transaction(folder_name: &str, prefix: &str) -> bool {
    folder_name.strip_prefix(prefix).is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() >= 7)
}

/// At the table's top, only folders that are parts count. Below it, every folder and file must be accounted for.
fn gather(
    folder: &Listing,
    partition: &Partition,
    is_top: bool,
    files: &mut Vec<(Arc<ParquetFile>, Partition)>,
) -> Result<()> {
    if let Some((_, cause)) = folder.failures.first() {
        bail!("{cause}");
    }
    for (path, kind) in &folder.files {
        match kind {
            FileKind::Parquet => files.push((Arc::new(ParquetFile::open(path)?), partition.clone())),
            FileKind::Csv | FileKind::Foreign if !is_top => {
                bail!("{} is not Parquet, and we read a table of several folders only in Parquet", path.display())
            }
            _ => {}
        }
    }
    for inner in folder.folders.iter().filter(|inner| !is_top || is_part(inner)) {
        let name = name_of(&inner.path);
        if supersedes_rows(&name) {
            bail!("{} replaces or deletes rows of a Hive ACID table, which we cannot follow", inner.path.display());
        }
        let mut longer = partition.clone();
        longer.extend(partition::key_and_value(&name));
        gather(inner, &longer, false, files)?;
    }
    Ok(())
}
