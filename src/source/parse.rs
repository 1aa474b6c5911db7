//! Sorts a script's statements into queries, definitions and data, and parses the queries.

use std::sync::Arc;

use sqlparser::ast;
use sqlparser::dialect::HiveDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::divide::{declared_names, divide};
use super::extents::Extents;
use super::split::{Chunk, Flaw, split};
use super::tokens::{Tokens, is_space, keyword, nesting, range_of, tokenize};
use super::{Choice, Diagnostic, Dialect, SourceFile, Span, closest};

mod delegate;
mod grammar;
mod recorder;
mod repair;
mod syntax_error;
mod vendor;

/// Deeper nesting of parentheses is refused.
const MAX_NESTING: i32 = 500;
/// Longer statements are refused.
const MAX_TOKENS: usize = 500_000;

/// Tried in turn on a statement that the detected dialect's grammar rejects.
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

/// First words of statements that hold nothing to explain.
const OTHER_STATEMENTS: &str = "add analyze assert attach begin break cache call checkpoint close comment commit \
    continue copy dbcc deallocate declare delete desc describe detach dfs do else end exec execute export fetch \
    flush goto grant if import install load lock merge msck open optimize pragma prepare print put raiserror \
    refresh reindex rename reset return revoke rollback savepoint set show source start throw truncate uncache \
    unload unlock unset update use vacuum for loop raise repeat until waitfor while";

pub enum Statement {
    Query {
        query: Arc<ParsedQuery>,
        target: Option<Target>,
    },
    /// CREATE, ALTER or DROP, for the catalog to read.
    Definition(Tokens),
    /// `INSERT ... VALUES`, parsed only if its rows are wanted.
    Rows {
        span: Span,
        dialect: Dialect,
    },
    Invalid(Diagnostic),
}

#[derive(Debug)]
pub struct ParsedQuery {
    pub ast: Box<ast::Query>,
    pub tokens: Tokens,
    pub extents: Extents,
    pub dialect: Dialect,
    /// The variables and routine parameters that the file has declared so far.
    pub variables: Vec<String>,
}

impl ParsedQuery {
    /// An expression from DDL, and `SELECT expression` as the statement to bind it in.
    pub fn of_expression(tokens: &Tokens, dialect: Dialect) -> Option<(ParsedQuery, ast::Expr)> {
        let select = TokenWithSpan::new(Token::make_keyword("SELECT"), tokens.list.first()?.span);
        let list = std::iter::once(select).chain(tokens.list.iter().cloned()).collect();
        let query = ScriptParser::new(&tokens.span.file, dialect, true).query(list, false).ok()?;
        let [ast::SelectItem::UnnamedExpr(expr)] = query.ast.body.as_select()?.projection.as_slice() else {
            return None;
        };
        let expr = expr.clone();
        Some((query, expr))
    }
}

/// The view or table that a query defines.
pub struct Target {
    /// The statement up to the query.
    pub header: Tokens,
}

pub(super) struct ScriptParser<'a> {
    file: &'a Arc<SourceFile>,
    dialect: Dialect,
    dialect_was_named: bool,
    variables: Vec<String>,
    pub choices: Vec<Choice>,
}

impl<'a> ScriptParser<'a> {
    pub fn new(file: &'a Arc<SourceFile>, dialect: Dialect, dialect_was_named: bool) -> Self {
        Self { file, dialect, dialect_was_named, variables: Vec::new(), choices: Vec::new() }
    }

