//! Answers a template's questions about its project.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use minijinja::Value;

use super::index::Index;
use super::node::Node;
use super::package::Kind;
use super::{columns, profile, yaml};
use crate::source::template::context::{DbtContext, MacroSource, Packages, RelationName};
use crate::source::template::render_setting;
use crate::source::{ReadOptions, Reference};

/// The project, as one file sees it.
#[derive(Clone)]
pub struct FileContext {
    pub index: Arc<Index>,
    pub package: usize,
    pub node: Option<usize>,
    /// The flags and `explain.toml`.
    given: Arc<ReadOptions>,
    /// From the manifest, or else the profile.
    adapter: Option<Arc<str>>,
    /// The file is read only to learn its columns. It may then not ask for another model's, which ends every cycle.
    is_listing_columns: bool,
}

impl fmt::Debug for FileContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the dbt package {}", self.index.packages[self.package].name)
    }
}

impl FileContext {
    /// For SQL that is no node, such as that of `-c`.
    pub fn new(index: Arc<Index>, given: Arc<ReadOptions>, manifest_adapter: Option<&str>) -> Self {
        let adapter = manifest_adapter.or(index.target.get("type").map(String::as_str));
        let adapter = adapter.filter(|adapter| profile::agrees_with(adapter, given.dialect)).map(Arc::from);
        Self { index, package: 0, node: None, given, adapter, is_listing_columns: false }
    }

    pub fn of_node(&self, node: usize) -> Self {
        Self { package: self.index.nodes[node].package, node: Some(node), ..self.clone() }
    }

    pub fn node(&self) -> Option<&Node> {
        Some(&self.index.nodes[self.node?])
    }

    pub fn is_macro_file(&self, path: &Path) -> bool {
        let folders = || self.index.packages[self.package].macro_folders();
        self.index.is_project && self.node.is_none() && folders().iter().any(|folder| path.starts_with(folder))
    }

    pub fn options(&self) -> ReadOptions {
        let adapter = self.given.variables.get("target.type").map(String::as_str).or(self.adapter.as_deref());
        let dialect = self.given.dialect.or(adapter.and_then(profile::dialect_of));
        ReadOptions { dialect, dbt: Some(Arc::new(self.clone())), ..ReadOptions::clone(&self.given) }
    }

    /// The node's setting as dbt settles it, given what its `config()` set. It is none if it is set but unknown.
    pub fn settled(&self, config: &Value, name: &str, choices: &mut Vec<String>) -> Option<Value> {
        let node = self.node()?;
        let configured = config.get_attr(name).ok().filter(|value| !value.is_undefined());
        let written =
            self.index.overriding_setting(node, name).or(configured).or_else(|| self.index.setting(node, name))?;
        if !written.as_str().is_some_and(|text| text.contains('{')) {
            return Some(written);
        }
        let (value, made) = render_setting(&written, &self.options());
        choices.extend(made);
        Some(value.unwrap_or(Value::from(())))
    }

    pub fn is_disabled(&self, config: &Value) -> bool {
        let enabled = self.settled(config, "enabled", &mut Vec::new()).filter(|value| !value.is_none());
        enabled.is_some_and(|value| !value.is_true() || value.to_string().trim().eq_ignore_ascii_case("false"))
    }

    /// Of two nodes with one name, the project file has usually disabled all but one.
    fn find(&self, package: usize, name: &str) -> Option<usize> {
        let mut candidates = self.index.named(name).to_vec();
        candidates.retain(|&node| self.index.nodes[node].package == package);
        let is_enabled = |&node: &usize| candidates.len() == 1 || !self.of_node(node).is_disabled(&Value::UNDEFINED);
        candidates.iter().copied().rfind(is_enabled).or(candidates.last().copied())
    }

    fn name_of(&self, node: usize) -> RelationName {
        let node = &self.index.nodes[node];
        RelationName {
            reference: Reference { node: Some(Arc::clone(&node.id)), is_stored: false },
            name: node.name.clone(),
            database: None,
            schema: None,
            identifier: self.index.setting(node, "alias").map(|alias| alias.to_string()),
        }
    }

    /// The node that has this id.
    pub fn node_with_id(&self, id: &str) -> Option<usize> {
        let [_, package, name] = id.splitn(3, '.').collect::<Vec<_>>()[..] else { return None };
        let package = self.index.packages.iter().position(|own| own.name == package)?;
        self.find(package, name).filter(|&node| *self.index.nodes[node].id == *id)
    }
}

impl DbtContext for FileContext {
    fn packages(&self) -> Option<Packages<'_>> {
        let own = &self.index.packages[self.package].name;
        self.index.is_project.then(|| Packages { own, root: &self.index.root().name })
    }

    fn has_package(&self, package: &str) -> bool {
        self.index.is_project && self.index.package(package).is_some()
    }

    fn find_macro(&self, package: &str, name: &str) -> Option<&MacroSource> {
        if self.index.is_project { self.index.package(package)?.find_macro(name, &self.index.reader) } else { None }
    }

    fn search_order(&self, namespace: &str) -> Option<&[String]> {
        self.index.search_orders.get(namespace).map(Vec::as_slice)
    }

    fn variable(&self, name: &str) -> Option<Value> {
        self.index.variable(self.package, name)
    }

    fn target(&self, field: &str) -> Option<&str> {
        if field == "type" { self.adapter.as_deref() } else { self.index.target.get(field).map(String::as_str) }
    }

    fn setting(&self, name: &str) -> Option<Value> {
        self.index.setting(self.node()?, name)
    }

    fn this(&self) -> Option<RelationName> {
        Some(self.name_of(self.node?))
    }

    fn model(&self, package: Option<&str>, name: &str, version: Option<&str>) -> Option<RelationName> {
        let is_searched =
            |&at: &usize| package.is_none_or(|wanted| self.index.packages[at].name == wanted || !self.index.is_project);
        let mut searched = self.index.search_from(self.package).filter(is_searched);
        searched.find_map(|package| {
            let stated = self.index.file_of_version(package, name, version);
            let numbered = version.map(|version| format!("{name}_v{version}"));
            let node = stated.into_iter().chain(numbered).find_map(|file| self.find(package, &file));
            // A snapshot can be defined in YAML alone.
            let in_yaml_alone = || RelationName::stored(name);
            let found = node.or_else(|| self.find(package, name)).map(|node| self.name_of(node));
            found.or_else(|| self.index.properties(package).node(name).map(|_| in_yaml_alone()))
        })
    }

    fn source(&self, source: &str, table: &str) -> Option<RelationName> {
        self.index.search_from(self.package).find_map(|package| {
            let entry = self.index.properties(package).source(source, table)?;
            let id = format!("source.{}.{source}.{table}", self.index.packages[package].name);
            Some(RelationName {
                reference: Reference { node: Some(id.into()), is_stored: true },
                name: table.to_owned(),
                database: yaml::text(&entry.source, "database").or_else(|| yaml::text(&entry.source, "project")),
                schema: yaml::text(&entry.source, "schema").or_else(|| yaml::text(&entry.source, "dataset")),
                identifier: yaml::text(&entry.table, "identifier"),
            })
        })
    }

    fn columns(&self, node: &str) -> Option<Vec<String>> {
        let position = self.node_with_id(node)?;
        let node = &self.index.nodes[position];
        if self.is_listing_columns && node.kind != Kind::Seed || self.index.setting(node, "delimiter").is_some() {
            return None;
        }
        let options = || Self { is_listing_columns: true, ..self.of_node(position) }.options();
        node.columns.get_or_init(|| columns::of(node, &options(), &self.index.reader)).clone()
    }
}
