//! The `manifest.json` that dbt writes, and the `catalog.json` beside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::yaml;
use crate::project::paths::{absolute, shown};
use crate::project::reader::Reader;
use crate::source::Reference;
use crate::source::template::compiled::Compiled;
use crate::source::template::data::Data;

#[derive(Deserialize)]
struct ManifestFile {
    #[serde(default)]
    metadata: Metadata,
    nodes: FxHashMap<String, ManifestNode>,
    #[serde(default)]
    sources: FxHashMap<String, ManifestNode>,
    #[serde(default)]
    macros: FxHashMap<String, ManifestMacro>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    dbt_schema_version: String,
    adapter_type: Option<String>,
    project_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ManifestNode {
    pub name: String,
    pub resource_type: String,
    pub package_name: String,
    pub original_file_path: String,
    pub language: Option<String>,
    pub relation_name: Option<String>,
    #[serde(alias = "raw_sql")]
    pub raw_code: Option<String>,
    #[serde(alias = "compiled_sql")]
    pub compiled_code: Option<String>,
    pub config: Data,
    depends_on: Dependencies,
    test_metadata: Option<TestMetadata>,
    column_name: Option<String>,
    attached_node: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dependencies {
    nodes: Vec<String>,
    macros: Vec<String>,
}

#[derive(Deserialize)]
struct TestMetadata {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ManifestMacro {
    pub name: String,
    pub package_name: String,
    pub macro_sql: String,
    depends_on: Dependencies,
}

#[derive(Default, Deserialize)]
struct CatalogFile {
    nodes: FxHashMap<String, CatalogTable>,
    #[serde(default)]
    sources: FxHashMap<String, CatalogTable>,
}

#[derive(Deserialize)]
struct CatalogTable {
    columns: FxHashMap<String, CatalogColumn>,
}

#[derive(Clone, Deserialize)]
pub struct CatalogColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    index: usize,
}

/// What a node's `unique` and `not_null` tests claim of all its rows.
#[derive(Default)]
pub struct Tested {
    pub unique: Vec<String>,
    pub not_null: Vec<String>,
}

pub struct Manifest {
    pub name: String,
    /// The folder above `target`, which is the project's unless the manifest has been moved.
    pub likely_root: PathBuf,
    file: ManifestFile,
    catalog: CatalogFile,
    ids_by_path: FxHashMap<String, Vec<String>>,
    tests: FxHashMap<String, Tested>,
}

fn read_json<T: DeserializeOwned>(path: &Path, what: &str, reader: &Reader) -> Result<T> {
    serde_json::from_str(&reader.read(path)?).with_context(|| format!("{} is not dbt's {what}", shown(path)))
}

impl Manifest {
    /// `path` may also be the folder that holds it.
    pub fn load(path: &Path, reader: &Reader) -> Result<Manifest> {
        let path = if reader.is_folder(path) { path.join("manifest.json") } else { path.to_owned() };
        let mut file: ManifestFile = read_json(&path, "manifest.json", reader)?;
        if file.metadata.dbt_schema_version.contains("/catalog/") {
            bail!("{} is dbt's catalog.json; name the manifest.json beside it", shown(&path));
        }
        let catalog_path = path.with_file_name("catalog.json");
        let has_catalog = reader.is_file(&catalog_path);
        let catalog =
            if has_catalog { read_json(&catalog_path, "catalog.json", reader)? } else { CatalogFile::default() };
        let mut ids_by_path: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for (id, node) in &mut file.nodes {
            // A manifest that was written on Windows has its separators and its line ends.
            node.original_file_path = node.original_file_path.replace('\\', "/");
            for code in [&mut node.raw_code, &mut node.compiled_code].into_iter().flatten() {
                *code = code.replace("\r\n", "\n");
            }
            ids_by_path.entry(node.original_file_path.clone()).or_default().push(id.clone());
        }
        ids_by_path.values_mut().for_each(|ids| ids.sort());
        let likely_root = absolute(&path.with_file_name(".."));
        Ok(Manifest { name: shown(&path), likely_root, tests: tests(&file), file, catalog, ids_by_path })
    }

    pub fn adapter(&self) -> Option<&str> {
        self.file.metadata.adapter_type.as_deref()
    }

    pub fn node(&self, id: &str) -> Option<&ManifestNode> {
        self.file.nodes.get(id).or_else(|| self.file.sources.get(id))
    }

    /// The id of the one node that a file defines. `package` is the file's own, if that is known.
    pub fn id_at(&self, path: &Path, package: Option<&str>) -> Option<&str> {
        let package = package.or(self.file.metadata.project_name.as_deref());
        let whole = shown(path);
        let mut endings = whole.match_indices('/').map(|(at, _)| &whole[at + 1..]);
        endings.find_map(|ending| {
            let is_own = |id: &&String| package.is_none_or(|package| self.file.nodes[*id].package_name == package);
            match self.ids_by_path.get(ending)?.iter().filter(is_own).collect::<Vec<_>>()[..] {
                [only] => Some(only.as_str()),
                _ => None,
            }
        })
    }

    /// `None` if dbt only parsed the node.
    pub fn compiled(&self, id: &str) -> Option<Compiled> {
        let node = self.file.nodes.get(id)?;
        let mut relations = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<&String> = node.depends_on.nodes.iter().collect();
        while let Some(upstream_id) = pending.pop() {
            if !seen.insert(upstream_id) {
                continue;
            }
            let Some(upstream) = self.node(upstream_id) else { continue };
            match &upstream.relation_name {
                Some(name) => relations
                    .push((name.clone(), Reference { node: Some(upstream_id.as_str().into()), is_stored: false })),
                // An ephemeral model has no name: its SQL is in this one's.
                None => pending.extend(&upstream.depends_on.nodes),
            }
        }
        relations.extend(
            node.relation_name.clone().map(|name| (name, Reference { node: Some(id.into()), is_stored: true })),
        );
        Some(Compiled { sql: node.compiled_code.clone()?, relations })
    }

    /// The macros that a node calls, and those that they call.
    pub fn macros_of(&self, node: &ManifestNode) -> Vec<&ManifestMacro> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<&String> = node.depends_on.macros.iter().collect();
        let mut macros = Vec::new();
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && let Some(found) = self.file.macros.get(id)
            {
                pending.extend(&found.depends_on.macros);
                macros.push(found);
            }
        }
        macros
    }

