//! The user's own lines, with stretches of them marked.

use std::ops::Range;
use std::sync::Arc;

use crate::draw::harmless;
use crate::source::{Role, SourceFile, Span};

/// Of a longer condition, the first lines and the last are quoted.
const MOST_LINES_OF_A_SPAN: usize = 5;

/// Of a line that runs on unmarked for more bytes than this, only the ends of that stretch are quoted.
const LONGEST_UNMARKED: usize = 600;
const KEPT_AT_EACH_END: usize = 200;

/// Lines of one file.
pub struct Excerpt {
    /// Given for any file but the query's own.
    pub file: Option<String>,
    pub lines: Vec<QuotedLine>,
}

pub struct QuotedLine {
    pub number: u32,
    /// Lines are left out before it.
    pub follows_gap: bool,
    pub pieces: Vec<Piece>,
}

/// A stretch of a line, and the indexes of the spans that cover it.
#[derive(serde::Serialize)]
pub struct Piece {
    pub text: String,
    pub spans: Vec<usize>,
}

/// The lines on which a condition and what stops it are written.
pub struct Quote {
    pub excerpts: Vec<Excerpt>,
    /// The spans before this index are conditions, and the others are in their way.
    pub condition_count: usize,
}

impl Quote {
    pub fn new(conditions: Vec<Span>, blockers: &[Span]) -> Self {
        let condition_count = conditions.len();
        let mut spans = conditions;
        for blocker in blockers {
            // A subquery that is in its own way is underlined once.
            if !spans[..condition_count].iter().any(|own| own.contains(blocker) && blocker.text().contains(' ')) {
                spans.push(operator_words(blocker));
            }
        }
        let mut excerpts = excerpts(&spans, None);
        excerpts.iter_mut().for_each(Excerpt::drop_common_indent);
        Self { excerpts, condition_count }
    }
}

/// An operator's span is one word of it. This takes in the words that go with that, on its first line.
pub fn operator_words(span: &Span) -> Span {
    const BEFORE: [&str; 15] = [
        "LIMIT", "OFFSET", "TOP", "FETCH", "FIRST", "NEXT", "NATURAL", "INNER", "CROSS", "LEFT", "RIGHT", "FULL",
        "OUTER", "SEMI", "ANTI",
    ];
    const AFTER: [&str; 2] = ["BY", "ALL"];
    let is_among = |word: &str, words: &[&str]| words.iter().any(|own| own.eq_ignore_ascii_case(word));
    let text = &span.file.text;
    let line = span.file.line_around(span.range().start);
    let mut start = span.range().start;
    let mut end = span.range().end.min(line.end);
    while let Some(word) = text[line.start..start].split_whitespace().next_back().filter(|word| is_among(word, &BEFORE))
    {
        start = line.start + text[line.start..start].trim_end().len() - word.len();
    }
    if let Some(word) = text[end..line.end].split_whitespace().next().filter(|word| is_among(word, &AFTER)) {
        end = line.end - text[end..line.end].trim_start().len() + word.len();
    }
    span.file.span(start..end)
}

/// The lines that the spans touch, file by file, and every line of `whole`.
pub fn excerpts(spans: &[Span], whole: Option<&Span>) -> Vec<Excerpt> {
    let mut files: Vec<&Arc<SourceFile>> = Vec::new();
    for span in whole.into_iter().chain(spans) {
        if !files.iter().any(|known| Arc::ptr_eq(known, &span.file)) {
            files.push(&span.file);
        }
    }
    files.into_iter().map(|file| excerpt(file, spans, whole)).collect()
}

