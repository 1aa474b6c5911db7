//! The casts, functions and arithmetic that a filter puts around a column.

use crate::catalog::{Family, Type};
use crate::dialect::{Period, Role, Wrapping};
use crate::plan::{Arithmetic, Expr, Op};

/// The cast, function or arithmetic that hides the column of a comparison with constants.
pub fn column_wrapper(condition: &Expr) -> Option<&Expr> {
    wrappers(condition).into_iter().next()
}

pub(super) fn wrappers(condition: &Expr) -> Vec<&Expr> {
    match condition.op() {
        Op::And | Op::Or | Op::Not => condition.args().iter().flat_map(wrappers).collect(),
        Op::Compare(_) | Op::Between { .. } | Op::In { .. } | Op::Like { .. } | Op::Same { .. } | Op::Is { .. } => {
            let variable: Vec<&Expr> = condition.args().iter().filter(|arg| !arg.columns().is_empty()).collect();
            let is_wrapped = |only: &Expr| !is_bare(only) && !only.has_subquery() && only.columns().len() == 1;
            if matches!(variable[..], [only] if is_wrapped(only)) { variable } else { Vec::new() }
        }
        _ => Vec::new(),
    }
}

fn is_bare(operand: &Expr) -> bool {
    matches!(operand.op(), Op::Column(_) | Op::Unowned(_)) || operand.has_role(Role::Field)
}

/// Each layer around the column, outermost first.
pub(super) fn wrappings(mut operand: &Expr) -> Vec<Wrapping> {
    let mut layers = Vec::new();
    while !is_bare(operand) {
        let mut variable = operand.args().iter().filter(|arg| !arg.columns().is_empty());
        let (Some(inner), None) = (variable.next(), variable.next()) else {
            layers.push(Wrapping::Other);
            break;
        };
        layers.push(wrapping(operand, inner));
        operand = inner;
    }
    layers
}

fn wrapping(layer: &Expr, inner: &Expr) -> Wrapping {
    let inner_may_be = |family| inner.ty().family().is_none_or(|own| own == family);
    match (layer.op(), layer.role(), layer.ty().family()) {
        (Op::Cast { .. }, _, Some(family @ (Family::Time | Family::Number))) if inner_may_be(family) => {
            if layer.ty() == Type::Date { Wrapping::ToDate } else { Wrapping::Cast }
        }
        (Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract), ..) | (_, Some(Role::ShiftTime), _) => Wrapping::Shift,
        _ if !inner_may_be(Family::Time) => Wrapping::Other,
        (_, Some(Role::ToDate), _) => Wrapping::ToDate,
        (_, Some(Role::TruncateTime), _) => Wrapping::Truncation,
        (_, Some(Role::FormatTime), _) if period_of(layer) == Some(Period::Day) => Wrapping::IsoDay,
        (_, Some(Role::Year | Role::Extract | Role::DatePart), _) => match period_of(layer) {
            Some(Period::Year) => Wrapping::Year,
            Some(Period::Day) => Wrapping::ToDate,
            _ => Wrapping::Other,
        },
        _ => Wrapping::Other,
    }
}

/// If the expression gives one value for all the times in a period, and greater values for later ones: that period.
pub fn period_of(expr: &Expr) -> Option<Period> {
    match expr.op() {
        Op::Cast { .. } if expr.ty() == Type::Date => Some(Period::Day),
        // With a second argument, it reads a pattern or a time zone.
        _ if expr.has_role(Role::ToDate) && expr.args().len() > 1 => None,
        _ => expr.function()?.period(),
    }
}
