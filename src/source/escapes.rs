//! The value of a string with backslashes in it. The tokenizer knows only MySQL's escapes, and not all of those.

use super::parse::ParsedQuery;
use super::tokens::offsets;
use crate::dialect::Escapes;

impl ParsedQuery {
    /// The value of the string written here, if the dialect reads escapes in it.
    pub fn string_at(&self, span: sqlparser::tokenizer::Span) -> Option<String> {
        let escapes = self.dialect.escapes()?;
        let written = self.tokens.span.file.text.get(offsets(span)?)?;
        let quote = written.chars().next().filter(|first| matches!(first, '\'' | '"'))?;
        let is_tripled =
            self.dialect.has_triple_quotes() && written.chars().take_while(|next| *next == quote).count() >= 3;
        let quotes = written.get(..if is_tripled { 3 } else { 1 })?;
        let body = written.strip_prefix(quotes)?.strip_suffix(quotes)?;
        body.contains('\\').then(|| unescape(body, quote, escapes))
    }
}

/// `body` is the text between the quotes.
fn unescape(body: &str, quote: char, escapes: Escapes) -> String {
    let mut value = String::with_capacity(body.len());
    let mut rest = body;
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        if next != '\\' {
            value.push(next);
            if next == quote {
                rest = rest.strip_prefix(quote).unwrap_or(rest);
            }
        } else if let Some((letter, length)) = numbered_letter(rest, escapes) {
            value.push(letter);
            rest = &rest[length..];
        } else if let Some(escaped) = rest.chars().next() {
            if escapes.kept.contains(escaped) {
                value.push('\\');
            }
            value.push(if escapes.controls.contains(escaped) { control(escaped) } else { escaped });
            rest = &rest[escaped.len_utf8()..];
        }
    }
    value
}

/// The letter that a code such as `u00e9` or `101` stands for, and the code's length.
fn numbered_letter(code: &str, escapes: Escapes) -> Option<(char, usize)> {
    let (digits, radix) = match code.chars().next()? {
        'x' if escapes.codes.contains('x') => (1..3, 16),
        'u' if escapes.codes.contains('u') => (1..5, 16),
        'U' if escapes.codes.contains('U') => (1..9, 16),
        '0'..='3' if escapes.codes.contains('0') => (0..3, 8),
        _ => return None,
    };
    let number = u32::from_str_radix(code.get(digits.clone())?, radix).ok()?;
    Some((char::from_u32(number)?, digits.end))
}

fn control(letter: char) -> char {
    match letter {
        '0' => '\0',
        'a' => '\u{7}',
        'b' => '\u{8}',
        't' => '\t',
        'n' => '\n',
        'v' => '\u{b}',
        'f' => '\u{c}',
        'r' => '\r',
        'Z' => '\u{1a}',
        other => other,
    }
}
