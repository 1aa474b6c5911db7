//! `--compare`: where engines part ways on one query.

mod fate;

use rustc_hash::FxHashSet;

use fate::{ConditionFate, Fate, SubqueryFates};

use super::Report;
use crate::optimize::{Blocked, Step};
use crate::plan::{Operator, Plan, Sharing, Subquery};
use crate::rules::{ObstacleKind, Rule, RuleFamily, Stage, capital};

/// What becomes of one condition or subquery.
pub struct Fates {
    pub line: u32,
    pub subject: String,
    /// The first is that of the first engine.
    pub groups: Vec<Agreement>,
}

/// Engines that agree.
pub struct Agreement {
    pub engines: Vec<&'static str>,
    pub fate: String,
    /// How they differ from the first group.
    pub cause: Option<String>,
}

/// The reports are of one query, under one engine each.
pub fn compare(reports: &[Report]) -> Vec<Fates> {
    let first = &reports[0].trace;
    let mut rows = Vec::new();
    for (at, outcome) in first.outcomes.iter().enumerate() {
        let written = &first.query.conditions[outcome.id.0];
        let fates = reports.iter().map(|report| ConditionFate::new(&report.trace.outcomes[at])).collect();
        let is_about = |step: &Step| step.firing.subjects.iter().any(|subject| subject.sources.contains(&outcome.id));
        let groups = agreements(reports, fates, is_about);
        rows.push(Fates { line: written.span.line(), subject: written.text.clone(), groups });
    }
    let mut subqueries: Vec<&Subquery> =
        first.query.plan.nodes().flat_map(Plan::subqueries).map(|subquery| &**subquery).collect();
    subqueries.sort_by_key(|subquery| subquery.number);
    subqueries.dedup_by_key(|subquery| subquery.number);
    let changes = subquery_changes(reports);
    let last_fates: Vec<SubqueryFates> = reports.iter().map(|report| SubqueryFates::new(&report.trace.after)).collect();
    for Subquery { number, span, .. } in subqueries {
        let fates = last_fates.iter().map(|fates| fates.of(*number)).collect();
        let is_about = |step: &Step| changes.contains(&(step.firing.plan.address(), *number));
        let groups = agreements(reports, fates, is_about);
        rows.push(Fates { line: span.line(), subject: format!("subquery {number}"), groups });
    }
    rows.sort_by_key(|row| row.line);
    rows
}

/// Each subquery whose fate a step changes, after the address of the plan that the step makes.
fn subquery_changes(reports: &[Report]) -> FxHashSet<(usize, usize)> {
    let mut changes = FxHashSet::default();
    for step in reports.iter().flat_map(|report| &report.trace.steps) {
        if step.rule.family() == RuleFamily::Subquery || step.rule.stage == Stage::Reshape {
            let [before, after] = [&step.before, &step.firing.plan].map(SubqueryFates::new);
            changes.extend(before.differences(&after).map(|number| (step.firing.plan.address(), number)));
        }
    }
    changes
}

/// Groups the reports by their fates, of which there is one for each.
fn agreements<F: Fate>(reports: &[Report], fates: Vec<F>, is_about: impl Fn(&Step) -> bool) -> Vec<Agreement> {
    let mut groups: Vec<(F, Agreement)> = Vec::new();
    for (report, fate) in reports.iter().zip(fates) {
        let name = report.rule_set.profile().name;
        if let Some((_, group)) = groups.iter_mut().find(|(known, _)| *known == fate) {
            group.engines.push(name);
            continue;
        }
        let cause = (!groups.is_empty()).then(|| cause(&reports[0], report, &is_about));
        let group = Agreement { engines: vec![name], fate: fate.words(), cause };
        groups.push((fate, group));
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// How sure it is that a step which only one engine takes is a cause, and not a consequence.
#[derive(Clone, Copy, PartialEq)]
enum Blame {
    /// The other engine lacks the rule, or was seen to leave it out.
    Certain,
    Any,
}

/// The first step on the subject that only one of the two takes, or else the first such step anywhere.
fn cause(first: &Report, other: &Report, is_about: &impl Fn(&Step) -> bool) -> String {
    if let Some(cause) = unmatched_step(first, other, is_about, Blame::Certain) {
        return cause;
    }
    let shared_cte = other.trace.query.plan.nodes().find_map(|node| match node.operator() {
        Operator::With(with) if with.cte.sharing == Sharing::ReadTwice => Some(&with.cte.name),
        _ => None,
    });
    let title = other.rule_set.profile().title;
    if let Some(name) = shared_cte {
        return format!("{name} is read more than once, so {title} computes it once for all its readers.");
    }
    let elsewhere = || {
        let cause = unmatched_step(first, other, &|step| step.rule.stage != Stage::Prune, Blame::Certain)?;
        Some(format!("Another part of the query is planned differently. {cause}"))
    };
    let cause = unmatched_step(first, other, is_about, Blame::Any).or_else(elsewhere);
    cause.unwrap_or_else(|| format!("{} takes the same steps in another order.", capital(title)))
}

fn unmatched_step(first: &Report, other: &Report, is_about: &impl Fn(&Step) -> bool, blame: Blame) -> Option<String> {
    let their_steps: Vec<&Step> = first.trace.steps.iter().filter(|step| is_about(step)).collect();
    let own_steps: Vec<&Step> = other.trace.steps.iter().filter(|step| is_about(step)).collect();
    let is_lacking_in = |report: &Report, step: &Step| {
        let left_out = |blocked: &Blocked| blocked.rule == step.rule && blocked.obstacle.kind == ObstacleKind::Engine;
        blame == Blame::Any || !report.rule_set.runs(step.rule) || report.trace.blocked.iter().any(left_out)
    };
    let profile = other.rule_set.profile();
    if let Some(extra) = unmatched(&own_steps, &their_steps).into_iter().find(|step| !first.rule_set.runs(step.rule)) {
        return Some(format!("{} applies {}. {}", capital(profile.title), extra.rule.name, extra.firing.why));
    }
    if let Some(lacking) = unmatched(&their_steps, &own_steps).into_iter().find(|step| is_lacking_in(other, step)) {
        let theirs = capital(first.rule_set.profile().title);
        let why_not = other.rule_set.why_not(lacking.rule);
        return Some(format!("{why_not} {theirs} has this step: {} ({}).", lacking.firing.action, lacking.rule.name));
    }
    let extra = unmatched(&own_steps, &their_steps).into_iter().find(|step| is_lacking_in(first, step))?;
    Some(format!("{} applies {}. {}", capital(profile.title), extra.rule.name, extra.firing.why))
}

/// The steps whose rule has fired more often by then than it does in all of `others`.
fn unmatched<'a>(steps: &[&'a Step], others: &[&Step]) -> Vec<&'a Step> {
    let mut unused: Vec<&Rule> = others.iter().map(|step| step.rule).collect();
    let mut found = Vec::new();
    for &step in steps {
        match unused.iter().position(|rule| *rule == step.rule) {
            Some(at) => {
                unused.swap_remove(at);
            }
            None => found.push(step),
        }
    }
    found
}
