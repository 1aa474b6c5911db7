//! The adapter and the default target, from a `profiles.yml` that is kept in the project. One in the home folder is
//! not read: it differs from person to person, and so would the plans.

use std::collections::BTreeMap;

use minijinja::Value;

use super::package::Package;
use super::yaml;
use crate::dialect::Dialect;
use crate::project::reader::Reader;
use crate::source::ReadOptions;
use crate::source::template::render_setting;

/// Each field of `target`, and the keys under which adapters take it. No other key is looked at.
const FIELDS: [(&str, &[&str]); 5] = [
    ("type", &["type"]),
    ("schema", &["schema", "dataset"]),
    ("dataset", &["dataset", "schema"]),
    ("database", &["database", "dbname", "project", "catalog"]),
    ("project", &["project", "database"]),
];

pub type TargetFields = BTreeMap<&'static str, String>;

pub fn target(project: &Package, options: &ReadOptions, reader: &Reader) -> TargetFields {
    let path = project.root.join("profiles.yml");
    let text = if reader.is_file(&path) { reader.read(&path).ok() } else { None };
    let profiles = text.and_then(|text| yaml::parse(&path, &text).ok());
    profiles.and_then(|profiles| fields(project, &profiles, options)).unwrap_or_default()
}

fn fields(project: &Package, profiles: &Value, options: &ReadOptions) -> Option<TargetFields> {
    let known = |of: &Value, key: &str| Some(render_setting(&yaml::field(of, key)?, options).0?.to_string());
    let profile = yaml::field(profiles, &known(&project.settings, "profile")?)?;
    let default_name = known(&profile, "target").unwrap_or_else(|| "default".into());
    let name = options.variables.get("target.name").unwrap_or(&default_name);
    let outputs = yaml::field(&profile, "outputs")?;
    let output = yaml::field(&outputs, name).or_else(|| yaml::field(&outputs, &default_name))?;
    let stated =
        FIELDS.iter().filter_map(|(field, keys)| Some((*field, keys.iter().find_map(|key| known(&output, key))?)));
    Some(stated.chain([("name", name.clone())]).collect())
}

pub fn dialect_of(adapter: &str) -> Option<Dialect> {
    match adapter {
        "fabric" | "synapse" => Some(Dialect::TSql),
        "glue" | "fabricspark" => Some(Dialect::Spark),
        "materialize" | "greenplum" | "risingwave" | "alloydb" => Some(Dialect::Postgres),
        _ => Dialect::named(adapter),
    }
}

/// Whether an adapter still describes the SQL, when `--dialect` may have named another.
pub fn agrees_with(adapter: &str, dialect: Option<Dialect>) -> bool {
    dialect.is_none() || dialect == dialect_of(adapter)
}
