//! The attempts at one query: with each grammar, and then again with its tokens respelled.

use std::sync::Arc;

use sqlparser::ast;
use sqlparser::dialect::HiveDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::grammar::Grammar;
use super::misreading::misreading;
use super::precedence::Ranking;
use super::syntax_error::{describe, offset_of};
use super::{regroup, vendor};
use crate::dialect::Dialect;
use crate::source::extents::Extents;
use crate::source::tokens::{is_space, keyword, range_of};
use crate::source::{Diagnostic, SourceFile};

/// Deeper nesting of parentheses is refused.
const MAX_NESTING: usize = 500;
/// Longer statements are refused.
const MAX_TOKENS: usize = 500_000;

/// Tried in turn on a statement that its dialect's grammar rejects.
const FALLBACKS: [Dialect; 8] = [
    Dialect::Generic,
    Dialect::Postgres,
    Dialect::DuckDb,
    Dialect::Snowflake,
    Dialect::BigQuery,
    Dialect::Spark,
    Dialect::MySql,
    Dialect::TSql,
];

pub struct Parsed {
    pub ast: Box<ast::Query>,
    pub extents: Extents,
    /// The dialect whose grammar accepted it.
    pub grammar: Dialect,
}

pub struct Attempts<'a> {
    pub file: &'a Arc<SourceFile>,
    /// The dialect whose grammar comes first.
    pub dialect: Dialect,
    pub ranking: Ranking,
}

impl Attempts<'_> {
    pub fn parse(&self, tokens: &mut Vec<TokenWithSpan>) -> Result<Parsed, Diagnostic> {
        self.check_size(tokens)?;
        let mut parsed = match self.with_each_grammar(tokens) {
            Ok(parsed) => parsed,
            Err(problem) if !vendor::respell(tokens) => return Err(problem),
            Err(problem) => self.with_each_grammar(tokens).map_err(|again| furthest(problem, again))?,
        };
        if self.ranking.dialect.set_operators_bind_equally() {
            regroup::group_set_operators_from_left(&mut parsed.ast);
        }
        Ok(parsed)
    }

    /// The grammar that gets furthest gives the error.
    fn with_each_grammar(&self, tokens: &mut Vec<TokenWithSpan>) -> Result<Parsed, Diagnostic> {
        let others = FALLBACKS.into_iter().filter(|&other| other != self.dialect);
        let bases = std::iter::once(self.dialect).chain(others).map(|dialect| (dialect, dialect.grammar()));
        let mut failures = Vec::new();
        let mut misread = None;
        for (dialect, base) in bases.chain([(Dialect::Hive, &HiveDialect {} as _)]) {
            let grammar = Grammar::new(base, self.ranking);
            match parse_whole(&grammar, tokens) {
                Ok(ast) => match misreading(&ast) {
                    None => return Ok(Parsed { ast, extents: grammar.take_extents(), grammar: dialect }),
                    Some((range, message)) => misread = Some(Diagnostic::error(self.file.span(range), message)),
                },
                Err(error @ ParserError::RecursionLimitExceeded) => {
                    return Err(describe(self.file, &error, tokens, usize::MAX));
                }
                Err(error) => failures.push((grammar, error)),
            }
        }
        let problems = failures.into_iter().map(|(grammar, error)| {
            describe(self.file, &true_error(&grammar, error, tokens), tokens, grammar.furthest())
        });
        Err(misread.or_else(|| problems.reduce(furthest)).expect("at least one grammar was tried"))
    }

    fn check_size(&self, tokens: &[TokenWithSpan]) -> Result<(), Diagnostic> {
        let refuse =
            |token: &TokenWithSpan, message: String| Err(Diagnostic::error(self.file.span(range_of(token)), message));
        let mut open = Vec::new();
        for (count, token) in tokens.iter().filter(|token| !is_space(token)).enumerate() {
            match token.token {
                Token::LParen if open.len() == MAX_NESTING => {
                    let message = format!("parentheses are nested more than {MAX_NESTING} deep, which is the limit");
                    return refuse(token, message);
                }
                Token::LParen => open.push(token),
                Token::RParen if open.pop().is_none() => return refuse(token, "this `)` closes nothing".into()),
                _ if count >= MAX_TOKENS => {
                    let message = format!("the statement has more than {MAX_TOKENS} tokens, which is the limit");
                    return refuse(token, message);
                }
                _ => {}
            }
        }
        match open.pop() {
            Some(token) => refuse(token, "this `(` is never closed".into()),
            None => Ok(()),
        }
    }
}

