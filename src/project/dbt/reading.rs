//! Reads one file of a dbt project: from the manifest where that is current, or else by running its template.

use std::path::Path;

use minijinja::Value;
use rustc_hash::FxHashMap;

use super::context::FileContext;
use super::manifest::{Manifest, ManifestNode};
use super::{profile, yaml};
use crate::source::template::context::DbtContext;
use crate::source::{self, Choice, Diagnostic, ReadOptions, Role, Script, Severity, Statement};

/// What there is to know about the place of one file.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub given: &'a ReadOptions,
    pub context: Option<&'a FileContext>,
    pub manifest: Option<&'a Manifest>,
}

/// A file, read.
pub struct Reading {
    pub script: Script,
    /// Whether `script.config` is the manifest's, in which dbt has settled every setting.
    is_compiled: bool,
}

impl Surroundings<'_> {
    fn options(&self) -> ReadOptions {
        if let Some(context) = self.context {
            return context.options();
        }
        let adapter = self.manifest.and_then(Manifest::adapter);
        ReadOptions { dialect: self.given.dialect.or(adapter.and_then(profile::dialect_of)), ..self.given.clone() }
    }

    /// The id under which the manifest knows a file.
    pub fn manifest_id(&self, path: &Path) -> Option<&str> {
        self.manifest?.id_at(path, self.context.and_then(DbtContext::packages).map(|packages| packages.own))
    }

    /// `path` is absolute, and absent for SQL that is no file.
    pub fn read(&self, path: Option<&Path>, name: &str, text: &str, role: Role) -> Reading {
        let options = self.options();
        let mut notices = Vec::new();
        let compiled = path.and_then(|path| self.read_compiled(path, name, text, role, &mut notices));
        let is_compiled = compiled.is_some();
        let mut script = compiled.unwrap_or_else(|| source::read(name, text, role, &options));
        if let Some((context, node)) = self.context.and_then(|context| Some((context, context.node()?))) {
            if let Some(problem) = context.index.properties(node.package).problem_with(&node.name) {
                notices.push(format!("What {} says of {} is not used: {}.", problem.span, node.name, problem.message));
            }
            if role == Role::Queries {
                let is_disabled = !is_compiled && context.is_disabled(&script.config);
                notices.extend(is_disabled.then(|| format!("{} is disabled, so dbt would not build it.", node.name)));
                account_for_node(&mut script, &node.name, is_disabled);
            }
        }
        script.choices.splice(0..0, notices.into_iter().map(|text| Choice { text, at: None }));
        Reading { script, is_compiled }
    }

    /// A node's setting. It is none if it is set but unknown.
    pub fn setting(&self, reading: &Reading, name: &str, choices: &mut Vec<String>) -> Option<Value> {
        match self.context {
            Some(context) if !reading.is_compiled => context.settled(&reading.script.config, name, choices),
            _ => yaml::field(&reading.script.config, name),
        }
    }

    fn read_compiled(
        &self,
        path: &Path,
        name: &str,
        text: &str,
        role: Role,
        notices: &mut Vec<String>,
    ) -> Option<Script> {
        let manifest = self.manifest?;
        let mut fall_back =
            |why: String| notices.push(format!("{} {why}, so the template is expanded here instead.", manifest.name));
        let Some(id) = self.manifest_id(path) else {
            if self.context.is_some_and(|context| context.node.is_some()) {
                fall_back(format!("does not hold {name}, which is disabled or newer than it"));
            }
            return None;
        };
        let node = manifest.node(id)?;
        if let Some(changed) = self.changed_since(manifest, node, name, text) {
            fall_back(format!("is older than {changed} (run `dbt compile`)"));
            return None;
        }
        let options = self.options();
        // `dbt compile --select` leaves the other nodes with their settings, but with no SQL.
        let Some(compiled) = manifest.compiled(id) else {
            fall_back(format!("has no compiled SQL for {name} (run `dbt compile`)"));
            return Some(Script { config: node.config.0.clone(), ..source::read(name, text, role, &options) });
        };
        let is_incremental = yaml::text(&node.config.0, "materialized").as_deref() == Some("incremental");
        if is_incremental && is_full_refresh(&compiled.sql, name, text, &options) {
            notices.push(format!(
                "{} was compiled with is_incremental() false, so this is the full refresh of {}. Compile it once its \
                 table exists, or leave out --manifest.",
                manifest.name, node.name
            ));
        }
        let script = source::read_compiled(name, text, &compiled, role, &options);
        Some(Script { config: node.config.0.clone(), ..script })
    }

    /// The file, or a macro that it calls, if it is no longer what dbt compiled.
    fn changed_since(&self, manifest: &Manifest, node: &ManifestNode, name: &str, text: &str) -> Option<String> {
        let is_current = |code: &String| match node.resource_type.as_str() {
            // The manifest has only the inside of a snapshot's block.
            "snapshot" => text.contains(code.trim()),
            _ => code.trim_start_matches('\u{feff}').split_whitespace().eq(text.split_whitespace()),
        };
        if !node.raw_code.as_ref().is_none_or(is_current) {
            return Some(name.to_owned());
        }
        let context = self.context?;
        let changed = manifest.macros_of(node).into_iter().find(|compiled| {
            let current = context.find_macro(&compiled.package_name, &compiled.name);
            current.is_some_and(|current| !current.text().split_whitespace().eq(compiled.macro_sql.split_whitespace()))
        });
        changed.map(|changed| format!("the macro {}", changed.name))
    }
}

/// A node should hold a query. But dbt never compiles one that is disabled, so what is wrong with it is no error.
fn account_for_node(script: &mut Script, name: &str, is_disabled: bool) {
    if script.statements.is_empty() {
        let problem = Diagnostic::warning(script.file.span(0..0), "it gives no query with these variables");
        script.statements.push(Statement::Invalid(problem));
    }
    if !is_disabled {
        return;
    }
    script.is_disabled = true;
    for statement in &mut script.statements {
        if let Statement::Invalid(problem) = statement {
            problem.severity = Severity::Warning;
            problem.message = format!("{name} is disabled, and is not planned: {}", problem.message);
        }
    }
}

/// dbt does not record which way `is_incremental()` went, so its SQL is compared with ours for each way.
fn is_full_refresh(compiled: &str, name: &str, text: &str, options: &ReadOptions) -> bool {
    let distance = |is_incremental: bool| {
        let mut options = options.clone();
        options.variables.insert("is_incremental".into(), is_incremental.to_string());
        let ours = source::expanded_text(name, text, &options);
        let mut balance: FxHashMap<&str, i64> = FxHashMap::default();
        for (sql, weight) in [(compiled, 1), (&ours, -1)] {
            for word in sql.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
                *balance.entry(word).or_default() += weight;
            }
        }
        balance.values().map(|count| count.abs()).sum::<i64>()
    };
    distance(false) < distance(true)
}
