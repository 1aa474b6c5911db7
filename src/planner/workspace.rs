//! What is known before any query is read, and how a file becomes queries to explain.

use std::path::Path;
use std::sync::Arc;

use rpds::VectorSync;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use crate::catalog::{Catalog, Name, View};
use crate::source::{
    self, Diagnostic, Dialect, ParsedQuery, ReadOptions, Role, Saved, Script, Span, Statement, Target, Tokens,
};

/// In place of `incremental`, for a model to whose inputs dbt adds filters that we do not see.
pub const MICROBATCH: &str = "microbatch";

#[derive(Clone, Default)]
pub struct Workspace {
    pub options: ReadOptions,
    pub catalog: Arc<Catalog>,
    pub definitions: VectorSync<Definition>,
    pub dbt: Option<Arc<dyn DbtProjects>>,
}

/// Reads a file as the dbt project around it says to.
pub trait DbtProjects: Send + Sync {
    /// It adds to `workspace` the models and tables that the file reaches. With no path, the SQL is taken to be in the
    /// current folder.
    fn read(
        &self,
        path: Option<&Path>,
        name: &str,
        text: &str,
        workspace: &mut Workspace,
    ) -> Result<Script, Diagnostic>;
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
    /// For a dbt model, how dbt builds it, such as `view`.
    pub materialized: Option<String>,
    /// dbt would not build it, so what is wrong with it is no error.
    pub is_disabled: bool,
    /// It is the query of a CREATE VIEW.
    pub defines_view: bool,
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
        self.add_definitions(source::read(name, text, Role::Definitions, &self.options))
    }

    pub fn add_definitions(&mut self, script: Script) -> Vec<Diagnostic> {
        let catalog = Arc::make_mut(&mut self.catalog);
        let mut problems = Vec::new();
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

    /// Adds a dbt model that `ref()` reads through.
    pub fn add_model(&mut self, view: &Arc<View>) {
        if Arc::make_mut(&mut self.catalog).insert_model(view) {
            let name = view.path.last().expect("a view has a name").clone();
            self.definitions.push_back_mut(Definition::Model { name, query: Arc::clone(&view.query) });
        }
    }

    /// The queries and problems in some SQL that is no file, in its own order.
    pub fn jobs(&self, name: &str, text: &str) -> Vec<Result<Job, Diagnostic>> {
        self.jobs_at(None, name, text)
    }

    /// The same for a file, which may be part of a dbt project.
    pub fn jobs_at(&self, path: Option<&Path>, name: &str, text: &str) -> Vec<Result<Job, Diagnostic>> {
        let Some(projects) = &self.dbt else {
            return self.jobs_of(source::read(name, text, Role::Queries, &self.options));
        };
        let mut widened = self.clone();
        match projects.read(path, name, text, &mut widened) {
            Ok(script) => widened.jobs_of(script),
            Err(problem) => vec![Err(problem)],
        }
    }

    fn jobs_of(&self, script: Script) -> Vec<Result<Job, Diagnostic>> {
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
                        materialized: script.materialized.clone(),
                        is_disabled: script.is_disabled,
                        defines_view: target.as_ref().is_some_and(is_view),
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

fn is_view(target: &Target) -> bool {
    let is_keyword = |token: &Token| matches!(token, Token::Word(word) if word.keyword == Keyword::VIEW);
    target.header.list.iter().any(|token| is_keyword(&token.token))
}
