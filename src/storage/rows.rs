//! Stored values as the cells of rows. None may change on the way.

use anyhow::Result;

use crate::catalog::{Family, Type, Value};

/// Takes each row that is read.
pub type RowSink<'a> = dyn FnMut(&[Value]) -> Result<()> + 'a;

/// Up to here, floating point holds every whole number.
const MOST_EXACT: u64 = 1 << 53;

/// Whether the text is a whole number that floating point may take for its neighbour.
pub fn is_long_number(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_whole = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_whole && !digits.parse::<u64>().is_ok_and(|number| number <= MOST_EXACT)
}

/// The value in a column of this type, unless that would round it or cut it short.
pub fn without_loss(value: &Value, ty: Type) -> Option<Value> {
    if *value == Value::Null {
        return Some(Value::Null);
    }
    let converted = value.converted(ty)?;
    match ty {
        Type::Integer { .. } | Type::Decimal { scale: 0, .. } => whole_number(value).map(Value::Integer),
        Type::Date if converted.as_time() != value.as_time() => None,
        _ if ty.family() == Some(Family::Number) && is_long_integer(value) => whole_number(value).map(Value::Integer),
        _ => Some(converted),
    }
}

fn is_long_integer(value: &Value) -> bool {
    match value {
        Value::Integer(number) => number.unsigned_abs() > MOST_EXACT,
        Value::Text(text) => is_long_number(text),
        _ => false,
    }
}

fn whole_number(value: &Value) -> Option<i64> {
    match value {
        Value::Integer(number) => Some(*number),
        Value::Text(text) if is_long_number(text) => text.parse().ok(),
        _ => {
            let number = value.as_number()?;
            (number.fract() == 0.0 && number.abs() <= MOST_EXACT as f64).then_some(number as i64)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Type, Value, without_loss};

    #[test]
    fn a_value_is_kept_whole_or_refused() {
        let text = |text: &str| Value::Text(text.into());
        let id = Type::Decimal { precision: 20, scale: 0 };
        let cases = [
            (text("2.0"), Type::BIGINT, Some(Value::Integer(2))),
            (text("2.5"), Type::BIGINT, None),
            (Value::Real(2.5), Type::INT, None),
            (text("9007199254740993"), id, Some(Value::Integer(9_007_199_254_740_993))),
            (text("89014103211118510720"), id, None),
            (text("89014103211118510720"), Type::Float, None),
            (text("2024-01-31 00:00:00"), Type::Date, Some(text("2024-01-31"))),
            (text("2024-01-31 10:00:00"), Type::Date, None),
        ];
        for (value, ty, expected) in cases {
            assert_eq!(without_loss(&value, ty), expected, "{value} as {ty}");
        }
    }
}
