//! Operands that the parser's grammars reject, or read with the wrong meaning.

use sqlparser::ast::{self, Expr, UnaryOperator};
use sqlparser::dialect::Precedence;
use sqlparser::keywords::Keyword as K;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::precedence::{Ranking, SIGN};
use crate::dialect::Dialect;
use crate::source::tokens::{is_space, is_word, keyword, nesting};

type Result<T> = std::result::Result<T, ParserError>;

/// The last token that the parser has taken.
pub fn last_token<'a>(parser: &'a Parser) -> &'a TokenWithSpan {
    taken(parser).next().unwrap_or(parser.token_at(0))
}

/// The tokens that the parser has taken, last first.
fn taken<'a>(parser: &'a Parser) -> impl Iterator<Item = &'a TokenWithSpan> {
    let all = (0..parser.index()).rev().map(|index| parser.token_at(index));
    all.filter(|token| !is_space(token) && token.token != Token::EOF)
}

fn ahead<'a>(parser: &'a Parser) -> impl Iterator<Item = &'a Token> {
    let all = (parser.index()..).map(|index| parser.token_at(index));
    all.filter(|token| !is_space(token)).map(|token| &token.token).take_while(|token| **token != Token::EOF)
}

/// A name or a literal that can be nothing else. The parser would first try each as a type, and word the error.
pub fn plain_operand(parser: &mut Parser) -> Option<Expr> {
    let mut tokens = ahead(parser);
    let is_name = |token: Option<&Token>| matches!(token, Some(Token::Word(word)) if word.keyword == K::NoKeyword);
    let first = tokens.next()?;
    if matches!(first, Token::Number(..) | Token::SingleQuotedString(_)) {
        let is_plain = ends_operand(tokens.next(), tokens.next());
        drop(tokens);
        return if is_plain { parser.parse_value().ok().map(Expr::Value) } else { None };
    }
    let mut next = tokens.next();
    while next == Some(&Token::Period) && is_name(tokens.next()) {
        next = tokens.next();
    }
    let is_plain = is_name(Some(first)) && ends_operand(next, tokens.next());
    drop(tokens);
    if is_plain { parser.parse_identifier().ok().map(Expr::Identifier) } else { None }
}

fn ends_operand(next: Option<&Token>, after_next: Option<&Token>) -> bool {
    match next {
        Some(Token::Word(word)) => {
            matches!(word.keyword, K::AND | K::OR | K::AS | K::FROM | K::BETWEEN | K::IN | K::THEN | K::ELSE | K::END)
                && after_next != Some(&Token::Arrow)
        }
        other => other.is_some_and(is_operator_or_end),
    }
}

