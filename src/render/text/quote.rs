//! Draws quoted lines with their marks underlined. A line too long for the width is wrapped, never cut.

use owo_colors::Style;

use crate::draw::{Line, TextStyle, harmless, width_of, wrap};
use crate::render::quote::{Quote, QuotedLine};

const BLOCKER_LABEL: &str = " in its way";

#[derive(Clone, Copy, PartialEq)]
enum Underline {
    None,
    Condition,
    Blocker,
}

pub fn lines(quote: &Quote, width: usize, style: &TextStyle) -> Vec<Line> {
    let numbers = quote.excerpts.iter().flat_map(|excerpt| &excerpt.lines).map(|line| line.number);
    let digits = numbers.max().unwrap_or(0).to_string().len();
    let paint = |paint: Style| style.color.then_some(paint);
    let gutter = |number: &str, bar: &str| {
        let mut line = Line::roomy();
        line.push(&format!("{number:>digits$} {bar} "), paint(Style::new().dimmed()));
        line
    };
    let bar = if style.ascii { "|" } else { "│" };
    let room = width.saturating_sub(digits + 3).max(16);
    let mut drawn = Vec::new();
    let mut is_labelled = false;
    for excerpt in &quote.excerpts {
        if let Some(file) = &excerpt.file {
            let mut line = Line::roomy();
            line.push(&format!("In {}:", harmless(file)), None);
            drawn.push(line);
        }
        for quoted in &excerpt.lines {
            let mut number = quoted.number.to_string();
            let mut follows_gap = quoted.follows_gap;
            let rows = rows(quoted, quote.condition_count, room);
            let is_long = rows.len() > 3;
            for (text, marks) in rows {
                // Of a query written on one line, only the marked parts are of use.
                if is_long && marks.iter().all(|(underline, _)| *underline == Underline::None) {
                    follows_gap = !number.is_empty() && follows_gap || number.is_empty();
                    continue;
                }
                if std::mem::take(&mut follows_gap) {
                    drawn.push(gutter("", ":"));
                }
                let mut line = gutter(&std::mem::take(&mut number), bar);
                line.push(&text, None);
                drawn.push(line);

                let mut line = gutter("", bar);
                let end = marks.iter().rposition(|(underline, _)| *underline != Underline::None);
                let Some(end) = end else { continue };
                let mut borrowed = 0;
                for (at, &(underline, length)) in marks[..=end].iter().enumerate() {
                    match underline {
                        Underline::None => line.pad_to(line.width + length - std::mem::take(&mut borrowed)),
                        Underline::Condition => line.push(&"^".repeat(length), paint(Style::new().yellow().bold())),
                        Underline::Blocker => {
                            line.push(&"-".repeat(length), paint(Style::new().blue().bold()));
                            let free = match marks.get(at + 1) {
                                _ if at == end => width.saturating_sub(line.width),
                                Some(&(Underline::None, gap)) => gap - 1,
                                _ => 0,
                            };
                            if !is_labelled && quote.condition_count > 0 && free >= BLOCKER_LABEL.len() {
                                line.push(BLOCKER_LABEL, paint(Style::new().blue()));
                                borrowed = BLOCKER_LABEL.len();
                                is_labelled = true;
                            }
                        }
                    }
                }
                drawn.push(line);
            }
        }
    }
    drawn
}

/// The line in rows that fit, each with its underlines and their widths.
fn rows(line: &QuotedLine, condition_count: usize, room: usize) -> Vec<(String, Vec<(Underline, usize)>)> {
    let text: String = line.pieces.iter().map(|piece| piece.text.as_str()).collect();
    let mut by_byte = Vec::with_capacity(text.len());
    for piece in &line.pieces {
        // Where one mark is inside another, the inner one shows.
        let underline = match piece.spans.last() {
            None => Underline::None,
            Some(&span) if span < condition_count => Underline::Condition,
            Some(_) => Underline::Blocker,
        };
        by_byte.extend(std::iter::repeat_n(underline, piece.text.len()));
    }
    let mut found = Vec::new();
    let mut searched = 0;
    for row in wrap(&text, room) {
        // Only white space is lost between two rows.
        let rest = &text[searched..];
        let mut start = if searched == 0 { 0 } else { searched + rest.len() - rest.trim_start().len() };
        searched = start + row.len();
        let mut marks = Vec::new();
        for run in by_byte[start..searched].chunk_by(|a, b| a == b) {
            marks.push((run[0], width_of(&text[start..start + run.len()])));
            start += run.len();
        }
        found.push((row.to_owned(), marks));
    }
    found
}
