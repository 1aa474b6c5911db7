//! `${name}` as Hive and shells write it, and Python's `{name}`.

use std::collections::BTreeMap;

use super::marks::{Lack, Marks};
use crate::source::bare_code::bare_code;
use crate::source::origin::TracedText;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Dollar,
    /// `{name}` and MyBatis's `#{name}`, as well as `${name}`.
    Format,
}

impl Style {
    pub fn of(text: &str) -> Option<Style> {
        // Outside strings and comments, `{name}` is SQL in no dialect.
        let has_format_field = || text.contains('{') && bare_code(text).split('{').skip(1).any(closes_field);
        if text.contains("${") {
            Some(Style::Dollar)
        } else if has_format_field() {
            Some(Style::Format)
        } else {
            None
        }
    }
}

/// Whether the text goes on with `name}`.
fn closes_field(after_brace: &str) -> bool {
    after_brace.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && after_brace.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with('}')
}

fn without_namespace(name: &str) -> &str {
    let name = name.trim();
    name.strip_prefix("hivevar:").or(name.strip_prefix("hiveconf:")).unwrap_or(name)
}

struct Field<'a> {
    start: usize,
    end: usize,
    name: &'a str,
}

fn fields(line: &str, style: Style) -> Vec<Field<'_>> {
    let mut found = Vec::new();
    for (brace, _) in line.match_indices('{') {
        let (before, after) = (&line[..brace], &line[brace + 1..]);
        let is_field = before.ends_with('$') || style == Style::Format && closes_field(after);
        let Some(length) = after.find(['{', '}']).filter(|&at| is_field && after[at..].starts_with('}')) else {
            continue;
        };
        let start = brace - usize::from(before.ends_with(['$', '#']));
        found.push(Field { start, end: brace + length + 2, name: &after[..length] });
    }
    found
}

/// Replaces each field with its value from `--var`, or else from an earlier SET. `None` if the result is too long.
pub fn substitute(
    input: &TracedText,
    style: Style,
    variables: &BTreeMap<String, String>,
    marks: &mut Marks,
    most_bytes: usize,
) -> Option<TracedText> {
    let mut output = TracedText::default();
    let mut assigned = BTreeMap::new();
    let mut line_start = 0;
    for line in input.text.split_inclusive('\n') {
        let output_start = output.text.len();
        let mut copied_until = line_start;
        for Field { start, end, name } in fields(line, style) {
            let bare = without_namespace(name);
            let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_:.- ".contains(c));
            let value = match variables.get(name).or(variables.get(bare)).or(assigned.get(bare)) {
                Some(value) => value.clone(),
                None if is_name => marks.unknown(bare, Lack::Variable, None).mark.to_string(),
                None => continue,
            };
            output.push_from(input, copied_until..line_start + start);
            copied_until = line_start + end;
            output.push_instead(&value, input, line_start + start..copied_until);
            if output.text.len() > most_bytes {
                return None;
            }
        }
        line_start += line.len();
        output.push_from(input, copied_until..line_start);
        assigned.extend(output.text[output_start..].split(';').filter_map(assignment));
    }
    Some(output)
}

/// The name and value in `SET name = value`.
fn assignment(statement: &str) -> Option<(String, String)> {
    let (keyword, rest) = statement.trim_start().split_at_checked("set ".len())?;
    if !keyword.eq_ignore_ascii_case("set ") {
        return None;
    }
    let (name, value) = rest.split_once('=')?;
    Some((without_namespace(name).to_owned(), value.trim().to_owned()))
}
