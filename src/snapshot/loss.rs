//! What counts as a regression, and what is to blame for it.

use std::collections::BTreeSet;

use super::{Form, Snapshot, StoredQuery, StoredScan, is_correlated, is_cross_join, subquery_tests, tested_columns};
use crate::optimize::{Arrival, Trace, route, scan_sites};
use crate::plan::{Join, JoinSource, Plan, Scan, Side, shorten};
use crate::report::{Job, Report, column_wrapper};
use crate::rules::RuleFamily;
use crate::source::Span;

pub struct Loss {
    pub text: String,
    /// What now stands in the way.
    pub span: Span,
}

/// `queries` are those that `new` was made from.
pub fn losses(old: &Snapshot, new: &Snapshot, queries: &[(&Job, Report)]) -> Vec<Loss> {
    let mut found = Vec::new();
    for (at, old) in pair_up(&old.queries, &new.queries) {
        let (new, (job, report)) = (&new.queries[at], &queries[at]);
        if !old.is_of(job) {
            found.extend(lost_filters(old, new, report));
            found.extend(worse_joins(old, new, report));
        }
    }
    found
}

/// For each new query, the old one that it most likely is. Queries may have been added, removed and moved.
fn pair_up<'a>(old: &'a [StoredQuery], new: &[StoredQuery]) -> Vec<(usize, &'a StoredQuery)> {
    let tables = |query: &StoredQuery| query.scans.iter().map(|scan| scan.table.clone()).collect::<BTreeSet<_>>();
    let words = |query: &StoredQuery| query.plan.split_whitespace().map(str::to_owned).collect::<BTreeSet<_>>();
    let likeness =
        |a: &BTreeSet<String>, b: &BTreeSet<String>| 1000 * a.intersection(b).count() / a.union(b).count().max(1);
    let (mut old_left, mut new_left): (Vec<usize>, Vec<usize>) = ((0..old.len()).collect(), (0..new.len()).collect());
    new_left.retain(|&n| {
        old_left.iter().position(|&o| old[o].has_plan_of(&new[n])).map(|at| old_left.remove(at)).is_none()
    });
    let mut candidates = Vec::new();
    for &o in &old_left {
        for &n in &new_left {
            let score = [likeness(&tables(&old[o]), &tables(&new[n])), likeness(&words(&old[o]), &words(&new[n]))];
            if score[0] > 0 || old_left.len() == new_left.len() {
                candidates.push((std::cmp::Reverse(score[0] + score[1]), o.abs_diff(n), o, n));
            }
        }
    }
    candidates.sort_unstable();
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (_, _, o, n) in candidates {
        if pairs.iter().all(|&(taken_new, taken_old)| taken_new != n && taken_old != o) {
            pairs.push((n, o));
        }
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(n, o)| (n, &old[o])).collect()
}

fn lost_filters(old: &StoredQuery, new: &StoredQuery, report: &Report) -> Vec<Loss> {
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for scan in &old.scans {
        for (column, filter) in
            scan.filters.iter().chain(&scan.wrapped).filter(|(column, _)| seen.insert((&scan.table, *column)))
        {
            // One scan more or fewer is no loss: filtered ones must have given way to unfiltered ones.
            let has_fallen = |test: &dyn Fn(&StoredScan) -> bool| {
                let count = |query: &StoredQuery, wanted| {
                    query.scans.iter().filter(|own| own.table == scan.table && test(own) == wanted).count()
                };
                count(new, true) < count(old, true) && count(new, false) > count(old, false)
            };
            let is_gone = has_fallen(&|own| own.filters.contains_key(column) || own.wrapped.contains_key(column));
            if is_gone || has_fallen(&|own| own.filters.contains_key(column)) {
                let wrapper = if is_gone { None } else { wrapper(report, &scan.table, column) };
                let (cause, span) = wrapper.unwrap_or_else(|| blocker(report, &scan.table, column));
                let verb = if is_gone { "no longer reaches" } else { "can no longer prune" };
                found.push(Loss {
                    text: format!("{} {verb} the scan of {}. {cause}", shorten(filter, 72), scan.table),
                    span,
                });
            }
        }
    }
    found
}

fn wrapper(report: &Report, table: &str, column: &str) -> Option<(String, Span)> {
    report.trace.after.scans().filter(|scan| scan.table.name().is(table)).find_map(|scan| {
        let mut filters =
            scan.filters.iter().filter(|filter| tested_columns(scan, filter).iter().any(|own| own == column));
        let (filter, wrapper) = filters.find_map(|filter| Some((filter, column_wrapper(&filter.expr)?)))?;
        let span = filter.sources.first().map_or(report.span(), |id| &report.trace.query.conditions[id.0].span);
        Some((format!("The condition on {span}, {filter}, wraps {column} in {wrapper}."), span.clone()))
    })
}

