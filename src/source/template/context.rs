//! What a template may ask of the dbt project around it. It can ask for no file and no environment variable.

use std::fmt;
use std::sync::{Arc, OnceLock};

use minijinja::Value;

use super::marks::without_marks;
use super::syntax::tree::{Macro, StatementKind};
use super::syntax::{self, SyntaxError};
use crate::source::origin::Reference;

/// The project, as one file sees it.
pub trait DbtContext: fmt::Debug + Send + Sync {
    /// The package that holds the file, and the root project. Absent outside a dbt project, as under `--views`.
    fn packages(&self) -> Option<Packages<'_>>;
    fn has_package(&self, package: &str) -> bool;
    fn find_macro(&self, package: &str, name: &str) -> Option<&MacroSource>;
    /// The packages in which `adapter.dispatch` looks, if the project sets them for this namespace.
    fn search_order(&self, namespace: &str) -> Option<&[String]>;
    fn variable(&self, name: &str) -> Option<Value>;
    /// A field of `target`, such as `type`.
    fn target(&self, field: &str) -> Option<&str>;
    /// A setting of this node from the project file or a property file. Its strings may hold Jinja.
    fn setting(&self, name: &str) -> Option<Value>;
    fn this(&self) -> Option<RelationName>;
    fn model(&self, package: Option<&str>, name: &str, version: Option<&str>) -> Option<RelationName>;
    fn source(&self, source: &str, table: &str) -> Option<RelationName>;
    /// A node's columns, where the project states them all.
    fn columns(&self, node: &str) -> Option<Vec<String>>;
}

#[derive(Clone, Copy)]
pub struct Packages<'a> {
    pub own: &'a str,
    pub root: &'a str,
}

/// A node, and its name in the warehouse as far as the project says. The strings may hold Jinja.
pub struct RelationName {
    pub reference: Reference,
    /// Its name in the project, which is its name in plans.
    pub name: String,
    pub database: Option<String>,
    pub schema: Option<String>,
    pub identifier: Option<String>,
}

impl RelationName {
    /// A stored table of which the project says nothing.
    pub fn stored(name: &str) -> Self {
        Self { reference: Reference::STORED, name: name.to_owned(), database: None, schema: None, identifier: None }
    }
}

/// The text of one macro. It is parsed when first called, since a run calls few of a project's macros.
#[derive(Debug)]
pub struct MacroSource {
    file: Arc<str>,
    first_line: usize,
    text: String,
    parsed: OnceLock<Result<Arc<Macro>, SyntaxError>>,
}

impl MacroSource {
    /// The macros that a file defines, by name.
    pub fn all_in(file: &str, text: &str) -> Vec<(String, MacroSource)> {
        let file: Arc<str> = file.into();
        let mut macros = Vec::new();
        let mut first_line = 1;
        let mut counted_until = 0;
        for (name, range) in syntax::macro_definitions(text) {
            first_line += text[counted_until..range.start].matches('\n').count();
            counted_until = range.start;
            let text = without_marks(&text[range]);
            macros.push((
                name.to_owned(),
                MacroSource { file: Arc::clone(&file), first_line, text, parsed: OnceLock::new() },
            ));
        }
        macros
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The error is a clause that names the file and line.
    pub(super) fn definition(&self) -> Result<Arc<Macro>, String> {
        let parsed = self.parsed.get_or_init(|| match syntax::parse(&self.text)?.pop().map(|last| last.kind) {
            Some(StatementKind::Macro(definition)) => Ok(definition),
            _ => Err(SyntaxError { cause: "the macro is not closed".into(), line: 1 }),
        });
        parsed.clone().map_err(|error| {
            format!("line {} of {} does not parse ({})", self.first_line + error.line - 1, self.file, error.cause)
        })
    }
}
