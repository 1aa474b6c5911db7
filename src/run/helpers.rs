//! Computes the functions that give the embedded SQLite another dialect's meaning.

mod numbers;
mod text;

use std::hash::{Hash, Hasher};

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};

use super::multiset::comparable;
use crate::catalog::{Family, Type, Value};
use crate::dialect::Rounding;
use crate::plan::Arithmetic;
use crate::sql::{Helper, Numbers, TimeUnit};

use numbers::Computed;
pub use numbers::variance;

pub fn compute(helper: Helper, args: &[Value]) -> Computed {
    let skips_nulls = match helper {
        Helper::StandIn { seed, strict, gives } => return Ok(stand_in(seed, strict, gives, args)),
        Helper::Concat { skips_nulls } | Helper::Extreme { skips_nulls, .. } => skips_nulls,
        _ => false,
    };
    if !skips_nulls && args.contains(&Value::Null) {
        return Ok(Value::Null);
    }
    let present = || args.iter().filter(|arg| **arg != Value::Null);
    match helper {
        Helper::Calculate(operator @ (Arithmetic::Add | Arithmetic::Subtract), Numbers::ExactOrDays)
            if args[0].as_time().is_some() =>
        {
            match (operator, &args[1]) {
                (Arithmetic::Subtract, Value::Text(_)) => compute(Helper::DaysBetween, args),
                _ => compute(Helper::ShiftTime { forwards: operator == Arithmetic::Add }, args),
            }
        }
        Helper::Calculate(operator, kind) => numbers::calculate(operator, kind, &args[0], &args[1]),
        Helper::Divide { zero_gives_null: true, .. } | Helper::Remainder { zero_gives_null: true }
            if args[1].as_number() == Some(0.0) =>
        {
            Ok(Value::Null)
        }
        Helper::Divide { truncates, places, .. } => numbers::divide(&args[0], &args[1], truncates, places),
        Helper::Remainder { .. } => numbers::remainder(&args[0], &args[1]),
        Helper::Decimal => numbers::with_real(&args[0], |number| numbers::as_decimal(number, number)),
        Helper::Places(places) => {
            Ok(Value::Real(numbers::rounded(numbers::real(&args[0])?, places.into(), Rounding::HalfAwayFromZero)))
        }
        Helper::Round(rounding) => numbers::round(&args[0], args.get(1), rounding),
        Helper::Floor => numbers::with_real(&args[0], f64::floor),
        Helper::Ceil => numbers::with_real(&args[0], f64::ceil),
        Helper::Sign => numbers::sign(&args[0]),
        Helper::Sqrt => numbers::finite(numbers::real(&args[0])?.sqrt()),
        Helper::Power => numbers::finite(numbers::real(&args[0])?.powf(numbers::real(&args[1])?)),
        Helper::Convert { to, rounding, lenient } => convert(&args[0], to, rounding, lenient),
        Helper::NumericAffinity => match &args[0] {
            Value::Text(text) if args[0].as_number().is_some() => Ok(Value::number(text.trim()).unwrap_or(Value::Null)),
            other => Ok(other.clone()),
        },
        Helper::Print { from, most, trims } => text::print(&args[0], from, most, trims),
        Helper::Pad => text::pad(&args[0], &args[1]),
        Helper::Trim { start, end } => text::trim(&args[0], start, end),
        Helper::Lower => Ok(Value::Text(text::of(&args[0])?.to_lowercase())),
        Helper::Upper => Ok(Value::Text(text::of(&args[0])?.to_uppercase())),
        Helper::Length { in_bytes } => {
            let text = text::of(&args[0])?;
            Ok(Value::Integer(if in_bytes { text.len() } else { text.chars().count() } as i64))
        }
        Helper::Substring(early_start) => text::substring(&args[0], &args[1], args.get(2), early_start),
        Helper::Left => text::end(&args[0], &args[1], false),
        Helper::Right => text::end(&args[0], &args[1], true),
        Helper::Position => text::position(&args[0], &args[1]),
        Helper::Concat { .. } => Ok(Value::Text(present().map(text::of).collect::<Result<_, _>>()?)),
        Helper::Like { ignores_case, escape } => {
            let escape = match args.get(2) {
                Some(named) => text::of(named)?.chars().next(),
                None => escape,
            };
            Ok(Value::Integer(text::is_like(&text::of(&args[0])?, &text::of(&args[1])?, escape, ignores_case).into()))
        }
        Helper::Extreme { is_greatest, .. } => {
            let order = |first: &&Value, second: &&Value| first.listing_order(second);
            let found = if is_greatest { present().max_by(order) } else { present().min_by(order) };
            Ok(found.cloned().unwrap_or(Value::Null))
        }
        Helper::ShiftTime { forwards } => {
            let amount = args[1].to_string();
            args[0].shifted(&amount, forwards).ok_or_else(|| format!("we cannot move {} by {amount}", args[0]))
        }
        Helper::DaysBetween => Ok(Value::Integer((time(&args[0])?.date() - time(&args[1])?.date()).num_days())),
        Helper::TimePart(unit) => Ok(Value::Integer(time_part(time(&args[0])?, unit))),
        Helper::TruncateTime(unit) => Ok(truncated(time(&args[0])?, unit).map_or(Value::Null, Value::time)),
        Helper::StandIn { .. } => unreachable!("it has returned"),
    }
}

