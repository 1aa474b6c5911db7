//! Makes a database that shows a difference as small and plain as it can be.

use std::collections::BTreeMap;

use super::schema::{Dataset, Schema};
use super::values::plain;
use crate::catalog::Value;

/// No one reads a larger database value by value.
const MOST_ROWS_TO_POLISH: usize = 16;

/// Removes rows for as long as `still_holds`, until no one row can go.
pub fn without_needless_rows(mut dataset: Dataset, still_holds: &mut impl FnMut(&Dataset) -> bool) -> Dataset {
    let size = |dataset: &Dataset| dataset.iter().map(Vec::len).sum::<usize>();
    // Long stretches go first, so that a large database shrinks in few runs.
    let mut stretch = dataset.iter().map(Vec::len).max().unwrap_or(0).div_ceil(2).max(1);
    loop {
        let before = size(&dataset);
        for table in 0..dataset.len() {
            let mut end = dataset[table].len();
            while end > 0 {
                let start = end.saturating_sub(stretch);
                let removed: Vec<_> = dataset[table].drain(start..end).collect();
                if !still_holds(&dataset) {
                    dataset[table].splice(start..start, removed);
                }
                end = start;
            }
        }
        if stretch == 1 && size(&dataset) == before {
            return dataset;
        }
        stretch = stretch.div_ceil(4);
    }
}

/// Removes the rows that are there only as the parents of references which could as well be NULL.
pub fn without_needless_parents(
    schema: &Schema,
    mut dataset: Dataset,
    still_holds: &mut impl FnMut(&Dataset) -> bool,
) -> Dataset {
    for (at, table) in schema.tables.iter().enumerate() {
        for reference in &table.references {
            for parent in (0..dataset[reference.parent].len().min(MOST_ROWS_TO_POLISH)).rev() {
                let mut smaller = dataset.clone();
                let gone = smaller[reference.parent].remove(parent);
                let pairs = || reference.columns.iter().zip(&reference.parent_columns);
                for row in
                    smaller[at].iter_mut().filter(|row| pairs().all(|(&ours, &theirs)| row[ours] == gone[theirs]))
                {
                    reference.columns.iter().for_each(|&column| row[column] = Value::Null);
                }
                if still_holds(&smaller) {
                    dataset = smaller;
                }
            }
        }
    }
    dataset
}

/// A NULL that plays no part misleads the reader, and databases differ in where they sort it.
pub fn without_needless_nulls(
    schema: &Schema,
    mut dataset: Dataset,
    still_holds: &mut impl FnMut(&Dataset) -> bool,
) -> Dataset {
    for (at, table) in schema.tables.iter().enumerate() {
        for row in 0..dataset[at].len() {
            for (place, column) in table.columns.iter().enumerate() {
                if dataset[at][row][place] != Value::Null || !column.is_read {
                    continue;
                }
                let is_filled = [9, 0, 25].into_iter().any(|n| {
                    dataset[at][row][place] = plain(column.ty, n);
                    still_holds(&dataset)
                });
                if !is_filled {
                    dataset[at][row][place] = Value::Null;
                }
            }
        }
    }
    dataset
}

/// Renames the values that play no part of their own to the first plain ones: 1, 2 and 3 for 15, -1 and 40.
pub fn with_plain_values(
    schema: &Schema,
    mut dataset: Dataset,
    still_holds: &mut impl FnMut(&Dataset) -> bool,
) -> Dataset {
    if dataset.iter().map(Vec::len).sum::<usize>() > MOST_ROWS_TO_POLISH {
        return dataset;
    }
    // For each group of columns that are compared with each other: the table, row and column of its cells.
    let mut groups: BTreeMap<usize, Vec<[usize; 3]>> = BTreeMap::new();
    for (at, table) in schema.tables.iter().enumerate() {
        for row in 0..dataset[at].len() {
            for (place, column) in table.columns.iter().enumerate() {
                groups.entry(column.group).or_default().push([at, row, place]);
            }
        }
    }
    for cells in groups.values() {
        let mut next = 1;
        let mut settled = vec![Value::Null];
        for &[at, row, place] in cells {
            let old = dataset[at][row][place].clone();
            if settled.contains(&old) {
                continue;
            }
            let mut renamed = dataset.clone();
            for &[at, row, place] in cells {
                if dataset[at][row][place] == old {
                    renamed[at][row][place] = plain(schema.tables[at].columns[place].ty, next);
                }
            }
            if renamed == dataset || still_holds(&renamed) {
                dataset = renamed;
                next += 1;
            }
            settled.push(dataset[at][row][place].clone());
        }
    }
    dataset
}
