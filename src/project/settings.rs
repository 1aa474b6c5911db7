//! The nearest `explain.toml`, with the flags laid over it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::ValueEnum;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::paths::{absolute, from_here, shown};
use super::problem::Problem;
use super::reader::Reader;
use crate::catalog::{Layout, LayoutKind, Name};
use crate::engine::{Engine, RuleSet, rule_named};
use crate::lint::{Code, Selection};
use crate::source::{Diagnostic, Dialect, Role, SourceFile};

const FILE_NAME: &str = "explain.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    paths: List<PathBuf>,
    #[serde(alias = "excludes")]
    exclude: List<String>,
    schema: List<PathBuf>,
    views: Option<PathBuf>,
    manifest: Option<PathBuf>,
    dialect: Option<Spanned<String>>,
    engine: Option<Spanned<String>>,
    enable: Vec<Spanned<String>>,
    disable: Vec<Spanned<String>>,
    #[serde(alias = "snapshot_dir")]
    snapshot_dir: Option<PathBuf>,
    #[serde(alias = "vars")]
    variables: BTreeMap<String, toml::Value>,
    prunes: BTreeMap<String, Prunes>,
    lint: LintConfig,
}

/// The columns that a table prunes on. A plain list is of partition columns.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected partition columns, or a table of partition, cluster, sort and index columns")]
enum Prunes {
    Partition(List<String>),
    ByKind(PrunesByKind),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PrunesByKind {
    partition: List<String>,
    cluster: List<String>,
    sort: List<String>,
    index: List<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct LintConfig {
    select: Option<Vec<Spanned<String>>>,
    ignore: Vec<Spanned<String>>,
    #[serde(alias = "all_columns")]
    all_columns: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum List<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl<T> List<T> {
    fn items(&self) -> &[T] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

/// The flags that override the file.
#[derive(Clone, Default)]
pub struct Overrides {
    pub schema: Vec<PathBuf>,
    pub views: Option<PathBuf>,
    pub manifest: Option<PathBuf>,
    pub dialect: Option<Dialect>,
    pub variables: Vec<(String, String)>,
    pub engines: Vec<Engine>,
    pub enable: Vec<String>,
    pub disable: Vec<String>,
    /// Read in place of the nearest `explain.toml`.
    pub config: Option<PathBuf>,
    /// Read no `explain.toml`.
    pub isolated: bool,
}

#[derive(Clone)]
pub struct Settings {
    /// The folder of `explain.toml`, or else the current one. It is absolute.
    pub root: PathBuf,
    pub paths: Vec<PathBuf>,
    pub excluded: Gitignore,
    pub schema: Vec<PathBuf>,
    pub views: Option<PathBuf>,
    pub manifest: Option<PathBuf>,
    pub dialect: Option<Dialect>,
    pub variables: BTreeMap<String, String>,
    pub names_an_engine: bool,
    /// One for each engine named, and never none.
    pub rule_sets: Vec<RuleSet>,
    pub snapshot_dir: PathBuf,
    /// Each with the path of its table.
    pub layouts: Vec<(Vec<Name>, Layout)>,
    pub lint: Selection,
}

impl Settings {
    pub(super) fn load(flags: &Overrides, reader: &Reader) -> Result<Settings, Problem> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let path = config_path(flags, &here);
        let file = Arc::new(match path.as_deref().map(from_here) {
            Some(path) => SourceFile::new(&shown(&path), reader.read(&path)?, Role::Definitions),
            None => SourceFile::new("", String::new(), Role::Definitions),
        });
        let config: Config = toml::from_str(&file.text)
            .map_err(|error| Diagnostic::error(file.span(error.span().unwrap_or_default()), error.message()))?;

        let root = path.as_deref().and_then(Path::parent).unwrap_or(&here).to_owned();
        let located = |path: &PathBuf| from_here(&root.join(path));
        let excluded = excluded(&root, config.exclude.items())
            .with_context(|| format!("{} has a bad exclude pattern", file.name))?;
        let schema = if flags.schema.is_empty() {
            config.schema.items().iter().map(located).collect()
        } else {
            flags.schema.clone()
        };
        let filed_dialect = config.dialect.as_ref().map(|name| choice(name, "dialect", &file)).transpose()?;
        let text_of = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let variables = config.variables.iter().map(|(name, value)| (name.clone(), text_of(value)));
        Ok(Settings {
            paths: config.paths.items().iter().map(located).collect(),
            excluded,
            schema,
            views: flags.views.clone().or(config.views.as_ref().map(located)),
            manifest: flags.manifest.clone().or(config.manifest.as_ref().map(located)),
            dialect: flags.dialect.or(filed_dialect),
            variables: variables.chain(flags.variables.iter().cloned()).collect(),
            names_an_engine: !flags.engines.is_empty() || config.engine.is_some(),
            rule_sets: rule_sets(flags, &config, &file)?,
            layouts: layouts(&config.prunes),
            lint: selection(&config.lint, &file)?,
            snapshot_dir: located(&config.snapshot_dir.unwrap_or_else(|| "explain-snapshots".into())),
            root,
        })
    }

    /// The paths given, or else those of the settings, or else the whole project. Never none.
    pub fn paths_or_default(&self, given: &[PathBuf]) -> Vec<PathBuf> {
        let chosen = if given.is_empty() { &self.paths } else { given };
        if chosen.is_empty() { vec![from_here(&self.root)] } else { chosen.to_vec() }
    }

    /// Whether `exclude` covers this path, or a folder above it.
    pub fn excludes(&self, path: &Path) -> bool {
        let whole = absolute(path);
        whole.starts_with(&self.root) && self.excluded.matched_path_or_any_parents(&whole, path.is_dir()).is_ignore()
    }

    pub fn is_schema(&self, path: &Path) -> bool {
        self.schema.iter().any(|schema| absolute(path).starts_with(absolute(schema)))
    }
}

fn config_path(flags: &Overrides, here: &Path) -> Option<PathBuf> {
    match &flags.config {
        Some(path) => Some(absolute(path)),
        None if flags.isolated => None,
        None => here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file()),
    }
}

fn excluded(root: &Path, patterns: &[String]) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(root);
    for pattern in patterns {
        builder.add_line(None, pattern)?;
    }
    builder.build()
}

fn layouts(prunes: &BTreeMap<String, Prunes>) -> Vec<(Vec<Name>, Layout)> {
    let mut layouts = Vec::new();
    for (table, prunes) in prunes {
        let lists = match prunes {
            Prunes::Partition(columns) => vec![(LayoutKind::Partition, columns)],
            Prunes::ByKind(own) => vec![
                (LayoutKind::Partition, &own.partition),
                (LayoutKind::Cluster, &own.cluster),
                (LayoutKind::Sort, &own.sort),
                (LayoutKind::Index, &own.index),
            ],
        };
        for (kind, columns) in lists {
            let layout = Layout::on_columns(kind, columns.items().iter().map(|column| Name::new(column)));
            layouts.push((table.split('.').map(Name::new).collect(), layout));
        }
    }
    layouts
}

fn selection(config: &LintConfig, file: &Arc<SourceFile>) -> Result<Selection, Diagnostic> {
    let codes = |names: &[Spanned<String>]| -> Result<Vec<Code>, Diagnostic> {
        names.iter().map(|name| choice(name, "lint code", file)).collect()
    };
    let mut selection = Selection { all_columns: config.all_columns, ..Selection::default() };
    selection.change(config.select.as_deref().map(codes).transpose()?, &codes(&config.ignore)?);
    Ok(selection)
}

fn rule_sets(flags: &Overrides, config: &Config, file: &Arc<SourceFile>) -> Result<Vec<RuleSet>, Problem> {
    for name in config.enable.iter().chain(&config.disable) {
        rule_named(name.get_ref()).map_err(|error| Diagnostic::error(file.span(name.span()), error.to_string()))?;
    }
    // A flag that enables a rule undoes the file's disabling it, and the other way round.
    let merged = |filed: &[Spanned<String>], same: &[String], opposite: &[String]| -> Vec<String> {
        filed.iter().map(Spanned::get_ref).filter(|name| !opposite.contains(name)).chain(same).cloned().collect()
    };
    let enable = merged(&config.enable, &flags.enable, &flags.disable);
    let disable = merged(&config.disable, &flags.disable, &flags.enable);
    let filed: Option<Engine> = config.engine.as_ref().map(|name| choice(name, "engine", file)).transpose()?;
    let mut engines = Vec::new();
    for &engine in &flags.engines {
        if !engines.contains(&engine) {
            engines.push(engine);
        }
    }
    if engines.is_empty() {
        engines.push(filed.unwrap_or_default());
    }
    Ok(engines.into_iter().map(|engine| RuleSet::new(engine, &enable, &disable)).collect::<Result<_>>()?)
}

/// Reads a name as the flag would.
fn choice<T: ValueEnum>(name: &Spanned<String>, what: &str, file: &Arc<SourceFile>) -> Result<T, Diagnostic> {
    T::from_str(name.get_ref(), true).map_err(|_| {
        let known: Vec<String> = T::value_variants().iter().map(name_of).collect();
        Diagnostic::error(file.span(name.span()), format!("no {what} is named `{}`", name.get_ref()))
            .help(format!("the choices are {}", known.join(", ")))
    })
}

/// A choice as the command line spells it.
pub fn name_of(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
