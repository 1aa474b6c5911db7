//! Chooses values for a draft's cells, by mending one unmet demand after another. It may not meet them all.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::draft::{Demand, Draft};
use crate::catalog::{Family, Value};
use crate::plan::{Arithmetic, Comparison};
use crate::run::multiset::comparable;
use crate::run::schema::{Dataset, UsedColumn};
use crate::run::term::{Operation, Term};
use crate::run::values::{fitted, moved, plain};
use crate::sql::{Helper, TimeUnit};

const PASSES: usize = 8;
/// Rows that come out with the same key are made one, and the demands are mended again, this often.
const MERGES: usize = 3;

/// The rows, and how many demands they leave unmet.
pub fn solve(mut draft: Draft, rng: &mut Rng) -> (usize, Dataset) {
    let mut values = starting_values(&draft, rng);
    let mut unmet = 0;
    for round in 0..=MERGES {
        let demands: Vec<Demand> = draft
            .demands
            .iter()
            .map(|demand| Demand { condition: demand.condition.with_cells(&|cell| draft.root(cell)), ..*demand })
            .collect();
        let mut required = vec![false; values.len()];
        for (cell, column) in draft.columns.iter().enumerate() {
            required[draft.root(cell)] |= column.not_null;
        }
        unmet = Solver { columns: &draft.columns, required, values: &mut values, rng }.mend_all(&demands);
        if round == MERGES || !merge_rows_with_one_key(&mut draft, &values) {
            break;
        }
    }
    let mut dataset: Dataset = vec![Vec::new(); draft.schema.tables.len()];
    for row in &draft.rows {
        let cell = |(at, column): (usize, &UsedColumn)| match &values[draft.root(row.first_cell + at)] {
            Value::Null => Value::Null,
            value => fitted(value, column.ty).unwrap_or_else(|| plain(column.ty, 1)),
        };
        dataset[row.table].push(draft.schema.tables[row.table].columns.iter().enumerate().map(cell).collect());
    }
    (unmet, dataset)
}

/// Cells that no demand touches keep these, so they decide whether rows meet by chance.
fn starting_values(draft: &Draft, rng: &mut Rng) -> Vec<Value> {
    let groups = &draft.schema.groups;
    let null_percent = [0, 0, 0, 10, 30][rng.usize(..5)];
    // How many values a column draws on. With 0, every cell has its own.
    let variety = [0, 0, 0, 0, 1, 2, 3, 3][rng.usize(..8)];
    let lowest = i64::from(rng.u8(..4) > 0);
    // Many rows that all match each other would make a join's result huge.
    let joins_collide = draft.rows.len() <= 8 && rng.u8(..3) == 0;
    let mut next_in_group = vec![0; groups.len()];
    let stride = [1, 1, 1, 3, -1][rng.usize(..5)];
    let value = |column: &&UsedColumn| {
        let group = &groups[column.group];
        let is_apart = column.is_in_key || group.is_joined && !joins_collide;
        if !column.not_null && rng.u8(..100) < null_percent {
            return Value::Null;
        }
        if !is_apart
            && rng.u8(..8) == 0
            && let Some(near) = rng.choice(&group.near).and_then(|near| fitted(near, column.ty))
        {
            return near;
        }
        if !is_apart && variety > 0 {
            return plain(column.ty, lowest + rng.i64(..variety).rem_euclid(variety));
        }
        next_in_group[column.group] += 1;
        match (stride, next_in_group[column.group]) {
            (_, n) if is_apart => plain(column.ty, n),
            (-1, n) if column.ty.family() == Some(Family::Number) && rng.bool() => plain(column.ty, -n),
            (stride, n) => plain(column.ty, n * i64::abs(stride) + rng.i64(0..i64::abs(stride))),
        }
    };
    draft.columns.iter().map(value).collect()
}

/// Whether there were any.
fn merge_rows_with_one_key(draft: &mut Draft, values: &[Value]) -> bool {
    let mut seen: FxHashMap<(usize, usize, Vec<String>), usize> = FxHashMap::default();
    let rows = std::mem::take(&mut draft.rows);
    let count = rows.len();
    for row in rows {
        let table = &draft.schema.tables[row.table];
        let mut twin = None;
        for (number, key) in table.keys.iter().enumerate() {
            let cells: Vec<&Value> = key.iter().map(|at| &values[draft.root(row.first_cell + at)]).collect();
            if !cells.contains(&&Value::Null) {
                let spelled = cells.into_iter().map(comparable).collect();
                let first = *seen.entry((row.table, number, spelled)).or_insert(row.first_cell);
                twin = if first == row.first_cell { twin } else { Some(first) };
            }
        }
        match twin {
            Some(first) => (0..table.columns.len()).for_each(|at| draft.unite(first + at, row.first_cell + at)),
            None => draft.rows.push(row),
        }
    }
    draft.rows.len() < count
}

struct Solver<'a> {
    columns: &'a [&'a UsedColumn],
    /// The cells that cannot be NULL.
    required: Vec<bool>,
    values: &'a mut [Value],
    rng: &'a mut Rng,
}

impl Solver<'_> {
    fn is_met(&self, condition: &Term, truth: Option<bool>) -> bool {
        match truth {
            None => condition.value(self.values) == Value::Null,
            Some(_) => condition.truth(self.values) == truth,
        }
    }

    /// Gives the number that stay unmet.
    fn mend_all(&mut self, demands: &[Demand]) -> usize {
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
    fn open_operand(&mut self, operands: &[Term]) -> Option<usize> {
        let open: Vec<usize> = (0..operands.len()).filter(|&at| !operands[at].is_constant()).collect();
        self.rng.choice(open)
    }

    fn mend(&mut self, condition: &Term, truth: Option<bool>) {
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
            if let Some(number) = target.as_number().filter(|_| !matches!(target, Value::Text(_))) {
                candidates.push(Value::Real(number + direction as f64 * if self.rng.bool() { 0.5 } else { 0.01 }));
                candidates.push(moved(&target, direction));
                candidates.push(Value::Real((number + direction as f64 * (number.abs() * 0.9 + 2.0)).round()));
                candidates.push(Value::Real((number + direction as f64 * (number.abs() * 9.0 + 20.0)).round()));
            } else {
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
    fn fill(&mut self, term: &Term) {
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
    fn stir(&mut self, term: &Term) {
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

    /// Makes a CASE take one of the branches whose result `suits`, and gives that result.
    fn enter_branch<'t>(&mut self, operands: &'t [Term], suits: impl Fn(&Term) -> bool) -> Option<&'t Term> {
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
    fn force(&mut self, term: &Term, wanted: &Value) {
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
                Value::Text("x".repeat(skipped) + &text)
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
    use chrono::{Datelike, Timelike};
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
