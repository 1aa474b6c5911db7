//! Values in tables and results. Booleans are 0 and 1, and times are text that sorts in order.

use std::cmp::Ordering;
use std::fmt;

use chrono::{DateTime, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::Type;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
}

impl Value {
    /// Midnight is written as the bare date, so that it equals that date.
    pub fn time(time: NaiveDateTime) -> Value {
        Value::Text(if time.time() == NaiveTime::MIN { time.date().to_string() } else { time.to_string() })
    }

    pub fn as_time(&self) -> Option<NaiveDateTime> {
        let Value::Text(text) = self else { return None };
        let text = text.trim();
        let formats = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M"];
        let date = NaiveDate::parse_from_str(text, "%Y-%m-%d").ok().map(NaiveDateTime::from);
        date.or_else(|| formats.iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok()))
    }

    /// A time that ends in an offset, in UTC. The offset may be `Z`, `+02`, `+02:00`, or BigQuery's ` UTC`.
    pub fn as_instant(&self) -> Option<NaiveDateTime> {
        let Value::Text(text) = self else { return None };
        let spaced = text.trim().replace(" UTC", "Z").replace('T', " ");
        let formats = ["%Y-%m-%d %H:%M:%S%.f %#z", "%Y-%m-%d %H:%M %#z"];
        formats.iter().find_map(|format| DateTime::parse_from_str(&spaced, format).ok()).map(|time| time.naive_utc())
    }

    /// This time moved by an amount such as `3 months` or `1 day 2 hours`. A bare number counts days.
    pub fn shifted(&self, amount: &str, forwards: bool) -> Option<Value> {
        let amount = amount.to_lowercase();
        let words: Vec<&str> = amount.split_whitespace().collect();
        let add = |time, term: &[&str]| {
            let count = i64::from(term[0].parse::<i32>().ok()?);
            let unit = term.get(1).copied().or((words.len() == 1).then_some("day"))?;
            add_units(time, if forwards { count } else { -count }, unit)
        };
        words.chunks(2).try_fold(self.as_time()?, add).map(Value::time)
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Value::Null => None,
            Value::Integer(number) => Some(*number as f64),
            Value::Real(number) => Some(*number),
            Value::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }

    /// The number that a literal's digits stand for.
    pub fn number(digits: &str) -> Option<Value> {
        digits.parse().map(Value::Integer).ok().or_else(|| digits.parse().map(Value::Real).ok())
    }

    /// The value as CAST would convert it, or `None` where that is an error.
    pub fn converted(&self, ty: Type) -> Option<Value> {
        Some(match (self, ty) {
            (Value::Null, _) | (Value::Integer(_), Type::Integer { .. }) => self.clone(),
            (Value::Text(text), Type::Integer { .. }) if text.trim().parse::<i64>().is_ok() => {
                Value::number(text.trim())?
            }
            (_, Type::Integer { .. }) => Value::Integer(self.as_number()?.round() as i64),
            (_, Type::Decimal { scale, .. }) => {
                Value::Real(format!("{:.*}", usize::from(scale), self.as_number()?).parse().ok()?)
            }
            (_, Type::Real) => Value::Real(f64::from(self.as_number()? as f32)),
            (_, Type::Float | Type::Numeric) => Value::Real(self.as_number()?),
            (Value::Text(text), Type::Boolean) => match text.trim().to_lowercase().as_str() {
                "true" | "t" | "1" => Value::Integer(1),
                "false" | "f" | "0" => Value::Integer(0),
                _ => return None,
            },
            (_, Type::Boolean) => Value::Integer(i64::from(self.as_number()? != 0.0)),
            (_, Type::Date) => Value::time(self.as_time()?.date().into()),
            (_, Type::Timestamp) => Value::time(self.as_time()?),
            (_, Type::ZonedTimestamp) => Value::time(self.as_time().or_else(|| self.as_instant())?),
            (_, Type::Text | Type::Char { .. } | Type::Collated(_)) => Value::Text(self.to_string()),
            (_, Type::Unknown | Type::Interval | Type::Named(..) | Type::Derived(_) | Type::Other) => self.clone(),
        })
    }

    /// As a cell of a column of this type.
    pub fn shown(&self, ty: Type) -> String {
        match (self, ty) {
            (Value::Integer(flag), Type::Boolean) => (*flag != 0).to_string(),
            (Value::Real(number), Type::Decimal { precision: ..38, scale }) => {
                format!("{number:.*}", usize::from(scale))
            }
            // Sums of decimals are computed in floating point, whose last digits are noise.
            (Value::Real(number), _) => Value::Real(format!("{number:.13e}").parse().unwrap_or(*number)).to_string(),
            (Value::Text(text), _) if text.is_empty() || text == "NULL" || text.trim() != text => format!("'{text}'"),
            _ => self.to_string(),
        }
    }

    /// An order for listing rows: NULL last, and numbers before text.
    pub fn listing_order(&self, other: &Value) -> Ordering {
        let key = |value: &Value| match value {
            Value::Null => (2, 0.0),
            Value::Text(_) => (1, 0.0),
            number => (0, number.as_number().unwrap_or_default()),
        };
        match (self, other) {
            (Value::Text(ours), Value::Text(theirs)) => ours.cmp(theirs),
            _ => key(self).partial_cmp(&key(other)).unwrap_or(Ordering::Equal),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("NULL"),
            Value::Integer(number) => write!(f, "{number}"),
            Value::Real(number) => write!(f, "{number:?}"),
            Value::Text(text) => f.write_str(text),
        }
    }
}

fn add_units(time: NaiveDateTime, count: i64, unit: &str) -> Option<NaiveDateTime> {
    let by_months = |each: i64| {
        let months = Months::new(u32::try_from((count * each).abs()).ok()?);
        if count < 0 { time.checked_sub_months(months) } else { time.checked_add_months(months) }
    };
    let by_seconds = |each: i64| time.checked_add_signed(TimeDelta::try_seconds(count * each)?);
    match unit.trim_end_matches('s') {
        "year" => by_months(12),
        "quarter" => by_months(3),
        "month" => by_months(1),
        "week" => by_seconds(604_800),
        "day" => by_seconds(86_400),
        "hour" => by_seconds(3_600),
        "minute" => by_seconds(60),
        "second" => by_seconds(1),
        _ => None,
    }
}
