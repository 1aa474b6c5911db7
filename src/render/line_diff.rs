//! Two texts as a unified diff.

use owo_colors::OwoColorize;

use super::escape::harmless;

pub fn line_diff(old: &str, new: &str, color: bool) -> String {
    let diff = similar::TextDiff::from_lines(old, new).unified_diff().to_string();
    let line = |line: &str| match harmless(line) {
        line if color && line.starts_with('-') => format!("  {}\n", line.red()),
        line if color && line.starts_with('+') => format!("  {}\n", line.green()),
        line => format!("{}\n", format!("  {line}").trim_end()),
    };
    diff.lines().map(line).collect()
}
