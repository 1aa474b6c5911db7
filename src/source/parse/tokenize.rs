//! Text to tokens that carry byte offsets.

use std::ops::Range;
use std::sync::Arc;

use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer, TokenizerError};

use super::grammar::Grammar;
use crate::dialect::Dialect;
use crate::source::tokens::{is_space, range_of};
use crate::source::{Diagnostic, SourceFile};

/// What is done with the spaces and tabs at the start of each line.
#[derive(Clone, Copy)]
enum Indent {
    Dropped,
    Kept,
}

impl Indent {
    fn applied_to(self, line: &str) -> &str {
        match self {
            Self::Dropped => &line[line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..],
            Self::Kept => line,
        }
    }
}

/// Tokenizes `code[range]`.
pub fn tokenize(
    file: &Arc<SourceFile>,
    code: &str,
    mut range: Range<usize>,
    dialect: Dialect,
) -> Result<Vec<TokenWithSpan>, Diagnostic> {
    let mut tokens = Vec::new();
    loop {
        let (placed, failure) = tokens_until_failure(code, range.clone(), dialect);
        if tokens.is_empty() {
            tokens = placed
        } else {
            tokens.extend(placed)
        }
        let Some((offset, message)) = failure else { break };
        // The tokenizer takes the dot of `items[0]._id` for the start of a number.
        if !code[offset..].starts_with("._") {
            return Err(Diagnostic::error(file.span(offset..offset + 1), format!("syntax error: {message}")));
        }
        tokens.push(TokenWithSpan { token: Token::Period, span: placed_at(offset..offset + 1) });
        range.start = offset + 1;
    }
    tokens.dedup_by(|next, last| is_space(next) && is_space(last));
    if dialect.has_backslash_escapes() && !dialect.grammar().supports_string_literal_backslash_escape() {
        restore_backslashes(&mut tokens, code);
    }
    Ok(tokens)
}

/// Stored seals digest tokens, so their strings stay as the dialect's plain grammar gives them.
/// `ParsedQuery::string_at` gives the true value.
fn restore_backslashes(tokens: &mut [TokenWithSpan], code: &str) {
    for token in tokens {
        let written = &code[range_of(token)];
        if let Token::SingleQuotedString(value) | Token::DoubleQuotedString(value) = &mut token.token
            && written.contains('\\')
        {
            let quote = &written[..1];
            *value = written[1..written.len() - 1].replace(&quote.repeat(2), quote);
        }
    }
}

/// The tokens that could be read, and the offset and cause of any failure.
fn tokens_until_failure(
    code: &str,
    range: Range<usize>,
    dialect: Dialect,
) -> (Vec<TokenWithSpan>, Option<(usize, String)>) {
    let text = &code[range.clone()];
    // Each space is a token, so indentation is dropped first, unless it turns out to be inside a string.
    let spans_lines = |token: &TokenWithSpan| token.span.start.line < token.span.end.line && !is_space(token);
    let mut indent = Indent::Dropped;
    let (mut tokens, mut failure) = raw_tokens(indent, text, dialect);
    if tokens.iter().any(spans_lines) {
        indent = Indent::Kept;
        (tokens, failure) = raw_tokens(indent, text, dialect);
    }
    let mut cursor = Cursor {
        rest: indent.applied_to(text),
        location: Location::new(1, 1),
        end: range.end,
        indent,
        is_ascii: text.is_ascii(),
    };
    for token in &mut tokens {
        token.span = placed_at(cursor.advance_to(token.span.start)..cursor.advance_to(token.span.end));
    }
    (tokens, failure.map(|failure| (cursor.advance_to(failure.location), failure.message)))
}

fn raw_tokens(indent: Indent, text: &str, dialect: Dialect) -> (Vec<TokenWithSpan>, Option<TokenizerError>) {
    let mut lines = String::with_capacity(text.len());
    lines.extend(text.split_inclusive('\n').map(|line| indent.applied_to(line)));
    let mut tokens = Vec::with_capacity(lines.len() / 2);
    let failure = Tokenizer::new(&Grammar::of(dialect), &lines).tokenize_with_location_into_buf(&mut tokens).err();
    (tokens, failure)
}

fn placed_at(range: Range<usize>) -> Span {
    Span::new(Location::new(1, range.start as u64 + 1), Location::new(1, range.end as u64 + 1))
}

/// Turns the tokenizer's lines and columns into offsets, going forward only.
struct Cursor<'a> {
    rest: &'a str,
    location: Location,
    /// The offset at which `rest` ends.
    end: usize,
    indent: Indent,
    is_ascii: bool,
}

impl Cursor<'_> {
    #[inline]
    fn advance_to(&mut self, location: Location) -> usize {
        while self.location.line < location.line {
            self.rest = self.rest.split_once('\n').map_or("", |(_, next)| self.indent.applied_to(next));
            self.location = Location::new(self.location.line + 1, 1);
        }
        if self.location < location {
            let columns = (location.column - self.location.column) as usize;
            let bytes = if self.is_ascii { columns } else { self.rest.chars().take(columns).map(char::len_utf8).sum() };
            self.rest = self.rest.get(bytes..).unwrap_or_default();
            self.location = location;
        }
        self.end - self.rest.len()
    }
}
