//! A view of a statement's tokens without the white space, for looking around in them.

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};

use super::tokens::{is_space, keyword, nesting};

/// A position counts only the tokens that are not white space. An index counts them all.
pub struct Solid<'a> {
    tokens: &'a [TokenWithSpan],
    /// Each position's index and depth. A parenthesis has the depth of what is outside it.
    places: Vec<(usize, i32)>,
}

impl<'a> Solid<'a> {
    pub fn new(tokens: &'a [TokenWithSpan]) -> Self {
        let mut depth = 0;
        let mut places = Vec::with_capacity(tokens.len());
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| !is_space(token)) {
            let change = nesting(&token.token);
            places.push((index, (depth + change.min(0)).max(0)));
            depth = (depth + change).max(0);
        }
        Self { tokens, places }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn index(&self, position: usize) -> usize {
        self.places.get(position).map_or(self.tokens.len(), |&(index, _)| index)
    }

    pub fn depth(&self, position: usize) -> i32 {
        self.places.get(position).map_or(0, |&(_, depth)| depth)
    }

    /// EOF past either end.
    pub fn token(&self, position: usize) -> &'a Token {
        self.tokens.get(self.index(position)).map_or(&Token::EOF, |token| &token.token)
    }

    pub fn word(&self, position: usize) -> K {
        keyword(self.token(position))
    }

    /// The first of `words` outside all parentheses, from `start` on.
    pub fn find_outermost(&self, start: usize, words: &[K]) -> Option<usize> {
        (start..self.len()).find(|&position| self.depth(position) == 0 && words.contains(&self.word(position)))
    }

    /// The position after the parenthesis that closes the one at `open`.
    pub fn after_group(&self, open: usize) -> usize {
        let close = (open + 1..self.len()).find(|&position| self.depth(position) <= self.depth(open));
        close.map_or(self.len(), |close| close + 1)
    }

    /// Whether this is the WITH of a query, and not that of `WITH OFFSET` or `WITH SERDEPROPERTIES (...)`.
    pub fn starts_ctes(&self, position: usize) -> bool {
        if self.word(position) != K::WITH || !matches!(self.token(position + 1), Token::Word(_)) {
            return false;
        }
        let has_columns = *self.token(position + 2) == Token::LParen;
        let after_name = if has_columns { self.after_group(position + 2) } else { position + 2 };
        let has_body = *self.token(after_name + 1) == Token::LParen
            || matches!(self.word(after_name + 1), K::MATERIALIZED | K::NOT);
        self.word(position + 1) == K::RECURSIVE || self.word(after_name) == K::AS && has_body
    }
}

/// Turns tokens into white space, which keeps the others in their places.
pub fn blank(tokens: &mut [TokenWithSpan]) {
    for token in tokens {
        token.token = Token::Whitespace(Whitespace::Space);
    }
}
