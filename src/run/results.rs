//! Tables and results, for showing.

use std::cmp::Ordering;

use super::Row;
use super::multiset::{row_key, same_rows, unmatched};
use super::schema::{Dataset, Schema, UsedTable};
use super::script;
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
    pub shows: Shows,
    /// The tables and columns that the queries read.
    pub tables: Vec<Rows>,
    pub expected: Rows,
    pub actual: Rows,
    /// The scripts that make the tables on another database, with all that their constraints need.
    pub creates: String,
    pub inserts: String,
}

/// What a difference shows, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shows {
    Rows,
    /// The rows are the same, and their order is not.
    Order,
    /// No dialect is named, and in some the results are the same.
    InSomeDialects,
    /// The real functions might hide it.
    WithStandIns,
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
    /// If the results hold the same rows and differ only in repeats: how often each holds the first such row.
    pub fn copies(&self) -> Option<[usize; 2]> {
        let results = [&self.expected, &self.actual];
        let copies_of =
            |row: &Row| results.map(|own| own.rows.iter().filter(|other| row_key(other) == row_key(row)).count());
        let marked =
            results.iter().flat_map(|own| own.rows.iter().zip(&own.unmatched)).filter(|(_, is_marked)| **is_marked);
        let counts: Vec<[usize; 2]> = marked.map(|(row, _)| copies_of(row)).collect();
        if counts.iter().any(|copies| copies.contains(&0)) { None } else { counts.first().copied() }
    }

    /// Each result comes with its columns.
    pub fn new(schema: &Schema, dataset: &Dataset, shows: Shows, results: [(&[Column], Vec<Row>); 2]) -> Self {
        let [(expected_columns, mut expected), (actual_columns, mut actual)] = results;
        // Where only the order differs, it is the thing to show.
        if !same_rows(&expected, &actual) {
            expected.sort_by(listing_order);
            actual.sort_by(listing_order);
        }
        let read_tables = schema.tables.iter().zip(dataset).filter(|(table, _)| table.is_read);
        let marked = |columns, own: &[Row], other: &[Row]| Rows {
            unmatched: unmatched(own, other),
            ..Rows::result("", columns, own.to_vec())
        };
        Self {
            shows,
            tables: read_tables.map(|(table, rows)| read_part(table, rows)).collect(),
            expected: marked(expected_columns, &expected, &actual),
            actual: marked(actual_columns, &actual, &expected),
            creates: script::creates(schema),
            inserts: script::inserts(schema, dataset),
        }
    }
}

fn read_part(table: &UsedTable, rows: &[Row]) -> Rows {
    let read = || table.columns.iter().enumerate().filter(|(_, column)| column.is_read);
    Rows {
        title: table.table.name().to_string(),
        columns: read().map(|(_, column)| (column.name.as_str().to_owned(), column.ty)).collect(),
        rows: rows.iter().map(|row| read().map(|(at, _)| row[at].clone()).collect()).collect(),
        unmatched: Vec::new(),
    }
}

fn listing_order(first: &Row, second: &Row) -> Ordering {
    let mut cells = first.iter().zip(second).map(|(first, second)| first.listing_order(second));
    cells.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
