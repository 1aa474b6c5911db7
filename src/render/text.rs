//! A document for the terminal. Colour adds emphasis, and never carries meaning alone.

mod quote;

use comfy_table::{ColumnConstraint, ContentArrangement, ContentLineStyle, LineStyle, TableStyle, Width, presets};
use owo_colors::Style;

use super::document::{Block, FiringEntry, Table};
use crate::draw::{Branch, Diff, Line, Margin, TextStyle, harmless, paint_of, push_spaces, tree_lines, width_of, wrap};

/// Prose is hard to follow in lines longer than this.
const WIDEST_PROSE: usize = 100;

const BOXED: TableStyle = presets::UTF8_FULL_CONDENSED
    .header_lines(ContentLineStyle::new('│', '│', '│'))
    .header_separator(LineStyle::new('├', '─', '┼', '┤'))
    .content_lines(ContentLineStyle::new('│', '│', '│'));

pub fn write(blocks: &[Block], style: &TextStyle) -> String {
    let mut page = Page { style, text: String::with_capacity(1 << 15), indent: 0 };
    page.blocks(blocks);
    page.text
}

/// With one side above the other, as a `diff` code block colours them.
pub fn stacked_diff(diff: &Diff) -> String {
    let side = |root: &Branch| -> String {
        let lines = tree_lines(root, 100, Margin::Signs, &TextStyle::default());
        lines.iter().map(|line| format!("{}\n", line.text.trim_end())).collect()
    };
    match diff {
        Diff::Merged(root) => side(root),
        Diff::Sides([before, after]) => format!("{}@@ becomes @@\n{}", side(before), side(after)),
    }
}

struct Page<'a> {
    style: &'a TextStyle,
    text: String,
    indent: usize,
}

