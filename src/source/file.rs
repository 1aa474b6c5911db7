//! Files and places in them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::origin::{Expanded, Mention, Origins, Reference, Unexpanded};

/// Why a file was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its queries are being explained.
    Queries,
    /// It only defines tables and views, so a place in it is cited with the file's name.
    Definitions,
}

/// SQL text, after any template has been expanded.
#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    pub role: Role,
    line_starts: Vec<usize>,
    /// For expanded text: the user's file, and where in it each byte came from.
    template: Option<(Arc<SourceFile>, Origins)>,
    /// What `ref()` and its like named.
    pub mentions: Vec<Mention>,
    pub unexpanded: Vec<Unexpanded>,
}

impl SourceFile {
    pub fn new(name: &str, text: String, role: Role) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self {
            name: name.to_owned(),
            text,
            role,
            line_starts,
            template: None,
            mentions: Vec::new(),
            unexpanded: Vec::new(),
        }
    }

    pub(super) fn expanded(self: &Arc<Self>, expanded: Expanded) -> Self {
        let Expanded { sql, mentions, unexpanded } = expanded;
        let template = Some((Arc::clone(self), sql.origins));
        Self { template, mentions, unexpanded, ..Self::new(&self.name, sql.text, self.role) }
    }

    /// The text as a parser must see it: each call of an unexpanded macro is one name of the same length.
    pub(super) fn parsable_text(&self) -> Cow<'_, str> {
        let mut text = Cow::from(&self.text);
        for unexpanded in &self.unexpanded {
            text.to_mut().replace_range(unexpanded.range.clone(), &"_".repeat(unexpanded.range.len()));
        }
        text
    }

    /// What dbt named with exactly this text.
    pub fn reference_at(&self, range: Range<usize>) -> Option<&Reference> {
        let at = self.mentions.partition_point(|mention| mention.range.start < range.start);
        self.mentions.get(at).filter(|mention| mention.range == range).map(|mention| &mention.reference)
    }

    /// The macro whose call starts here.
    pub fn unexpanded_at(&self, offset: usize) -> Option<&Unexpanded> {
        self.unexpanded.iter().find(|unexpanded| unexpanded.range.start == offset && !unexpanded.range.is_empty())
    }

    /// The user's file, before any template is expanded.
    pub fn written(self: &Arc<Self>) -> &Arc<SourceFile> {
        self.template.as_ref().map_or(self, |(written, _)| written)
    }

    /// The tag that calls the macro, in the user's file.
    pub fn tag_of(self: &Arc<Self>, unexpanded: &Unexpanded) -> Span {
        let written = self.written();
        let tag = &unexpanded.tag;
        written.span(tag.start..tag.end.min(written.line_around(tag.start).end))
    }

    /// The line of the user's file, from 1.
    pub fn line_at(&self, offset: usize) -> u32 {
        match &self.template {
            Some((written, origins)) => written.line_at(origins.written_at(offset).start),
            None => self.line_starts.partition_point(|&start| start <= offset) as u32,
        }
    }

    /// The whole line of text around `offset`, without its line break.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let next = self.line_starts.partition_point(|&start| start <= offset);
        self.line_starts[next - 1]..self.line_starts.get(next).map_or(self.text.len(), |start| start - 1)
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let boundary = |offset: usize| {
            (0..=offset.min(self.text.len())).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0) as u32
        };
        Span { file: Arc::clone(self), start: boundary(range.start), end: boundary(range.end.max(range.start)) }
    }
}

/// A stretch of a file. It displays as "line 12".
#[derive(Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Its bytes in the decoded text of the user's file. `None` if a template wrote any of it, or repeats it.
    pub fn written_range(&self) -> Option<Range<usize>> {
        match &self.file.template {
            Some((_, origins)) => origins.written_range(self.range()),
            None => Some(self.range()),
        }
    }

    pub fn is_printed_by_tag(&self) -> bool {
        self.file.template.as_ref().is_some_and(|(_, origins)| origins.is_output(self.range().start))
    }

    /// Whether a template's tag printed its start, or stands just before that.
    pub(super) fn follows_tag(&self) -> bool {
        let Some((written, origins)) = &self.file.template else { return false };
        let place = origins.written_at(self.range().start);
        let before = written.text.get(..place.start).unwrap_or_default().trim_end();
        self.is_printed_by_tag() || before.ends_with("}}") || before.ends_with("%}")
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    pub fn line(&self) -> u32 {
        self.file.line_at(self.start as usize)
    }

    pub fn last_line(&self) -> u32 {
        self.file.line_at(self.end.saturating_sub(1).max(self.start) as usize)
    }

    pub fn contains(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.file, &other.file) && self.start <= other.start && other.end <= self.end
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file.role {
            Role::Queries => write!(f, "line {}", self.line()),
            Role::Definitions => write!(f, "line {} of {}", self.line(), self.file.name),
        }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.name, self.line())
    }
}
