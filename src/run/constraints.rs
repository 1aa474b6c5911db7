//! Makes a database keep its schema's NOT NULL, keys, CHECK and foreign keys.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::Row;
use super::multiset::comparable;
use super::schema::{Dataset, Reference, Schema, UsedTable};
use super::values::{fitted, plain};
use crate::catalog::Value;
use crate::sql::ignores_case;

/// Parents are added for this many generations. A row that lacks one after that is dropped.
const GENERATIONS: usize = 8;

impl Schema {
    pub fn is_kept_by(&self, dataset: &Dataset) -> bool {
        self.first_broken_by(dataset).is_none()
    }

    pub fn first_broken_by(&self, dataset: &Dataset) -> Option<&UsedTable> {
        let is_broken = |(table, rows): (&UsedTable, &Vec<Row>)| self.admitted(table, rows.clone()).len() < rows.len();
        let broken = self.tables.iter().zip(dataset).position(is_broken);
        broken.or_else(|| self.orphans(dataset).first().map(|(table, ..)| *table)).map(|at| &self.tables[at])
    }

    /// The dataset with the parents that its rows need, and without the rows that cannot be kept.
    pub fn kept(&self, mut dataset: Dataset, rng: &mut Rng) -> Dataset {
        for generation in 0.. {
            dataset = self.tables.iter().zip(dataset).map(|(table, rows)| self.admitted(table, rows)).collect();
            let orphans = self.orphans(&dataset);
            if orphans.is_empty() {
                break;
            }
            if generation >= GENERATIONS {
                let (table, row, _) = orphans[0];
                dataset[table].remove(row);
                continue;
            }
            let wanted: Vec<(&Reference, Row)> = orphans
                .into_iter()
                .map(|(table, row, key)| (key, picked(&dataset[table][row], &key.columns)))
                .collect();
            for (reference, values) in wanted {
                self.add_parent(&mut dataset[reference.parent], reference, values, rng);
            }
        }
        dataset
    }

    /// The rows that keep NOT NULL, lengths and CHECK, and repeat no earlier row's key.
    fn admitted(&self, table: &UsedTable, mut rows: Vec<Row>) -> Vec<Row> {
        let mut seen: FxHashSet<(usize, Vec<String>)> = FxHashSet::default();
        let spelled = |row: &Row, at: usize| match ignores_case(table.columns[at].ty, self.dialect) {
            Some(false) => comparable(&row[at]),
            _ => comparable(&row[at]).to_lowercase(),
        };
        rows.retain(|row| {
            let complete =
                table.keys.iter().enumerate().filter(|(_, key)| key.iter().all(|&at| row[at] != Value::Null));
            let keys: Vec<(usize, Vec<String>)> =
                complete.map(|(number, key)| (number, key.iter().map(|&at| spelled(row, at)).collect())).collect();
            let is_admitted = is_whole(table, row) && !keys.iter().any(|key| seen.contains(key));
            if is_admitted {
                seen.extend(keys);
            }
            is_admitted
        });
        rows
    }

    /// The table and row of each that lacks a parent. In one table the parent must come first, so that the rows can
    /// be inserted one by one; only a row that cannot refer to NULL may be its own parent.
    fn orphans(&self, dataset: &Dataset) -> Vec<(usize, usize, &Reference)> {
        let mut orphans = Vec::new();
        for (at, table) in self.tables.iter().enumerate() {
            for reference in &table.references {
                let is_required = reference.columns.iter().all(|&column| table.columns[column].not_null);
                for (number, row) in dataset[at].iter().enumerate() {
                    let values = picked(row, &reference.columns);
                    let parents = &dataset[reference.parent];
                    let earlier =
                        if reference.parent == at { number + usize::from(is_required) } else { parents.len() };
                    if !values.contains(&Value::Null)
                        && !parents[..earlier].iter().any(|row| is_parent(row, reference, &values))
                    {
                        orphans.push((at, number, reference));
                    }
                }
            }
        }
        orphans
    }

    /// Puts the parent first, making it if there is none.
    fn add_parent(&self, rows: &mut Vec<Row>, reference: &Reference, values: Row, rng: &mut Rng) {
        if let Some(at) = rows.iter().position(|row| is_parent(row, reference, &values)) {
            return rows[..=at].rotate_right(1);
        }
        let table = &self.tables[reference.parent];
        for attempt in 0..10 {
            let mut row = Row::new();
            for (at, column) in table.columns.iter().enumerate() {
                let given = reference.parent_columns.iter().position(|own| *own == at).map(|place| &values[place]);
                let near = if attempt > 0 { rng.choice(&self.groups[column.group].near) } else { None };
                let n = if column.is_in_key { rows.len() as i64 + 1 + 10 * attempt } else { 1 + attempt };
                row.push(match given.or(near).and_then(|value| fitted(value, column.ty)) {
                    Some(value) => value,
                    None if column.not_null || column.is_read => plain(column.ty, n),
                    None => Value::Null,
                });
            }
            // A reference to its own table would call for another parent, and so on without end.
            for own in table.references.iter().filter(|own| own.parent == reference.parent) {
                for (&from, &to) in own.columns.iter().zip(&own.parent_columns) {
                    row[from] = if table.columns[from].not_null { row[to].clone() } else { Value::Null };
                }
            }
            rows.push(row);
            if self.admitted(table, rows.clone()).len() == rows.len() {
                return rows.rotate_right(1);
            }
            rows.pop();
        }
    }
}

fn is_whole(table: &UsedTable, row: &Row) -> bool {
    table.columns.iter().zip(row).all(|(column, value)| column.holds(value))
        && table.checks.iter().all(|check| check.truth(row) != Some(false))
}

fn picked(row: &Row, columns: &[usize]) -> Row {
    columns.iter().map(|&at| row[at].clone()).collect()
}

fn is_parent(row: &Row, reference: &Reference, values: &[Value]) -> bool {
    reference
        .parent_columns
        .iter()
        .zip(values)
        .all(|(&at, value)| row[at] == *value || comparable(&row[at]) == comparable(value))
}
