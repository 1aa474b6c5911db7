//! Syntax of one vendor or another that no grammar of the parser reads, respelled so that one does.
//! It is tried only on a statement that every grammar has rejected.

use std::ops::Range;

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Span, Token, TokenWithSpan, Word};

use crate::source::tokens::{is_space, is_word, keyword, nesting};

/// Tokens from the current one on, and what to put in their place.
type Respelling = (usize, Vec<Token>);

/// Whether anything was respelled. White space is dropped.
pub fn respell(tokens: &mut Vec<TokenWithSpan>) -> bool {
    let old: Vec<TokenWithSpan> = tokens.drain(..).filter(|one| !is_space(one)).collect();
    let mut at = 0;
    let mut changed = false;
    while let Some(current) = old.get(at) {
        let place = Place { tokens: &old, at };
        let Some((length, new)) = place.operator().or_else(|| place.operand()).or_else(|| place.clause()) else {
            tokens.push(current.clone());
            at += 1;
            continue;
        };
        // The first new token stands for all the text that is replaced.
        let end = old[(at + length).min(old.len()) - 1].span.end;
        let spans = std::iter::once(Span::new(current.span.start, end)).chain(std::iter::repeat(Span::new(end, end)));
        tokens.extend(new.into_iter().zip(spans).map(|(token, span)| TokenWithSpan { token, span }));
        at += length;
        changed = true;
    }
    changed
}

fn keywords(words: &str) -> Vec<Token> {
    words.split(' ').map(Token::make_keyword).collect()
}

fn name(text: String) -> Token {
    Token::Word(Word { value: text, quote_style: None, keyword: K::NoKeyword })
}

/// Such as `HOUR_MINUTE`.
fn is_compound_unit(word: &str) -> bool {
    word.split_once('_')
        .is_some_and(|(first, _)| ["year", "day", "hour", "minute", "second"].contains(&&*first.to_lowercase()))
}

struct Place<'a> {
    tokens: &'a [TokenWithSpan],
    at: usize,
}

