//! A finding, first as the plan shows it and then as it stands in the user's file.

use std::ops::Range;
use std::sync::Arc;

use super::code::Code;
use crate::advice;
use crate::source::{FileEdit, Saved, SourceFile, Span};

/// Its span is of the text that was parsed, which a template may have made.
pub(super) struct Observation {
    pub code: Code,
    pub span: Span,
    pub message: String,
    pub fix_title: String,
    pub keeps_rows: bool,
    /// Each replaces a range of the user's decoded text.
    pub edits: Vec<(Range<usize>, String)>,
}

pub struct Finding {
    pub code: Code,
    /// In the user's own text.
    pub span: Span,
    pub message: String,
    pub fix: Fix,
}

pub struct Fix {
    pub title: String,
    pub keeps_rows: bool,
    /// None, if the user must choose what to write, or a template wrote the text.
    pub edits: Vec<FileEdit>,
}

impl Observation {
    /// With a fix that is only words.
    pub fn new(code: Code, span: &Span, message: String, fix_title: String) -> Self {
        Self { code, span: span.clone(), message, fix_title, keeps_rows: false, edits: Vec::new() }
    }

    /// With a fix that has been seen to help, if there is one.
    pub fn fixed_by(self, fix: Option<&advice::Fix>) -> Self {
        let Some(fix) = fix else { return self };
        let fix_title =
            if fix.keeps_rows() { fix.title.clone() } else { fix.sentences().trim_end_matches('.').to_owned() };
        let is_in_own_file = fix.file.name == self.span.file.name;
        let edits = fix.edits.iter().map(|edit| (edit.range.clone(), edit.text.clone()));
        Self {
            fix_title,
            keeps_rows: fix.keeps_rows(),
            edits: if is_in_own_file { edits.collect() } else { Vec::new() },
            ..self
        }
    }

    pub fn placed(self, file: &Arc<SourceFile>, saved: &Saved) -> Finding {
        let range = written_part(&self.span).unwrap_or_else(|| visible_part(&file.text, self.span.line()));
        let edits: Option<Vec<FileEdit>> =
            self.edits.into_iter().map(|(range, text)| saved.edit(range, &text)).collect();
        let fix = Fix { title: self.fix_title, keeps_rows: self.keeps_rows, edits: edits.unwrap_or_default() };
        Finding { code: self.code, span: file.span(range), message: self.message, fix }
    }
}

/// A template may have written its middle, or its end.
fn written_part(span: &Span) -> Option<Range<usize>> {
    let Range { start, end } = span.range();
    let first = span.file.span(start..start + span.text().chars().next()?.len_utf8()).written_range()?;
    let last = span.file.span(end - span.text().chars().next_back()?.len_utf8()..end).written_range();
    Some(first.start..last.map_or(first.end, |last| last.end.max(first.end)))
}

/// A line without its indentation.
fn visible_part(text: &str, line: u32) -> Range<usize> {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line as usize - 1).map(str::len).sum();
    let whole = lines.next().unwrap_or_default();
    let indentation = whole.len() - whole.trim_start().len();
    start + indentation..start + whole.trim_end().len().max(indentation)
}

impl Finding {
    /// In characters, from 1.
    pub fn column(&self) -> usize {
        self.column_at(self.span.range().start)
    }

    pub(super) fn column_at(&self, offset: usize) -> usize {
        let file = &self.span.file;
        1 + file.text[file.line_around(offset).start..offset].chars().count()
    }

    /// Whether `--fix` would make its fix.
    pub fn is_fixable(&self) -> bool {
        self.fix.keeps_rows && !self.fix.edits.is_empty()
    }
}
