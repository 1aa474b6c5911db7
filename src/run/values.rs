//! Values for a column of a given type.

use chrono::{NaiveDateTime, TimeDelta};

use crate::catalog::{Family, Type, Value};

/// The last day of 2023, in days since 1970.
const DAY_ZERO: i64 = 19_722;

/// The nth of a run of distinct values of a type: 1, 'a', 2024-01-01. A narrow type starts again when it runs out.
pub fn plain(ty: Type, n: i64) -> Value {
    let value = match (ty, ty.family()) {
        (Type::Named("uuid" | "uniqueidentifier", _), _) => {
            Value::Text(format!("00000000-0000-0000-0000-{:012}", n.unsigned_abs()))
        }
        (Type::Named("time", _), _) => {
            Value::Text(format!("{:02}:{:02}:00", (n / 60).rem_euclid(24), n.rem_euclid(60)))
        }
        (Type::Named("json" | "jsonb", _), _) => Value::Text(n.to_string()),
        (Type::Interval, _) => Value::Text(format!("{n} days")),
        (_, Some(Family::Boolean)) => Value::Integer(n.rem_euclid(2)),
        (_, Some(Family::Text)) => Value::Text(letters(n)),
        (_, Some(Family::Time)) => Value::time(NaiveDateTime::default() + TimeDelta::days(DAY_ZERO + n)),
        _ => Value::Integer(n),
    };
    match fitted(&value, ty) {
        Some(value) => value,
        None if n == 0 => value,
        None if (1..10).contains(&n) => fitted(&Value::Real(n as f64 / 10.0), ty).unwrap_or(Value::Integer(0)),
        None => plain(ty, n.rem_euclid(9) + 1),
    }
}

/// a to z, then aa, ab and so on. 0 is z.
fn letters(n: i64) -> String {
    let last = char::from(b'a' + (n - 1).rem_euclid(26) as u8);
    if n > 26 { format!("{}{last}", letters((n - 1) / 26)) } else { last.to_string() }
}

/// The value in a column of this type, if the column can hold it.
pub fn fitted(value: &Value, ty: Type) -> Option<Value> {
    let value = value.converted(ty)?;
    let size = || value.as_number().unwrap_or_default().abs();
    let fits = match (ty, &value) {
        (_, Value::Null) => false,
        (Type::Integer { bytes }, _) => size() < 2_f64.powi(i32::from(bytes.min(7)) * 8 - 1),
        (Type::Decimal { precision, scale }, _) => {
            size() < 10_f64.powi(i32::from(precision.min(15 + scale)) - i32::from(scale))
        }
        (Type::Char { length }, Value::Text(text)) => {
            text.chars().count() <= usize::from(length) && !text.ends_with(' ')
        }
        _ => true,
    };
    if fits { Some(value) } else { None }
}

/// A value above or below this one, by so many of its natural units. Text has only a next and a previous.
pub fn moved(value: &Value, steps: i64) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Integer(number) => Value::Integer(number.saturating_add(steps)),
        Value::Real(number) => Value::Real(number + steps as f64),
        Value::Text(text) => match value.as_time() {
            Some(time) => time.checked_add_signed(TimeDelta::days(steps)).map_or(Value::Null, Value::time),
            None if steps == 0 => value.clone(),
            None => Value::Text(next_text(text, steps > 0)),
        },
    }
}

/// Text of the same length where that can be had, so that it fits the same column.
fn next_text(text: &str, upwards: bool) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    match letters.pop() {
        Some(last @ ('a'..='y' | 'A'..='Y' | '0'..='8')) if upwards => letters.push(char::from(last as u8 + 1)),
        Some(last @ ('b'..='z' | 'B'..='Z' | '1'..='9')) if !upwards => letters.push(char::from(last as u8 - 1)),
        last if upwards => letters.extend(last.into_iter().chain(['a'])),
        _ => {}
    }
    letters.into_iter().collect()
}
