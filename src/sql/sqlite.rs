//! Expressions for the embedded SQLite, which must give the input dialect's meaning. `run::functions` has the helpers.

use super::{Result, Unwritable, Writer};
use crate::catalog::{Family, Type};
use crate::dialect::{Function, Nulls, OnEmpty, Role};
use crate::plan::print::{Precedence, Printed, quote_string};
use crate::plan::{Arithmetic, Call, Expr, Literal, Op};
use crate::source::Dialect;

/// Functions that mean in SQLite what they mean elsewhere.
const SAME: &str = " abs round upper lower length trim ltrim rtrim replace instr coalesce ifnull nullif iif count sum \
    min max avg row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value ";

/// Functions that `run::functions` adds.
const ADDED: &str = " note_tie floor ceil sign sqrt stddev_samp stddev_pop var_samp var_pop ";

fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

impl Writer {
    fn formatted(&mut self, args: &[Expr], format: impl FnOnce(&[String]) -> String) -> Result<Printed> {
        let args = args.iter().map(|arg| Ok(self.expr(arg)?.at(Precedence::Atom))).collect::<Result<Vec<_>>>()?;
        Ok(Printed::atom(format(&args)))
    }

    /// `None` where SQLite reads the usual spelling correctly.
    pub(super) fn adapt(&mut self, expr: &Expr, dialect: Dialect) -> Result<Option<Printed>> {
        let args = expr.args();
        let printed = match expr.op() {
            // On a database where it equals its first candidate's other columns, which is one that could exist.
            Op::Unowned(name) => {
                self.note_stand_in(name.as_str());
                self.expr(&args[0])?
            }
            Op::Parameter(name) if name.to_lowercase().starts_with("current_") => self.stand_in(name, "'2024-01-02'"),
            Op::Parameter(name) => self.stand_in(name, "1"),
            Op::Literal(Literal::Typed(_, text)) => {
                Printed::atom(format!("cast_to({}, '{}')", quote_string(text), kind(expr.ty())))
            }
            Op::Cast { lenient, .. } if expr.ty().is_nameable() => {
                let lenient = if *lenient { ", 1" } else { "" };
                self.formatted(args, |args| format!("cast_to({}, '{}'{lenient})", args[0], kind(expr.ty())))?
            }
            Op::Cast { to, .. } => self.hashed(to, Function::STRICT, args)?,
            Op::Interval(unit) => {
                self.formatted(args, |args| format!("({} || {})", args[0], quote_string(&format!(" {unit}"))))?
            }
            Op::Arithmetic(operator) => return self.arithmetic(*operator, args, dialect),
            Op::Like { negated, ignore_case }
                if *ignore_case || matches!(dialect, Dialect::MySql | Dialect::Sqlite | Dialect::TSql) =>
            {
                let not = if *negated { "NOT " } else { "" };
                let escape = |args: &[String]| args.get(2).map(|arg| format!(" ESCAPE {arg}"));
                self.formatted(args, |args| {
                    format!("(lower({}) {not}LIKE lower({}){})", args[0], args[1], escape(args).unwrap_or_default())
                })?
            }
            // SQLite converts nothing here, where other databases read a quoted literal as the other operand's type.
            Op::Compare(_) | Op::Between { .. } | Op::In { .. } | Op::Same { .. } => match converted_literals(expr) {
                Some(converted) => self.expr(&converted)?,
                None => return Ok(None),
            },
            Op::Call(call) => match self.call(call, args, dialect)? {
                Some(printed) => printed,
                None => return Ok(None),
            },
            Op::Syntax(syntax) if expr.has_role(Role::Extract) && args.len() == 1 => {
                let unit = syntax.pieces[0].trim_start_matches("EXTRACT(").split([' ', ',']).next().unwrap_or_default();
                self.date_part(&unit.to_lowercase(), args)?
            }
            Op::Syntax(syntax) => self.hashed(&syntax.pieces.join("x"), syntax.function, args)?,
            _ => return Ok(None),
        };
        self.adapted = true;
        Ok(Some(printed))
    }

    fn arithmetic(&mut self, operator: Arithmetic, args: &[Expr], dialect: Dialect) -> Result<Option<Printed>> {
        let is_time = |arg: &Expr| arg.ty().family() == Some(Family::Time);
        let sign = if operator == Arithmetic::Subtract { -1 } else { 1 };
        let printed = match operator {
            Arithmetic::Divide
                if dialect.truncates_division()
                    && args.iter().all(|arg| matches!(arg.ty(), Type::Integer { .. } | Type::Unknown)) =>
            {
                self.formatted(args, |args| format!("({} / nonzero({}))", args[0], args[1]))?
            }
            Arithmetic::Divide => self.formatted(args, |args| format!("(1.0 * {} / nonzero({}))", args[0], args[1]))?,
            Arithmetic::Remainder => self.formatted(args, |args| format!("({} % nonzero({}))", args[0], args[1]))?,
            Arithmetic::Subtract if args.iter().all(is_time) => {
                self.formatted(args, |args| format!("(julianday({}) - julianday({}))", args[0], args[1]))?
            }
            Arithmetic::Add | Arithmetic::Subtract if is_time(&args[0]) || args[1].ty() == Type::Interval => {
                self.formatted(args, |args| format!("shift_time({}, {}, {sign})", args[0], args[1]))?
            }
            Arithmetic::Add if is_time(&args[1]) => {
                self.formatted(args, |args| format!("shift_time({}, {}, 1)", args[1], args[0]))?
            }
            _ => return Ok(None),
        };
        self.adapted = true;
        Ok(Some(printed))
    }

