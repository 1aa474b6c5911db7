//! A statement as it would read after an edit.

use std::ops::Range;
use std::sync::Arc;

use super::file::SourceFile;
use super::origin::{Mention, Unexpanded};
use super::parse::{ParsedQuery, ScriptParser, Statement};

/// Replaces a range of a statement's own, expanded, file.
#[derive(Clone, Debug)]
pub struct Change {
    pub range: Range<usize>,
    pub text: String,
}

impl ParsedQuery {
    /// This statement with the changes made, in a file of its own. They are in order, and lie inside it.
    pub fn changed(&self, changes: &[Change]) -> Option<Arc<ParsedQuery>> {
        let span = &self.tokens.span;
        let mut text = String::new();
        let mut copied = span.range().start;
        for change in changes {
            text.extend([span.file.text.get(copied..change.range.start)?, &change.text]);
            copied = change.range.end;
        }
        text.push_str(span.file.text.get(copied..span.range().end)?);
        let mut file = SourceFile::new(&span.file.name, text, span.file.role);
        let is_inside = |range: &Range<usize>| span.range().start <= range.start && range.end <= span.range().end;
        let moved = |range: &Range<usize>| moved(range, span.range().start, changes);
        for mention in span.file.mentions.iter().filter(|mention| is_inside(&mention.range)) {
            file.mentions.push(Mention { range: moved(&mention.range)?, ..mention.clone() });
        }
        for call in span.file.unexpanded.iter().filter(|call| is_inside(&call.range)) {
            let range = moved(&call.range)?;
            let alters_select = match call.alters_select {
                Some(select) => Some(moved(&(select..select))?.start),
                None => None,
            };
            file.unexpanded.push(Unexpanded { tag: range.clone(), range, alters_select, ..call.clone() });
        }
        let file = Arc::new(file);
        let statements = ScriptParser::like(self, &file).statements();
        match <[Statement; 1]>::try_from(statements) {
            Ok([Statement::Query { query, .. }]) => Some(query),
            _ => None,
        }
    }
}

/// Where a range of a statement that starts at `start` is after the changes. `None` if one of them touches it.
fn moved(range: &Range<usize>, start: usize, changes: &[Change]) -> Option<Range<usize>> {
    let mut new_start = range.start.checked_sub(start)?;
    for change in changes.iter().filter(|change| change.range.start < range.end) {
        if change.range.end > range.start {
            return None;
        }
        new_start = new_start + change.text.len() - change.range.len();
    }
    Some(new_start..new_start + range.len())
}
