//! Runs the pipeline for one query, and gathers its trace and the evidence for it.

mod account;
mod advice;
mod compare;
mod diff;
mod evidence;
mod exposure;
mod focus;
mod own_engine;
mod parallel;
#[cfg(test)]
mod tests;

pub use account::{FileAccount, FileStatus};
pub use compare::{Fates, compare};
pub use diff::{Diff, Differ, PlanChange, Verdict, Which, check_binds};
pub use focus::{Answers, Focus};
pub use parallel::map_in_parallel;

use std::sync::Arc;
use std::time::Duration;

use crate::engine::RuleSet;
use crate::optimize::{Ending, Trace};
use crate::plan::Plan;
use crate::planner::{self, Job, Planned};
use crate::pruning::{KeyBounds, Keys, wrapped_columns};
use crate::rules::Warning;
use crate::run::{RowCounts, Search, Verification};
use crate::source::{Diagnostic, ParsedQuery, Saved, Span};
use crate::storage::{Data, Reading};

/// What to find out about each query.
#[derive(Clone, Default)]
pub struct Request {
    pub rule_set: RuleSet,
    pub last_step: Option<usize>,
    pub verify: bool,
    pub counterexamples: bool,
    pub rows: bool,
    /// For all the running of one query's rows, in place of the usual limit.
    pub time_limit: Option<Duration>,
    /// Also ask the profile of the input's dialect, since the user named none.
    pub asks_own_engine: bool,
}

pub struct Report {
    pub source: Arc<ParsedQuery>,
    pub assumptions: Vec<String>,
    pub rule_set: RuleSet,
    pub trace: Trace,
    pub warnings: Vec<Warning>,
    /// For each scan of the final plan whose table has a declared layout.
    pub pruning: Vec<(Plan, Vec<KeyBounds>)>,
    fixes: advice::Fixes,
    /// How the query's file is saved, if it came from one.
    saved: Option<Arc<Saved>>,
    /// Says that the engine of the input's dialect would do less.
    pub own_engine: Option<String>,
    pub verification: Option<Verification>,
    /// With `--counterexamples`, one for each blocked move.
    pub searches: Option<Vec<Option<Search>>>,
    pub counts: Option<RowCounts>,
    /// For each scan of the final plan that has data.
    pub readings: Vec<ScanReading>,
    /// Problems that leave the rest of the report standing.
    pub problems: Vec<Diagnostic>,
}

pub struct ScanReading {
    pub node: Plan,
    pub path: std::path::PathBuf,
    pub reading: Reading,
}

impl Report {
    pub fn new(job: &Job, request: &Request, data: &Data) -> Result<Report, Diagnostic> {
        let Planned { trace, assumptions } = planner::plan(job, &request.rule_set, request.last_step)?;
        let warnings = advice::warnings(&trace, &wrapped_columns(&trace.after, &job.catalog, job.query.dialect), job);
        let mut report = Report {
            source: Arc::clone(&job.query),
            assumptions,
            rule_set: request.rule_set.clone(),
            pruning: pruning(&trace.after, job),
            fixes: advice::Fixes::new(job, &request.rule_set, &trace, &warnings),
            saved: job.saved.clone(),
            warnings,
            trace,
            own_engine: None,
            verification: None,
            searches: None,
            counts: None,
            readings: Vec::new(),
            problems: Vec::new(),
        };
        if report.trace.ending == Ending::Runaway {
            report.problems.push(job.error("the rules did not settle, which is a bug in explain".into()));
        }
        if request.asks_own_engine && report.trace.ending == Ending::Settled {
            report.own_engine = own_engine::does_less(job, &request.rule_set, &report.trace);
        }
        report.read_storage(job, data);
        if request.verify || request.counterexamples || request.rows {
            report.run(job, request, data);
        }
        Ok(report)
    }

    pub fn span(&self) -> &Span {
        &self.source.tokens.span
    }

    pub fn search(&self, blocked: usize) -> Option<&Search> {
        self.searches.as_ref()?[blocked].as_ref()
    }

    fn read_storage(&mut self, job: &Job, data: &Data) {
        for node in self.trace.after.clone().nodes() {
            let Some((scan, stored)) = node.as_scan().and_then(|scan| Some((scan, data.find(&scan.table)?))) else {
                continue;
            };
            match stored.reading(scan) {
                Ok(reading) => {
                    self.readings.push(ScanReading { node: node.clone(), path: stored.path().to_owned(), reading })
                }
                Err(problem) => self.problems.push(job.error(format!("{problem:#}"))),
            }
        }
    }
}

fn pruning(plan: &Plan, job: &Job) -> Vec<(Plan, Vec<KeyBounds>)> {
    let of_node = |node: &Plan| {
        let keys = Keys::of(node.as_scan()?, &job.catalog, job.query.dialect);
        if keys.is_empty() { None } else { Some((node.clone(), keys.bounds())) }
    };
    plan.nodes().filter_map(of_node).collect()
}
