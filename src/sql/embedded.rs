//! Expressions for the embedded SQLite, which must give the input dialect's meaning or say that it cannot.

mod calls;
mod helper;
mod texts;
mod translate;

pub use helper::{Helper, Numbers, TimeUnit, digest};
pub use texts::{TextLimits, ignores_case};
pub use translate::{Translation, Translator};

use super::{Result, Unwritable};
use crate::catalog::{Family, Type, Value};
use crate::dialect::{Dialect, Function, Nulls, OnEmpty};
use crate::plan::print::{Printed, quote_string};
use crate::plan::{Expr, Literal, Op, Plan};
use texts::Comparing;

/// What running the SQL takes, and how far it can be trusted.
#[derive(Clone, Default)]
pub struct Needs {
    /// SQLite had to be told something that the user's text would not tell it.
    pub is_adapted: bool,
    pub helpers: Vec<Helper>,
    /// The functions and operators that were given stand-ins.
    pub stand_ins: Vec<String>,
    /// The parameters, each with the literal that took its place.
    pub parameters: Vec<(String, String)>,
    pub text_limits: TextLimits,
}

impl Needs {
    /// The names of all that the SQL does not compute as the input's engine would.
    pub fn unknowns(&self) -> Vec<String> {
        self.stand_ins.iter().chain(self.parameters.iter().map(|(name, _)| name)).cloned().collect()
    }

    fn add_stand_in(&mut self, name: &str) {
        if self.stand_ins.iter().all(|known| known != name) {
            self.stand_ins.push(name.to_owned());
        }
    }
}

pub(super) struct Embedded {
    translator: Translator,
    comparing: Comparing,
    pub needs: Needs,
}

/// How to write one expression. The writer writes the operands.
pub(super) enum Spelling {
    Usual,
    Text(Printed),
    Other(Expr),
    Call(Helper, Vec<Expr>),
    /// An aggregate of SQLite's over a helper of the operands, and then the condition of any FILTER.
    Aggregate {
        name: &'static str,
        helper: Helper,
        operands: Vec<Expr>,
        filter: Option<Expr>,
    },
}

impl Embedded {
    pub fn new(plan: &Plan, dialect: Dialect) -> Result<Self> {
        let comparing = Comparing::of(plan, dialect)?;
        let needs = Needs { text_limits: comparing.limits.clone(), ..Needs::default() };
        Ok(Self { translator: Translator::new(plan, dialect), comparing, needs })
    }

    pub fn spelling(&mut self, expr: &Expr) -> Result<Spelling> {
        let spelling = match expr.op() {
            // On a database where it equals its first candidate's other columns, which is one that could exist.
            Op::Unowned(name) => {
                self.needs.add_stand_in(name.as_str());
                Spelling::Other(expr.args()[0].clone())
            }
            Op::Parameter(name) => Spelling::Text(Printed::atom(self.parameter(name))),
            Op::Call(call) if call.function.is_volatile() || call.function.returns_set() => {
                return Err(Unwritable(format!("{}() is volatile, or turns one row into several", call.name)));
            }
            Op::Literal(Literal::Number(digits)) if self.translator.is_fraction(expr) && significant(digits) > 15 => {
                return Err(Unwritable(format!("{digits} has more digits than SQLite computes with")));
            }
            _ => match self.translator.translate(expr) {
                Translation::Native => return Ok(Spelling::Usual),
                Translation::Helper(helper, operands) => {
                    let is_whole = matches!(helper, Helper::Calculate(..)) && !self.translator.is_fraction(expr);
                    self.needs.is_adapted |= !helper.is_like_sqlite() && !is_whole;
                    return Ok(Spelling::Call(helper, operands));
                }
                Translation::Reworded(other) => {
                    self.needs.is_adapted |= !matches!(expr.op(), Op::Like { .. });
                    return Ok(Spelling::Other(other));
                }
                Translation::StandIn(name, function) => self.stand_in(expr, &name, function)?,
            },
        };
        self.needs.is_adapted = true;
        Ok(spelling)
    }

    fn parameter(&mut self, name: &str) -> String {
        let value = match parameter_value(name) {
            Value::Text(text) => quote_string(&text),
            number => number.to_string(),
        };
        if self.needs.parameters.iter().all(|(known, _)| known != name) {
            self.needs.parameters.push((name.to_owned(), value.clone()));
        }
        value
    }

    /// A deterministic function of the operands that treats NULL as `function` does.
    fn stand_in(&mut self, expr: &Expr, name: &str, function: Function) -> Result<Spelling> {
        let is_filtered = matches!(expr.op(), Op::Call(call) if call.filtered);
        let (operands, filter) = expr.args().split_at(expr.args().len() - usize::from(is_filtered));
        let prints = expr.ty().family() == Some(Family::Text);
        for operand in operands {
            let hides_differences = match operand.ty() {
                Type::Numeric | Type::Interval => operand.as_column().is_some(),
                Type::Decimal { .. } => false,
                _ => prints && self.translator.is_fraction(operand),
            };
            if hides_differences && let Some(lookalikes) = operand.ty().lookalikes() {
                return Err(Unwritable(format!("{name} may tell {lookalikes} apart, which SQLite stores alike")));
            }
        }
        self.needs.add_stand_in(name);
        let strict = match function.nulls() {
            _ if function.is_aggregate() => operands.len(),
            Nulls::Strict => operands.len(),
            Nulls::StrictInFirst => 1,
            _ => 0,
        };
        let gives = if function.is_aggregate() { None } else { expr.ty().family() };
        let helper = Helper::StandIn { seed: digest(name), strict, gives };
        let operands = operands.to_vec();
        Ok(match function.on_empty() {
            None => Spelling::Call(helper, operands),
            Some(on_empty) => {
                let name = if on_empty == OnEmpty::Null { "sum" } else { "total" };
                Spelling::Aggregate { name, helper, operands, filter: filter.first().cloned() }
            }
        })
    }

    pub fn call(&mut self, helper: Helper, operands: &[String]) -> Printed {
        if !self.needs.helpers.contains(&helper) {
            self.needs.helpers.push(helper);
        }
        Printed::atom(format!("{}({})", helper.name(), operands.join(", ")))
    }

    /// The SQL of an aggregate or window call, made to give the dialect's result.
    pub fn finished(&mut self, call: &Expr, printed: Printed) -> Printed {
        match calls::finishing_helper(&self.translator, call) {
            Some(helper) => {
                self.needs.is_adapted = true;
                self.call(helper, &[printed.text])
            }
            None => printed,
        }
    }

    /// The collation that the expression must name, if any.
    pub fn collation(&self, expr: &Expr) -> Option<&'static str> {
        self.comparing.collation(expr)
    }

    /// Whether comparing the two converts one, which SQLite's own IN would not do.
    pub fn converts(&self, ours: &Expr, theirs: Expr) -> bool {
        !matches!(self.translator.translate(&ours.clone().equals(theirs)), Translation::Native)
    }
}

/// The value that takes a parameter's place.
pub fn parameter_value(name: &str) -> Value {
    let lower = name.to_lowercase();
    if !["current_date", "current_timestamp", "localtimestamp", "sysdate"].contains(&lower.as_str()) {
        return Value::Integer(1);
    }
    // With today's date, rows that show a difference can be tried at once on another database.
    let seconds = std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs());
    let today = chrono::NaiveDateTime::default() + chrono::TimeDelta::days((seconds / 86_400) as i64);
    Value::time(today)
}

fn significant(digits: &str) -> usize {
    digits.replace(['.', '-'], "").trim_matches('0').len()
}
