//! One `dbt_project.yml`, and the files that it names. The root project is a package too.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use minijinja::Value;
use minijinja::value::ValueKind;
use rustc_hash::FxHashMap;

use super::yaml;
use crate::project::paths::{absolute, from_here, shown};
use crate::project::reader::Reader;
use crate::source::template::context::MacroSource;
use crate::source::{Diagnostic, Role, SourceFile};

pub const PROJECT_FILE: &str = "dbt_project.yml";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Model,
    Seed,
    Snapshot,
    Test,
    Analysis,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Model, Kind::Seed, Kind::Snapshot, Kind::Test, Kind::Analysis];

    /// As it begins a node's id.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Model => "model",
            Kind::Seed => "seed",
            Kind::Snapshot => "snapshot",
            Kind::Test => "test",
            Kind::Analysis => "analysis",
        }
    }

    /// Its section in YAML files, and its usual folder.
    pub fn plural(self) -> &'static str {
        match self {
            Kind::Model => "models",
            Kind::Seed => "seeds",
            Kind::Snapshot => "snapshots",
            Kind::Test => "tests",
            Kind::Analysis => "analyses",
        }
    }

    /// The settings that name its folders: today's, and any from before dbt 1.0.
    fn path_settings(self) -> &'static [&'static str] {
        match self {
            Kind::Model => &["model-paths", "source-paths"],
            Kind::Seed => &["seed-paths", "data-paths"],
            Kind::Snapshot => &["snapshot-paths"],
            Kind::Test => &["test-paths"],
            Kind::Analysis => &["analysis-paths"],
        }
    }
}

pub struct Package {
    pub name: String,
    /// It is absolute.
    pub root: PathBuf,
    pub settings: Value,
    macros: OnceLock<FxHashMap<String, MacroSource>>,
}

impl Package {
    pub fn load(root: &Path, reader: &Reader) -> Result<Package, Diagnostic> {
        let path = from_here(&root.join(PROJECT_FILE));
        let text = reader.read(&path).map_err(|error| {
            let file = std::sync::Arc::new(SourceFile::new(&shown(&path), String::new(), Role::Definitions));
            Diagnostic::error(file.span(0..0), format!("{error:#}"))
        })?;
        Ok(Package::new(root, yaml::parse(&path, &text)?))
    }

    pub fn new(root: &Path, settings: Value) -> Package {
        let folder_name = || root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = yaml::text(&settings, "name").unwrap_or_else(folder_name);
        Package { name, root: root.to_owned(), settings, macros: OnceLock::new() }
    }

    fn paths(&self, settings: &[&str], defaults: &[&str]) -> Vec<PathBuf> {
        let stated = settings.iter().find_map(|setting| yaml::field(&self.settings, setting));
        let names = stated.map(|names| yaml::texts(&names));
        let names = names.unwrap_or_else(|| defaults.iter().map(|name| name.to_string()).collect());
        names.iter().map(|name| absolute(&self.root.join(name))).collect()
    }

    pub fn folders(&self, kind: Kind) -> Vec<PathBuf> {
        self.paths(kind.path_settings(), &[kind.plural()])
    }

    /// Generic tests are macros too.
    pub fn macro_folders(&self) -> Vec<PathBuf> {
        let generic_tests = self.folders(Kind::Test).into_iter().map(|folder| folder.join("generic"));
        self.paths(&["macro-paths"], &["macros"]).into_iter().chain(generic_tests).collect()
    }

    pub fn install_folders(&self) -> Vec<PathBuf> {
        let usual = ["dbt_packages", "dbt_modules"];
        // A path that comes from the environment is unknown, so the usual ones are tried as well.
        [self.paths(&["packages-install-path", "modules-path"], &[]), self.paths(&[], &usual)].concat()
    }

    pub fn target_folders(&self) -> Vec<PathBuf> {
        self.paths(&["target-path"], &["target"])
    }

    /// The packages that it names by a path, which are there before `dbt deps` has run.
    pub fn local_packages(&self, reader: &Reader) -> Vec<PathBuf> {
        let paths = ["packages.yml", "dependencies.yml"].map(|name| self.root.join(name));
        let files = paths.iter().filter(|path| reader.is_file(path));
        let lists = files.filter_map(|path| yaml::parse(path, &reader.read(path).ok()?).ok());
        let entries = lists.flat_map(|list| yaml::list(&list, "packages"));
        entries.filter_map(|entry| yaml::text(&entry, "local")).map(|path| absolute(&self.root.join(path))).collect()
    }

    /// The files are read when the first macro is asked for. One that cannot be read defines none.
    pub fn find_macro(&self, name: &str, reader: &Reader) -> Option<&MacroSource> {
        let macros = self.macros.get_or_init(|| {
            let files = self.macro_folders().into_iter().flat_map(|folder| reader.files_below(&folder));
            let texts =
                files.filter(|path| has_extension(path, &["sql", "jinja", "jinja2", "j2"])).filter_map(|path| {
                    let text = reader.read(&path).ok()?;
                    Some((shown(&from_here(&path)), text))
                });
            texts.flat_map(|(name, text)| MacroSource::all_in(&name, &text)).collect()
        });
        macros.get(name)
    }

    /// A variable as this file's `vars` give it to the nodes of a package.
    pub fn variable(&self, package: &str, name: &str) -> Option<Value> {
        let variables = yaml::field(&self.settings, "vars")?;
        let scopes = yaml::field(&variables, package).into_iter().chain([variables]);
        scopes.filter_map(|scope| scope.get_attr(name).ok()).find(|value| !value.is_undefined())
    }

    /// A setting from under `models:` or its like. The deepest level on the way to the node wins.
    pub fn setting(&self, kind: Kind, way: &[String], name: &str) -> Option<Value> {
        let at_level = |level: &Value| {
            // Without its plus sign, a mapping is more likely a folder of the same name.
            let is_setting = |value: &Value| value.kind() != ValueKind::Map || matches!(name, "partition_by" | "meta");
            yaml::field(level, &format!("+{name}")).or_else(|| yaml::field(level, name).filter(is_setting))
        };
        let mut level = yaml::field(&self.settings, kind.plural())?;
        let mut found = at_level(&level);
        for step in way {
            let Some(next) = yaml::field(&level, step) else { break };
            level = next;
            found = at_level(&level).or(found);
        }
        found
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
