//! Short phrases that several formats share.

use crate::engine::{Engine, join_method, subquery_methods};
use crate::optimize::{Ending, Step, Trace};
use crate::plan::{Conjunct, Origin, Plan};
use crate::report::Report;
use crate::rules::{Obstacle, ObstacleKind};
use crate::run::{Check, Count};
use crate::sql::{self, OutputDialect};

/// "1 row", "40,000 rows".
pub fn counted(count: impl Into<u128>, noun: &str) -> String {
    let count = count.into();
    [grouped(count).as_str(), " ", noun, if count == 1 { "" } else { "s" }].concat()
}

/// "40,000".
pub fn grouped(count: impl Into<u128>) -> String {
    let digits = count.into().to_string();
    if digits.len() <= 3 {
        return digits;
    }
    let groups: Vec<&str> =
        digits.as_bytes().rchunks(3).rev().filter_map(|group| std::str::from_utf8(group).ok()).collect();
    groups.join(",")
}

/// What is known of an operator beyond its label.
pub fn note(report: &Report, node: &Plan, is_final: bool) -> String {
    let mut parts = Vec::from_iter(row_count(report, node));
    if is_final && report.rule_set.engine != Engine::Default {
        parts.extend(join_method(node, report.rule_set.profile()));
        parts.extend(subquery_methods(node, report.rule_set.profile()));
    }
    parts.join("; ")
}

fn row_count(report: &Report, node: &Plan) -> Option<String> {
    Some(match report.counts.as_ref()?.of(node)? {
        Count::Rows(count) => counted(count, "row"),
        Count::Correlated => "runs for each outer row".into(),
        Count::TooSlow => "not counted within the time limit".into(),
    })
}

/// The engine's name for a step's rule, and the step's verdict.
pub fn step_aside(report: &Report, at: usize) -> String {
    let mut parts = Vec::new();
    if let Some(name) = report.rule_set.profile().name_for(report.trace.steps[at].rule) {
        parts.push(name.to_owned());
    }
    if let Some(verification) = &report.verification {
        parts.push(match &verification.steps[at] {
            Check::Same { databases, .. } => format!("same on {}", counted(*databases as u64, "database")),
            other => other.name().into(),
        });
    }
    parts.join("; ")
}

/// The step's reason, and what the real engine does differently.
pub fn step_reason(report: &Report, step: &Step) -> String {
    match report.rule_set.profile().remark(step.rule) {
        Some(remark) => format!("{} {remark}", step.firing.why),
        None => step.firing.why.clone(),
    }
}

/// Tells a condition that follows from the query's from one that the query has.
pub fn origin_remark(conjunct: &Conjunct) -> &'static str {
    match conjunct.origin {
        Origin::NotNull => "inferred",
        Origin::Inferred if !conjunct.sources.is_empty() => "inferred",
        _ => "",
    }
}

pub fn last_plan_title(trace: &Trace) -> String {
    match (trace.ending, trace.steps.len()) {
        (Ending::Settled, _) => "After".into(),
        (_, 0) => "Stopped before any step".into(),
        (_, steps) => format!("After step {steps}, where the trace is stopped"),
    }
}

/// The plan as SQL, or a sentence that says why it cannot be.
pub fn sql_text(report: &Report, plan: &Plan, dialect: OutputDialect) -> Result<String, String> {
    sql::for_user(&report.trace, plan, report.source.trusted_dialect(), dialect)
        .map_err(|problem| format!("This plan cannot be written as SQL: {}.", problem.0))
}

/// What an obstacle's kind means, in a few words.
pub fn kind_words(obstacle: &Obstacle) -> &'static str {
    match obstacle.kind {
        ObstacleKind::Unsound => "would change the result",
        ObstacleKind::Unshown => "thought unsafe, but no rows show it",
        ObstacleKind::Unknown => "we cannot tell if it is safe",
        ObstacleKind::Engine => "sound, but not done here",
        ObstacleKind::Unsupported => "we have no rule for it",
        ObstacleKind::Inherent => "it can run no earlier",
    }
}
