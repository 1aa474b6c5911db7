//! dbt projects. One is opened when the first of its files is read, and nothing in it is parsed before it is needed.

mod columns;
mod context;
mod index;
mod layouts;
mod manifest;
mod models;
mod node;
mod package;
mod profile;
mod properties;
mod reading;
mod upstream;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::paths::absolute;
use super::reader::Reader;
use crate::catalog::Relation;
use crate::planner::{DbtProjects, Workspace};
use crate::source::{Diagnostic, ReadOptions, Script};
use context::FileContext;
use index::Index;
use manifest::Manifest;
use models::Models;
use package::PROJECT_FILE;

type Opened = Result<Arc<Models>, Diagnostic>;

/// Every dbt project that a run meets.
pub struct Dbt {
    reader: Reader,
    given: Arc<ReadOptions>,
    manifest: Option<Arc<Manifest>>,
    /// For files that are in no dbt project: the models of `--views`, if any.
    elsewhere: Arc<Models>,
    /// By each folder that has been asked about: the project that holds it.
    projects: Mutex<FxHashMap<PathBuf, Option<Opened>>>,
}

impl Dbt {
    pub fn open(given: ReadOptions, manifest: Option<&Path>, reader: &Reader) -> Result<Dbt> {
        let manifest = manifest.map(|path| Manifest::load(path, reader)).transpose()?.map(Arc::new);
        let given = Arc::new(given);
        let elsewhere = Arc::new(Models::new(None, Arc::clone(&given), manifest.clone(), reader));
        Ok(Dbt { reader: reader.clone(), given, manifest, elsewhere, projects: Mutex::default() })
    }

    /// Lets any query read the models in `files`, through `ref()` or by name. It gives the problems with them.
    pub fn add_views(&mut self, folder: &Path, files: &[PathBuf], workspace: &mut Workspace) -> Vec<Diagnostic> {
        self.elsewhere = match self.project_holding(&absolute(folder)) {
            Some(Ok(models)) => models,
            Some(Err(problem)) => return vec![problem],
            None => self.models_of(Index::of_views(folder, files, &self.reader)),
        };
        let Some(context) = &self.elsewhere.context else { return Vec::new() };
        let mut problems = Vec::new();
        for node in files.iter().filter_map(|path| context.index.node_at(&absolute(path))) {
            let node = &context.index.nodes[node];
            let upstream = self.elsewhere.upstream(&node.id);
            if let Some(view) = &upstream.view {
                Arc::make_mut(&mut workspace.catalog).insert(Relation::View(Arc::clone(view)));
                workspace.add_model(view);
            }
            problems.extend(upstream.problem.iter().map(|problem| {
                Diagnostic::warning(
                    problem.span.clone(),
                    format!("{} is taken as a stored table: {}", node.name, problem.message),
                )
            }));
        }
        problems
    }

    fn models_around(&self, path: Option<&Path>) -> Opened {
        let here = absolute(Path::new("."));
        let project = self.project_holding(path.and_then(Path::parent).unwrap_or(&here));
        project.unwrap_or_else(|| Ok(Arc::clone(&self.elsewhere)))
    }

    fn models_of(&self, index: Index) -> Arc<Models> {
        let adapter = self.manifest.as_deref().and_then(Manifest::adapter);
        let context = FileContext::new(Arc::new(index), Arc::clone(&self.given), adapter);
        Arc::new(Models::new(Some(context), Arc::clone(&self.given), self.manifest.clone(), &self.reader))
    }

    fn project_holding(&self, folder: &Path) -> Option<Opened> {
        if self.given.as_for_first_format {
            return None;
        }
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = projects.get(folder) {
            return known.clone();
        }
        let project = self.root_above(folder).map(|root| {
            let open = || Index::of_project(root, &self.given, &self.reader).map(|index| self.models_of(index));
            let known = projects.get(root).cloned().flatten().unwrap_or_else(open);
            projects.insert(root.to_owned(), Some(known.clone()));
            known
        });
        projects.insert(folder.to_owned(), project.clone());
        project
    }

    /// The nearest folder with a project file. An installed package belongs to the project that installed it.
    fn root_above<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        let is_root = |folder: &Path| self.reader.is_file(&folder.join(PROJECT_FILE));
        let nearest = folder.ancestors().find(|folder| is_root(folder))?;
        let is_installed =
            nearest.parent().is_some_and(|parent| parent.ends_with("dbt_packages") || parent.ends_with("dbt_modules"));
        Some(nearest.ancestors().nth(2).filter(|outer| is_installed && is_root(outer)).unwrap_or(nearest))
    }
}

impl DbtProjects for Dbt {
    fn read(
        &self,
        path: Option<&Path>,
        name: &str,
        text: &str,
        workspace: &mut Workspace,
    ) -> Result<Script, Diagnostic> {
        let path = path.map(absolute);
        Ok(self.models_around(path.as_deref())?.read(path.as_deref(), name, text, workspace))
    }
}
