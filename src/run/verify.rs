//! Runs a query and each step on small databases, and compares the rows.

use std::time::Duration;

use super::database::{Database, Failure};
use super::results::{Runnable, row_key, same_rows, shrink};
use super::schema::{Dataset, Schema};
use super::{Difference, Inserts, Row, generate};
use crate::optimize::Trace;
use crate::plan::{Column, Operator, Plan};
use crate::source::{Dialect, ParsedQuery};

const TIME_LIMIT: Duration = Duration::from_secs(2);
const DATABASES: u64 = 60;
/// More databases are tried, up to this many, until enough give the query rows to return.
const MOST_DATABASES: u64 = 600;
const ENOUGH_WITH_ROWS: usize = 10;
/// A statement is given up after it has run past the time limit this often.
const MOST_TIMEOUTS: usize = 2;

#[derive(Clone)]
pub enum Check {
    Same { databases: usize, with_rows: usize },
    Differs(Box<Difference>),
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

pub struct Verification {
    /// Whether the reference is the user's own text, and not the first plan.
    pub against_text: bool,
    pub first_plan: Check,
    pub steps: Vec<Check>,
    pub stand_ins: Vec<String>,
    /// Whether the file's INSERTs made one of the databases, or why they could not.
    pub used_inserts: Result<bool, String>,
}

impl Verification {
    pub fn differs(&self) -> bool {
        self.steps.iter().chain([&self.first_plan]).any(|check| matches!(check, Check::Differs(_)))
    }
}

pub fn verify(trace: &Trace, parsed: &ParsedQuery, inserts: &Inserts) -> Verification {
    let schema = Schema::of(&trace.query);
    compare_all(trace, parsed, inserts, &schema).unwrap_or_else(|reason| Verification {
        against_text: false,
        steps: vec![Check::Unchecked(reason.clone()); trace.steps.len()],
        first_plan: Check::Unchecked(reason),
        stand_ins: Vec::new(),
        used_inserts: Ok(false),
    })
}

/// The query's result on one database.
struct Expected {
    rows: Vec<Row>,
    /// The first plan's rows in order, in runs that tie. One run where the query fixes no order.
    runs: Vec<Vec<Row>>,
}

impl Expected {
    fn matches(&self, actual: &[Row]) -> bool {
        let mut rest = actual;
        let in_order = |run: &Vec<Row>| rest.split_off(..run.len()).is_some_and(|part| same_rows(run, part));
        same_rows(&self.rows, actual) && (self.runs.len() < 2 || self.runs.iter().all(in_order))
    }
}

struct Reference<'a> {
    /// It returns the sort keys after the query's own columns.
    first_plan: Runnable,
    width: usize,
    text: Option<&'a str>,
}

impl Reference<'_> {
    fn run(&self, database: &Database) -> Result<Expected, Failure> {
        let keyed = self.first_plan.fixed_result(database)?;
        let tie = |a: &Row, b: &Row| row_key(&a[self.width..]) == row_key(&b[self.width..]);
        let runs: Vec<Vec<Row>> =
            keyed.chunk_by(tie).map(|run| run.iter().map(|row| row[..self.width].to_vec()).collect()).collect();
        Ok(Expected { rows: self.text.map_or_else(|| Ok(runs.concat()), |text| database.run(text))?, runs })
    }
}

/// What has been seen of one plan so far.
#[derive(Default)]
struct Tally {
    sql: String,
    databases: usize,
    with_rows: usize,
    timeouts: usize,
    last_failure: Option<Failure>,
    verdict: Option<Check>,
}

impl Tally {
    fn fail(&mut self, failure: Failure) {
        self.timeouts += usize::from(failure == Failure::TooSlow);
        if matches!(failure, Failure::Unrunnable(_)) || self.timeouts >= MOST_TIMEOUTS {
            self.verdict = Some(Check::Unchecked(failure.to_string()));
        }
        self.last_failure = Some(failure);
    }

    fn check(self, reference: &Tally) -> Check {
        let failure = self.last_failure.or(reference.last_failure.clone().filter(|failure| {
            *failure == Failure::Tie || reference.databases * 2 < DATABASES as usize || reference.timeouts > 0
        }));
        self.verdict.unwrap_or_else(|| match (self.with_rows, failure) {
            (0, Some(failure)) => Check::Unchecked(failure.to_string()),
            (0, None) => Check::Unchecked(
                "no database was found on which the query returns a row that depends on the data".into(),
            ),
            (with_rows, _) => Check::Same { databases: self.databases, with_rows },
        })
    }
}

