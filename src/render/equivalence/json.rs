//! The JSON of `explain diff`. Its names are a promise, so it has types of its own.

use std::collections::BTreeMap;

use serde::Serialize;

use super::words::{Compared, change_sentence, left_out};
use crate::render::escape::escape_controls;
use crate::render::json::values;
use crate::report::{PlanChange, Verdict, Which};
use crate::run::Discrepancy;

#[derive(Serialize, Default)]
struct Comparison<'a> {
    a: &'a str,
    b: &'a str,
    verdict: &'static str,
    databases: usize,
    same_plan: bool,
    plan_changes: Vec<Change<'a>>,
    assumptions: &'a [String],
    stand_ins: &'a [String],
    parameters: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    databases_with_rows: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stopped_by_time_limit: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unchecked_because: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    bad_input: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexample: Option<Counterexample<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    possible_counterexample: Option<Counterexample<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<usize>,
}

#[derive(Serialize)]
struct Counterexample<'a> {
    tables: &'a str,
    inserts: &'a str,
    rows: Vec<Vec<serde_json::Value>>,
    other_rows: Vec<Vec<serde_json::Value>>,
}

#[derive(Serialize)]
struct Change<'a> {
    kind: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    only_in: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scan: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<&'a str>,
}

pub fn comparisons(reference: &str, others: &[Compared], groups: &[Vec<usize>]) -> String {
    let line = |(at, other): (usize, &Compared)| {
        let group = groups.iter().position(|group| group.contains(&at)).map(|place| place + 1);
        let text = serde_json::to_string(&Comparison { group, ..comparison(reference, other) });
        escape_controls(text.expect("it has only strings for keys"))
    };
    let lines: Vec<String> = others.iter().enumerate().map(line).collect();
    format!("{{\"version\": 1, \"comparisons\": [\n{}\n]}}\n", lines.join(",\n"))
}

fn comparison<'a>(reference: &'a str, other: &'a Compared) -> Comparison<'a> {
    let named = Comparison { a: reference, b: &other.name, verdict: "unchecked", ..Comparison::default() };
    let diff = match &other.diff {
        Ok(diff) => diff,
        Err(problem) => return Comparison { unchecked_because: Some(problem), bad_input: true, ..named },
    };
    let common = Comparison {
        verdict: diff.verdict.name(),
        databases: diff.databases,
        same_plan: diff.has_one_plan,
        plan_changes: diff.changes.iter().map(|own| change(own, [reference, &other.name])).collect(),
        assumptions: &diff.assumptions,
        stand_ins: &diff.stand_ins,
        parameters: diff.parameters.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        ..named
    };
    match &diff.verdict {
        Verdict::Same { with_rows, is_cut_short } => Comparison {
            databases_with_rows: Some(*with_rows),
            stopped_by_time_limit: *is_cut_short,
            left_out: left_out(diff, [reference, &other.name]),
            ..common
        },
        Verdict::Differs(found) => Comparison { counterexample: Some(counterexample(found)), ..common },
        Verdict::Unchecked(reason, found) => Comparison {
            unchecked_because: Some(reason),
            possible_counterexample: found.as_deref().map(counterexample),
            ..common
        },
    }
}

fn counterexample(found: &Discrepancy) -> Counterexample<'_> {
    Counterexample {
        tables: &found.creates,
        inserts: &found.inserts,
        rows: values(&found.expected),
        other_rows: values(&found.actual),
    }
}

fn change<'a>(change: &'a PlanChange, names: [&str; 2]) -> Change<'a> {
    let (kind, only_in, scan, condition) = match change {
        PlanChange::Scan { only_in, scan } => ("scan", Some(only_in), Some(scan), None),
        PlanChange::ScanFilter { only_in, scan, condition } => {
            ("scan-filter", Some(only_in), Some(scan), Some(condition))
        }
        PlanChange::JoinKind { .. } => ("join-kind", None, None, None),
        PlanChange::Join { only_in, .. } => ("join", Some(only_in), None, None),
        PlanChange::Condition { only_in, condition, .. } => ("condition", Some(only_in), None, Some(condition)),
        PlanChange::Operator { only_in, .. } => ("operator", Some(only_in), None, None),
        PlanChange::ColumnCount(_) | PlanChange::Column { .. } => ("columns", None, None, None),
    };
    Change {
        kind,
        text: change_sentence(change, names),
        only_in: only_in.map(|which| if *which == Which::First { "a" } else { "b" }),
        scan: scan.map(String::as_str),
        condition: condition.map(String::as_str),
    }
}
