//! The statement that a piece of DDL stands in.

use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use crate::catalog::{DeclaredExpr, Name};
use crate::dialect::Dialect;
use crate::source::{Span, Tokens, offsets};

#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub span: &'a Span,
    pub dialect: Dialect,
}

impl Origin<'_> {
    pub fn expression(self, words: Cursor) -> DeclaredExpr {
        let start = words.0.first().and_then(|token| offsets(token.span));
        let end = words.0.last().and_then(|token| offsets(token.span));
        let span = match (start, end) {
            (Some(start), Some(end)) => self.span.file.span(start.start..end.end),
            _ => self.span.clone(),
        };
        DeclaredExpr { tokens: Tokens { span, list: words.0.to_vec() }, dialect: self.dialect }
    }
}

/// The words of an expression that can be columns: those that name no function and no type.
pub fn column_words(words: Cursor) -> impl Iterator<Item = (usize, Name)> {
    (0..words.0.len()).filter_map(move |at| {
        let is_type = at > 0 && (words.token(at - 1) == Some(&Token::DoubleColon) || words.after(at - 1).starts("as"));
        if !matches!(words.token(at), Some(Token::Word(_))) || is_type || words.after(at + 1).at_group() {
            return None;
        }
        Some((at, words.after(at).name()?))
    })
}

impl DeclaredExpr {
    pub(super) fn mentions(&self, column: &Name) -> bool {
        column_words(Cursor(&self.tokens.list)).any(|(_, word)| word == *column)
    }

    pub(super) fn rename(&mut self, old: &Name, new: &Name) {
        let places: Vec<usize> =
            column_words(Cursor(&self.tokens.list)).filter(|(_, word)| word == old).map(|(at, _)| at).collect();
        for at in places {
            self.tokens.list[at].token = Token::make_word(new.as_str(), new.quoted.then_some('"'));
        }
    }
}
