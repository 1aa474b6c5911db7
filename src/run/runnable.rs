//! A query in the form in which the embedded database runs it.

use super::Row;
use super::database::{Database, Failure};
use super::multiset::{row_key, same_rows, unmatched};
use super::schema::Contender;
use crate::dialect::Dialect;
use crate::plan::{Column, ColumnSet, Item, Operator, Plan, Side, SortKey};
use crate::sql::{self, Generated};

pub struct Runnable {
    pub query: Generated,
    tie_probe: Option<String>,
    /// How many of the columns are the query's own. Any others are its sort keys.
    width: usize,
}

/// A result, with what is fixed of its order.
#[derive(Clone)]
pub struct Returned {
    pub rows: Vec<Row>,
    /// Where each run of rows that tie ends. There is one run where no order is fixed.
    run_ends: Vec<usize>,
}

impl Runnable {
    pub fn new(query: Contender, dialect: Dialect, database: &Database) -> Result<Self, String> {
        let (plan, sort_columns) = with_sort_columns(query.plan);
        let selected = [query.columns, &sort_columns].concat();
        let generate = |plan: &Plan| {
            let generated = sql::for_embedded(plan, &selected, dialect).map_err(|problem| problem.0)?;
            database.provide(&generated.needs.helpers).map_err(|failure| failure.to_string())?;
            Ok::<_, String>(generated)
        };
        let generated = generate(&plan)?;
        let tie_probe = match super::ties::probe(&plan) {
            Some(probe) => Some(generate(&probe)?.sql),
            None => None,
        };
        Ok(Self { query: generated, tie_probe, width: query.columns.len() })
    }

    pub fn run(&self, database: &Database) -> Result<Returned, Failure> {
        let mut rows = database.run(&self.query.sql)?;
        // Text that differs only in case ties under some collations.
        let sort_key = |row: &Row| row_key(&row[self.width..]).concat().to_lowercase();
        let ties = |first: &Row, second: &Row| {
            first[self.width..] == second[self.width..] || sort_key(first) == sort_key(second)
        };
        let run_ends = (1..=rows.len()).filter(|&end| end == rows.len() || !ties(&rows[end - 1], &rows[end])).collect();
        rows.iter_mut().for_each(|row| row.truncate(self.width));
        Ok(Returned { rows, run_ends })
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
    /// Takes the rows of another run of the same query, unless they are these. That run may sort NULLs elsewhere.
    pub fn replace_rows(&mut self, rows: Vec<Row>) {
        if !same_rows(&self.rows, &rows) {
            *self = Self { run_ends: vec![rows.len()], rows };
        }
    }

    /// Given the same rows: whether this one's ORDER BY allows the order in which the other has them.
    pub fn allows_order_of(&self, other: &Returned) -> bool {
        let starts = std::iter::once(0).chain(self.run_ends.iter().copied());
        self.run_ends.len() < 2
            || starts
                .zip(&self.run_ends)
                .all(|(start, &end)| same_rows(&self.rows[start..end], &other.rows[start..end]))
    }

    /// Given the same rows: whether some order suits the ORDER BY of both.
    pub fn shares_an_order_with(&self, other: &Returned) -> bool {
        // Wherever one has finished a run, its rows so far must be among those that the other may have given by then.
        let fits = |ours: &Returned, theirs: &Returned| {
            ours.run_ends.iter().all(|&end| {
                let their_end = theirs.run_ends.iter().copied().find(|&own| own >= end).unwrap_or(end);
                !unmatched(&ours.rows[..end], &theirs.rows[..their_end]).contains(&true)
            })
        };
        self.rows == other.rows || fits(self, other) && fits(other, self)
    }
}

/// The plan with a column for each leading key by which it orders its result, and those columns.
fn with_sort_columns(plan: &Plan) -> (Plan, Vec<Column>) {
    match plan.operator() {
        Operator::Sort(keys) => {
            let mut computed = Vec::new();
            let mut columns = Vec::new();
            for SortKey { expr, .. } in keys.iter().take_while(|key| !key.expr.has_subquery()) {
                let column = expr.as_column().cloned().unwrap_or_else(|| expr.new_column());
                if expr.as_column().is_none() {
                    computed.push(Item { column: column.clone(), expr: expr.clone() });
                }
                columns.push(column);
            }
            let input = if computed.is_empty() { plan.input().clone() } else { plan.input().extended(computed) };
            (plan.with_input(input), columns)
        }
        Operator::Limit(_) => {
            let (input, columns) = with_sort_columns(plan.input());
            (plan.with_input(input), columns)
        }
        // It drops the keys that are not selected. An ORDER BY inside a derived table fixes nothing.
        Operator::Project(project) if plan.boundary().is_none() => {
            let (input, columns) = with_sort_columns(plan.input());
            if columns.is_empty() {
                return (plan.clone(), columns);
            }
            let dropped: ColumnSet = columns.iter().filter(|key| !plan.outputs().contains(key)).cloned().collect();
            (input.projected(project.items.iter().cloned().chain(dropped.iter().map(Item::pass)).collect()), columns)
        }
        Operator::With(_) => {
            let (body, columns) = with_sort_columns(plan.side(Side::Right));
            (plan.with_side(Side::Right, body), columns)
        }
        _ => (plan.clone(), Vec::new()),
    }
}
