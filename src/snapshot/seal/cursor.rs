//! Steps through DDL as format 1 did. It is frozen: see `first_schema`.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::catalog::Name;

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [TokenWithSpan]);

impl<'a> Cursor<'a> {
    pub fn starts(&self, words: &[&str]) -> bool {
        let is = |(token, word): (&TokenWithSpan, &&str)| match &token.token {
            Token::Word(found) => found.quote_style.is_none() && found.value.eq_ignore_ascii_case(word),
            _ => false,
        };
        self.0.len() >= words.len() && self.0.iter().zip(words).all(is)
    }

    pub fn eat(&mut self, words: &[&str]) -> bool {
        let found = self.starts(words);
        if found {
            self.0 = &self.0[words.len()..];
        }
        found
    }

    pub fn at_group(&self) -> bool {
        self.0.first().is_some_and(|token| token.token == Token::LParen)
    }

    /// Moves past one token, or one whole group.
    pub fn step(&mut self) -> Option<()> {
        if self.at_group() {
            return self.group().map(drop);
        }
        self.0 = self.0.get(1..)?;
        Some(())
    }

    pub fn skip_past(&mut self, words: &[&str]) -> bool {
        while !self.eat(words) {
            if self.step().is_none() {
                return false;
            }
        }
        true
    }

    /// Whether the words occur outside parentheses.
    pub fn has(mut self, words: &[&str]) -> bool {
        self.skip_past(words)
    }

    pub fn is_enforced(self) -> bool {
        !self.has(&["not", "enforced"]) && !self.has(&["disable"])
    }

    pub fn group(&mut self) -> Option<Cursor<'a>> {
        let mut depth = 0;
        let close = self.0.iter().position(|token| {
            depth += i32::from(token.token == Token::LParen) - i32::from(token.token == Token::RParen);
            depth == 0
        })?;
        let inside = self.0.get(1..close)?;
        self.0 = &self.0[close + 1..];
        Some(Cursor(inside))
    }

    /// The parts between commas, apart from those in parentheses or in a type such as `map<a, b>`.
    pub fn items(self) -> Vec<Cursor<'a>> {
        let mut parentheses = 0;
        let mut angles = 0;
        let parts = self.0.split(|token| {
            match token.token {
                Token::LParen => parentheses += 1,
                Token::RParen => parentheses -= 1,
                Token::Lt if parentheses == 0 => angles += 1,
                Token::Gt if parentheses == 0 => angles -= 1,
                Token::ShiftRight if parentheses == 0 => angles -= 2,
                _ => {}
            }
            token.token == Token::Comma && parentheses == 0 && angles <= 0
        });
        parts.filter(|part| !part.is_empty()).map(Cursor).collect()
    }

    pub fn name(&mut self) -> Option<Name> {
        let name = match &self.0.first()?.token {
            Token::Word(word) if word.quote_style.is_none() => Name::new(&word.value),
            Token::Word(word) => Name::quoted(&word.value),
            Token::DoubleQuotedString(text) | Token::SingleQuotedString(text) => Name::quoted(text),
            _ => return None,
        };
        self.0 = &self.0[1..];
        Some(name)
    }

    pub fn path(&mut self) -> Option<Vec<Name>> {
        let mut path = Vec::new();
        loop {
            let in_backticks = matches!(&self.0.first()?.token, Token::Word(word) if word.quote_style == Some('`'));
            let name = self.name()?;
            if in_backticks {
                path.extend(name.as_str().split('.').map(Name::quoted))
            } else {
                path.push(name)
            }
            if self.0.first().is_none_or(|next| next.token != Token::Period) {
                return Some(path);
            }
            self.0 = &self.0[1..];
        }
    }

    /// Passes modifiers such as OR REPLACE and TEMPORARY. Returns the kind of object, and whether it is UNIQUE.
    pub fn object_kind(&mut self) -> (Option<&'static str>, bool) {
        let mut unique = false;
        while !self.0.is_empty() && !self.at_group() {
            unique |= self.starts(&["unique"]);
            let kinds = ["table", "view", "index", "function", "procedure", "trigger", "type", "publication", "policy"];
            if let Some(kind) = kinds.into_iter().find(|kind| self.eat(&[kind])) {
                let _ = self.eat(&["if", "not", "exists"]) || self.eat(&["if", "exists"]);
                return (Some(kind), unique);
            }
            self.step();
        }
        (None, false)
    }
}