fn parse_whole(grammar: &Grammar, tokens: &mut Vec<TokenWithSpan>) -> Result<Box<ast::Query>, ParserError> {
    let parser = Parser::new(grammar).with_recursion_limit(5 * MAX_NESTING);
    let mut parser = parser.with_tokens_with_locations(std::mem::take(tokens));
    let parsed = parser.parse_query().and_then(|ast| match parser.peek_token_ref().token {
        Token::EOF => Ok(ast),
        _ => parser.expected_ref("the end of the statement", parser.peek_token_ref()),
    });
    *tokens = parser.into_tokens();
    parsed
}

/// The error at the furthest place that the parser reached.
///
/// When a derived table or an EXISTS fails, the parser goes back, tries another reading, and reports the failure of
/// that one, at correct code.
fn true_error(grammar: &Grammar, reported: ParserError, tokens: &[TokenWithSpan]) -> ParserError {
    let mut best = further(reported, grammar.take_errors());
    // A mistake between expressions shows only when the query that holds it is parsed alone.
    let mut reached = offset_of(&best).max(grammar.furthest());
    while let Some(range) = innermost_subquery(tokens, just_inside(tokens, reached)) {
        let parser = Parser::new(grammar).with_recursion_limit(5 * MAX_NESTING);
        match parser.with_tokens_with_locations(tokens[range.clone()].to_vec()).parse_query() {
            Err(error) if offset_of(&error) > offset_of(&best) => {
                best = further(error, grammar.take_errors());
                reached = offset_of(&best).max(grammar.furthest());
            }
            _ => break,
        }
    }
    best
}

/// Of two errors at one place, the first is kept.
fn further(first: ParserError, others: Vec<ParserError>) -> ParserError {
    others.into_iter().fold(first, |best, other| if offset_of(&other) > offset_of(&best) { other } else { best })
}

/// `offset`, or if a query in parentheses starts there or after the next word, the place inside it.
fn just_inside(tokens: &[TokenWithSpan], offset: usize) -> usize {
    let next = tokens.iter().filter(|token| !is_space(token) && range_of(token).start >= offset);
    let start = next.take(3).find(|token| matches!(keyword(&token.token), Keyword::SELECT | Keyword::WITH));
    start.map_or(offset, |start| range_of(start).end)
}

/// The tokens of the innermost query in parentheses that `offset` is in, with its parentheses.
fn innermost_subquery(tokens: &[TokenWithSpan], offset: usize) -> Option<std::ops::Range<usize>> {
    let opens_query = |open: usize| {
        let first = tokens[open + 1..].iter().find(|token| !is_space(token));
        first.is_some_and(|first| matches!(keyword(&first.token), Keyword::SELECT | Keyword::WITH))
    };
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.token {
            Token::LParen => open.push(index),
            Token::RParen => {
                let start = open.pop()?;
                let holds_offset = range_of(&tokens[start]).start < offset && offset <= range_of(token).start;
                if holds_offset && opens_query(start) {
                    return Some(start..index + 1);
                }
            }
            _ => {}
        }
    }
    None
}

fn furthest(first: Diagnostic, second: Diagnostic) -> Diagnostic {
    if second.span.range().start > first.span.range().start { second } else { first }
}
