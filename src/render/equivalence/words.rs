//! The sentences of `explain diff`, which every format shares.

use crate::plan::shorten;
use crate::render::evidence::copies_against;
use crate::render::words::counted;
use crate::report::{Diff, PlanChange, Which};
use crate::run::{Discrepancy, Rows};

/// One of the queries that are compared with the first, or why it could not be.
pub struct Compared {
    pub name: String,
    pub diff: Result<Diff, String>,
}

pub fn sentence(clause: &str) -> String {
    format!("{}.", crate::rules::capital(clause))
}

fn has_unmatched(rows: &Rows) -> bool {
    rows.unmatched.contains(&true)
}

/// What the second query does. Its name comes before this.
pub fn symptom(found: &Discrepancy, first: &str) -> String {
    let widths = [found.actual.columns.len(), found.expected.columns.len()];
    match (found.copies(), has_unmatched(&found.expected), has_unmatched(&found.actual)) {
        _ if widths[0] != widths[1] => format!("has {} against {}", counted(widths[0] as u64, "column"), widths[1]),
        (Some([theirs, ours]), ..) => format!("repeats a row differently, {}", copies_against(ours, theirs)),
        (_, true, true) => format!("returns other rows than {first}"),
        (_, true, false) => format!("lacks a row that {first} returns"),
        (_, false, true) => format!("returns a row that {first} does not"),
        (_, false, false) => "orders its rows differently".into(),
    }
}

/// The cases on which two queries that are called the same did not agree.
pub fn left_out(diff: &Diff, names: [&str; 2]) -> Vec<String> {
    let raised = names.iter().zip(&diff.left_out.errors).filter_map(|(name, error)| {
        Some(format!("Rows on which only {name} raised an error were left out: {}.", error.as_ref()?))
    });
    let mut sentences: Vec<String> = raised.collect();
    if diff.left_out.ties > 0 {
        sentences.push(format!(
            "Their results differed on {} where rows tie, as under a LIMIT whose order does not tell them apart. A \
             query may choose among those, so that is not counted.",
            counted(diff.left_out.ties as u64, "other database")
        ));
    }
    sentences
}

pub fn change_sentence(change: &PlanChange, names: [&str; 2]) -> String {
    let [first, second] = names;
    let only = |which: &Which| format!("Only {}", names[*which as usize]);
    match change {
        PlanChange::Scan { only_in, scan } => format!("{} has a scan of {scan}.", only(only_in)),
        PlanChange::ScanFilter { only_in, scan, condition } => {
            let verb = if *only_in == Which::Second { "gains" } else { "loses" };
            format!("In {second}, the scan of {scan} {verb} the filter {condition}.")
        }
        PlanChange::JoinKind { tables, kinds: [ours, theirs] } => {
            format!("The join of {tables} is {ours} in {first}, and {theirs} in {second}.")
        }
        PlanChange::Join { only_in, tables, kind } => format!("{} has the {kind} join of {tables}.", only(only_in)),
        PlanChange::Condition { only_in, condition, place } => format!("{} tests {condition} {place}.", only(only_in)),
        PlanChange::Operator { only_in, label } => format!("{} has: {}", only(only_in), shorten(label, 160)),
        PlanChange::ColumnCount([ours, theirs]) => {
            format!("The result has {} in {first}, and {theirs} in {second}.", counted(*ours as u64, "column"))
        }
        PlanChange::Column { number, values: [ours, theirs] } => {
            format!("Column {number} is {ours} in {first}, and {theirs} in {second}.")
        }
    }
}
