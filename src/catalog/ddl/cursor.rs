//! A place in a statement's tokens, which moves over words and whole groups.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::catalog::Name;

/// After these words, `<` opens a list of types.
const GENERIC_TYPES: [&str; 7] = ["array", "map", "struct", "row", "range", "multiset", "uniontype"];

/// Each `phrase` is lower-case words with single spaces, and matches only words that have no quotes.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [TokenWithSpan]);

impl<'a> Cursor<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn token(self, ahead: usize) -> Option<&'a Token> {
        self.0.get(ahead).map(|token| &token.token)
    }

    /// The cursor after so many tokens.
    pub fn after(self, count: usize) -> Cursor<'a> {
        Cursor(self.0.get(count..).unwrap_or_default())
    }

    /// What lies between here and `later`, a cursor that has moved on from this one.
    pub fn until(self, later: Cursor) -> Cursor<'a> {
        Cursor(&self.0[..self.0.len() - later.0.len()])
    }

    pub fn starts(self, phrase: &str) -> bool {
        let Some(word) = self.bare_word() else { return false };
        match phrase.as_bytes().split_at_checked(word.len()) {
            Some((first, [])) => first.eq_ignore_ascii_case(word.as_bytes()),
            Some((first, [b' ', ..])) => {
                first.eq_ignore_ascii_case(word.as_bytes()) && self.after(1).starts(&phrase[word.len() + 1..])
            }
            _ => false,
        }
    }

    fn bare_word(self) -> Option<&'a str> {
        match self.token(0)? {
            Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
            _ => None,
        }
    }

    pub fn starts_any(self, phrases: &[&str]) -> bool {
        self.bare_word().is_some() && phrases.iter().any(|phrase| self.starts(phrase))
    }

    pub fn eat(&mut self, phrase: &str) -> bool {
        let found = self.starts(phrase);
        if found {
            *self = self.after(phrase.split(' ').count());
        }
        found
    }

    pub fn eat_any(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.eat(phrase))
    }

    pub fn eat_token(&mut self, token: &Token) -> bool {
        let found = self.token(0) == Some(token);
        if found {
            *self = self.after(1);
        }
        found
    }

    pub fn at_group(self) -> bool {
        self.token(0) == Some(&Token::LParen)
    }

    /// Moves past one token, or all of `(...)`, `[...]`, `{...}` or `map<...>`.
    pub fn step(&mut self) {
        let length = if matches!(self.token(1), Some(Token::Lt)) && self.starts_any(&GENERIC_TYPES) {
            self.after(1).balanced_length(angle_depth).map_or(1, |length| length + 1)
        } else {
            self.balanced_length(bracket_depth).unwrap_or(self.0.len())
        };
        *self = self.after(length);
    }

    fn balanced_length(self, depth_of: fn(&Token) -> i32) -> Option<usize> {
        let mut depth = 0;
        let last = self.0.iter().position(|token| {
            depth += depth_of(&token.token);
            depth <= 0
        });
        last.map(|last| last + 1)
    }

    /// The cursor at each word or group from here on.
    pub fn places(mut self) -> impl Iterator<Item = Cursor<'a>> {
        std::iter::from_fn(move || {
            let here = self;
            self.step();
            (!here.is_empty()).then_some(here)
        })
    }

    /// What follows the first occurrence of `phrase` outside any group.
    pub fn past(self, phrase: &str) -> Option<Cursor<'a>> {
        let mut found = self.places().find(|place| place.starts(phrase))?;
        found.eat(phrase);
        Some(found)
    }

    pub fn has(self, phrase: &str) -> bool {
        self.past(phrase).is_some()
    }

    pub fn has_any(self, phrases: &[&str]) -> bool {
        self.places().any(|place| place.starts_any(phrases))
    }

    /// What comes before the first of these phrases outside any group.
    pub fn before_any(self, phrases: &[&str]) -> Cursor<'a> {
        self.places().find(|place| place.starts_any(phrases)).map_or(self, |found| self.until(found))
    }

    /// Moves past the parentheses that start here, and returns what is inside them.
    pub fn group(&mut self) -> Option<Cursor<'a>> {
        if !self.at_group() {
            return None;
        }
        let length = self.balanced_length(bracket_depth)?;
        let inside = Cursor(&self.0[1..length - 1]);
        *self = self.after(length);
        Some(inside)
    }

    /// Moves past the next parentheses, and returns what is inside them.
    pub fn next_group(&mut self) -> Option<Cursor<'a>> {
        *self = self.places().find(|place| place.at_group())?;
        self.group()
    }

    /// Moves past the `(10)` of MySQL's `KEY (name(10))`.
    pub fn skip_prefix_length(&mut self) {
        if let (Some(Token::LParen), Some(Token::Number(..)), Some(Token::RParen)) =
            (self.token(0), self.token(1), self.token(2))
        {
            *self = self.after(3);
        }
    }

    /// The parts between commas outside any group.
    pub fn items(self) -> Vec<Cursor<'a>> {
        let mut items = Vec::new();
        let mut start = self;
        for comma in self.places().filter(|place| place.token(0) == Some(&Token::Comma)) {
            items.push(start.until(comma));
            start = comma.after(1);
        }
        items.push(start);
        items.retain(|item| !item.is_empty());
        items
    }

    pub fn name(&mut self) -> Option<Name> {
        let name = match self.token(0)? {
            Token::Word(word) if word.quote_style.is_none() => Name::new(&word.value),
            Token::Word(word) => Name::quoted(&word.value),
            Token::DoubleQuotedString(text) | Token::SingleQuotedString(text) => Name::quoted(text),
            _ => return None,
        };
        *self = self.after(1);
        Some(name)
    }

    /// The first name of each item.
    pub fn names(self) -> Vec<Name> {
        self.items().into_iter().filter_map(|mut item| item.name()).collect()
    }

    pub fn path(&mut self) -> Option<Vec<Name>> {
        let mut path = Vec::new();
        loop {
            let in_backticks = matches!(self.token(0)?, Token::Word(word) if word.quote_style == Some('`'));
            let name = self.dashed_name()?;
            if in_backticks {
                path.extend(name.as_str().split('.').map(Name::quoted));
            } else {
                path.push(name);
            }
            if !self.eat_token(&Token::Period) && !self.follows_number_with_period(&mut path) {
                return Some(path);
            }
            // T-SQL's `database..table` leaves out the default schema.
            if self.eat_token(&Token::Period) {
                path.push(Name::new("dbo"));
            }
        }
    }

    /// A name, or a BigQuery project such as `my-project-1`.
    fn dashed_name(&mut self) -> Option<Name> {
        let mut name = self.name()?;
        while let (Some(Token::Minus), Some(part @ (Token::Word(_) | Token::Number(..)))) =
            (self.token(0), self.token(1))
        {
            name = Name::new(&format!("{}-{part}", name.as_str()));
            *self = self.after(2);
        }
        Some(name)
    }

    /// In `project-1.dataset` the period is read as part of the number. This takes it off the name.
    fn follows_number_with_period(self, path: &mut [Name]) -> bool {
        let Some(last) = path.last_mut().filter(|name| !name.quoted) else { return false };
        let Some(project) = last.as_str().strip_suffix('.').map(Name::new) else { return false };
        *last = project;
        true
    }

    /// The value of `name = value` here or in any group from here on.
    pub fn option(self, name: &str) -> Option<Cursor<'a>> {
        let mut places = (0..self.0.len()).map(|ahead| self.after(ahead));
        places.find(|place| place.starts(name) && place.token(1) == Some(&Token::Eq)).map(|place| place.after(2))
    }
}

fn bracket_depth(token: &Token) -> i32 {
    match token {
        Token::LParen | Token::LBracket | Token::LBrace => 1,
        Token::RParen | Token::RBracket | Token::RBrace => -1,
        _ => 0,
    }
}

fn angle_depth(token: &Token) -> i32 {
    match token {
        Token::Lt => 1,
        Token::Gt => -1,
        Token::ShiftRight => -2,
        Token::CustomBinaryOperator(symbols) => -(symbols.matches('>').count() as i32),
        _ => 0,
    }
}
