//! Makes a forbidden move anyway, and searches for rows on which it changes the result.

use super::judge::Goal;
use super::results::Discrepancy;
use super::schema::{Contender, Keeping, Schema};
use super::search::{Check, Question, search};
use super::setting::Setting;
use crate::optimize::Trace;
use crate::plan::Plan;

pub enum Search {
    Found(Box<Counterexample>),
    /// With `is_cut_short`, the time limit ended the search.
    NotFound {
        databases: usize,
        is_cut_short: bool,
    },
    NotRun(String),
}

pub struct Counterexample {
    pub difference: Discrepancy,
    pub wrong: Plan,
}

/// `wrong` is `right`, which is one of the trace's plans, with the move made.
pub fn find_counterexample(trace: &Trace, right: &Plan, wrong: Plan, setting: &Setting) -> Search {
    let contender = |plan| Contender { plan, columns: &trace.query.columns };
    let reference = contender(&trace.query.plan);
    let schema = Schema::of(&[reference], Keeping::Declared(setting.catalog), setting.dialect);
    let own_rows = setting.inserts.dataset(&schema).unwrap_or_default();
    let mut findings = search(&Question {
        goal: Goal::Refute,
        schema: &schema,
        reference,
        text: None,
        rivals: &[contender(&wrong)],
        guides: &[contender(right), contender(&wrong)],
        own_rows: own_rows.as_ref(),
        deadline: setting.deadline,
        shrinks: true,
    });
    match findings.checks.remove(0) {
        Check::Same { databases, is_cut_short, .. } => Search::NotFound { databases, is_cut_short },
        Check::Unchecked(reason) => Search::NotRun(reason),
        Check::Differs(found) => Search::Found(Box::new(Counterexample { difference: *found, wrong })),
    }
}
