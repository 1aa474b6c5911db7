//! A query in the form in which the embedded database runs it.

use super::Row;
use super::database::{Database, Failure};
use super::multiset::{row_key, same_rows};
use crate::plan::{Column, Operator, Plan};
use crate::source::Dialect;
use crate::sql::{self, Generated, Target};

pub struct Runnable {
    pub query: Generated,
    tie_probe: Option<String>,
    /// How many of the columns are the query's own. Any others are its sort keys.
    width: usize,
}

/// A result, with what is fixed of its order.
pub struct Returned {
    pub rows: Vec<Row>,
    /// The rows in order, in runs that tie. There is one run where no order is fixed.
    runs: Vec<Vec<Row>>,
}

impl Runnable {
    /// Its rows count as a multiset.
    pub fn unordered(plan: &Plan, columns: &[Column], dialect: Dialect) -> Result<Self, String> {
        Self::new(plan, columns, &[], dialect)
    }

    /// The order of its rows counts too, as far as ORDER BY fixes it.
    pub fn ordered(plan: &Plan, columns: &[Column], dialect: Dialect) -> Result<Self, String> {
        Self::new(plan, columns, &sort_columns(plan), dialect)
    }

    fn new(plan: &Plan, columns: &[Column], sort_keys: &[Column], dialect: Dialect) -> Result<Self, String> {
        let selected = [columns, sort_keys].concat();
        let generate =
            |plan: &Plan| sql::generate(plan, &selected, Target::Embedded(dialect)).map_err(|problem| problem.0);
        let query = generate(plan)?;
        let tie_probe = match super::ties::probe(plan) {
            Some(probe) => Some(generate(&probe)?.sql),
            None => None,
        };
        Ok(Self { query, tie_probe, width: columns.len() })
    }

    pub fn run(&self, database: &Database) -> Result<Returned, Failure> {
        let keyed = database.run(&self.query.sql)?;
        let tie = |first: &Row, second: &Row| row_key(&first[self.width..]) == row_key(&second[self.width..]);
        let without_keys = |run: &[Row]| run.iter().map(|row| row[..self.width].to_vec()).collect();
        let runs: Vec<Vec<Row>> = keyed.chunk_by(tie).map(without_keys).collect();
        Ok(Returned { rows: runs.concat(), runs })
    }

    /// Fails if the loaded rows allow more than one result.
    pub fn refuse_ties(&self, database: &Database) -> Result<(), Failure> {
        if let Some(probe) = &self.tie_probe {
            database.run(probe)?;
        }
        Ok(())
    }
}

impl Returned {
    /// Whether the other result has these rows, in an order that this one allows.
    pub fn allows(&self, other: &[Row]) -> bool {
        let mut rest = other;
        let comes_next = |run: &Vec<Row>| rest.split_off(..run.len()).is_some_and(|part| same_rows(run, part));
        same_rows(&self.rows, other) && (self.runs.len() < 2 || self.runs.iter().all(comes_next))
    }
}

/// The leading columns by which the query orders its result.
fn sort_columns(plan: &Plan) -> Vec<Column> {
    match plan.operator() {
        Operator::Sort(keys) => keys.iter().map_while(|key| key.expr.as_column().cloned()).collect(),
        Operator::Limit(_) => sort_columns(plan.input()),
        Operator::With(_) => sort_columns(&plan.inputs()[1]),
        _ => Vec::new(),
    }
}
