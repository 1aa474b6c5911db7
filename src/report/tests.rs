//! Tests that need to see inside a report.

mod declines;
mod planted;

use super::{Report, Request};
use crate::engine::{Engine, RuleSet};
use crate::planner::{Job, Workspace};
use crate::run::Check;
use crate::storage::Data;

/// The script's last query.
fn job(sql: &str) -> Job {
    Workspace::default().jobs("test", sql).pop().expect("there is a query").expect("it parses")
}

#[test]
fn each_example_fires_its_rule_and_the_step_keeps_the_rows() {
    for rule in crate::rules::all() {
        let fired = Engine::all().iter().find_map(|&engine| {
            let rule_set = RuleSet { engine, enabled: vec![rule], disabled: Vec::new() };
            let request =
                Request { rule_set, verify: true, time_limit: Some(std::time::Duration::MAX), ..Request::default() };
            let report = Report::new(&job(rule.example), &request, &Data::default()).expect("it binds");
            let at = report.trace.steps.iter().position(|step| step.rule == rule)?;
            Some(report.verification.expect("it was asked for").steps.swap_remove(at))
        });
        match fired.unwrap_or_else(|| panic!("{} does not fire on its example", rule.name)) {
            Check::Same { .. } => {}
            // These examples can return no row, which is their point.
            Check::Unchecked(why)
                if why.starts_with("no database") && rule.family() == crate::rules::RuleFamily::Simplify => {}
            Check::Unchecked(why) => panic!("{} is unchecked: {why}", rule.name),
            Check::Differs(_) => panic!("{} changes the rows of its example", rule.name),
        }
    }
}

#[test]
fn each_rule_has_a_whole_page() {
    for rule in crate::rules::all() {
        let page = rule.page();
        assert!([page.summary, page.sound_when, page.otherwise].iter().all(|part| part.len() > 20), "{}", rule.name);
    }
}
