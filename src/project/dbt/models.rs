//! The nodes of one project, each read once, when the first query needs it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::FileContext;
use super::layouts;
use super::manifest::Manifest;
use super::node::file_stem;
use super::package::{Kind, has_extension};
use super::reading::Surroundings;
use super::upstream::{Upstream, declared_table};
use super::yaml;
use crate::catalog::{Catalog, Name, Relation, Table};
use crate::planner::{MICROBATCH, Workspace};
use crate::project::paths::{from_here, shown};
use crate::project::reader::Reader;
use crate::source::{Choice, ReadOptions, Role, Script, SourceFile};

/// The first thread that needs a model reads it, and the others wait for that one alone.
type ReadOnce = Arc<OnceLock<Arc<Upstream>>>;

pub struct Models {
    /// Absent when there is only a manifest.
    pub context: Option<FileContext>,
    given: Arc<ReadOptions>,
    manifest: Option<Arc<Manifest>>,
    reader: Reader,
    by_id: Mutex<FxHashMap<Arc<str>, ReadOnce>>,
}

impl Models {
    pub fn new(
        context: Option<FileContext>,
        given: Arc<ReadOptions>,
        manifest: Option<Arc<Manifest>>,
        reader: &Reader,
    ) -> Self {
        Self { context, given, manifest, reader: reader.clone(), by_id: Mutex::default() }
    }

    fn context_at(&self, path: Option<&Path>) -> Option<FileContext> {
        let mut context = self.context.clone()?;
        let Some(path) = path else { return Some(context) };
        context.package = context.index.package_holding(path);
        Some(context.index.node_at(path).map_or_else(|| context.clone(), |node| context.of_node(node)))
    }

    fn surroundings<'a>(&'a self, context: Option<&'a FileContext>) -> Surroundings<'a> {
        Surroundings { given: &self.given, context, manifest: self.manifest.as_deref() }
    }

    /// Reads a file of queries, and adds to `workspace` all that they reach through dbt. `path` is absolute.
    pub fn read(&self, path: Option<&Path>, name: &str, text: &str, workspace: &mut Workspace) -> Script {
        let context = self.context_at(path);
        // dbt runs nothing in a file of macros but their definitions.
        let defines_macros = context.as_ref().zip(path).is_some_and(|(context, path)| context.is_macro_file(path));
        let text = if defines_macros { "" } else { text };
        let surroundings = self.surroundings(context.as_ref());
        let reading = surroundings.read(path, name, text, Role::Queries);
        let is_model = context.as_ref().and_then(FileContext::node).is_some_and(|node| node.kind == Kind::Model);
        let materialized = match surroundings.setting(&reading, "materialized", &mut Vec::new()) {
            Some(setting) => setting.as_str().map(|name| name.trim().to_owned()),
            None => is_model.then(|| "view".to_owned()),
        };
        let strategy = surroundings.setting(&reading, "incremental_strategy", &mut Vec::new());
        let mut script = Script { materialized, ..reading.script };
        let mut notices = self.declare(&script, workspace);
        if strategy.is_some_and(|strategy| strategy.as_str() == Some("microbatch")) {
            script.materialized = Some(MICROBATCH.into());
            notices
                .push("For each batch, dbt also filters the inputs that have an event_time. That is not shown.".into());
        }
        script.choices.extend(notices.into_iter().map(|text| Choice { text, at: None }));
        script
    }

    /// Declares what a script names, and what the views among those name. It gives the notices about them.
    fn declare(&self, script: &Script, workspace: &mut Workspace) -> Vec<String> {
        let mut notices = indexmap::IndexSet::new();
        let mut seen_views = FxHashSet::default();
        let mut seen_tables = FxHashSet::default();
        let mut pending: Vec<Arc<SourceFile>> = vec![Arc::clone(&script.file)];
        while let Some(file) = pending.pop() {
            for mention in &file.mentions {
                let Some(id) = &mention.reference.node else { continue };
                let upstream = self.upstream(id);
                if !mention.reference.is_stored {
                    notices.extend(upstream.notices.iter().cloned());
                }
                let path = path_in(&file.text[mention.range.clone()]);
                let view = if mention.reference.is_stored { None } else { upstream.view.as_ref() };
                match view {
                    Some(view) if seen_views.insert(Arc::clone(id)) => {
                        workspace.add_model(view);
                        pending.push(Arc::clone(&view.query.tokens.span.file));
                    }
                    None if seen_tables.insert(path.clone()) => {
                        let catalog = Arc::make_mut(&mut workspace.catalog);
                        declare_as_stored(&upstream.stored_path, &path, catalog);
                        notices.extend(self.declare_table(id, path.clone(), script, catalog));
                        upstream.layouts.iter().for_each(|layout| catalog.add_layout(&path, layout.clone()));
                    }
                    _ => {}
                }
            }
        }
        notices.into_iter().collect()
    }

