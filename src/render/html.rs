//! A document as one page that needs no network.

use super::document::{Block, Table};
use super::escape::{escape_controls, harmless};
use super::text;
use super::view::TextStyle;

fn escaped(text: &str) -> String {
    harmless(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn head(title: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{}</title>\n<style>\n{}</style>\n<main>\n",
        escaped(title),
        include_str!("page.css"),
    )
}

pub fn foot() -> String {
    format!("</main>\n<script>\n{}</script>\n</html>\n", include_str!("page.js"))
}

pub fn write(blocks: &[Block]) -> String {
    blocks.iter().map(|block| part(block, 2)).collect()
}

fn part(block: &Block, level: usize) -> String {
    match block {
        Block::Title(title) => format!("<h1>{}</h1>\n", escaped(title)),
        Block::Heading(heading) => format!("<h2 class=\"part\">{}</h2>\n", escaped(heading)),
        Block::Paragraph(text) => format!("<p>{}</p>\n", escaped(text)),
        Block::Code(_) | Block::Tree(_) | Block::Diff(_) => {
            let drawn = text::write(std::slice::from_ref(block), &TextStyle { width: 120, ..TextStyle::default() });
            format!("<pre>{}</pre>\n", drawn.lines().map(escaped).collect::<Vec<_>>().join("\n"))
        }
        Block::Bullets(items) => {
            let items: String = items.iter().map(|item| format!("<li>{}</li>\n", escaped(item))).collect();
            format!("<ul>\n{items}</ul>\n")
        }
        Block::List(entries) => {
            let entry =
                |(label, text): &(String, String)| format!("<li><b>{}</b> {}</li>\n", escaped(label), escaped(text));
            format!("<ul>\n{}</ul>\n", entries.iter().map(entry).collect::<String>())
        }
        Block::Table(own) => table(own),
        Block::Tables(tables) => {
            format!("<div class=\"tables\">\n{}</div>\n", tables.iter().map(table).collect::<String>())
        }
        Block::Section { heading, aside, body } => {
            let body: String = body.iter().map(|block| part(block, level + 1)).collect();
            format!(
                "<section>\n<h{level}>{} <small>{}</small></h{level}>\n{body}</section>\n",
                escaped(heading),
                escaped(aside)
            )
        }
        Block::Stepper(stepper) => {
            // With no `<` in it, the data cannot end its element.
            let data =
                escape_controls(serde_json::to_string(stepper).expect("it always serializes")).replace('<', "\\u003c");
            format!(
                "<div class=\"stepper\"><script type=\"application/json\">{data}</script><noscript>The steps need \
                 JavaScript.</noscript></div>\n"
            )
        }
    }
}

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &[String], is_marked: bool| {
        let class = if is_marked { " class=\"differs\"" } else { "" };
        format!(
            "<tr{class}>{}</tr>\n",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell))).collect::<String>()
        )
    };
    let caption = if table.caption.is_empty() { String::new() } else { format!("<b>{}</b>", escaped(&table.caption)) };
    format!(
        "<div class=\"table\">{caption}<table>\n{}{}</table></div>\n",
        row("th", &table.header, false),
        table
            .rows
            .iter()
            .enumerate()
            .map(|(at, cells)| row("td", cells, table.marked_rows.contains(&at)))
            .collect::<String>()
    )
}
