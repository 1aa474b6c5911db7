//! Changes to a parsed tree that give it a dialect's meaning.

use std::ops::ControlFlow;

use sqlparser::ast::{self, BinaryOperator as B, Expr, SetExpr};

use crate::source::walk::{self, Part, PartMut};

/// Reads `||` as OR and `&&` as AND.
pub fn apply_c_logic(query: &mut ast::Query) {
    walk::edit(query, |part| match part {
        PartMut::Expr(Expr::BinaryOp { op: op @ B::StringConcat, .. }) => *op = B::Or,
        PartMut::Expr(Expr::BinaryOp { op: op @ B::PGOverlap, .. }) => *op = B::And,
        _ => {}
    });
}

/// Whether every `||` and `&&` stands between two conditions, in a tree that ranked them as OR and AND.
pub fn c_logic_joins_conditions(query: &ast::Query) -> bool {
    let other_use = walk::find(query, |part| match part {
        Part::Expr(expr @ Expr::BinaryOp { op: B::StringConcat | B::PGOverlap, .. }) if !is_condition(expr) => {
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    other_use.is_none()
}

fn is_condition(expr: &Expr) -> bool {
    let mut pending = vec![expr];
    while let Some(next) = pending.pop() {
        match next {
            Expr::Nested(inner) | Expr::UnaryOp { op: ast::UnaryOperator::Not, expr: inner } => pending.push(inner),
            Expr::BinaryOp { left, op: B::And | B::Or | B::StringConcat | B::PGOverlap, right } => {
                pending.extend([&**left, &**right])
            }
            Expr::BinaryOp { op: B::Eq | B::NotEq | B::Lt | B::LtEq | B::Gt | B::GtEq | B::Spaceship, .. } => {}
            Expr::IsNull(_) | Expr::IsNotNull(_) | Expr::IsTrue(_) | Expr::IsFalse(_) | Expr::Exists { .. } => {}
            Expr::In { .. } | Expr::Between { .. } | Expr::Like { .. } | Expr::RLike { .. } => {}
            _ => return false,
        }
    }
    true
}

/// Groups UNION, INTERSECT and EXCEPT from the left. The parser lets INTERSECT bind more tightly.
pub fn group_set_operators_from_left(query: &mut ast::Query) {
    walk::edit(query, |part| {
        let PartMut::Query(query) = part else { return };
        let mut operation = &mut *query.body;
        loop {
            while rotate_left(operation) {}
            let SetExpr::SetOperation { left, .. } = operation else { return };
            operation = left;
        }
    });
}

/// Turns `a op1 (b op2 c)` into `(a op1 b) op2 c`. Written parentheses make a query of their own, so they stay.
fn rotate_left(operation: &mut SetExpr) -> bool {
    let SetExpr::SetOperation { left, op, set_quantifier, right } = operation else { return false };
    let SetExpr::SetOperation { left: inner_left, op: inner_op, set_quantifier: inner_quantifier, right: inner_right } =
        &mut **right
    else {
        return false;
    };
    std::mem::swap(op, inner_op);
    std::mem::swap(set_quantifier, inner_quantifier);
    // a (b c) becomes a (c b), then c (a b), then (a b) c.
    std::mem::swap(inner_left, inner_right);
    std::mem::swap(left, inner_left);
    std::mem::swap(left, right);
    true
}