    pub fn statements(&mut self) -> Vec<Statement> {
        let script = split(&self.file.text, self.dialect);
        let mut statements = Vec::new();
        for chunk in &script.chunks {
            let code = &script.code[chunk.range.clone()];
            let first_word =
                code.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
            let has_word =
                |wanted: &str| code.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case(wanted));
            // A dump's rows can run to gigabytes, so they are not even tokenized.
            if first_word.eq_ignore_ascii_case("insert")
                && chunk.flaw.is_none()
                && !has_word("select")
                && !has_word("create")
            {
                statements.push(Statement::Rows { span: self.file.span(chunk.range.clone()), dialect: self.dialect });
                continue;
            }
            match self.tokens(&script.code, chunk) {
                Ok(tokens) => {
                    let each = divide(&script.code, tokens).into_iter().flat_map(repair::one_for_each_insert);
                    statements.extend(each.filter_map(|one| self.statement(one)));
                }
                Err(problem) if has_word("select") || matches!(chunk.flaw, Some(Flaw::Unclosed { .. })) => {
                    statements.push(Statement::Invalid(problem));
                }
                Err(_) if is_other_statement(first_word) => {}
                Err(problem) => statements.push(Statement::Invalid(Diagnostic::warning(problem.span, problem.message))),
            }
        }
        statements
    }

    fn tokens(&self, code: &str, chunk: &Chunk) -> Result<Vec<TokenWithSpan>, Diagnostic> {
        match chunk.flaw {
            Some(Flaw::LookAlike { at, found, meant }) => {
                let kind = match found {
                    '\u{ff01}'..='\u{ff5e}' | '。' | '、' => "full-width character",
                    _ if meant == '-' => "typographic dash",
                    _ => "curly quote",
                };
                let message = format!("the {kind} {found} (U+{:04X}) is not SQL", found as u32);
                Err(Diagnostic::error(self.file.span(at..at + found.len_utf8()), message)
                    .help(format!("type {meant} instead")))
            }
            Some(Flaw::Unclosed { at, what }) => {
                Err(Diagnostic::error(self.file.span(at..at + 1), format!("this {what} is never closed")))
            }
            None => tokenize(self.file, code, chunk.range.clone(), self.dialect),
        }
    }

    fn statement(&mut self, mut all: Vec<TokenWithSpan>) -> Option<Statement> {
        use Keyword as K;
        let first = all.first()?.clone();
        let lead = keyword(&first.token);
        self.variables.extend(declared_names(&all));
        let start = match lead {
            K::SELECT | K::VALUES => Some(0),
            K::WITH | K::FROM => {
                repair::drop_insert_clause(&mut all);
                Some(0)
            }
            K::INSERT | K::REPLACE | K::CREATE | K::ALTER | K::EXPLAIN | K::CACHE | K::DECLARE | K::RETURN => {
                query_start(&all)
            }
            K::UPDATE | K::DELETE if all.iter().any(|token| keyword(&token.token) == K::SELECT) => {
                let text = format!("only the rows that this {first} touches are planned, as a SELECT");
                self.choices.push(Choice { text, at: Some(range_of(&first).start) });
                repair::select_touched_rows(&mut all);
                Some(0)
            }
            K::MERGE => repair::keep_query_after(K::USING, &mut all).then_some(0),
            K::COPY => repair::keep_query_after(K::COPY, &mut all).then_some(0),
            _ if first.token == Token::LParen => Some(0),
            _ => None,
        };
        if let Some(start) = start {
            let header = Tokens::new(self.file, all.drain(..start).collect());
            let target = matches!(lead, K::CREATE | K::ALTER).then_some(Target { header });
            return Some(match self.query(all, start > 0) {
                Ok(query) => Statement::Query { query: Arc::new(query), target },
                Err(problem) => Statement::Invalid(problem),
            });
        }
        let tokens = Tokens::new(self.file, all);
        match lead {
            K::CREATE | K::ALTER | K::DROP => Some(Statement::Definition(tokens)),
            K::INSERT | K::REPLACE => Some(Statement::Rows { span: tokens.span, dialect: self.dialect }),
            _ if is_other_statement(&first.to_string()) => None,
            _ => {
                let (span, word) = (self.file.span(range_of(&first)), first.to_string());
                let message = format!("a statement cannot start with `{word}`");
                let meant_as_query = closest(&word, ["select"]).is_some()
                    || tokens.list.iter().any(|token| matches!(keyword(&token.token), K::SELECT | K::FROM));
                let problem =
                    if meant_as_query { Diagnostic::error(span, message) } else { Diagnostic::warning(span, message) };
                Some(Statement::Invalid(problem.suggest(&word, ["SELECT", "WITH", "CREATE", "INSERT"])))
            }
        }
    }

    fn query(&mut self, mut tokens: Vec<TokenWithSpan>, is_embedded: bool) -> Result<ParsedQuery, Diagnostic> {
        self.check_size(&tokens)?;
        self.settle_double_quotes(&mut tokens);
        repair::normalize(&mut tokens, is_embedded);
        let (ast, extents) = self.parse(&mut tokens).or_else(|problem| match vendor::respell(&mut tokens) {
            true => self.parse(&mut tokens).map_err(|again| furthest(problem, again)),
            false => Err(problem),
        })?;
        Ok(ParsedQuery {
            ast,
            extents,
            tokens: Tokens::new(self.file, tokens),
            dialect: self.dialect,
            variables: self.variables.clone(),
        })
    }

    /// Tries each grammar in turn. The one that gets furthest gives the error.
    fn parse(&self, tokens: &mut Vec<TokenWithSpan>) -> Result<(Box<ast::Query>, Extents), Diagnostic> {
        let others = FALLBACKS.into_iter().filter(|&other| other != self.dialect);
        let grammars = std::iter::once(self.dialect).chain(others).map(Dialect::grammar);
        let (mut problems, mut misreading) = (Vec::new(), None);
        for grammar in grammars.chain([&HiveDialect {} as _]) {
            let grammar = grammar::Grammar::new(grammar);
            let parser = Parser::new(&grammar).with_recursion_limit(5 * MAX_NESTING as usize);
            let mut parser = parser.with_tokens_with_locations(std::mem::take(tokens));
            let parsed = parser.parse_query().and_then(|ast| match parser.peek_token_ref().token {
                Token::EOF => Ok(ast),
                _ => parser.expected_ref("the end of the statement", parser.peek_token_ref()),
            });
            *tokens = parser.into_tokens();
            match parsed.map(|ast| (repair::misreading(&ast), ast)) {
                Ok((None, ast)) => return Ok((ast, grammar.into_extents())),
                Ok((Some((range, message)), _)) => misreading = Some(Diagnostic::error(self.file.span(range), message)),
                Err(error @ ParserError::RecursionLimitExceeded) => {
                    return Err(syntax_error::describe(self.file, &error, tokens));
                }
                Err(error) => problems.push(syntax_error::describe(self.file, &error, tokens)),
            }
        }
        Err(misreading.or(problems.into_iter().reduce(furthest)).expect("at least one grammar was tried"))
    }

    fn check_size(&self, tokens: &[TokenWithSpan]) -> Result<(), Diagnostic> {
        let mut open = Vec::new();
        let solid = tokens.iter().filter(|token| !is_space(token));
        for (count, token) in solid.enumerate() {
            let refuse = |message: String| Err(Diagnostic::error(self.file.span(range_of(token)), message));
            match token.token {
                Token::LParen if open.len() == MAX_NESTING as usize => {
                    return refuse(format!("parentheses are nested more than {MAX_NESTING} deep, which is the limit"));
                }
                Token::LParen => open.push(token),
                Token::RParen if open.pop().is_none() => return refuse("this `)` closes nothing".into()),
                _ if count >= MAX_TOKENS => {
                    return refuse(format!("the statement has more than {MAX_TOKENS} tokens, which is the limit"));
                }
                _ => {}
            }
        }
        open.pop()
            .map_or(Ok(()), |token| Err(Diagnostic::error(self.file.span(range_of(token)), "this `(` is never closed")))
    }

    /// Decides whether `"x"` is a name or a string, and records the choice where it could have gone the other way.
    fn settle_double_quotes(&mut self, tokens: &mut [TokenWithSpan]) {
        let quoted = repair::double_quoted(tokens);
        let Some(&(first, _)) = quoted.iter().find(|(_, in_value_position)| *in_value_position).or(quoted.first())
        else {
            return;
        };
        let only_values = quoted.iter().all(|&(_, in_value_position)| in_value_position);
        let guess_strings = only_values && !self.dialect_was_named && self.dialect.unknown_quoted_name_is_string();
        let are_strings = self.dialect.has_c_strings() || guess_strings;
        if !self.dialect_was_named && (are_strings || quoted.iter().any(|&(_, in_value_position)| in_value_position)) {
            let reading = if are_strings { "a string" } else { "a column name" };
            let like = if guess_strings { "MySQL and SQLite" } else { self.dialect.title() };
            let text = format!("{} is {reading}, as in {like} (--dialect overrides)", tokens[first]);
            self.choices.push(Choice { text, at: Some(range_of(&tokens[first]).start) });
        }
        for (at, _) in quoted {
            let (Token::Word(sqlparser::tokenizer::Word { value, .. }) | Token::DoubleQuotedString(value)) =
                &tokens[at].token
            else {
                continue;
            };
            let is_name = !are_strings || repair::must_be_name(tokens, at);
            tokens[at].token =
                if is_name { Token::make_word(value, Some('"')) } else { Token::SingleQuotedString(value.clone()) };
        }
    }
}