impl Page<'_> {
    fn width(&self) -> usize {
        self.style.width.saturating_sub(self.indent).max(20)
    }

    fn line(&mut self, text: &str) {
        if !text.is_empty() {
            push_spaces(&mut self.text, self.indent);
        }
        self.text.extend([text.trim_end(), "\n"]);
    }

    fn painted(&self, text: &str, paint: Style) -> Line {
        let mut line = Line::roomy();
        line.push(text, self.style.color.then_some(paint));
        line
    }

    fn lines(&mut self, lines: &[Line]) {
        lines.iter().for_each(|line| self.line(&line.text));
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for (at, block) in blocks.iter().enumerate() {
            // Within a section, prose runs on from prose and from the lines that it is about.
            let is_prose = matches!(block, Block::Paragraph(_) | Block::Bullets(_) | Block::List(_) | Block::Edit(_));
            let follows_prose =
                at > 0 && matches!(blocks[at - 1], Block::Paragraph(_) | Block::Quote(_) | Block::Edit(_));
            // A diff's margin sets it off well enough.
            let is_diff = matches!(block, Block::Diff(_));
            if at > 0 && !(self.indent > 0 && (is_prose || is_diff) && follows_prose) {
                self.line("");
            }
            self.block(block);
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Title(title) => {
                let title = harmless(title);
                let rule = if self.style.ascii { "=" } else { "═" };
                let tail = rule.repeat(self.width().min(WIDEST_PROSE).saturating_sub(width_of(&title) + 4));
                self.line(&self.painted(&format!("{rule}{rule} {title} {tail}"), Style::new().bold()).text);
            }
            Block::Heading(heading) => {
                self.heading(heading, "");
                self.line(&if self.style.ascii { "-" } else { "─" }.repeat(width_of(heading).min(self.width())));
            }
            Block::Paragraph(text) => self.hanging(&Line::default(), 0, text, None),
            Block::Code(code) => code.lines().for_each(|line| self.code_line(line)),
            Block::Edit(lines) => {
                for (sign, text) in lines {
                    let paint = paint_of(*sign).unwrap_or_default();
                    self.hanging(&self.painted(sign.symbol(), paint), 2, &text.replace('\t', "    "), Some(paint));
                }
            }
            Block::Quote(quote) => self.lines(&quote::lines(quote, self.width(), self.style)),
            Block::Tree(root) => self.lines(&tree_lines(root, self.width(), Margin::None, self.style)),
            Block::Diff(diff) => self.diff(diff),
            Block::Firings(entries) => self.firings(entries),
            Block::Bullets(items) => {
                for item in items {
                    self.hanging(&self.painted("-", Style::new().bold()), 2, item, None);
                }
            }
            Block::List(entries) => {
                let widest = entries.iter().map(|(label, _)| width_of(&harmless(label))).max().unwrap_or(0);
                let gap = if widest > 1 { 2 } else { 1 };
                for (label, text) in entries {
                    self.hanging(&self.painted(&harmless(label), Style::new().bold()), widest + gap, text, None);
                }
            }
            Block::Table(table) => self.lines(&self.table(table)),
            Block::Tables(tables) => self.tables(tables),
            Block::Section { heading, aside, body } => self.section(heading, aside, body),
            Block::Spoiler { heading, body } => self.section(heading, "", body),
            Block::Selects(_, block) => self.block(block),
            Block::Stepper(_, said) => self.blocks(said),
        }
    }

    fn section(&mut self, heading: &str, aside: &str, body: &[Block]) {
        self.heading(heading, aside);
        self.indent += 2;
        self.blocks(body);
        self.indent -= 2;
    }

    fn firings(&mut self, entries: &[FiringEntry]) {
        let digits = entries.last().map_or(1, |entry| entry.number.to_string().len());
        let column = digits + 2;
        for entry in entries {
            let mut line = self.painted(&format!("{:digits$}  {}", entry.number, entry.rule), Style::new().bold());
            let action = harmless(&entry.action);
            let aside = if entry.aside.is_empty() { String::new() } else { format!("({})", harmless(&entry.aside)) };
            for (text, paint) in [(&*action, None), (&*aside, Some(Style::new().dimmed()))] {
                for (at, piece) in wrap(text, self.width() - column).filter(|piece| !piece.is_empty()).enumerate() {
                    if at > 0 || line.width + 2 + width_of(text) > self.width() {
                        self.line(&std::mem::take(&mut line).text);
                        line.pad_to(column);
                    } else {
                        line.push("  ", None);
                    }
                    line.push(piece, if self.style.color { paint } else { None });
                }
            }
            self.line(&line.text);
            if !entry.reason.is_empty() {
                self.hanging(&Line::default(), column, &entry.reason, None);
            }
        }
    }

    fn heading(&mut self, heading: &str, aside: &str) {
        let aside = if aside.is_empty() { String::new() } else { format!("({aside})") };
        let mut line = self.painted(&harmless(heading), Style::new().bold());
        if line.width + 2 + width_of(&aside) <= self.width() {
            if !aside.is_empty() {
                line.push("  ", None);
                line.append(Some(&self.painted(&aside, Style::new().dimmed())));
            }
            return self.line(&line.text);
        }
        self.hanging(&Line::default(), 0, heading, Some(Style::new().bold()));
        if !aside.is_empty() {
            self.hanging(&Line::default(), 2, &aside, Some(Style::new().dimmed()));
        }
    }

    /// `text` wrapped in a column that starts at `column`, with `label` before its first line.
    fn hanging(&mut self, label: &Line, column: usize, text: &str, paint: Option<Style>) {
        let widest = if column > 4 { self.width() } else { self.width().min(WIDEST_PROSE) };
        let mut line = Line::roomy();
        line.append(Some(label));
        for piece in wrap(&harmless(text), widest.saturating_sub(column).max(16)) {
            line.pad_to(column);
            line.push(piece, if self.style.color { paint } else { None });
            self.line(&line.text);
            line.clear();
        }
    }

    fn code_line(&mut self, line: &str) {
        let line = line.replace('\t', "    ");
        let margin = (line.len() - line.trim_start_matches(' ').len()).min(self.width() / 2);
        let mut pieces = harmless(line.trim_start_matches(' ')).into_owned();
        if width_of(&pieces) + margin > self.width() {
            pieces = wrap(&pieces, self.width() - margin - 4).collect::<Vec<_>>().join("\n    ");
        }
        pieces.split('\n').for_each(|piece| self.line(format!("{:margin$}{piece}", "").trim_end()));
    }

    fn diff(&mut self, diff: &Diff) {
        let draw = |root: &Branch| tree_lines(root, self.width(), Margin::Signs, self.style);
        let sides = match diff {
            Diff::Merged(root) => return self.lines(&draw(root)),
            Diff::Sides(sides) => sides.each_ref().map(draw),
        };
        let divider = self.painted(if self.style.ascii { " | " } else { " │ " }, Style::new().dimmed());
        let widest = |side: &Vec<Line>| side.iter().map(|line| line.width).max().unwrap_or(0);
        if sides.iter().map(widest).sum::<usize>() + divider.width <= self.width() {
            return self.beside(&sides, &divider);
        }
        self.lines(&sides[0]);
        self.line(&self.painted("becomes", Style::new().dimmed()).text);
        self.lines(&sides[1]);
    }

    fn beside(&mut self, columns: &[Vec<Line>], divider: &Line) {
        let widths: Vec<usize> =
            columns.iter().map(|column| column.iter().map(|line| line.width).max().unwrap_or(0)).collect();
        for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = Line::roomy();
            for (at, column) in columns.iter().enumerate() {
                line.append(if at > 0 { Some(divider) } else { None });
                let end = line.width + widths[at];
                line.append(column.get(row));
                line.pad_to(if at + 1 < columns.len() { end } else { 0 });
            }
            self.line(&line.text);
        }
    }

    fn table(&self, table: &Table) -> Vec<Line> {
        let cells = |row: &[String]| row.iter().map(|cell| harmless(cell).into_owned()).collect::<Vec<_>>();
        let mut drawn = comfy_table::Table::new();
        drawn.load_style(if self.style.ascii { presets::ASCII_FULL_CONDENSED } else { BOXED });
        drawn.set_content_arrangement(ContentArrangement::Dynamic).set_width(self.width().min(400) as u16);
        drawn.set_header(cells(&table.header)).add_rows(table.rows.iter().map(|row| cells(row)));
        // A short column is not worth wrapping.
        let widest = |at: usize| {
            let cells = table.rows.iter().chain([&table.header]).filter_map(|row| row.get(at));
            cells.map(|cell| width_of(&harmless(cell))).fold(1, usize::max)
        };
        let widths = (0..table.header.len()).map(widest);
        drawn.column_iter_mut().zip(widths).filter(|(_, width)| *width <= 6).for_each(|(column, width)| {
            column.set_constraint(ColumnConstraint::Absolute(Width::Fixed(width as u16 + 2)));
        });
        let caption = (!table.caption.is_empty()).then(|| self.painted(&harmless(&table.caption), Style::new().bold()));
        let mut width = None;
        let lines = drawn.lines().map(|text| Line { width: *width.get_or_insert_with(|| width_of(&text)), text });
        caption.into_iter().chain(lines).collect()
    }

    fn tables(&mut self, tables: &[Table]) {
        let gap = Line { text: "   ".into(), width: 3 };
        let mut shelf: Vec<Vec<Line>> = Vec::new();
        let mut used = 0;
        for table in tables {
            let lines = self.table(table);
            let width = lines.iter().map(|line| line.width).max().unwrap_or(0);
            if used + width > self.width() {
                self.beside(&std::mem::take(&mut shelf), &gap);
                used = 0;
            }
            used += width + gap.width;
            shelf.push(lines);
        }
        self.beside(&shelf, &gap);
    }
}
