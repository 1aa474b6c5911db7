//! What an expression can evaluate to, in three-valued logic, when some columns are NULL and the rest are unknown.
//!
//! Constant folding and null rejection both rest on this. It decides only what all dialects agree on, and keeps apart
//! what can happen from what it merely cannot rule out.

mod evaluator;
mod literals;
mod operations;
mod outcomes;

use super::{Column, ColumnSet, Expr, Literal, Op};
use evaluator::Evaluator;
pub use literals::compare_literals;
use outcomes::Chance;

/// A row that an outer join has padded with NULLs.
#[derive(Clone, Copy)]
pub struct Padding<'a> {
    pub nulls: &'a ColumnSet,
    /// Whether to work out constants, such as `COALESCE(NULL, 0) > 10`, besides following NULLs.
    pub fold_constants: bool,
}

/// Whether a condition rejects every row that is padded with NULLs.
#[derive(Clone, Debug, PartialEq)]
pub enum NullRejection {
    Proved,
    /// It is true of some such rows, or with `always` of all.
    Disproved {
        always: bool,
    },
    /// It turns on this part of the condition, whose value for such a row we cannot work out.
    Unknown(Expr),
}

/// An answer of `Expr::rejects`. A condition that passes a chain of joins is asked the same at each.
#[derive(Clone, Copy)]
pub struct Rejection {
    /// A bit for each column that the condition reads.
    nulls: u16,
    fold_constants: bool,
    rejects: bool,
}

impl<'a> Padding<'a> {
    fn evaluator(self) -> Evaluator<'a> {
        Evaluator { nulls: self.nulls, fold_constants: self.fold_constants, never_null: &|_| false }
    }
}

impl Expr {
    /// The expression's value, if it has only one whatever the row.
    pub fn constant_value(&self) -> Option<Literal> {
        Padding { nulls: &ColumnSet::default(), fold_constants: true }.evaluator().outcomes(self).only_literal()
    }

    /// Whether the condition is never true on such a row.
    pub fn rejects(&self, padding: Padding) -> bool {
        let evaluated = || padding.evaluator().truth(self).yes == Chance::Never;
        if self.columns().len() > u16::BITS as usize {
            return evaluated();
        }
        let is_null = |column: &Column| u16::from(padding.nulls.contains(column));
        let nulls = self.columns().iter().fold(0, |bits, column| bits << 1 | is_null(column));
        let fold_constants = padding.fold_constants;
        let known =
            self.last_rejection().get().filter(|last| (last.nulls, last.fold_constants) == (nulls, fold_constants));
        let rejects = known.map_or_else(evaluated, |last| last.rejects);
        self.last_rejection().set(Some(Rejection { nulls, fold_constants, rejects }));
        rejects
    }

    /// Whether the condition is never true when all of `nulls` are NULL.
    pub fn rejects_nulls(&self, nulls: &ColumnSet) -> bool {
        self.rejects(Padding { nulls, fold_constants: true })
    }

    /// Whether the expression is NULL whenever all of `nulls` are.
    pub fn is_null_when(&self, nulls: &ColumnSet) -> bool {
        Padding { nulls, fold_constants: false }.evaluator().outcomes(self).is_always_null()
    }

    /// As `rejects_nulls`, but it tells a condition that can be true from one of which we cannot say. `never_null`
    /// is asked of the other columns.
    pub fn null_rejection(&self, nulls: &ColumnSet, never_null: &dyn Fn(&Column) -> bool) -> NullRejection {
        let evaluator = Evaluator { nulls, fold_constants: true, never_null };
        let truth = evaluator.truth(self);
        // Operands are worked out one by one, which misses that `coalesce(r.a, l.a) <> l.a` has one value on both sides.
        let has_linked_operands = |part: &Expr| match (part.op(), part.args()) {
            (Op::Compare(_) | Op::Same { .. }, [left, right]) => {
                part.columns().overlaps(nulls)
                    && left.columns().iter().any(|column| !nulls.contains(column) && right.columns().contains(column))
            }
            _ => false,
        };
        if truth.yes == Chance::Sometimes
            && let Some(comparison) = self.find(&has_linked_operands)
        {
            return NullRejection::Unknown(comparison.clone());
        }
        match truth.yes {
            Chance::Never => NullRejection::Proved,
            Chance::Sometimes => NullRejection::Disproved { always: truth.not_true() == Chance::Never },
            Chance::Perhaps => NullRejection::Unknown(self.source_of_doubt(&evaluator).clone()),
        }
    }

    /// The innermost part that reads the padding and that we cannot work out.
    fn source_of_doubt(&self, evaluator: &Evaluator) -> &Expr {
        let is_in_doubt =
            |arg: &&Expr| arg.columns().overlaps(evaluator.nulls) && evaluator.outcomes(arg).is_in_doubt();
        match self.args().iter().find(is_in_doubt) {
            Some(arg) => arg.source_of_doubt(evaluator),
            None => self,
        }
    }
}
