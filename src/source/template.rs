//! Templates: dbt's and Airflow's Jinja, `${name}` as Hive and shells write it, and Python's `{name}`.
//!
//! A template can reach no file and no environment, and its work is bounded. Its output first holds marks for the
//! values that we do not know. They become SQL last, when the words around them are known.

pub mod compiled;
pub mod context;
pub mod data;
mod eval;
mod fields;
mod marks;
mod place;
mod spell;
mod syntax;
#[cfg(test)]
mod tests;
pub mod value;

use std::sync::Arc;

use minijinja::Value;

use super::bare_code::bare_code;
use super::diagnostic::Diagnostic;
use super::file::SourceFile;
use super::options::ReadOptions;
use super::origin::TracedText;
use crate::dialect::Dialect;
use eval::{MOST_BYTES, Machine, Overrun, Rendering};
use fields::Style;
use syntax::SyntaxError;
use syntax::tree::Statement;
use value::Dict;

pub struct Expansion {
    pub file: SourceFile,
    pub choices: Vec<String>,
    /// The first of the choices that rests on an unknown value.
    pub first_guess: Option<String>,
    /// What `config()` set, as a dictionary. Each unknown value in it is none.
    pub config: Value,
}

/// `None` if the file is not a template.
pub fn expand(file: &Arc<SourceFile>, options: &ReadOptions) -> Result<Option<Expansion>, Diagnostic> {
    let jinja = parse(file, options)?;
    // The braces of a Jinja template's output are not a format string's.
    let Some(style) = jinja.as_ref().map(|_| Style::Dollar).or_else(|| Style::of(&file.text)) else { return Ok(None) };
    let mut machine = Machine::new(&file.name, &file.text, options);
    let mut text = TracedText::default();
    match &jinja {
        Some(template) => text = machine.render(template).map_err(|Overrun(tag)| overrun(file, tag))?,
        None => text.push_copy(&marks::without_marks(&file.text), 0),
    }
    let Rendering { mut marks, mut choices, config } = machine.finish();
    if jinja.is_none() || text.text.contains("${") {
        let too_long =
            || Diagnostic::error(file.span(0..0), "the template expands to more than 8 MiB, which is the limit");
        text = fields::substitute(&text, style, &options.variables, &mut marks, MOST_BYTES).ok_or_else(too_long)?;
    }
    let dialect = options.dialect.unwrap_or_else(|| Dialect::detect(&file.text));
    let expanded = spell::spell(text, &marks, dialect, options, &mut choices);
    let first_guess = choices.first_guess.take();
    Ok(Some(Expansion {
        first_guess,
        file: file.expanded(expanded),
        choices: choices.into_sentences(),
        config: Dict::of(config),
    }))
}

/// A value from a YAML file with its Jinja run, and the choices made. The value is absent if it is unknown.
pub fn render_setting(value: &Value, options: &ReadOptions) -> (Option<Value>, Vec<String>) {
    let mut machine = Machine::new("", "", options);
    let rendered = machine.render_setting(value);
    (rendered, machine.finish().choices.into_sentences())
}

fn has_tag(text: &str) -> bool {
    ["{{", "{%", "{#"].iter().any(|opener| text.contains(opener))
}

/// `None` if the text is not Jinja.
fn parse(file: &Arc<SourceFile>, options: &ReadOptions) -> Result<Option<Vec<Statement>>, Diagnostic> {
    if !has_tag(&file.text) {
        return Ok(None);
    }
    // In a string, braces may as well be an array literal or JSON. But dbt runs every node as a template.
    let is_node = options.dbt.as_ref().is_some_and(|context| context.packages().is_some() && context.this().is_some());
    let is_certain = is_node || has_tag(&bare_code(&file.text));
    let starts_with_name =
        |code: &str| code.trim_start_matches([' ', '-']).starts_with(|c: char| c.is_alphabetic() || c == '_');
    if !is_certain && !file.text.split("{{").skip(1).any(starts_with_name) {
        return Ok(None);
    }
    match syntax::parse(&marks::without_marks(&file.text)) {
        Ok(template) => Ok(Some(template)),
        Err(error) if is_certain => Err(syntax_error(file, &error)),
        Err(_) => Ok(None),
    }
}

fn syntax_error(file: &Arc<SourceFile>, error: &SyntaxError) -> Diagnostic {
    let start: usize = file.text.split_inclusive('\n').take(error.line.saturating_sub(1)).map(str::len).sum();
    let line = file.line_around(start);
    let first_tag = line.start + file.text[line.clone()].find('{').unwrap_or(0);
    Diagnostic::error(file.span(first_tag..line.end), format!("the template cannot be expanded: {}", error.cause))
}

fn overrun(file: &Arc<SourceFile>, tag: std::ops::Range<usize>) -> Diagnostic {
    let first_line = tag.start..tag.end.min(file.line_around(tag.start).end);
    Diagnostic::error(file.span(first_line), "the template cannot be expanded: it does more work than our limit allows")
}
