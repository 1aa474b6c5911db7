//! Tests on generated queries. `EXPLAIN_QUERIES` and `EXPLAIN_SEED` make a run longer, or another one, and
//! `EXPLAIN_BINARY` names a faster build to run it with.

mod advice;
#[cfg(unix)]
mod postgres;
#[cfg(unix)]
mod referee;
#[cfg(unix)]
mod rows;
mod tables;
pub mod writer;

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::support::{ENGINES, explain, finish, list, sql_files, text};
use tables::Vocabulary;

const BATCH: u64 = 25;
/// Just under the share of unsound moves that have a counterexample. Raise it when that rises.
const LEAST_PERCENT_SHOWN: usize = 60;
/// The queries have no ASOF join, since neither SQLite nor PostgreSQL could run one.
const NOT_GENERATED: [&str; 1] = ["filter-below-asof-join"];

pub fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().expect("a number"))
}

/// Half of the batches go to the default profile, and the rest to the others in turn.
fn engine_for(start: u64) -> &'static str {
    let turn = (start / BATCH) as usize;
    if turn.is_multiple_of(2) { "default" } else { ENGINES[1 + turn / 2 % (ENGINES.len() - 1)] }
}

/// The JSON of each query, or the errors of the run that left it out. `setup` is one line.
fn explain_batch(setup: &str, queries: &[String], flags: &[&str]) -> Vec<Result<Value, String>> {
    explain_batch_as::<Value>(setup, queries, flags)
}

/// A query's JSON without its trees, which are slow to read and can be deeper than `serde_json` goes.
#[derive(Deserialize, Serialize)]
struct Outline {
    line: u64,
    before: OutlineStage,
    steps: Vec<OutlineStage>,
    after: OutlineStage,
}

#[derive(Deserialize, Serialize)]
struct OutlineStage {
    rule: Option<String>,
    sql: Option<String>,
    no_sql: Option<String>,
    check: Option<String>,
    unchecked_because: Option<String>,
}

/// With only the fields that `T` has.
fn explain_batch_as<T: DeserializeOwned + Serialize>(
    setup: &str,
    queries: &[String],
    flags: &[&str],
) -> Vec<Result<Value, String>> {
    #[derive(Deserialize)]
    struct Whole<T> {
        queries: Vec<T>,
    }
    let script = format!("{}\n{};", setup, queries.join(";\n"));
    let flags = [flags, &["--format", "json"]].concat();
    let outcome = match std::env::var_os("EXPLAIN_BINARY") {
        Some(binary) => finish(Command::new(binary).args(["--isolated", "-"]).args(flags), script.as_bytes()),
        None => explain(script, &flags),
    };
    let whole: Whole<T> = serde_json::from_str(&outcome.out).unwrap_or_else(|error| panic!("{error}: {}", outcome.err));
    let mut reports = vec![Err(outcome.err.clone()); queries.len()];
    for report in whole.queries {
        let report = serde_json::to_value(report).expect("it came from JSON");
        let line = report["line"].as_u64().expect("a line") as usize;
        reports[line - 2] = Ok(report);
    }
    reports
}

/// Every rule has an example named after it.
fn rule_names() -> Vec<String> {
    let files = sql_files("queries/rules");
    files.iter().map(|file| file["queries/rules/".len()..file.len() - ".sql".len()].to_owned()).collect()
}

fn batch(vocabulary: Vocabulary, start: u64) -> Vec<String> {
    (start..start + BATCH).map(|seed| writer::query_in(vocabulary, seed).sql).collect()
}

/// What `--verify` has said so far.
#[derive(Default)]
struct Verdicts {
    faults: Vec<String>,
    fired: BTreeSet<String>,
    compared_on_rows: u64,
    steps: BTreeMap<String, u64>,
}

impl Verdicts {
    fn verify(&mut self, vocabulary: Vocabulary, queries: &[String], profile: [&str; 2]) {
        let flags = ["--verify", "--time-limit", "600", profile[0], profile[1]];
        let reports = explain_batch_as::<Outline>(vocabulary.schema(), queries, &flags);
        let profile = profile.join(" ");
        for (sql, report) in queries.iter().zip(reports) {
            let report = match report {
                Ok(report) => report,
                Err(error) => {
                    self.faults.push(format!("{profile}: {sql}\n{error}"));
                    continue;
                }
            };
            let steps = list(&report["steps"]);
            let checks = || std::iter::once(&report["before"]).chain(steps);
            if let Some(step) = checks().find(|step| step["check"] == "differs") {
                let rule = step["rule"].as_str().unwrap_or("the first plan");
                self.faults.push(format!("{profile}, {rule} differs: {sql}"));
            }
            self.compared_on_rows += u64::from(checks().any(|step| step["check"] == "same"));
            for step in steps {
                self.fired.insert(text(&step["rule"]).to_owned());
                let verdict = step["unchecked_because"].as_str().unwrap_or(text(&step["check"]));
                if verdict.starts_with("nothing supplies") {
                    self.faults.push(format!("{profile}, {verdict}: {sql}"));
                }
                *self.steps.entry(verdict.chars().take(48).collect()).or_default() += 1;
            }
        }
    }

