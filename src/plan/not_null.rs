//! Which columns and expressions can be shown to hold no NULL.

use super::operator::*;
use super::{Arithmetic, Column, ColumnSet, Conjunct, Expr, Fact, Literal, Op, Plan, SubqueryKind};
use crate::catalog::Family;
use crate::dialect::{Nulls, OnEmpty, Role};

impl Expr {
    /// Whether the expression cannot be NULL, given which columns cannot.
    pub fn is_never_null(&self, never_null: &impl Fn(&Column) -> bool) -> bool {
        let args = self.args();
        let no_operand_is_null = || args.iter().all(|arg| arg.is_never_null(never_null));
        match self.op() {
            Op::Column(column) => never_null(column),
            Op::Literal(literal) => *literal != Literal::Null,
            Op::Is { .. } | Op::Same { .. } => true,
            Op::Subquery(subquery) => subquery.kind == SubqueryKind::Exists,
            // SQLite takes the remainder of integers, so to it `% 0.5` is a division by zero.
            Op::Arithmetic(Arithmetic::Remainder) if args[1].as_integer().is_none() => false,
            // Some engines give NULL where others raise an error, as for a division by zero.
            Op::Arithmetic(_) => self.fallible_part().is_none() && no_operand_is_null(),
            Op::Cast { .. } => args[0].ty().always_converts_to(self.ty()) && no_operand_is_null(),
            Op::And | Op::Or | Op::Not | Op::Negate | Op::Concat => no_operand_is_null(),
            Op::Compare(_) | Op::In { .. } | Op::Between { .. } | Op::Like { .. } => no_operand_is_null(),
            Op::Case => {
                let has_else = args.len() % 2 == 1;
                let mut results = args.chunks(2).filter_map(<[Expr]>::last);
                has_else && results.all(|result| result.is_never_null(never_null))
            }
            _ => match self.role() {
                _ if self.function().is_some_and(|function| function.nulls() == Nulls::FirstNotNull) => {
                    args.iter().any(|arg| arg.is_never_null(never_null))
                }
                Some(Role::Abs | Role::Upper | Role::Lower | Role::Length) if args.len() == 1 => {
                    // Text that is no number may become NULL on the way, and so may what is not text.
                    let expected = if self.has_role(Role::Abs) { Family::Number } else { Family::Text };
                    args[0].ty().family() == Some(expected) && no_operand_is_null()
                }
                Some(Role::RowNumber | Role::Rank | Role::DenseRank) => true,
                _ => self.on_empty() == Some(OnEmpty::Zero),
            },
        }
    }

    /// Whether it cannot be NULL even when every column is.
    fn is_never_null_by_itself(&self) -> bool {
        self.is_never_null(&|_| false)
    }
}

impl Plan {
    /// Whether an output column is known to hold no NULL.
    pub fn is_never_null(&self, column: &Column) -> bool {
        let in_input = |column: &Column| self.input().outputs().contains(column) && self.input().is_never_null(column);
        let defined_by = |item: &Item| {
            item.column == *column && (item.expr.is_never_null(&in_input) || self.input().rules_out_null_in(&item.expr))
        };
        let position_in = |columns: &[Column]| columns.iter().position(|own| own == column);
        match self.operator() {
            Operator::Scan(scan) => {
                let is_declared = scan.position(column).is_some_and(|at| scan.table.columns[at].not_null);
                is_declared || rejects_null_in(&scan.filters, column)
            }
            Operator::Filter(conjuncts) => rejects_null_in(conjuncts, column) || in_input(column),
            Operator::Project(project) => project.items.iter().any(defined_by),
            Operator::Join(join) if join.mark.as_ref() == Some(column) => join.null_aware.is_empty(),
            Operator::Join(join) => Side::BOTH.into_iter().any(|side| self.is_never_null_from(join, side, column)),
            Operator::Aggregate(aggregate) => {
                // Every group has a row, but for the total of an empty input.
                let has_a_value = |call: &Item| {
                    call.column == *column
                        && !aggregate.has_empty_set()
                        && matches!(
                            call.expr.role(),
                            Some(Role::Min | Role::Max | Role::Sum | Role::Avg | Role::AnyValue)
                        )
                        && matches!((call.expr.op(), call.expr.args()), (Op::Call(_), [only]) if only.is_never_null(&in_input))
                };
                aggregate.keys_in_every_set().chain(&aggregate.calls).any(defined_by)
                    || aggregate.calls.iter().any(has_a_value)
            }
            Operator::Window(calls) => match calls.iter().find(|call| call.column == *column) {
                Some(call) => call.function.is_never_null_by_itself(),
                None => in_input(column),
            },
            Operator::RowId(id) => id == column || in_input(column),
            Operator::DistinctOn(_) | Operator::Sort(_) | Operator::Limit(_) => in_input(column),
            Operator::SetOperation(set) => {
                let Some(at) = position_in(&set.columns) else { return false };
                let branches = self.inputs().iter().zip(set.branches.iter());
                let mut answers = branches.map(|(input, columns)| input.is_never_null(&columns[at]));
                set.is_paired()
                    && match set.kind {
                        SetKind::Union => answers.all(|is_never_null| is_never_null),
                        SetKind::Intersect => answers.any(|is_never_null| is_never_null),
                        SetKind::Except => answers.next() == Some(true),
                    }
            }
            Operator::Values(values) => {
                let Some(at) = position_in(&values.columns) else { return false };
                values.rows.iter().all(|row| row[at].is_never_null_by_itself())
            }
            Operator::With(_) => self.inputs()[1].is_never_null(column),
            Operator::Unnest(unnest) => unnest.first_position.is_some() && unnest.columns.last() == Some(column),
            Operator::AsOf(_) if self.input().outputs().contains(column) => in_input(column),
            Operator::AsOf(join) => !join.keeps_unmatched && self.side(Side::Right).is_never_null(column),
            Operator::CteRef(_) | Operator::Opaque(_) => false,
        }
    }

    /// Whether a condition on this very expression has, as `lower(a) IS NOT NULL` does.
    fn rules_out_null_in(&self, value: &Expr) -> bool {
        let fails_on_null = |fact: &Fact| {
            let for_null = fact.conjunct.expr.restated(value, &Expr::null());
            !fact.unless_null && for_null.is_some_and(|test| test.rejects_nulls(&ColumnSet::default()))
        };
        value.as_column().is_none()
            && !value.is_volatile()
            && !value.ty().may_be_row()
            && self.facts_about(value).iter().any(fails_on_null)
    }

    fn is_never_null_from(&self, join: &Join, side: Side, column: &Column) -> bool {
        let input = self.side(side);
        if !input.outputs().contains(column) || join.kind.pads(side) {
            return false;
        }
        let every_row_passed_on = !join.kind.preserves(side);
        every_row_passed_on && rejects_null_in(&join.on, column) || input.is_never_null(column)
    }
}

fn rejects_null_in(conjuncts: &[Conjunct], column: &Column) -> bool {
    let nulls = ColumnSet::of(column);
    conjuncts.iter().any(|conjunct| conjunct.columns().contains(column) && conjunct.expr.rejects_nulls(&nulls))
}
