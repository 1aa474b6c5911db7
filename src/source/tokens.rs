//! Tokens placed by byte offset.

use std::ops::Range;
use std::sync::Arc;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{self, Token, TokenWithSpan};

use super::file::{SourceFile, Span};

/// The bytes covered by a span of the syntax tree.
///
/// Our tokens all claim line 1, with their byte offset as the column, so the parser carries offsets for us.
pub fn offsets(span: tokenizer::Span) -> Option<Range<usize>> {
    (span.start.line == 1).then(|| span.start.column as usize - 1..span.end.column as usize - 1)
}

pub(super) fn range_of(token: &TokenWithSpan) -> Range<usize> {
    offsets(token.span).unwrap_or_default()
}

pub(super) fn is_space(token: &TokenWithSpan) -> bool {
    matches!(token.token, Token::Whitespace(_))
}

/// The tokens of one statement, without white space.
#[derive(Clone, Debug)]
pub struct Tokens {
    pub span: Span,
    pub list: Vec<TokenWithSpan>,
}

impl Tokens {
    pub(super) fn new(file: &Arc<SourceFile>, mut list: Vec<TokenWithSpan>) -> Self {
        list.retain(|token| !is_space(token));
        list.shrink_to_fit();
        let bounds = list.first().zip(list.last()).map(|(first, last)| range_of(first).start..range_of(last).end);
        Self { span: file.span(bounds.unwrap_or_default()), list }
    }

    /// Where the text after the nearest of `keywords` before `offset` starts.
    pub fn start_of_clause(&self, offset: usize, keywords: &[Keyword]) -> Option<usize> {
        let end = self.list.partition_point(|token| range_of(token).start < offset);
        let found = self.list[..end].iter().rposition(|token| keywords.contains(&keyword(&token.token)))?;
        self.list.get(found + 1).map(|token| range_of(token).start)
    }

    /// The text of `span` without comments or line breaks.
    pub fn one_line(&self, span: &Span) -> String {
        let first = self.list.partition_point(|token| range_of(token).end <= span.range().start);
        let mut line = String::with_capacity(span.range().len());
        let mut end = span.range().start;
        for range in self.list[first..].iter().map(range_of).take_while(|range| range.start < span.range().end) {
            let text = &span.file.text[range.clone()];
            let spaced = range.start > end && text != ")" && !line.ends_with('(');
            line.extend([if spaced { " " } else { "" }, text]);
            end = range.end;
        }
        line
    }

    /// Whether the word stands somewhere with no parenthesis after it.
    pub fn has_bare_word(&self, wanted: &str) -> bool {
        self.list.iter().enumerate().any(|(index, token)| {
            matches!(&token.token, Token::Word(word) if word.value.eq_ignore_ascii_case(wanted))
                && self.list.get(index + 1).is_none_or(|next| next.token != Token::LParen)
        })
    }

    /// Which `?` of the statement stands at `offset`, from 1.
    pub fn parameter_number(&self, offset: usize) -> usize {
        let before = self.list.iter().take_while(|token| range_of(token).start <= offset);
        before.filter(|token| matches!(&token.token, Token::Placeholder(name) if name == "?")).count()
    }

    /// The token before `span`, as written.
    pub fn word_before(&self, span: &Span) -> &str {
        let end = self.list.partition_point(|token| range_of(token).start < span.range().start);
        self.list[..end].last().map_or("", |token| &self.span.file.text[range_of(token)])
    }

    /// `EXCLUDE ...` in the first window specification after `offset`, which the syntax tree has no place for.
    pub fn frame_exclusion(&self, offset: usize) -> Option<&str> {
        let rest = &self.list[self.list.partition_point(|token| range_of(token).start <= offset)..];
        let mut depth = 0;
        let mut outermost = rest.iter().filter(|token| {
            depth += nesting(&token.token);
            depth == 0
        });
        outermost.find(|token| matches!(keyword(&token.token), Keyword::OVER | Keyword::AS))?;
        let closing = &self.span.file.text[range_of(outermost.next()?)];
        closing.strip_suffix(')').map(str::trim).filter(|words| !words.is_empty())
    }

    /// The nearest `word` at or before `offset`, which places a clause that the syntax tree does not.
    pub fn keyword_before(&self, offset: usize, word: Keyword) -> Option<Span> {
        let end = self.list.partition_point(|token| range_of(token).start <= offset);
        let found = self.list[..end].iter().rev().take(200).find(|token| keyword(&token.token) == word)?;
        Some(self.span.file.span(range_of(found)))
    }
}

pub(super) fn keyword(token: &Token) -> Keyword {
    match token {
        Token::Word(word) if word.quote_style.is_none() => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

/// Whether the token is one of these lower-case words, without quotes.
pub(super) fn is_word(token: &Token, words: &str) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none()
        && words.split(' ').any(|wanted| word.value.eq_ignore_ascii_case(wanted)))
}

/// +1 for a token that opens a group and -1 for one that closes it.
pub(super) fn nesting(token: &Token) -> i32 {
    match (token, keyword(token)) {
        (Token::LParen | Token::LBracket, _) | (_, Keyword::CASE) => 1,
        (Token::RParen | Token::RBracket, _) | (_, Keyword::END) => -1,
        _ => 0,
    }
}
