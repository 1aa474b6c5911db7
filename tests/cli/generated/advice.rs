//! Every fix that is offered for a generated query is applied, and must do what it says.

use serde_json::Value;

use super::tables::Vocabulary;
use super::{BATCH, batch, explain_batch, setting};
use crate::support::{list, text};

/// A note or a warning that has a fix, and the query with that fix made.
struct Offer {
    sql: String,
    edited: String,
    /// `blocked` or `warnings`.
    list: &'static str,
    entry: Value,
}

impl Offer {
    /// How many entries of a report make the same complaint.
    fn complaints_in(&self, report: &Value) -> usize {
        let is_same = |other: &&Value| match self.list {
            "blocked" => ["rule", "condition", "why"].iter().all(|key| other[key] == self.entry[key]),
            _ => other["code"] == self.entry["code"],
        };
        list(&report[self.list]).iter().filter(is_same).count()
    }
}

/// `start` is the offset of the query in its script.
fn offers(sql: &str, start: usize, report: &Value) -> Vec<Offer> {
    let mut offers = Vec::new();
    for name in ["blocked", "warnings"] {
        for entry in list(&report[name]).iter().filter(|entry| entry["fix"].is_object()) {
            let mut edited = sql.to_owned();
            for edit in list(&entry["fix"]["edits"]).iter().rev() {
                let offset = |key: &str| edit[key].as_u64().expect("an offset") as usize - start;
                edited.replace_range(offset("start")..offset("end"), text(&edit["text"]));
            }
            offers.push(Offer { sql: sql.into(), edited, list: name, entry: entry.clone() });
        }
    }
    offers
}

#[test]
fn every_fix_binds_helps_and_keeps_the_rows_that_it_says_it_keeps() {
    let first = setting("EXPLAIN_SEED", 0);
    let count = setting("EXPLAIN_QUERIES", 400);
    let mut faults = Vec::new();
    let mut applied = 0;
    let mut run_on_rows = 0;
    for seed in (first..first + count).step_by(BATCH as usize) {
        let vocabulary = if (seed / BATCH).is_multiple_of(2) { Vocabulary::Integers } else { Vocabulary::Typed };
        let schema = vocabulary.schema();
        let queries = batch(vocabulary, seed);
        let mut found = Vec::new();
        let mut start = schema.len() + "\n".len();
        for (sql, report) in queries.iter().zip(explain_batch(schema, &queries, &[])) {
            let report = report.expect("it is explained");
            found.extend(offers(sql, start, &report).into_iter().map(|offer| (offer.complaints_in(&report), offer)));
            start += sql.len() + ";\n".len();
        }
        let edited: Vec<String> = found.iter().map(|(_, offer)| offer.edited.clone()).collect();
        for ((complaints, offer), report) in found.iter().zip(explain_batch(schema, &edited, &[])) {
            applied += 1;
            let fault = match report {
                Err(error) => Some(format!("does not bind: {error}")),
                Ok(report) if offer.complaints_in(&report) >= *complaints => Some("does not help".into()),
                Ok(_) if offer.entry["fix"]["keeps_rows"] == true => {
                    run_on_rows += 1;
                    changed_rows(schema, offer)
                }
                Ok(_) => None,
            };
            faults.extend(fault.map(|fault| format!("{}\n{}\n{fault}", offer.sql, offer.edited)));
        }
    }
    println!("{applied} fixes applied, {run_on_rows} of which keep the rows");
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(applied * 20 > count && run_on_rows > 0, "too few fixes were offered to show anything");
}

fn changed_rows(schema: &str, offer: &Offer) -> Option<String> {
    let files = [("schema.sql", schema), ("written.sql", &offer.sql), ("edited.sql", &offer.edited)];
    let run =
        crate::support::Project::new(&files).run(&["diff", "written.sql", "edited.sql", "--schema", "schema.sql"]);
    // 3 means that the rows could not be compared.
    (!matches!(run.status, 0 | 3)).then(|| format!("changes the rows: {}{}", run.out, run.err))
}
