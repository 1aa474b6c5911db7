//! Runs the pipeline for one query, and gathers its trace and the evidence for it.

mod account;
mod compare;
mod diff;
mod evidence;
mod exposure;
mod focus;
mod guard;
#[cfg(test)]
mod tests;
mod unlisted;
mod workspace;

pub use account::{FileAccount, FileStatus};
pub use compare::compare;
pub use diff::{Diff, Differ, PlanChange, Verdict, Which, check_binds};
pub use focus::{Answers, Focus};
pub use guard::{contained, map_in_parallel, with_deep_stack};
pub use workspace::{DbtProjects, Definition, Job, Workspace};

use std::sync::Arc;
use std::time::Duration;

use crate::dialect::Dialect;
use crate::engine::RuleSet;
use crate::optimize::{self, Ending, Trace};
use crate::plan::{Expr, Op, Origin, Plan};
use crate::rules::{Guess, Warning};
use crate::run::{RowCounts, Search, Verification};
use crate::source::{Diagnostic, ParsedQuery, Span};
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
}

pub struct Report {
    pub source: Arc<ParsedQuery>,
    pub assumptions: Vec<String>,
    pub rule_set: RuleSet,
    pub trace: Trace,
    pub warnings: Vec<Warning>,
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
        let binding = crate::bind::bind(&job.query, &job.catalog)?;
        let trace = optimize::optimize(binding.query, &request.rule_set, request.last_step);
        let mut report = Report {
            source: Arc::clone(&job.query),
            assumptions: job.choices.iter().cloned().chain(binding.assumptions).chain(guesses(&trace)).collect(),
            rule_set: request.rule_set.clone(),
            warnings: warnings(&trace, job.query.dialect),
            trace,
            verification: None,
            searches: None,
            counts: None,
            readings: Vec::new(),
            problems: Vec::new(),
        };
        if report.trace.ending == Ending::Runaway {
            report.problems.push(job.error("the rules did not settle, which is a bug in explain".into()));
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

/// What the steps took to be so, each once.
fn guesses(trace: &Trace) -> Vec<String> {
    let mut distinct: Vec<&Guess> = Vec::new();
    for guess in trace.steps.iter().flat_map(|step| &step.firing.guesses) {
        if !distinct.contains(&guess) {
            distinct.push(guess);
        }
    }
    distinct.into_iter().map(ToString::to_string).chain(unlisted::assumption(trace)).collect()
}

fn warnings(trace: &Trace, dialect: Dialect) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = trace.steps.iter().filter_map(|step| step.firing.warning.clone()).collect();
    warnings.extend(exposure::warnings(trace, dialect));
    for scan in trace.after.scans() {
        for filter in scan.filters.iter().filter(|filter| filter.origin == Origin::Written) {
            let Some(wrapper) = column_wrapper(&filter.expr) else { continue };
            let text = format!(
                "{filter} reaches {}, but wrapped in {wrapper}, where it is unlikely to prune: statistics and \
                 indexes describe the bare column. If you can, compare the column itself with a constant.",
                scan.table.name(),
            );
            warnings.push(Warning {
                text,
                span: filter.sources.first().map(|id| trace.query.conditions[id.0].span.clone()),
            });
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    warnings.retain(|warning| seen.insert(warning.text.clone()));
    warnings
}

/// The cast, function or arithmetic that hides the column of a comparison with constants.
pub fn column_wrapper(condition: &Expr) -> Option<&Expr> {
    match condition.op() {
        Op::And | Op::Or | Op::Not => condition.args().iter().find_map(column_wrapper),
        Op::Compare(_) | Op::Between { .. } | Op::In { .. } | Op::Like { .. } | Op::Same { .. } | Op::Is { .. } => {
            let mut variable = condition.args().iter().filter(|arg| !arg.columns().is_empty());
            let (Some(only), None) = (variable.next(), variable.next()) else { return None };
            let is_bare =
                matches!(only.op(), Op::Column(_) | Op::Unowned(_)) || only.has_role(crate::dialect::Role::Field);
            (!is_bare && only.columns().len() == 1).then_some(only)
        }
        _ => None,
    }
}
