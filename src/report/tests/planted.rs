//! Unsound rules, which `--verify` must catch.

use std::cell::RefCell;

use super::job;
use crate::engine::RuleSet;
use crate::rules::{self, Firing, Rule, Site, Stage};
use crate::run::{Check, Deadline, Inserts, Setting, verify};

/// Makes the move that `rule` declines, or sets aside as wrong, for the reason `code`.
fn anyway(site: &Site, rule: &str, code: &str) -> Option<Firing> {
    let declines = RefCell::new(Vec::new());
    let firing = (rules::named(rule)?.apply)(&Site { declines: Some(&declines), ..*site });
    let mut obstacles = declines.take().into_iter().chain(firing.into_iter().flat_map(|firing| firing.alternatives));
    let wrong = obstacles.find(|obstacle| obstacle.code == code)?.wrong?.plan();
    Some(Firing::new(wrong, Vec::new(), String::new(), String::new()))
}

#[track_caller]
fn assert_caught(sql: &str, stage: Stage, apply: fn(&Site) -> Option<Firing>) {
    let (job, rule_set, planted) = (job(sql), RuleSet::default(), Rule::planted(stage, apply));
    let available: Vec<&Rule> = [planted].into_iter().chain(rules::all().filter(|rule| rule.by_default)).collect();
    let query = crate::bind::bind(&job.query, &job.catalog).expect("it binds").query;
    let trace = crate::optimize::optimize_with(query, &rule_set, &available, None);
    let deadline = Deadline::after(std::time::Duration::MAX);
    let setting = Setting { dialect: job.query.dialect, catalog: &job.catalog, inserts: &Inserts::default(), deadline };
    let checks = verify(&trace, &job.query, &setting).steps;

    let at = trace.steps.iter().position(|step| step.rule == planted).expect("the planted rule fires");
    assert!(checks[..at].iter().all(|check| matches!(check, Check::Same { .. })), "an earlier step is blamed");
    let Check::Differs(difference) = &checks[at] else { panic!("it is called {}", checks[at].name()) };
    assert_ne!(difference.expected.rows, difference.actual.rows);
    assert!(difference.tables.iter().map(|table| table.rows.len()).sum::<usize>() <= 3, "the rows are not shrunk");
}

#[test]
fn on_pushed_to_a_preserved_side() {
    let sql = "SELECT l.a, r.a FROM l LEFT JOIN r ON l.a = r.a AND l.b > 5";
    assert_caught(sql, Stage::Push, |site| anyway(site, "on-below-join", "preserved-side"));
}

#[test]
fn not_in_as_a_plain_anti_join() {
    let sql = "SELECT l.a FROM l WHERE l.a NOT IN (SELECT r.a FROM r)";
    assert_caught(sql, Stage::Unnest, |site| anyway(site, "not-in-to-anti-join", "plain-anti-join"));
}

#[test]
fn a_filter_below_limit() {
    let sql = "SELECT a FROM (SELECT a, b FROM l ORDER BY c LIMIT 1) first WHERE b = 3";
    assert_caught(sql, Stage::Push, |site| anyway(site, "filter-below-limit", "limit"));
}

#[test]
fn the_count_bug() {
    let sql = "SELECT l.a FROM l WHERE (SELECT count(*) FROM r WHERE r.a = l.a) < 2";
    assert_caught(sql, Stage::Decorrelate, |site| anyway(site, "decorrelate-aggregate", "count-bug"));
}

#[test]
fn a_left_join_narrowed_by_coalesce() {
    let sql = "SELECT l.a FROM l LEFT JOIN r ON l.a = r.a WHERE coalesce(r.b, 0) < 10";
    assert_caught(sql, Stage::Push, |site| anyway(site, "narrow-outer-join", "accepts-null"));
}