impl Place<'_> {
    fn token(&self, offset: isize) -> &Token {
        self.at.checked_add_signed(offset).and_then(|at| self.tokens.get(at)).map_or(&Token::EOF, |one| &one.token)
    }

    /// Whether the token is one of these words, unquoted.
    fn is(&self, offset: isize, words: &str) -> bool {
        is_word(self.token(offset), words)
    }

    fn ends_item(&self, offset: isize) -> bool {
        *self.token(offset) == Token::Comma || self.is(offset, "from")
    }

    fn touches_next(&self) -> bool {
        self.tokens.get(self.at + 1).is_some_and(|next| next.span.start == self.tokens[self.at].span.end)
    }

    fn follows_operand(&self) -> bool {
        match self.token(-1) {
            Token::Word(_) => {
                !self.is(-1, "select where and or not on by when then else in like between limit offset as")
            }
            Token::RParen | Token::RBracket | Token::Number(..) | Token::SingleQuotedString(_) => true,
            _ => false,
        }
    }

    /// The number of tokens before the first that ends this group, or that `ends` accepts at this depth.
    fn length_until(&self, ends: impl Fn(&Token) -> bool) -> usize {
        let mut depth = 0;
        let rest = self.tokens.get(self.at..).unwrap_or_default();
        let is_end = |(offset, one): (usize, &TokenWithSpan)| {
            let is_level = depth == 0 && offset > 0;
            depth += nesting(&one.token);
            depth < 0 || is_level && ends(&one.token)
        };
        rest.iter().enumerate().position(is_end).unwrap_or(rest.len())
    }

    fn copied(&self, range: Range<usize>) -> impl Iterator<Item = Token> {
        self.tokens[self.at + range.start..self.at + range.end].iter().map(|one| one.token.clone())
    }

    fn operator(&self) -> Option<Respelling> {
        if !self.follows_operand() {
            return None;
        }
        let not = isize::from(self.is(1, "not"));
        Some(match self.token(0) {
            Token::Gt if *self.token(1) == Token::Eq => (2, vec![Token::GtEq]),
            Token::Lt if *self.token(1) == Token::Eq => (2, vec![Token::LtEq]),
            Token::Lt if *self.token(1) == Token::Gt => (2, vec![Token::Neq]),
            Token::ExclamationMark if *self.token(1) == Token::Eq => (2, vec![Token::Neq]),
            _ if self.is(0, "mod") && !matches!(self.token(1), Token::LParen | Token::Comma) && !self.is(1, "from") => {
                (1, vec![Token::Mod])
            }
            Token::ShiftLeft => (1, vec![Token::CustomBinaryOperator("<<".into())]),
            word if self.is(0, "glob match") && *self.token(1) != Token::LParen => {
                (1, vec![Token::CustomBinaryOperator(word.to_string().to_uppercase())])
            }
            _ if self.is(0, "not") && self.is(1, "glob match") => {
                (2, vec![Token::CustomBinaryOperator(format!("NOT {}", self.token(1).to_string().to_uppercase()))])
            }
            _ if self.is(0, "sounds") && self.is(1, "like") => {
                (2, vec![Token::CustomBinaryOperator("SOUNDS LIKE".into())])
            }
            Token::Mod
                if self.is(-2, "tablesample")
                    || self.is(-3, "tablesample")
                    || self.is(-4, "tablesample") && *self.token(1) == Token::RParen =>
            {
                (1, keywords("PERCENT"))
            }
            _ if self.is(0, "isnull") && *self.token(1) != Token::LParen => (1, keywords("IS NULL")),
            // SQLite's IS takes any operand. A bare word there is more likely a slip for NULL.
            _ if self.is(0, "is")
                && (matches!(
                    self.token(1 + not),
                    Token::SingleQuotedString(_) | Token::Number(..) | Token::Placeholder(_)
                ) || *self.token(2 + not) == Token::Period) =>
            {
                (1 + not as usize, keywords(if not == 1 { "IS DISTINCT FROM" } else { "IS NOT DISTINCT FROM" }))
            }
            _ => return None,
        })
    }

    fn operand(&self) -> Option<Respelling> {
        let is_argument = matches!(self.token(-1), Token::LParen | Token::Comma);
        Some(match (self.token(0), self.token(1)) {
            // The parameters of Python's database drivers.
            (Token::Mod, Token::LParen) if *self.token(3) == Token::RParen && self.is(4, "s d") => {
                (5, vec![Token::Placeholder(format!(":{}", self.token(2)))])
            }
            (Token::Mod, _) if !self.follows_operand() && self.is(1, "s d") => {
                (2, vec![Token::Placeholder("?".into())])
            }
            // Db2 writes `+ 30 days`, and so does the TPC-DS kit. At the end of a select item it is an alias.
            (Token::Number(count, _), unit) if self.is(1, "days months years") && !self.ends_item(2) => {
                let is_added = matches!(self.token(-1), Token::Plus | Token::Minus);
                is_added.then(|| {
                    (2, vec![Token::make_keyword("INTERVAL"), Token::SingleQuotedString(format!("{count} {unit}"))])
                })?
            }
            // MySQL's compound units.
            (Token::Number(count, _) | Token::SingleQuotedString(count), Token::Word(unit))
                if self.is(-1, "interval") && is_compound_unit(&unit.value) =>
            {
                (2, vec![Token::SingleQuotedString(format!("{count} {unit}"))])
            }
            // Hive lets a name start with digits.
            (Token::Number(digits, _), Token::Word(rest)) if self.touches_next() && rest.keyword == K::NoKeyword => {
                let dot = digits.starts_with('.').then_some(Token::Period);
                (2, dot.into_iter().chain([name(format!("{}{rest}", digits.trim_start_matches('.')))]).collect())
            }
            // BigQuery hands tables and models to table functions.
            (word, Token::Word(_)) if is_argument && self.is(0, "table model") && !self.is(1, "as from") => {
                let length = self.length_until(|token| *token == Token::Comma);
                let words: Vec<String> = self.copied(1..length).map(|token| token.to_string()).collect();
                self.is_in_table_function()
                    .then(|| (length, vec![Token::SingleQuotedString(format!("{word} {}", words.concat()))]))?
            }
            (Token::Word(word), next) if word.keyword != K::NoKeyword && word.quote_style.is_none() => {
                match word.keyword {
                    _ if *self.token(-1) == Token::Period => (1, vec![name(word.value.clone())]),
                    K::TOP if !matches!(next, Token::Number(..) | Token::LParen) => (1, vec![name(word.value.clone())]),
                    K::ARRAY if *next == Token::Lt => (self.typed_array()?, Vec::new()),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn is_in_table_function(&self) -> bool {
        let mut depth = 0;
        let opens = |offset: &isize| {
            depth += nesting(self.token(-offset));
            depth > 0
        };
        (1..=self.at as isize)
            .find(opens)
            .is_some_and(|open| self.is(-open - 2, "from join") || *self.token(-open - 2) == Token::Period)
    }

    /// The length of the type in BigQuery's `ARRAY<type>[...]`.
    fn typed_array(&self) -> Option<usize> {
        let mut open = 0;
        let closes = |one: &TokenWithSpan| {
            open += match one.token {
                Token::Lt => 1,
                Token::Gt => -1,
                Token::ShiftRight => -2,
                _ => 0,
            };
            open <= 0
        };
        let length = 2 + self.tokens[self.at + 1..].iter().take(2_000).position(closes)?;
        (*self.token(length as isize) == Token::LBracket).then_some(length)
    }

    fn clause(&self) -> Option<Respelling> {
        let dropped = |length| Some((length, Vec::new()));
        match () {
            // Database drivers expand a parameter into a list.
            () if self.is(0, "in") && matches!(self.token(1), Token::Placeholder(_) | Token::Colon) => {
                let length = 2 + usize::from(*self.token(1) == Token::Colon);
                if self.at + length > self.tokens.len() {
                    return None;
                }
                let list = [Token::LParen].into_iter().chain(self.copied(1..length)).chain([Token::RParen]);
                Some((length, keywords("IN UNNEST").into_iter().chain(list).collect()))
            }
            // Hints and locks say nothing about which rows are returned.
            () if self.is(-1, "inner left right full outer cross")
                && self.is(0, "hash loop merge remote directed")
                && self.is(1, "join") =>
            {
                dropped(1)
            }
            () if self.is(0, "indexed") && self.is(1, "by") => dropped(3),
            () if self.is(0, "not") && self.is(1, "indexed") => dropped(2),
            () if self.is(0, "lock") && self.is(1, "in") || self.is(0, "for") && self.is(1, "share update") => {
                dropped(self.length_until(|token| matches!(keyword(token), K::LIMIT | K::UNION)))
            }
            // DuckDB lets FROM stand with no SELECT.
            () if self.is(0, "from") && self.lacks_select() => {
                Some((1, vec![Token::make_keyword("SELECT"), Token::Mul, Token::make_keyword("FROM")]))
            }
            // Which version of a table is read has no bearing on where its filters go.
            () if self.is(0, "for") && self.is(1, "version timestamp") && self.is(2, "as") => dropped(1),
            () if self.is(0, "reservoir") && self.is(-1, "tablesample") => dropped(1),
            // DuckDB samples the whole FROM clause, which is where CONNECT BY puts its opaque operator.
            () if self.is(0, "using") && self.is(1, "sample") => {
                let ends = |token: &Token| {
                    matches!(
                        keyword(token),
                        K::ORDER | K::LIMIT | K::UNION | K::EXCEPT | K::INTERSECT | K::WHERE | K::GROUP
                    )
                };
                Some((self.length_until(ends), keywords("CONNECT BY TRUE")))
            }
            // The parenthesis comes to stand for these words, and the binder reads them there.
            () if self.is(0, "exclude")
                && self.is(1, "current group ties no")
                && self.is(-1, "row preceding following") =>
            {
                Some((self.length_until(|_| false) + 1, vec![Token::RParen]))
            }
            () if self.is(0, "all") && self.is(-2, "group") && matches!(self.token(1), Token::Word(_)) => {
                if self.is(1, "having qualify window order limit union except intersect") { None } else { dropped(1) }
            }
            // BY NAME fills in the columns that a branch lacks.
            () if self.is(0, "full") && self.is(1, "outer union") => {
                let length = 1 + usize::from(self.is(1, "outer"));
                if self.is(length as isize, "union") { dropped(length) } else { None }
            }
            // MySQL lists tables in parentheses.
            () if *self.token(0) == Token::Comma && self.is_in_list_of_tables() => Some((1, keywords("CROSS JOIN"))),
            () if self.is(0, "limit") => self.limit_by_share(),
            // `FROM ONLY t` leaves out the tables that inherit from `t`, which are no part of a plan.
            () if self.is(0, "only") && self.is(-1, "from join") && matches!(self.token(1), Token::Word(_)) => {
                dropped(1)
            }
            () if self.is(0, "approximate") && self.is(1, "count percentile_disc") => dropped(1),
            // DuckDB's ASOF join is given the form of Snowflake's. The binder finds the word LEFT in the text.
            () if self.is(0, "left") && self.is(-1, "asof") => dropped(1 + usize::from(self.is(1, "outer"))),
            () if self.is(0, "on using") && self.lacks_match_condition() => {
                let condition =
                    [Token::make_keyword("MATCH_CONDITION"), Token::LParen, Token::make_keyword("TRUE"), Token::RParen];
                Some((1, condition.into_iter().chain(self.copied(0..1)).collect()))
            }
            // These say only how the result is stored or sorted, or how text is encoded.
            () if self.is(0, "into") && self.is(1, "outfile dumpfile") => {
                dropped(self.length_until(|token| keyword(token) == K::FROM))
            }
            () if self.is(0, "character") && self.is(1, "set") => dropped(3),
            () if self.is(0, "asc desc") && self.last_clause() == K::GROUP => dropped(1),
            // Inside OVER, Hive has other words for these.
            () if self.is(0, "distribute") && self.is(1, "by") && *self.token(-1) == Token::LParen => {
                Some((1, keywords("PARTITION")))
            }
            () if self.is(0, "sort") && self.is(1, "by") && self.last_clause() == K::NoKeyword => {
                Some((1, keywords("ORDER")))
            }
            () if self.is(0, "lateral") && self.is(1, "view") => self.lateral_view(),
            () if self.is(0, "transform") && self.is(-1, "select") => self.transform(),
            () => None,
        }
    }

    /// Whether the nearest open parenthesis follows JOIN, and holds only a few names.
    fn is_in_list_of_tables(&self) -> bool {
        let is_name = |back: &isize| {
            matches!(self.token(-back), Token::Word(_) | Token::Period | Token::Comma)
                && !self.is(-back, "select with values")
        };
        let open = (1..40).find(|back| !is_name(back));
        open.is_some_and(|back| *self.token(-back) == Token::LParen && self.is(-back - 1, "join"))
    }

    /// DuckDB's `LIMIT 10%` in the standard's words. Either is opaque, so an OFFSET adds nothing.
    fn limit_by_share(&self) -> Option<Respelling> {
        let length = self.length_until(|token| keyword(token) == K::OFFSET);
        let last = length as isize - 1;
        if *self.token(last) != Token::Mod && !self.is(last, "percent") {
            return None;
        }
        let share = Token::Number("1".into(), false);
        let words = keywords("FETCH FIRST").into_iter().chain([share]).chain(keywords("PERCENT ROWS ONLY"));
        Some((self.length_until(|_| false), words.collect()))
    }

    /// The tokens before this one that are in its group and in no group within, nearest first.
    fn earlier_at_this_depth(&self) -> impl Iterator<Item = &Token> {
        let depths = self.tokens[..self.at].iter().rev().scan(0, |depth, one| {
            *depth += nesting(&one.token);
            Some((*depth, &one.token))
        });
        depths.take_while(|(depth, _)| *depth <= 0).filter(|(depth, _)| *depth == 0).map(|(_, token)| token)
    }

    fn last_clause(&self) -> K {
        let mut clauses = self.earlier_at_this_depth().map(keyword);
        clauses.find(|word| matches!(word, K::SELECT | K::GROUP | K::ORDER | K::SORT)).unwrap_or(K::NoKeyword)
    }

    /// Whether this ON or USING belongs to an ASOF join that has no other condition.
    fn lacks_match_condition(&self) -> bool {
        let mut words = self.earlier_at_this_depth().map(keyword);
        words.find(|word| matches!(word, K::JOIN | K::ON | K::MATCH_CONDITION)) == Some(K::JOIN)
            && words.find(|word| !matches!(word, K::LEFT | K::OUTER)) == Some(K::ASOF)
    }

    /// Whether this FROM opens a query, perhaps after its CTEs, that has no SELECT.
    fn lacks_select(&self) -> bool {
        let first = self.earlier_at_this_depth().last();
        let opens = first.is_none_or(|first| keyword(first) == K::WITH) && self.last_clause() == K::NoKeyword;
        opens && !self.is(self.length_until(|token| keyword(token) == K::SELECT) as isize, "select")
    }

    /// `LATERAL VIEW f(x) v AS a, b` as a lateral join, which other joins may follow.
    fn lateral_view(&self) -> Option<Respelling> {
        let is_outer = self.is(2, "outer");
        let start = 2 + usize::from(is_outer);
        let alias = start + Place { at: self.at + start, ..*self }.length_until(|token| *token != Token::LParen);
        if !self.is(alias as isize + 1, "as") {
            return None;
        }
        let last = (alias + 2..).step_by(2).find(|&at| *self.token(at as isize + 1) != Token::Comma)?;
        if self.at + last >= self.tokens.len() {
            return None;
        }
        let mut new = keywords(if is_outer { "LEFT JOIN LATERAL" } else { "JOIN LATERAL" });
        new.extend(self.copied(start..alias + 1).chain([Token::LParen]).chain(self.copied(alias + 2..last + 1)));
        new.push(Token::RParen);
        Some((last + 1, new))
    }

    /// Hive's `TRANSFORM (...) USING 'script' AS columns`. The script may return any number of rows.
    fn transform(&self) -> Option<Respelling> {
        let call = self.length_until(|token| *token != Token::LParen);
        let length = self.length_until(|token| keyword(token) == K::FROM);
        if !(call..length).any(|at| self.is(at as isize, "using")) {
            return None;
        }
        let start = (call..length).rfind(|&at| self.is(at as isize, "as")).unwrap_or(length);
        let is_name = |&at: &usize| {
            matches!(self.token(at as isize), Token::Word(_))
                && (at == start + 1 || matches!(self.token(at as isize - 1), Token::LParen | Token::Comma))
        };
        let mut names: Vec<Token> =
            (start + 1..length).filter(is_name).flat_map(|at| self.copied(at..at + 1)).collect();
        if names.is_empty() {
            names = vec![name("key".into()), name("value".into())];
        }
        let list = names.into_iter().flat_map(|name| [Token::Comma, name]).skip(1);
        let head = [name("transform_by_script".into())].into_iter().chain(self.copied(1..call));
        Some((
            length,
            head.chain([Token::make_keyword("AS"), Token::LParen]).chain(list).chain([Token::RParen]).collect(),
        ))
    }
}
