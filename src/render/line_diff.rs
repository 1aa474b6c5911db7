//! Two texts as a unified diff.

use owo_colors::OwoColorize;

use crate::draw::harmless;

pub fn line_diff(old: &str, new: &str, color: bool) -> String {
    let diff = similar::TextDiff::from_lines(old, new).unified_diff().to_string();
    diff.lines().map(|line| format!("{}\n", format!("  {}", diff_line(line, color)).trim_end())).collect()
}

/// One line of a unified diff. Its tabs are kept, so that the diff still applies.
pub fn diff_line(line: &str, color: bool) -> String {
    match line.split('\t').map(harmless).collect::<Vec<_>>().join("\t") {
        line if color && line.starts_with('-') => line.red().to_string(),
        line if color && line.starts_with('+') => line.green().to_string(),
        line => line,
    }
}
