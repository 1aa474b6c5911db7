//! Where the end of a range goes when a constant is added to the value.

use crate::catalog::Type;
use crate::rules::prelude::*;

/// `sum` is `x + constant` or `x - constant`. Its value where `x` is `value`, if it never falls as `x` rises.
pub fn shifted(sum: &Expr, value: &Expr) -> Option<Expr> {
    let [operand, offset] = sum.args() else { return None };
    let with_operand = |operand: Expr| Expr::new(sum.op().clone(), vec![operand, offset.clone()]);
    let ty = operand.ty();
    if ty.is_exact_number() || ty == Type::Unknown {
        let are_integers = value.as_integer().is_some() && offset.as_integer().is_some();
        return if are_integers { with_operand(value.clone()).constant_value().map(Expr::literal) } else { None };
    }
    // A month takes 23:00 on 30 January past 01:00 on the 31st, and a day can cross a change of the clocks.
    let keeps_order = match ty {
        Type::Date => offset.is_constant(),
        Type::Timestamp => is_interval_of(offset, &["second", "minute", "hour", "day", "week"]),
        Type::ZonedTimestamp => is_interval_of(offset, &["second", "minute", "hour"]),
        _ => false,
    };
    if !keeps_order {
        return None;
    }
    match value.as_literal()? {
        _ if value.ty() == ty => Some(with_operand(value.clone())),
        Literal::Text(_) => Some(with_operand(value.clone().cast(ty))),
        _ if value.ty() == Type::Date => Some(with_operand(value.clone().cast(ty))),
        _ => None,
    }
}

/// Whether `expr` is a literal interval in these units alone: `INTERVAL '2' HOUR` or `INTERVAL '1 hour 5 minutes'`.
fn is_interval_of(expr: &Expr, units: &[&str]) -> bool {
    let (Op::Interval(unit), [amount]) = (expr.op(), expr.args()) else { return false };
    let Some(Literal::Text(amount) | Literal::Number(amount)) = amount.as_literal() else { return false };
    let written = format!("{amount} {unit}").to_lowercase();
    let words: Vec<&str> = written.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    !words.is_empty() && words.iter().all(|word| units.contains(&word.trim_end_matches('s')))
}
