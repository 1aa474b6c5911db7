//! Sorts a script's statements into queries, definitions and data, and parses the queries.

use std::sync::Arc;

use sqlparser::ast;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::divide::{declared_names, divide};
use super::extents::Extents;
use super::split::{Chunk, Flaw, split};
use super::tokens::{Tokens, is_word, keyword, range_of};
use super::{Diagnostic, Dialect, Role, SourceFile, Span, closest};
use attempts::{Attempts, Parsed};
use grammar::Grammar;
use precedence::Ranking;

mod attempts;
mod changes;
mod delegate;
mod double_quotes;
mod grammar;
mod misreading;
mod operands;
mod precedence;
mod recorder;
mod regroup;
mod repair;
mod syntax_error;
mod tokenize;
mod vendor;

pub use repair::DISTINCT_SETS;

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
    /// Otherwise it was detected, and may be wrong.
    pub dialect_was_named: bool,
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

    /// The dialect whose rules hold for names, for the order of NULLs, and in the SQL that we write.
    pub fn trusted_dialect(&self) -> Dialect {
        if self.dialect_was_named { self.dialect } else { self.dialect.when_detected() }
    }
}

/// The view or table that a query defines.
pub struct Target {
    /// The statement up to the query.
    pub header: Tokens,
}

/// A reading that the file did not dictate.
pub struct Choice {
    pub text: String,
    /// Absent when the choice holds for the whole file.
    pub at: Option<usize>,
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

    /// One that reads `file` as `query` was read.
    pub fn like(query: &ParsedQuery, file: &'a Arc<SourceFile>) -> Self {
        Self { variables: query.variables.clone(), ..Self::new(file, query.dialect, query.dialect_was_named) }
    }

