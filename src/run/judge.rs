//! Runs two queries on one database, and decides whether their results really differ.

use std::cell::OnceCell;

use super::database::{Database, Failure};
use super::multiset::same_rows;
use super::results::{Discrepancy, Shows};
use super::runnable::{Returned, Runnable};
use super::schema::{Contender, Dataset};
use super::shrink::{with_plain_values, without_needless_nulls, without_needless_parents, without_needless_rows};
use super::ties::leave_count_fixed;
use crate::catalog::Value;
use crate::dialect::Dialect;

/// What the caller expects, which decides what counts as a difference and where the effort goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The rivals should give the reference's rows, in its order. An unknown function may have a stand-in.
    Confirm,
    /// They should differ, on rows that a reader can replay on any database.
    Refute,
    /// Nothing is expected, and neither query has the last word on order.
    Compare,
}

/// A query as the input's dialect reads it, and as DuckDB does, once that is asked for.
pub struct Readings<'a> {
    query: Contender<'a>,
    pub own: Runnable,
    other: OnceCell<Option<Runnable>>,
}

impl<'a> Readings<'a> {
    pub fn new(query: Contender<'a>, database: &Database) -> Result<Self, String> {
        Ok(Self { query, own: Runnable::new(query, database.schema.dialect, database)?, other: OnceCell::new() })
    }

    fn other(&self, database: &Database) -> Option<&Runnable> {
        self.other.get_or_init(|| Runnable::new(self.query, Dialect::DuckDb, database).ok()).as_ref()
    }
}

pub struct Judge<'a> {
    pub goal: Goal,
    pub database: Database<'a>,
    pub reference: Readings<'a>,
    /// The reference as the user wrote it, if that is run in place of its plan.
    pub text: Option<&'a str>,
    pub shrinks: bool,
}

/// Results that differ.
pub struct Mismatch {
    pub shows: Shows,
    expected: Returned,
    actual: Returned,
}

