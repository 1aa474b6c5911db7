//! Whether the engine that runs the input's dialect would do less than the default profile.

use crate::bind::bind_inlining;
use crate::engine::{Engine, RuleSet};
use crate::optimize::{self, Outcome, Place, Trace};
use crate::plan::{Plan, and_list, shorten};
use crate::planner::Job;

/// With more conditions than this, the line only counts them.
const MOST_NAMED: usize = 2;

/// One line that says so, if it would.
pub fn does_less(job: &Job, rule_set: &RuleSet, default: &Trace) -> Option<String> {
    let rule_set = RuleSet { engine: Engine::running(job.query.dialect)?, ..rule_set.clone() };
    let profile = rule_set.profile();
    let query = bind_inlining(&job.query, &job.catalog, profile.inlining).ok()?.query;
    let own = optimize::optimize(query, &rule_set, None);

    let reaches_fewer = |(theirs, ours): &(&Outcome, &Outcome)| {
        let is_dropped = ours.places.iter().all(|place| matches!(place, Place::Removed(_) | Place::Unneeded(_)));
        let reached = ours.reaches();
        !is_dropped && theirs.reaches().iter().any(|table| !reached.contains(table))
    };
    let held_back: Vec<_> = default.outcomes.iter().zip(&own.outcomes).filter(reaches_fewer).collect();
    let mut parts = Vec::new();
    match held_back.len() {
        0 => {}
        1..=MOST_NAMED => {
            let written =
                held_back.iter().map(|(outcome, _)| shorten(&default.query.conditions[outcome.id.0].text, 40));
            parts.push(format!("filter fewer tables by {}", and_list(written)));
        }
        count => parts.push(format!("filter fewer tables by {count} of the conditions")),
    }
    if correlated_subqueries(&own.after) > correlated_subqueries(&default.after) {
        parts.push("run a subquery for each row".into());
    }
    if parts.is_empty() {
        return None;
    }
    Some(format!("{} would {}. See --engine {}.", profile.title, and_list(parts), profile.name))
}

fn correlated_subqueries(plan: &Plan) -> usize {
    plan.nodes().flat_map(Plan::subqueries).filter(|subquery| !subquery.plan.outer_columns().is_empty()).count()
}