fn excerpt(file: &Arc<SourceFile>, spans: &[Span], whole: Option<&Span>) -> Excerpt {
    let is_here = |span: &Span| Arc::ptr_eq(&span.file, file);
    let whole = whole.filter(|whole| is_here(whole));
    // By where each line starts: the line, and the spans on it.
    let mut wanted = std::collections::BTreeMap::<usize, (Range<usize>, Vec<usize>)>::new();
    for line in whole.map(lines_of).unwrap_or_default() {
        wanted.insert(line.start, (line, Vec::new()));
    }
    for (index, span) in spans.iter().enumerate().filter(|(_, span)| is_here(span)) {
        let mut lines = lines_of(span);
        if lines.len() > MOST_LINES_OF_A_SPAN && whole.is_none() {
            lines.drain(MOST_LINES_OF_A_SPAN - 2..lines.len() - 1);
        }
        for line in lines {
            wanted.entry(line.start).or_insert((line, Vec::new())).1.push(index);
        }
    }

    let mut lines = Vec::new();
    let mut previous_end = None;
    for (line, on_it) in wanted.into_values() {
        // Other statements may share the query's first and last line.
        let line = match whole.map(Span::range) {
            Some(own) if own.start < line.end && line.start < own.end => {
                let is_indent = file.text[line.start.min(own.start)..own.start].trim().is_empty();
                (if is_indent { line.start } else { own.start })..line.end.min(own.end)
            }
            _ => line,
        };
        let text = &file.text[line.clone()];
        let skipped = previous_end.map_or("", |end| &file.text[end..line.start]);
        previous_end = Some(line.end);
        lines.push(QuotedLine {
            number: file.line_at(line.end - text.trim_start().len()),
            follows_gap: !skipped.trim().is_empty(),
            pieces: pieces(file, line.start..line.start + text.trim_end().len(), spans, &on_it, whole.is_none()),
        });
    }
    Excerpt { file: (file.role == Role::Definitions).then(|| file.name.clone()), lines }
}

fn lines_of(span: &Span) -> Vec<Range<usize>> {
    let mut lines = vec![span.file.line_around(span.range().start)];
    while let Some(last) = lines.last().filter(|last| last.end + 1 < span.range().end) {
        lines.push(span.file.line_around(last.end + 1));
    }
    lines
}

fn pieces(file: &SourceFile, line: Range<usize>, spans: &[Span], on_it: &[usize], may_skip: bool) -> Vec<Piece> {
    // A span that runs over several lines does not cover their indentation.
    let first_word = line.end - file.text[line.clone()].trim_start().len();
    let within = |offset: usize| offset.clamp(first_word, line.end);
    // Each is an offset, whether a span starts there, and that span.
    let mut edges = Vec::new();
    for &index in on_it {
        let range = spans[index].range();
        if within(range.start) < within(range.end) {
            edges.extend([(within(range.start), true, index), (within(range.end), false, index)]);
        }
    }
    edges.sort_unstable();
    edges.push((line.end, false, usize::MAX));

    let mut found = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut start = line.start;
    for (offset, starts, index) in edges {
        if offset > start {
            let text = &file.text[start..offset];
            let text = if may_skip && open.is_empty() { ends_of(text) } else { text.to_owned() };
            let text = harmless(&text.replace('\t', "    ")).into_owned();
            found.push(Piece { text, spans: open.clone() });
            start = offset;
        }
        if starts { open.push(index) } else { open.retain(|other| *other != index) }
    }
    found
}

fn ends_of(text: &str) -> String {
    if text.len() <= LONGEST_UNMARKED {
        return text.to_owned();
    }
    let mut starts = text.char_indices().map(|(start, _)| start);
    match (starts.nth(KEPT_AT_EACH_END), starts.nth_back(KEPT_AT_EACH_END)) {
        (Some(head_end), Some(tail_start)) => format!("{} ... {}", &text[..head_end], &text[tail_start..]),
        _ => text.to_owned(),
    }
}

impl Excerpt {
    fn drop_common_indent(&mut self) {
        let indent = |piece: &Piece| piece.text.len() - piece.text.trim_start_matches(' ').len();
        for passage in self.lines.chunk_by_mut(|_, next| !next.follows_gap) {
            let common = passage.iter().filter_map(|line| line.pieces.first()).map(indent).min().unwrap_or(0);
            for first in passage.iter_mut().filter_map(|line| line.pieces.first_mut()) {
                first.text.drain(..common);
            }
        }
    }
}
