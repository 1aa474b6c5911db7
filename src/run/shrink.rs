//! Makes a database that shows a difference as small and plain as it can be.

use super::schema::{Dataset, Schema};
use super::values::plain;
use crate::catalog::Value;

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
