//! Templates: dbt's Jinja, `${name}` as Hive and shells write it, and Python's `{name}`.
//!
//! Two ranges of private-use characters travel through the expansion. One says which line of the user's file the
//! next text came from, and the other stands for a value that we do not know.

mod jinja;
mod unknown;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Choice, Diagnostic, ReadOptions, SourceFile};
use unknown::Unknowns;

const FIRST_LINE_MARK: u32 = 0xF_0000;
const FIRST_UNKNOWN_MARK: u32 = 0x10_0000;
/// An expansion may not be longer than this.
const MOST_BYTES: usize = 8 << 20;

pub struct Expansion {
    pub file: SourceFile,
    pub choices: Vec<Choice>,
}

/// `None` if the file is not a template.
pub fn expand(file: &Arc<SourceFile>, options: &ReadOptions) -> Result<Option<Expansion>, Diagnostic> {
    let unknowns = Unknowns::default();
    let mut choices = Vec::new();
    let rendered = match jinja::render(file, options, &unknowns, &mut choices)? {
        Some(rendered) => rendered,
        None if file.text.contains("${") => with_line_marks(&file.text, 1),
        None if is_format_string(&file.text) => with_dollars(&with_line_marks(&file.text, 1)),
        None => return Ok(None),
    };
    let too_long = || Diagnostic::error(file.span(0..0), "the template expands to more than 8 MiB, which is the limit");
    let substituted = substitute(&rendered, options, &unknowns).ok_or_else(too_long)?;
    let dialect = options.dialect.unwrap_or_else(|| super::Dialect::detect(&file.text));
    let (mut text, mut lines) = (String::new(), vec![(0, 1)]);
    for c in unknowns.spell(&substituted, dialect, &mut choices).chars() {
        match line_of(c) {
            Some(line) => lines.push((text.len(), line)),
            None => text.push(c),
        }
    }
    let choices = choices.into_iter().map(|text| Choice { text, at: None }).collect();
    Ok(Some(Expansion { file: file.expanded(text, lines), choices }))
}

/// Whether the text goes on with `name}`.
fn closes_field(after_brace: &str) -> bool {
    after_brace.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && after_brace.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with('}')
}

/// Outside strings and comments, `{name}` is SQL in no dialect.
fn is_format_string(text: &str) -> bool {
    text.contains('{') && super::split::code_outline(text).split('{').skip(1).any(closes_field)
}

/// Writes each `{name}`, and MyBatis's `#{name}`, as `${name}`.
fn with_dollars(text: &str) -> String {
    let mut pieces = text.split('{');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |mut text, piece| {
        if closes_field(piece) {
            text.truncate(text.strip_suffix('#').unwrap_or(&text).len());
            text.push('$');
        }
        text + "{" + piece
    })
}

fn line_mark(line: u32) -> char {
    char::from_u32(FIRST_LINE_MARK + line.min(0xFFFD)).expect("these are private-use characters")
}

fn line_of(c: char) -> Option<u32> {
    (FIRST_LINE_MARK..FIRST_UNKNOWN_MARK).contains(&u32::from(c)).then(|| u32::from(c) - FIRST_LINE_MARK)
}

/// Marks each line's first visible character, which leaves Jinja's whitespace control free to work.
fn with_line_marks(text: &str, first_line: u32) -> String {
    let mut marked = String::with_capacity(text.len());
    for (line, number) in text.split_inclusive('\n').zip(first_line..) {
        let visible = line.trim_start();
        marked += &line[..line.len() - visible.len()];
        marked.extend((!visible.is_empty()).then(|| line_mark(number)));
        marked.extend(visible.chars().map(|c| if u32::from(c) >= FIRST_LINE_MARK { '\u{fffd}' } else { c }));
    }
    marked
}

fn without_namespace(name: &str) -> &str {
    name.trim().strip_prefix("hivevar:").or(name.trim().strip_prefix("hiveconf:")).unwrap_or(name.trim())
}

/// Replaces `${name}` with its value from `--var`, or else from an earlier SET.
fn substitute(text: &str, options: &ReadOptions, unknowns: &Unknowns) -> Option<String> {
    let (mut result, mut set) = (String::new(), BTreeMap::<String, String>::new());
    for line in text.split_inclusive('\n') {
        let (start, mut rest) = (result.len(), line);
        while let Some((before, (name, after))) =
            rest.split_once("${").and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
        {
            let bare = without_namespace(name);
            result += before;
            match options.variables.get(name).or(options.variables.get(bare)).or(set.get(bare)) {
                Some(value) => result += value,
                None if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_:.- ".contains(c)) => {
                    result.push(unknowns.mark(bare))
                }
                None => result.extend(["${", name, "}"]),
            }
            rest = (result.len() <= MOST_BYTES).then_some(after)?;
        }
        result += rest;
        for statement in result[start..].split(';') {
            let statement = statement.trim_start_matches(|c: char| c.is_whitespace() || line_of(c).is_some());
            let assignment = statement.split_at_checked(4).filter(|(word, _)| word.eq_ignore_ascii_case("set "));
            if let Some((name, value)) = assignment.and_then(|(_, assignment)| assignment.split_once('=')) {
                set.insert(without_namespace(name).to_owned(), value.trim().to_owned());
            }
        }
    }
    Some(result)
}
