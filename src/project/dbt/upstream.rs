//! What a node is to the queries that read it: a view to read through, or a stored table.

use std::sync::Arc;

use minijinja::Value;

use super::context::FileContext;
use super::manifest::{CatalogColumn, Manifest};
use super::reading::{Reading, Surroundings};
use super::{layouts, yaml};
use crate::catalog::{ColumnDefinition, Layout, Name, Table, Type, View};
use crate::dialect::Dialect;
use crate::plan::and_list;
use crate::source::template::render_setting;
use crate::source::{Diagnostic, Severity, Statement};

#[derive(Default)]
pub struct Upstream {
    /// Present for a view or an ephemeral model.
    pub view: Option<Arc<View>>,
    pub layouts: Vec<Layout>,
    /// Its name in the warehouse, as far as the project says. Empty if that is its name in the project.
    pub stored_path: Vec<Name>,
    /// What a query that reads it must be told.
    pub notices: Vec<String>,
    /// Why a view cannot be read through.
    pub problem: Option<Diagnostic>,
}

impl Upstream {
    pub fn of_model(id: &str, name: &str, reading: Reading, surroundings: &Surroundings) -> Upstream {
        let mut upstream = Upstream::default();
        let materialized = match surroundings.given.as_for_first_format {
            true => None,
            false => surroundings.setting(&reading, "materialized", &mut upstream.notices),
        };
        if materialized.as_ref().is_some_and(|value| value.is_none()) {
            upstream.notices.push(format!("How {name} is materialized is unknown, so it is taken as a stored table."));
            return upstream;
        }
        if materialized.is_some_and(|value| !matches!(value.to_string().trim(), "view" | "ephemeral")) {
            upstream.layouts =
                layouts::from_settings(|setting| surroundings.setting(&reading, setting, &mut Vec::new()));
            let alias = surroundings.setting(&reading, "alias", &mut Vec::new());
            upstream.stored_path.extend(alias.as_ref().and_then(Value::as_str).map(Name::new));
            return upstream;
        }
        let choices = reading.script.choices.into_iter().map(|choice| choice.text).collect();
        let mut last_query = None;
        for statement in reading.script.statements {
            match statement {
                Statement::Query { query, .. } => last_query = Some(query),
                Statement::Invalid(problem) if problem.severity == Severity::Error || problem.blames_macro => {
                    upstream.problem.get_or_insert(problem);
                }
                _ => {}
            }
        }
        match (&upstream.problem, last_query) {
            (Some(problem), _) => upstream.notices.push(View::stored_instead(name, problem)),
            (None, None) => upstream.notices.push(format!("{name} is taken as a stored table: it holds no query.")),
            (None, Some(query)) => {
                let path = vec![Name::new(name)];
                upstream.view =
                    Some(Arc::new(View { path, column_names: Vec::new(), query, choices, node: Some(id.into()) }));
            }
        }
        upstream
    }

    /// `None` if the id is not that of a source in a property file.
    pub fn of_source(id: &str, context: &FileContext) -> Option<Upstream> {
        let ["source", package, source, table] = id.splitn(4, '.').collect::<Vec<_>>()[..] else { return None };
        let package = context.index.packages.iter().position(|own| own.name == package)?;
        let entry = context.index.properties(package).source(source, table)?;
        let options = context.options();
        let name = |stated: Option<Value>, default: &str| {
            let known = stated.and_then(|value| render_setting(&value, &options).0);
            Name::new(known.as_ref().and_then(Value::as_str).unwrap_or(default))
        };
        let schema = yaml::field(&entry.source, "schema").or_else(|| yaml::field(&entry.source, "dataset"));
        let stored_path = vec![name(schema, source), name(yaml::field(&entry.table, "identifier"), table)];
        Some(Upstream { stored_path, layouts: layouts::of_external_table(&entry.table), ..Upstream::default() })
    }

    pub fn stored_because(name: &str, cause: &str) -> Upstream {
        Upstream { notices: vec![format!("{name} is taken as a stored table: {cause}.")], ..Upstream::default() }
    }
}

/// The table that `catalog.json` describes, and the sentence that says what is assumed of it.
pub fn declared_table(
    manifest: &Manifest,
    id: &str,
    path: Vec<Name>,
    dialect: Dialect,
) -> Option<(Table, Option<String>)> {
    let define = |column: CatalogColumn| {
        ColumnDefinition::new(Name::new(&column.name), Type::declared(&column.type_name, dialect))
    };
    let mut table = Table::new(path, manifest.columns(id)?.into_iter().map(define).collect());
    let Some(tested) = manifest.tested(id) else { return Some((table, None)) };
    let mut claims = Vec::new();
    for (position, column) in table.columns.iter_mut().enumerate() {
        let is_unique = tested.unique.iter().any(|name| column.name.is(name));
        column.not_null = tested.not_null.iter().any(|name| column.name.is(name));
        if is_unique {
            table.keys.push(vec![position]);
        }
        match (is_unique, column.not_null) {
            (true, true) => claims.push(format!("{} is unique and never NULL", column.name)),
            (true, false) => claims.push(format!("{} is unique", column.name)),
            (false, true) => claims.push(format!("{} is never NULL", column.name)),
            (false, false) => {}
        }
    }
    let sentence = format!("In {}, {}. dbt tests this, but nothing enforces it.", table.name(), and_list(&claims));
    Some((table, (!claims.is_empty()).then_some(sentence)))
}
