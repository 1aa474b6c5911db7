//! The functions that SQL generated for the embedded SQLite calls.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::{Connection, Error, Result};

use crate::catalog::{Type, Value};

type Scalar = fn(&[Value]) -> std::result::Result<Value, &'static str>;

const SCALARS: [(&str, Scalar); 8] = [
    ("cast_to", cast_to),
    ("shift_time", shift_time),
    ("stand_in", stand_in),
    ("nonzero", |args| if args[0].as_number() == Some(0.0) { Err("division by zero") } else { Ok(args[0].clone()) }),
    ("floor", |args| Ok(rounded(args, f64::floor))),
    ("ceil", |args| Ok(rounded(args, f64::ceil))),
    ("sign", |args| Ok(rounded(args, |number| if number == 0.0 { 0.0 } else { number.signum() }))),
    ("sqrt", |args| match args[0].as_number() {
        Some(..0.0) => Err("the square root of a negative number"),
        number => Ok(number.map_or(Value::Null, |number| Value::Real(number.sqrt()))),
    }),
];

/// `note_tie(condition)` sets `tie` when its condition holds, and is always true.
pub fn register(connection: &mut Connection, tie: Arc<AtomicBool>) -> Result<()> {
    let pure = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    for (name, function) in SCALARS {
        let argument_count = if matches!(name, "cast_to" | "shift_time" | "stand_in") { -1 } else { 1 };
        connection.create_scalar_function(name, argument_count, pure, move |context| {
            let args = (0..context.len()).map(|at| context.get(at)).collect::<Result<Vec<Value>>>()?;
            function(&args).map_err(|problem| Error::UserFunctionError(problem.into()))
        })?;
    }
    connection.create_scalar_function("note_tie", 1, FunctionFlags::SQLITE_UTF8, move |context| {
        tie.fetch_or(context.get::<Value>(0)? == Value::Integer(1), Ordering::Relaxed);
        Ok(true)
    })?;
    connection.create_aggregate_function("single_value", 1, pure, SingleValue)?;
    for (name, lost, root) in
        [("var_pop", 0, false), ("var_samp", 1, false), ("stddev_pop", 0, true), ("stddev_samp", 1, true)]
    {
        connection.create_aggregate_function(name, 1, pure, Spread { lost_degrees: lost, root })?;
    }
    Ok(())
}

fn rounded(args: &[Value], round: fn(f64) -> f64) -> Value {
    match &args[0] {
        Value::Integer(number) => Value::Integer(round(*number as f64) as i64),
        other => other.as_number().map_or(Value::Null, |number| Value::Real(round(number))),
    }
}

/// `cast_to(value, type)`. With a third argument, a value that does not convert gives NULL.
fn cast_to(args: &[Value]) -> std::result::Result<Value, &'static str> {
    let name = args[1].to_string();
    let ty = name.parse().map_or_else(|_| Type::parse(&name), |scale| Type::Decimal { precision: 38, scale });
    match args[0].converted(ty) {
        Some(value) => Ok(value),
        None if args.len() > 2 => Ok(Value::Null),
        None => Err("a value does not convert"),
    }
}

/// `shift_time(time, amount, sign)`, where the amount is a number of days or text such as `3 month`.
fn shift_time(args: &[Value]) -> std::result::Result<Value, &'static str> {
    if args.contains(&Value::Null) {
        return Ok(Value::Null);
    }
    let shifted = args[0].shifted(&args[1].to_string(), args[2] == Value::Integer(1));
    shifted.ok_or("a time or an interval is not understood")
}

/// `stand_in(name, n, operands...)`: 0, 1 or 2 by a hash, or NULL if one of the first `n` operands is.
fn stand_in(args: &[Value]) -> std::result::Result<Value, &'static str> {
    let strict = args[1].as_number().unwrap_or_default() as usize;
    if args.iter().skip(2).take(strict).any(|operand| *operand == Value::Null) {
        return Ok(Value::Null);
    }
    let mut hasher = rustc_hash::FxHasher::default();
    args.iter().for_each(|arg| super::multiset::comparable(arg).hash(&mut hasher));
    Ok(Value::Integer((hasher.finish() % 3) as i64))
}

/// SQLite takes a scalar subquery's first row in silence. This restores the error.
struct SingleValue;

impl Aggregate<Option<Value>, Value> for SingleValue {
    fn init(&self, _: &mut Context<'_>) -> Result<Option<Value>> {
        Ok(None)
    }

    fn step(&self, context: &mut Context<'_>, seen: &mut Option<Value>) -> Result<()> {
        match seen.replace(context.get(0)?) {
            Some(_) => Err(Error::UserFunctionError("a scalar subquery returned more than one row".into())),
            None => Ok(()),
        }
    }

    fn finalize(&self, _: &mut Context<'_>, seen: Option<Option<Value>>) -> Result<Value> {
        Ok(seen.flatten().unwrap_or(Value::Null))
    }
}

/// Variance and standard deviation.
struct Spread {
    lost_degrees: usize,
    root: bool,
}

impl Aggregate<Vec<f64>, Option<f64>> for Spread {
    fn init(&self, _: &mut Context<'_>) -> Result<Vec<f64>> {
        Ok(Vec::new())
    }

    fn step(&self, context: &mut Context<'_>, numbers: &mut Vec<f64>) -> Result<()> {
        numbers.extend(context.get::<Value>(0)?.as_number());
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, numbers: Option<Vec<f64>>) -> Result<Option<f64>> {
        Ok(numbers.filter(|numbers| numbers.len() > self.lost_degrees).map(|mut numbers| {
            // Sorted, the sums round alike whatever order the rows came in.
            numbers.sort_by(f64::total_cmp);
            let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
            let variance = numbers.iter().map(|number| (number - mean).powi(2)).sum::<f64>()
                / (numbers.len() - self.lost_degrees) as f64;
            if self.root { variance.sqrt() } else { variance }
        }))
    }
}
