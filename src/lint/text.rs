//! Findings and their fixes, for a terminal.

use super::finding::Finding;
use crate::draw::{TextStyle, harmless};
use crate::render::{self, Block, Quote, View};
use crate::source::Saved;

pub fn finding_text(finding: &Finding, style: &TextStyle) -> String {
    let span = &finding.span;
    let heading = format!("{}:{}:{}: {}", span.file.name, span.line(), finding.column(), finding.code.name());
    let effect = if finding.is_fixable() { " (--fix does this)" } else { "" };
    let help = ("Fix:".to_owned(), format!("{}{effect}", finding.fix.title));
    let body = vec![
        Block::Quote(Quote::new(vec![span.clone()], &[])),
        Block::Paragraph(finding.message.clone()),
        Block::List(vec![help]),
    ];
    let laid_out = View { style: style.clone(), ..View::default() }.lay_out(&[Block::section(heading, body)]);
    let lines = laid_out.lines().filter(|line| !line.is_empty());
    lines.chain([""]).map(|line| format!("{line}\n")).collect()
}

/// A unified diff of what `--fix` would do.
pub fn diff(name: &str, old: &Saved, new: &Saved, color: bool) -> String {
    let name = harmless(name);
    let changes = similar::TextDiff::from_lines(&old.text, &new.text);
    let text = changes.unified_diff().header(&name, &name).to_string();
    text.lines().map(|line| render::diff_line(line, color) + "\n").collect()
}

/// A fix that `--fix` would not make. Its lines are comments, so that `patch` passes over them.
pub fn suggestion(finding: &Finding, saved: &Saved, color: bool) -> String {
    let span = &finding.span;
    let fix = &finding.fix;
    let heading = format!("{}:{}: {}: {}", span.file.name, span.line(), finding.code.name(), fix.title);
    let mut text = format!("# {}\n", harmless(&heading));
    if let Ok(edited) = saved.edited(&fix.edits) {
        let changes = similar::TextDiff::from_lines(&saved.text, &edited.text);
        let hunks = changes.unified_diff().context_radius(0).missing_newline_hint(false).to_string();
        let changed = hunks.lines().filter(|line| !line.starts_with("@@"));
        text.extend(changed.map(|line| format!("#   {}\n", render::diff_line(line, color))));
    }
    text
}