fn furthest(first: Diagnostic, second: Diagnostic) -> Diagnostic {
    if second.span.range().start > first.span.range().start { second } else { first }
}

fn is_other_statement(first_word: &str) -> bool {
    OTHER_STATEMENTS.split_whitespace().any(|word| word.eq_ignore_ascii_case(first_word))
}

/// Where the query starts inside INSERT, CREATE ... AS and the like. Headers vary too much among dialects to parse.
fn query_start(tokens: &[TokenWithSpan]) -> Option<usize> {
    use Keyword as K;
    let solid: Vec<_> = tokens.iter().enumerate().filter(|(_, token)| !is_space(token)).collect();
    let word = |position: usize| solid.get(position).map_or(K::NoKeyword, |(_, token)| keyword(&token.token));
    let is_paren = |position: usize| solid.get(position).is_some_and(|(_, token)| token.token == Token::LParen);
    let starts_query = |position: usize| match word(position) {
        K::SELECT => true,
        K::WITH => {
            word(position + 1) == K::RECURSIVE
                || word(position + 2) == K::AS && !matches!(word(position + 3), K::SELECT | K::WITH)
                || is_paren(position + 2) && !is_paren(position + 1)
        }
        _ => false,
    };
    let mut depth = 0;
    for (position, (at, token)) in solid.iter().enumerate().skip(1) {
        if depth == 0 {
            let inside_parentheses = (position..).find(|&next| !is_paren(next)).unwrap_or(position);
            if starts_query(inside_parentheses) {
                return Some(*at);
            }
            if word(position) == K::VALUES {
                return (word(position - 1) == K::AS).then_some(*at);
            }
        }
        depth += nesting(&token.token);
    }
    None
}

/// Parses a statement that `Statement::Rows` put aside.
pub fn parse_insert(span: &Span, dialect: Dialect) -> Result<ast::Insert, Diagnostic> {
    let code = split(span.text(), dialect).code;
    let parsed =
        [dialect, Dialect::Generic].into_iter().find_map(|dialect| Parser::parse_sql(dialect.grammar(), &code).ok());
    match parsed.and_then(|mut statements| statements.pop()) {
        Some(ast::Statement::Insert(insert)) => Ok(insert),
        _ => {
            let start = span.range().end - code.trim_start().len();
            Err(Diagnostic::warning(
                span.file.span(start..start + 6),
                "this INSERT does not parse, so its rows are not used",
            ))
        }
    }
}
