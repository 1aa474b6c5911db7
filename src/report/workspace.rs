//! What is known before any query is read, and how a file becomes queries to explain.

use std::sync::Arc;

use rpds::VectorSync;

use crate::catalog::{Catalog, Name, Relation, View};
use crate::source::{
    self, Diagnostic, Dialect, ParsedQuery, ReadOptions, Role, Saved, Span, Statement, Target, Tokens,
};

#[derive(Clone, Default)]
pub struct Workspace {
    pub options: ReadOptions,
    pub catalog: Arc<Catalog>,
    pub definitions: VectorSync<Definition>,
}

/// A statement that the catalog was made from, as the user wrote it. A snapshot's seal is a digest of these.
pub enum Definition {
    Statement(Tokens),
    Query { target: Target, query: Arc<ParsedQuery> },
    Model { name: Name, query: Arc<ParsedQuery> },
}

/// One query, with what its file has said before it.
pub struct Job {
    pub query: Arc<ParsedQuery>,
    pub catalog: Arc<Catalog>,
    pub definitions: VectorSync<Definition>,
    pub choices: Vec<String>,
    pub inserts: VectorSync<(Span, Dialect)>,
    /// How its file is saved, if it came from one. A fix's offsets are bytes of that.
    pub saved: Option<Arc<Saved>>,
}

impl Job {
    /// A problem with the query as a whole, shown at its first word.
    pub fn error(&self, message: String) -> Diagnostic {
        let span = &self.query.tokens.span;
        let start = self.query.tokens.span.range().start;
        let word = span.text().find(|c: char| !c.is_alphanumeric()).unwrap_or(0).max(1);
        Diagnostic::error(span.file.span(start..start + word), message)
    }
}

impl Workspace {
    /// Adds a schema file's tables and views.
    pub fn add_schema(&mut self, name: &str, text: &str) -> Vec<Diagnostic> {
        let catalog = Arc::make_mut(&mut self.catalog);
        let mut problems = Vec::new();
        let script = source::read(name, text, Role::Definitions, &self.options);
        for statement in script.statements {
            match statement {
                Statement::Definition(tokens) => {
                    problems.extend(catalog.apply(&tokens, script.dialect).err());
                    self.definitions.push_back_mut(Definition::Statement(tokens));
                }
                Statement::Query { query, target: Some(target) } => {
                    catalog.define(&target, &query);
                    self.definitions.push_back_mut(Definition::Query { target, query });
                }
                Statement::Invalid(problem) => problems.push(problem),
                Statement::Query { .. } | Statement::Rows { .. } => {}
            }
        }
        catalog.end_script();
        problems
    }

    /// Adds a dbt model as a view.
    pub fn add_model(&mut self, model: &str, name: &str, text: &str) -> Vec<Diagnostic> {
        let script = source::read(name, text, Role::Definitions, &self.options);
        let choices: Vec<String> = script.choices.into_iter().map(|choice| choice.text).collect();
        let mut problems = Vec::new();
        for statement in script.statements {
            match statement {
                Statement::Query { query, .. } => {
                    self.definitions
                        .push_back_mut(Definition::Model { name: Name::new(model), query: Arc::clone(&query) });
                    let view = View {
                        path: vec![Name::new(model)],
                        column_names: Vec::new(),
                        query,
                        choices: choices.clone(),
                    };
                    Arc::make_mut(&mut self.catalog).insert(Relation::View(Arc::new(view)));
                }
                Statement::Invalid(problem) => problems.push(Diagnostic::warning(
                    problem.span,
                    format!("{model} is taken as a stored table: {}", problem.message),
                )),
                _ => {}
            }
        }
        problems
    }

    /// A file's queries and problems, in its own order.
    pub fn jobs(&self, name: &str, text: &str) -> Vec<Result<Job, Diagnostic>> {
        let script = source::read(name, text, Role::Queries, &self.options);
        let mut catalog = Arc::clone(&self.catalog);
        let mut definitions = self.definitions.clone();
        let mut inserts = VectorSync::new_sync();
        let mut jobs = Vec::new();
        for statement in script.statements {
            match statement {
                Statement::Definition(tokens) => {
                    jobs.extend(Arc::make_mut(&mut catalog).apply(&tokens, script.dialect).err().map(Err));
                    definitions.push_back_mut(Definition::Statement(tokens));
                }
                Statement::Rows { span, dialect } => inserts.push_back_mut((span, dialect)),
                Statement::Invalid(problem) => jobs.push(Err(problem)),
                Statement::Query { query, target } => {
                    let applies =
                        |choice: &&source::Choice| choice.at.is_none_or(|at| query.tokens.span.range().contains(&at));
                    let choices = script.choices.iter().filter(applies).map(|choice| choice.text.clone()).collect();
                    jobs.push(Ok(Job {
                        query: Arc::clone(&query),
                        catalog: Arc::clone(&catalog),
                        definitions: definitions.clone(),
                        choices,
                        inserts: inserts.clone(),
                        saved: None,
                    }));
                    if let Some(target) = target {
                        Arc::make_mut(&mut catalog).define(&target, &query);
                        definitions.push_back_mut(Definition::Query { target, query });
                    }
                }
            }
        }
        jobs
    }
}
