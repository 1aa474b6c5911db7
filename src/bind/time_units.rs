//! Words such as `day` that stand among a function's arguments, and are no columns.

use sqlparser::ast::{self, Expr as E, FunctionArg, FunctionArgExpr, FunctionArguments};

use crate::dialect::{Dialect, takes_time_unit};

/// These may also end in `s`.
const UNITS: &str = "year isoyear quarter month week isoweek iso_week weekday day dayofweek dayofweekiso dayofmonth \
    dayofyear hour minute second millisecond microsecond nanosecond decade century millennium epoch epoch_second \
    epoch_millisecond epoch_microsecond epoch_nanosecond weekiso yearofweek timezone_hour timezone_minute tzoffset \
    yr qtr mon hr min sec";
const SHORT_UNITS: &str = "yy yyyy y qq q mm m wk ww w dw dow dd d dy doy hh h mi n ss s ms mcs us ns";

/// The position of the argument that is a unit of time. A call has at most one, and a column may be named like one.
pub fn unit_position(call: &ast::Function, name: &str, dialect: Dialect) -> Option<usize> {
    let FunctionArguments::List(list) = &call.args else { return None };
    if !takes_time_unit(name) {
        return None;
    }
    let argument = |position: usize| match list.args.get(position) {
        Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(expr))) => Some(expr),
        _ => None,
    };
    if let Some(E::Value(first)) = argument(0)
        && first.value.clone().into_string().is_some_and(|text| is_unit(&text))
    {
        return None;
    }
    // Most dialects put the unit first, and BigQuery last.
    let (first, last) = match list.args.len() {
        2 | 3 if name.ends_with("trunc") => (Some(0), Some(1)),
        2 if name.ends_with("part") || name.ends_with("name") => (Some(0), None),
        2 if name.ends_with("_day") => (None, Some(1)),
        3 if name.ends_with("diff") => (Some(0), Some(2)),
        3 | 4 => (Some(0), None),
        _ => (None, None),
    };
    let places = if dialect.puts_time_units_last() { [last, first] } else { [first, last] };
    places.into_iter().flatten().find(|&position| argument(position).is_some_and(is_bare_unit))
}

fn is_unit(word: &str) -> bool {
    let word = word.to_lowercase();
    let singular = word.strip_suffix('s').unwrap_or(&word);
    UNITS.split_whitespace().any(|unit| unit == singular) || SHORT_UNITS.split(' ').any(|unit| unit == word)
}

fn is_bare_unit(expr: &E) -> bool {
    match expr {
        E::Identifier(name) => name.quote_style.is_none() && is_unit(&name.value),
        // BigQuery's `WEEK(MONDAY)`.
        E::Function(call) => {
            let is_weekday = |argument: &FunctionArg| {
                matches!(argument, FunctionArg::Unnamed(FunctionArgExpr::Expr(E::Identifier(day)))
                    if ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
                        .contains(&day.value.to_lowercase().as_str()))
            };
            matches!(&call.args, FunctionArguments::List(list) if list.args.first().is_some_and(is_weekday))
        }
        _ => false,
    }
}
