//! The parts of a report that come from running its plans.

use super::{Report, Request};
use crate::optimize::{Blocked, Trace};
use crate::planner::Job;
use crate::rules::ObstacleKind;
use crate::run::{self, Deadline, Inserts, Search, Setting, USUAL_COUNTING_LIMIT, USUAL_TIME_LIMIT};
use crate::storage::Data;

impl Report {
    pub(super) fn run(&mut self, job: &Job, request: &Request, data: &Data) {
        let inserts = Inserts::read(&job.inserts.iter().cloned().collect::<Vec<_>>(), &mut self.problems);
        let usual = if request.rows { USUAL_COUNTING_LIMIT } else { USUAL_TIME_LIMIT };
        let deadline = Deadline::after(request.time_limit.unwrap_or(usual));
        let whole = Setting { dialect: job.query.dialect, catalog: &job.catalog, inserts: &inserts, deadline };
        let mut tasks_left =
            [request.verify, request.counterexamples, request.rows].iter().filter(|asked| **asked).count();
        let mut next_share = || {
            tasks_left -= 1;
            Setting { deadline: deadline.shared_among(tasks_left + 1), ..whole }
        };
        if request.verify {
            self.verification = Some(run::verify(&self.trace, &job.query, &next_share()));
        }
        if request.counterexamples {
            let share = next_share();
            self.searches = Some(test_claims(&mut self.trace, &share));
            self.run_fixes(&share);
        }
        if request.rows {
            match run::count_rows(&self.trace, data, &next_share()) {
                Ok(counts) => self.counts = Some(counts),
                // A table that cannot be read has been reported already.
                Err(problem) if self.problems.iter().any(|told| told.message == format!("{problem:#}")) => {}
                Err(problem) => self.problems.push(job.error(format!("cannot count this query's rows: {problem:#}"))),
            }
        }
    }
}

/// Searches for rows that each blocked move would change. A move with none is no longer called unsound.
fn test_claims(trace: &mut Trace, setting: &Setting) -> Vec<Option<Search>> {
    let is_tested = |blocked: &Blocked| match blocked.obstacle.kind {
        ObstacleKind::Unsound => true,
        ObstacleKind::Unknown => blocked.obstacle.wrong.is_some(),
        _ => false,
    };
    let mut left = trace.blocked.iter().filter(|blocked| is_tested(blocked)).count();
    let mut searches = Vec::new();
    for blocked in &trace.blocked {
        if !is_tested(blocked) {
            searches.push(None);
            continue;
        }
        let share = Setting { deadline: setting.deadline.shared_among(left), ..*setting };
        left -= 1;
        searches.push(Some(match trace.wrong_plan(blocked) {
            Some(wrong) => run::find_counterexample(trace, &trace.plan_at(blocked), wrong, &share),
            None => Search::NotRun("a volatile result cannot be repeated".into()),
        }));
    }
    for (blocked, search) in trace.blocked.iter_mut().zip(&searches) {
        if blocked.obstacle.kind == ObstacleKind::Unsound && !matches!(search, Some(Search::Found(_))) {
            blocked.obstacle.kind = ObstacleKind::Unshown;
        }
    }
    searches
}
