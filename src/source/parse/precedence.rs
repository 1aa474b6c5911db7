//! A dialect's ranking of operators, in the numbers that the parser compares.

use sqlparser::dialect::{self, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use crate::dialect::{Dialect, OperatorClass as Class};
use crate::source::tokens::keyword;

// These bind more tightly than any level of a dialect's own.
const AT_TIME_ZONE: u8 = 100;
const COLLATE: u8 = 110;
pub const SIGN: u8 = 120;
const POSTFIX: u8 = 130;
const PERIOD: u8 = 140;

#[derive(Clone, Copy, Debug)]
pub struct Ranking {
    pub dialect: Dialect,
    /// `||` is OR and `&&` is AND.
    pub has_c_logic: bool,
}

impl Ranking {
    pub fn of_kind(self, precedence: Precedence) -> u8 {
        let class = match precedence {
            Precedence::Period => return PERIOD,
            Precedence::DoubleColon => return POSTFIX,
            Precedence::AtTz => return AT_TIME_ZONE,
            Precedence::MulDivModOp => Class::Product,
            Precedence::PlusMinus => Class::Sum,
            Precedence::Xor => Class::Xor,
            Precedence::Ampersand => Class::BitAnd,
            Precedence::Caret => Class::Caret,
            Precedence::Pipe | Precedence::Colon => Class::BitOr,
            Precedence::PgOther => Class::Other,
            Precedence::Between | Precedence::Like => Class::Membership,
            Precedence::Eq => Class::Equality,
            Precedence::Is => Class::Is,
            Precedence::UnaryNot => Class::Not,
            Precedence::And => Class::And,
            Precedence::Or => Class::Or,
        };
        self.dialect.level_of(class)
    }

    /// `None` where the parser sorts the token into the right kind by itself.
    pub fn of_next_token(self, parser: &Parser, base: &dyn dialect::Dialect) -> Option<u8> {
        // Whether these are operators at all is the grammar's to say.
        let if_operator = |rank: u8| Some(if base.get_next_precedence(parser)?.ok()? == 0 { 0 } else { rank });
        let class = match &parser.peek_token_ref().token {
            Token::Colon => return if_operator(POSTFIX),
            Token::Assignment => return if_operator(self.dialect.level_of(Class::Equality)),
            word if keyword(word) == Keyword::COLLATE => return if_operator(COLLATE),
            word if keyword(word) == Keyword::OPERATOR => Class::Other,
            Token::StringConcat if self.has_c_logic => Class::Or,
            Token::Overlap if self.has_c_logic => Class::And,
            Token::StringConcat => Class::Concat,
            Token::Lt | Token::LtEq | Token::Gt | Token::GtEq => Class::Ordering,
            Token::ShiftLeft | Token::ShiftRight => Class::Shift,
            // The word operators that `vendor` respells.
            Token::CustomBinaryOperator(name) if name.starts_with(char::is_alphabetic) => Class::Membership,
            Token::Sharp | Token::CaretAt | Token::Overlap => Class::Other,
            Token::Tilde | Token::TildeAsterisk | Token::DoubleTilde | Token::DoubleTildeAsterisk => Class::Other,
            Token::ExclamationMarkTilde | Token::ExclamationMarkTildeAsterisk => Class::Other,
            Token::ExclamationMarkDoubleTilde | Token::ExclamationMarkDoubleTildeAsterisk => Class::Other,
            _ => return None,
        };
        Some(self.dialect.level_of(class))
    }
}