    fn idle_rules(&self) -> Vec<String> {
        rule_names()
            .into_iter()
            .filter(|rule| !self.fired.contains(rule) && !NOT_GENERATED.contains(&rule.as_str()))
            .collect()
    }

    /// Plans more queries, and verifies those that fire a rule which has not fired yet.
    fn seek_idle_rules(&mut self, seeds: std::ops::Range<u64>) {
        for start in seeds.step_by(BATCH as usize) {
            let idle = self.idle_rules();
            if idle.is_empty() {
                return;
            }
            let vocabulary = if (start / BATCH).is_multiple_of(3) { Vocabulary::Typed } else { Vocabulary::Integers };
            let queries = batch(vocabulary, start);
            let profile = match engine_for(start) {
                "default" => ["--enable", &idle[(start / BATCH / 2) as usize % idle.len()]],
                engine => ["--engine", engine],
            };
            let reports = explain_batch_as::<Outline>(vocabulary.schema(), &queries, &profile);
            let wakes = |report: &Value| {
                list(&report["steps"]).iter().any(|step| idle.iter().any(|rule| step["rule"] == **rule))
            };
            if let Some(at) = reports.iter().position(|report| report.as_ref().is_ok_and(wakes)) {
                self.verify(vocabulary, &queries[at..=at], profile);
            }
        }
    }
}

#[test]
fn every_step_returns_the_rows_of_the_query() {
    let first = setting("EXPLAIN_SEED", 0);
    let count = setting("EXPLAIN_QUERIES", 400);
    let mut verdicts = Verdicts::default();
    for start in (first..first + count).step_by(BATCH as usize) {
        verdicts.verify(Vocabulary::Integers, &batch(Vocabulary::Integers, start), ["--engine", engine_for(start)]);
    }
    println!("{count} queries, {} compared on rows. Steps: {:#?}", verdicts.compared_on_rows, verdicts.steps);
    assert!(verdicts.compared_on_rows * 10 > count * 6, "too few queries returned rows to show anything");
    verdicts.seek_idle_rules(first + count..first + count + 10_000);
    assert!(verdicts.faults.is_empty(), "with the schema {}\n{}", writer::SCHEMA, verdicts.faults.join("\n"));
    assert_eq!(verdicts.idle_rules(), [""; 0], "no generated query fired these rules");
}

/// A generated query is often empty whatever the rows, so not every true claim about its operators can be shown.
#[test]
fn most_moves_called_unsound_have_a_counterexample() {
    let first = setting("EXPLAIN_SEED", 0);
    let count = setting("EXPLAIN_QUERIES", 100);
    let unsound = |report: &Result<Value, String>| {
        let blocked = list(&report.as_ref().expect("it is explained")["blocked"]);
        blocked.iter().filter(|one| one["kind"] == "unsound").count()
    };
    let mut claims = 0;
    let mut shown = 0;
    for start in (first..first + count).step_by(BATCH as usize) {
        let queries = batch(Vocabulary::Integers, start);
        let plain = explain_batch(writer::SCHEMA, &queries, &[]);
        claims += plain.iter().map(unsound).sum::<usize>();
        let claiming: Vec<String> =
            queries.into_iter().zip(&plain).filter(|(_, report)| unsound(report) > 0).map(|(sql, _)| sql).collect();
        // With --counterexamples, a move is still called unsound only if it has one.
        for report in explain_batch(writer::SCHEMA, &claiming, &["--counterexamples", "--time-limit", "600"]) {
            shown += unsound(&report);
            let blocked = list(&report.as_ref().expect("it is explained")["blocked"]);
            assert!(blocked.iter().all(|one| one["kind"] != "unsound" || one["counterexample"].is_object()));
        }
    }
    println!("{shown} of {claims} claims have a counterexample");
    assert!(claims as u64 * 4 > count && shown * 100 >= claims * LEAST_PERCENT_SHOWN, "{shown} of {claims}");
}