/// `None` leaves the operand to the grammar.
pub fn special_operand(parser: &mut Parser, ranking: Ranking) -> Result<Option<Expr>> {
    let peek = |position: usize| &parser.peek_nth_token_ref(position).token;
    let previous = &last_token(parser).token;
    let dialect = ranking.dialect;
    let may_be_lambda = dialect.has_lambdas() && dialect.has_json_arrow() && *previous == Token::Comma;
    let operand = match (peek(0), keyword(peek(0))) {
        _ if *previous == Token::Period => return Ok(None),
        (Token::Minus, _) => signed(parser, UnaryOperator::Minus)?,
        (Token::Plus, _) => signed(parser, UnaryOperator::Plus)?,
        (Token::Tilde, _) if dialect.tilde_binds_loosely() => {
            parser.advance_token();
            let operand = parser.parse_subexpr(ranking.of_kind(Precedence::PgOther))?;
            Expr::UnaryOp { op: UnaryOperator::BitwiseNot, expr: Box::new(operand) }
        }
        (Token::Tilde, _) => signed(parser, UnaryOperator::BitwiseNot)?,
        (Token::ExclamationMark, _) if dialect.bang_binds_tightly() => signed(parser, UnaryOperator::Not)?,
        // The parser would take the rest of the condition for the operand.
        (_, K::BINARY) if dialect.casts_with_binary() && starts_operand(peek(1)) => {
            parser.advance_token();
            let expr = Box::new(parser.parse_subexpr(SIGN)?);
            Expr::Cast { kind: ast::CastKind::Cast, expr, data_type: ast::DataType::Binary(None), format: None }
        }
        (word, _) if dialect.has_raw_strings() && is_word(word, "r") && touches_string(parser) => raw_string(parser)?,
        (Token::Word(_), _)
            if dialect.has_prefix_aliases() && *peek(1) == Token::Colon && starts_select_item(parser) =>
        {
            let name = parser.parse_identifier()?;
            parser.advance_token();
            Expr::Named { name, expr: Box::new(parser.parse_expr()?) }
        }
        (_, K::INTERVAL) if interval_is_a_name(parser, dialect) => Expr::Identifier(parser.parse_identifier()?),
        // The parser would drop the precision, by which PostgreSQL rounds.
        (_, K::INTERVAL)
            if *peek(1) == Token::LParen
                && matches!(peek(4), Token::SingleQuotedString(_))
                && *peek(3) == Token::RParen =>
        {
            return parser.expected_ref("an interval with no precision", parser.peek_nth_token_ref(1));
        }
        // On any mistake the parser would take CASE for a column, and lose the place of the mistake.
        (_, K::CASE) if !matches!(peek(1), Token::Period | Token::Comma) => {
            parser.advance_token();
            parser.parse_case_expr()?
        }
        (_, K::EXISTS) if starts_arguments(peek(1), peek(2)) => {
            let name = parser.parse_object_name(false)?;
            parser.parse_function(name)?
        }
        (_, K::NOT) if keyword(peek(1)) == K::EXISTS && starts_arguments(peek(2), peek(3)) => {
            parser.advance_token();
            let operand = parser.parse_subexpr(ranking.of_kind(Precedence::UnaryNot))?;
            Expr::UnaryOp { op: UnaryOperator::Not, expr: Box::new(operand) }
        }
        (word, _) if keyword(previous) == K::BETWEEN && is_word(word, "symmetric asymmetric") => {
            let prefix = parser.parse_identifier()?;
            Expr::Prefixed { prefix, value: Box::new(parser.parse_subexpr(ranking.of_kind(Precedence::UnaryNot))?) }
        }
        (_, K::NEXT) if keyword(peek(1)) == K::VALUE && keyword(peek(2)) == K::FOR => next_value(parser)?,
        (word, _) if *previous == Token::Comma && is_word(word, "lambda") && matches!(peek(1), Token::Word(_)) => {
            return parser.maybe_parse(keyword_lambda);
        }
        _ if may_be_lambda && starts_arrow_lambda(parser) => return parser.maybe_parse(arrow_lambda),
        _ => return Ok(None),
    };
    Ok(Some(operand))
}

/// Whether the next word, INTERVAL, names a column: no amount follows it.
fn interval_is_a_name(parser: &Parser, dialect: Dialect) -> bool {
    match &parser.peek_nth_token_ref(1).token {
        next if follows_operand(next) => true,
        Token::Period | Token::DoubleColon | Token::StringConcat | Token::Mod | Token::EOF => true,
        Token::Minus | Token::Plus | Token::Word(_) => !(dialect.computes_intervals() && unit_follows(parser)),
        _ => false,
    }
}

/// Whether a unit of time ends the operand after INTERVAL, as in MySQL's `INTERVAL -n DAY`.
fn unit_follows(parser: &Parser) -> bool {
    const STARTS_OF_UNITS: &str = "centur decade year iso quarter month week day hour minute second mill micro nano";
    let is_unit = |word: &str| STARTS_OF_UNITS.split(' ').any(|unit| word.to_ascii_lowercase().starts_with(unit));
    let mut depth = 0;
    let mut previous = &Token::Plus;
    for token in ahead(parser).skip(1) {
        if depth == 0 {
            let follows_amount =
                !matches!(previous, Token::Plus | Token::Minus | Token::Mul | Token::Div | Token::Period);
            match token {
                Token::Word(word) if follows_amount && is_unit(&word.value) => return true,
                Token::Mul | Token::Div => {}
                _ if follows_operand(token) => return false,
                _ => {}
            }
        }
        depth += nesting(token);
        previous = token;
    }
    false
}

