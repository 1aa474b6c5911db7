//! Bounds and filters that a scan has lost.

use std::collections::{BTreeMap, BTreeSet};

use super::blame::{Lost, blocked};
use super::format::{StoredQuery, StoredScan, Version};
use super::hold::{Hold, either_end};
use super::loss::Loss;
use crate::catalog::LayoutKind;
use crate::plan::{Expr, Plan, shorten};
use crate::report::Report;

/// The scans of one table, before and after.
#[derive(Default)]
pub struct Scans<'a> {
    pub old: Vec<&'a StoredScan>,
    pub new: Vec<&'a StoredScan>,
    /// For each new one, its operator.
    pub nodes: Vec<&'a Plan>,
}

impl<'a> Scans<'a> {
    /// The condition that gave the hold. One scan more or fewer is no loss: those with it must have given way to
    /// those without.
    pub fn lost(&self, hold: Hold, column: &str) -> Option<&'a str> {
        let conditions = |scans: &[&'a StoredScan]| -> Vec<&'a str> {
            scans.iter().filter_map(|scan| hold.condition(scan, column)).collect()
        };
        let before = conditions(&self.old);
        let after = conditions(&self.new);
        if after.len() >= before.len() || self.new.len() - after.len() <= self.old.len() - before.len() {
            return None;
        }
        before.iter().find(|condition| !after.contains(condition)).or(before.first()).copied()
    }

    fn columns(&self) -> BTreeSet<&'a str> {
        let of = |scan: &&'a StoredScan| {
            scan.filters
                .keys()
                .chain(scan.wrapped.keys())
                .chain(scan.bounds.keys())
                .chain(scan.wrapped_bounds.keys())
                .chain(scan.in_subquery.keys())
        };
        self.old.iter().flat_map(of).map(String::as_str).collect()
    }

    pub fn has_more_unfiltered(&self) -> bool {
        let count = |scans: &[&StoredScan]| {
            scans.iter().filter(|scan| scan.filters.is_empty() && scan.wrapped.is_empty()).count()
        };
        count(&self.new) > count(&self.old)
    }
}

pub fn lost(version: Version, old: &StoredQuery, new: &StoredQuery, report: &Report) -> Vec<Loss> {
    let mut found = Vec::new();
    for ((table, _), scans) in scans_by_table(old, new, &report.trace.after) {
        let mut told = BTreeSet::new();
        for column in scans.columns() {
            let first_lost = Hold::tracked_by(version).iter().find_map(|&hold| Some((hold, scans.lost(hold, column)?)));
            if let Some((hold, condition)) = first_lost
                && told.insert(condition)
            {
                found.extend(Lost { report, table, column, hold, condition, scans: &scans }.judged(version));
            } else if scans.new.is_empty() {
                found.extend(behind_new_view(report, table, column, &scans));
            }
        }
        found.extend(new_unbounded_scan(report, table, &scans));
    }
    found
}

/// By name, and by schema too where both plans read the same several tables of that name.
fn scans_by_table<'a>(
    old: &'a StoredQuery,
    new: &'a StoredQuery,
    after: &'a Plan,
) -> BTreeMap<(&'a str, &'a str), Scans<'a>> {
    let schemas = |query: &'a StoredQuery| {
        let mut by_table: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for scan in &query.scans {
            by_table.entry(&scan.table).or_default().insert(&scan.schema);
        }
        by_table
    };
    let [old_schemas, new_schemas] = [old, new].map(schemas);
    let key = |scan: &'a StoredScan| {
        let table = scan.table.as_str();
        (table, if old_schemas.get(table) == new_schemas.get(table) { scan.schema.as_str() } else { "" })
    };
    let mut by_table: BTreeMap<(&str, &str), Scans> = BTreeMap::new();
    for scan in &old.scans {
        by_table.entry(key(scan)).or_default().old.push(scan);
    }
    for (scan, node) in new.scans.iter().zip(after.nodes().filter(|node| node.as_scan().is_some())) {
        let scans = by_table.entry(key(scan)).or_default();
        scans.new.push(scan);
        scans.nodes.push(node);
    }
    by_table
}

/// A stored table has become a view, in which the bound that it had is stopped.
fn behind_new_view(report: &Report, table: &str, column: &str, scans: &Scans) -> Option<Loss> {
    let trace = &report.trace;
    let condition = scans.old.iter().find_map(|scan| either_end(scan.bounds.get(column)?))?;
    let defines_it =
        |node: &Plan| node.boundary().and_then(|own| own.definition.as_ref()).is_some_and(|(_, name)| name.is(table));
    if !trace.query.plan.nodes().any(defines_it) {
        return None;
    }
    let is_key = |operand: &Expr| operand.as_column().is_some_and(|own| own.name.is(column));
    let is_the_bound = |outcome: &&crate::optimize::Outcome| {
        outcome.reaches().is_empty() && trace.query.conditions[outcome.id.0].expr.bounds(&is_key).is_bounded()
    };
    let outcome = trace.outcomes.iter().find(is_the_bound)?;
    let stop = outcome.blocked.iter().map(|&at| &trace.blocked[at]).find(|blocked| blocked.is_move())?;
    let what = format!(
        "{} bounded the scan of {table}, which is now read through, and it reaches no scan.",
        shorten(condition, 72)
    );
    Some(blocked(report, &stop.obstacle, &what))
}

/// A table whose every scan was bounded on its partition column is now read once more, with no such bound.
fn new_unbounded_scan(report: &Report, table: &str, scans: &Scans) -> Option<Loss> {
    let keys = report.pruning.iter().filter(|(node, _)| scans.nodes.iter().any(|own| own.is(node)));
    for (node, keys) in keys {
        for key in keys.iter().filter(|key| key.kind == LayoutKind::Partition && !key.bounds.is_bounded()) {
            let is_bounded = |scan: &&&StoredScan| scan.bounds.contains_key(&*key.column.key());
            let [before, after] = [&scans.old, &scans.new].map(|all| all.iter().filter(is_bounded).count());
            if before > 0 && before == scans.old.len() && after >= before {
                let span = node.span().unwrap_or(report.span());
                let text =
                    format!("A new scan of {table}, on {span}, has no bound on its partition column {}.", key.column);
                return Some(Loss::at(span, table, text).into_notice());
            }
        }
    }
    None
}