impl Judge<'_> {
    /// Loads the rows, and gives the reference's result.
    pub fn start(&self, dataset: &Dataset) -> Result<Returned, Failure> {
        if let Some(objection) = self.objection_to(dataset) {
            return Err(Failure::Raised(objection));
        }
        self.database.load(dataset)?;
        if self.goal == Goal::Confirm {
            self.reference.own.refuse_ties(&self.database)?;
        }
        let mut expected = self.reference.own.run(&self.database)?;
        if let Some(text) = self.text {
            expected.replace_rows(self.database.run(text)?);
        }
        Ok(expected)
    }

    /// Whether the rival gives a result on the rows that `start` was last given.
    pub fn runs_on(&self, dataset: &Dataset, rival: &Readings) -> bool {
        self.objection_to(dataset).is_none() && rival.own.run(&self.database).is_ok()
    }

    /// Why SQLite would not compare these rows' text as the dialect does, if it would not.
    pub fn objection_to(&self, dataset: &Dataset) -> Option<String> {
        let limits = &self.reference.own.query.needs.text_limits;
        for (table, rows) in self.database.schema.tables.iter().zip(dataset) {
            for (at, column) in table.columns.iter().enumerate() {
                if limits.apply_to(&table.table, column.position) {
                    let mut texts =
                        rows.iter().filter_map(|row| if let Value::Text(text) = &row[at] { Some(text) } else { None });
                    if let Some(objection) = texts.find_map(|text| limits.objection(text)) {
                        return Some(objection);
                    }
                }
            }
        }
        None
    }

    /// The dataset is loaded, and is so again afterwards.
    pub fn compare(
        &self,
        dataset: &Dataset,
        expected: &Returned,
        rival: &Readings,
    ) -> Result<Option<Mismatch>, Failure> {
        let database = &self.database;
        let actual = rival.own.run(database)?;
        let Some(mut shows) = self.difference(expected, &actual) else { return Ok(None) };
        // Whichever rows a LIMIT or a row number keeps of those that tie, one row is not two.
        let is_in_count = expected.rows.len() != actual.rows.len()
            && [&self.reference, rival].iter().all(|own| leave_count_fixed(own.query.plan));
        let refuse_ties = |both: [&Runnable; 2]| {
            if is_in_count { Ok(()) } else { both.iter().try_for_each(|query| query.refuse_ties(database)) }
        };
        if self.goal != Goal::Confirm {
            refuse_ties([&self.reference.own, &rival.own])?;
            // With no dialect known, the rows must not hang on what 1 / 2 is or where NULLs sort. DuckDB differs in both.
            if database.schema.dialect == Dialect::Generic
                && let (Some(reference), Some(rival)) = (self.reference.other(database), rival.other(database))
            {
                let second = self.difference(&reference.run(database)?, &rival.run(database)?);
                shows = shows.max(second.unwrap_or(Shows::InSomeDialects));
                refuse_ties([reference, rival])?;
            }
            if [&self.reference, rival].iter().any(|query| !query.own.query.needs.stand_ins.is_empty()) {
                shows = Shows::WithStandIns;
            }
        }
        if self.goal == Goal::Refute && shows != Shows::Rows {
            return Ok(None);
        }
        let steadiness = self.refuse_order_dependence(dataset, rival, [expected, &actual], is_in_count);
        database.load(dataset)?;
        steadiness?;
        Ok(Some(Mismatch { shows, expected: expected.clone(), actual }))
    }

    fn difference(&self, expected: &Returned, actual: &Returned) -> Option<Shows> {
        if !same_rows(&expected.rows, &actual.rows) {
            return Some(Shows::Rows);
        }
        let is_in_order = match self.goal {
            Goal::Confirm => expected.allows_order_of(actual),
            Goal::Refute => true,
            Goal::Compare => expected.shares_an_order_with(actual),
        };
        if is_in_order { None } else { Some(Shows::Order) }
    }

    /// A query may pick any row of a group, or either of 'a' and 'A'. Its result then changes with the stored order.
    fn refuse_order_dependence(
        &self,
        dataset: &Dataset,
        rival: &Readings,
        [expected, actual]: [&Returned; 2],
        is_in_count: bool,
    ) -> Result<(), Failure> {
        let agree = |again: Returned, first: &Returned| {
            if is_in_count { again.rows.len() == first.rows.len() } else { same_rows(&again.rows, &first.rows) }
        };
        let reversed = dataset.iter().map(|rows| rows.iter().rev().cloned().collect()).collect();
        let mut is_steady = agree(self.start(&reversed)?, expected);
        if self.goal != Goal::Confirm {
            is_steady &= agree(rival.own.run(&self.database)?, actual);
        }
        if is_steady { Ok(()) } else { Err(Failure::Tie) }
    }

    /// The fewest rows that show as much. If time runs out, they are the fewest found so far.
    pub fn smallest(&self, rival: &Readings, dataset: &Dataset, found: Mismatch) -> Discrepancy {
        let schema = self.database.schema;
        let mut latest = found;
        let mut still_differs = |dataset: &Dataset| {
            if !self.shrinks || self.database.allowance.deadline.has_passed() || !schema.is_kept_by(dataset) {
                return false;
            }
            match self.start(dataset).and_then(|expected| self.compare(dataset, &expected, rival)) {
                Ok(Some(mismatch)) if mismatch.shows <= latest.shows => {
                    latest = mismatch;
                    true
                }
                _ => false,
            }
        };
        let mut small = without_needless_rows(dataset.clone(), &mut still_differs);
        if self.goal != Goal::Confirm {
            small = without_needless_parents(schema, small, &mut still_differs);
            small = without_needless_nulls(schema, small, &mut still_differs);
            small = without_needless_rows(small, &mut still_differs);
            small = with_plain_values(schema, small, &mut still_differs);
            small = without_needless_rows(small, &mut still_differs);
        }
        let results = [(self.reference.query.columns, latest.expected.rows), (rival.query.columns, latest.actual.rows)];
        Discrepancy::new(schema, &small, latest.shows, results)
    }
}
