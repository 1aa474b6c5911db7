//! A dbt project with its packages: which nodes it has, and what its YAML files say of each. No model is read here.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use minijinja::Value;
use rustc_hash::FxHashMap;

use super::node::{Node, file_stem, snapshot_names};
use super::package::{Kind, PROJECT_FILE, Package, has_extension};
use super::profile::{self, TargetFields};
use super::properties::Properties;
use super::yaml;
use crate::project::paths::absolute;
use crate::project::reader::Reader;
use crate::source::{Diagnostic, ReadOptions};

const ROOT: usize = 0;

pub struct Index {
    pub reader: Reader,
    /// The root project comes first.
    pub packages: Vec<Package>,
    /// False for a folder of models that `--views` names outside any dbt project.
    pub is_project: bool,
    pub nodes: Vec<Node>,
    pub target: TargetFields,
    pub search_orders: FxHashMap<String, Vec<String>>,
    by_name: FxHashMap<String, Vec<usize>>,
    by_path: FxHashMap<PathBuf, usize>,
    /// For each package: its YAML files, and their index once it is needed.
    properties: Vec<(Vec<PathBuf>, OnceLock<Properties>)>,
}

impl Index {
    pub fn of_project(root: &Path, options: &ReadOptions, reader: &Reader) -> Result<Index, Diagnostic> {
        let project = Package::load(root, reader)?;
        let installed = project.install_folders().into_iter().flat_map(|folder| reader.folders_in(&folder));
        let package_roots: Vec<PathBuf> = installed.chain(project.local_packages(reader)).collect();
        let mut index = Index::empty(reader, true);
        index.target = profile::target(&project, options, reader);
        for entry in yaml::list(&project.settings, "dispatch") {
            let order = yaml::field(&entry, "search_order").map(|order| yaml::texts(&order));
            index.search_orders.extend(yaml::text(&entry, "macro_namespace").zip(order));
        }
        index.add_package(project);
        for root in package_roots.iter().filter(|root| reader.is_file(&root.join(PROJECT_FILE))) {
            let package = Package::load(root, reader)?;
            if index.package(&package.name).is_none() {
                index.add_package(package);
            }
        }
        Ok(index)
    }

    pub fn of_views(folder: &Path, files: &[PathBuf], reader: &Reader) -> Index {
        let mut index = Index::empty(reader, false);
        index.packages.push(Package::new(&absolute(folder), Value::UNDEFINED));
        index.properties.push(Default::default());
        for path in files {
            index.add_node(Kind::Model, file_stem(path), &absolute(path), &absolute(folder));
        }
        index
    }

    fn empty(reader: &Reader, is_project: bool) -> Index {
        Index {
            reader: reader.clone(),
            packages: Vec::new(),
            is_project,
            nodes: Vec::new(),
            target: TargetFields::new(),
            search_orders: FxHashMap::default(),
            by_name: FxHashMap::default(),
            by_path: FxHashMap::default(),
            properties: Vec::new(),
        }
    }

    fn add_package(&mut self, package: Package) {
        let is_root = self.packages.is_empty();
        // Nothing can refer to a package's tests and analyses.
        let kinds = Kind::ALL.into_iter().filter(|kind| is_root || !matches!(kind, Kind::Test | Kind::Analysis));
        let folders: Vec<_> =
            kinds.flat_map(|kind| package.folders(kind).into_iter().map(move |one| (kind, one))).collect();
        let not_its_own = [package.install_folders(), package.target_folders(), package.macro_folders()].concat();
        self.packages.push(package);
        let mut property_files = Vec::new();
        for (kind, folder) in folders {
            for path in self.reader.files_below(&folder) {
                let names = match kind {
                    _ if not_its_own.iter().any(|other| path.starts_with(other) && !folder.starts_with(other)) => {
                        continue;
                    }
                    Kind::Seed if has_extension(&path, &["csv"]) => vec![file_stem(&path)],
                    Kind::Model if has_extension(&path, &["sql", "py"]) => vec![file_stem(&path)],
                    Kind::Test | Kind::Analysis if has_extension(&path, &["sql"]) => vec![file_stem(&path)],
                    Kind::Snapshot if has_extension(&path, &["sql"]) => {
                        snapshot_names(&self.reader.read(&path).unwrap_or_default())
                    }
                    _ => Vec::new(),
                };
                for name in names {
                    self.add_node(kind, name, &path, &folder);
                }
                if has_extension(&path, &["yml", "yaml"]) {
                    property_files.push(path);
                }
            }
        }
        self.properties.push((property_files, OnceLock::new()));
    }

