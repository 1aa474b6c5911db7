//! Draws a tree within a width. A branch too deep to read is drawn again from the margin, further down.

use std::collections::VecDeque;

use owo_colors::Style;
use smallvec::SmallVec;

use super::branch::{Branch, ConditionLine, Role, Sign};
use super::harmless::harmless;
use super::lines::{Line, width_of, wrap, wrap_condition};
use super::style::TextStyle;

const INDENT: usize = 3;
/// Every label gets about this much of its line.
const LABEL_ROOM: usize = 44;
/// Even with room for more, so that a stored plan stays small.
const DEEPEST: usize = 40;

/// Whether the lines start with a margin for the signs of a diff.
#[derive(Clone, Copy, PartialEq)]
pub enum Margin {
    None,
    Signs,
}

pub fn lines(root: &Branch, width: usize, margin: Margin, style: &TextStyle) -> Vec<Line> {
    let deepest = (width.saturating_sub(LABEL_ROOM) / INDENT).clamp(5, DEEPEST);
    let mut drawing = Drawing {
        style,
        width,
        margin,
        deepest,
        lines: Vec::with_capacity(16),
        guides: String::with_capacity(64),
        postponed: VecDeque::new(),
        parts: 0,
    };
    drawing.branch(root, 0, Connector::None);
    let mut part = 0;
    while let Some(branch) = drawing.postponed.pop_front() {
        part += 1;
        drawing.lines.push(Line::default());
        drawing.signpost(0, Connector::None, &format!("[{part}] continues:"));
        drawing.branch(branch, 0, Connector::None);
    }
    drawing.lines
}

pub fn paint_of(sign: Sign) -> Option<Style> {
    match sign {
        Sign::Same => None,
        Sign::Gone => Some(Style::new().red()),
        Sign::New => Some(Style::new().green()),
        Sign::Altered => Some(Style::new().yellow()),
    }
}

/// What stands between the ancestors' guides and a line's words.
#[derive(Clone, Copy, PartialEq)]
enum Connector {
    None,
    Middle,
    Last,
    /// A further line of a label, with the guide to its inputs passing by.
    Through,
}

impl Connector {
    fn width(self) -> usize {
        match self {
            Self::None => 0,
            Self::Middle | Self::Last => INDENT,
            Self::Through => 1,
        }
    }
}

struct Drawing<'a> {
    style: &'a TextStyle,
    width: usize,
    margin: Margin,
    deepest: usize,
    lines: Vec<Line>,
    /// What the ancestors draw at the start of each line.
    guides: String,
    postponed: VecDeque<&'a Branch>,
    parts: usize,
}

/// Where the further lines of a label go.
#[derive(Clone, Copy)]
struct Hang {
    depth: usize,
    connector: Connector,
    /// The column of the label's first letter.
    left: usize,
}

impl<'a> Drawing<'a> {
    fn paint(&self, paint: Option<Style>) -> Option<Style> {
        if self.style.color { paint } else { None }
    }