/// What stops the condition that is most likely the lost one.
fn blocker(report: &Report, table: &str, column: &str) -> (String, Span) {
    let trace = &report.trace;
    let mut stopped = Vec::new();
    for site in scan_sites(&trace.after, &|scan| scan.table.name().is(table)) {
        let routes = trace.outcomes.iter().filter_map(|outcome| route(trace, &report.rule_set, outcome.id, &site));
        stopped.extend(
            routes
                .filter(|route| route.arrival == Arrival::Stopped && route.tests(site.scan(), column))
                .map(|route| route.blockers),
        );
    }
    // A copy that inference made has no route once the join that carried it has changed.
    let reads_column = |blocked: &&crate::optimize::Blocked| {
        blocked.is_move()
            && blocked.obstacle.condition.iter().flat_map(|own| own.columns().iter()).any(|own| own.name.is(column))
    };
    match stopped.iter().flatten().next().or(trace.blocked.iter().find(reads_column).map(|blocked| &blocked.obstacle)) {
        Some(obstacle) => {
            let written = obstacle
                .condition
                .iter()
                .flat_map(|own| &own.sources)
                .next()
                .map(|id| &trace.query.conditions[id.0].span);
            let span = obstacle.blocker.as_ref().or(written).unwrap_or(report.span());
            (format!("It is blocked on {span}: {}", obstacle.why), span.clone())
        }
        None => {
            let scan = trace.after.nodes().find(|node| node.as_scan().is_some_and(|scan| scan.table.name().is(table)));
            let span = scan.and_then(Plan::span).unwrap_or(report.span());
            (
                format!("No condition of the query now implies a filter on {table}.{column}, which is read on {span}."),
                span.clone(),
            )
        }
    }
}

fn worse_joins(old: &StoredQuery, new: &StoredQuery, report: &Report) -> Vec<Loss> {
    let after = &report.trace.after;
    let tests = subquery_tests(after);
    let with_form = |wanted: Form| tests.values().filter(|(form, _)| *form == wanted).map(|&(_, node)| node).collect();
    let mut found = Vec::new();

    let fewer_plain = old.semi_and_anti_joins.saturating_sub(new.semi_and_anti_joins);
    let more_null_aware = new.null_aware_joins.saturating_sub(old.null_aware_joins);
    for node in likeliest_new(with_form(Form::NullAware), fewer_plain.min(more_null_aware), old) {
        let (tables, test) = (inner(node).tables(), node.detail());
        let what = format!("The anti join with {tables} has turned null-aware, testing {}", shorten(&test, 72));
        found.push(loss_at(node, &what, report));
    }

    let joins = |query: &StoredQuery| query.semi_and_anti_joins + query.null_aware_joins;
    let fewer_joins = joins(old).saturating_sub(joins(new));
    let more_others = new.other_subqueries.saturating_sub(old.other_subqueries);
    for node in likeliest_new(with_form(Form::Other), fewer_joins.min(more_others), old) {
        let what = format!("The subquery on {} is no longer a semi or anti join", inner(node).tables());
        found.push(loss_at(node, &what, report));
    }

    let crossed = after.nodes().filter(|node| is_cross_join(node)).collect();
    for node in likeliest_new(crossed, new.cross_joins.saturating_sub(old.cross_joins), old) {
        let (left, right) = (node.input().tables(), inner(node).tables());
        found.push(loss_at(
            node,
            &format!("A new cross join pairs every row of {left} with every row of {right}"),
            report,
        ));
    }

    let correlated = after.nodes().filter(|node| is_correlated(node)).collect();
    for node in likeliest_new(correlated, new.correlated_subqueries.saturating_sub(old.correlated_subqueries), old) {
        let what = format!("A new correlated subquery reads {} again for each row", inner(node).tables());
        found.push(loss_at(node, &what, report));
    }
    found
}

/// An operator's subquery, or else a join's right side.
fn inner(node: &Plan) -> &Plan {
    node.subqueries().first().map_or_else(|| node.side(Side::Right), |subquery| &subquery.plan)
}

/// The snapshot holds only a count, so those that read a table which it lacks go first.
fn likeliest_new<'a>(mut nodes: Vec<&'a Plan>, count: usize, old: &StoredQuery) -> Vec<&'a Plan> {
    let was_read = |scan: &Scan| old.scans.iter().any(|stored| scan.table.name().is(&stored.table));
    nodes.sort_by_key(|node| inner(node).scans().all(was_read));
    nodes.truncate(count);
    nodes
}

fn loss_at(node: &Plan, what: &str, report: &Report) -> Loss {
    let span = node.subqueries().first().map(|subquery| &subquery.span).or(node.span()).unwrap_or(report.span());
    let text = match why_subquery_has_this_form(node, span, &report.trace) {
        Some(why) => format!("{what}, on {span}. {why}"),
        None => format!("{what}, on {span}."),
    };
    Loss { text, span: span.clone() }
}

/// The reason of the step that made this join, or of the rule that left this subquery alone.
fn why_subquery_has_this_form<'a>(node: &Plan, span: &Span, trace: &'a Trace) -> Option<&'a str> {
    if let Some(Join { source: source @ JoinSource::Subquery { .. }, .. }) = node.as_join() {
        let has_join = |plan: &Plan| plan.nodes().filter_map(Plan::as_join).any(|join| join.source == *source);
        if let Some(step) = trace.steps.iter().find(|step| has_join(&step.firing.plan)) {
            return Some(&step.firing.why);
        }
    }
    let declined = trace.blocked.iter().find(|blocked| {
        blocked.rule.family() == RuleFamily::Subquery
            && blocked.span(trace).is_some_and(|own| own.line() == span.line())
    });
    declined.map(|blocked| blocked.obstacle.why.as_str())
}
