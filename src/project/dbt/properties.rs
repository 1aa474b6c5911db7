//! The YAML files that describe models and sources. Each is parsed only when something that it names is asked for,
//! since they can be most of a project's bytes.

use std::path::PathBuf;
use std::sync::OnceLock;

use minijinja::Value;
use rustc_hash::FxHashMap;

use super::yaml;
use crate::project::reader::Reader;
use crate::source::Diagnostic;

#[derive(Default)]
pub struct Properties {
    files: Vec<PropertyFile>,
    /// Under each word that follows `name:` or `defined_in:`, the files in which it does.
    files_naming: FxHashMap<String, Vec<usize>>,
}

struct PropertyFile {
    path: PathBuf,
    text: String,
    entries: OnceLock<Result<Entries, Diagnostic>>,
}

#[derive(Default)]
struct Entries {
    /// Models, seeds and snapshots, by name and by each name under `defined_in`.
    nodes: FxHashMap<String, Value>,
    sources: FxHashMap<(String, String), SourceTable>,
}

#[derive(Clone)]
pub struct SourceTable {
    pub source: Value,
    pub table: Value,
}

impl Properties {
    pub fn index(paths: &[PathBuf], reader: &Reader) -> Properties {
        let mut properties = Properties::default();
        for path in paths {
            let Ok(text) = reader.read(path) else { continue };
            let position = properties.files.len();
            for name in values_of("name", &text).chain(values_of("defined_in", &text)) {
                let files = properties.files_naming.entry(name.to_owned()).or_default();
                if files.last() != Some(&position) {
                    files.push(position);
                }
            }
            properties.files.push(PropertyFile { path: path.clone(), text, entries: OnceLock::new() });
        }
        properties
    }

    fn naming(&self, name: &str) -> impl Iterator<Item = &Result<Entries, Diagnostic>> {
        let files = self.files_naming.get(name).into_iter().flatten().map(|&position| &self.files[position]);
        files.map(|file| file.entries.get_or_init(|| yaml::parse(&file.path, &file.text).map(|all| Entries::of(&all))))
    }

    pub fn node(&self, name: &str) -> Option<&Value> {
        self.naming(name).flatten().find_map(|entries| entries.nodes.get(name))
    }

    pub fn source(&self, source: &str, table: &str) -> Option<&SourceTable> {
        let key = (source.to_owned(), table.to_owned());
        self.naming(table).flatten().find_map(|entries| entries.sources.get(&key))
    }

    /// Why a file that seems to describe this node cannot be used.
    pub fn problem_with(&self, name: &str) -> Option<&Diagnostic> {
        if self.node(name).is_some() { None } else { self.naming(name).find_map(|entries| entries.as_ref().err()) }
    }
}

impl Entries {
    fn of(file: &Value) -> Entries {
        let mut entries = Entries::default();
        for node in ["models", "seeds", "snapshots"].iter().flat_map(|section| yaml::list(file, section)) {
            let files =
                yaml::list(&node, "versions").into_iter().filter_map(|version| yaml::text(&version, "defined_in"));
            entries.nodes.extend(files.chain(yaml::text(&node, "name")).map(|name| (name, node.clone())));
        }
        for source in yaml::list(file, "sources") {
            for table in yaml::list(&source, "tables") {
                if let Some(key) = yaml::text(&source, "name").zip(yaml::text(&table, "name")) {
                    entries.sources.insert(key, SourceTable { source: source.clone(), table });
                }
            }
        }
        entries
    }
}

/// What follows each `key:` in the text, found without parsing it.
fn values_of<'a>(key: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    const QUOTES: [char; 2] = ['"', '\''];
    text.match_indices(key).filter_map(move |(at, _)| {
        let rest = text[at + key.len()..].trim_start_matches(QUOTES).trim_start_matches(' ').strip_prefix(':')?;
        let value = rest.trim_start().trim_start_matches(QUOTES);
        Some(value[..value.find(['"', '\'', '\n', ',', '}', '#']).unwrap_or(value.len())].trim_end())
    })
}
