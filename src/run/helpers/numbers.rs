//! Arithmetic. A decimal is held as the double nearest to it, which serves for up to 15 digits.

use crate::catalog::{Type, Value};
use crate::dialect::Rounding;
use crate::plan::Arithmetic;
use crate::sql::Numbers;

/// The error is what the engine would raise, or why we cannot tell what it would give.
pub type Computed = Result<Value, String>;

const DIGITS: i32 = 15;
const OVERFLOW: &str = "a number is out of range";
const BY_ZERO: &str = "division by zero";

pub fn real(value: &Value) -> Result<f64, String> {
    value.as_number().ok_or_else(|| format!("'{value}' is not a number"))
}

pub fn finite(number: f64) -> Computed {
    if number.is_finite() { Ok(Value::Real(number)) } else { Err(OVERFLOW.into()) }
}

/// Changes a fraction, and leaves an integer as it is.
pub fn with_real(value: &Value, change: impl Fn(f64) -> f64) -> Computed {
    match value {
        Value::Integer(_) => Ok(value.clone()),
        _ => Ok(Value::Real(change(real(value)?))),
    }
}

pub fn sign(value: &Value) -> Computed {
    match value {
        Value::Integer(number) => Ok(Value::Integer(number.signum())),
        _ => with_real(value, |number| if number == 0.0 { 0.0 } else { number.signum() }),
    }
}

/// The decimal that `number` stands for, if it was computed from decimals about as large as `size`.
pub fn as_decimal(number: f64, size: f64) -> f64 {
    let whole_digits = size.abs().max(1e-3).log10().floor() as i32 + 1;
    let places = DIGITS - whole_digits;
    if places <= 0 {
        return number;
    }
    let shift = 10_f64.powi(places);
    (number * shift).round() / shift
}

pub fn calculate(operator: Arithmetic, kind: Numbers, left: &Value, right: &Value) -> Computed {
    if let (Value::Integer(left), Value::Integer(right)) = (left, right) {
        let result = match operator {
            Arithmetic::Add => left.checked_add(*right),
            Arithmetic::Subtract => left.checked_sub(*right),
            _ => left.checked_mul(*right),
        };
        return match result {
            Some(result) if kind != Numbers::Narrow || i32::try_from(result).is_ok() => Ok(Value::Integer(result)),
            _ => Err(OVERFLOW.into()),
        };
    }
    let left = real(left)?;
    let right = real(right)?;
    let result = match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        _ => left * right,
    };
    match (kind, operator) {
        (Numbers::Floats, _) => finite(result),
        (_, Arithmetic::Multiply) if result.abs() < 1e-3 => finite(result),
        (_, Arithmetic::Multiply) => finite(as_decimal(result, result)),
        _ => finite(as_decimal(result, left.abs().max(right.abs()).max(result.abs()))),
    }
}

pub fn divide(left: &Value, right: &Value, truncates: bool, places: Option<u8>) -> Computed {
    if real(right)? == 0.0 {
        return Err(BY_ZERO.into());
    }
    if let (Value::Integer(left), Value::Integer(right), true) = (left, right, truncates) {
        return left.checked_div(*right).map(Value::Integer).ok_or_else(|| OVERFLOW.into());
    }
    let quotient = real(left)? / real(right)?;
    // 0.3 / 0.1 is 3, which floating point misses by a little.
    let short = rounded(quotient, 9, Rounding::HalfAwayFromZero);
    match places {
        Some(places) => finite(rounded(quotient, places.into(), Rounding::HalfAwayFromZero)),
        None if (short - quotient).abs() <= quotient.abs() * 4.0 * f64::EPSILON => finite(short),
        None => finite(quotient),
    }
}

pub fn remainder(left: &Value, right: &Value) -> Computed {
    if real(right)? == 0.0 {
        return Err(BY_ZERO.into());
    }
    if let (Value::Integer(left), Value::Integer(right)) = (left, right) {
        return Ok(Value::Integer(left.wrapping_rem(*right)));
    }
    let dividend = real(left)?;
    let divisor = real(right)?;
    let times = as_decimal(dividend / divisor, dividend / divisor).trunc();
    finite(as_decimal(dividend - times * divisor, dividend))
}

pub fn rounded(number: f64, places: i32, rounding: Rounding) -> f64 {
    let shift = 10_f64.powi(places.abs().min(30));
    let shifted = if places < 0 { number / shift } else { number * shift };
    if shifted.abs() >= 1e15 {
        return number;
    }
    // 1.005 is a little less than that as a double, and must round up all the same.
    let shifted = as_decimal(shifted, shifted);
    let whole = match rounding {
        Rounding::TowardZero => shifted.trunc(),
        Rounding::HalfAwayFromZero => shifted.round(),
        Rounding::HalfToEven => shifted.round_ties_even(),
    };
    if places < 0 { whole * shift } else { whole / shift }
}

pub fn round(number: &Value, places: Option<&Value>, rounding: Rounding) -> Computed {
    let places = places.map_or(Ok(0.0), real)? as i32;
    match number {
        Value::Integer(_) if places >= 0 => Ok(number.clone()),
        Value::Integer(whole) => Ok(Value::Integer(rounded(*whole as f64, places, rounding) as i64)),
        _ => finite(rounded(real(number)?, places, rounding)),
    }
}

/// `None` if the value is no number, or the type cannot hold it.
pub fn convert(value: &Value, to: Type, rounding: Rounding) -> Option<Value> {
    let number = value.as_number()?;
    match to {
        Type::Integer { bytes } => {
            let whole = match value.converted(Type::BIGINT)? {
                Value::Integer(whole) if !matches!(value, Value::Real(_)) => whole,
                _ => rounded(number, 0, rounding) as i64,
            };
            let fits = number.abs() < 2_f64.powi(i32::from(bytes.max(2)) * 8 - 1);
            if fits { Some(Value::Integer(whole)) } else { None }
        }
        Type::Decimal { precision, scale } => {
            let decimal = rounded(number, scale.into(), rounding);
            let fits = decimal.abs() < 10_f64.powi(i32::from(precision) - i32::from(scale));
            if fits { Some(Value::Real(decimal)) } else { None }
        }
        Type::Real => Some(Value::Real(f64::from(number as f32))),
        _ => Some(Value::Real(number)),
    }
}

/// `lost_degrees` is 1 for a sample, and 0 for a population.
pub fn variance(mut numbers: Vec<f64>, lost_degrees: usize) -> Option<f64> {
    if numbers.len() <= lost_degrees {
        return None;
    }
    // Sorted, the sums round alike whatever order the rows came in.
    numbers.sort_by(f64::total_cmp);
    let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
    Some(numbers.iter().map(|number| (number - mean).powi(2)).sum::<f64>() / (numbers.len() - lost_degrees) as f64)
}
