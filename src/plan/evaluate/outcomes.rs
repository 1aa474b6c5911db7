//! The values that an expression can take, each with how sure we are that it can.

use smallvec::{SmallVec, smallvec};

use super::literals::{compare_literals, number};
use crate::plan::{Comparison, Literal};

/// More values than this are not kept apart.
const MOST_VALUES: usize = 8;

/// Two things happen together with the lesser of their chances, and one or the other with the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chance {
    Never,
    /// We cannot rule it out, or show it.
    Perhaps,
    /// It happens for some values of the other columns.
    Sometimes,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Exactly(Literal),
    /// A number from the first to the second, as where engines round differently.
    Between(f64, f64),
    /// Not NULL, and otherwise whatever the other columns make it.
    Varying,
    /// Not NULL, and fixed, but we cannot work it out.
    Opaque,
}

pub const NULL: Value = Value::Exactly(Literal::Null);

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Exactly(Literal::Null))
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Exactly(Literal::Text(text)) = self { Some(text) } else { None }
    }

    pub fn of_text(text: &str) -> Value {
        Value::Exactly(Literal::Text(text.into()))
    }

    /// The least and the greatest that a number can be.
    pub fn range(&self) -> Option<(f64, f64)> {
        match self {
            Value::Exactly(literal) => number(literal).map(|number| (number, number)),
            Value::Between(low, high) => Some((*low, *high)),
            _ => None,
        }
    }

    /// What a function that we cannot compute gives for values that are not NULL.
    pub fn made_from(values: &[&Value]) -> Value {
        if values.contains(&&Value::Varying) { Value::Varying } else { Value::Opaque }
    }

    /// Compares two values that are not NULL.
    pub fn compare(&self, comparison: Comparison, other: &Value) -> Truth {
        let decided = match (self, other) {
            (Value::Varying, _) | (_, Value::Varying) => return Truth::either(Chance::Sometimes),
            (Value::Exactly(Literal::Boolean(_)), number) | (number, Value::Exactly(Literal::Boolean(_)))
                if matches!(number.range(), Some((0.0, 0.0) | (1.0, 1.0))) =>
            {
                let as_flag = |value: &Value| value.truth().yes != Chance::Never;
                Some(comparison.holds(as_flag(self).cmp(&as_flag(other))))
            }
            (Value::Exactly(left), Value::Exactly(right)) => compare_literals(left, comparison, right),
            _ => self.range().zip(other.range()).and_then(|(left, right)| compare_ranges(left, comparison, right)),
        };
        decided.map_or(Truth::either(Chance::Perhaps), Truth::of)
    }

    /// The value as a condition. Where a number can be one, 0 is false and 1 is true.
    fn truth(&self) -> Truth {
        match (self, self.range()) {
            (Value::Exactly(Literal::Null), _) => Truth::UNKNOWN,
            (Value::Exactly(Literal::Boolean(holds)), _) => Truth::of(*holds),
            (_, Some((0.0, 0.0))) => Truth::of(false),
            (_, Some((1.0, 1.0))) => Truth::of(true),
            (Value::Varying, _) => Truth::either(Chance::Sometimes),
            _ => Truth::either(Chance::Perhaps),
        }
    }
}

fn compare_ranges(left: (f64, f64), comparison: Comparison, right: (f64, f64)) -> Option<bool> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let orders =
        [(Less, left.0 < right.1), (Equal, left.0 <= right.1 && right.0 <= left.1), (Greater, left.1 > right.0)];
    let mut results =
        orders.into_iter().filter(|(_, is_possible)| *is_possible).map(|(order, _)| comparison.holds(order));
    let first = results.next()?;
    results.all(|result| result == first).then_some(first)
}

/// The chances that a condition is true, false and unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truth {
    pub yes: Chance,
    pub no: Chance,
    pub null: Chance,
}

impl Truth {
    pub const IMPOSSIBLE: Truth = Truth::either(Chance::Never);
    pub const UNKNOWN: Truth = Truth { null: Chance::Sometimes, ..Truth::IMPOSSIBLE };

    pub fn of(holds: bool) -> Truth {
        Truth { yes: Chance::Sometimes, ..Truth::IMPOSSIBLE }.not_if(!holds)
    }

    /// True or false, and never unknown.
    pub const fn either(chance: Chance) -> Truth {
        Truth { yes: chance, no: chance, null: Chance::Never }
    }

    pub fn not_if(self, negated: bool) -> Truth {
        if negated { Truth { yes: self.no, no: self.yes, null: self.null } } else { self }
    }

    pub fn and(self, other: Truth) -> Truth {
        let null_beside = |one: Truth, rest: Truth| one.null.min(rest.yes.max(rest.null));
        Truth {
            yes: self.yes.min(other.yes),
            no: self.no.max(other.no),
            null: null_beside(self, other).max(null_beside(other, self)),
        }
    }

    pub fn or(self, other: Truth) -> Truth {
        self.not_if(true).and(other.not_if(true)).not_if(true)
    }