/// Whether the token can follow an operand, and cannot start one.
fn follows_operand(token: &Token) -> bool {
    const WORDS: &str = "and or as from between in is like ilike not then else end when asc desc nulls where group \
        order having limit union intersect except join on";
    is_word(token, WORDS) || is_operator_or_end(token) && !matches!(token, Token::Plus | Token::Minus)
}

fn is_operator_or_end(token: &Token) -> bool {
    matches!(token, Token::Comma | Token::RParen | Token::Plus | Token::Minus | Token::Mul | Token::Div)
        || matches!(token, Token::Eq | Token::Neq | Token::Lt | Token::LtEq | Token::Gt | Token::GtEq)
}

fn signed(parser: &mut Parser, op: UnaryOperator) -> Result<Expr> {
    parser.advance_token();
    Ok(Expr::UnaryOp { op, expr: Box::new(parser.parse_subexpr(SIGN)?) })
}

fn starts_operand(token: &Token) -> bool {
    matches!(token, Token::Word(_) | Token::SingleQuotedString(_) | Token::Placeholder(_) | Token::LParen)
}

/// Whether a string follows the next token with no space between.
fn touches_string(parser: &Parser) -> bool {
    let string = parser.peek_nth_token_ref(1);
    matches!(string.token, Token::SingleQuotedString(_)) && parser.peek_token_ref().span.end == string.span.start
}

fn raw_string(parser: &mut Parser) -> Result<Expr> {
    let prefix = parser.next_token();
    let string = parser.parse_value()?;
    let value = ast::Value::SingleQuotedRawStringLiteral(string.value.into_string().unwrap_or_default());
    Ok(Expr::Value(value.with_span(prefix.span.union(&string.span))))
}

fn starts_select_item(parser: &Parser) -> bool {
    let previous = &last_token(parser).token;
    let follows_separator = *previous == Token::Comma || matches!(keyword(previous), K::SELECT | K::DISTINCT);
    follows_separator && list_opener(parser).is_some_and(|opener| keyword(opener) == K::SELECT)
}

/// The bracket or keyword that starts the list that the parser is in.
fn list_opener<'a>(parser: &'a Parser) -> Option<&'a Token> {
    let mut depth = 0;
    taken(parser).map(|token| &token.token).find(|token| {
        depth += nesting(token) + i32::from(**token == Token::LBrace) - i32::from(**token == Token::RBrace);
        depth > 0 || depth == 0 && matches!(keyword(token), K::SELECT | K::BY)
    })
}

/// `ARRAY(INT)` and `MAP(VARCHAR, ARRAY(INT))`, as a type that keeps its spelling.
pub fn nested_type(parser: &mut Parser) -> Option<ast::DataType> {
    let previous = &last_token(parser).token;
    let is_nested = is_word(&parser.peek_token_ref().token, "array map row")
        && parser.peek_nth_token_ref(1).token == Token::LParen
        && (keyword(previous) == K::AS || *previous == Token::DoubleColon);
    if !is_nested {
        return None;
    }
    let name = parser.parse_object_name(false).ok()?;
    parser.advance_token();
    let mut inside = String::new();
    let mut depth = 1;
    loop {
        let token = parser.next_token().token;
        depth += nesting(&token);
        if depth == 0 || token == Token::EOF {
            return Some(ast::DataType::Custom(name, vec![ast::TypeModifier::Identifier(ast::Ident::new(inside))]));
        }
        if matches!(token, Token::Word(_) | Token::Number(..)) && !inside.is_empty() && !inside.ends_with('(') {
            inside.push(' ');
        }
        inside += &token.to_string();
    }
}

