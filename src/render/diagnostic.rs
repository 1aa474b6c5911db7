//! Errors and warnings, with the line and a caret.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::draw::{TextStyle, harmless};
use crate::source::{Diagnostic, Severity};

/// Of a longer line, only this much on each side of the caret is shown.
const CONTEXT_BYTES: usize = 200;

pub fn diagnostic(problem: &Diagnostic, style: &TextStyle) -> String {
    let file = &problem.span.file;
    let range = problem.span.range();
    let line = file.line_around(range.start);
    let end = range.end.min(line.end).min(range.start + CONTEXT_BYTES);
    let shown = |range: std::ops::Range<usize>| harmless(&file.span(range).text().replace('\t', " ")).into_owned();
    let before = shown(line.start.max(range.start.saturating_sub(CONTEXT_BYTES))..range.start);
    let marked = shown(range.start..end);
    let after = shown(end..line.end.min(end + CONTEXT_BYTES));
    let source = format!("{before}{marked}{after} ");
    let name = harmless(&file.name);
    let message = harmless(&problem.message);
    let snippet = Snippet::source(&source).line_start(problem.span.line() as usize).path(&*name);
    let level = if problem.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = level
        .primary_title(&*message)
        .element(snippet.annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len())));
    if let Some(help) = &problem.help {
        group = group.element(Level::HELP.message(harmless(help)));
    }
    let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(style.width.max(60)).render(&[group]) + "\n"
}
