//! Finds what belongs to a run: its settings, its query files, its definitions and its snapshots.

mod dbt;
mod definitions;
mod inputs;
mod interrupt;
mod paths;
mod problem;
mod reader;
mod revision;
mod settings;
mod store;
mod walk;
mod writer;

pub use inputs::Input;
pub use paths::{absolute, shown};
pub use problem::Problem;
pub use settings::{Overrides, Settings, name_of};
pub use store::{Store, TrackedFile};
pub use writer::replace_file;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::planner::{Job, Workspace, contained};
use crate::source::{Diagnostic, Saved};
use crate::storage::Data;
use reader::Reader;
use revision::Revision;

pub struct Project {
    pub settings: Settings,
    overrides: Overrides,
    reader: Reader,
}

impl Project {
    pub fn open(overrides: &Overrides) -> Result<Project, Problem> {
        let reader = Reader::default();
        let settings = Settings::load(overrides, &reader)?;
        Ok(Project { settings, overrides: overrides.clone(), reader })
    }

    pub fn read(&self, path: &Path) -> Result<String> {
        self.reader.read(path)
    }

    /// What a path on the command line stands for.
    pub fn inputs_at(&self, path: &Path) -> Result<Vec<Input>> {
        inputs::at(path, &self.settings, &self.reader)
    }

    /// Those at these paths, or else the whole project's. The excludes hold for named files too, as for the gate.
    pub fn inputs_to_lint(&self, paths: &[PathBuf]) -> Vec<Result<Input>> {
        let mut inputs = Vec::new();
        let mut seen = BTreeSet::new();
        for path in self.settings.paths_or_default(paths).iter().filter(|path| !self.settings.excludes(path)) {
            match self.inputs_at(path) {
                Ok(found) => {
                    inputs.extend(found.into_iter().filter(|own| seen.insert(absolute(Path::new(&own.name())))).map(Ok))
                }
                Err(error) => inputs.push(Err(error)),
            }
        }
        inputs
    }

    /// Fails if `output` is among these inputs, the data, or the files that have been read so far.
    pub fn refuse_as_output(&self, output: &Path, inputs: &[Input], data: &Data) -> Result<()> {
        let Some(real) = output.canonicalize().ok().filter(|real| real.is_file()) else { return Ok(()) };
        let is_it = |path: &Path| path.canonicalize().is_ok_and(|own| own == real);
        let is_input = |input: &Input| match input {
            Input::File(path) => is_it(path),
            Input::Standard => is_it(Path::new("/dev/stdin")),
            Input::Command(_) => false,
        };
        if inputs.iter().any(is_input) || self.reader.has_read(&real) || data.is_kept_in(&real) {
            bail!("{} is an input, so it cannot also be the output", shown(output));
        }
        Ok(())
    }

    /// What is known before any query is read, and the problems met in reading it.
    pub fn workspace(&self, data: &Data) -> Result<(Workspace, Vec<Diagnostic>)> {
        definitions::load(&self.settings, &self.reader, data, false)
    }

    /// The same with no dbt project, as snapshots of format 1 were made.
    pub fn workspace_for_first_format(&self) -> Result<Workspace> {
        Ok(definitions::load(&self.settings, &self.reader, &Data::default(), true)?.0)
    }

    pub fn read_input(&self, input: &Input) -> Result<Saved> {
        input.read(&self.reader)
    }

    /// An input's queries and problems, in its own order.
    pub fn jobs(&self, input: &Input, workspace: &Workspace) -> Vec<Result<Job, Problem>> {
        match self.read_input(input) {
            Ok(saved) => self.jobs_in(input, &Arc::new(saved), workspace),
            Err(error) => vec![Err(error.into())],
        }
    }

    /// The same, if the input held `saved`.
    pub fn jobs_in(&self, input: &Input, saved: &Arc<Saved>, workspace: &Workspace) -> Vec<Result<Job, Problem>> {
        let name = input.name();
        let in_file = |job| Job { saved: Some(Arc::clone(saved)), ..job };
        match contained(|| workspace.jobs_at(input.path(), &name, &saved.text)) {
            Ok(jobs) => jobs.into_iter().map(|job| job.map(in_file).map_err(Problem::At)).collect(),
            Err(bug) => vec![Err(anyhow!("cannot read {name}: {bug}").into())],
        }
    }

    /// The same project with the files of a git revision. `paths` are those being checked, which say whose.
    pub fn at_revision(&self, name: &str, paths: &[PathBuf]) -> Result<Project> {
        let first = absolute(&store::paths_to_check(paths, &self.settings)?[0]);
        let folder = first.ancestors().find(|folder| folder.is_dir()).unwrap_or(&self.settings.root);
        let reader = Reader::at(Revision::open(name, folder)?);
        let mut settings = self.settings.clone();
        let has = |path: &PathBuf| reader.is_file(path) || reader.is_folder(path);
        if !settings.schema.iter().all(has) {
            // A schema that has moved is where the revision's own settings say.
            if let Ok(then) = Settings::load(&self.overrides, &reader) {
                settings.schema = then.schema;
            }
            settings.schema.retain(has);
        }
        settings.views = settings.views.filter(|folder| reader.is_folder(folder));
        Ok(Project { settings, overrides: self.overrides.clone(), reader })
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.reader.is_file(path)
    }

    /// The query files at these paths, or else in the whole project, each once.
    pub fn files_to_check(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut files = BTreeMap::new();
        for path in store::paths_to_check(paths, &self.settings)? {
            for file in store::files_to_check(&path, &self.settings, &self.reader)? {
                files.insert(absolute(&file), file);
            }
        }
        Ok(files.into_values().collect())
    }

    /// The query files at these paths, or else in the whole project, with the places of their snapshots.
    pub fn store(&self, paths: &[PathBuf], folder: Option<&Path>) -> Result<Store> {
        Store::find(paths, folder.unwrap_or(&self.settings.snapshot_dir), &self.settings, &self.reader)
    }
}
