//! One of the parser's grammars, watched as it reads expressions.

use std::cell::{Cell, RefCell};

use sqlparser::ast;
use sqlparser::dialect::{self, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::delegate::delegate_to_base;
use super::recorder::Recorder;
use crate::source::extents::Extents;
use crate::source::tokens::{is_space, range_of};

#[derive(Debug)]
pub struct Grammar {
    base: &'static dyn dialect::Dialect,
    recorder: RefCell<Recorder>,
    /// The next call of `parse_prefix` comes from our own, and is for the parser to answer.
    is_reentering: Cell<bool>,
}

impl Grammar {
    pub fn new(base: &'static dyn dialect::Dialect) -> Self {
        Self { base, recorder: RefCell::default(), is_reentering: Cell::new(false) }
    }

    pub fn into_extents(self) -> Extents {
        self.recorder.into_inner().finish()
    }

    fn operand(&self, parser: &mut Parser) -> Result<ast::Expr, ParserError> {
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
        if let Ok(operand) = &operand
            && !continues_path
        {
            recorder.open(start);
            // A name may be only the first part of a path.
            if !matches!(operand, ast::Expr::Identifier(_)) {
                recorder.record(range_of(last_token(parser)).end);
            }
        }
        Some(operand)
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        self.recorder.borrow_mut().before_operator(range_of(last_token(parser)).end);
        self.base.get_next_precedence(parser)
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
}

/// The last token that the parser has taken.
fn last_token<'a>(parser: &'a Parser) -> &'a TokenWithSpan {
    let mut taken = (0..parser.index()).rev().map(|index| parser.token_at(index));
    taken.find(|token| !is_space(token) && token.token != Token::EOF).unwrap_or(parser.token_at(0))
}
