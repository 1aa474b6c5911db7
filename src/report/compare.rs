//! `--compare`: where engines part ways on one query.

mod fate;

use fate::{ConditionFate, Fate, SubqueryFate};

use super::Report;
use crate::optimize::Step;
use crate::plan::{Plan, Subquery};
use crate::rules::{Rule, RuleFamily, Stage, capital};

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
    for Subquery { number, span, .. } in subqueries {
        let fate = |plan: &Plan| SubqueryFate::new(plan, *number);
        let fates = reports.iter().map(|report| fate(&report.trace.after)).collect();
        let is_about = |step: &Step| {
            let may_change_it = step.rule.family() == RuleFamily::Subquery || step.rule.stage == Stage::Reshape;
            may_change_it && fate(&step.before) != fate(&step.firing.plan)
        };
        let groups = agreements(reports, fates, is_about);
        rows.push(Fates { line: span.line(), subject: format!("subquery {number}"), groups });
    }
    rows.sort_by_key(|row| row.line);
    rows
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

/// Names the first rule that only one of the two applies.
fn cause(first: &Report, other: &Report, is_about: &impl Fn(&Step) -> bool) -> String {
    let rules_applied = |report: &Report| -> Vec<&'static Rule> {
        report.trace.steps.iter().filter(|step| is_about(step)).map(|step| step.rule).collect()
    };
    let their_rules = rules_applied(first);
    let own_rules = rules_applied(other);
    let extra = own_rules.iter().find(|rule| !their_rules.contains(rule));
    let lacking = their_rules.iter().find(|rule| !own_rules.contains(rule));
    // An extra rule that the first engine has too may be no more than a consequence of the one that is lacking.
    let is_the_cause =
        |rule: &&&'static Rule| !first.rule_set.runs(rule) || lacking.is_none_or(|lacking| lacking.stage == rule.stage);

    let theirs = first.rule_set.profile().title;
    let ours = capital(other.rule_set.profile().title);
    match (extra.filter(is_the_cause), lacking) {
        (Some(rule), _) => format!("{ours} applies {}.", described(rule)),
        (None, Some(rule)) if !other.rule_set.runs(rule) => format!("{ours} has nothing like {}.", described(rule)),
        (None, Some(rule)) => format!("Unlike {theirs}, it does not here apply {}.", described(rule)),
        (None, None) => format!(
            "{ours} applies the same rules to it as {theirs}, but in a plan that other steps have shaped differently."
        ),
    }
}

/// The rule's name, with the first sentence of its page as a clause.
fn described(rule: &Rule) -> String {
    let summary = rule.page().summary;
    let sentence = summary.split_once(". ").map_or(summary.trim_end_matches('.'), |(sentence, _)| sentence);
    format!("{}, which {}{}", rule.name, sentence[..1].to_lowercase(), &sentence[1..])
}
