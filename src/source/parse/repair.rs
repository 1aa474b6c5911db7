//! Token-level changes that let the parser read what people write, with no change of meaning.

use std::ops::{ControlFlow, Range};

use sqlparser::ast::{self, Visit, Visitor};
use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};

use crate::source::tokens::{is_space, keyword, nesting, offsets};

/// The tokens that are not white space, as indexes, each with its depth of nesting.
fn solid(tokens: &[TokenWithSpan]) -> Vec<(usize, i32)> {
    let mut depth = 0;
    let mut found = Vec::with_capacity(tokens.len() / 2);
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !is_space(token)) {
        let change = nesting(&token.token);
        found.push((at, depth + change.min(0)));
        depth += change;
    }
    found
}

/// The first of `words` outside all parentheses, from token `from` on.
fn top_level(tokens: &[TokenWithSpan], from: usize, words: &[K]) -> Option<usize> {
    let mut places = solid(tokens).into_iter().filter(|&(at, depth)| depth == 0 && at >= from).map(|(at, _)| at);
    places.find(|&at| words.contains(&keyword(&tokens[at].token)))
}

fn blank(tokens: &mut [TokenWithSpan]) {
    tokens.iter_mut().for_each(|token| token.token = Token::Whitespace(Whitespace::Space));
}

/// Reads psql's `:'name'` as a parameter, and drops trailing clauses that say nothing about which rows are returned.
pub fn normalize(tokens: &mut Vec<TokenWithSpan>, is_embedded: bool) {
    for at in 1..tokens.len() {
        let follows_operand =
            at > 1 && matches!(tokens[at - 2].token, Token::Word(_) | Token::SingleQuotedString(_) | Token::RBracket);
        if let (Token::Colon, Token::SingleQuotedString(name), false) =
            (&tokens[at - 1].token, &tokens[at].token, follows_operand)
        {
            tokens[at].token = Token::Placeholder(format!(":{name}"));
            tokens[at].span.start = tokens[at - 1].span.start;
            blank(&mut tokens[at - 1..at]);
        }
    }
    let solid = solid(tokens);
    for pair in solid.windows(2) {
        let precedes_join = keyword(&tokens[pair[1].0].token) == K::JOIN;
        match &mut tokens[pair[0].0].token {
            // DuckDB's word would be taken for an alias. An ARRAY JOIN has the same form, and is opaque too.
            Token::Word(word) if precedes_join && word.to_string().eq_ignore_ascii_case("positional") => {
                word.keyword = K::ARRAY
            }
            _ => {}
        }
    }
    let word = |position: usize| solid.get(position).map_or(K::NoKeyword, |&(at, _)| keyword(&tokens[at].token));
    let trailer = (1..solid.len()).filter(|&position| solid[position].1 == 0).find(|&position| match word(position) {
        K::OPTION => solid.get(position + 1).is_some_and(|&(at, _)| tokens[at].token == Token::LParen),
        K::WITH => {
            is_embedded && matches!(word(position + 1), K::DATA | K::NO | K::CHECK | K::CASCADED | K::LOCAL | K::READ)
        }
        K::ON => is_embedded && matches!(word(position + 1), K::CONFLICT | K::DUPLICATE),
        K::RETURNING => true,
        _ => false,
    });
    if let Some(position) = trailer {
        tokens.truncate(solid[position].0);
    }
}

/// Hive's `FROM s INSERT ... INSERT ...` as one statement for each INSERT. Any other statement comes back as it is.
pub fn one_for_each_insert(tokens: Vec<TokenWithSpan>) -> Vec<Vec<TokenWithSpan>> {
    let is_insert = |token: &TokenWithSpan| keyword(&token.token) == K::INSERT;
    let starts_with_source = tokens.first().is_some_and(|first| matches!(keyword(&first.token), K::FROM | K::WITH));
    let Some(first) = tokens.iter().position(is_insert).filter(|_| starts_with_source) else { return vec![tokens] };
    if top_level(&tokens[..first], 0, &[K::SELECT]).is_some() || top_level(&tokens, first, &[K::INSERT]) != Some(first)
    {
        return vec![tokens];
    }
    tokens[first..].chunk_by(|_, next| !is_insert(next)).map(|insert| [&tokens[..first], insert].concat()).collect()
}