    /// A stored table's columns, in order.
    pub fn columns(&self, id: &str) -> Option<Vec<CatalogColumn>> {
        let table = self.catalog.nodes.get(id).or_else(|| self.catalog.sources.get(id))?;
        // BigQuery lists the fields of a struct as columns too.
        let mut columns: Vec<_> = table.columns.values().filter(|column| !column.name.contains('.')).cloned().collect();
        columns.sort_by_key(|column| column.index);
        (!columns.is_empty()).then_some(columns)
    }

    pub fn tested(&self, id: &str) -> Option<&Tested> {
        self.tests.get(id)
    }
}

fn tests(file: &ManifestFile) -> FxHashMap<String, Tested> {
    let mut tests: FxHashMap<String, Tested> = FxHashMap::default();
    for test in file.nodes.values() {
        let (Some(metadata), Some(column)) = (&test.test_metadata, &test.column_name) else { continue };
        let Some(node) = test.attached_node.as_ref().or(test.depends_on.nodes.first()) else { continue };
        let is_default = |setting, default: &str| {
            yaml::text(&test.config.0, setting).is_none_or(|value| value.eq_ignore_ascii_case(default))
        };
        // A test that looks at some rows, only warns or allows some failures says nothing of all the rows.
        let is_strict = is_default("where", "") && is_default("severity", "error") && is_default("error_if", "!= 0");
        let column = column.trim_matches(['"', '`']).to_owned();
        match metadata.name.as_str() {
            "unique" if is_strict => tests.entry(node.clone()).or_default().unique.push(column),
            "not_null" if is_strict => tests.entry(node.clone()).or_default().not_null.push(column),
            _ => {}
        }
    }
    tests
}
