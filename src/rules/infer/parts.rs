//! BETWEEN and comparisons of rows, taken apart into comparisons of single values.
//!
//! In standard SQL a NULL field makes a comparison of rows unknown. Spark compares rows as structs, in which NULL
//! equals NULL and has a place in the order. What is here holds in both.

use super::implied::implied_by_terms;
use crate::rules::prelude::*;

/// Whether an expression is known not to be NULL.
pub type NeverNull<'a> = &'a dyn Fn(&Expr) -> bool;

/// The fields of two rows, in pairs. `None` unless both are rows of as many plain values.
pub fn field_pairs<'e>(left: &'e Expr, right: &'e Expr) -> Option<Vec<(&'e Expr, &'e Expr)>> {
    let is_flat_row = |row: &Expr| {
        *row.op() == Op::Row && row.args().iter().all(|field| *field.op() != Op::Row && !is_whole_table(field))
    };
    if !is_flat_row(left) || !is_flat_row(right) || left.args().len() != right.args().len() {
        return None;
    }
    Some(left.args().iter().zip(right.args()).collect())
}

fn is_whole_table(field: &Expr) -> bool {
    field.as_column().is_some_and(Column::is_rest)
}

/// As `implied_by_terms`, but a term for which `implied_by` has nothing is taken apart and tried again.
pub fn implied_by_parts(
    condition: &Expr,
    never_null: NeverNull,
    implied_by: &dyn Fn(&Expr) -> Option<Expr>,
) -> Option<Expr> {
    implied_by_terms(condition, &|term| {
        implied_by(term).or_else(|| implied_by_terms(&parts(term, never_null)?, implied_by))
    })
}

pub fn has_parts(term: &Expr) -> bool {
    match term.op() {
        Op::Between { negated: false } => true,
        Op::Compare(_) | Op::In { negated: false } => *term.args()[0].op() == Op::Row,
        _ => false,
    }
}

/// Comparisons of single values that hold wherever `term` does.
fn parts(term: &Expr, never_null: NeverNull) -> Option<Expr> {
    match (term.op(), term.args()) {
        (Op::Between { negated: false }, _) => Some(Expr::and(halves(term)?)),
        (Op::Compare(Comparison::Equal), [left, right]) => equal_fields(left, right, never_null),
        (Op::Compare(Comparison::NotEqual), _) => None,
        (Op::Compare(comparison), [left, right]) => ordered_first_fields(left, *comparison, right, never_null),
        (Op::In { negated: false }, [row, list @ ..]) => {
            let branches: Option<Vec<Expr>> = list.iter().map(|item| equal_fields(row, item, never_null)).collect();
            Some(Expr::or(branches?))
        }
        _ => None,
    }
}

/// The two comparisons that a BETWEEN stands for.
pub fn halves(term: &Expr) -> Option<[Expr; 2]> {
    let (Op::Between { negated: false }, [tested, low, high]) = (term.op(), term.args()) else { return None };
    Some([
        tested.clone().compare(Comparison::GreaterOrEqual, low.clone()),
        tested.clone().compare(Comparison::LessOrEqual, high.clone()),
    ])
}

fn equal_fields(left: &Expr, right: &Expr, never_null: NeverNull) -> Option<Expr> {
    let equal = |(left, right): (&Expr, &Expr)| {
        if never_null(left) || never_null(right) {
            left.clone().equals(right.clone())
        } else {
            left.clone().same_as(right.clone())
        }
    };
    Some(Expr::and(field_pairs(left, right)?.into_iter().map(equal)))
}

/// `(a, b) > (1, 2)` needs `a >= 1`.
fn ordered_first_fields(left: &Expr, comparison: Comparison, right: &Expr, never_null: NeverNull) -> Option<Expr> {
    let (left, right) = *field_pairs(left, right)?.first()?;
    let or_equal = match comparison {
        Comparison::Greater | Comparison::GreaterOrEqual => Comparison::GreaterOrEqual,
        _ => Comparison::LessOrEqual,
    };
    let nullable = [left, right].into_iter().filter(|field| !never_null(field));
    let mut branches = vec![left.clone().compare(or_equal, right.clone())];
    branches.extend(nullable.map(|field| field.clone().test(Test::Null)));
    Some(Expr::or(branches))
}

/// Whether `expr` cannot be NULL where the Filter or join `node` tests it.
pub fn is_never_null_at(node: &Plan, expr: &Expr) -> bool {
    expr.is_never_null(&|column| {
        node.inputs().iter().any(|input| input.outputs().contains(column) && input.is_never_null(column))
    })
}
