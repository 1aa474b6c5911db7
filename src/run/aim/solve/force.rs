//! Works back from the value that a term should have to values for its cells.

use chrono::{Datelike, Timelike};

use super::Solver;
use crate::catalog::Value;
use crate::plan::Arithmetic;
use crate::run::multiset::comparable;
use crate::run::term::{Operation, Term};
use crate::run::values::{fitted, moved};
use crate::sql::{Helper, TimeUnit};

impl Solver<'_> {
    /// Makes a CASE take one of the branches whose result `suits`, and gives that result.
    pub(super) fn enter_branch<'t>(&mut self, operands: &'t [Term], suits: impl Fn(&Term) -> bool) -> Option<&'t Term> {
        let branches: Vec<&[Term]> = operands.chunks(2).collect();
        let suitable: Vec<usize> = (0..branches.len()).filter(|&at| branches[at].last().is_some_and(&suits)).collect();
        let chosen = self.rng.choice(suitable)?;
        for (at, branch) in branches[..=chosen].iter().enumerate() {
            if let [condition, _] = branch
                && (at == chosen || self.is_met(condition, Some(true)))
            {
                self.mend(condition, Some(at == chosen));
            }
        }
        branches[chosen].last()
    }

    /// Changes cells so that the term has this value, or one near it.
    pub(super) fn force(&mut self, term: &Term, wanted: &Value) {
        let (operation, operands) = match term {
            Term::Constant(_) => return,
            Term::Cell(cell) => {
                match fitted(wanted, self.columns[*cell].ty) {
                    Some(value) => self.values[*cell] = value,
                    None if *wanted == Value::Null && !self.required[*cell] => self.values[*cell] = Value::Null,
                    None => {}
                }
                return;
            }
            Term::Apply(operation, operands) => (*operation, &**operands),
        };
        let Some(at) = self.open_operand(operands) else { return };
        match operation {
            Operation::Case => {
                let suits = |result: &Term| match result {
                    Term::Constant(value) => comparable(value) == comparable(wanted),
                    _ => true,
                };
                match self.enter_branch(operands, suits) {
                    Some(result) => self.force(result, wanted),
                    None => drop(self.enter_branch(operands, |_| true)),
                }
            }
            Operation::Coalesce | Operation::Sum | Operation::Helper(Helper::Extreme { .. })
                if *wanted == Value::Null =>
            {
                operands.iter().for_each(|operand| self.force(operand, wanted));
            }
            _ if *wanted == Value::Null => self.force(&operands[at], wanted),
            Operation::Coalesce => {
                let is_default =
                    operands.last().is_some_and(|last| comparable(&last.value(self.values)) == comparable(wanted));
                let chosen = if is_default && self.rng.bool() { operands.len() - 1 } else { 0 };
                operands[..chosen].iter().for_each(|operand| self.force(operand, &Value::Null));
                self.force(&operands[chosen], wanted);
            }
            Operation::Abs if self.rng.u8(..3) == 0 => {
                self.force(&operands[0], &Value::Real(-wanted.as_number().unwrap_or_default()));
            }
            Operation::Abs => self.force(&operands[0], wanted),
            Operation::Sum => {
                let number = |term: &Term| term.value(self.values).as_number().unwrap_or_default();
                let others = number(term) - number(&operands[at]);
                let wanted = wanted.as_number().unwrap_or_default();
                // One row may stand in the sum several times, and then only equal shares come out right.
                if self.rng.bool() {
                    self.force(&operands[at], &Value::Real(wanted - others));
                } else {
                    let share = Value::Real(wanted / operands.len() as f64);
                    operands.iter().for_each(|operand| self.force(operand, &share));
                }
            }
            Operation::Helper(Helper::Extreme { .. }) => {
                self.force(&operands[at], wanted);
                if term.value(self.values) != *wanted {
                    operands.iter().for_each(|operand| self.force(operand, wanted));
                }
            }
            Operation::Helper(Helper::Calculate(operator, _)) if wanted.as_time().is_some() && at == 0 => {
                let days = operands[1].value(self.values).as_number().unwrap_or_default() as i64;
                self.force(&operands[0], &moved(wanted, if operator == Arithmetic::Add { -days } else { days }));
            }
            Operation::Helper(helper @ (Helper::Calculate(..) | Helper::Divide { .. })) => {
                self.fill(&operands[1 - at]);
                let other = operands[1 - at].value(self.values).as_number();
                match other.zip(wanted.as_number()).map(|(other, wanted)| operand_for(helper, at, other, wanted)) {
                    Some(number) if number.is_finite() => self.force(&operands[at], &Value::Real(number)),
                    _ => self.stir(term),
                }
            }
            Operation::Helper(Helper::Like { .. }) | Operation::And | Operation::Or | Operation::Not => {
                self.mend(term, Some(*wanted != Value::Integer(0)));
            }
            Operation::Compare(_) | Operation::IsNull | Operation::IsTrue => {
                self.mend(term, Some(*wanted != Value::Integer(0)));
            }
            Operation::Helper(helper) => match self.first_operand_for(helper, operands, wanted) {
                Some(value) => self.force(&operands[0], &value),
                None => self.stir(term),
            },
            Operation::Spread | Operation::Unknown => self.stir(term),
        }
    }

    /// A first operand with which the helper gives this value.
    fn first_operand_for(&mut self, helper: Helper, operands: &[Term], wanted: &Value) -> Option<Value> {
        operands.iter().for_each(|operand| self.fill(operand));
        let values: Vec<Value> = operands.iter().map(|operand| operand.value(self.values)).collect();
        let value_at = |at: usize| values.get(at).cloned();
        let text = wanted.to_string();
        let is_loose = self.rng.u8(..3) == 0;
        Some(match helper {
            Helper::Lower if is_loose => Value::Text(text.to_uppercase()),
            Helper::Upper if is_loose => Value::Text(text.to_lowercase()),
            Helper::Length { .. } => Value::Text("x".repeat(wanted.as_number()?.clamp(0.0, 200.0) as usize)),
            Helper::Substring(_) => {
                let skipped = value_at(1)?.as_number()?.clamp(1.0, 100.0) as usize - 1;
                Value::Text("x".repeat(skipped) + &text + if is_loose { "x" } else { "" })
            }
            Helper::Left if is_loose => Value::Text(text + "x"),
            Helper::Right if is_loose => Value::Text(format!("x{text}")),
            Helper::Trim { start, end } if is_loose => {
                let space = |is_trimmed| if is_trimmed { " " } else { "" };
                Value::Text(format!("{}{text}{}", space(start), space(end && !start)))
            }
            Helper::Concat { .. } => {
                let others = (1..operands.len()).filter_map(value_at).filter(|value| *value != Value::Null);
                let rest: String = others.map(|value| value.to_string()).collect();
                if !text.ends_with(&rest)
                    && let [first, second] = operands
                {
                    let middle = text.char_indices().nth(text.chars().count() / 2).map_or(0, |(at, _)| at);
                    let start = if first.is_constant() { values[0].to_string().len() } else { middle };
                    self.force(second, &Value::Text(text.get(start..)?.to_owned()));
                    return Some(Value::Text(text.get(..start)?.to_owned()));
                }
                Value::Text(text.strip_suffix(&rest)?.to_owned())
            }
            Helper::ShiftTime { forwards } => wanted.shifted(&value_at(1)?.to_string(), !forwards)?,
            Helper::DaysBetween => moved(&value_at(1)?, wanted.as_number()?.clamp(-1e5, 1e5) as i64),
            Helper::TimePart(unit) => with_part(&value_at(0)?, unit, wanted.as_number()? as u32, is_loose)?,
            Helper::Convert { .. } | Helper::TruncateTime(_) if is_loose && wanted.as_time().is_some() => {
                wanted.shifted("12 hours", true)?
            }
            Helper::Sqrt => Value::Real(wanted.as_number()?.powi(2)),
            Helper::Position | Helper::Power => return None,
            _ => wanted.clone(),
        })
    }
}