    pub fn statements(&mut self) -> Vec<Statement> {
        let script = split(&self.file.parsable_text(), self.dialect, self.dialect_was_named);
        self.choices.extend(script.choices.iter().map(|(at, text)| Choice { text: text.clone(), at: Some(*at) }));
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
                    let each = divide(&script.code, tokens).into_iter().flat_map(changes::one_for_each_insert);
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
                let problem = Diagnostic::error(self.file.span(at..at + 1), format!("this {what} is never closed"));
                if self.file.text[chunk.range.clone()].contains("\\'") && !self.dialect.has_backslash_escapes() {
                    return Err(problem.help("if \\' stands for a quote here, name a --dialect in which it does"));
                }
                Err(problem)
            }
            Some(Flaw::BuiltAtRunTime { at }) => {
                let message = "EXECUTE IMMEDIATE builds this statement when it runs, so it cannot be planned";
                Err(Diagnostic::warning(self.file.span(at..at + 1), message))
            }
            None => tokenize::tokenize(self.file, code, chunk.range.clone(), self.dialect),
        }
    }

    fn statement(&mut self, mut all: Vec<TokenWithSpan>) -> Option<Statement> {
        use Keyword as K;
        let first = all.first()?.clone();
        let lead = keyword(&first.token);
        self.variables.extend(declared_names(&all));
        if matches!(lead, K::UPDATE | K::DELETE | K::WITH) && changes::row_changing_verb(&all).is_some() {
            return self.touched_rows(all);
        }
        let query_start = match lead {
            K::SELECT | K::VALUES | K::TABLE => Some(0),
            K::WITH | K::FROM => {
                changes::drop_insert_clause(&mut all);
                Some(0)
            }
            K::INSERT | K::REPLACE | K::CREATE | K::ALTER | K::EXPLAIN | K::CACHE | K::DECLARE | K::RETURN => {
                changes::query_start(&all)
            }
            K::MERGE if changes::keep_query_after(K::USING, &mut all) => Some(0),
            K::COPY if changes::keep_query_after(K::COPY, &mut all) => Some(0),
            _ if first.token == Token::LParen => Some(0),
            _ => None,
        };
        if let Some(start) = query_start {
            let header = Tokens::new(self.file, all.drain(..start).collect());
            let target = matches!(lead, K::CREATE | K::ALTER).then_some(Target { header });
            return Some(match self.query(all, start > 0) {
                Ok(query) => Statement::Query { query: Arc::new(query), target },
                Err(problem) => Statement::Invalid(problem),
            });
        }
        let tokens = Tokens::new(self.file, all);
        let has_early_word = |word: &str| tokens.list.iter().take(6).any(|token| is_word(&token.token, word));
        match lead {
            K::CREATE | K::ALTER | K::DROP | K::RENAME => Some(Statement::Definition(tokens)),
            K::EXEC | K::EXECUTE if has_early_word("sp_rename") => Some(Statement::Definition(tokens)),
            K::USE => Some(Statement::Definition(tokens)),
            K::SET if has_early_word("search_path") => Some(Statement::Definition(tokens)),
            K::INSERT | K::REPLACE => Some(Statement::Rows { span: tokens.span, dialect: self.dialect }),
            _ if is_other_statement(&first.to_string()) => None,
            _ => Some(Statement::Invalid(self.unknown_statement(&first, &tokens))),
        }
    }

    fn unknown_statement(&self, first: &TokenWithSpan, tokens: &Tokens) -> Diagnostic {
        let span = self.file.span(range_of(first));
        let word = first.to_string();
        let message = format!("a statement cannot start with `{word}`");
        let meant_as_query = closest(&word, ["select"]).is_some()
            || tokens.list.iter().any(|token| matches!(keyword(&token.token), Keyword::SELECT | Keyword::FROM));
        let problem =
            if meant_as_query { Diagnostic::error(span, message) } else { Diagnostic::warning(span, message) };
        problem.suggest(&word, ["SELECT", "WITH", "CREATE", "INSERT"])
    }

    /// UPDATE or DELETE, as the query that finds its rows.
    fn touched_rows(&mut self, mut tokens: Vec<TokenWithSpan>) -> Option<Statement> {
        if self.file.role == Role::Definitions {
            return None;
        }
        let verb = changes::row_changing_verb(&tokens)?;
        let text = format!("only the rows that this {verb} touches are planned, as a SELECT");
        self.choices.push(Choice { text, at: Some(range_of(verb).start) });
        let holds_query = tokens.iter().any(|token| keyword(&token.token) == Keyword::SELECT);
        changes::select_touched_rows(&mut tokens, self.dialect);
        Some(match self.query(tokens, false) {
            Ok(query) => Statement::Query { query: Arc::new(query), target: None },
            Err(problem) if holds_query => Statement::Invalid(problem),
            Err(problem) => Statement::Invalid(Diagnostic::warning(problem.span, problem.message)),
        })
    }

    fn query(&mut self, mut tokens: Vec<TokenWithSpan>, is_embedded: bool) -> Result<ParsedQuery, Diagnostic> {
        if let Some((index, text)) = double_quotes::settle(&mut tokens, self.dialect, self.dialect_was_named) {
            self.choices.push(Choice { text, at: Some(range_of(&tokens[index]).start) });
        }
        repair::normalize(&mut tokens, is_embedded);
        let has_c_logic = self.settle_c_logic(&tokens);
        let Parsed { mut ast, extents, grammar } = self.attempts(has_c_logic).parse(&mut tokens)?;
        if has_c_logic {
            regroup::apply_c_logic(&mut ast);
        }
        let tokens = Tokens::new(self.file, tokens);
        if self.dialect_was_named && grammar != self.dialect {
            let own = self.dialect.title();
            let other = grammar.title();
            let text = format!("our grammar for {own} rejects this statement, so it is read with that for {other}");
            self.choices.push(Choice { text, at: Some(tokens.span.range().start) });
        }
        Ok(ParsedQuery {
            ast,
            tokens,
            extents,
            dialect: self.dialect,
            dialect_was_named: self.dialect_was_named,
            variables: self.variables.clone(),
        })
    }

    fn attempts(&self, has_c_logic: bool) -> Attempts<'a> {
        let meaning = if self.dialect_was_named { self.dialect } else { self.dialect.when_detected() };
        Attempts { file: self.file, dialect: self.dialect, ranking: Ranking { dialect: meaning, has_c_logic } }
    }

    /// Whether `||` is OR and `&&` is AND. With no dialect named, they are if they stand between conditions.
    fn settle_c_logic(&mut self, tokens: &[TokenWithSpan]) -> bool {
        let is_operator = |token: &&TokenWithSpan| matches!(token.token, Token::StringConcat | Token::Overlap);
        let Some(first) = tokens.iter().find(is_operator) else { return false };
        if self.dialect_was_named || !(self.dialect.has_c_logic() || self.dialect == Dialect::Generic) {
            return self.dialect.has_c_logic();
        }
        let trial = self.attempts(true).parse(&mut tokens.to_vec());
        let has_c_logic = trial.is_ok_and(|parsed| regroup::c_logic_joins_conditions(&parsed.ast));
        let reading = match (&first.token, has_c_logic) {
            (Token::StringConcat, true) => "|| is OR, as in MySQL",
            (_, true) => "&& is AND, as in MySQL",
            (Token::StringConcat, false) if self.dialect.has_c_logic() => "|| joins strings, unlike in MySQL",
            (_, false) => return self.dialect.has_c_logic(),
        };
        self.choices.push(Choice { text: format!("{reading} (--dialect overrides)"), at: Some(range_of(first).start) });
        has_c_logic
    }
}

fn is_other_statement(first_word: &str) -> bool {
    OTHER_STATEMENTS.split_whitespace().any(|word| word.eq_ignore_ascii_case(first_word))
}

/// Parses a statement that `Statement::Rows` put aside.
pub fn parse_insert(span: &Span, dialect: Dialect) -> Result<ast::Insert, Diagnostic> {
    let code = split(span.text(), dialect, false).code;
    let parsed = [dialect, Dialect::Generic]
        .into_iter()
        .find_map(|dialect| Parser::parse_sql(&Grammar::of(dialect), &code).ok());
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
