//! Arithmetic, conversions and everyday functions on values that are not NULL.

use chrono::Datelike;

use super::literals::day;
use super::outcomes::{Chance, NULL, Outcomes, Value};
use crate::catalog::{Candidates, Family, Type};
use crate::dialect::Role;
use crate::plan::{Arithmetic, Literal};

/// More than the relative error of single precision, and than the last place that engines keep of a decimal product.
const ROUNDING: f64 = 1e-6;

fn integer(value: &Value) -> Option<i32> {
    if let Value::Exactly(Literal::Number(digits)) = value { digits.parse().ok() } else { None }
}

fn point(number: f64) -> Value {
    Value::Between(number, number)
}

fn is_zero(value: &Value) -> bool {
    value.range() == Some((0.0, 0.0))
}

pub fn arithmetic(left: &Value, operator: Arithmetic, right: &Value) -> Outcomes {
    let divides = matches!(operator, Arithmetic::Divide | Arithmetic::Remainder);
    if divides && right.range().is_some_and(|(low, high)| low <= 0.0 && high >= 0.0) {
        return Outcomes::unknown();
    }
    if let Some(exact) = integer_arithmetic(left, operator, right) {
        return Outcomes::of(Value::Exactly(Literal::Number(exact.to_string().into())));
    }
    let is_absorbed = is_zero(left) && operator != Arithmetic::Add && operator != Arithmetic::Subtract
        || is_zero(right) && operator == Arithmetic::Multiply;
    let value = match (left.range(), right.range()) {
        (Some(_), Some(_)) if is_absorbed => point(0.0),
        (Some(left), Some(right)) => range_arithmetic(left, operator, right),
        // It is 0, unless the other operand is infinite or not a number.
        _ if is_absorbed => Value::Opaque,
        _ => Value::made_from(&[left, right]),
    };
    // Some engines give NULL for a division by zero, or for an overflow.
    let chance_of_null = if value.range().is_some() { Chance::Never } else { Chance::Perhaps };
    Outcomes::of(value).with(NULL, chance_of_null)
}

fn integer_arithmetic(left: &Value, operator: Arithmetic, right: &Value) -> Option<i32> {
    let left = integer(left)?;
    let right = integer(right)?;
    match operator {
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Subtract => left.checked_sub(right),
        Arithmetic::Multiply => left.checked_mul(right),
        Arithmetic::Divide | Arithmetic::Remainder => None,
    }
}

fn range_arithmetic(left: (f64, f64), operator: Arithmetic, right: (f64, f64)) -> Value {
    let apply = |a: f64, b: f64| match operator {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide | Arithmetic::Remainder => a / b,
    };
    let corners = [apply(left.0, right.0), apply(left.0, right.1), apply(left.1, right.0), apply(left.1, right.1)];
    let low = corners.into_iter().fold(f64::INFINITY, f64::min);
    let high = corners.into_iter().fold(f64::NEG_INFINITY, f64::max);
    let largest = [left.0, left.1, right.0, right.1, low, high].into_iter().fold(1.0, |most, one| one.abs().max(most));
    let are_small_integers = largest < 1e6 && [left.0, left.1, right.0, right.1].iter().all(|one| one.fract() == 0.0);
    let slack = if are_small_integers { 0.0 } else { largest * ROUNDING };
    match operator {
        Arithmetic::Remainder => Value::Opaque,
        _ if largest >= f64::from(i32::MAX) => Value::Opaque,
        // A quotient may be cut to an integer.
        Arithmetic::Divide => Value::Between((low - slack).floor(), (high + slack).ceil()),
        _ => Value::Between(low - slack, high + slack),
    }
}

pub fn negate(value: &Value) -> Value {
    value.range().map_or_else(|| Value::made_from(&[value]), |(low, high)| Value::Between(-high, -low))
}

