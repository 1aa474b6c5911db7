//! Results, and how two of them differ.

use rustc_hash::FxHashMap;

use super::Row;
use super::database::{Database, Failure};
use super::schema::{Dataset, Schema};
use crate::catalog::{Type, Value};
use crate::plan::{Column, Plan};
use crate::source::Dialect;
use crate::sql::{self, Target};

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
pub struct Difference {
    pub tables: Vec<Rows>,
    pub expected: Rows,
    pub actual: Rows,
}

/// A form in which 2 equals 2.0, and sums taken in another order are equal.
pub fn comparable(value: &Value) -> String {
    match value {
        Value::Real(number) => {
            let rounded: f64 = format!("{number:.9e}").parse().unwrap_or(*number);
            if rounded.abs() < 1e-9 { "0".into() } else { rounded.to_string() }
        }
        Value::Integer(number) if number.unsigned_abs() >= 10_000_000_000 => comparable(&Value::Real(*number as f64)),
        Value::Text(text) => format!("'{text}"),
        other => other.to_string(),
    }
}

pub fn row_key(row: &[Value]) -> Vec<String> {
    row.iter().map(comparable).collect()
}

/// For each of `rows`, whether it has no partner left among `others`.
fn unmatched(rows: &[Row], others: &[Row]) -> Vec<bool> {
    let mut available: FxHashMap<Vec<String>, isize> = FxHashMap::default();
    others.iter().for_each(|row| *available.entry(row_key(row)).or_default() += 1);
    let take = |row: &Row| {
        let count = available.entry(row_key(row)).or_default();
        *count -= 1;
        *count < 0
    };
    rows.iter().map(take).collect()
}

/// Whether the two hold the same rows equally often.
pub fn same_rows(ours: &[Row], theirs: &[Row]) -> bool {
    ours == theirs || ours.len() == theirs.len() && !unmatched(ours, theirs).contains(&true)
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

impl Difference {
    pub fn new(schema: &Schema, dataset: &Dataset, columns: &[Column], mut results: [Vec<Row>; 2]) -> Self {
        let in_order = |a: &Row, b: &Row| {
            a.iter().zip(b).fold(std::cmp::Ordering::Equal, |order, (a, b)| order.then(a.listing_order(b)))
        };
        if !same_rows(&results[0], &results[1]) {
            results.iter_mut().for_each(|rows| rows.sort_by(in_order));
        }
        let tables = schema.tables.iter().zip(dataset).map(|(table, rows)| Rows {
            title: table.table.name().to_string(),
            columns: table.columns.iter().map(|column| (column.name.as_str().to_owned(), column.ty)).collect(),
            rows: rows.clone(),
            unmatched: Vec::new(),
        });
        let [expected, actual] = [0, 1].map(|at| Rows {
            unmatched: unmatched(&results[at], &results[1 - at]),
            ..Rows::result("", columns, results[at].clone())
        });
        Self { tables: tables.collect(), expected, actual }
    }
}

/// Removes rows for as long as `still_holds`, until no one row can go.
pub fn shrink(mut dataset: Dataset, still_holds: impl Fn(&Dataset) -> bool) -> Dataset {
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

/// A plan as SQL for the embedded database.
pub struct Runnable {
    pub query: sql::Generated,
    tie_probe: Option<String>,
}

impl Runnable {
    pub fn new(plan: &Plan, columns: &[Column], dialect: Dialect) -> Result<Self, String> {
        let generate =
            |plan: &Plan| sql::generate(plan, columns, Target::Embedded(dialect)).map_err(|problem| problem.0);
        Ok(Self {
            query: generate(plan)?,
            tie_probe: super::ties::probe(plan).map(|probe| generate(&probe)).transpose()?.map(|probe| probe.sql),
        })
    }

    /// The result, if the loaded rows allow only one.
    pub fn fixed_result(&self, database: &Database) -> Result<Vec<Row>, Failure> {
        self.tie_probe.as_ref().map(|probe| database.run(probe)).transpose()?;
        database.run(&self.query.sql)
    }
}
