//! Table formats, in which a log says which of a folder's Parquet files count.

mod delta;
mod iceberg;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::listing::{Listing, entries, name_of};
use super::parquet::Dataset;

/// `None` if the folder is no such table.
pub fn open(folder: &Listing) -> Option<Result<Dataset>> {
    let path = &folder.path;
    let failure = |format: &str| format!("cannot read the {format} table {}", path.display());
    if path.join(delta::LOG).is_dir() {
        return Some(delta::open(path).with_context(|| failure("Delta")));
    }
    if path.join(".hoodie").is_dir() {
        return Some(Err(anyhow!("{}: we do not read its timeline, which says what rows are live", failure("Hudi"))));
    }
    if let Some(file) = uncommitted_by_stream(folder) {
        let cause = anyhow!("its log does not list {}, which may be from a batch that failed", file.display());
        return Some(Err(cause.context(failure("Spark streaming"))));
    }
    // An Iceberg table's files are in its `data` folder, which may be the one that we were given.
    let root = if name_of(path) == "data" && !iceberg::is_table(path) { path.join("..") } else { path.clone() };
    if iceberg::is_table(&root) {
        return Some(iceberg::open(&root, &folder.parquet_files_at_any_depth()).with_context(|| failure("Iceberg")));
    }
    None
}

/// A file of a streaming sink whose name is not in the sink's log.
fn uncommitted_by_stream(folder: &Listing) -> Option<&Path> {
    let batches = entries(&folder.path.join("_spark_metadata")).ok()?;
    let log: String = batches.iter().filter_map(|batch| std::fs::read_to_string(batch).ok()).collect();
    let listed: std::collections::BTreeSet<&str> = log.split(['/', '"']).collect();
    folder.parquet_files_at_any_depth().into_iter().find(|file| !listed.contains(name_of(file).as_str()))
}

/// One partition's folder holds dead files too, and not the log that says which.
pub fn refuse_part_of_table(folder: &Path) -> Result<()> {
    let real = folder.canonicalize()?;
    let partitions = real.ancestors().take_while(|own| name_of(own).contains('='));
    let has_log = |top: &Path| {
        top.join(delta::LOG).is_dir() || top.join(".hoodie").is_dir() || top.parent().is_some_and(iceberg::is_table)
    };
    match partitions.last().and_then(Path::parent) {
        Some(top) if has_log(top) => {
            bail!("{} is one partition of a table with a log; give {}", folder.display(), top.display())
        }
        _ => Ok(()),
    }
}
