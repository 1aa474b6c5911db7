//! The one search for rows on which queries differ.

use super::aim::Aim;
use super::database::{Allowance, Database, Failure};
use super::deadline::Deadline;
use super::generate;
use super::judge::{Goal, Judge, Mismatch, Readings};
use super::results::{Discrepancy, Shows};
use super::schema::{Contender, Dataset, Schema};
use crate::plan::and_list;
use crate::sql::Needs;

/// To confirm, this many databases are tried, and up to the most until enough give the query rows to return.
const CONFIRMING_DATABASES: usize = 60;
const MOST_CONFIRMING_DATABASES: usize = 300;
const ENOUGH_WITH_ROWS: usize = 10;
const REFUTING_DATABASES: usize = 1_500;
/// To compare, this many are tried, and more for each condition and operator, up to as many as for refuting.
const COMPARING_DATABASES: usize = 300;
const DATABASES_FOR_EACH_SITE: usize = 15;
/// The work allowed for one run on one small database.
const TICKS_FOR_A_RUN: u64 = 300;

/// Are there rows on which any of `rivals` differs from `reference`?
pub struct Question<'a> {
    pub goal: Goal,
    pub schema: &'a Schema,
    pub reference: Contender<'a>,
    /// The reference as the user wrote it, if SQLite may be trusted to read it.
    pub text: Option<&'a str>,
    pub rivals: &'a [Contender<'a>],
    /// The plan to build rows for, or two whose differences to aim at.
    pub guides: &'a [Contender<'a>],
    /// The user's own rows, which are tried first.
    pub own_rows: Option<&'a Dataset>,
    pub deadline: Deadline,
    /// Whether a difference is cut down to the fewest rows.
    pub shrinks: bool,
}

pub struct Findings {
    /// One for each rival.
    pub checks: Vec<Check>,
    /// Whether the rivals were compared with the user's text, and not with its plan.
    pub against_text: bool,
    /// Of the reference, and then of each rival that could be written.
    pub needs: Vec<Needs>,
    /// Why the user's own rows could not be tried, if they could not.
    pub objection_to_own_rows: Option<String>,
    /// How many databases the reference ran on.
    pub databases: usize,
    /// The whole search ran, and no query gave a row that depends on the data.
    pub agree_on_no_rows: bool,
    /// For each rival.
    pub left_out: Vec<LeftOut>,
}

/// Databases on which a rival and the reference did not agree, and which show no difference all the same.
#[derive(Clone, Default)]
pub struct LeftOut {
    /// On how many the results differed where rows tied.
    pub ties: usize,
    /// An error that only the reference raised, and one that only the rival did.
    pub errors: [Option<String>; 2],
}

#[derive(Clone)]
pub enum Check {
    /// With `is_cut_short`, the time limit ended the search.
    Same {
        databases: usize,
        with_rows: usize,
        is_cut_short: bool,
    },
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
    question.judge().map(|judge| question.compare_all(&judge)).unwrap_or_else(|reason| Findings {
        checks: vec![Check::Unchecked(reason); question.rivals.len()],
        against_text: false,
        needs: Vec::new(),
        objection_to_own_rows: None,
        databases: 0,
        agree_on_no_rows: false,
        left_out: vec![LeftOut::default(); question.rivals.len()],
    })
}

/// What has been seen of one query so far.
#[derive(Default)]
struct Tally {
    databases: usize,
    with_rows: usize,
    failures: usize,
    last_failure: Option<Failure>,
    /// The best difference that is not plainly one of rows. The search goes on for a better one.
    fallback: Option<(Dataset, Mismatch)>,
    verdict: Option<Check>,
    left_out: LeftOut,
}

impl Tally {
    fn count(&mut self, has_rows: bool) {
        self.databases += 1;
        self.with_rows += usize::from(has_rows);
    }

    fn fail(&mut self, failure: Failure) {
        match failure {
            Failure::OutOfTime => return,
            Failure::Unrunnable(_) => self.verdict = Some(Check::Unchecked(failure.to_string())),
            Failure::Tie => self.left_out.ties += 1,
            Failure::Raised(ref cause) => self.left_out.errors[1] = Some(cause.clone()),
            Failure::TooLarge => {}
        }
        self.failures += 1;
        self.last_failure = Some(failure);
    }

    /// The failure that kept a reference from showing anything, if one did.
    fn telling_failure(&self) -> Option<&Failure> {
        let failure = self.last_failure.as_ref()?;
        if *failure == Failure::Tie || self.failures > self.databases { Some(failure) } else { None }
    }

    fn check(&self, reference: &Tally, goal: Goal, is_cut_short: bool) -> Check {
        if let Some(verdict) = self.verdict.as_ref().or(reference.verdict.as_ref()) {
            return verdict.clone();
        }
        // Where two queries disagree only on rows that leave them a choice, agreement on the rest says little.
        let is_mostly_tied = self.last_failure == Some(Failure::Tie) && self.failures > self.with_rows;
        if goal == Goal::Refute && self.databases > 0 || self.with_rows > 0 && !is_mostly_tied {
            return Check::Same { databases: self.databases, with_rows: self.with_rows, is_cut_short };
        }
        Check::Unchecked(match (self.last_failure.as_ref().or(reference.telling_failure()), self.databases) {
            (_, 0) if is_cut_short => "the time limit came before any database was tried; --time-limit sets it".into(),
            (None, count) if is_cut_short => {
                format!(
                    "the time limit came at database {}, before any gave the query rows; --time-limit sets it",
                    count + 1
                )
            }
            (Some(failure), _) => failure.to_string(),
            (None, _) => NO_ROWS.into(),
        })
    }
}

const NO_ROWS: &str = "no database was found on which the query returns a row that depends on the data";

