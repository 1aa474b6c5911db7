//! From SQL to a trace, with no data and no output. The library is this and what it imports.

mod guard;
mod unlisted;
mod workspace;

pub use guard::{STACK_BYTES, contained, with_deep_stack};
pub use workspace::{DbtProjects, Definition, Job, MICROBATCH, Workspace};

use crate::engine::RuleSet;
use crate::optimize::{self, Trace};
use crate::rules::Guess;
use crate::source::{Diagnostic, Severity};

pub struct Planned {
    pub trace: Trace,
    /// Every guess that was made in reading, binding and rewriting the query.
    pub assumptions: Vec<String>,
}

pub fn plan(job: &Job, rule_set: &RuleSet, last_step: Option<usize>) -> Result<Planned, Diagnostic> {
    let binding =
        crate::bind::bind_inlining(&job.query, &job.catalog, rule_set.profile().inlining).map_err(|problem| {
            if !job.is_disabled {
                return problem;
            }
            let message = format!("this model is disabled, and is not planned: {}", problem.message);
            Diagnostic { severity: Severity::Warning, message, ..problem }
        })?;
    let trace = optimize::optimize(binding.query, rule_set, last_step);
    let assumptions = job.choices.iter().cloned().chain(binding.assumptions).chain(guesses(&trace)).collect();
    Ok(Planned { trace, assumptions })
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
