//! Finds a template's tags without parsing them, and respells those that minijinja does not know.

use std::ops::Range;

/// The places of the `{{ }}`, `{% %}` and `{# #}` in a template, but for those in a `raw` block.
pub fn tags(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut from = 0;
    let mut is_raw = false;
    while let Some(distance) = text[from..].find('{') {
        let start = from + distance;
        let rest = &text[start..];
        let length = match rest.as_bytes().get(1) {
            _ if is_raw && first_word(rest) != "endraw" => None,
            Some(b'#') => Some(rest[2..].find("#}").map_or(rest.len(), |at| at + 4)),
            Some(b'%') => Some(code_length(rest, b"%}")),
            Some(b'{') => Some(code_length(rest, b"}}")),
            _ => None,
        };
        from = start + length.unwrap_or(1);
        if length.is_some() {
            is_raw = first_word(rest) == "raw";
            found.push(start..from);
        }
    }
    found
}

/// A tag's bytes that lie outside its strings, with their offsets.
fn code_bytes(tag: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quote = None;
    let mut is_escaped = false;
    tag.bytes().enumerate().skip(2).filter(move |&(_, byte)| {
        let was_quoted = quote.is_some();
        match (quote, byte) {
            _ if is_escaped => is_escaped = false,
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) if open == byte => quote = None,
            (None, b'\'' | b'"') => quote = Some(byte),
            _ => {}
        }
        !was_quoted
    })
}

fn code_length(text: &str, closer: &[u8]) -> usize {
    let mut open_braces = 0;
    for (at, byte) in code_bytes(text) {
        match byte {
            _ if open_braces <= 0 && text.as_bytes()[at..].starts_with(closer) => return at + closer.len(),
            b'{' => open_braces += 1,
            b'}' => open_braces -= 1,
            _ => {}
        }
    }
    text.len()
}

/// A tag without its delimiters.
pub fn inside(tag: &str) -> &str {
    tag.get(2..tag.len().saturating_sub(2)).unwrap_or_default().trim_matches(['-', '+']).trim()
}

fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// The keyword of the `{% %}` with which the text starts.
fn first_word(text: &str) -> &str {
    text.strip_prefix("{%").map_or("", |code| leading_name(code.trim_start_matches(['-', '+']).trim_start()))
}

/// The name and place of each macro that a file defines outside any other.
pub fn macro_definitions(text: &str) -> Vec<(&str, Range<usize>)> {
    let mut definitions = Vec::new();
    let mut open: Vec<Range<usize>> = Vec::new();
    let name_in = |tag: Range<usize>| leading_name(inside(&text[tag]).trim_start_matches("macro").trim_start());
    for tag in tags(text) {
        match first_word(&text[tag.clone()]) {
            "macro" => open.push(tag),
            "endmacro" => {
                if let Some(opening) = open.pop()
                    && open.is_empty()
                {
                    definitions.push((name_in(opening.clone()), opening.start..tag.end));
                }
            }
            _ => {}
        }
    }
    // One that is never closed is still found, so that a call of it is told what is wrong.
    if let Some(opening) = open.first() {
        definitions.push((name_in(opening.clone()), opening.start..text.len()));
    }
    definitions
}

/// The template as minijinja can parse it. Every byte keeps its offset, and every line its number.
pub fn respelled(text: &str, tags: &[Range<usize>]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in tags {
        let tag = &text[range.clone()];
        let is_closed_code = tag.len() >= 4 && !tag.starts_with("{#") && (tag.ends_with("%}") || tag.ends_with("}}"));
        if is_closed_code {
            respell(tag, &mut bytes[range.clone()]);
        }
    }
    String::from_utf8(bytes).expect("only whole characters were replaced")
}

fn respell(tag: &str, bytes: &mut [u8]) {
    let word = first_word(tag);
    let word_start = tag.find(word).unwrap_or(0);
    let closer = tag.len() - 2;
    let mut replace_code = |code: &str| {
        let end = closer - usize::from(tag[..closer].ends_with('-'));
        for byte in bytes[word_start..end].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
        bytes[word_start..word_start + code.len()].copy_from_slice(code.as_bytes());
    };
    match word {
        // These only wrap a query.
        "snapshot" | "test" => return replace_code("if 1"),
        // These give no text where they stand.
        "materialization" | "docs" => return replace_code("if 0"),
        "endsnapshot" | "endtest" | "endmaterialization" | "enddocs" => return replace_code("endif"),
        // Jinja takes any expression here, and minijinja only a call.
        "do" => {
            bytes[1] = b'{';
            bytes[word_start..word_start + word.len()].fill(b' ');
            bytes[closer] = b'}';
        }
        _ => {}
    }
    let mut previous = b'(';
    for (at, byte) in code_bytes(tag).take_while(|&(at, _)| at < closer) {
        let is_unary_plus = byte == b'+' && at > 2 && b"([{,:=<>+-*/%~".contains(&previous);
        // As in Python, a colon may end the head of a block.
        let is_last_colon = byte == b':' && tag[at + 1..closer].trim_end_matches('-').trim().is_empty();
        if is_unary_plus || is_last_colon {
            bytes[at] = b' ';
        }
        if !byte.is_ascii_whitespace() {
            previous = byte;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_ends_outside_its_strings_and_braces() {
        let text = r#"a {{ f('}}', {'k': {'j': "\"}}"}}) }} b {# it's {{ #} {% raw %}{{ ' {% endraw %}"#;
        let found: Vec<&str> = tags(text).into_iter().map(|tag| &text[tag]).collect();
        assert_eq!(found, [r#"{{ f('}}', {'k': {'j': "\"}}"}}) }}"#, "{# it's {{ #}", "{% raw %}", "{% endraw %}"]);
    }

    #[test]
    fn nested_and_commented_macros_are_not_definitions() {
        let text =
            "{# {% macro old() %} #}{%- macro a(x) -%}{% macro b() %}{% endmacro %}{% endmacro %}{% macro c() %}";
        let names: Vec<&str> = macro_definitions(text).into_iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["a", "c"]);
    }

    #[test]
    fn respelling_keeps_offsets() {
        let text = "{% snapshot é -%}{% do x %}{{ f(+1, 2 + 3, '(+') }}{% if a: %}";
        assert_eq!(respelled(text, &tags(text)), "{% if 1        -%}{{    x }}{{ f( 1, 2 + 3, '(+') }}{% if a  %}");
    }
}
