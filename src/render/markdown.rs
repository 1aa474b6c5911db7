//! A document as GitHub-flavoured Markdown.

use super::document::{Block, Table};
use super::escape::harmless;
use super::text;
use super::view::TextStyle;

pub fn write(blocks: &[Block]) -> String {
    parts(blocks, 3).join("\n")
}

fn parts(blocks: &[Block], level: usize) -> Vec<String> {
    let drawn =
        |block: &Block, width| text::write(std::slice::from_ref(block), &TextStyle { width, ..TextStyle::default() });
    let part = |block: &Block| match block {
        Block::Title(title) => format!("## {}\n", escaped(title)),
        Block::Heading(heading) => format!("### {}\n", escaped(heading)),
        Block::Paragraph(text) => format!("{}\n", escaped(text)),
        Block::Code(_) => fenced("sql", &drawn(block, usize::MAX / 4)),
        Block::Tree(_) => fenced("text", &drawn(block, 100)),
        Block::Diff(sides) => fenced("diff", &text::stacked_diff(sides)),
        Block::Bullets(items) => items.iter().map(|item| format!("- {}\n", escaped(item))).collect(),
        Block::List(entries) => {
            let entry =
                |(label, text): &(String, String)| format!("- **{}** {}\n", escaped(label.trim()), escaped(text));
            entries.iter().map(entry).collect()
        }
        Block::Table(own) => table(own),
        Block::Tables(tables) => tables.iter().map(table).collect::<Vec<_>>().join("\n"),
        Block::Section { heading, aside, body } => {
            let aside = if aside.is_empty() { String::new() } else { format!(" ({})", escaped(aside)) };
            [vec![format!("{} {}{aside}\n", "#".repeat(level.min(6)), escaped(heading))], parts(body, level + 1)]
                .concat()
                .join("\n")
        }
        Block::Stepper(_) => String::new(),
    };
    blocks.iter().map(part).collect()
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
    let row =
        |cells: &[String]| format!("| {} |\n", cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "));
    let caption = if table.caption.is_empty() { String::new() } else { format!("**{}**\n\n", escaped(&table.caption)) };
    if table.header.is_empty() {
        return caption;
    }
    format!(
        "{caption}{}|{}\n{}",
        row(&table.header),
        " --- |".repeat(table.header.len()),
        table.rows.iter().map(|cells| row(cells)).collect::<String>()
    )
}