/// The value once COALESCE or CASE has converted it to the type of all its results.
pub fn unified(value: &Value, ty: Type) -> Value {
    let is_undeclared = ty == Type::Unknown;
    if let Some((low, high)) = value.range() {
        let is_exact_as_single = |number: f64| f64::from(number as f32) == number;
        let may_be_single = is_undeclared || ty.numeric_candidates() == Some(Candidates::Numbers);
        return match ty.family() {
            _ if !is_undeclared && ty.family() != Some(Family::Number) => Value::Opaque,
            _ if !may_be_single || is_exact_as_single(low) && is_exact_as_single(high) => value.clone(),
            _ => Value::Between(low - low.abs() * ROUNDING, high + high.abs() * ROUNDING),
        };
    }
    let Value::Exactly(literal) = value else { return value.clone() };
    let is_unchanged = match (literal, ty.family()) {
        _ if is_undeclared => true,
        (Literal::Text(_), Some(Family::Text)) | (Literal::Boolean(_), Some(Family::Boolean)) => true,
        (_, Some(Family::Time)) => day(literal).is_some(),
        _ => false,
    };
    if is_unchanged { value.clone() } else { Value::Opaque }
}

/// The value as one of a type that may be too small for it. Engines differ on what they do then.
pub fn converted(value: &Value, ty: Type) -> Value {
    let Value::Exactly(literal) = value else {
        return if is_zero(value) && ty.family() == Some(Family::Number) {
            value.clone()
        } else {
            Value::made_from(&[value])
        };
    };
    let largest_kept = match ty {
        Type::Integer { bytes: 2.. } | Type::Numeric | Type::Real | Type::Float => i32::from(i16::MAX),
        Type::Integer { .. } | Type::Unknown => 1,
        _ => 0,
    };
    let may_be = |family| ty == Type::Unknown || ty.family() == Some(family);
    match (integer(value), day(literal)) {
        (Some(small), _) if may_be(Family::Number) && (0..=largest_kept).contains(&small) => point(f64::from(small)),
        (_, Some((date, true))) if ty == Type::Date => {
            Value::Exactly(Literal::Typed("DATE".into(), date.to_string().into()))
        }
        (_, Some((date, true))) if may_be(Family::Time) => {
            Value::Exactly(Literal::Typed("TIMESTAMP".into(), date.to_string().into()))
        }
        _ if value.text() == Some("") && may_be(Family::Text) && !matches!(ty, Type::Char { .. }) => value.clone(),
        _ => Value::Opaque,
    }
}

pub fn concatenated(left: &Value, right: &Value) -> Value {
    match (left.text(), right.text()) {
        // CHAR drops its trailing spaces when it is joined to other text.
        (Some(left), Some(right)) if !left.ends_with(' ') || right.is_empty() => {
            Value::of_text(&[left, right].concat())
        }
        _ => Value::made_from(&[left, right]),
    }
}

/// A function of one argument, where it is one that we compute.
pub fn apply(role: Role, value: &Value) -> Option<Value> {
    if let Some((low, high)) = value.range() {
        return match role {
            Role::Abs if low >= 0.0 => Some(Value::Between(low, high)),
            Role::Abs if high <= 0.0 => Some(Value::Between(-high, -low)),
            Role::Round => Some(Value::Between(low.floor(), high.ceil())),
            _ => None,
        };
    }
    if let (Role::Year | Role::ToDate, Value::Exactly(literal)) = (role, value) {
        let (date, _) = day(literal)?;
        let as_date = Value::Exactly(Literal::Typed("DATE".into(), date.to_string().into()));
        return Some(if role == Role::Year { point(f64::from(date.year())) } else { as_date });
    }
    let text = value.text().filter(|text| text.is_ascii() && text.trim() == *text)?;
    match role {
        Role::Upper => Some(Value::of_text(&text.to_uppercase())),
        Role::Lower => Some(Value::of_text(&text.to_lowercase())),
        Role::Trim => Some(value.clone()),
        Role::Length => Some(point(text.len() as f64)),
        _ => None,
    }
}
