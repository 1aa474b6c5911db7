//! Joins and subqueries that have taken a worse form.

use super::format::StoredQuery;
use super::forms::{Form, is_correlated, is_cross_join, is_with_constants, subquery_tests};
use super::loss::Loss;
use crate::optimize::Trace;
use crate::plan::{Join, JoinSource, Plan, Side, shorten};
use crate::report::Report;
use crate::rules::RuleFamily;
use crate::source::Span;

pub fn worse_joins(old: &StoredQuery, new: &StoredQuery, report: &Report) -> Vec<Loss> {
    let after = &report.trace.after;
    let tests = subquery_tests(after);
    let with_form = |wanted: Form| tests.values().filter(|(form, _)| *form == wanted).map(|&(_, node)| node).collect();
    let mut found = Vec::new();

    let fewer_plain = old.semi_and_anti_joins.saturating_sub(new.semi_and_anti_joins);
    let more_null_aware = new.null_aware_joins.saturating_sub(old.null_aware_joins);
    let mut null_aware: Vec<&Plan> = with_form(Form::NullAware);
    // A test of a table that was not read before is a new one, whatever other join has gone.
    null_aware.retain(|node| was_read(inner(node), old));
    for node in likeliest_new(null_aware, fewer_plain.min(more_null_aware), old) {
        let tables = inner(node).tables();
        let test = node.detail();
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

    let mut crossed: Vec<&Plan> = after.nodes().filter(|node| is_cross_join(node)).collect();
    // Where it cannot be told which one is new, the worse is blamed.
    crossed.sort_by_key(|node| is_with_constants(node));
    for node in likeliest_new(crossed, new.cross_joins.saturating_sub(old.cross_joins), old) {
        let left = node.input().tables();
        let right = inner(node).tables();
        let what = format!("A new cross join pairs every row of {left} with every row of {right}");
        let loss = loss_at(node, &what, report);
        found.push(if is_with_constants(node) { loss.into_notice() } else { loss });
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
    nodes.sort_by_key(|node| was_read(inner(node), old));
    nodes.truncate(count);
    nodes
}

/// Whether the old plan read all the tables of this one.
fn was_read(plan: &Plan, old: &StoredQuery) -> bool {
    plan.scans().all(|scan| old.scans.iter().any(|stored| scan.table.name().is(&stored.table)))
}

fn loss_at(node: &Plan, what: &str, report: &Report) -> Loss {
    let span = node.subqueries().first().map(|subquery| &subquery.span).or(node.span()).unwrap_or(report.span());
    let text = match why_subquery_has_this_form(node, span, &report.trace) {
        Some(why) => format!("{what}, on {span}. {why}"),
        None => format!("{what}, on {span}."),
    };
    Loss::at(span, what, text)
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