impl<'a> Question<'a> {
    fn judge(&self) -> Result<Judge<'a>, String> {
        let allowance = Allowance { deadline: self.deadline, ticks: TICKS_FOR_A_RUN };
        let database = Database::new(self.schema, allowance).map_err(|failure| failure.to_string())?;
        let reference = Readings::new(self.reference, &database)?;
        let needs = &reference.own.query.needs;
        if self.goal == Goal::Refute && !needs.unknowns().is_empty() {
            return Err(format!("we do not know what {} gives", and_list(needs.unknowns())));
        }
        let text = self.text.filter(|text| !needs.is_adapted && database.run(text).is_ok());
        Ok(Judge { goal: self.goal, database, reference, text, shrinks: self.shrinks })
    }

    fn compare_all(&self, judge: &Judge) -> Findings {
        let no_data: Dataset = vec![Vec::new(); self.schema.tables.len()];
        // A total of nothing is a row too, but it shows nothing.
        let on_no_data = if no_data.is_empty() { None } else { judge.start(&no_data).ok() };
        let rivals: Vec<Result<Readings, String>> =
            self.rivals.iter().map(|&rival| self.prepared(rival, judge)).collect();
        let unwritable = |rival: &Result<Readings, String>| rival.as_ref().err().cloned().map(Check::Unchecked);
        let mut tallies: Vec<Tally> =
            rivals.iter().map(|rival| Tally { verdict: unwritable(rival), ..Tally::default() }).collect();
        let mut seen = Tally::default();
        let mut is_cut_short = false;
        let aim = Aim::new(self.schema, self.guides);
        let usual_count = CONFIRMING_DATABASES + usize::from(self.own_rows.is_some());
        for (tried, dataset) in self.datasets(&aim).enumerate() {
            let is_extra = self.goal == Goal::Confirm && tried >= usual_count;
            let is_decided = seen.verdict.is_some() || tallies.iter().all(|tally| tally.verdict.is_some());
            if is_decided || is_extra && seen.with_rows >= ENOUGH_WITH_ROWS {
                break;
            }
            if self.deadline.has_passed() {
                is_cut_short = true;
                break;
            }
            let expected = match judge.start(&dataset) {
                Ok(expected) => expected,
                Err(failure) => {
                    if let (Goal::Compare, Failure::Raised(cause)) = (self.goal, &failure) {
                        for (rival, tally) in rivals.iter().zip(&mut tallies) {
                            if rival.as_ref().is_ok_and(|rival| judge.runs_on(&dataset, rival)) {
                                tally.left_out.errors[0] = Some(cause.clone());
                            }
                        }
                    }
                    seen.fail(failure);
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
                match judge.compare(&dataset, &expected, rival) {
                    Ok(None) => tally.count(has_rows),
                    Ok(Some(found)) if self.goal == Goal::Confirm || found.shows == Shows::Rows => {
                        tally.verdict = Some(Check::Differs(Box::new(judge.smallest(rival, &dataset, found))));
                        // Shrinking has left other rows loaded.
                        if let Err(failure) = judge.database.load(&dataset) {
                            seen.fail(failure);
                        }
                    }
                    Ok(Some(found)) if tally.fallback.as_ref().is_none_or(|(_, old)| found.shows < old.shows) => {
                        tally.fallback = Some((dataset.clone(), found));
                    }
                    Ok(Some(_)) => {}
                    Err(failure) => tally.fail(failure),
                }
            }
        }
        for (rival, tally) in rivals.iter().zip(&mut tallies) {
            if let (Ok(rival), None, Some((dataset, found))) = (rival, &tally.verdict, tally.fallback.take()) {
                tally.verdict = Some(Check::Differs(Box::new(judge.smallest(rival, &dataset, found))));
            }
        }
        let written = std::iter::once(&judge.reference).chain(rivals.iter().flatten());
        Findings {
            checks: tallies.iter().map(|tally| tally.check(&seen, self.goal, is_cut_short)).collect(),
            against_text: judge.text.is_some(),
            needs: written.map(|query| query.own.query.needs.clone()).collect(),
            objection_to_own_rows: self.own_rows.and_then(|rows| judge.objection_to(rows)),
            databases: seen.databases,
            left_out: tallies.iter().map(|tally| tally.left_out.clone()).collect(),
            agree_on_no_rows: !is_cut_short
                && seen.with_rows == 0
                && seen.telling_failure().is_none()
                && tallies.iter().all(|tally| tally.verdict.is_none() && tally.databases == seen.databases),
        }
    }

    fn prepared(&self, rival: Contender<'a>, judge: &Judge) -> Result<Readings<'a>, String> {
        if self.deadline.has_passed() {
            return Err("the time limit came before any database was tried; --time-limit sets it".into());
        }
        Readings::new(rival, &judge.database)
    }

    /// Two in three are aimed. The random ones find what no one thought to aim at.
    fn datasets(&self, aim: &Aim) -> impl Iterator<Item = Dataset> {
        let count = match self.goal {
            Goal::Confirm => MOST_CONFIRMING_DATABASES,
            _ if self.schema.tables.is_empty() => 1,
            Goal::Refute => REFUTING_DATABASES,
            Goal::Compare => REFUTING_DATABASES.min(COMPARING_DATABASES + DATABASES_FOR_EACH_SITE * aim.site_count()),
        };
        let made = (0..count as u64).map(move |seed| {
            let rows = if seed % 3 == 0 { generate::dataset(self.schema, seed) } else { aim.dataset(seed) };
            self.schema.kept(rows, &mut fastrand::Rng::with_seed(seed))
        });
        self.own_rows.cloned().into_iter().chain(made)
    }
}
