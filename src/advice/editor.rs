//! Edits of one statement, which can be made both in its expanded text and in the file that the user wrote.

use std::ops::Range;

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::fix::TextEdit;
use crate::source::{Change, ParsedQuery, Span, offsets};

/// Part of what an edit writes.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// The user's own words from elsewhere in the statement, with any template tags in them.
    Copy(Range<usize>),
}

impl From<&str> for Piece {
    fn from(text: &str) -> Self {
        Piece::Text(text.into())
    }
}

struct Edit {
    range: Range<usize>,
    pieces: Vec<Piece>,
}

/// All offsets are those of the statement's own, expanded, file.
pub struct Editor<'a> {
    pub query: &'a ParsedQuery,
    /// In order.
    edits: Vec<Edit>,
}

pub fn range_of(token: &TokenWithSpan) -> Range<usize> {
    offsets(token.span).unwrap_or_default()
}

pub fn is_word(token: &TokenWithSpan, word: &str) -> bool {
    matches!(&token.token, Token::Word(own) if own.quote_style.is_none() && own.value.eq_ignore_ascii_case(word))
}

impl<'a> Editor<'a> {
    pub fn new(query: &'a ParsedQuery) -> Self {
        Self { query, edits: Vec::new() }
    }

    pub fn text(&self) -> &'a str {
        &self.query.tokens.span.file.text
    }

    /// The range of a span that lies in this statement, and not in a view that it reads.
    pub fn own(&self, span: &Span) -> Option<Range<usize>> {
        self.query.tokens.span.contains(span).then(|| span.range())
    }

    pub fn tokens_from(&self, offset: usize) -> &'a [TokenWithSpan] {
        let list = &self.query.tokens.list;
        &list[list.partition_point(|token| range_of(token).start < offset)..]
    }

    pub fn tokens_before(&self, offset: usize) -> &'a [TokenWithSpan] {
        let list = &self.query.tokens.list;
        &list[..list.partition_point(|token| range_of(token).start < offset)]
    }

    /// The tokens in a range that are in no parentheses of their own.
    pub fn outermost_tokens(&self, range: Range<usize>) -> impl Iterator<Item = &'a TokenWithSpan> {
        let mut depth = 0;
        let inside = self.tokens_from(range.start).iter().take_while(move |token| range_of(token).end <= range.end);
        inside.filter(move |token| {
            depth -= i32::from(matches!(token.token, Token::RParen | Token::RBracket));
            let is_outermost = depth == 0;
            depth += i32::from(matches!(token.token, Token::LParen | Token::LBracket));
            is_outermost
        })
    }

    /// Upper-case keywords in the case in which the user writes them.
    pub fn keywords(&self, words: &str) -> Piece {
        let select = self.query.tokens.list.iter().find(|token| is_word(token, "select"));
        let is_lower = select.is_some_and(|token| self.text()[range_of(token)].starts_with('s'));
        Piece::Text(if is_lower { words.to_lowercase() } else { words.into() })
    }

    pub fn replace(&mut self, range: Range<usize>, pieces: Vec<Piece>) {
        let at = self.edits.partition_point(|edit| (edit.range.start, edit.range.end) <= (range.start, range.end));
        self.edits.insert(at, Edit { range, pieces });
    }

    pub fn insert(&mut self, offset: usize, pieces: Vec<Piece>) {
        self.replace(offset..offset, pieces);
    }

    /// The edits of the expanded text. `None` if two of them overlap.
    pub fn changes(&self) -> Option<Vec<Change>> {
        if self.edits.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
            return None;
        }
        let change = |edit: &Edit| {
            let text = edit.pieces.iter().map(|piece| match piece {
                Piece::Text(text) => text.as_str(),
                Piece::Copy(range) => &self.text()[range.clone()],
            });
            Change { range: edit.range.clone(), text: text.collect() }
        };
        Some(self.edits.iter().map(change).collect())
    }

    /// The edits of the user's file. `None` if they would rewrite what a template prints, or reach across one of its
    /// branches or loops.
    pub fn written_edits(&self) -> Option<Vec<TextEdit>> {
        let written = &self.query.tokens.span.file.written().text;
        let mut edits: Vec<TextEdit> = Vec::new();
        let mut touched: Vec<Range<usize>> = Vec::new();
        let mut tags_lost = 0;
        let tags = |text: &str| text.matches("{{").count() as isize;
        for edit in &self.edits {
            let range = self.written_range(edit.range.clone())?;
            tags_lost += tags(written.get(range.clone())?);
            let mut text = String::new();
            for piece in &edit.pieces {
                match piece {
                    Piece::Text(own) => text.push_str(own),
                    Piece::Copy(copied) => {
                        let copied = self.written_range(copied.clone())?;
                        text.push_str(written.get(copied.clone())?);
                        touched.push(copied);
                    }
                }
            }
            tags_lost -= tags(&text);
            touched.push(range.clone());
            // Edits that touch become one, so that no reader has to know which comes first.
            match edits.last_mut() {
                Some(last) if last.range.end == range.start => {
                    last.range.end = range.end;
                    last.text += &text;
                }
                _ => edits.push(TextEdit { range, text }),
            }
        }
        let start = touched.iter().map(|range| range.start).min()?;
        let end = touched.iter().map(|range| range.end).max()?;
        let is_in_order = edits.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start);
        (is_in_order && tags_lost <= 0 && !has_block_tag(&written[start..end])).then_some(edits)
    }

    /// A range may hold whole tags, but must start and end beside text that the user wrote.
    fn written_range(&self, range: Range<usize>) -> Option<Range<usize>> {
        let file = &self.query.tokens.span.file;
        let start_of_next = |offset: usize| {
            let length = file.text[offset..].chars().next()?.len_utf8();
            Some(file.span(offset..offset + length).written_range()?.start)
        };
        let end_of_previous = |offset: usize| {
            let length = file.text[..offset].chars().next_back()?.len_utf8();
            Some(file.span(offset - length..offset).written_range()?.end)
        };
        let end = end_of_previous(range.end).or_else(|| start_of_next(range.end))?;
        if range.is_empty() {
            return Some(end..end);
        }
        let start = start_of_next(range.start).or_else(|| end_of_previous(range.start))?;
        (start <= end).then_some(start..end)
    }
}

fn has_block_tag(text: &str) -> bool {
    text.contains("{%") && text.contains("%}")
}