    /// The chance that it is false or unknown.
    pub fn not_true(self) -> Chance {
        self.no.max(self.null)
    }

    /// Adds what happens in another case, which itself has this chance.
    pub fn include(&mut self, case: Truth, chance: Chance) {
        self.yes = self.yes.max(case.yes.min(chance));
        self.no = self.no.max(case.no.min(chance));
        self.null = self.null.max(case.null.min(chance));
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outcomes(SmallVec<[(Value, Chance); 3]>);

impl Outcomes {
    pub fn of(value: Value) -> Outcomes {
        Outcomes(smallvec![(value, Chance::Sometimes)])
    }

    pub fn of_column(chance_of_null: Chance) -> Outcomes {
        Outcomes(smallvec![(Value::Varying, Chance::Sometimes), (NULL, chance_of_null)])
    }

    /// Anything, NULL included, for all that we know.
    pub fn unknown() -> Outcomes {
        Outcomes::default().with(Value::Opaque, Chance::Perhaps).with(NULL, Chance::Perhaps)
    }

    pub fn with(mut self, value: Value, chance: Chance) -> Outcomes {
        self.add(value, chance);
        self
    }

    pub fn add(&mut self, value: Value, chance: Chance) {
        if chance == Chance::Never {
            return;
        }
        let is_kept_apart = self.0.len() < MOST_VALUES || value.is_null() || value == Value::Varying;
        let value = if is_kept_apart { value } else { Value::Opaque };
        match self.0.iter_mut().find(|(known, _)| *known == value) {
            Some((_, known_chance)) => *known_chance = chance.max(*known_chance),
            None => self.0.push((value, chance)),
        }
    }

    /// Adds the outcomes of another case, which itself has this chance.
    pub fn include(&mut self, case: &Outcomes, chance: Chance) {
        for (value, own_chance) in case.iter() {
            self.add(value.clone(), chance.min(own_chance));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Value, Chance)> {
        self.0.iter().map(|(value, chance)| (value, *chance))
    }

    pub fn not_null(&self) -> impl Iterator<Item = (&Value, Chance)> {
        self.iter().filter(|(value, _)| !value.is_null())
    }

    pub fn chance_of_null(&self) -> Chance {
        self.iter().find(|(value, _)| value.is_null()).map_or(Chance::Never, |(_, chance)| chance)
    }

    pub fn chance_of_value(&self) -> Chance {
        self.not_null().map(|(_, chance)| chance).max().unwrap_or(Chance::Never)
    }

    pub fn is_always_null(&self) -> bool {
        self.chance_of_value() == Chance::Never
    }

    pub fn varies(&self) -> bool {
        self.iter().any(|(value, _)| *value == Value::Varying)
    }

    /// Whether it holds something that we could not work out.
    pub fn is_in_doubt(&self) -> bool {
        self.not_null().any(|(value, chance)| *value == Value::Opaque || chance == Chance::Perhaps)
    }

    pub fn only_literal(&self) -> Option<Literal> {
        if let [(Value::Exactly(literal), _)] = self.0.as_slice() { Some(literal.clone()) } else { None }
    }

    pub fn truth(&self) -> Truth {
        let mut truth = Truth::IMPOSSIBLE;
        for (value, chance) in self.iter() {
            truth.include(value.truth(), chance);
        }
        truth
    }

    /// Changes each value, and leaves NULL as it is.
    pub fn map(&self, change: impl Fn(&Value) -> Value) -> Outcomes {
        let mut changed = Outcomes::default().with(NULL, self.chance_of_null());
        for (value, chance) in self.not_null() {
            changed.add(change(value), chance);
        }
        changed
    }

    /// Combines each value of ours with each of theirs, NULL included.
    pub fn combine(&self, other: &Outcomes, combine: impl Fn(&Value, &Value) -> Outcomes) -> Outcomes {
        let mut combined = Outcomes::default();
        for (ours, our_chance) in self.iter() {
            for (theirs, their_chance) in other.iter() {
                combined.include(&combine(ours, theirs), our_chance.min(their_chance));
            }
        }
        combined
    }

    /// Tests each value of ours with each of theirs, NULL included.
    pub fn test(&self, other: &Outcomes, test: impl Fn(&Value, &Value) -> Truth) -> Truth {
        let mut truth = Truth::IMPOSSIBLE;
        for (ours, our_chance) in self.iter() {
            for (theirs, their_chance) in other.iter() {
                truth.include(test(ours, theirs), our_chance.min(their_chance));
            }
        }
        truth
    }
}

impl From<Truth> for Outcomes {
    fn from(truth: Truth) -> Outcomes {
        let flag = |holds| Value::Exactly(Literal::Boolean(holds));
        let cases = [(flag(true), truth.yes), (flag(false), truth.no), (NULL, truth.null)];
        Outcomes(cases.into_iter().filter(|(_, chance)| *chance != Chance::Never).collect())
    }
}
