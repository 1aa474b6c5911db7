//! Makes a database that shows a difference as small and plain as it can be.

use super::generate;
use super::schema::{Dataset, Schema};
use crate::catalog::Value;

/// Removes rows for as long as `still_holds`, until no one row can go.
pub fn without_needless_rows(mut dataset: Dataset, still_holds: impl Fn(&Dataset) -> bool) -> Dataset {
    loop {
        let before: usize = dataset.iter().map(Vec::len).sum();
        for table in 0..dataset.len() {
            for at in (0..dataset[table].len()).rev() {
                let row = dataset[table].remove(at);
                if !still_holds(&dataset) {
                    dataset[table].insert(at, row);
                }
            }
        }
        if dataset.iter().map(Vec::len).sum::<usize>() == before {
            return dataset;
        }
    }
}

/// A NULL that plays no part misleads the reader, and databases differ in where they sort it.
pub fn without_needless_nulls(
    schema: &Schema,
    mut dataset: Dataset,
    still_holds: impl Fn(&Dataset) -> bool,
) -> Dataset {
    for (at, table) in schema.tables.iter().enumerate() {
        for row in 0..dataset[at].len() {
            for (column, used) in table.columns.iter().enumerate() {
                if dataset[at][row][column] != Value::Null {
                    continue;
                }
                for n in [9, 0, 25] {
                    let mut changed = dataset.clone();
                    changed[at][row][column] = generate::plain(used.ty, n);
                    let mut others = changed[at].clone();
                    let own = others.remove(row);
                    if table.admits(&others, &own) && still_holds(&changed) {
                        dataset = changed;
                        break;
                    }
                }
            }
        }
    }
    dataset
}