/// Whether a parenthesis opens the arguments of a function, and not a query.
fn starts_arguments(open: &Token, first: &Token) -> bool {
    let starts_query = matches!(keyword(first), K::SELECT | K::WITH | K::FROM | K::VALUES | K::TABLE);
    *open == Token::LParen && *first != Token::LParen && !starts_query
}

/// `NEXT VALUE FOR s`, as `s.nextval`.
fn next_value(parser: &mut Parser) -> Result<Expr> {
    parser.expect_keywords(&[K::NEXT, K::VALUE, K::FOR])?;
    let sequence = parser.parse_object_name(false)?;
    let parts = sequence.0.iter().filter_map(|part| part.as_ident().cloned());
    Ok(Expr::CompoundIdentifier(parts.chain([ast::Ident::new("nextval")]).collect()))
}

/// Tells `x -> x + 1` from JSON's `x -> 'key'`: a lambda has several parameters, or its body uses the one.
fn starts_arrow_lambda(parser: &Parser) -> bool {
    let mut tokens = ahead(parser);
    let parameter = match tokens.next() {
        Some(Token::Word(parameter)) => parameter,
        Some(Token::LParen) => {
            let mut rest = tokens.skip_while(|token| matches!(token, Token::Word(_) | Token::Comma));
            return rest.next() == Some(&Token::RParen) && rest.next() == Some(&Token::Arrow) && is_in_call(parser);
        }
        _ => return false,
    };
    if tokens.next() != Some(&Token::Arrow) || !is_in_call(parser) {
        return false;
    }
    let mut depth = 0;
    let in_argument = |token: &&Token| {
        depth += nesting(token);
        depth > 0 || depth == 0 && **token != Token::Comma
    };
    let body: Vec<&Token> = tokens.take_while(in_argument).collect();
    let starts_like_path = matches!(body.first(), Some(Token::SingleQuotedString(_) | Token::Number(..)));
    body.iter().enumerate().any(|(position, token)| {
        let is_parameter = matches!(token, Token::Word(word) if word.value.eq_ignore_ascii_case(&parameter.value));
        let is_read_as_json = matches!(body.get(position + 1), Some(Token::Arrow | Token::LongArrow));
        is_parameter && !(starts_like_path && is_read_as_json)
    })
}

/// Whether the nearest open parenthesis holds arguments.
fn is_in_call(parser: &Parser) -> bool {
    list_opener(parser) == Some(&Token::LParen)
}

fn arrow_lambda(parser: &mut Parser) -> Result<Expr> {
    let has_parentheses = parser.consume_token(&Token::LParen);
    let names = parser.parse_comma_separated(Parser::parse_identifier)?;
    if has_parentheses {
        parser.expect_token(&Token::RParen)?;
    }
    parser.expect_token(&Token::Arrow)?;
    lambda(names, ast::LambdaSyntax::Arrow, parser)
}

/// DuckDB's `lambda x, y: body`.
fn keyword_lambda(parser: &mut Parser) -> Result<Expr> {
    parser.advance_token();
    let names = parser.parse_comma_separated(Parser::parse_identifier)?;
    parser.expect_token(&Token::Colon)?;
    lambda(names, ast::LambdaSyntax::LambdaKeyword, parser)
}

fn lambda(names: Vec<ast::Ident>, syntax: ast::LambdaSyntax, parser: &mut Parser) -> Result<Expr> {
    let mut parameters: Vec<_> =
        names.into_iter().map(|name| ast::LambdaFunctionParameter { name, data_type: None }).collect();
    let params = if parameters.len() == 1 {
        ast::OneOrManyWithParens::One(parameters.remove(0))
    } else {
        ast::OneOrManyWithParens::Many(parameters)
    };
    Ok(Expr::Lambda(ast::LambdaFunction { params, body: Box::new(parser.parse_expr()?), syntax }))
}
