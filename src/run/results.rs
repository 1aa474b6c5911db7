//! Tables and results, for showing.

use std::cmp::Ordering;

use super::Row;
use super::multiset::{same_rows, unmatched};
use super::schema::{Dataset, Schema};
use crate::catalog::Type;
use crate::plan::Column;

/// A table or a result, for showing.
#[derive(Clone)]
pub struct Rows {
    pub title: String,
    pub columns: Vec<(String, Type)>,
    pub rows: Vec<Row>,
    /// For each row of a result, whether the other result lacks it.
    pub unmatched: Vec<bool>,
}

/// Tables on which two plans give different results.
#[derive(Clone)]
pub struct Discrepancy {
    pub tables: Vec<Rows>,
    pub expected: Rows,
    pub actual: Rows,
}

impl Rows {
    pub fn result(title: &str, columns: &[Column], rows: Vec<Row>) -> Self {
        let name = |column: &Column| match column.is_rest() {
            true => column.to_string(),
            false if columns.iter().filter(|other| other.name == column.name).count() > 1 => column.to_string(),
            false => column.name.as_str().to_owned(),
        };
        Self {
            title: title.into(),
            columns: columns.iter().map(|column| (name(column), column.ty)).collect(),
            rows,
            unmatched: Vec::new(),
        }
    }
}

impl Discrepancy {
    pub fn new(schema: &Schema, dataset: &Dataset, columns: &[Column], results: [Vec<Row>; 2]) -> Self {
        let [mut expected, mut actual] = results;
        // Where only the order differs, it is the thing to show.
        if !same_rows(&expected, &actual) {
            expected.sort_by(listing_order);
            actual.sort_by(listing_order);
        }
        let tables = schema.tables.iter().zip(dataset).map(|(table, rows)| Rows {
            title: table.table.name().to_string(),
            columns: table.columns.iter().map(|column| (column.name.as_str().to_owned(), column.ty)).collect(),
            rows: rows.clone(),
            unmatched: Vec::new(),
        });
        let marked = |own: &[Row], other: &[Row]| Rows {
            unmatched: unmatched(own, other),
            ..Rows::result("", columns, own.to_vec())
        };
        Self { tables: tables.collect(), expected: marked(&expected, &actual), actual: marked(&actual, &expected) }
    }
}

fn listing_order(first: &Row, second: &Row) -> Ordering {
    let mut cells = first.iter().zip(second).map(|(first, second)| first.listing_order(second));
    cells.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
