//! One of the parser's grammars, given a dialect's own precedence and watched as it reads expressions.

use std::cell::{Cell, RefCell};

use sqlparser::ast;
use sqlparser::dialect::{self, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::delegate::delegate_to_base;
use super::operands::{last_token, nested_type, plain_operand, special_operand};
use super::precedence::Ranking;
use super::recorder::Recorder;
use crate::dialect::Dialect;
use crate::source::extents::Extents;
use crate::source::tokens::range_of;

#[derive(Debug)]
pub struct Grammar {
    base: &'static dyn dialect::Dialect,
    /// What the text means, which stays the same when another dialect's grammar has to read it.
    ranking: Ranking,
    recorder: RefCell<Recorder>,
    /// The next call of `parse_prefix` comes from our own, and is for the parser to answer.
    is_reentering: Cell<bool>,
    /// The parser drops these when it goes back to try another reading.
    errors: RefCell<Vec<ParserError>>,
    furthest: Cell<usize>,
}

impl Grammar {
    pub fn new(base: &'static dyn dialect::Dialect, ranking: Ranking) -> Self {
        Self {
            base,
            ranking,
            recorder: RefCell::default(),
            is_reentering: Cell::new(false),
            errors: RefCell::default(),
            furthest: Cell::new(0),
        }
    }

    /// A dialect's own grammar.
    pub fn of(dialect: Dialect) -> Self {
        Self::new(dialect.grammar(), Ranking { dialect, has_c_logic: false })
    }

    pub fn take_extents(&self) -> Extents {
        self.recorder.take().finish()
    }

    /// Every error met inside an expression.
    pub fn take_errors(&self) -> Vec<ParserError> {
        self.errors.take()
    }

    /// The end of the last expression that was read, in any attempt.
    pub fn furthest(&self) -> usize {
        self.furthest.get()
    }

    fn operand(&self, parser: &mut Parser) -> Result<ast::Expr, ParserError> {
        if let Some(operand) = special_operand(parser, self.ranking)?.or_else(|| plain_operand(parser)) {
            return Ok(operand);
        }
        self.is_reentering.set(true);
        parser.parse_prefix()
    }
}

impl dialect::Dialect for Grammar {
    delegate_to_base!();

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<ast::Expr, ParserError>> {
        if self.is_reentering.take() {
            return None;
        }
        let start = range_of(parser.peek_token_ref()).start;
        let continues_path = last_token(parser).token == Token::Period;
        let depth = self.recorder.borrow_mut().before_operand(start);
        let operand = self.operand(parser);
        let mut recorder = self.recorder.borrow_mut();
        recorder.return_to(depth);
        match &operand {
            Ok(_) if continues_path => {}
            // A name may be only the first part of a path.
            Ok(ast::Expr::Identifier(_)) => recorder.open(start),
            Ok(_) => {
                recorder.open(start);
                recorder.record(range_of(last_token(parser)).end);
            }
            Err(error) => self.errors.borrow_mut().push(error.clone()),
        }
        Some(operand)
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        let end = range_of(last_token(parser)).end;
        self.recorder.borrow_mut().before_operator(end);
        self.furthest.set(self.furthest.get().max(end));
        self.ranking.of_next_token(parser, self.base).map(Ok)
    }

    fn parse_infix(
        &self,
        parser: &mut Parser,
        left: &ast::Expr,
        precedence: u8,
    ) -> Option<Result<ast::Expr, ParserError>> {
        self.recorder.borrow_mut().take_operator();
        self.base.parse_infix(parser, left, precedence)
    }

    fn parse_data_type(&self, parser: &mut Parser) -> Option<Result<ast::DataType, ParserError>> {
        self.base.parse_data_type(parser).or_else(|| nested_type(parser).map(Ok))
    }

    fn prec_value(&self, precedence: Precedence) -> u8 {
        self.ranking.of_kind(precedence)
    }

    /// Only AND can end the lower bound.
    fn between_low_bound_precedence(&self) -> u8 {
        self.ranking.of_kind(Precedence::UnaryNot)
    }

    /// Where an arrow may also read JSON, `special_operand` tells the two apart.
    fn supports_lambda_functions(&self) -> bool {
        self.ranking.dialect.has_lambdas() && !self.ranking.dialect.has_json_arrow()
    }

    /// BigQuery's and Spark's grammars lack them, though the engines have them.
    fn supports_bitwise_shift_operators(&self) -> bool {
        true
    }

    /// UPDATE and DELETE reach the parser in this form.
    fn supports_from_first_select(&self) -> bool {
        true
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.ranking.dialect.has_backslash_escapes()
    }
}