    /// Adds a node of the latest package.
    fn add_node(&mut self, kind: Kind, name: String, path: &Path, folder: &Path) {
        let package = self.packages.len() - 1;
        let package_name = &self.packages[package].name;
        let folders = path.parent().and_then(|parent| parent.strip_prefix(folder).ok()).into_iter().flatten();
        let mut way = vec![package_name.clone()];
        way.extend(folders.map(|part| part.to_string_lossy().into_owned()));
        way.push(name.clone());
        let id = format!("{}.{package_name}.{name}", kind.name()).into();
        self.by_path.entry(path.to_owned()).or_insert(self.nodes.len());
        if !matches!(kind, Kind::Test | Kind::Analysis) {
            self.by_name.entry(name.to_lowercase()).or_default().push(self.nodes.len());
        }
        self.nodes.push(Node { id, kind, name, package, path: path.to_owned(), way, columns: OnceLock::new() });
    }

    pub fn root(&self) -> &Package {
        &self.packages[ROOT]
    }

    pub fn package(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    pub fn node_at(&self, path: &Path) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// The nodes that `ref()` could mean by a name.
    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// The innermost package whose folder holds the file.
    pub fn package_holding(&self, path: &Path) -> usize {
        let holders = self.packages.iter().enumerate().filter(|(_, package)| path.starts_with(&package.root));
        holders.max_by_key(|(_, package)| package.root.as_os_str().len()).map_or(ROOT, |(position, _)| position)
    }

    pub fn properties(&self, package: usize) -> &Properties {
        let (paths, properties) = &self.properties[package];
        properties.get_or_init(|| Properties::index(paths, &self.reader))
    }

    /// The positions of the packages in the order that dbt searches from one of them.
    pub fn search_from(&self, package: usize) -> impl Iterator<Item = usize> {
        std::iter::once(package).chain((0..self.packages.len()).filter(move |&other| other != package))
    }

    /// The name of the file that holds one version of a model, or its latest. `None` if the model has no versions.
    pub fn file_of_version(&self, package: usize, name: &str, version: Option<&str>) -> Option<String> {
        let model = self.properties(package).node(name)?;
        let versions = yaml::list(model, "versions");
        let number = |version: &String| version.parse::<f64>().unwrap_or(0.0);
        let highest = versions
            .iter()
            .filter_map(|one| yaml::text(one, "v"))
            .max_by(|a, b| number(a).total_cmp(&number(b)).then(a.cmp(b)));
        let latest = yaml::text(model, "latest_version").or(highest)?;
        let wanted = version.unwrap_or(&latest);
        let entry = versions.iter().find(|one| yaml::text(one, "v").as_deref() == Some(wanted))?;
        let numbered = format!("{name}_v{wanted}");
        let is_unnumbered = wanted == latest && self.named(&numbered).is_empty();
        Some(yaml::text(entry, "defined_in").unwrap_or(if is_unnumbered { name.to_owned() } else { numbered }))
    }

    /// What the root project sets for a node of another package, which overrides even the node's `config()`.
    pub fn overriding_setting(&self, node: &Node, name: &str) -> Option<Value> {
        if node.package == ROOT { None } else { self.root().setting(node.kind, &node.way, name) }
    }

    /// A node's setting from the YAML files. Its strings may hold Jinja.
    pub fn setting(&self, node: &Node, name: &str) -> Option<Value> {
        let from_entry = |entry: &Value| yaml::field(&yaml::field(entry, "config")?, name);
        let (model, version) = self.entries_of(node);
        let mut way = node.way.clone();
        // The project file knows a model with versions by its plain name.
        if version.is_some()
            && let Some(model_name) = model.and_then(|model| yaml::text(model, "name"))
        {
            way.pop();
            way.push(model_name);
        }
        let from_properties = || version.as_ref().into_iter().chain(model).find_map(from_entry);
        let from_project = || self.packages[node.package].setting(node.kind, &way, name);
        self.overriding_setting(node, name).or_else(from_properties).or_else(from_project)
    }

    /// A node's entry in a property file, and that of its version.
    fn entries_of(&self, node: &Node) -> (Option<&Value>, Option<Value>) {
        let properties = self.properties(node.package);
        let plain_name = node.name.rsplit_once("_v").map(|(name, _)| name);
        for name in [node.name.as_str()].into_iter().chain(plain_name) {
            let Some(model) = properties.node(name) else { continue };
            let model_name = yaml::text(model, "name").unwrap_or_default();
            let is_own = |version: &Value| {
                self.file_of_version(node.package, &model_name, yaml::text(version, "v").as_deref()).as_ref()
                    == Some(&node.name)
            };
            let version = yaml::list(model, "versions").into_iter().find(is_own);
            if version.is_some() || name == node.name {
                return (Some(model), version);
            }
        }
        (None, None)
    }

    /// The root project's `vars` come before those of the package itself.
    pub fn variable(&self, package: usize, name: &str) -> Option<Value> {
        let package = &self.packages[package];
        self.root().variable(&package.name, name).or_else(|| package.variable(&package.name, name))
    }
}