/// `WITH ... INSERT INTO t SELECT` and Hive's `FROM s INSERT INTO t SELECT`, without the part that names `t`.
pub fn drop_insert_clause(tokens: &mut [TokenWithSpan]) {
    if let Some(insert) = top_level(tokens, 0, &[K::INSERT])
        && let Some(select) = top_level(tokens, insert, &[K::SELECT])
    {
        blank(&mut tokens[insert..select]);
    } else if top_level(tokens, 0, &[K::UPDATE, K::DELETE]).is_some() && top_level(tokens, 0, &[K::SELECT]).is_none() {
        select_touched_rows(tokens);
    }
}

/// Turns UPDATE or DELETE into a SELECT of the rows it would touch.
pub fn select_touched_rows(tokens: &mut [TokenWithSpan]) {
    let Some(verb) = top_level(tokens, 0, &[K::UPDATE, K::DELETE]) else { return };
    let set = top_level(tokens, verb, &[K::SET]);
    let from = top_level(tokens, verb, &[K::FROM]);
    let first_after = |start: usize| solid(tokens).into_iter().map(|(at, _)| at).find(|&at| at > start);
    let target = first_after(verb).map(|at| tokens[at].token.clone());
    // T-SQL names the target again in FROM; PostgreSQL lists only the other tables there.
    let end = top_level(tokens, verb, &[K::WHERE]).unwrap_or(tokens.len());
    let from_holds_target = from.is_some_and(|from| {
        set.is_none()
            || tokens[from..end.max(from)].iter().any(|token| Some(&token.token) == target.as_ref())
                && tokens[from..end.max(from)].iter().any(|token| keyword(&token.token) == K::JOIN)
    });
    if let Some(using) = top_level(tokens, verb, &[K::USING]).filter(|_| set.is_none()) {
        tokens[using].token = Token::Comma;
    }
    match (from, set) {
        (Some(from), _) if from_holds_target => blank(&mut tokens[verb..from]),
        (_, Some(set)) => {
            blank(&mut tokens[set..from.unwrap_or(end).max(set)]);
            if let Some(from) = from {
                tokens[from].token = Token::Comma;
            }
            tokens[verb].token = Token::make_keyword("FROM");
        }
        _ => tokens[verb].token = Token::make_keyword("FROM"),
    }
}

/// Keeps only the query in `MERGE ... USING (query)` or `COPY (query)`, if one follows that word.
pub fn keep_query_after(word: K, tokens: &mut Vec<TokenWithSpan>) -> bool {
    let Some(before) = top_level(tokens, 0, &[word]) else { return false };
    let mut after = solid(tokens).into_iter().skip_while(|&(at, _)| at <= before);
    let (Some((open, _)), Some((first, _))) = (after.next(), after.next()) else { return false };
    let close = after.find(|&(_, depth)| depth == 0).map(|(at, _)| at);
    match close {
        Some(close)
            if tokens[open].token == Token::LParen && matches!(keyword(&tokens[first].token), K::SELECT | K::WITH) =>
        {
            *tokens = tokens[first..close].to_vec();
            true
        }
        _ => false,
    }
}

/// Each double-quoted token, and whether it looks like a string or stands where people put one.
pub fn double_quoted(tokens: &[TokenWithSpan]) -> Vec<(usize, bool)> {
    let is_quoted = |token: &Token| {
        matches!(token, Token::DoubleQuotedString(_))
            || matches!(token, Token::Word(word) if word.quote_style == Some('"'))
    };
    if !tokens.iter().any(|token| is_quoted(&token.token)) {
        return Vec::new();
    }
    let solid = solid(tokens);
    let token = |position: usize| &tokens[solid[position].0].token;
    let mut found = Vec::new();
    let mut previous_is_value = false;
    for position in (1..solid.len()).filter(|&position| is_quoted(token(position))) {
        let two_back = token(position.saturating_sub(2));
        let is_value = !must_be_name(tokens, solid[position].0)
            && match token(position - 1) {
                Token::LParen | Token::Comma if is_unlike_a_name(&token(position).to_string()) => true,
                Token::Eq | Token::Neq | Token::Lt | Token::Gt | Token::LtEq | Token::GtEq => true,
                Token::LParen => keyword(two_back) == K::IN,
                Token::Comma => previous_is_value && is_quoted(two_back),
                before if keyword(before) == K::AND => position > 2 && keyword(token(position - 3)) == K::BETWEEN,
                before => matches!(keyword(before), K::LIKE | K::THEN | K::ELSE | K::BETWEEN),
            };
        previous_is_value = is_value;
        // An alias means the same under both readings.
        if keyword(token(position - 1)) != K::AS {
            found.push((solid[position].0, is_value));
        }
    }
    found
}

