//! A report as text, JSON, SQL, Markdown, HTML or DOT. Text, Markdown and HTML lay out one shared document.

mod advice;
mod comparison;
mod diagnostic;
mod diff;
mod document;
mod dot;
mod equivalence;
mod escape;
mod evidence;
mod findings;
mod focus;
mod html;
mod journey;
mod json;
mod label;
mod latex;
mod line_diff;
mod markdown;
mod names;
mod quote;
mod reveal;
mod rule_page;
mod script;
mod stepper;
mod stepper_data;
mod steps;
mod text;
mod totals;
mod trace;
mod tree;
mod view;
mod words;

pub use diagnostic::diagnostic;
pub use document::{Block, Table};
pub use equivalence::Compared;
pub use evidence::rows_table;
pub use json::files as files_json;
pub use line_diff::{diff_line, line_diff};
pub use quote::Quote;
pub use reveal::Reveal;
pub use rule_page::{rule_list, rule_manual, rule_page};
pub use totals::Totals;
pub use trace::numbered_query;
pub use view::{Detail, Format, Lists, Notation, View};
pub use words::counted;

use crate::draw::TextStyle;
use crate::report::{FileAccount, Report};
use crate::source::Diagnostic;

impl View {
    /// One query's part of the output. There are several reports when engines are compared.
    /// `None` if the focus matches nothing in it, and an error if it cannot be written in the format.
    pub fn part(&self, reports: &[Report], titled: bool) -> Result<Option<String>, String> {
        if self.focus.is_set() && self.focus.answers(&reports[0]).is_none() {
            return Ok(None);
        }
        let each = |render: &dyn Fn(&Report) -> Result<String, String>| {
            reports.iter().map(render).collect::<Result<Vec<_>, _>>()
        };
        Ok(Some(match self.format {
            Format::Json => each(&|report| Ok(json::query(report, self)))?.join(",\n"),
            Format::Sql => each(&|report| script::steps(report, self))?.join("\n"),
            Format::Dot => each(&|report| Ok(dot::graph(report, self)))?.concat(),
            Format::Text | Format::Markdown | Format::Html => {
                let span = reports[0].span();
                let title = (titled || self.format == Format::Html)
                    .then(|| Block::Title(format!("{}:{}", span.file.name, span.line())));
                self.lay_out(&title.into_iter().chain(self.blocks(reports)).collect::<Vec<_>>())
            }
        }))
    }

    /// The part that stands for a query that failed. Only a page has one, since it is read away from the terminal.
    pub fn failure(&self, place: &str, message: &str) -> Option<String> {
        let blocks = [Block::Title(format!("{place} (failed)")), Block::Code(message.into())];
        (self.format == Format::Html).then(|| self.lay_out(&blocks))
    }

    pub fn failure_at(&self, problem: &Diagnostic) -> Option<String> {
        let place = format!("{}:{}", problem.span.file.name, problem.span.line());
        self.failure(&place, &diagnostic(problem, &TextStyle::default()))
    }

    /// The part that ends a run over many files, in the formats that people read.
    pub fn totals(&self, totals: &Totals) -> Option<String> {
        let is_document = matches!(self.format, Format::Text | Format::Markdown | Format::Html);
        (is_document && !self.focus.is_set()).then(|| self.lay_out(&totals.blocks()))
    }

    pub fn blocks(&self, reports: &[Report]) -> Vec<Block> {
        match reports {
            [report] if self.focus.is_set() => focus::blocks(report, &self.focus),
            [report] => trace::blocks(report, self),
            _ => comparison::blocks(reports, self),
        }
    }

    pub fn lay_out(&self, blocks: &[Block]) -> String {
        match self.format {
            Format::Markdown => markdown::write(blocks, self.notation),
            Format::Html => html::write(blocks),
            _ => text::write(blocks, &self.style),
        }
    }

    /// What comes before the first part, between two, and after the last.
    pub fn frame(&self, title: &str) -> [String; 3] {
        match self.format {
            Format::Json => ["{\"version\": 1, \"queries\": [\n".into(), ",\n".into(), "\n]}\n".into()],
            Format::Html => [html::head(title), "<hr>\n".into(), html::foot()],
            _ => [String::new(), "\n".into(), String::new()],
        }
    }

    /// What goes after the parts of a run over these files.
    pub fn foot(&self, accounts: &[FileAccount]) -> String {
        match self.format {
            Format::Json => format!("\n], \"files\": {}}}\n", json::files(accounts)),
            _ => self.frame("")[2].clone(),
        }
    }
}
