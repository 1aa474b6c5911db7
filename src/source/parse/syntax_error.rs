//! The parser's errors, given a place and a likely cause.

use std::sync::Arc;

use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::TokenWithSpan;

use crate::source::tokens::{is_space, keyword, range_of};
use crate::source::{Diagnostic, SourceFile, closest};

/// The parser's words, and the offset that it blames.
fn parts(error: &ParserError) -> (&str, Option<usize>) {
    let text = match error {
        ParserError::TokenizerError(text) | ParserError::ParserError(text) => text.as_str(),
        ParserError::RecursionLimitExceeded => "the statement is nested too deeply",
    };
    match text.rsplit_once(" at Line: 1, Column: ") {
        Some((text, column)) => (text, column.parse::<usize>().ok().map(|column| column - 1)),
        None => (text, None),
    }
}

/// How far the parser had come. The end of the statement has no offset, and is furthest of all.
pub fn offset_of(error: &ParserError) -> usize {
    match parts(error) {
        (_, Some(offset)) => offset,
        (text, None) if text.ends_with("EOF") => usize::MAX,
        (_, None) => 0,
    }
}

/// `reached` places an error that has no place of its own.
pub fn describe(file: &Arc<SourceFile>, error: &ParserError, tokens: &[TokenWithSpan], reached: usize) -> Diagnostic {
    let solid = || tokens.iter().filter(|token| !is_space(token));
    let (text, offset) = parts(error);
    let offset = offset.unwrap_or(offset_of(error).max(reached));
    let culprit = solid().find(|token| range_of(token).end > offset).or(solid().next_back());
    let range = culprit.map(range_of).unwrap_or_default();
    let text = text
        .replace("Expected:", "expected")
        .replace("found: EOF", "but the statement ends")
        .replace("found:", "found");
    let text = match culprit {
        Some(token) if text.starts_with("No infix parser") => format!("the operator {token} is not understood here"),
        _ => text,
    };
    let problem = Diagnostic::error(file.span(range.clone()), format!("syntax error: {text}"));
    // A misspelt keyword is often taken for an alias, so that the parser fails just after it.
    let near = solid().rev().skip_while(|token| range_of(token).start > range.start).take(2);
    let slip = near.filter(|token| keyword(&token.token) == Keyword::NoKeyword).find_map(|token| {
        let clauses = [
            "FROM", "WHERE", "JOIN", "GROUP", "ORDER", "HAVING", "LIMIT", "SELECT", "INNER", "LEFT", "UNION", "EXISTS",
        ];
        Some((token, closest(&token.to_string(), clauses)?))
    });
    match slip {
        Some((token, meant)) => problem.help(format!("did you mean `{meant}` for `{token}`?")),
        None => problem,
    }
}
