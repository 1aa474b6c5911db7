//! Table formats, in which a log says which of a folder's Parquet files count.

mod delta;
mod iceberg;

use anyhow::{Context, Result, anyhow};

use super::listing::{Listing, name_of};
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
    // An Iceberg table's files are in its `data` folder, which may be the one that we were given.
    let root = if name_of(path) == "data" && !iceberg::is_table(path) { path.join("..") } else { path.clone() };
    if iceberg::is_table(&root) {
        return Some(iceberg::open(&root, &folder.parquet_files_at_any_depth()).with_context(|| failure("Iceberg")));
    }
    None
}
