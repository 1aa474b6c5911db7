//! Works out expressions.

use minijinja::Value;
use minijinja::value::{Tuple, ValueKind};

use super::machine::{Machine, Result, failed};
use crate::source::template::syntax::tree::{Argument, Expr};
use crate::source::template::value::{Arguments, Dict, List, Provided, entries_of, is_unhashable, items_of};

impl Machine<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        self.spend(1)?;
        match expr {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Variable(name) => self.lookup(name),
            Expr::Body => Ok(self.filtered_body.clone()),
            Expr::List(items) => Ok(List::of(self.values(items)?)),
            Expr::Tuple(items) => {
                let tuple = Value::from(Tuple::new(self.values(items)?));
                // A tuple may become a key, which is hashed whole.
                self.inspect(&tuple)?;
                Ok(tuple)
            }
            Expr::Dict(entries) => self.dict(entries),
            Expr::Item { of, key } => {
                let of = self.value(of)?;
                let key = self.value(key)?;
                self.item(&of, &key)
            }
            Expr::Slice { of, start_stop_step } => self.slice(of, start_stop_step),
            Expr::Not(operand) => {
                let operand = self.value(operand)?;
                Ok(Value::from(!self.is_true(&operand)))
            }
            Expr::And(left, right) => {
                let left = self.value(left)?;
                if self.is_true(&left) { self.value(right) } else { Ok(left) }
            }
            Expr::Or(left, right) => {
                let left = self.value(left)?;
                if self.is_true(&left) { Ok(left) } else { self.value(right) }
            }
            Expr::Arithmetic(operator, left, right) => {
                let left = self.value(left)?;
                let right = self.value(right)?;
                self.arithmetic(*operator, &left, &right)
            }
            Expr::Compare { first, links } => {
                let mut left = self.value(first)?;
                for (comparison, right) in links {
                    let right = self.value(right)?;
                    if !self.compare(*comparison, &left, &right)? {
                        return Ok(false.into());
                    }
                    left = right;
                }
                Ok(true.into())
            }
            Expr::Conditional { test, then, otherwise } => {
                let test = self.value(test)?;
                match otherwise {
                    _ if self.is_true(&test) => self.value(then),
                    Some(otherwise) => self.value(otherwise),
                    None => Ok(Value::UNDEFINED),
                }
            }
            Expr::Filter { name, input, arguments } => {
                let input = self.value(input)?;
                let arguments = self.arguments(arguments)?;
                self.filter(name, input, &arguments)
            }
            Expr::Test { name, input, arguments } => {
                let input = self.value(input)?;
                let arguments = self.arguments(arguments)?;
                Ok(self.test(name, input, &arguments)?.into())
            }
            Expr::Call { callee, arguments } => {
                let arguments = self.arguments(arguments)?;
                self.call_expr(callee, arguments)
            }
        }
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn dict(&mut self, entries: &[(Expr, Expr)]) -> Result<Value> {
        let mut pairs = Vec::new();
        for (key, value) in entries {
            let key = self.value(key)?;
            if is_unhashable(&key) {
                return failed("a list or dictionary is used as a key");
            }
            pairs.push((key, self.value(value)?));
        }
        Ok(Dict::of(pairs))
    }

    pub(super) fn arguments(&mut self, written: &[Argument]) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        for argument in written {
            match argument {
                Argument::Positional(expr) => arguments.positional.push(self.value(expr)?),
                Argument::Named(name, expr) => arguments.named.push((name.clone(), self.value(expr)?)),
                Argument::AllPositional(expr) => {
                    let all = self.value(expr)?;
                    arguments.positional.extend(self.iterate(&all)?);
                }
                Argument::AllNamed(expr) => {
                    let all = entries_of(&self.value(expr)?);
                    self.spend_on_items(all.len())?;
                    arguments.named.extend(all.into_iter().map(|(name, value)| (name.to_string().into(), value)));
                }
            }
        }
        Ok(arguments)
    }

    /// `of.key` or `of[key]`, which Jinja treats alike.
    pub(super) fn item(&mut self, of: &Value, key: &Value) -> Result<Value> {
        if let Some(provided) = of.downcast_object_ref::<Provided>() {
            return self.member(&provided.0, &self.text_of(key)?);
        }
        if let Some(unknown) = self.as_unknown(of) {
            let description = match key.as_str() {
                Some(field) => format!("{}.{field}", unknown.description),
                None => format!("{}[{}]", unknown.description, self.written(key)?),
            };
            return self.derived(&unknown, &description);
        }
        if of.is_undefined() || of.is_none() {
            return Ok(Value::UNDEFINED);
        }
        let found = of.get_item(key)?;
        match self.inspect(key)? {
            Some(unknown) if found.is_undefined() => {
                self.derived(&unknown, &format!("the entry for {}", self.written(key)?))
            }
            _ => Ok(found),
        }
    }

    fn slice(&mut self, of: &Expr, start_stop_step: &[Option<Expr>; 3]) -> Result<Value> {
        let of = self.value(of)?;
        let mut numbers = [None; 3];
        let mut unknown = self.as_unknown(&of);
        let mut written = Vec::new();
        for (number, expr) in numbers.iter_mut().zip(start_stop_step) {
            let value = expr.as_ref().map(|expr| self.value(expr)).transpose()?.unwrap_or_default();
            unknown = unknown.or(self.as_unknown(&value));
            written.push(self.written(&value)?);
            *number = value.as_i64();
        }
        if let Some(unknown) = unknown {
            let description = format!("{}[{}]", self.written(&of)?, written.join(":").trim_end_matches(':'));
            return self.derived(&unknown, &description);
        }
        if numbers[2] == Some(0) {
            return failed("a slice has a step of 0");
        }
        self.spend_on_items(of.len().unwrap_or(0))?;
        match of.as_str() {
            Some(text) => Ok(sliced(text.chars().collect(), numbers).into_iter().collect::<String>().into()),
            None if of.kind() == ValueKind::Seq => Ok(List::of(sliced(items_of(&of), numbers))),
            None => failed(format!("a {} is sliced", of.kind())),
        }
    }
}

/// Python's `items[start:stop:step]`.
fn sliced<T>(items: Vec<T>, [start, stop, step]: [Option<i64>; 3]) -> Vec<T> {
    let length = items.len() as i64;
    let step = step.unwrap_or(1);
    let position = |index: i64| if index < 0 { index + length } else { index };
    let stride = step.unsigned_abs() as usize;
    let numbered = (0..length).zip(items).collect::<Vec<_>>().into_iter();
    if step > 0 {
        let wanted = start.map_or(0, position)..stop.map_or(length, position);
        numbered.filter(|(at, _)| wanted.contains(at)).step_by(stride).map(|(_, item)| item).collect()
    } else {
        let wanted = stop.map_or(-1, position).saturating_add(1)..=start.map_or(length, position);
        numbered.rev().filter(|(at, _)| wanted.contains(at)).step_by(stride).map(|(_, item)| item).collect()
    }
}
