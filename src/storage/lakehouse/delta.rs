//! Delta Lake: replays the log from its last checkpoint, to find the live files.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use parquet::file::reader::SerializedFileReader;
use parquet::record::{Field, Row};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::catalog::{Name, Type};
use crate::storage::listing::{entries, name_of};
use crate::storage::parquet::{Dataset, ParquetFile, reading};
use crate::storage::partition::Partition;

pub const LOG: &str = "_delta_log";

/// A table that asks any other of its readers is refused.
const KNOWN_FEATURES: [&str; 8] = [
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantShredding",
    "variantType",
];

/// One line of the log. It has one of these, or one that says nothing of the rows.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Action {
    add: Option<FileAction>,
    remove: Option<FileAction>,
    sidecar: Option<FileAction>,
    meta_data: Option<Metadata>,
    protocol: Option<Protocol>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileAction {
    path: String,
    partition_values: Option<BTreeMap<String, Option<String>>>,
    deletion_vector: Option<Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    schema_string: String,
    configuration: Option<BTreeMap<String, Option<String>>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Protocol {
    min_reader_version: u32,
    reader_features: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Schema {
    fields: Vec<SchemaField>,
}

#[derive(Deserialize)]
struct SchemaField {
    name: String,
    #[serde(rename = "type")]
    ty: Json,
    #[serde(default)]
    metadata: Json,
}

#[derive(Default)]
struct State {
    /// By decoded path.
    live: BTreeMap<String, FileAction>,
    metadata: Option<Metadata>,
    protocol: Protocol,
}

pub fn open(table: &Path) -> Result<Dataset> {
    let state = replay(&table.join(LOG))?;
    state.protocol.refuse_unknown()?;
    let metadata = state.metadata.context("its log gives no schema")?;
    let schema: Schema = serde_json::from_str(&metadata.schema_string).context("its log gives a bad schema")?;
    let mode = metadata.configuration.and_then(|mut all| all.remove("delta.columnMapping.mode")).flatten();
    let is_mapped = matches!(mode.as_deref(), Some("name" | "id"));
    let present_name = |stored: &str| {
        let is_stored_so = |field: &&SchemaField| Name::new(field.stored_name(is_mapped)).is(stored);
        schema.fields.iter().find(is_stored_so).map(|field| Name::new(&field.name))
    };
    let name_by_id = |id: i32| {
        let field = schema.fields.iter().find(|field| field.metadata["delta.columnMapping.id"] == id);
        field.map(|field| Name::new(&field.name))
    };

    let mut files = Vec::new();
    for (path, added) in state.live {
        if added.deletion_vector.is_some() {
            bail!(
                "a deletion vector removes rows of {path}, which we cannot follow; `REORG TABLE` with PURGE applies it"
            );
        }
        let mut file = ParquetFile::open(&located(table, &path)?)?;
        if is_mapped {
            file.rename_columns(|stored, id| match id {
                Some(id) if mode.as_deref() == Some("id") => name_by_id(id),
                _ => present_name(stored.as_str()),
            });
        }
        let mut partition = Partition::new();
        for (key, value) in added.partition_values.unwrap_or_default() {
            partition.extend(present_name(&key).map(|key| (key, value.filter(|text| !text.is_empty()))));
        }
        files.push((Arc::new(file), partition));
    }
    Ok(Dataset::with_columns(files, schema.fields.iter().map(|field| (Name::new(&field.name), field.ty())).collect()))
}

impl Protocol {
    fn refuse_unknown(&self) -> Result<()> {
        if self.min_reader_version > 3 {
            bail!("it needs a reader of version {}, and we know 3", self.min_reader_version);
        }
        let mut features = self.reader_features.iter().flatten();
        match features.find(|feature| !KNOWN_FEATURES.contains(&feature.trim_end_matches("-preview"))) {
            Some(feature) => bail!("it uses the feature {feature}, which we do not know"),
            None => Ok(()),
        }
    }
}

impl SchemaField {
    fn stored_name(&self, is_mapped: bool) -> &str {
        match self.metadata["delta.columnMapping.physicalName"].as_str() {
            Some(physical) if is_mapped => physical,
            _ => &self.name,
        }
    }

    fn ty(&self) -> Type {
        match self.ty.as_str() {
            Some("byte" | "short") => Type::Integer { bytes: 2 },
            Some(spelling) => Type::parse(spelling),
            None => Type::Other,
        }
    }
}

fn decoded(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()
}

fn located(folder: &Path, path: &str) -> Result<PathBuf> {
    match path.strip_prefix("file:") {
        Some(local) => Ok(local.strip_prefix("//").unwrap_or(local).into()),
        None if path.contains("://") => bail!("its file {path} is not on this machine"),
        None => Ok(folder.join(path)),
    }
}

/// The files of a log, by version.
#[derive(Default)]
struct LogFiles {
    commits: BTreeMap<u64, PathBuf>,
    /// Only those of which every part is there.
    checkpoints: BTreeMap<u64, Vec<PathBuf>>,
}

impl LogFiles {
    fn list(log: &Path) -> Result<LogFiles> {
        let mut files = LogFiles::default();
        let mut unfinished: BTreeMap<(u64, usize), Vec<PathBuf>> = BTreeMap::new();
        for path in entries(log)? {
            let name = name_of(&path);
            let words: Vec<&str> = name.split('.').collect();
            let Ok(version) = words[0].parse::<u64>() else { continue };
            match words[1..] {
                ["json"] => {
                    files.commits.insert(version, path);
                }
                ["checkpoint", "parquet"] | ["checkpoint", _, "parquet" | "json"] => {
                    files.checkpoints.insert(version, vec![path]);
                }
                ["checkpoint", _, count, "parquet"] => {
                    let Ok(count) = count.parse() else { continue };
                    let parts = unfinished.entry((version, count)).or_default();
                    parts.push(path);
                    if parts.len() == count {
                        files.checkpoints.insert(version, std::mem::take(parts));
                    }
                }
                _ => {}
            }
        }
        Ok(files)
    }
}

fn replay(log: &Path) -> Result<State> {
    let files = LogFiles::list(log)?;
    let mut state = State::default();
    let mut first_commit = 0;
    if let Some((version, parts)) = files.checkpoints.last_key_value() {
        for part in parts {
            state.load_checkpoint(part, log)?;
        }
        first_commit = version + 1;
    }
    for (expected, (&version, path)) in (first_commit..).zip(files.commits.range(first_commit..)) {
        if version != expected {
            bail!("its log lacks version {expected}");
        }
        let actions = read_actions(path)?;
        // A commit's lines have no order, and it may remove a file and add it again with a deletion vector.
        for removed in actions.iter().filter_map(|action| action.remove.as_ref()) {
            state.live.remove(&decoded(&removed.path));
        }
        actions.into_iter().for_each(|action| state.add(action));
    }
    Ok(state)
}

impl State {
    /// A checkpoint's removals are only a record of files that it already leaves out.
    fn load_checkpoint(&mut self, path: &Path, log: &Path) -> Result<()> {
        for action in read_actions(path)? {
            if let Some(sidecar) = &action.sidecar {
                let sidecar = located(&log.join("_sidecars"), &decoded(&sidecar.path))?;
                read_actions(&sidecar)?.into_iter().for_each(|action| self.add(action));
            }
            self.add(action);
        }
        Ok(())
    }

    fn add(&mut self, action: Action) {
        if let Some(added) = action.add {
            self.live.insert(decoded(&added.path), added);
        }
        if let Some(metadata) = action.meta_data {
            self.metadata = Some(metadata);
        }
        if let Some(protocol) = action.protocol {
            self.protocol = protocol;
        }
    }
}

fn read_actions(path: &Path) -> Result<Vec<Action>> {
    if path.extension().is_some_and(|extension| extension == "parquet") {
        return reading(path, || {
            let rows = SerializedFileReader::new(File::open(path)?)?.into_iter();
            rows.map(|row| Ok(serde_json::from_value(row_as_json(&row?))?)).collect()
        });
    }
    let unreadable = || format!("cannot read {}", path.display());
    let bytes = std::fs::read(path).with_context(unreadable)?;
    serde_json::Deserializer::from_slice(&bytes).into_iter().collect::<Result<_, _>>().with_context(unreadable)
}

fn row_as_json(row: &Row) -> Json {
    row.get_column_iter().map(|(name, field)| (name.clone(), as_json(field))).collect()
}

/// Only the kinds of value that an [`Action`] holds are kept.
fn as_json(field: &Field) -> Json {
    match field {
        Field::Str(text) => text.as_str().into(),
        Field::Int(number) => (*number).into(),
        Field::Group(row) => row_as_json(row),
        Field::ListInternal(list) => list.elements().iter().map(as_json).collect(),
        Field::MapInternal(map) => {
            let entry = |(key, value): &(Field, Field)| Some((as_json(key).as_str()?.to_owned(), as_json(value)));
            map.entries().iter().filter_map(entry).collect()
        }
        _ => Json::Null,
    }
}
