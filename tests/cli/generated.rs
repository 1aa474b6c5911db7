//! `--verify` on generated queries. `EXPLAIN_QUERIES` and `EXPLAIN_SEED` make the run longer, or another one.
//! `EXPLAIN_KEEP` names a file to write the queries to instead, for trying them on another database.

pub mod writer;

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{ENGINES, explain, list, sql_files, text};

const BATCH: u64 = 25;

pub fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().expect("a number"))
}

/// Every rule has an example named after it.
fn rule_names() -> Vec<String> {
    let files = sql_files("queries/rules");
    files.iter().map(|file| file["queries/rules/".len()..file.len() - ".sql".len()].to_owned()).collect()
}

#[test]
fn every_step_returns_the_rows_of_the_query() {
    let (first, count) = (setting("EXPLAIN_SEED", 0), setting("EXPLAIN_QUERIES", 400));
    let (mut faults, mut fired, mut with_rows) = (Vec::new(), BTreeSet::new(), 0);
    let mut verdicts: BTreeMap<String, u64> = BTreeMap::new();
    if let Some(path) = std::env::var_os("EXPLAIN_KEEP") {
        let lines: Vec<String> = (first..first + count).map(writer::query).collect();
        return std::fs::write(path, format!("{}\n{};\n", writer::SCHEMA, lines.join(";\n"))).expect("it is written");
    }
    for start in (first..first + count).step_by(BATCH as usize) {
        // Half of the batches go to the default profile, and the rest to the others in turn.
        let turn = (start / BATCH) as usize;
        let engine = if turn.is_multiple_of(2) { "default" } else { ENGINES[1 + turn / 2 % 8] };
        let queries: Vec<String> = (start..start + BATCH).map(writer::query).collect();
        let script = format!("{}\n{};", writer::SCHEMA, queries.join(";\n"));
        let outcome = explain(script, &["--verify", "--format", "json", "--engine", engine]);
        faults.extend(
            (!outcome.err.is_empty()).then(|| format!("--engine {engine}, seeds from {start}: {}", outcome.err)),
        );
        for query in outcome.queries() {
            let steps = list(&query["steps"]);
            let checks = || std::iter::once(&query["before"]).chain(steps);
            if let Some(step) = checks().find(|step| step["check"] == "differs") {
                let sql = &queries[query["line"].as_u64().expect("a line") as usize - 2];
                faults.push(format!(
                    "--engine {engine}, {} differs: {sql}",
                    step["rule"].as_str().unwrap_or("the first plan")
                ));
            }
            with_rows += u64::from(checks().any(|step| step["check"] == "same"));
            for step in steps {
                fired.insert(text(&step["rule"]).to_owned());
                let verdict = step["unchecked_because"].as_str().unwrap_or(text(&step["check"]));
                *verdicts.entry(verdict.chars().take(48).collect()).or_default() += 1;
            }
        }
    }
    println!("{count} queries, {with_rows} compared on rows. Steps: {verdicts:#?}");
    let idle: Vec<String> = rule_names().into_iter().filter(|rule| !fired.contains(rule)).collect();
    if !idle.is_empty() {
        faults.push(format!("no query fired {idle:?}"));
    }
    faults.extend(verdicts.into_keys().filter(|verdict| verdict.starts_with("nothing supplies")));
    assert!(faults.is_empty(), "{} faults, with the schema {}\n{}", faults.len(), writer::SCHEMA, faults.join("\n"));
    assert!(with_rows * 10 > count * 6, "too few queries returned rows to show anything");
}
