//! Operators that the output dialect would accept as written, and compute in another way than the input's dialect.
//! Functions stay as written: where the output dialect lacks one, the database says so.

use super::{OutputDialect, Result, Writer};
use crate::catalog::{Family, Type};
use crate::dialect::{Dialect, Rounding};
use crate::plan::print::{Precedence, Printed};
use crate::plan::{Arithmetic, Expr, Literal, Op};

impl OutputDialect {
    pub(super) fn as_input(self) -> Dialect {
        match self {
            Self::Postgres => Dialect::Postgres,
            Self::DuckDb => Dialect::DuckDb,
            Self::Sqlite => Dialect::Sqlite,
        }
    }
}

impl Writer<'_> {
    /// `None` where the usual spelling will do.
    pub(super) fn crossed(&mut self, expr: &Expr, from: Dialect, to: OutputDialect) -> Result<Option<Printed>> {
        let args = expr.args();
        let target = to.as_input();
        let is_integer = |operand: &Expr| matches!(operand.ty(), Type::Integer { .. });
        let product = |text| Printed { text, precedence: Precedence::Product };
        // Standard SQL leaves these choices to the engine that runs it, but SQLite has no times at all.
        let is_settled = from != Dialect::Generic;
        Ok(Some(match expr.op() {
            _ if from == target => return Ok(None),
            Op::Cast { .. } if to == OutputDialect::Sqlite && expr.ty().family() == Some(Family::Time) => {
                let function = if expr.ty() == Type::Date { "date" } else { "datetime" };
                Printed::atom(format!("{function}({})", self.expr(&args[0])?.text))
            }
            Op::Arithmetic(Arithmetic::Divide)
                if is_settled && from.truncates_division() != target.truncates_division() =>
            {
                let dividend = self.expr(&args[0])?.at(Precedence::Sign);
                let divisor = self.expr(&args[1])?.at(Precedence::Sign);
                if from.truncates_division() {
                    // DuckDB's `//` divides fractions as `/` does.
                    product(format!("{dividend} // {divisor}"))
                } else if args.iter().any(|arg| matches!(arg.ty(), Type::Decimal { .. } | Type::Float))
                    && to != OutputDialect::Sqlite
                {
                    product(format!("{dividend} / {divisor}"))
                } else {
                    product(format!("1.0 * {dividend} / {divisor}"))
                }
            }
            Op::Cast { to: name, lenient: false }
                if is_settled
                    && is_integer(expr)
                    && !is_integer(&args[0])
                    && args[0].ty().family() == Some(Family::Number) =>
            {
                let truncates = |dialect: Dialect| dialect.rounding_of_cast(false) == Rounding::TowardZero;
                let function = match (truncates(from), truncates(target)) {
                    (true, false) => "trunc",
                    (false, true) => "round",
                    _ => return Ok(None),
                };
                Printed::atom(format!("CAST({function}({}) AS {name})", self.expr(&args[0])?.text))
            }
            Op::Like { negated, ignore_case: false } if from == Dialect::Sqlite => {
                self.expr(&Expr::new(Op::Like { negated: *negated, ignore_case: true }, args.to_vec()))?
            }
            Op::Like { .. }
                if is_settled
                    && args.len() == 2
                    && has_backslash(&args[1])
                    && from.like_escape() != target.like_escape() =>
            {
                let escape = from.like_escape().map(String::from).unwrap_or_default();
                let escape = Expr::literal(Literal::Text(escape.into()));
                self.expr(&Expr::new(expr.op().clone(), [args, &[escape]].concat()))?
            }
            _ => return Ok(None),
        }))
    }
}

fn has_backslash(pattern: &Expr) -> bool {
    matches!(pattern.as_literal(), Some(Literal::Text(text)) if text.contains('\\'))
}