    fn call(&mut self, call: &Call, args: &[Expr], dialect: Dialect) -> Result<Option<Printed>> {
        let renamed = match call.name.as_str() {
            name if call.function.is_volatile() || call.function.returns_set() => {
                return Err(Unwritable(format!("{name}() is volatile, or turns one row into several")));
            }
            "count" if args.len() > 1 + usize::from(call.filtered) => return self.hashed_call(call, args).map(Some),
            "substring" | "substr" => return Ok(None),
            name if is_listed(SAME, name) || is_listed(ADDED, name) => return Ok(None),
            "nvl" => "coalesce",
            "isnull" if args.len() == 2 => "coalesce",
            "if" | "iff" => "iif",
            "ucase" => "upper",
            "lcase" => "lower",
            "len" | "char_length" | "character_length" => "length",
            "ceiling" => "ceil",
            "mean" => "avg",
            "stddev" => "stddev_samp",
            "variance" => "var_samp",
            "bool_or" | "logical_or" => "max",
            // Any value will do, so the least one does.
            "bool_and" | "every" | "logical_and" | "any_value" | "arbitrary" => "min",
            "concat" if !dialect.has_c_strings() => return Ok(None),
            "concat" => return self.formatted(args, |args| format!("({})", args.join(" || "))).map(Some),
            unit @ ("year" | "month" | "day" | "quarter") if args.len() == 1 => {
                return self.date_part(unit, args).map(Some);
            }
            "date" | "to_date" if args.len() == 1 => return self.expr(&args[0].clone().cast(Type::Date)).map(Some),
            _ => return self.hashed_call(call, args).map(Some),
        };
        self.expr(&Expr::new(Op::Call(Call { name: renamed.into(), ..*call }.into()), args.to_vec())).map(Some)
    }

    fn date_part(&mut self, unit: &str, args: &[Expr]) -> Result<Printed> {
        let part =
            |start: usize, length: usize, value: &str| format!("CAST(substr({value}, {start}, {length}) AS INTEGER)");
        match unit {
            "year" => self.formatted(args, |args| part(1, 4, &args[0])),
            "month" => self.formatted(args, |args| part(6, 2, &args[0])),
            "day" => self.formatted(args, |args| part(9, 2, &args[0])),
            "quarter" => self.formatted(args, |args| format!("(({} + 2) / 3)", part(6, 2, &args[0]))),
            _ => self.hashed(&format!("EXTRACT({unit} FROM ...)"), Function::STRICT, args),
        }
    }

    fn hashed_call(&mut self, call: &Call, args: &[Expr]) -> Result<Printed> {
        let (arguments, filter) = args.split_at(args.len() - usize::from(call.filtered));
        let mut printed = self.hashed(&format!("{}()", call.name), call.function, arguments)?;
        if let [condition] = filter {
            printed.text += &format!(" FILTER (WHERE {})", self.expr(condition)?.text);
        }
        Ok(printed)
    }

    /// A deterministic function of the operands that treats NULL as `function` does.
    fn hashed(&mut self, name: &str, function: Function, args: &[Expr]) -> Result<Printed> {
        self.note_stand_in(name);
        let strict_operands = match function.nulls() {
            _ if function.is_aggregate() => args.len(),
            Nulls::Strict => args.len(),
            Nulls::StrictInFirst => 1,
            _ => 0,
        };
        let head = [format!("stand_in({}, {strict_operands}", quote_string(name))];
        let call = self.formatted(args, |args| format!("{})", [&head, args].concat().join(", ")))?;
        Ok(match function.on_empty() {
            Some(OnEmpty::Null) => Printed::atom(format!("sum({})", call.text)),
            Some(_) => Printed::atom(format!("total({})", call.text)),
            _ => call,
        })
    }

    fn stand_in(&mut self, name: &str, value: &str) -> Printed {
        self.note_stand_in(name);
        Printed::atom(value)
    }

    fn note_stand_in(&mut self, name: &str) {
        if self.stand_ins.iter().all(|known| known != name) {
            self.stand_ins.push(name.to_owned());
        }
    }
}

/// A type as `cast_to` names it.
fn kind(ty: Type) -> String {
    match ty {
        Type::Integer { .. } => "integer".into(),
        Type::Decimal { scale, .. } => scale.to_string(),
        Type::Real => "real".into(),
        _ if ty.family() == Some(Family::Number) => "double".into(),
        Type::Boolean => "boolean".into(),
        Type::Date => "date".into(),
        Type::Timestamp | Type::ZonedTimestamp => "timestamp".into(),
        _ => "text".into(),
    }
}

/// The comparison with text cast to the number or time that it is compared with, if there is any such.
fn converted_literals(comparison: &Expr) -> Option<Expr> {
    let is_text = |arg: &Expr| arg.ty().family() == Some(Family::Text);
    let other = comparison
        .args()
        .iter()
        .map(Expr::ty)
        .find(|ty| matches!(ty.family(), Some(Family::Number | Family::Time | Family::Boolean)))?;
    let ty = match other.family() {
        Some(Family::Number) => Type::Float,
        Some(Family::Time) => Type::Timestamp,
        _ => other,
    };
    comparison
        .args()
        .iter()
        .any(is_text)
        .then(|| comparison.map_args(|arg| if is_text(arg) { arg.clone().cast(ty) } else { arg.clone() }))
}
