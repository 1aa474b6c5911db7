//! Draws a tree within a width. A branch too deep to read is drawn again from the margin, further down.

use std::collections::VecDeque;

use owo_colors::Style;

use super::lines::{Line, width_of, wrap, wrap_condition};
use crate::render::escape::harmless;
use crate::render::tree::{Branch, Role};
use crate::render::view::TextStyle;

const INDENT: usize = 3;
/// Every label gets about this much of its line.
const LABEL_ROOM: usize = 44;
/// Even with room for more, so that a stored plan stays small.
const DEEPEST: usize = 40;
const FOLDED: &str = " ...";

/// The width at which nothing wraps, if that is within `room`.
pub fn natural_width(branch: &Branch, room: usize) -> Option<usize> {
    let own =
        branch.title.len() + 1 + width_of(&harmless(&branch.detail)) + if branch.folded { FOLDED.len() } else { 0 };
    let wider = |widest: usize, child| Some(widest.max(INDENT + natural_width(child, room.checked_sub(INDENT)?)?));
    branch.children.iter().try_fold(Some(own).filter(|&own| own <= room)?, wider)
}

/// With a `sign`, there is a margin in which it marks the changed lines.
pub fn lines(root: &Branch, width: usize, sign: Option<char>, style: &TextStyle) -> Vec<Line> {
    let width = width.saturating_sub(if sign.is_some() { 2 } else { 0 });
    let deepest = (width.saturating_sub(LABEL_ROOM) / INDENT).clamp(5, DEEPEST);
    let mut drawing = Drawing {
        style,
        width,
        sign,
        deepest,
        lines: Vec::with_capacity(16),
        guides: String::with_capacity(64),
        postponed: VecDeque::new(),
        parts: 0,
    };
    drawing.branch(root, 0, "");
    let mut part = 0;
    while let Some(branch) = drawing.postponed.pop_front() {
        part += 1;
        drawing.lines.push(Line::default());
        drawing.note(0, "", &format!("[{part}] continues:"));
        drawing.branch(branch, 0, "");
    }
    drawing.lines
}

struct Drawing<'a> {
    style: &'a TextStyle,
    width: usize,
    sign: Option<char>,
    deepest: usize,
    lines: Vec<Line>,
    /// What the ancestors draw at the start of each line.
    guides: String,
    postponed: VecDeque<&'a Branch>,
    parts: usize,
}

impl<'a> Drawing<'a> {
    fn paint(&self, paint: Style) -> Option<Style> {
        self.style.color.then_some(paint)
    }

    fn change_paint(&self) -> Style {
        if self.sign == Some('-') { Style::new().red() } else { Style::new().green() }
    }

    /// A line up to its label, which stands `depth` levels in.
    fn start(&self, changed: bool, depth: usize, tail: &str) -> Line {
        let mut line = Line::roomy();
        match self.sign {
            Some(sign) if changed => line.push(if sign == '-' { "- " } else { "+ " }, self.paint(self.change_paint())),
            Some(_) => line.pad_to(2),
            None => {}
        }
        let width = line.width + depth * INDENT;
        match self.paint(Style::new().dimmed()) {
            Some(dim) => line.push(&format!("{}{tail}", self.guides), Some(dim)),
            None => line.text.extend([&self.guides, tail]),
        }
        Line { width, ..line }
    }

    fn note(&mut self, depth: usize, connector: &str, text: &str) {
        let mut line = self.start(false, depth, connector);
        line.push(text, self.paint(Style::new().bold()));
        self.lines.push(line);
    }

    fn branch(&mut self, branch: &'a Branch, depth: usize, connector: &str) {
        let [middle, last, through] =
            if self.style.ascii { ["|- ", "`- ", "|  "] } else { ["├─ ", "└─ ", "│  "] };
        if depth >= self.deepest && branch.children.iter().any(|child| !child.children.is_empty()) {
            self.postponed.push_back(branch);
            self.parts += 1;
            return self.note(depth, connector, &format!("[{}] continued below", self.parts));
        }
        let first = self.start(branch.changed, depth, connector);
        let outer = self.guides.len();
        self.guides += if connector == middle { through } else { &"   "[..connector.len().min(INDENT)] };
        self.label(branch, first, depth, if branch.children.is_empty() { "   " } else { through });
        for (at, child) in branch.children.iter().enumerate() {
            self.branch(child, depth + 1, if at + 1 == branch.children.len() { last } else { middle });
        }
        self.guides.truncate(outer);
    }

    fn label(&mut self, branch: &Branch, mut line: Line, depth: usize, continuation: &str) {
        let base = if branch.changed && self.sign.is_some() { self.change_paint() } else { Style::new() };
        let body = Some(base).filter(|_| self.style.color && branch.changed);
        let room = self.width.saturating_sub(depth * INDENT).max(branch.title.len() + 10);
        let most_lines = match branch {
            _ if self.style.whole_labels => usize::MAX,
            Branch { folded: true, .. } => 1,
            Branch { changed: false, .. } if self.sign.is_some() => 1,
            Branch { role: Role::Columns, .. } => 2,
            _ => 6,
        };
        line.push(&branch.title, self.paint(base.bold()));
        let detail = harmless(&branch.detail);
        let (mut rest, mut room_left, mut count) = (&*detail, room - branch.title.len() - 1, 1);
        while !rest.is_empty() {
            let reserved =
                if branch.folded || count == most_lines && width_of(rest) > room_left { FOLDED.len() } else { 0 };
            // No character is wider than it is long.
            let fits = rest.len() <= room_left - reserved;
            let piece = if fits { rest } else { wrap_condition(rest, room_left - reserved).next().unwrap_or(rest) };
            line.pad_to(line.width + 1);
            line.push(piece, body);
            rest = rest[piece.len()..].trim_start();
            if rest.is_empty() || count == most_lines {
                break;
            }
            self.lines.push(std::mem::take(&mut line));
            line = self.start(branch.changed, depth + 1, continuation);
            (room_left, count) = (room - INDENT - 1, count + 1);
        }
        if branch.folded || !rest.is_empty() {
            line.push(FOLDED, self.paint(Style::new().dimmed()));
        }
        if !branch.note.is_empty() {
            let note = format!("[{}]", harmless(&branch.note));
            for (at, piece) in wrap(&note, room - INDENT - 2).enumerate() {
                if at > 0 || line.width + 2 + width_of(&note) > self.width {
                    self.lines.push(std::mem::take(&mut line));
                    line = self.start(false, depth + 1, continuation);
                    line.push(" ", None);
                } else {
                    line.push("  ", None);
                }
                line.push(piece, self.paint(Style::new().cyan()));
            }
        }
        self.lines.push(line);
    }
}
