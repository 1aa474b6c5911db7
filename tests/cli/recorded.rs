//! Each measured profile against plans that were recorded from its engine, in `tests/recorded/plans.txt`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{explain, json, list, operators, repository_file, run, text};

const MEASURED: [&str; 9] = ["presto", "trino", "hive", "spark", "flink", "calcite", "postgres", "mysql", "duckdb"];
const SCHEMA: &str = "CREATE TABLE l (a INT, b INT, c VARCHAR); CREATE TABLE r (d INT, e INT, f VARCHAR); \
    CREATE TABLE t (i INT, j INT, k VARCHAR);";

/// Shapes that not every engine accepts.
const UNRECORDED: &str = "SELECT l.a FROM l LEFT SEMI JOIN r ON l.a = r.d \
    WHERE l.b = 1 AND l.a IN (SELECT t.i FROM t) AND (l.c = 'x' OR EXISTS (SELECT 1 FROM t WHERE t.j = l.b))";

/// Each query that is recorded for the engine, with its facts.
fn recordings(engine: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let mut query = "";
    let file = repository_file("tests/recorded/plans.txt");
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        match line.strip_prefix("  ").and_then(|facts| facts.split_once(": ")) {
            Some((engines, facts)) if engines.split(' ').any(|name| name == engine) => {
                found.push((query.into(), facts.into()))
            }
            Some(_) => {}
            None => query = line,
        }
    }
    found
}

/// The kinds of the joins, and the columns that are tested in or just above a scan.
fn facts(query: &Value) -> String {
    let mut joins = Vec::new();
    let mut columns = BTreeSet::new();
    for node in operators(query) {
        if node["op"] == "join" {
            joins.push(if node["kind"] == "single" { "left" } else { text(&node["kind"]) });
        }
        let is_on_scan = node["op"] == "scan" || node["op"] == "filter" && node["inputs"][0]["op"] == "scan";
        if is_on_scan && let Some(conditions) = node.get("conditions") {
            let stated = list(conditions).iter().filter(|condition| condition["origin"] != "not-null");
            columns.extend(stated.flat_map(|condition| list(&condition["columns"])).map(text));
        }
    }
    joins.sort_unstable();
    format!("[{}] [{}]", joins.join(" "), Vec::from_iter(columns).join(" "))
}

fn planned(engine: &str, recordings: &[(String, String)]) -> Vec<Value> {
    let script: String = recordings.iter().map(|(query, _)| format!("{query};\n")).collect();
    let queries = explain(format!("{SCHEMA}\n{script}"), &["--engine", engine, "--format", "json"]).exits(0).queries();
    assert!(queries.len() == recordings.len() && queries.len() > 100, "{engine} has {} plans", queries.len());
    queries
}

fn uses(query: &Value, rule: &str) -> bool {
    list(&query["steps"]).iter().any(|step| step["rule"] == rule)
}

/// The rules that `explain rules` credits to the engine under a name of its own.
fn named_rules(engine: &str) -> Vec<String> {
    let manual = run(&["rules", "--format", "markdown"]).exits(0).out;
    let credits = |page: &&str| page.lines().any(|line| line.starts_with(&format!("- **{engine}**")));
    let title = |page: &str| page.lines().next().unwrap_or_default().replace('\\', "");
    manual.split("\n## ").skip(1).filter(credits).map(title).collect()
}

#[test]
fn each_profile_gives_the_recorded_plans_and_uses_each_rule_that_it_names() {
    let mut faults = Vec::new();
    for engine in MEASURED {
        let recordings = recordings(engine);
        let queries = planned(engine, &recordings);
        for ((sql, recorded), query) in recordings.iter().zip(&queries) {
            if facts(query) != *recorded {
                faults.push(format!("{engine} has {recorded}, and we have {}: {sql}", facts(query)));
            }
        }
        let named = named_rules(engine);
        assert!(named.len() > 10, "{engine} names only {named:?}");
        for rule in named.iter().filter(|rule| !queries.iter().any(|query| uses(query, rule))) {
            let example = repository_file(&format!("queries/rules/{rule}.sql"));
            if ![example.as_str(), UNRECORDED].iter().any(|sql| uses(&json(sql, &["--engine", engine]), rule)) {
                faults.push(format!("no plan of {engine} uses {rule}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
