//! Runs the text of typed queries, and the SQL of each of their steps, on a real PostgreSQL.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::postgres::Postgres;
use super::tables::{TYPED_SCHEMA, Vocabulary};
use super::writer::{Written, query_in};
use super::{BATCH, Outline, engine_for, explain_batch, explain_batch_as, rows, setting};
use crate::support::{list, text};

const DATABASES: u64 = 6;
/// How often a query is run again to learn whether its own result is fixed.
const RESHUFFLES: u64 = 40;
const FEATURE_NOT_SUPPORTED: &str = "0A000";
const MORE_THAN_ONE_ROW: &str = "21000";

/// A query, and the SQL of each plan of its trace that is not that of the plan before.
struct Trial {
    seed: u64,
    written: Written,
    stages: Vec<Stage>,
}

struct Stage {
    rule: String,
    sql: String,
}

#[derive(Default)]
struct Record {
    counts: BTreeMap<&'static str, u64>,
    /// By the rule at fault.
    faults: BTreeMap<String, Vec<String>>,
}

impl Record {
    fn count(&mut self, what: &'static str) {
        *self.counts.entry(what).or_default() += 1;
    }

    fn fault(&mut self, rule: &str, account: String) {
        self.faults.entry(rule.to_owned()).or_default().push(account);
    }

