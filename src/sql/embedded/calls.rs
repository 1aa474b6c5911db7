//! The functions that the embedded SQLite can compute. Any other gets a stand-in.

use std::rc::Rc;

use super::helper::{Helper, TimeUnit};
use super::texts::ignores_case;
use super::translate::{Translation, Translator, reworded, scale};
use crate::catalog::{Family, Type};
use crate::dialect::{Dialect, Role, Rounding};
use crate::plan::{Call, Expr, Literal, Op, Test};

pub(super) fn translate(translator: &Translator, expr: &Expr, call: &Call) -> Translation {
    let found = if translator.dialect == Dialect::Sqlite && is_sqlites_own(&call.name) {
        Some(Translation::Native)
    } else if let Some(name) = sqlite_name(translator.dialect, call, expr.args().len() - usize::from(call.filtered)) {
        let renamed = Op::Call(Rc::new(Call { name: name.into(), ..*call }));
        Some(if name == call.name && name == "coalesce" {
            reworded(expr, |arg| translator.as_branch(arg, expr.ty()))
        } else if name == "nullif" && translator.dialect != Dialect::Sqlite {
            let first = &expr.args()[0];
            reworded(expr, |arg| if arg == first { arg.clone() } else { translator.compared(arg, expr.args()) })
        } else if name == call.name {
            Translation::Native
        } else {
            Translation::Reworded(Expr::new(renamed, expr.args().to_vec()))
        })
    } else {
        let name = call.name.as_str();
        of_numbers(translator, name, expr.args())
            .or_else(|| of_text(translator, name, expr))
            .or_else(|| of_times(translator.dialect, name, expr.args()))
            .or_else(|| of_anything(translator, name, expr.args()))
    };
    found.unwrap_or_else(|| Translation::StandIn(format!("{}()", call.name), call.function))
}

/// Those whose result depends on their operands alone.
fn is_sqlites_own(name: &str) -> bool {
    const NAMES: &str = "abs char concat concat_ws format glob hex instr julianday length lower ltrim max min printf \
        quote replace round rtrim sign substr substring total trim typeof unicode upper";
    NAMES.split_whitespace().any(|listed| listed == name)
}

/// The function of SQLite's, or the aggregate that `run::functions` adds, that means the same.
fn sqlite_name(dialect: Dialect, call: &Call, operands: usize) -> Option<&str> {
    let is_of_population = dialect.spread_is_of_population();
    Some(match (call.name.as_str(), operands) {
        ("count", 0 | 1) | ("sum" | "min" | "max" | "avg" | "abs" | "ntile" | "first_value", 1) => &call.name,
        ("row_number" | "rank" | "dense_rank" | "percent_rank" | "cume_dist", 0) | ("lag" | "lead", 1..=3) => {
            &call.name
        }
        ("stddev_samp" | "stddev_pop" | "var_samp" | "var_pop" | "note_tie", 1) => &call.name,
        // Snowflake's frame for these is the whole partition, unless one is given.
        ("last_value", 1) | ("nth_value", 2) if dialect != Dialect::Snowflake => &call.name,
        ("coalesce", 2..) | ("nullif", 2) | ("iif", 3) => &call.name,
        ("nvl" | "ifnull" | "isnull", 2) => "coalesce",
        ("if" | "iff", 3) => "iif",
        ("mean", 1) => "avg",
        ("count_big", 0 | 1) => "count",
        ("stddev" | "std", 1) if is_of_population => "stddev_pop",
        ("stddev" | "std" | "stdev", 1) => "stddev_samp",
        ("variance", 1) if is_of_population => "var_pop",
        ("variance", 1) => "var_samp",
        ("bool_or" | "logical_or", 1) => "max",
        // Any value will do, so the least one does.
        ("bool_and" | "every" | "logical_and" | "any_value" | "arbitrary", 1) => "min",
        _ => return None,
    })
}

fn of_numbers(translator: &Translator, name: &str, args: &[Expr]) -> Option<Translation> {
    if args.iter().any(|arg| !matches!(arg.ty().family(), None | Some(Family::Number))) {
        return None;
    }
    let dialect = translator.dialect;
    let helper = match (name, args) {
        ("floor", [_]) => Helper::Floor,
        ("ceil" | "ceiling", [_]) => Helper::Ceil,
        ("sign", [_]) => Helper::Sign,
        ("sqrt", [_]) => Helper::Sqrt,
        ("power" | "pow", [_, _]) if dialect != Dialect::TSql => Helper::Power,
        ("mod", [_, _]) => Helper::Remainder { zero_gives_null: dialect.divides_by_zero_to_null() },
        ("round", [number] | [number, _]) => {
            Helper::Round(dialect.rounding_of_round(matches!(number.ty(), Type::Real | Type::Float)))
        }
        _ => return None,
    };
    Some(Translation::Helper(helper, args.to_vec()))
}

