//! A document as one page that needs no network.

use super::document::{Block, FiringEntry, RowAction, Table, anchor};
use super::escape::{escape_controls, html_text as escaped};
use super::quote::Quote;
use crate::draw::{Branch, Diff, Sign};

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
    parts(blocks, 2)
}

fn parts(blocks: &[Block], level: usize) -> String {
    blocks.iter().map(|block| part(block, level)).collect()
}

fn part(block: &Block, level: usize) -> String {
    match block {
        Block::Title(title) => format!("<h1 id=\"{}\">{}</h1>\n", anchor(title), escaped(title)),
        Block::Heading(heading) => format!("<h2 class=\"part\">{}</h2>\n", escaped(heading)),
        Block::Paragraph(text) => format!("<p>{}</p>\n", escaped(text)),
        Block::Code(code) => {
            let lines: Vec<String> = code.replace('\t', "    ").lines().map(escaped).collect();
            format!("<pre>{}</pre>\n", lines.join("\n"))
        }
        Block::Edit(lines) => {
            let line = |(sign, text): &(Sign, String)| signed(*sign, &format!("{} {}", sign.symbol(), escaped(text)));
            format!("<pre>{}</pre>\n", lines.iter().map(line).collect::<Vec<_>>().join("\n"))
        }
        Block::Quote(own) => quote(own),
        Block::Tree(root) => tree(root),
        Block::Diff(diff) => match &**diff {
            Diff::Merged(root) => tree(root),
            Diff::Sides([before, after]) => {
                format!("<div class=\"sides\">{}<small>becomes</small>{}</div>\n", tree(before), tree(after))
            }
        },
        Block::Bullets(items) => list(items.iter().map(|item| escaped(item))),
        Block::List(entries) => {
            list(entries.iter().map(|(label, text)| format!("<b>{}</b> {}", escaped(label), escaped(text))))
        }
        Block::Firings(entries) => list(entries.iter().map(|FiringEntry { number, rule, action, aside, reason }| {
            format!(
                "<b>{number} {rule}</b> {} <small>{}</small><br>{}",
                escaped(action),
                escaped(aside),
                escaped(reason)
            )
        })),
        Block::Table(own) => table(own),
        Block::Tables(tables) => {
            format!("<div class=\"tables\">\n{}</div>\n", tables.iter().map(table).collect::<String>())
        }
        Block::Section { heading, aside, body } => format!(
            "<section>\n<h{level}>{} <small>{}</small></h{level}>\n{}</section>\n",
            escaped(heading),
            escaped(aside),
            parts(body, (level + 1).min(6))
        ),
        Block::Spoiler { heading, body } => {
            format!(
                "<details>\n<summary>{}</summary>\n{}</details>\n",
                escaped(heading),
                parts(body, (level + 1).min(6))
            )
        }
        Block::Selects(index, block) => format!("<div data-selects=\"{index}\">{}</div>\n", part(block, level)),
        Block::Stepper(stepper, said) => {
            // With no `<` in it, the data cannot end its element.
            let data =
                escape_controls(serde_json::to_string(stepper).expect("it always serializes")).replace('<', "\\u003c");
            format!(
                "<article>\n<div class=\"stepper\"><script type=\"application/json\">{data}</script><noscript>The steps \
                 need JavaScript.</noscript></div>\n{}</article>\n",
                parts(said, level)
            )
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("<ul>\n{}</ul>\n", items.map(|item| format!("<li>{item}</li>\n")).collect::<String>())
}

fn signed(sign: Sign, html: &str) -> String {
    match sign {
        Sign::Same => html.to_owned(),
        Sign::Gone => format!("<del>{html}</del>"),
        Sign::New => format!("<ins>{html}</ins>"),
        Sign::Altered => format!("<mark>{html}</mark>"),
    }
}

/// The same elements as the script makes for a step's plan.
fn tree(root: &Branch) -> String {
    fn item(branch: &Branch) -> String {
        let mut label = signed(branch.sign, &format!("<b>{}</b> {}", escaped(&branch.title), escaped(&branch.detail)));
        for line in &branch.conditions {
            let text = signed(line.sign, &escaped(&line.text));
            label += &format!(" <span class=\"condition\"><i>{}</i> {text}</span>", line.connective);
        }
        for aside in [&branch.remark, &branch.note].into_iter().filter(|aside| !aside.is_empty()) {
            label += &format!(" <small>{}</small>", escaped(aside));
        }
        let class = if branch.children.len() == 1 { " class=\"chain\"" } else { "" };
        let children: String = branch.children.iter().map(item).collect();
        let children = if children.is_empty() { children } else { format!("<ul>{children}</ul>") };
        format!("<li{class}><div class=\"node {}\">{label}</div>{children}</li>", branch.role.name())
    }
    format!("<div class=\"plan\"><ul>{}</ul></div>\n", item(root))
}

fn quote(quote: &Quote) -> String {
    let mut html = String::from("<div class=\"sql quote\">");
    for excerpt in &quote.excerpts {
        if let Some(file) = &excerpt.file {
            html += &format!("<div class=\"gap\">In {}:</div>", escaped(file));
        }
        for line in &excerpt.lines {
            html += if line.follows_gap { "<div class=\"gap\">⋮</div>" } else { "" };
            html += &format!("<div class=\"line\" data-line=\"{}\">", line.number);
            for piece in &line.pieces {
                html += &match piece.spans.last() {
                    None => escaped(&piece.text),
                    Some(&span) if span < quote.condition_count => format!("<mark>{}</mark>", escaped(&piece.text)),
                    Some(_) => format!("<mark class=\"blocker\">{}</mark>", escaped(&piece.text)),
                };
            }
            html += "</div>";
        }
    }
    html + "</div>\n"
}

fn table(table: &Table) -> String {
    let header: String = table.header.iter().map(|cell| format!("<th>{}</th>", escaped(cell))).collect();
    let mut rows = format!("<tr>{header}</tr>\n");
    for (at, cells) in table.rows.iter().enumerate() {
        let mut written: Vec<String> = cells.iter().map(|cell| escaped(cell)).collect();
        rows += if table.marked_rows.contains(&at) { "<tr class=\"differs\"" } else { "<tr" };
        match table.row_action {
            RowAction::None => {}
            RowAction::Selects => rows += &format!(" data-selects=\"{at}\""),
            RowAction::Links => written[0] = format!("<a href=\"#{}\">{}</a>", anchor(&cells[0]), written[0]),
        }
        rows += &format!("><td>{}</td></tr>\n", written.join("</td><td>"));
    }
    let caption = if table.caption.is_empty() { String::new() } else { format!("<b>{}</b>", escaped(&table.caption)) };
    let class = if table.row_action == RowAction::None { "table" } else { "table wraps" };
    format!("<div class=\"{class}\">{caption}<table>\n{rows}</table></div>\n")
}
