//! What a template's output keeps of the template: where each piece came from, and what stands in it for a tag.

use std::ops::Range;
use std::sync::Arc;

/// From `start` until the next piece, the text came from `written` in the user's file.
#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    written: Range<usize>,
    /// It is a copy of `written`, and not the output of a tag there.
    is_copy: bool,
}

/// For each byte of an expanded text, its place in the user's file.
#[derive(Clone, Debug, Default)]
pub struct Origins(Vec<Piece>);

impl Origins {
    fn index_at(&self, offset: usize) -> usize {
        self.0.partition_point(|piece| piece.start <= offset).saturating_sub(1)
    }

    /// The byte that was copied to `offset`, or else the tag that printed it.
    pub fn written_at(&self, offset: usize) -> Range<usize> {
        match self.0.get(self.index_at(offset)) {
            Some(piece) if piece.is_copy => {
                let at = piece.written.start + (offset - piece.start);
                at..at + 1
            }
            Some(piece) => piece.written.clone(),
            None => 0..0,
        }
    }

    pub fn is_output(&self, offset: usize) -> bool {
        self.0.get(self.index_at(offset)).is_some_and(|piece| !piece.is_copy)
    }

    /// Whether this byte of the user's file was copied more than once, as in a loop.
    fn is_repeated(&self, written: usize) -> bool {
        self.0.iter().filter(|piece| piece.is_copy && piece.written.contains(&written)).count() > 1
    }

    /// The user's bytes of which this text is the only copy.
    pub fn written_range(&self, range: Range<usize>) -> Option<Range<usize>> {
        let last_byte = range.end.saturating_sub(1).max(range.start);
        let index = self.index_at(range.start);
        let start = self.written_at(range.start).start;
        let is_one_copy = self.0.get(index)?.is_copy && self.index_at(last_byte) == index;
        (is_one_copy && !self.is_repeated(start)).then(|| start..start + range.len())
    }
}

/// Text under construction, with its origins.
#[derive(Clone, Debug, Default)]
pub struct TracedText {
    pub text: String,
    pub origins: Origins,
}

impl TracedText {
    /// Adds text that stands at `start` in the user's file.
    pub fn push_copy(&mut self, text: &str, start: usize) {
        match self.origins.0.last_mut() {
            Some(last) if last.is_copy && last.written.end == start => {
                last.written.end += text.len();
                self.text += text;
            }
            _ => self.push(text, start..start + text.len(), true),
        }
    }

    /// Adds text that a tag printed.
    pub fn push_output(&mut self, text: &str, tag: Range<usize>) {
        match self.origins.0.last() {
            Some(last) if !last.is_copy && last.written == tag => self.text += text,
            _ => self.push(text, tag, false),
        }
    }

    /// Adds part of another text, with its origins.
    pub fn push_from(&mut self, other: &TracedText, range: Range<usize>) {
        let mut from = range.start;
        let mut index = other.origins.index_at(from);
        while from < range.end {
            let piece = &other.origins.0[index];
            let end = other.origins.0.get(index + 1).map_or(range.end, |next| next.start.min(range.end));
            if piece.is_copy {
                self.push_copy(&other.text[from..end], piece.written.start + (from - piece.start));
            } else {
                self.push_output(&other.text[from..end], piece.written.clone());
            }
            from = end;
            index += 1;
        }
    }

    /// Adds text in place of part of another.
    pub fn push_instead(&mut self, text: &str, other: &TracedText, range: Range<usize>) {
        let first = other.origins.written_at(range.start);
        let last = other.origins.written_at(range.end.saturating_sub(1).max(range.start));
        self.push_output(text, first.start..last.end.max(first.end));
    }

    pub fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        self.origins.0.truncate(self.origins.0.partition_point(|piece| piece.start < length));
        if let Some(last) = self.origins.0.last_mut().filter(|last| last.is_copy) {
            last.written.end = last.written.start + (length - last.start);
        }
    }

    fn push(&mut self, text: &str, written: Range<usize>, is_copy: bool) {
        if !text.is_empty() {
            self.origins.0.push(Piece { start: self.text.len(), written, is_copy });
            self.text += text;
        }
    }
}

/// What `ref()`, `source()` or `this` names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// dbt's id of the node, such as `model.shop.orders`. Absent if the project has no such node.
    pub node: Option<Arc<str>>,
    /// It means what is stored, even if the node is a view.
    pub is_stored: bool,
}

impl Reference {
    pub const STORED: Reference = Reference { node: None, is_stored: true };
}

/// A macro that could not be expanded. It may read any column, be an aggregate, or be a whole query.
#[derive(Clone, Debug)]
pub struct Unexpanded {
    /// As in `dedupe(payments)`.
    pub call: Arc<str>,
    /// A clause, such as "it is not defined".
    pub why: Arc<str>,
    /// The name that stands for it in the text. It is empty where nothing can.
    pub range: Range<usize>,
    /// The tag that printed it, in the user's file.
    pub tag: Range<usize>,
    /// The start of the SELECT whose rows it may change in any way: it is in the select list, or between clauses.
    pub alters_select: Option<usize>,
}

impl Unexpanded {
    /// The call as plans show it.
    pub fn in_braces(&self) -> String {
        format!("{{{{ {} }}}}", self.call)
    }

    /// The macro's own name, with no package.
    pub fn name(&self) -> &str {
        let head = self.call.split('(').next().unwrap_or_default();
        head.rsplit(['.', ' ']).next().unwrap_or_default()
    }

    /// It has no full stop, so that more can follow.
    pub fn sentence(&self) -> String {
        format!("`{}` is not expanded, because {}", self.call, self.why)
    }
}

/// A place where the text names a relation through dbt.
#[derive(Clone, Debug)]
pub struct Mention {
    pub reference: Reference,
    pub range: Range<usize>,
}

/// A template's output. Its lists are in the order of the text.
#[derive(Debug, Default)]
pub struct Expanded {
    pub sql: TracedText,
    pub mentions: Vec<Mention>,
    pub unexpanded: Vec<Unexpanded>,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `a = {{ x }} and {% if y %}b`
    fn expanded() -> TracedText {
        let mut traced = TracedText::default();
        traced.push_copy("a = ", 0);
        traced.push_output("10", 4..11);
        traced.push_copy(" and ", 11);
        traced.push_copy("b", 26);
        traced
    }

    #[test]
    fn only_text_that_the_user_wrote_has_a_written_range() {
        let origins = expanded().origins;
        assert_eq!(origins.written_range(0..3), Some(0..3));
        assert_eq!(origins.written_range(0..10), None);
        assert_eq!(origins.written_range(11..12), Some(26..27));
        assert_eq!(origins.written_range(0..6), None);
        assert_eq!(origins.written_range(7..12), None);
    }

    #[test]
    fn a_copy_keeps_its_origins() {
        let mut copy = TracedText::default();
        copy.push_from(&expanded(), 2..12);
        assert_eq!(copy.text, "= 10 and b");
        assert_eq!([0, 3, 9].map(|offset| copy.origins.written_at(offset)), [2..3, 4..11, 26..27]);
    }
}
