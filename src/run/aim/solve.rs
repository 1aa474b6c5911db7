//! Chooses values for a draft's cells, by mending one unmet demand after another. It may not meet them all.

mod force;
mod mend;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::draft::{Demand, Draft};
use crate::catalog::{Family, Value};
use crate::run::multiset::comparable;
use crate::run::schema::{Dataset, UsedColumn};
use crate::run::values::{fitted, plain};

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
        let lookups = draft.lookups.iter().filter(|(own, _)| *own == row.table).map(|(_, columns)| columns);
        for (number, key) in table.keys.iter().chain(lookups).enumerate() {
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