fn compare_all(
    trace: &Trace,
    parsed: &ParsedQuery,
    inserts: &Inserts,
    schema: &Schema,
) -> Result<Verification, String> {
    let (query, dialect) = (&trace.query, parsed.dialect);
    let first_plan = Runnable::new(&query.plan, &[query.columns.clone(), sort_columns(&query.plan)].concat(), dialect)?;
    let database = Database::new(schema, TIME_LIMIT).map_err(|failure| failure.to_string())?;
    let text = Some(parsed.tokens.span.text()).filter(|text| {
        !first_plan.query.adapted && means_the_same_in_sqlite(text, dialect) && database.run(text).is_ok()
    });
    let reference = Reference { first_plan, width: query.columns.len(), text };
    // A total of nothing is a row too, but it shows nothing.
    let on_no_data = reference.run(&database).ok().filter(|_| !schema.tables.is_empty());

    let tally = |plan: Plan| match Runnable::new(&plan, &query.columns, dialect) {
        Ok(runnable) => Tally { sql: runnable.query.sql, ..Tally::default() },
        Err(reason) => Tally { verdict: Some(Check::Unchecked(reason)), ..Tally::default() },
    };
    let mut tallies: Vec<Tally> = std::iter::once(query.plan.clone()).chain(trace.plans()).map(tally).collect();
    let own_rows = inserts.dataset(schema);
    let mut seen = Tally::default();
    let generated = (0..MOST_DATABASES).map(|seed| (seed, generate::dataset(schema, seed)));
    for (seed, dataset) in own_rows.iter().flatten().map(|dataset| (0, dataset.clone())).chain(generated) {
        if seed >= DATABASES && seen.with_rows >= ENOUGH_WITH_ROWS || seen.verdict.is_some() {
            break;
        }
        let expected = match database.load(&dataset).and_then(|()| reference.run(&database)) {
            Ok(expected) => expected,
            Err(failure) => {
                seen.fail(failure);
                continue;
            }
        };
        let has_rows = !expected.rows.is_empty() && on_no_data.as_ref().is_none_or(|empty| empty.rows != expected.rows);
        seen.databases += 1;
        seen.with_rows += usize::from(has_rows);
        for tally in tallies.iter_mut().filter(|tally| tally.verdict.is_none() && (has_rows || seed < DATABASES)) {
            match database.run(&tally.sql) {
                Ok(actual) if expected.matches(&actual) => {
                    tally.databases += 1;
                    tally.with_rows += usize::from(has_rows);
                }
                Ok(actual) => {
                    let results = [expected.rows.clone(), actual];
                    let difference =
                        smallest_difference(&database, &reference, &tally.sql, &dataset, results, &query.columns);
                    tally.verdict = Some(Check::Differs(Box::new(difference)));
                    database.load(&dataset).map_err(|failure| failure.to_string())?;
                }
                Err(failure) => tally.fail(failure),
            }
        }
    }
    let mut checks = tallies.into_iter().map(|tally| tally.check(&seen));
    Ok(Verification {
        against_text: text.is_some(),
        first_plan: checks.next().expect("the first plan has a tally"),
        steps: checks.collect(),
        stand_ins: reference.first_plan.query.stand_ins,
        used_inserts: own_rows.map(|dataset| dataset.is_some()),
    })
}

fn smallest_difference(
    database: &Database,
    reference: &Reference,
    sql: &str,
    dataset: &Dataset,
    results: [Vec<Row>; 2],
    columns: &[Column],
) -> Difference {
    let differing = |dataset: &Dataset| {
        database.load(dataset).ok()?;
        let (expected, actual) = (reference.run(database).ok()?, database.run(sql).ok()?);
        (!expected.matches(&actual)).then_some([expected.rows, actual])
    };
    let small = shrink(dataset.clone(), |dataset| differing(dataset).is_some());
    match differing(&small) {
        Some(results) => Difference::new(database.schema, &small, columns, results),
        None => Difference::new(database.schema, dataset, columns, results),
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

/// False if the text may hold something that SQLite accepts and reads in its own way. Erring so costs nothing.
fn means_the_same_in_sqlite(text: &str, dialect: Dialect) -> bool {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let traps = [
        has(&["semi", "anti", "minus", "only", "rowid"]),
        has(&["intersect"]) && has(&["union", "except"]),
        has(&["right", "full"]) && text.contains(','),
        has(&["using", "natural"]),
        has(&["order"]) && has(&["limit", "over"]),
        has(&["with"]) && has(&["union"]) && !has(&["recursive"]),
        text.contains("||") || text.contains('\\'),
        dialect.has_c_strings() && text.contains('"'),
    ];
    dialect == Dialect::Sqlite || !traps.contains(&true)
}