    fn conclude(&mut self, count: u64) {
        println!("{count} queries: {:#?}", self.counts);
        for (rule, accounts) in &mut self.faults {
            accounts.sort_by_key(String::len);
            println!(
                "\n== {rule}: {} faults. The shortest:\n{}",
                accounts.len(),
                accounts[..accounts.len().min(3)].join("\n\n")
            );
        }
        assert!(self.faults.is_empty(), "PostgreSQL disagrees; generated/tables.rs has the schema");
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs; .ci/run runs it"]
fn postgres_returns_the_same_rows_for_every_step() {
    let first = setting("EXPLAIN_SEED", 0);
    let count = setting("EXPLAIN_QUERIES", 1_000);
    let mut server = Postgres::start();
    server.ask(&format!("{TYPED_SCHEMA}\n{}\nSELECT 1", include_str!("referee.sql")));
    let mut record = Record::default();
    for start in (first..first + count).step_by(BATCH as usize) {
        let vocabulary = if start / BATCH % 5 == 4 { Vocabulary::Undeclared } else { Vocabulary::Typed };
        let trials = trials(vocabulary, start, &mut record);
        judge_batch(&mut server, &trials, start, &mut record);
        // Deleted rows would slow every scan.
        server.ask("TRUNCATE shops, sales, visits, badges; SELECT 1");
    }
    record.conclude(count);
    assert!(record.counts["queries that returned rows"] * 10 > count * 5, "too few queries returned rows");
}

/// `--rows` must give what PostgreSQL does, or say that it cannot.
#[test]
#[ignore = "needs PostgreSQL's server programs; .ci/run runs it"]
fn rows_are_those_that_postgres_computes() {
    let first = setting("EXPLAIN_SEED", 0);
    let count = setting("EXPLAIN_QUERIES", 500);
    let mut server = Postgres::start();
    server.ask(&format!("{TYPED_SCHEMA}\n{}\nSELECT 1", include_str!("referee.sql")));
    let mut record = Record::default();
    for start in (first..first + count).step_by(BATCH as usize) {
        let script = rows::script(start / BATCH);
        let inserts = server.ask(&format!("{script} SELECT to_jsonb(inserts())"));
        let written: Vec<Written> = (start..start + BATCH).map(|seed| query_in(Vocabulary::Typed, seed)).collect();
        let queries: Vec<String> = written.iter().map(|query| query.sql.clone()).collect();
        let flags = ["--dialect", "postgres", "--rows", "--time-limit", "600"];
        let reports = explain_batch(&format!("{TYPED_SCHEMA} {}", text(&inserts)), &queries, &flags);
        let answer = results(
            &mut server,
            &queries.iter().map(String::as_str).collect::<Vec<_>>(),
            std::slice::from_ref(&script),
        );
        for (((seed, written), report), result) in (start..).zip(written).zip(reports).zip(list(&answer[0])) {
            let trial = Trial { seed, written: Written { is_ordered: false, ..written }, stages: Vec::new() };
            let (Some(expected), Ok(report)) = (rows_of(result, &trial), report) else { continue };
            let Some(shown) = report["result"].as_array() else {
                record.count("results that explain says it cannot compute");
                continue;
            };
            record.count("results compared");
            let expected: Vec<String> = expected.iter().map(|row| folded(row)).collect();
            let shown: Vec<String> = shown.iter().map(|row| folded(&as_postgres_writes(row))).collect();
            let is_right = report["after"]["plan"]["rows"] == expected.len()
                && shown.iter().all(|row| copies(&shown, row) <= copies(&expected, row));
            if !is_right && answers(&mut server, &trial, &script).windows(2).all(|pair| pair[0] == pair[1]) {
                record.fault(
                    "--rows",
                    format!("seed {seed}: {}\n  {}", difference(&expected, &shown), trial.written.sql),
                );
            }
        }
    }
    record.conclude(count);
    assert!(record.counts["results compared"] * 4 > count, "too few results were computed");
}

fn as_postgres_writes(row: &Value) -> String {
    let field = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    list(row).iter().map(field).collect::<Vec<_>>().join(",")
}

fn trials(vocabulary: Vocabulary, start: u64, record: &mut Record) -> Vec<Trial> {
    let written: Vec<Written> = (start..start + BATCH).map(|seed| query_in(vocabulary, seed)).collect();
    let queries: Vec<String> = written.iter().map(|query| query.sql.clone()).collect();
    let flags = ["--dialect", "postgres", "--output-dialect", "postgres", "--engine", engine_for(start)];
    let reports = explain_batch_as::<Outline>(vocabulary.schema(), &queries, &flags);
    let mut trials = Vec::new();
    for ((seed, written), report) in (start..).zip(written).zip(reports) {
        let mut stages: Vec<Stage> = Vec::new();
        match report {
            // It is a fault only if PostgreSQL takes the query.
            Err(error) => stages.push(Stage { rule: "reading the query".into(), sql: error }),
            Ok(report) => {
                for stage in std::iter::once(&report["before"]).chain(list(&report["steps"])).chain([&report["after"]])
                {
                    let rule = stage["rule"].as_str().unwrap_or("the first or last plan").to_owned();
                    match stage["sql"].as_str() {
                        Some(sql) if stages.last().is_some_and(|last| last.sql == sql) => {}
                        Some(sql) => stages.push(Stage { rule, sql: sql.to_owned() }),
                        // The JSON of a long trace has SQL only for its ends.
                        None if stage["no_sql"].is_null() => {}
                        None if vocabulary == Vocabulary::Undeclared => record.count("steps that ask for a schema"),
                        None => record.fault(&rule, format!("seed {seed}, {}: {}", stage["no_sql"], written.sql)),
                    }
                }
            }
        }
        trials.push(Trial { seed, written, stages });
    }
    trials
}

fn results(server: &mut Postgres, queries: &[&str], scripts: &[String]) -> Value {
    server.ask(&format!("SELECT results($json${}$json$, $json${}$json$)", json!(queries), json!(scripts)))
}

fn judge_batch(server: &mut Postgres, trials: &[Trial], start: u64, record: &mut Record) {
    let scripts: Vec<String> = (0..DATABASES).map(|at| rows::script(start + at)).collect();
    let mut queries = Vec::new();
    for trial in trials {
        queries.push(trial.written.sql.as_str());
        queries.extend(trial.stages.iter().map(|stage| stage.sql.as_str()));
    }
    let answer = results(server, &queries, &scripts);
    let mut at = 0;
    for trial in trials {
        let own = at..at + 1 + trial.stages.len();
        at = own.end;
        let runs: Vec<&[Value]> = list(&answer).iter().map(|of_script| &list(of_script)[own.clone()]).collect();
        if runs.iter().all(|run| !run[0].is_array()) {
            record.count("queries that PostgreSQL refuses");
            continue;
        }
        record.count("queries compared");
        *record.counts.entry("steps compared").or_default() += trial.stages.len() as u64;
        if runs.iter().any(|run| run[0].as_array().is_some_and(|rows| !rows.is_empty())) {
            record.count("queries that returned rows");
        }
        for (run, script) in runs.iter().zip(&scripts) {
            if let Some((stage, problem)) = first_fault(server, trial, run, script, record) {
                let Trial { seed, written, .. } = trial;
                let step = stage.sql.split_whitespace().collect::<Vec<_>>().join(" ");
                let engine = engine_for(start);
                record.fault(&stage.rule, format!("seed {seed}, {engine}: {problem}\n  {}\n  {step}", written.sql));
                break;
            }
        }
    }
}

/// `run` holds the query's result on one database, and then that of each stage.
fn first_fault<'a>(
    server: &mut Postgres,
    trial: &'a Trial,
    run: &[Value],
    script: &str,
    record: &mut Record,
) -> Option<(&'a Stage, String)> {
    let expected = rows_of(&run[0], trial)?;
    for (stage, result) in trial.stages.iter().zip(&run[1..]) {
        match rows_of(result, trial) {
            Some(actual) if actual == expected => {}
            Some(actual) if is_one_of_several_answers(server, trial, script, &actual) => {
                record.count("runs in which the query's own result is not fixed");
                return None;
            }
            Some(actual) if is_from_the_other_side_of_intersect(trial, &expected, &actual) => {
                record.count("runs in which the query's own result is not fixed");
                return None;
            }
            Some(_) if second_opinion(server, trial, stage, script).as_ref() == Some(&expected) => {
                record.count("runs of a step that PostgreSQL gets right only by another plan");
            }
            Some(actual) => return Some((stage, difference(&expected, &actual))),
            // Such as a full join with no equality.
            None if result["code"] == FEATURE_NOT_SUPPORTED => record.count("runs of a step that PostgreSQL lacks"),
            // Whether a row reaches a scalar subquery before a filter drops it is the planner's choice.
            None if result["code"] == MORE_THAN_ONE_ROW => record.count("runs of a step that met a second row"),
            None => return Some((stage, text(&result["message"]).to_owned())),
        }
    }
    None
}

/// The rows, sorted. Where the query fixes their order, an entry for each place comes too.
fn rows_of(result: &Value, trial: &Trial) -> Option<Vec<String>> {
    let mut rows: Vec<String> = result.as_array()?.iter().map(|row| text(row).to_owned()).collect();
    if trial.written.is_ordered {
        let places: Vec<String> =
            rows.iter().zip(1..).map(|(row, place)| format!("#{place} {}", folded(row))).collect();
        rows.extend(places);
    }
    rows.sort();
    Some(rows)
}

/// A row in a form that it shares with those that may tie with it.
fn folded(row: &str) -> String {
    let row = row.to_lowercase().replace(" 00:00:00", "").replace(['"', ' ', '(', ')'], "");
    let fields =
        row.split(',').map(|field| field.parse::<f64>().map_or(field.into(), |number| format!("{:.5e}", number + 0.0)));
    fields.collect::<Vec<_>>().join(",")
}

fn copies(rows: &[String], row: &String) -> usize {
    rows.iter().filter(|other| *other == row).count()
}

fn difference(expected: &[String], actual: &[String]) -> String {
    let surplus = |ours: &[String], theirs: &[String]| {
        ours.iter().find(|row| copies(ours, row) > copies(theirs, row)).map_or("nothing".into(), String::clone)
    };
    format!("it loses {} and gains {}", surplus(expected, actual), surplus(actual, expected))
}

/// DISTINCT, max() and LIMIT may keep either of `1.0` and `1.00`. So a result is allowed if the query's own text gives
/// several, none of its rows is new among them, and its length is within theirs.
fn is_one_of_several_answers(server: &mut Postgres, trial: &Trial, script: &str, actual: &[String]) -> bool {
    let answers = answers(server, trial, script);
    answers.iter().any(|answer| *answer != answers[0])
        && actual.iter().all(|row| answers.iter().any(|answer| answer.contains(row)))
        && answers.iter().any(|answer| answer.len() <= actual.len())
        && answers.iter().any(|answer| answer.len() >= actual.len())
}

/// INTERSECT takes each of its rows from the side that the planner thinks smaller, and `'b'` equals `'b  '` in CHAR.
fn is_from_the_other_side_of_intersect(trial: &Trial, expected: &[String], actual: &[String]) -> bool {
    let worths = |rows: &[String]| {
        let mut worths: Vec<String> = rows.iter().map(|row| folded(row)).collect();
        worths.sort();
        worths
    };
    trial.written.sql.contains(" INTERSECT ") && worths(expected) == worths(actual)
}

/// PostgreSQL 15 may run a semi join as DISTINCT and an inner join. Its DISTINCT ignores the collation of the
/// comparison, so rows come out twice. Without sorting and hash aggregation it does not try.
fn second_opinion(server: &mut Postgres, trial: &Trial, stage: &Stage, script: &str) -> Option<Vec<String>> {
    let script = format!("{script} SET LOCAL enable_hashagg = off; SET LOCAL enable_sort = off; DISCARD PLANS;");
    rows_of(&results(server, &[&stage.sql], &[script])[0][0], trial)
}

/// What the query's own text gives on one database, however that is stored and the query planned.
fn answers(server: &mut Postgres, trial: &Trial, script: &str) -> Vec<Vec<String>> {
    let reshuffles = (0..RESHUFFLES).map(|at| format!("CALL reshuffle({})", at as f64 / RESHUFFLES as f64));
    let scripts: Vec<String> = std::iter::once(script.to_owned()).chain(reshuffles).collect();
    let answer = results(server, &[&trial.written.sql], &scripts);
    list(&answer).iter().filter_map(|run| rows_of(&run[0], trial)).collect()
}
