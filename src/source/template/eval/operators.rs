//! Arithmetic and comparisons, with Python's meaning.

use minijinja::Value;
use minijinja::formatting::{FormatStyle, format};
use minijinja::value::ValueKind;

use super::machine::{Machine, Result, failed};
use crate::source::template::marks::{Lack, Unknown, shortened};
use crate::source::template::syntax::tree::{Arithmetic, Comparison};
use crate::source::template::value::{List, entries_of, items_of};

impl Machine<'_> {
    pub(super) fn arithmetic(&mut self, operator: Arithmetic, left: &Value, right: &Value) -> Result<Value> {
        let is_text = |value: &Value| value.as_str().is_some();
        let is_list = |value: &Value| value.kind() == ValueKind::Seq;
        if operator == Arithmetic::Concatenate || operator == Arithmetic::Add && (is_text(left) || is_text(right)) {
            return Ok(Value::from(self.text_of(left)? + &self.text_of(right)?));
        }
        if operator == Arithmetic::Add && (is_list(left) || is_list(right)) {
            return Ok(List::of([self.iterate(left)?, self.iterate(right)?].concat()));
        }
        if let (Arithmetic::Remainder, Some(pattern)) = (operator, left.as_str()) {
            self.inspect(right)?;
            let values = if right.is_tuple() { items_of(right) } else { vec![right.clone()] };
            return self.as_own(format(FormatStyle::Printf, pattern, &values)?.into());
        }
        if let Some(unknown) = self.as_unknown(left).or(self.as_unknown(right)) {
            let description = format!("{} {} {}", self.written(left)?, operator.symbol(), self.written(right)?);
            return self.derived(&unknown, &description);
        }
        match (operator, left.as_i64(), right.as_i64()) {
            (Arithmetic::Multiply, None, Some(times)) if !left.is_number() => self.repeated(left, times),
            (Arithmetic::Multiply, Some(times), None) if !right.is_number() => self.repeated(right, times),
            _ => match on_numbers(operator, left, right) {
                Some(result) => Ok(result),
                None => failed(format!(
                    "{} {} {} has no value",
                    self.written(left)?,
                    operator.symbol(),
                    self.written(right)?
                )),
            },
        }
    }

    fn repeated(&mut self, value: &Value, times: i64) -> Result<Value> {
        let times = usize::try_from(times).unwrap_or(0);
        if let Some(text) = value.as_str() {
            self.spend_on_bytes(text.len().saturating_mul(times))?;
            return Ok(text.repeat(times).into());
        }
        let items = self.iterate(value)?;
        let count = items.len().saturating_mul(times);
        self.spend(count)?;
        Ok(List::of(items.into_iter().cycle().take(count)))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: &Value, right: &Value) -> Result<bool> {
        let left_unknown = self.inspect(left)?;
        let right_unknown = self.inspect(right)?;
        let is_whole = self.as_unknown(left).is_some() || self.as_unknown(right).is_some();
        let Some(unknown) = left_unknown.or(right_unknown) else { return on_known(comparison, left, right) };
        let is_membership = matches!(comparison, Comparison::In | Comparison::NotIn);
        let is_emptiness_test = !is_whole && !is_membership && [left, right].iter().any(|side| side.len() == Some(0));
        let is_key_test = is_membership && right.kind() == ValueKind::Map && self.inspect(left)?.is_none() && {
            let keys = List::of(entries_of(right).into_iter().map(|(key, _)| key));
            self.inspect(&keys)?.is_none()
        };
        // The unknown part cannot change these answers.
        if is_emptiness_test || is_key_test {
            return on_known(comparison, left, right);
        }
        let verdict = self.guess(comparison, left, right)?;
        self.note_guess(
            &unknown,
            &format!("{} {} {}", self.written(left)?, comparison.symbol(), self.written(right)?),
            verdict,
        );
        Ok(verdict)
    }

    /// An unknown value equals only itself. But the warehouse has what is looked for, and one of what is counted.
    fn guess(&self, comparison: Comparison, left: &Value, right: &Value) -> Result<bool> {
        let in_warehouse = |unknown: Option<Unknown>| unknown.is_some_and(|unknown| unknown.lack.is_in_warehouse());
        let one = Value::from(1);
        match comparison {
            Comparison::In | Comparison::NotIn => {
                let is_found = in_warehouse(self.inspect(right)?) && self.inspect(left)?.is_none()
                    || contains(right, left).unwrap_or(false);
                Ok(is_found == (comparison == Comparison::In))
            }
            _ if right.is_number() && in_warehouse(self.as_unknown(left)) => on_known(comparison, &one, right),
            _ if left.is_number() && in_warehouse(self.as_unknown(right)) => on_known(comparison, left, &one),
            Comparison::Equal => Ok(left.to_string() == right.to_string()),
            Comparison::NotEqual => Ok(left.to_string() != right.to_string()),
            _ => Ok(false),
        }
    }

    pub(super) fn note_guess(&mut self, unknown: &Unknown, test: &str, verdict: bool) {
        if unknown.lack.is_in_warehouse() {
            self.note_warehouse(unknown);
        } else if unknown.lack == Lack::Types {
            self.choices.add_about_types(unknown);
        } else {
            let test = shortened(test);
            self.choices.add_unknown(&unknown.root, &format!("`{test}` is taken as {verdict}"));
        }
    }
}

fn on_numbers(operator: Arithmetic, left: &Value, right: &Value) -> Option<Value> {
    let whole =
        |value: &Value| if value.is_integer() || value.kind() == ValueKind::Bool { value.as_i64() } else { None };
    if let (Some(a), Some(b)) = (whole(left), whole(right)) {
        // Python rounds a quotient down, where Rust rounds it towards zero.
        let floor = || Some(a.checked_div(b)? - i64::from(a.checked_rem(b)? != 0 && (a < 0) != (b < 0)));
        let exact = match operator {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::FloorDivide => floor(),
            Arithmetic::Remainder => floor().and_then(|quotient| a.checked_sub(quotient.checked_mul(b)?)),
            Arithmetic::Power => u32::try_from(b).ok().and_then(|exponent| a.checked_pow(exponent)),
            Arithmetic::Divide | Arithmetic::Concatenate => None,
        };
        if let Some(exact) = exact {
            return Some(exact.into());
        }
    }
    let a = f64::try_from(left.clone()).ok()?;
    let b = f64::try_from(right.clone()).ok()?;
    let result = match operator {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide => a / b,
        Arithmetic::FloorDivide => (a / b).floor(),
        Arithmetic::Remainder => a - b * (a / b).floor(),
        Arithmetic::Power => a.powf(b),
        Arithmetic::Concatenate => return None,
    };
    result.is_finite().then(|| result.into())
}

fn on_known(comparison: Comparison, left: &Value, right: &Value) -> Result<bool> {
    Ok(match comparison {
        Comparison::Equal => left == right,
        Comparison::NotEqual => left != right,
        Comparison::Less => left < right,
        Comparison::LessOrEqual => left <= right,
        Comparison::Greater => left > right,
        Comparison::GreaterOrEqual => left >= right,
        Comparison::In | Comparison::NotIn => match contains(right, left) {
            Some(is_found) => is_found == (comparison == Comparison::In),
            None => return failed(format!("`in` is applied to a {}", right.kind())),
        },
    })
}

fn contains(container: &Value, wanted: &Value) -> Option<bool> {
    match container.kind() {
        ValueKind::String => Some(container.as_str()?.contains(&wanted.to_string())),
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map => {
            Some(container.try_iter().ok()?.any(|item| item == *wanted))
        }
        ValueKind::Undefined => Some(false),
        _ => None,
    }
}
