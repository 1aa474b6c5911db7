//! Changes cells so that a condition comes out as demanded.

use super::Solver;
use crate::catalog::Value;
use crate::plan::Comparison;
use crate::run::aim::draft::Demand;
use crate::run::term::{Operation, Term};
use crate::run::values::{moved, plain};
use crate::sql::Helper;

const PASSES: usize = 8;

impl Solver<'_> {
    pub(super) fn is_met(&self, condition: &Term, truth: Option<bool>) -> bool {
        match truth {
            None => condition.value(self.values) == Value::Null,
            Some(_) => condition.truth(self.values) == truth,
        }
    }

    /// Gives the number that stay unmet.
    pub(super) fn mend_all(&mut self, demands: &[Demand]) -> usize {
        let (fixed, open): (Vec<&Demand>, Vec<&Demand>) = demands
            .iter()
            .partition(|demand| demand.condition.is_constant() || demand.condition.has(Operation::Unknown));
        for _ in 0..PASSES {
            let mut is_settled = true;
            for demand in &open {
                if !self.is_met(&demand.condition, demand.truth) {
                    is_settled = false;
                    self.mend(&demand.condition, demand.truth);
                }
            }
            if is_settled {
                break;
            }
        }
        let countable = fixed.iter().filter(|demand| demand.condition.is_constant()).chain(&open);
        countable.filter(|demand| !self.is_met(&demand.condition, demand.truth)).count()
    }

    /// One of the operands that a change of cells can change.
    pub(super) fn open_operand(&mut self, operands: &[Term]) -> Option<usize> {
        let open: Vec<usize> = (0..operands.len()).filter(|&at| !operands[at].is_constant()).collect();
        self.rng.choice(open)
    }

    pub(super) fn mend(&mut self, condition: &Term, truth: Option<bool>) {
        if self.is_met(condition, truth) {
            return;
        }
        let Some(truth) = truth else { return self.force(condition, &Value::Null) };
        let Term::Apply(operation, operands) = condition else {
            return self.force(condition, &Value::Integer(truth.into()));
        };
        match operation {
            Operation::And | Operation::Or if truth == (*operation == Operation::And) => {
                operands.iter().for_each(|operand| self.mend(operand, Some(truth)));
            }
            Operation::And | Operation::Or => {
                if let Some(at) = self.open_operand(operands) {
                    self.mend(&operands[at], Some(truth));
                }
            }
            Operation::Not => self.mend(&operands[0], Some(!truth)),
            Operation::IsTrue => self.mend(&operands[0], Some(truth)),
            Operation::IsNull if truth => self.force(&operands[0], &Value::Null),
            Operation::IsNull => self.fill(&operands[0]),
            Operation::Compare(comparison) => {
                self.compare(operands, if truth { *comparison } else { comparison.negated() });
            }
            Operation::Helper(Helper::Like { escape, .. }) if truth => {
                let text = self.matching(&operands[1].value(self.values).to_string(), *escape);
                self.force(&operands[0], &Value::Text(text));
            }
            Operation::Helper(Helper::Like { .. }) => self.stir(&operands[0]),
            _ => self.force(condition, &Value::Integer(truth.into())),
        }
    }

    fn matching(&mut self, pattern: &str, escape: Option<char>) -> String {
        let mut text = String::new();
        let mut letters = pattern.chars();
        while let Some(letter) = letters.next() {
            match letter {
                _ if Some(letter) == escape => text.extend(letters.next()),
                '%' if self.rng.u8(..3) > 0 => {}
                '%' | '_' => text.push('x'),
                _ => text.push(letter),
            }
        }
        text
    }

    /// Moves one side to the other, or past it: mostly by as little as will do.
    fn compare(&mut self, operands: &[Term], comparison: Comparison) {
        let Some(at) = self.open_operand(operands) else { return };
        let moving = &operands[at];
        let fixed = &operands[1 - at];
        let comparison = if at == 0 { comparison } else { comparison.mirrored() };
        let goal = moving.clone().compare(comparison, fixed.clone());
        self.fill(fixed);
        let target = fixed.value(self.values);
        let direction = match comparison {
            Comparison::Equal => 0,
            Comparison::Less | Comparison::LessOrEqual => -1,
            Comparison::Greater | Comparison::GreaterOrEqual => 1,
            Comparison::NotEqual => [-1, 1][self.rng.usize(..2)],
        };
        let mut candidates = vec![target.clone()];
        if direction != 0 {
            if let (Value::Integer(_) | Value::Real(_), Some(number)) = (&target, target.as_number()) {
                candidates.push(Value::Real(number + direction as f64 * if self.rng.bool() { 0.5 } else { 0.01 }));
                candidates.push(moved(&target, direction));
                candidates.push(Value::Real((number + direction as f64 * (number.abs() * 0.9 + 2.0)).round()));
                candidates.push(Value::Real((number + direction as f64 * (number.abs() * 9.0 + 20.0)).round()));
            } else {
                candidates.extend(target.shifted("12 hours", direction > 0));
                candidates.extend([1, 2, 40].map(|steps| moved(&target, direction * steps)));
            }
        }
        let first = if self.rng.bool() { 0 } else { self.rng.usize(..candidates.len()) };
        candidates.rotate_left(first);
        for candidate in candidates {
            self.force(moving, &candidate);
            if self.is_met(&goal, Some(true)) {
                return;
            }
        }
        for _ in 0..4 {
            self.stir(&goal);
            if self.is_met(&goal, Some(true)) {
                return;
            }
        }
    }

    /// Makes a term other than NULL.
    pub(super) fn fill(&mut self, term: &Term) {
        if term.value(self.values) != Value::Null {
            return;
        }
        match term {
            Term::Cell(cell) => {
                self.values[*cell] = plain(self.columns[*cell].ty, self.rng.i64(1..=9) + *cell as i64 % 40)
            }
            Term::Constant(_) => {}
            Term::Apply(Operation::Case, operands) => {
                if let Some(result) =
                    self.enter_branch(operands, |result| !matches!(result, Term::Constant(Value::Null)))
                {
                    self.fill(result);
                }
            }
            Term::Apply(_, operands) => {
                operands.iter().for_each(|operand| self.fill(operand));
                if term.value(self.values) == Value::Null {
                    self.stir(term);
                }
            }
        }
    }

    /// Gives one of the term's cells another value.
    pub(super) fn stir(&mut self, term: &Term) {
        match term {
            Term::Cell(cell) => {
                let n = if self.rng.bool() { self.rng.i64(0..4) } else { self.rng.i64(0..200) };
                self.values[*cell] = plain(self.columns[*cell].ty, n);
            }
            Term::Constant(_) => {}
            Term::Apply(_, operands) => {
                if let Some(at) = self.open_operand(operands) {
                    self.stir(&operands[at]);
                }
            }
        }
    }
}