fn convert(value: &Value, to: Type, rounding: Rounding, lenient: bool) -> Computed {
    let converted = match (value, to) {
        (Value::Text(text), Type::Integer { .. }) if text.trim().parse::<i64>().is_err() => {
            if value.as_number().is_some() {
                return Err(format!("engines differ on '{text}' as an integer"));
            }
            None
        }
        _ if to.family() == Some(Family::Number) => numbers::convert(value, to, rounding),
        _ => value.converted(to),
    };
    match converted {
        Some(value) => Ok(value),
        None if value.as_instant().is_some() && to.family() == Some(Family::Time) => {
            Err(format!("engines differ on the offset of {value} as {to}"))
        }
        // The engine may read more ways to write a time than we do.
        None if lenient && to.family() != Some(Family::Time) => Ok(Value::Null),
        None => Err(format!("{value} does not convert to {to}")),
    }
}

fn time(value: &Value) -> Result<NaiveDateTime, String> {
    value.as_time().ok_or_else(|| format!("we cannot read {value} as a time"))
}

fn time_part(time: NaiveDateTime, unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Year => time.year().into(),
        TimeUnit::Quarter => time.month().div_ceil(3).into(),
        TimeUnit::Month => time.month().into(),
        TimeUnit::Day => time.day().into(),
        TimeUnit::Hour => time.hour().into(),
        TimeUnit::Minute => time.minute().into(),
    }
}

fn truncated(time: NaiveDateTime, unit: TimeUnit) -> Option<NaiveDateTime> {
    let first_of = |month| NaiveDate::from_ymd_opt(time.year(), month, 1).map(NaiveDateTime::from);
    match unit {
        TimeUnit::Year => first_of(1),
        TimeUnit::Quarter => first_of(time.month0() / 3 * 3 + 1),
        TimeUnit::Month => first_of(time.month()),
        TimeUnit::Day => Some(time.date().into()),
        TimeUnit::Hour => time.date().and_hms_opt(time.hour(), 0, 0),
        TimeUnit::Minute => time.date().and_hms_opt(time.hour(), time.minute(), 0),
    }
}

fn stand_in(seed: u64, strict: usize, gives: Option<Family>, args: &[Value]) -> Value {
    if args.iter().take(strict).any(|operand| *operand == Value::Null) {
        return Value::Null;
    }
    let mut hasher = rustc_hash::FxHasher::default();
    seed.hash(&mut hasher);
    args.iter().for_each(|arg| comparable(arg).hash(&mut hasher));
    let choice = (hasher.finish() % 3) as i64;
    match gives {
        Some(Family::Boolean) => Value::Integer(choice % 2),
        Some(Family::Text) => Value::Text(choice.to_string()),
        Some(Family::Time) => super::values::plain(Type::Date, choice),
        _ => Value::Integer(choice),
    }
}

#[cfg(test)]
mod tests;