    fn glyphs(&self, connector: Connector) -> &'static str {
        match (connector, self.style.ascii) {
            (Connector::None, _) => "",
            (Connector::Middle, false) => "├─ ",
            (Connector::Middle, true) => "|- ",
            (Connector::Last, false) => "└─ ",
            (Connector::Last, true) => "`- ",
            (Connector::Through, false) => "│",
            (Connector::Through, true) => "|",
        }
    }

    /// A line up to its words. The guides of `depth` ancestors come before the connector.
    fn start(&self, sign: Sign, depth: usize, connector: Connector) -> Line {
        let mut line = Line::roomy();
        if self.margin == Margin::Signs {
            line.push(sign.symbol(), self.paint(paint_of(sign)));
            line.push(" ", None);
        }
        let glyphs = self.glyphs(connector);
        let width = line.width + depth * INDENT + connector.width();
        match self.paint(Some(Style::new().dimmed())) {
            Some(dim) => line.push(&format!("{}{glyphs}", self.guides), Some(dim)),
            None => line.text.extend([&self.guides, glyphs]),
        }
        Line { width, ..line }
    }

    /// A further line of a label, padded to `column`.
    fn further(&self, sign: Sign, hang: Hang, column: usize) -> Line {
        let mut line = self.start(sign, hang.depth, hang.connector);
        line.pad_to(column);
        line
    }

    fn signpost(&mut self, depth: usize, connector: Connector, text: &str) {
        let mut line = self.start(Sign::Same, depth.saturating_sub(1), connector);
        line.push(text, self.paint(Some(Style::new().bold())));
        self.lines.push(line);
    }

    fn branch(&mut self, top: &'a Branch, depth: usize, connector: Connector) {
        if depth >= self.deepest && top.children.iter().any(|child| !child.children.is_empty()) {
            self.postponed.push_back(top);
            self.parts += 1;
            return self.signpost(depth, connector, &format!("[{}] continued below", self.parts));
        }
        let (name, branch) = match top.children.as_slice() {
            [input] if top.is_name && self.can_share_a_line(top, input, depth) => (Some(&top.detail), input),
            _ => (None, top),
        };
        // One sign speaks for a whole line, so a condition stands beside its operator only where it can be shared.
        let shares_line = |first: &&ConditionLine| first.sign == branch.sign || branch.sign == Sign::Altered;
        let beside = branch.conditions.first().filter(shares_line);
        let sign = beside.map(|first| first.sign).filter(|sign| *sign != Sign::Same).unwrap_or(branch.sign);
        let mut first = self.start(sign, depth.saturating_sub(1), connector);
        let outer = self.guides.len();
        match connector {
            Connector::Middle => {
                let through = self.glyphs(Connector::Through);
                self.guides.extend([through, "  "]);
            }
            Connector::Last => self.guides += "   ",
            Connector::None | Connector::Through => {}
        }
        let connector = if branch.children.is_empty() { Connector::None } else { Connector::Through };
        let hang = Hang { depth, connector, left: first.width };
        if let Some(name) = name {
            first.push(&harmless(name), self.paint(Some(Style::new().dimmed())));
            first.push(" ", None);
        }
        self.label(branch, first, hang, beside.is_some());
        for (at, child) in branch.children.iter().enumerate() {
            self.branch(
                child,
                depth + 1,
                if at + 1 == branch.children.len() { Connector::Last } else { Connector::Middle },
            );
        }
        self.guides.truncate(outer);
    }

    /// Whether a name fits before the operator whose rows it names, with what that operator has to start with.
    fn can_share_a_line(&self, name: &Branch, operator: &Branch, depth: usize) -> bool {
        let mut width = depth * INDENT + width_of(&name.detail) + width_of(&operator.title) + 2;
        width += width_of(&operator.detail);
        // A scan's conditions can as well start on the next line.
        if operator.role != Role::Scan {
            width += operator.conditions.iter().map(|line| width_of(&line.text)).max().unwrap_or(0);
        }
        width <= self.width && operator.role != Role::Columns
    }

    fn label(&mut self, branch: &Branch, mut line: Line, hang: Hang, may_share_line: bool) {
        let is_faint = matches!(branch.role, Role::Folded | Role::Columns);
        let paint = paint_of(branch.sign).or(is_faint.then_some(Style::new().dimmed()));
        let title_paint = if branch.role == Role::Folded { paint } else { Some(paint.unwrap_or_default().bold()) };
        if !branch.title.is_empty() {
            line.push(&branch.title, self.paint(title_paint));
        }
        if !branch.detail.is_empty() {
            line.push(if branch.title.is_empty() { "" } else { " " }, None);
            self.flow(&mut line, &harmless(&branch.detail), paint, branch.sign, hang, hang.left + INDENT + 1);
        }

        if branch.conditions.is_empty() {
            self.remarks(&mut line, &branch.remark, &branch.note, hang);
            return self.lines.push(line);
        }
        let texts: SmallVec<[_; 4]> = branch.conditions.iter().map(|condition| harmless(&condition.text)).collect();
        let lead = branch.conditions.first().map_or("", |first| first.connective);
        let beside = line.width + 1 + if lead.is_empty() { 0 } else { width_of(lead) + 2 };
        let widest = texts.iter().map(|text| width_of(text)).max().unwrap_or(0);
        let below = hang.left + INDENT + width_of(lead).max(3) + 1;
        let has_room = beside + widest <= self.width
            || beside <= below + 4
            || lead.is_empty() && beside + LABEL_ROOM <= self.width;
        let shares_line = may_share_line && has_room;
        let is_aligned = shares_line || lead.is_empty() && has_room;
        let column = if is_aligned { beside } else { below };
        if !shares_line {
            self.remarks(&mut line, &branch.remark, &branch.note, hang);
        }
        for (at, (condition, text)) in branch.conditions.iter().zip(&texts).enumerate() {
            let word = width_of(condition.connective) + usize::from(!condition.connective.is_empty());
            if at == 0 && shares_line {
                line.pad_to(column - word);
            } else {
                let start = column.saturating_sub(word).max(hang.left + 2);
                self.lines.push(std::mem::replace(&mut line, self.further(condition.sign, hang, start)));
            }
            let paint = paint_of(condition.sign).or(condition.is_summary.then_some(Style::new().dimmed()));
            if word > 0 {
                line.push(condition.connective, self.paint(Some(paint.unwrap_or(Style::new().dimmed()))));
                line.push(" ", None);
            }
            let hanging = line.width + 2;
            self.flow(&mut line, text, paint, condition.sign, hang, hanging);
            if at == 0 && shares_line {
                let own = if branch.remark.starts_with(&condition.remark) { "" } else { &condition.remark };
                let separator = if own.is_empty() || branch.remark.is_empty() { "" } else { "; " };
                self.remarks(&mut line, &(own.to_owned() + separator + &branch.remark), "", hang);
            } else {
                self.remarks(&mut line, &condition.remark, "", hang);
            }
        }
        if shares_line {
            self.remarks(&mut line, "", &branch.note, hang);
        }
        self.lines.push(line);
    }

    /// Adds text to the line, and goes on at `column` of further lines.
    fn flow(&mut self, line: &mut Line, text: &str, paint: Option<Style>, sign: Sign, hang: Hang, column: usize) {
        let mut rest = text;
        loop {
            let room = self.width.saturating_sub(line.width).max(12);
            // No character is wider than it is long.
            let piece = if rest.len() <= room { rest } else { wrap_condition(rest, room).next().unwrap_or(rest) };
            line.push(piece, self.paint(paint));
            rest = rest[piece.len()..].trim_start();
            if rest.is_empty() {
                return;
            }
            let column = column.min(self.width.saturating_sub(LABEL_ROOM / 2)).max(hang.left + 2);
            self.lines.push(std::mem::replace(line, self.further(sign, hang, column)));
        }
    }

    fn remarks(&mut self, line: &mut Line, remark: &str, note: &str, hang: Hang) {
        if !remark.is_empty() {
            self.aside(line, &format!("({})", harmless(remark)), Style::new().magenta(), hang);
        }
        if !note.is_empty() {
            self.aside(line, &format!("[{}]", harmless(note)), Style::new().cyan(), hang);
        }
    }

    fn aside(&mut self, line: &mut Line, text: &str, paint: Style, hang: Hang) {
        let column = hang.left + INDENT + 1;
        for (at, piece) in wrap(text, self.width.saturating_sub(column).max(12)).enumerate() {
            if at > 0 || line.width + 2 + width_of(text) > self.width {
                self.lines.push(std::mem::replace(line, self.further(Sign::Same, hang, column)));
            } else {
                line.push("  ", None);
            }
            line.push(piece, self.paint(Some(paint)));
        }
    }
}
