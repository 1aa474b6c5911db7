//! `--compare`: where engines part ways on one query.

use super::Report;
use crate::optimize::Step;
use crate::plan::{ConditionId, JoinSource, Plan, Subquery, and_list};
use crate::rules::Rule;

/// What becomes of one condition or subquery.
pub struct Fates {
    pub line: u32,
    pub subject: String,
    /// The first is that of the first engine.
    pub groups: Vec<Difference>,
}

/// Engines that agree.
pub struct Difference {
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
        let fate = |report: &Report| {
            // Step numbers differ even where engines agree, and a subquery's join has a row of its own.
            let text = &report.trace.outcomes[at].ends_up;
            let text = text
                .split_once(" after step ")
                .map_or(text.clone(), |(start, rest)| format!("{start}{}", rest.trim_start_matches(char::is_numeric)));
            ["inner", "left", "semi", "anti", "mark", "single"]
                .iter()
                .fold(text, |text, kind| text.replace(&format!("of the {kind} join for"), "of the join for"))
        };
        rows.push(Fates {
            line: written.span.line(),
            subject: written.text.clone(),
            groups: groups(reports, fate, |step| acts_on(step, outcome.id)),
        });
    }
    let mut subqueries: Vec<&Subquery> =
        first.query.plan.nodes().flat_map(Plan::subqueries).map(|subquery| &**subquery).collect();
    subqueries.sort_by_key(|subquery| subquery.number);
    subqueries.dedup_by_key(|subquery| subquery.number);
    for Subquery { number, span, .. } in subqueries {
        let touches = |step: &Step| step.rule.family() == "subquery" || step.rule.stage == crate::rules::Stage::Reshape;
        let is_about = |step: &Step| {
            touches(step) && subquery_fate(&step.before, *number) != subquery_fate(&step.firing.plan, *number)
        };
        let groups = groups(reports, |report| subquery_fate(&report.trace.after, *number), is_about);
        rows.push(Fates { line: span.line(), subject: format!("subquery {number}"), groups });
    }
    rows.sort_by_key(|row| row.line);
    rows
}

fn acts_on(step: &Step, id: ConditionId) -> bool {
    step.firing.subjects.iter().any(|subject| subject.sources.contains(&id))
}

fn subquery_fate(plan: &Plan, number: usize) -> String {
    let is_ours = |node: &&Plan| {
        node.as_join()
            .is_some_and(|join| matches!(join.source, JoinSource::Subquery { number: own, .. } if own == number))
    };
    let mut joins: Vec<_> = plan.nodes().filter(is_ours).map(Plan::title).collect();
    joins.dedup();
    match plan.nodes().flat_map(Plan::subqueries).any(|subquery| subquery.number == number) {
        true => "stays a subquery".into(),
        false if joins.is_empty() => "no join of its own is left".into(),
        false => and_list(joins),
    }
}

fn groups(reports: &[Report], fate: impl Fn(&Report) -> String, is_about: impl Fn(&Step) -> bool) -> Vec<Difference> {
    let rules = |report: &Report| {
        let mut rules: Vec<&'static Rule> = Vec::new();
        report
            .trace
            .steps
            .iter()
            .filter(|step| is_about(step))
            .for_each(|step| rules.extend(Some(step.rule).filter(|rule| !rules.contains(rule))));
        rules
    };
    let mut groups: Vec<Difference> = Vec::new();
    for report in reports {
        let (fate, name) = (fate(report), report.rule_set.profile().name);
        match groups.iter_mut().find(|group| group.fate == fate) {
            Some(group) => group.engines.push(name),
            None => {
                let cause =
                    (!groups.is_empty()).then(|| cause(&reports[0], &rules(&reports[0]), report, &rules(report)));
                groups.push(Difference { engines: vec![name], fate, cause });
            }
        }
    }
    groups
}

/// Names the first rule that only one of the two applies.
fn cause(first: &Report, their_rules: &[&'static Rule], other: &Report, own_rules: &[&'static Rule]) -> String {
    let (theirs, ours) = (first.rule_set.profile().title, crate::rules::capital(other.rule_set.profile().title));
    let described = |rule: &Rule| {
        let summary = rule.page().summary;
        let sentence = summary.split_once(". ").map_or(summary.trim_end_matches('.'), |(sentence, _)| sentence);
        format!("{}, which {}{}", rule.name, sentence[..1].to_lowercase(), &sentence[1..])
    };
    let extra = own_rules.iter().find(|rule| !their_rules.contains(rule));
    let lacking = their_rules.iter().find(|rule| !own_rules.contains(rule));
    match (
        extra.filter(|rule| !first.rule_set.runs(rule) || lacking.is_none_or(|lacking| lacking.stage == rule.stage)),
        lacking,
    ) {
        (Some(rule), _) => format!("{ours} applies {}.", described(rule)),
        (None, Some(rule)) if !other.rule_set.runs(rule) => format!("{ours} has nothing like {}.", described(rule)),
        (None, Some(rule)) => format!("Unlike {theirs}, it does not here apply {}.", described(rule)),
        (None, None) => format!(
            "{ours} applies the same rules to it as {theirs}, but in a plan that other steps have shaped differently."
        ),
    }
}
