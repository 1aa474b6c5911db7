//! Token-level changes that let the parser read what people write, with no change of meaning.

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Span, Token, TokenWithSpan};

use crate::source::solid::{Solid, blank};
use crate::source::tokens::is_word;

/// The parameter that stands first in GROUP BY for the word DISTINCT. No real parameter starts with a letter.
pub const DISTINCT_SETS: &str = "DISTINCT";

/// `is_embedded` if the query is part of INSERT, CREATE or the like.
pub fn normalize(tokens: &mut Vec<TokenWithSpan>, is_embedded: bool) {
    join_psql_parameters(tokens);
    join_negated_comparisons(tokens);
    spell_out_short_queries(tokens);
    let solid = Solid::new(tokens);
    let trailer = (1..solid.len()).find(|&position| starts_trailer(&solid, position, is_embedded));
    let mut positional_joins = Vec::new();
    let mut distinct_sets = Vec::new();
    for position in 2..trailer.unwrap_or(solid.len()) {
        if solid.word(position + 1) == K::JOIN && is_word(solid.token(position), "positional") {
            positional_joins.push(solid.index(position));
        } else if solid.word(position) == K::DISTINCT && solid.word(position - 2) == K::GROUP {
            distinct_sets.push(solid.index(position));
        }
    }
    if let Some(position) = trailer {
        tokens.truncate(solid.index(position));
    }
    // DuckDB's word would be taken for an alias. An ARRAY JOIN has the same form, and is opaque too.
    for index in positional_joins {
        if let Token::Word(word) = &mut tokens[index].token {
            word.keyword = K::ARRAY;
        }
    }
    for index in distinct_sets.into_iter().rev() {
        tokens[index].token = Token::Placeholder(DISTINCT_SETS.into());
        let mut comma = TokenWithSpan { token: Token::Comma, span: tokens[index].span };
        comma.span.start = comma.span.end;
        tokens.insert(index + 1, comma);
    }
}

/// Writes PostgreSQL's `TABLE t` as `SELECT * FROM t`, and its `EXISTS (SELECT FROM` with a select list.
fn spell_out_short_queries(tokens: &mut Vec<TokenWithSpan>) {
    let solid = Solid::new(tokens);
    let mut insertions = Vec::new();
    for position in 0..solid.len() {
        let before = |distance: usize| solid.token(position.wrapping_sub(distance));
        let starts_query = || match before(1) {
            Token::LParen => is_word(before(2), "from join as in exists") || *before(2) == Token::EOF,
            other => *other == Token::EOF || is_word(other, "union intersect except all"),
        };
        match solid.word(position) {
            K::TABLE if matches!(solid.token(position + 1), Token::Word(_)) && starts_query() => {
                insertions.push((solid.index(position), vec![Token::make_keyword("SELECT"), Token::Mul]));
            }
            K::FROM if is_word(before(1), "select") && is_word(before(3), "exists") => {
                insertions.push((solid.index(position), vec![Token::Number("1".into(), false)]));
            }
            _ => {}
        }
    }
    for (index, words) in insertions.into_iter().rev() {
        let start = tokens[index].span.start;
        tokens[index].token = Token::make_keyword("FROM");
        let placed = words.into_iter().map(|token| TokenWithSpan { token, span: Span::new(start, start) });
        tokens.splice(index..index, placed);
    }
}

/// Reads psql's `:'name'` as one parameter.
fn join_psql_parameters(tokens: &mut [TokenWithSpan]) {
    for at in 1..tokens.len() {
        let follows_operand =
            at > 1 && matches!(tokens[at - 2].token, Token::Word(_) | Token::SingleQuotedString(_) | Token::RBracket);
        if let (Token::Colon, Token::SingleQuotedString(name)) = (&tokens[at - 1].token, &tokens[at].token)
            && !follows_operand
        {
            tokens[at].token = Token::Placeholder(format!(":{name}"));
            tokens[at].span.start = tokens[at - 1].span.start;
            blank(&mut tokens[at - 1..at]);
        }
    }
}

/// Reads T-SQL's `!<` as `>=`, and its `!>` as `<=`.
fn join_negated_comparisons(tokens: &mut [TokenWithSpan]) {
    for at in 1..tokens.len() {
        tokens[at].token = match (&tokens[at - 1].token, &tokens[at].token) {
            (Token::ExclamationMark, Token::Lt) => Token::GtEq,
            (Token::ExclamationMark, Token::Gt) => Token::LtEq,
            _ => continue,
        };
        tokens[at].span.start = tokens[at - 1].span.start;
        blank(&mut tokens[at - 1..at]);
    }
}

/// Whether a last clause starts here that says nothing about which rows are returned.
fn starts_trailer(solid: &Solid, position: usize, is_embedded: bool) -> bool {
    let next = solid.word(position + 1);
    solid.depth(position) == 0
        && match solid.word(position) {
            K::OPTION => *solid.token(position + 1) == Token::LParen,
            K::WITH => is_embedded && matches!(next, K::DATA | K::NO | K::CHECK | K::CASCADED | K::LOCAL | K::READ),
            K::ON => is_embedded && matches!(next, K::CONFLICT | K::DUPLICATE),
            K::RETURNING => true,
            _ => false,
        }
}