/// The operand at `at` with which the arithmetic gives `wanted`.
fn operand_for(helper: Helper, at: usize, other: f64, wanted: f64) -> f64 {
    match (helper, at) {
        (Helper::Calculate(Arithmetic::Add, _), _) => wanted - other,
        (Helper::Calculate(Arithmetic::Subtract, _), 0) => wanted + other,
        (Helper::Calculate(Arithmetic::Subtract, _), _) => other - wanted,
        (Helper::Calculate(..), _) => wanted / other,
        (_, 0) => wanted * other,
        _ => other / wanted,
    }
}

/// The time with one part changed. With `is_last`, a year's last day is taken, which is where ranges go wrong.
fn with_part(time: &Value, unit: TimeUnit, part: u32, is_last: bool) -> Option<Value> {
    let time = time.as_time()?;
    let early = time.with_day(time.day().min(28))?;
    let changed = match unit {
        TimeUnit::Year if !(1000..=9999).contains(&part) => None,
        TimeUnit::Year if is_last => early.with_year(part as i32)?.with_month(12)?.with_day(31)?.with_hour(12),
        TimeUnit::Year => early.with_year(part as i32),
        TimeUnit::Quarter => early.with_month(part.saturating_mul(3)),
        TimeUnit::Month => early.with_month(part),
        TimeUnit::Day => time.with_day(part),
        TimeUnit::Hour => time.with_hour(part),
        TimeUnit::Minute => time.with_minute(part),
    };
    changed.map(Value::time)
}