    /// What `--schema` declares comes before `catalog.json`.
    fn declare_table(&self, id: &str, path: Vec<Name>, script: &Script, catalog: &mut Catalog) -> Option<String> {
        if catalog.table(&path).is_some_and(|table| table.path.len() < path.len() || table.path == path) {
            return None;
        }
        let (table, assumption) = declared_table(self.manifest.as_ref()?, id, path, script.dialect)?;
        catalog.insert(Relation::Table(Arc::new(table)));
        assumption
    }

    pub fn upstream(&self, id: &Arc<str>) -> Arc<Upstream> {
        let mut by_id = self.by_id.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = Arc::clone(by_id.entry(Arc::clone(id)).or_default());
        // Reading a node reads no other, so no thread waits for itself here.
        drop(by_id);
        Arc::clone(cell.get_or_init(|| Arc::new(self.read_upstream(id))))
    }

    fn read_upstream(&self, id: &str) -> Upstream {
        if let Some(source) = self.context.as_ref().and_then(|context| Upstream::of_source(id, context)) {
            return source;
        }
        let compiled = self.manifest.as_ref().and_then(|manifest| manifest.node(id));
        let stored = || Upstream {
            layouts: layouts::from_settings(|name| yaml::field(&compiled?.config.0, name)),
            ..Upstream::default()
        };
        let Some(path) = self.path_of(id).filter(|path| has_extension(path, &["sql"])) else { return stored() };
        let context = self.context_at(Some(&path));
        let name = compiled.map_or_else(|| file_stem(&path), |node| node.name.clone());
        // A manifest may come without the project's files.
        let text = match (self.reader.read(&from_here(&path)), compiled.and_then(|node| node.raw_code.clone())) {
            (Ok(text), _) | (Err(_), Some(text)) => text,
            (Err(error), None) => return Upstream::stored_because(&name, &format!("{error:#}")),
        };
        let surroundings = self.surroundings(context.as_ref());
        let reading = surroundings.read(Some(&path), &shown(&from_here(&path)), &text, Role::Definitions);
        if id.starts_with(Kind::Snapshot.name()) {
            let layouts = layouts::from_settings(|name| surroundings.setting(&reading, name, &mut Vec::new()));
            return Upstream { layouts, ..Upstream::default() };
        }
        Upstream::of_model(id, &name, reading, &surroundings)
    }

    /// The file that defines a node. It is absolute.
    fn path_of(&self, id: &str) -> Option<PathBuf> {
        let Some(node) = self.manifest.as_ref().and_then(|manifest| manifest.node(id)) else {
            let context = self.context.as_ref()?;
            return Some(context.index.nodes[context.node_with_id(id)?].path.clone());
        };
        let package = self.context.as_ref().and_then(|context| context.index.package(&node.package_name));
        let root = package.map_or(&self.manifest.as_ref()?.likely_root, |package| &package.root);
        Some(root.join(&node.original_file_path))
    }
}

/// `--schema` knows a table by its name in the warehouse, and a plan by its name in the project.
fn declare_as_stored(stored_path: &[Name], path: &[Name], catalog: &mut Catalog) {
    if stored_path.is_empty() || stored_path == path || catalog.table(path).is_some() {
        return;
    }
    for layout in catalog.layouts(stored_path).into_iter().cloned().collect::<Vec<_>>() {
        catalog.add_layout(path, layout);
    }
    if let Some(table) = catalog.table(stored_path) {
        let mut renamed = Table::clone(table);
        renamed.path = path.to_vec();
        catalog.insert(Relation::Table(Arc::new(renamed)));
    }
}

/// The parts of a dotted name, however it is quoted.
fn path_in(text: &str) -> Vec<Name> {
    text.split('.').map(|part| Name::new(part.trim_matches(['"', '`', '[', ']']))).collect()
}
