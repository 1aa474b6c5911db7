//! The one search for rows on which queries differ.

use std::time::Duration;

use super::database::{Database, Failure};
use super::results::Discrepancy;
use super::runnable::{Returned, Runnable};
use super::schema::{Dataset, Schema};
use super::shrink::{without_needless_nulls, without_needless_rows};
use super::{Row, generate};
use crate::catalog::Type;
use crate::plan::{Column, Conjunct, Expr, Literal, Operator, Plan, and_list};
use crate::source::Dialect;

/// To confirm, this many databases are tried, and up to the most until enough give the query rows to return.
const CONFIRMING_DATABASES: usize = 60;
const MOST_CONFIRMING_DATABASES: u64 = 600;
const ENOUGH_WITH_ROWS: usize = 10;
const REFUTING_DATABASES: u64 = 1_500;
/// Tried after those, for each number of rows that the query names.
const LARGE_DATABASES: u64 = 60;

/// What the caller expects, which decides where the effort goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The queries should agree. Order counts, and an unknown function may have a stand-in.
    Confirm,
    /// They should differ, on rows that a reader can replay on any database.
    Refute,
}

/// A plan, and the columns of it that make the result.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    pub plan: &'a Plan,
    pub columns: &'a [Column],
}

/// Are there rows on which any of `rivals` differs from `reference`?
pub struct Question<'a> {
    pub goal: Goal,
    pub schema: &'a Schema,
    pub dialect: Dialect,
    pub reference: Contender<'a>,
    /// The reference as the user wrote it, if SQLite may be trusted to read it.
    pub text: Option<&'a str>,
    pub rivals: &'a [Contender<'a>],
    /// The user's own rows, which are tried first.
    pub own_rows: Option<&'a Dataset>,
}

pub struct Findings {
    /// One for each rival.
    pub checks: Vec<Check>,
    /// Whether the rivals were compared with the user's text, and not with its plan.
    pub against_text: bool,
    pub stand_ins: Vec<String>,
}

#[derive(Clone)]
pub enum Check {
    Same { databases: usize, with_rows: usize },
    Differs(Box<Discrepancy>),
    Unchecked(String),
}

impl Check {
    pub fn name(&self) -> &'static str {
        match self {
            Check::Same { .. } => "same",
            Check::Differs(_) => "differs",
            Check::Unchecked(_) => "unchecked",
        }
    }
}

pub fn search(question: &Question) -> Findings {
    let findings = Searcher::new(question).and_then(|searcher| searcher.compare_all());
    findings.unwrap_or_else(|reason| Findings {
        checks: vec![Check::Unchecked(reason); question.rivals.len()],
        against_text: false,
        stand_ins: Vec::new(),
    })
}

/// A query under the input's dialect, and under another where a difference must show in both.
struct Readings {
    own: Runnable,
    other: Option<Runnable>,
}

/// What has been seen of one query so far.
#[derive(Default)]
struct Tally {
    databases: usize,
    with_rows: usize,
    timeouts: usize,
    last_failure: Option<Failure>,
    verdict: Option<Check>,
}

impl Tally {
    fn count(&mut self, has_rows: bool) {
        self.databases += 1;
        self.with_rows += usize::from(has_rows);
    }

    fn fail(&mut self, failure: Failure, goal: Goal) {
        self.timeouts += usize::from(failure == Failure::TooSlow);
        let most_timeouts = if goal == Goal::Confirm { 2 } else { 1 };
        let is_too_slow = self.timeouts >= most_timeouts;
        if is_too_slow && goal == Goal::Refute && self.databases > 0 {
            self.verdict = Some(self.agreement());
        } else if is_too_slow || matches!(failure, Failure::Unrunnable(_)) {
            self.verdict = Some(Check::Unchecked(failure.to_string()));
        }
        self.last_failure = Some(failure);
    }

    fn agreement(&self) -> Check {
        Check::Same { databases: self.databases, with_rows: self.with_rows }
    }

    /// The failure that kept a reference from showing anything, if one did.
    fn telling_failure(&self) -> Option<&Failure> {
        let seldom_ran = self.databases * 2 < CONFIRMING_DATABASES || self.timeouts > 0;
        let failure = self.last_failure.as_ref()?;
        if *failure == Failure::Tie || seldom_ran { Some(failure) } else { None }
    }

