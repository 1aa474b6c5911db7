//! Reads one file: expands its template, settles its dialect and parses each statement by itself.

use std::sync::Arc;

use minijinja::Value;

use super::bare_code::bare_code;
use super::diagnostic::{Diagnostic, Severity};
use super::file::{Role, SourceFile};
use super::options::ReadOptions;
use super::parse::{Choice, ScriptParser, Statement};
use super::template::{self, compiled::Compiled};
use crate::dialect::Dialect;

/// One file, read.
pub struct Script {
    /// After any template has been expanded.
    pub file: Arc<SourceFile>,
    pub statements: Vec<Statement>,
    pub dialect: Dialect,
    /// Choices made in reading that affect the meaning, each with the place it applies to.
    pub choices: Vec<Choice>,
    /// What dbt's `config()` set, as a dictionary.
    pub config: Value,
    /// For a dbt model, how dbt builds it, such as `view`.
    pub materialized: Option<String>,
    /// It is a dbt model that dbt would not build.
    pub is_disabled: bool,
}

pub fn read(name: &str, text: &str, role: Role, options: &ReadOptions) -> Script {
    let written = Arc::new(SourceFile::new(name, text.to_owned(), role));
    match template::expand(&written, options) {
        Ok(None) => parse(written, text, options),
        Ok(Some(expansion)) => {
            let mut script = parse(Arc::new(expansion.file), text, options);
            script.choices.splice(0..0, expansion.choices.into_iter().map(|text| Choice { text, at: None }));
            blame_macros(&mut script);
            if let Some(guess) = &expansion.first_guess {
                blame_guess(&mut script, guess);
            }
            Script { config: expansion.config, ..script }
        }
        Err(problem) => Script {
            file: written,
            statements: vec![Statement::Invalid(problem)],
            dialect: Dialect::Generic,
            choices: Vec::new(),
            config: Value::UNDEFINED,
            materialized: None,
            is_disabled: false,
        },
    }
}

/// Reads SQL that a database has stored, and that is therefore no template.
pub fn read_stored(name: &str, text: &str, dialect: Dialect) -> Script {
    let options = ReadOptions { dialect: Some(dialect), ..ReadOptions::default() };
    parse(Arc::new(SourceFile::new(name, text.to_owned(), Role::Definitions)), text, &options)
}

/// Reads what dbt has compiled from `text`.
pub fn read_compiled(name: &str, text: &str, compiled: &Compiled, role: Role, options: &ReadOptions) -> Script {
    let written = Arc::new(SourceFile::new(name, text.to_owned(), role));
    parse(Arc::new(written.expanded(compiled.traced_to(text))), &compiled.sql, options)
}

/// The SQL that a template gives, unparsed. It is empty if the template cannot be expanded.
pub fn expanded_text(name: &str, text: &str, options: &ReadOptions) -> String {
    match template::expand(&Arc::new(SourceFile::new(name, text.to_owned(), Role::Queries)), options) {
        Ok(Some(expansion)) => expansion.file.text,
        Ok(None) => text.to_owned(),
        Err(_) => String::new(),
    }
}

/// The dialect is detected in `evidence`, which holds none of the SQL that we put in place of unknown values.
fn parse(file: Arc<SourceFile>, evidence: &str, options: &ReadOptions) -> Script {
    let dialect = options.dialect.unwrap_or_else(|| Dialect::detect(evidence));
    let mut parser = ScriptParser::new(&file, dialect, options.dialect.is_some());
    let statements = parser.statements();
    let choices = parser.choices;
    Script { file, statements, dialect, choices, config: Value::UNDEFINED, materialized: None, is_disabled: false }
}

/// What is missing or does not parse may be in the text of a macro that we could not expand.
fn blame_macros(script: &mut Script) {
    let Some(last) = script.file.unexpanded.last() else { return };
    for statement in &mut script.statements {
        if let Statement::Invalid(problem) = statement {
            *problem = problem.clone().blaming_nearby_macro();
        }
    }
    let is_query_or_error = |statement: &Statement| match statement {
        Statement::Invalid(problem) => problem.severity == Severity::Error || problem.blames_macro,
        Statement::Query { .. } => true,
        _ => false,
    };
    if !script.statements.iter().any(is_query_or_error) {
        let message = format!("this file is not read: {}", last.sentence());
        let problem = Diagnostic::warning(script.file.tag_of(last), message);
        script.statements.push(Statement::Invalid(Diagnostic { blames_macro: true, ..problem }));
    }
}

/// A guess about an unknown value may have left out a query, or a part of one.
fn blame_guess(script: &mut Script, guess: &str) {
    for statement in &mut script.statements {
        if let Statement::Invalid(problem) = statement
            && problem.help.is_none()
            && problem.span.follows_tag()
        {
            problem.blames_macro = true;
            problem.help = Some(format!("a guess may be the cause. {guess}"));
        }
    }
    if script.statements.is_empty() && bare_code(&script.file.text).trim().is_empty() {
        let message = "this file is not read: it gives no query as we expand it";
        let problem = Diagnostic::warning(script.file.span(0..0), message).help(guess);
        script.statements.push(Statement::Invalid(Diagnostic { blames_macro: true, ..problem }));
    }
}
