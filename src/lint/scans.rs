//! Scans that read more than their table's layout would need.

use rustc_hash::FxHashSet;

use super::code::{Code, Selection};
use super::finding::Observation;
use crate::catalog::LayoutKind;
use crate::optimize::{Arrival, Outcome, ScanSite, route, scan_sites};
use crate::plan::{Column, Expr, MentionId, OpaqueForm, Operator, Plan, and_list, shorten};
use crate::planner::Job;
use crate::pruning::{Keys, wrapped_columns};
use crate::report::Report;
use crate::rules::{ObstacleKind, WarningCode};

pub fn wrapped(report: &Report, selection: &Selection) -> Vec<Observation> {
    let mut found = Vec::new();
    for (at, warning) in report.warnings.iter().enumerate() {
        if let (WarningCode::WrappedColumn(layout), Some(span)) = (warning.code, &warning.span)
            && (layout.is_some() || selection.all_columns)
        {
            let title = "Compare the bare column with a constant".to_owned();
            let observation = Observation::new(Code::WrappedColumn, span, warning.text.clone(), title);
            found.push(observation.fixed_by(report.fix_for_warning(at)));
        }
    }
    found
}

/// Filters that are held back from a scan, and partitioned scans that nothing even tries to bound.
pub fn unbounded(job: &Job, report: &Report, selection: &Selection) -> Vec<Observation> {
    let with_layout: FxHashSet<MentionId> =
        report.pruning.iter().filter_map(|(node, _)| node.as_scan()).map(|scan| scan.id).collect();
    let mut found = Vec::new();
    let mut told = FxHashSet::default();
    for site in scan_sites(&report.trace.after, &|scan| selection.all_columns || with_layout.contains(&scan.id)) {
        let keys = Keys::of(site.scan(), &job.catalog, job.query.dialect);
        let mut has_partition_filter = false;
        for outcome in report.trace.outcomes.iter().filter(|outcome| !outcome.blocked.is_empty()) {
            let Some((observation, layout)) = held_back(report, outcome, &site, &keys) else { continue };
            has_partition_filter |= layout == Some(LayoutKind::Partition);
            if (layout.is_some() || selection.all_columns) && told.insert(outcome.id) {
                found.push(observation);
            }
        }
        if !has_partition_filter && !is_meant_to_read_all(job) && !site.ancestors.iter().any(has_macro) {
            found.extend(unbounded_partition(job, report, &site, &keys));
        }
    }
    found
}

/// A view's readers may bound it. dbt bounds a microbatch itself, and builds a table from all of its input.
fn is_meant_to_read_all(job: &Job) -> bool {
    job.defines_view || job.materialized.as_deref().is_some_and(|how| how != "incremental")
}

/// A macro that we could not expand may hold the bound.
fn has_macro(node: &Plan) -> bool {
    matches!(node.operator(), Operator::Opaque(opaque) if matches!(opaque.form, OpaqueForm::Macro))
        || node.conjuncts().any(|conjunct| conjunct.expr.macro_part().is_some())
}

/// With the layout that the condition would have pruned on.
fn held_back(
    report: &Report,
    outcome: &Outcome,
    site: &ScanSite,
    keys: &Keys,
) -> Option<(Observation, Option<LayoutKind>)> {
    let trace = &report.trace;
    let scan = site.scan();
    let route = route(trace, &report.rule_set, outcome.id, site).filter(|route| route.arrival == Arrival::Stopped)?;
    // That we have no rule for a move says nothing of the query.
    let obstacle = route.blockers.iter().find(|obstacle| obstacle.kind != ObstacleKind::Unsupported)?;
    let condition = &obstacle.condition.as_ref()?.expr;
    let wanted = condition.bounds(&|operand| operand.as_column().is_some());
    // A test for NULL above an outer join looks for rows with no match.
    if condition.columns().len() != 1 || wanted.or_null && wanted.listed {
        return None;
    }
    let is_tested = |(at, _): &&(usize, Column)| route.tests(scan, &scan.table.columns[*at].name.key());
    let (_, column) = scan.columns.iter().find(is_tested)?;
    let bare = Expr::from(column);
    let layout = keys.pruned_by(&bare);
    let prunes =
        |operand: &Expr| *operand == bare || operand.columns().contains(column) && keys.pruned_by(operand).is_some();
    let present = scan.bounds(&prunes);
    let lacks_a_bound = wanted.below && !present.below || wanted.above && !present.above;
    if !lacks_a_bound {
        return None;
    }

    let written = &trace.query.conditions[outcome.id.0];
    let table = scan.table.name();
    let role = layout.map_or_else(String::new, |kind| format!(", whose {} column is {}", kind.name(), column.name));
    let place = obstacle.blocker.as_ref().map_or_else(String::new, |span| format!(", and stops at {span}"));
    let message = format!("{} does not reach the scan of {table}{role}{place}.", shorten(&written.text, 60));
    let title = format!(
        "Filter before that point, if the rows that you want allow it; --why {} gives the reason",
        written.span.line()
    );
    let fix = outcome.blocked.iter().find_map(|&at| report.fixes(at).first());
    Some((Observation::new(Code::FilterHeldBack, &written.span, message, title).fixed_by(fix), layout))
}

fn unbounded_partition(job: &Job, report: &Report, site: &ScanSite, keys: &Keys) -> Option<Observation> {
    let mut partitions = keys.bounds();
    partitions.retain(|key| key.kind == LayoutKind::Partition);
    if partitions.is_empty() || partitions.iter().any(|key| key.bounds.is_bounded()) {
        return None;
    }
    // A watermark such as `(SELECT max(day) FROM t)` has no bound to give, and reads little.
    let scan = site.scan();
    let is_partition =
        |(at, _): &(usize, Column)| partitions.iter().any(|key| key.column == scan.table.columns[*at].name);
    if !scan.columns.is_empty() && scan.columns.iter().all(is_partition) && site.ancestors.iter().any(is_aggregate) {
        return None;
    }
    let wrapped = wrapped_columns(&site.node, &job.catalog, job.query.dialect);
    if wrapped.iter().any(|own| own.layout == Some(LayoutKind::Partition)) {
        return None;
    }
    // A scan in a view is reported where this query reads the view.
    let upwards = std::iter::once(&site.node).chain(site.ancestors.iter().rev());
    let span = upwards.filter_map(|node| node.span()).find(|span| report.span().contains(span))?;
    let table = scan.table.name();
    let columns = and_list(partitions.iter().map(|key| &key.column));
    let message = format!("Every partition of {table} is read, since nothing bounds {columns}.");
    let title = format!("Add a condition that compares {} with a constant", partitions[0].column);
    Some(Observation::new(Code::UnboundedPartition, span, message, title))
}

fn is_aggregate(node: &Plan) -> bool {
    matches!(node.operator(), Operator::Aggregate(aggregate) if aggregate.keys.is_empty())
}