    fn check(self, reference: &Tally, goal: Goal) -> Check {
        if let Some(verdict) = self.verdict {
            return verdict;
        }
        if goal == Goal::Refute {
            return match &reference.verdict {
                Some(unchecked @ Check::Unchecked(_)) => unchecked.clone(),
                _ => self.agreement(),
            };
        }
        if self.with_rows > 0 {
            return self.agreement();
        }
        Check::Unchecked(match self.last_failure.as_ref().or(reference.telling_failure()) {
            Some(failure) => failure.to_string(),
            None => "no database was found on which the query returns a row that depends on the data".into(),
        })
    }
}

struct Searcher<'a> {
    question: &'a Question<'a>,
    database: Database<'a>,
    reference: Readings,
    text: Option<&'a str>,
}

impl<'a> Searcher<'a> {
    fn new(question: &'a Question) -> Result<Self, String> {
        let mut reference = question.readings(question.reference)?;
        let time_limit = match question.goal {
            Goal::Confirm => {
                let Contender { plan, columns } = question.reference;
                reference.own = Runnable::ordered(plan, columns, question.dialect)?;
                Duration::from_secs(2)
            }
            Goal::Refute if !reference.own.query.stand_ins.is_empty() => {
                return Err(format!("we do not know what {} gives", and_list(&reference.own.query.stand_ins)));
            }
            Goal::Refute => Duration::from_secs(1),
        };
        let database = Database::new(question.schema, time_limit).map_err(|failure| failure.to_string())?;
        let text = question.text.filter(|text| !reference.own.query.adapted && database.run(text).is_ok());
        Ok(Self { question, database, reference, text })
    }

    fn compare_all(self) -> Result<Findings, String> {
        let Question { goal, schema, own_rows, .. } = *self.question;
        // A total of nothing is a row too, but it shows nothing.
        let on_no_data = if schema.tables.is_empty() { None } else { self.expected().ok() };
        let rivals: Vec<_> = self.question.rivals.iter().map(|&rival| self.question.readings(rival)).collect();
        let unwritable = |rival: &Result<Readings, String>| rival.as_ref().err().cloned().map(Check::Unchecked);
        let mut tallies: Vec<Tally> =
            rivals.iter().map(|rival| Tally { verdict: unwritable(rival), ..Tally::default() }).collect();
        let mut seen = Tally::default();
        let usual_count = CONFIRMING_DATABASES + usize::from(own_rows.is_some());
        for (tried, dataset) in self.question.datasets().enumerate() {
            let is_extra = goal == Goal::Confirm && tried >= usual_count;
            let is_decided = seen.verdict.is_some() || tallies.iter().all(|tally| tally.verdict.is_some());
            if is_decided || is_extra && seen.with_rows >= ENOUGH_WITH_ROWS {
                break;
            }
            let expected = match self.database.load(&dataset).and_then(|()| self.expected()) {
                Ok(expected) => expected,
                Err(failure) => {
                    seen.fail(failure, goal);
                    continue;
                }
            };
            let depends_on_data = on_no_data.as_ref().is_none_or(|empty| empty.rows != expected.rows);
            let has_rows = !expected.rows.is_empty() && depends_on_data;
            seen.count(has_rows);
            if is_extra && !has_rows {
                continue;
            }
            for (rival, tally) in rivals.iter().zip(&mut tallies) {
                let (Ok(rival), None) = (rival, &tally.verdict) else { continue };
                match self.differing_rows(&expected, rival) {
                    Ok(None) => tally.count(has_rows),
                    Ok(Some(actual)) => {
                        let found = self.smallest(rival, &dataset, [expected.rows.clone(), actual]);
                        tally.verdict = Some(Check::Differs(Box::new(found)));
                        self.database.load(&dataset).map_err(|failure| failure.to_string())?;
                    }
                    Err(failure) => tally.fail(failure, goal),
                }
            }
        }
        Ok(Findings {
            checks: tallies.into_iter().map(|tally| tally.check(&seen, goal)).collect(),
            against_text: self.text.is_some(),
            stand_ins: self.reference.own.query.stand_ins,
        })
    }

