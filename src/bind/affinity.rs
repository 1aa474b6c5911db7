//! SQLite converts a constant to the kind of a table's column that it is compared with, but not to that of a computed
//! value. So `a = '1'` can be true where `a + 0 = '1'` is false.

use super::syntax::written_as;
use crate::catalog::{Family, Type};
use crate::dialect::{Function, Returns, Role};
use crate::plan::{Expr, Literal, Op};

fn is_comparison(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Compare(_) | Op::Same { .. } | Op::In { .. } | Op::Between { .. })
}

/// Whether it compares a value of which we cannot tell what SQLite would convert for it.
pub fn may_convert_unseen(expr: &Expr) -> bool {
    is_comparison(expr) && expr.args().iter().any(|arg| !arg.is_constant() && arg.ty() == Type::Unknown)
}

/// Marks each constant of a comparison whose meaning depends on that conversion.
pub fn with_conversions_marked(expr: Expr) -> Expr {
    if !is_comparison(&expr) {
        return expr;
    }
    let meets = |family| expr.args().iter().any(|arg| !arg.is_constant() && arg.ty().family() == Some(family));
    let is_converted = |arg: &Expr| match arg.as_literal() {
        Some(Literal::Text(text)) => {
            [Family::Number, Family::Time, Family::Boolean].into_iter().any(meets) && text.trim().parse::<f64>().is_ok()
        }
        Some(Literal::Number(_)) => meets(Family::Text),
        _ => false,
    };
    if !expr.args().iter().any(is_converted) {
        return expr;
    }
    let marked = |arg: &Expr| if is_converted(arg) { prefixed("", Role::TakesAffinity, arg) } else { arg.clone() };
    Expr::new(expr.op().clone(), expr.args().iter().map(marked).collect())
}

/// `+value`, which is computed and so converts nothing.
pub fn unary_plus(value: Expr) -> Expr {
    if value.is_constant() { value } else { prefixed("+", Role::DropsAffinity, &value) }
}

fn prefixed(prefix: &str, role: Role, value: &Expr) -> Expr {
    let function = Function::STRICT.with_role(role).returning(Returns::FirstArgument);
    written_as("operator", function, vec![prefix.into(), String::new()], prefix.is_empty(), vec![value.clone()])
}