/// Such as `""`, `", "`, `"%Y"` or `"2024-01-01"`, with its quotes.
fn is_unlike_a_name(quoted: &str) -> bool {
    quoted.starts_with("\"%")
        || !quoted.contains(char::is_alphabetic) && quoted.trim_matches('"').parse::<u32>().is_err()
}

/// Whether the quoted token is part of a dotted name or names a table.
pub fn must_be_name(tokens: &[TokenWithSpan], at: usize) -> bool {
    let before =
        tokens[..at].iter().rev().map(|token| &token.token).find(|token| !matches!(token, Token::Whitespace(_)));
    tokens.get(at + 1).is_some_and(|next| next.token == Token::Period)
        || before.is_some_and(|before| *before == Token::Period || matches!(keyword(before), K::FROM | K::JOIN))
}

/// A mistake that a lenient grammar has read as something else, such as `WHERE AND` as a column named AND.
pub fn misreading(query: &ast::Query) -> Option<(Range<usize>, String)> {
    struct Finder;
    impl Visitor for Finder {
        type Break = (Range<usize>, String);

        fn pre_visit_select(&mut self, select: &ast::Select) -> ControlFlow<Self::Break> {
            if select.projection.is_empty() && select.flavor == ast::SelectFlavor::Standard {
                let place = offsets(select.select_token.0.span).unwrap_or_default();
                return ControlFlow::Break((place, "syntax error: SELECT lists no columns".into()));
            }
            ControlFlow::Continue(())
        }

        fn pre_visit_expr(&mut self, expr: &ast::Expr) -> ControlFlow<Self::Break> {
            match expr {
                ast::Expr::Identifier(name) => reject_keyword(name, "an expression"),
                ast::Expr::BinaryOp { left, op: ast::BinaryOperator::Lt, .. } => match &**left {
                    ast::Expr::Identifier(name)
                        if name.quote_style.is_none() && name.value.eq_ignore_ascii_case("array") =>
                    {
                        ControlFlow::Break((
                            offsets(name.span).unwrap_or_default(),
                            "this array type is not understood".into(),
                        ))
                    }
                    _ => ControlFlow::Continue(()),
                },
                _ => ControlFlow::Continue(()),
            }
        }

        fn pre_visit_table_factor(&mut self, table: &ast::TableFactor) -> ControlFlow<Self::Break> {
            match table {
                ast::TableFactor::Table { alias: Some(alias), .. }
                | ast::TableFactor::Derived { alias: Some(alias), .. }
                    if !alias.explicit && alias.name.to_string().eq_ignore_ascii_case("any") =>
                {
                    let place = offsets(alias.name.span).unwrap_or_default();
                    ControlFlow::Break((place, "ClickHouse's ANY joins are not supported".into()))
                }
                _ => ControlFlow::Continue(()),
            }
        }

        fn pre_visit_relation(&mut self, relation: &ast::ObjectName) -> ControlFlow<Self::Break> {
            match relation.0.as_slice() {
                [ast::ObjectNamePart::Identifier(name)] => reject_keyword(name, "a table"),
                _ => ControlFlow::Continue(()),
            }
        }
    }
    query.visit(&mut Finder).break_value()
}

fn reject_keyword(name: &ast::Ident, wanted: &str) -> ControlFlow<(Range<usize>, String)> {
    let reserved = ["select", "from", "where", "and", "or", "join", "on", "having", "union", "then", "else", "when"];
    if name.quote_style.is_none() && reserved.iter().any(|word| name.value.eq_ignore_ascii_case(word)) {
        let message = format!("syntax error: expected {wanted}, found {}", name.value);
        return ControlFlow::Break((offsets(name.span).unwrap_or_default(), message));
    }
    ControlFlow::Continue(())
}