    /// The reference's result on the loaded rows.
    fn expected(&self) -> Result<Returned, Failure> {
        if self.question.goal == Goal::Confirm {
            self.reference.own.refuse_ties(&self.database)?;
        }
        let mut expected = self.reference.own.run(&self.database)?;
        if let Some(text) = self.text {
            expected.rows = self.database.run(text)?;
        }
        Ok(expected)
    }

    /// The rival's result on the loaded rows, if it is not the expected one.
    fn differing_rows(&self, expected: &Returned, rival: &Readings) -> Result<Option<Vec<Row>>, Failure> {
        let database = &self.database;
        let actual = rival.own.run(database)?.rows;
        if expected.allows(&actual) {
            return Ok(None);
        }
        if let (Some(reference), Some(rival)) = (&self.reference.other, &rival.other)
            && reference.run(database)?.allows(&rival.run(database)?.rows)
        {
            return Ok(None);
        }
        if self.question.goal == Goal::Refute {
            self.reference.own.refuse_ties(database)?;
            rival.own.refuse_ties(database)?;
        }
        Ok(Some(actual))
    }

    fn smallest(&self, rival: &Readings, dataset: &Dataset, results: [Vec<Row>; 2]) -> Discrepancy {
        let Question { goal, schema, reference, .. } = *self.question;
        let differing_results = |dataset: &Dataset| {
            let expected = self.database.load(dataset).and_then(|()| self.expected()).ok()?;
            let actual = self.differing_rows(&expected, rival).ok()??;
            Some([expected.rows, actual])
        };
        let differs = |dataset: &Dataset| differing_results(dataset).is_some();
        let mut small = without_needless_rows(dataset.clone(), differs);
        if goal == Goal::Refute {
            small = without_needless_rows(without_needless_nulls(schema, small, differs), differs);
        }
        match differing_results(&small) {
            Some(results) => Discrepancy::new(schema, &small, reference.columns, results),
            None => Discrepancy::new(schema, dataset, reference.columns, results),
        }
    }
}

impl Question<'_> {
    fn readings(&self, query: Contender) -> Result<Readings, String> {
        let reading = |dialect| Runnable::unordered(query.plan, query.columns, dialect);
        // With no dialect known, the rows must not hang on what 1 / 2 is or where NULLs sort. DuckDB differs in both.
        let is_open = self.goal == Goal::Refute && self.dialect == Dialect::Generic;
        Ok(Readings {
            own: reading(self.dialect)?,
            other: if is_open { Some(reading(Dialect::DuckDb)?) } else { None },
        })
    }

    fn datasets(&self) -> impl Iterator<Item = Dataset> {
        let (small_count, large_sizes) = match self.goal {
            Goal::Confirm => (MOST_CONFIRMING_DATABASES, Vec::new()),
            Goal::Refute => (REFUTING_DATABASES, row_counts_named(self.reference.plan)),
        };
        let small = (0..small_count).map(|seed| generate::dataset(self.schema, seed));
        let of_size =
            move |rows| (0..LARGE_DATABASES).map(move |seed| generate::large_dataset(self.schema, seed, rows));
        self.own_rows.cloned().into_iter().chain(small).chain(large_sizes.into_iter().flat_map(of_size))
    }
}

/// The numbers in LIMIT, and those that a rank or a count is compared with, that small databases do not reach.
fn row_counts_named(plan: &Plan) -> Vec<usize> {
    let number = |expr: &Expr| match expr.as_literal() {
        Some(Literal::Number(digits)) => digits.parse::<usize>().ok(),
        _ => None,
    };
    let mut counts = Vec::new();
    for node in plan.nodes() {
        if let Operator::Limit(limit) = node.operator() {
            counts.push(limit.count.iter().chain(&limit.offset).filter_map(number).fold(0, usize::saturating_add));
        }
        let is_on_count = |test: &&Conjunct| test.columns().iter().any(|column| column.ty == Type::BIGINT);
        counts.extend(node.conjuncts().filter(is_on_count).flat_map(|test| test.expr.args()).filter_map(number));
    }
    counts.retain(|count| (4..=100).contains(count));
    counts.sort_unstable();
    counts.dedup();
    counts.truncate(3);
    counts
}
