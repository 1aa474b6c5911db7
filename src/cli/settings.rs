//! The nearest `explain.toml`, with the flags laid over it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::args::ReadingArgs;
use super::console::{Console, Problem};
use super::inputs::{self, shown};
use crate::engine::{Engine, RuleSet, rule_named};
use crate::report::Workspace;
use crate::source::{Diagnostic, Dialect, Role, SourceFile};
use crate::storage::Data;

const FILE_NAME: &str = "explain.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    paths: List<PathBuf>,
    #[serde(alias = "excludes")]
    exclude: List<String>,
    schema: List<PathBuf>,
    views: Option<PathBuf>,
    dialect: Option<Spanned<String>>,
    engine: Option<Spanned<String>>,
    enable: Vec<Spanned<String>>,
    disable: Vec<Spanned<String>>,
    #[serde(alias = "snapshot_dir")]
    snapshot_dir: Option<PathBuf>,
    #[serde(alias = "vars")]
    variables: BTreeMap<String, toml::Value>,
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

pub struct Settings {
    /// The folder of `explain.toml`, or else the current one. It is absolute.
    pub root: PathBuf,
    pub paths: Vec<PathBuf>,
    pub excluded: Gitignore,
    pub schema: Vec<PathBuf>,
    pub views: Option<PathBuf>,
    pub dialect: Option<Dialect>,
    pub variables: BTreeMap<String, String>,
    /// One for each engine named, and never none.
    pub rule_sets: Vec<RuleSet>,
    pub snapshot_dir: PathBuf,
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Problem::Whole(error)
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        Problem::At(diagnostic)
    }
}

impl Settings {
    pub fn load(flags: &ReadingArgs) -> Result<Settings, Problem> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let nearest = || here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file());
        let path = flags.config.as_deref().map(inputs::absolute).or_else(|| (!flags.isolated).then(nearest).flatten());
        let name = path.as_deref().map(|path| shown(&inputs::from_here(path))).unwrap_or_default();
        let text = path.as_deref().map(|path| inputs::read(&inputs::from_here(path))).transpose()?.unwrap_or_default();
        let file = Arc::new(SourceFile::new(&name, text, Role::Definitions));
        let config: Config = toml::from_str(&file.text)
            .map_err(|error| Diagnostic::error(file.span(error.span().unwrap_or_default()), error.message()))?;

        let root = path.as_deref().and_then(Path::parent).unwrap_or(&here).to_owned();
        let located = |path: &PathBuf| inputs::from_here(&root.join(path));
        let mut excluded = GitignoreBuilder::new(&root);
        for pattern in config.exclude.items() {
            excluded.add_line(None, pattern).with_context(|| format!("{name} has a bad exclude pattern"))?;
        }
        let text_of = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let variables = config.variables.iter().map(|(name, value)| (name.clone(), text_of(value)));
        Ok(Settings {
            paths: config.paths.items().iter().map(located).collect(),
            excluded: excluded.build().map_err(|error| anyhow!("{name} has a bad exclude pattern: {error}"))?,
            schema: if flags.schema.is_empty() {
                config.schema.items().iter().map(located).collect()
            } else {
                flags.schema.clone()
            },
            views: flags.views.clone().or(config.views.as_ref().map(located)),
            dialect: flags.dialect.or(config
                .dialect
                .as_ref()
                .map(|name| choice(name, "dialect", &file))
                .transpose()?),
            variables: variables.chain(flags.variables.iter().cloned()).collect(),
            rule_sets: rule_sets(flags, &config, &file)?,
            snapshot_dir: located(&config.snapshot_dir.unwrap_or_else(|| "explain-snapshots".into())),
            root,
        })
    }

    /// Reads the schemas and views. What a schema file declares replaces what the data files do.
    pub fn workspace(&self, data: &Data, console: &mut Console) -> Result<Workspace> {
        let models =
            self.views.as_deref().map(|folder| inputs::sql_files(folder, self)).transpose()?.unwrap_or_default();
        let model_name = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut workspace = Workspace::default();
        workspace.options.dialect = self.dialect;
        workspace.options.variables = self.variables.clone();
        workspace.options.models = models.iter().map(|path| model_name(path).to_lowercase()).collect();
        data.declare(Arc::make_mut(&mut workspace.catalog));
        let mut problems = Vec::new();
        for given in &self.schema {
            for path in if given.is_dir() { inputs::sql_files(given, self)? } else { vec![given.clone()] } {
                problems.extend(workspace.add_schema(&shown(&path), &inputs::read(&path)?));
            }
        }
        for path in &models {
            problems.extend(workspace.add_model(&model_name(path), &shown(path), &inputs::read(path)?));
        }
        problems.into_iter().for_each(|problem| console.report(problem.into()));
        Ok(workspace)
    }
}

fn rule_sets(flags: &ReadingArgs, config: &Config, file: &Arc<SourceFile>) -> Result<Vec<RuleSet>, Problem> {
    // A flag that enables a rule undoes the file's disabling it, and the other way round.
    let merged = |filed: &[Spanned<String>], same: &[String], opposite: &[String]| -> Result<Vec<String>, Diagnostic> {
        for name in filed {
            rule_named(name.get_ref()).map_err(|error| Diagnostic::error(file.span(name.span()), error.to_string()))?;
        }
        Ok(filed.iter().map(Spanned::get_ref).filter(|name| !opposite.contains(name)).chain(same).cloned().collect())
    };
    let enable = merged(&config.enable, &flags.enable, &flags.disable)?;
    let disable = merged(&config.disable, &flags.disable, &flags.enable)?;
    let filed: Option<Engine> = config.engine.as_ref().map(|name| choice(name, "engine", file)).transpose()?;
    let mut engines = Vec::new();
    flags.engine.iter().for_each(|&engine| engines.extend((!engines.contains(&engine)).then_some(engine)));
    engines.extend(engines.is_empty().then(|| filed.unwrap_or_default()));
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
