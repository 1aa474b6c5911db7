//! Whether `"x"` is a name or a string.

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Token, TokenWithSpan, Word};

use crate::dialect::Dialect;
use crate::source::solid::Solid;
use crate::source::tokens::keyword;

struct Quoted {
    index: usize,
    /// It looks like a string, or stands where people put one.
    is_like_value: bool,
    must_be_name: bool,
}

/// Makes each such token a name or a string. Where that was a guess, returns the token's index and the guess in words.
pub fn settle(tokens: &mut [TokenWithSpan], dialect: Dialect, dialect_was_named: bool) -> Option<(usize, String)> {
    let quoted = find_quoted(tokens);
    let first_value = quoted.iter().find(|one| one.is_like_value);
    let example = first_value.or(quoted.first())?.index;
    let guesses_strings =
        !dialect_was_named && dialect.unknown_quoted_name_is_string() && quoted.iter().all(|one| one.is_like_value);
    let are_strings = dialect.has_c_strings() || guesses_strings;
    let reading = if are_strings { "a string" } else { "a column name" };
    let like = if guesses_strings { "MySQL and SQLite" } else { dialect.title() };
    let guess = format!("{} is {reading}, as in {like} (--dialect overrides)", tokens[example]);
    for one in &quoted {
        let token = &mut tokens[one.index].token;
        let (Token::Word(Word { value, .. }) | Token::DoubleQuotedString(value)) = token else { continue };
        let is_string = are_strings && !one.must_be_name;
        *token = if is_string { Token::SingleQuotedString(value.clone()) } else { Token::make_word(value, Some('"')) };
    }
    (!dialect_was_named && (are_strings || first_value.is_some())).then_some((example, guess))
}

fn is_quoted(token: &Token) -> bool {
    matches!(token, Token::DoubleQuotedString(_) | Token::Word(Word { quote_style: Some('"'), .. }))
}

fn find_quoted(tokens: &[TokenWithSpan]) -> Vec<Quoted> {
    if !tokens.iter().any(|token| is_quoted(&token.token)) {
        return Vec::new();
    }
    let solid = Solid::new(tokens);
    let mut found = Vec::new();
    let mut previous_is_value = false;
    for position in (1..solid.len()).filter(|&position| is_quoted(solid.token(position))) {
        let before = solid.token(position - 1);
        let two_back = solid.token(position.saturating_sub(2));
        // It is part of a path, or names a table.
        let must_be_name = *solid.token(position + 1) == Token::Period
            || *before == Token::Period
            || *before == Token::Colon && !is_quoted(two_back)
            || matches!(keyword(before), K::FROM | K::JOIN);
        let stands_like_value = match before {
            Token::LParen | Token::Comma if is_unlike_a_name(&solid.token(position).to_string()) => true,
            Token::Eq | Token::Neq | Token::Lt | Token::Gt | Token::LtEq | Token::GtEq => true,
            Token::LParen => matches!(keyword(two_back), K::IN | K::CURRENT_DATE),
            Token::Comma => previous_is_value && is_quoted(two_back),
            _ if keyword(before) == K::AND => position > 2 && solid.word(position - 3) == K::BETWEEN,
            _ => matches!(keyword(before), K::LIKE | K::THEN | K::ELSE | K::BETWEEN),
        };
        previous_is_value = stands_like_value && !must_be_name;
        // An alias means the same under both readings.
        if keyword(before) != K::AS {
            found.push(Quoted { index: solid.index(position), is_like_value: previous_is_value, must_be_name });
        }
    }
    found
}

/// Such as `""`, `", "`, `"%Y"` or `"2024-01-01"`, with its quotes.
fn is_unlike_a_name(quoted: &str) -> bool {
    quoted.starts_with("\"%")
        || !quoted.contains(char::is_alphabetic) && quoted.trim_matches('"').parse::<u32>().is_err()
}
