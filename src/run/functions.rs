//! Adds functions to the embedded SQLite.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::{Connection, Error, Result};

use super::helpers::{compute, variance};
use crate::catalog::Value;
use crate::sql::Helper;

const PURE: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

/// `note_tie(condition)` sets `tie` when its condition holds, and is always true.
pub fn register(connection: &Connection, tie: Arc<AtomicBool>) -> Result<()> {
    connection.create_scalar_function("note_tie", 1, FunctionFlags::SQLITE_UTF8, move |context| {
        tie.fetch_or(context.get::<Value>(0)? == Value::Integer(1), Ordering::Relaxed);
        Ok(true)
    })?;
    connection.create_aggregate_function("single_value", 1, PURE, SingleValue)?;
    for (name, lost, root) in
        [("var_pop", 0, false), ("var_samp", 1, false), ("stddev_pop", 0, true), ("stddev_samp", 1, true)]
    {
        connection.create_aggregate_function(name, 1, PURE, Spread { lost_degrees: lost, root })?;
    }
    Ok(())
}

pub fn register_helper(connection: &Connection, helper: Helper) -> Result<()> {
    connection.create_scalar_function(helper.name().as_str(), -1, PURE, move |context| {
        let args = (0..context.len()).map(|at| context.get(at)).collect::<Result<Vec<Value>>>()?;
        compute(helper, &args).map_err(|problem| Error::UserFunctionError(problem.into()))
    })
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
        let variance = variance(numbers.unwrap_or_default(), self.lost_degrees);
        Ok(if self.root { variance.map(f64::sqrt) } else { variance })
    }
}
