//! A document as GitHub-flavoured Markdown.

use super::document::{Block, FiringEntry, RowAction, Table, anchor};
use super::view::Notation;
use super::{latex, text};
use crate::draw::{Branch, TextStyle, harmless};

pub fn write(blocks: &[Block], notation: Notation) -> String {
    parts(blocks, 3, notation)
}

fn parts(blocks: &[Block], level: usize, notation: Notation) -> String {
    blocks.iter().map(|block| part(block, level, notation)).collect::<Vec<_>>().join("\n")
}

fn part(block: &Block, level: usize, notation: Notation) -> String {
    let drawn = |width| text::write(std::slice::from_ref(block), &TextStyle { width, ..TextStyle::default() });
    match block {
        Block::Title(title) => format!("## {}\n", escaped(title)),
        Block::Heading(heading) => format!("### {}\n", escaped(heading)),
        Block::Paragraph(text) => format!("{}\n", escaped(text)),
        Block::Code(_) => fenced("sql", &drawn(usize::MAX / 4)),
        Block::Edit(_) => fenced("diff", &drawn(100)),
        Block::Tree(root) if notation == Notation::Algebra => {
            // A formula has no place for a row count.
            let tree = if has_notes(root) { fenced("text", &drawn(100)) + "\n" } else { String::new() };
            tree + &fenced("math", &latex::formula(root))
        }
        Block::Tree(_) | Block::Quote(_) => fenced("text", &drawn(100)),
        Block::Diff(diff) => fenced("diff", &text::stacked_diff(diff)),
        Block::Bullets(items) => items.iter().map(|item| format!("- {}\n", escaped(item))).collect(),
        Block::List(entries) => {
            let entry =
                |(label, text): &(String, String)| format!("- **{}** {}\n", escaped(label.trim()), escaped(text));
            entries.iter().map(entry).collect()
        }
        Block::Firings(entries) => entries.iter().map(firing).collect(),
        Block::Table(own) => table(own),
        Block::Tables(tables) => tables.iter().map(table).collect::<Vec<_>>().join("\n"),
        Block::Section { heading, aside, body } => {
            let heading = format!("{} {}{}\n", "#".repeat(level.min(6)), escaped(heading), in_brackets(aside));
            if body.is_empty() { heading } else { format!("{heading}\n{}", parts(body, level + 1, notation)) }
        }
        Block::Spoiler { heading, body } => {
            let summary = super::escape::html_text(heading);
            format!("<details><summary>{summary}</summary>\n\n{}\n</details>\n", parts(body, level + 1, notation))
        }
        Block::Selects(_, block) => part(block, level, notation),
        Block::Stepper(_, said) => parts(said, level, notation),
    }
}

fn has_notes(branch: &Branch) -> bool {
    !branch.note.is_empty() || branch.children.iter().any(has_notes)
}

fn in_brackets(aside: &str) -> String {
    if aside.is_empty() { String::new() } else { format!(" ({})", escaped(aside)) }
}

fn firing(entry: &FiringEntry) -> String {
    let FiringEntry { number, rule, action, aside, reason } = entry;
    let line = format!("{number}. **{rule}**: {}{}. {}", escaped(action), in_brackets(aside), escaped(reason));
    format!("{}\n", line.trim_end())
}

/// Backslashes keep markup, links, mentions and entities from being read into the text.
fn escaped(text: &str) -> String {
    let characters: Vec<char> = harmless(text).chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in characters.iter().enumerate() {
        let (after_word, before_word, next) =
            (is_word(at.checked_sub(1)), is_word(Some(at + 1)), characters.get(at + 1));
        let is_markup = match c {
            '_' => !(after_word && before_word),
            '<' => next != Some(&' ') && next != Some(&'='),
            '>' | '-' | '+' | '=' => at == 0 && (c == '>' || next != Some(&'-') || !is_word(Some(2))),
            '.' | ')' => {
                characters[..at].iter().all(char::is_ascii_digit) && next == Some(&' ')
                    || characters[..at].ends_with(&['w'; 3])
            }
            ':' => next == Some(&'/'),
            _ => "\\`*[]|&~#$@".contains(c),
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

fn fenced(language: &str, code: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{code}{fence}\n")
}

fn table(table: &Table) -> String {
    let caption = if table.caption.is_empty() { String::new() } else { format!("**{}**\n\n", escaped(&table.caption)) };
    if table.header.is_empty() {
        return caption;
    }
    let row = |cells: &[String], action: RowAction| {
        let mut written: Vec<String> = cells.iter().map(|cell| escaped(cell)).collect();
        if action == RowAction::Links {
            written[0] = format!("[{}](#{})", written[0], anchor(&cells[0]));
        }
        format!("| {} |\n", written.join(" | "))
    };
    format!(
        "{caption}{}|{}\n{}",
        row(&table.header, RowAction::None),
        " --- |".repeat(table.header.len()),
        table.rows.iter().map(|cells| row(cells, table.row_action)).collect::<String>()
    )
}
