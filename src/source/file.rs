//! Files and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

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
    /// For expanded text: from each offset on, the line of the user's file that produced it.
    written_lines: Vec<(usize, u32)>,
    /// For expanded text: the user's file.
    template: Option<Box<SourceFile>>,
}

impl SourceFile {
    pub fn new(name: &str, text: String, role: Role) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name: name.to_owned(), text, role, line_starts, written_lines: Vec::new(), template: None }
    }

    pub(super) fn expanded(&self, text: String, written_lines: Vec<(usize, u32)>) -> Self {
        let template = Some(Box::new(Self::new(&self.name, self.text.clone(), self.role)));
        Self { written_lines, template, ..Self::new(&self.name, text, self.role) }
    }

    /// Where `offset` stands in the template, if all the text on one side of it in its line was written there.
    fn offset_in(&self, template: &SourceFile, offset: usize) -> Option<usize> {
        let line = self.line_around(offset);
        let written = template.line_around(*template.line_starts.get(self.line_at(offset).checked_sub(1)? as usize)?);
        let written_text = &template.text[written.clone()];
        let before = &self.text[line.start..offset];
        let after = &self.text[offset..line.end];
        if !before.is_empty() && written_text.starts_with(before) {
            Some(written.start + before.len())
        } else if written_text.ends_with(after) {
            Some(written.end - after.len())
        } else {
            before.is_empty().then_some(written.start)
        }
    }

    /// The line of the user's file, from 1.
    pub fn line_at(&self, offset: usize) -> u32 {
        if self.written_lines.is_empty() {
            return self.line_starts.partition_point(|&start| start <= offset) as u32;
        }
        let after = self.written_lines.partition_point(|&(start, _)| start <= offset);
        self.written_lines[after.saturating_sub(1)].1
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
    #[cfg_attr(not(test), allow(dead_code))]
    pub fn written_range(&self) -> Option<Range<usize>> {
        let Some(template) = &self.file.template else { return Some(self.range()) };
        let start = self.file.offset_in(template, self.range().start)?;
        let range = start..start + self.range().len();
        let is_repeated = self.file.text.matches(self.text()).count() > template.text.matches(self.text()).count();
        (template.text.get(range.clone()) == Some(self.text()) && !is_repeated).then_some(range)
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