fn of_text(translator: &Translator, name: &str, expr: &Expr) -> Option<Translation> {
    let dialect = translator.dialect;
    let first = expr.args().first()?;
    if expr.args().iter().any(|arg| arg.ty().family() == Some(Family::Other)) {
        return None;
    }
    let is_searched_exactly = ignores_case(first.ty(), dialect) == Some(false);
    let helper = match (name, expr.args().len()) {
        // PostgreSQL writes `t` here, and `true` in a cast.
        ("concat", _) if expr.args().iter().any(|arg| arg.ty() == Type::Boolean) => return None,
        ("concat", _) => {
            let operands = expr.args().iter().map(|arg| translator.as_text(arg, dialect.matches_padding())).collect();
            return Some(Translation::Helper(Helper::Concat { skips_nulls: dialect.concat_skips_nulls() }, operands));
        }
        ("rpad", 2) => return Some(Translation::Helper(Helper::Pad, expr.args().to_vec())),
        ("trim" | "ltrim" | "rtrim", 1) => Helper::Trim { start: name != "rtrim", end: name != "ltrim" },
        ("replace", 3) if is_searched_exactly || dialect == Dialect::MySql => {
            return Some(reworded(expr, |arg| translator.as_text(arg, false)));
        }
        ("len", 1) if dialect == Dialect::TSql => {
            let trimmed = Expr::call("rtrim", vec![first.clone()]);
            return Some(Translation::Helper(Helper::Length { in_bytes: false }, vec![trimmed]));
        }
        ("lower" | "lcase", 1) => Helper::Lower,
        ("upper" | "ucase", 1) => Helper::Upper,
        ("length", 1) => Helper::Length { in_bytes: dialect == Dialect::MySql },
        ("len" | "char_length" | "character_length", 1) => Helper::Length { in_bytes: false },
        ("substr" | "substring", 2 | 3) if expr.args()[1].ty().family() != Some(Family::Text) => {
            Helper::Substring(dialect.early_start())
        }
        ("left", 2) => Helper::Left,
        ("right", 2) => Helper::Right,
        ("instr" | "strpos", 2) if is_searched_exactly => Helper::Position,
        _ => return None,
    };
    let mut operands = expr.args().to_vec();
    operands[0] = translator.as_text(first, dialect.keeps_padding());
    Some(Translation::Helper(helper, operands))
}

fn of_times(dialect: Dialect, name: &str, args: &[Expr]) -> Option<Translation> {
    let unit_in = |literal: &Expr| match literal.as_literal() {
        Some(Literal::Text(word)) => TimeUnit::named(word),
        _ => None,
    };
    let clock = |name: &str| Translation::Reworded(Expr::new(Op::Parameter(name.into()), Vec::new()));
    let counts_days = matches!(dialect, Dialect::Spark | Dialect::Hive);
    Some(match (name, args) {
        ("date" | "to_date", [time]) if time.ty().family() != Some(Family::Number) => {
            let to_date = Helper::Convert { to: Type::Date, rounding: Rounding::TowardZero, lenient: false };
            Translation::Helper(to_date, args.to_vec())
        }
        ("now" | "getdate" | "current_timestamp", []) => clock("current_timestamp"),
        ("curdate" | "today" | "current_date", []) => clock("current_date"),
        ("date_part", [unit, time]) => Translation::Helper(Helper::TimePart(unit_in(unit)?), vec![time.clone()]),
        ("date_trunc", [unit, time]) => Translation::Helper(Helper::TruncateTime(unit_in(unit)?), vec![time.clone()]),
        ("datediff", [_, _]) if counts_days || dialect == Dialect::MySql => {
            Translation::Helper(Helper::DaysBetween, args.to_vec())
        }
        ("date_add" | "date_sub", [time, amount]) if matches!(amount.op(), Op::Interval(_)) || counts_days => {
            let start = if counts_days { time.clone().cast(Type::Date) } else { time.clone() };
            Translation::Helper(Helper::ShiftTime { forwards: name == "date_add" }, vec![start, amount.clone()])
        }
        (_, [_]) => Translation::Helper(Helper::TimePart(TimeUnit::named(name)?), args.to_vec()),
        _ => return None,
    })
}

fn of_anything(translator: &Translator, name: &str, args: &[Expr]) -> Option<Translation> {
    let dialect = translator.dialect;
    let is_ordered_exactly = |arg: &Expr| match arg.ty().family() {
        Some(Family::Other) => false,
        Some(Family::Text) => ignores_case(arg.ty(), dialect) == Some(false),
        _ => true,
    };
    Some(match (name, args) {
        ("greatest" | "least", [_, ..]) if args.iter().all(is_ordered_exactly) => Translation::Helper(
            Helper::Extreme { is_greatest: name == "greatest", skips_nulls: dialect.extremes_skip_nulls() },
            args.iter().map(|arg| translator.compared(arg, args)).collect(),
        ),
        ("nvl2", [tested, if_set, if_null]) => {
            let is_set = tested.clone().test_not(Test::Null);
            Translation::Reworded(Expr::new(Op::Case, vec![is_set, if_set.clone(), if_null.clone()]))
        }
        ("coalesce", [only]) => Translation::Reworded(only.clone()),
        ("numeric_affinity", [_]) if dialect == Dialect::Sqlite => {
            Translation::Helper(Helper::NumericAffinity, args.to_vec())
        }
        _ => return None,
    })
}

/// What must be done to the result of SQLite's `sum` or `avg`, once any OVER has been written.
pub(super) fn finishing_helper(translator: &Translator, call: &Expr) -> Option<Helper> {
    let dialect = translator.dialect;
    let operand = call.args().first()?;
    if dialect == Dialect::Sqlite || matches!(operand.ty(), Type::Real | Type::Float) {
        return None;
    }
    match call.role()? {
        Role::Sum if translator.is_fraction(operand) => Some(Helper::Decimal),
        Role::Avg if !translator.is_fraction(call) => {
            Some(Helper::Convert { to: Type::BIGINT, rounding: Rounding::TowardZero, lenient: false })
        }
        Role::Avg => match scale(operand).and_then(|scale| dialect.places_of_average(scale)) {
            Some(places) => Some(Helper::Places(places)),
            None if translator.is_fraction(operand) => Some(Helper::Decimal),
            None => None,
        },
        _ => None,
    }
}
