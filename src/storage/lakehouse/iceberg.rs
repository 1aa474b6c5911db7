//! Iceberg. We read no manifest, so a table is read only where its metadata shows that every file in it is live.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::catalog::{Name, Type};
use crate::storage::listing::{entries, name_of};
use crate::storage::parquet::{Dataset, ParquetFile};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Metadata {
    current_snapshot_id: Option<i64>,
    snapshots: Vec<Snapshot>,
    current_schema_id: i64,
    schemas: Vec<Schema>,
    /// Format version 1 may have only this.
    schema: Option<Schema>,
    partition_specs: Vec<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Snapshot {
    snapshot_id: i64,
    parent_snapshot_id: Option<i64>,
    summary: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Schema {
    schema_id: i64,
    fields: Vec<SchemaField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct SchemaField {
    id: i32,
    name: String,
    #[serde(rename = "type")]
    ty: Json,
    initial_default: Option<Json>,
}

pub fn is_table(root: &Path) -> bool {
    newest_metadata(root).is_some()
}

/// They are named `v3.metadata.json` or `00003-<uuid>.metadata.json`.
fn newest_metadata(root: &Path) -> Option<PathBuf> {
    let version = |path: &PathBuf| {
        let digits: String = name_of(path).trim_start_matches('v').chars().take_while(char::is_ascii_digit).collect();
        digits.parse::<u64>().ok()
    };
    let all = entries(&root.join("metadata")).ok()?.into_iter();
    all.filter(|path| name_of(path).contains(".metadata.json") && version(path).is_some()).max_by_key(version)
}

pub fn open(root: &Path, paths: &[&Path]) -> Result<Dataset> {
    let path = newest_metadata(root).context("it has no metadata file")?;
    if name_of(&path).contains(".gz") {
        bail!("{} is compressed, which we do not read", path.display());
    }
    let unreadable = || format!("cannot read {}", path.display());
    let bytes = std::fs::read(&path).with_context(unreadable)?;
    let metadata: Metadata = serde_json::from_slice(&bytes).with_context(unreadable)?;

    let mut files = paths.iter().map(|path| ParquetFile::open(path)).collect::<Result<Vec<_>>>()?;
    match metadata.snapshots.iter().find(|snapshot| Some(snapshot.snapshot_id) == metadata.current_snapshot_id) {
        Some(current) => metadata.refuse_dead_rows(current, &files)?,
        None if files.is_empty() => {}
        None => bail!("it has data files, and no current snapshot"),
    }

    let current_schema = metadata.schemas.iter().find(|schema| schema.schema_id == metadata.current_schema_id);
    let schema = current_schema.or(metadata.schema.as_ref()).context("its metadata gives no schema")?;
    for file in &mut files {
        if metadata.schemas.len() > 1 {
            file.rename_columns(|stored, id| schema.present_name(stored, id));
        }
        let mut missing = schema.fields.iter().filter(|field| !file.has_column(&Name::new(&field.name)));
        if let Some(field) = missing.find(|field| metadata.supplies_values_of(field)) {
            bail!("{} lacks the column {}, whose values the metadata supplies", file.path.display(), field.name);
        }
    }
    let column = |field: &SchemaField| (Name::new(&field.name), field.ty.as_str().map_or(Type::Other, Type::parse));
    // Its folders are named after transforms of columns, so they give no columns of their own.
    let files = files.into_iter().map(|file| (Arc::new(file), Vec::new())).collect();
    Ok(Dataset::with_columns(files, schema.fields.iter().map(column).collect()))
}

impl Metadata {
    fn refuse_dead_rows(&self, current: &Snapshot, files: &[ParquetFile]) -> Result<()> {
        let total = |key: &str| current.summary.get(key).and_then(|text| text.parse::<u64>().ok());
        let deletes = ["total-delete-files", "total-position-deletes", "total-equality-deletes"];
        if deletes.iter().any(|key| total(key).is_some_and(|count| count > 0)) {
            bail!("delete files remove some of its rows, which we cannot follow");
        }
        let rows: u64 = files.iter().map(ParquetFile::row_count).sum();
        match (total("total-data-files"), total("total-records")) {
            (Some(live_files), Some(live_rows)) if live_files == files.len() as u64 && live_rows == rows => Ok(()),
            (Some(live_files), Some(live_rows)) => bail!(
                "its folder has {} Parquet files with {rows} rows, and its current snapshot {live_files} with \
                 {live_rows}. We cannot tell which are live; expiring old snapshots and removing orphan files settles it",
                files.len()
            ),
            _ if self.has_only_appended(current) => Ok(()),
            _ => bail!("it has been rewritten or deleted from, and we cannot tell which of its files are live"),
        }
    }

    /// Whether the snapshots are one unbroken line of appends that ends in `current`.
    fn has_only_appended(&self, current: &Snapshot) -> bool {
        let mut last = None;
        for snapshot in &self.snapshots {
            let is_append = snapshot.summary.get("operation").is_some_and(|operation| operation == "append");
            if !is_append || snapshot.parent_snapshot_id.is_some_and(|parent| Some(parent) != last) {
                return false;
            }
            last = Some(snapshot.snapshot_id);
        }
        last == Some(current.snapshot_id)
    }

    /// Whether a file that lacks the column has values for it all the same: a default, or its partition's.
    fn supplies_values_of(&self, field: &SchemaField) -> bool {
        let mut keys = self.partition_specs.iter().filter_map(|spec| spec["fields"].as_array()).flatten();
        field.initial_default.is_some()
            || keys.any(|key| key["source-id"] == field.id && key["transform"] == "identity")
    }
}

impl Schema {
    fn present_name(&self, stored: &Name, id: Option<i32>) -> Option<Name> {
        let is_it = |field: &&SchemaField| id.map_or_else(|| stored.is(&field.name), |id| id == field.id);
        self.fields.iter().find(is_it).map(|field| Name::new(&field.name))
    }
}
