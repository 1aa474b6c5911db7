//! `--compare`: where engines part ways on one query.

mod fate;

use rustc_hash::FxHashMap;

use fate::{ConditionFate, Fate, Landmark, SubqueryFates};

use super::Report;
use crate::optimize::{Blocked, Step, subquery_number};
use crate::plan::{ConditionId, Operator, Plan, Sharing, Subquery};
use crate::rules::{Effect, ObstacleKind, RuleFamily, Stage, capital};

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
    let steps: Vec<StepsBySubject> = reports.iter().map(StepsBySubject::new).collect();
    let accounts = |subject: Subject| -> Vec<Account> {
        reports.iter().zip(&steps).map(|(report, steps)| Account { report, steps: steps.about(subject) }).collect()
    };
    let mut rows = Vec::new();
    for (at, outcome) in first.outcomes.iter().enumerate() {
        let written = &first.query.conditions[outcome.id.0];
        let fates = reports.iter().map(|report| ConditionFate::new(&report.trace.outcomes[at])).collect();
        let groups = agreements(&accounts(Subject::Condition(outcome.id)), fates);
        rows.push(Fates { line: written.span.line(), subject: written.text.clone(), groups });
    }
    let mut subqueries: Vec<&Subquery> =
        first.query.plan.nodes().flat_map(Plan::subqueries).map(|subquery| &**subquery).collect();
    subqueries.sort_by_key(|subquery| subquery.number);
    subqueries.dedup_by_key(|subquery| subquery.number);
    let last_fates: Vec<SubqueryFates> = reports.iter().map(|report| SubqueryFates::new(&report.trace.after)).collect();
    for Subquery { number, span, .. } in subqueries {
        let fates = last_fates.iter().map(|fates| fates.of(*number)).collect();
        let groups = agreements(&accounts(Subject::Subquery(*number)), fates);
        rows.push(Fates { line: span.line(), subject: format!("subquery {number}"), groups });
    }
    rows.sort_by_key(|row| row.line);
    rows
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Condition(ConditionId),
    Subquery(usize),
}

/// The steps of one trace that act on each condition, or change the fate of each subquery.
struct StepsBySubject<'a>(FxHashMap<Subject, Vec<&'a Step>>);

impl<'a> StepsBySubject<'a> {
    fn new(report: &'a Report) -> Self {
        let mut steps: FxHashMap<Subject, Vec<&Step>> = FxHashMap::default();
        for step in &report.trace.steps {
            let mut add = |subject| {
                let own = steps.entry(subject).or_default();
                if !own.last().is_some_and(|last| std::ptr::eq(*last, step)) {
                    own.push(step);
                }
            };
            step.firing.subjects.iter().flat_map(|one| &one.sources).for_each(|&id| add(Subject::Condition(id)));
            if let Some(Effect::Narrowed { join, .. }) = &step.firing.effect
                && let Some(number) = subquery_number(join)
            {
                add(Subject::Subquery(number));
            }
            if step.rule.family() == RuleFamily::Subquery || step.rule.stage == Stage::Reshape {
                let [before, after] = SubqueryFates::of_what_differs(&step.before, &step.firing.plan);
                before.differences(&after).for_each(|number| add(Subject::Subquery(number)));
            }
        }
        Self(steps)
    }

    fn about(&self, subject: Subject) -> &[&'a Step] {
        self.0.get(&subject).map_or(&[], Vec::as_slice)
    }
}

/// One engine's report, and some of its steps.
#[derive(Clone, Copy)]
struct Account<'a> {
    report: &'a Report,
    steps: &'a [&'a Step],
}

/// Groups the engines by their fates, of which there is one for each.
fn agreements<F: Fate>(accounts: &[Account], fates: Vec<F>) -> Vec<Agreement> {
    let mut groups: Vec<(F, Agreement)> = Vec::new();
    for (&account, fate) in accounts.iter().zip(fates) {
        let name = account.report.rule_set.profile().name;
        if let Some((_, group)) = groups.iter_mut().find(|(known, _)| *known == fate) {
            group.engines.push(name);
            continue;
        }
        let cause = (!groups.is_empty()).then(|| cause(accounts[0], account, fate.stops_at_shared_cte()));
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
fn cause(first: Account, other: Account, stops_at_shared_cte: bool) -> String {
    let title = other.report.rule_set.profile().title;
    let shared_cte = other.report.trace.query.plan.nodes().find_map(|node| match node.operator() {
        Operator::With(with) if with.cte.sharing == Sharing::ReadTwice => {
            Some(format!("{} is read more than once, so {title} computes it once for all its readers.", with.cte.name))
        }
        _ => None,
    });
    let lacking_step = unmatched_step(first, other, Blame::Certain);
    if let Some(cause) = if stops_at_shared_cte { shared_cte.or(lacking_step) } else { lacking_step.or(shared_cte) } {
        return cause;
    }
    let elsewhere = || {
        let [first_steps, other_steps] = [first, other].map(|one| {
            one.report.trace.steps.iter().filter(|step| step.rule.stage != Stage::Prune).collect::<Vec<_>>()
        });
        let whole = [Account { steps: &first_steps, ..first }, Account { steps: &other_steps, ..other }];
        let cause = unmatched_step(whole[0], whole[1], Blame::Certain)?;
        Some(format!("Another part of the query is planned differently. {cause}"))
    };
    let cause = unmatched_step(first, other, Blame::Any).or_else(elsewhere);
    cause.unwrap_or_else(|| format!("{} takes the same steps in another order.", capital(title)))
}

fn unmatched_step(first: Account, other: Account, blame: Blame) -> Option<String> {
    let Account { report: first, steps: their_steps } = first;
    let Account { report: other, steps: own_steps } = other;
    let is_lacking_in = |report: &Report, step: &Step| {
        let left_out = |blocked: &Blocked| blocked.rule == step.rule && blocked.obstacle.kind == ObstacleKind::Engine;
        blame == Blame::Any || !report.rule_set.runs(step.rule) || report.trace.blocked.iter().any(left_out)
    };
    let profile = other.rule_set.profile();
    if let Some(extra) = unmatched(own_steps, their_steps).into_iter().find(|step| !first.rule_set.runs(step.rule)) {
        return Some(format!("{} applies {}. {}", capital(profile.title), extra.rule.name, extra.firing.why));
    }
    // A step that follows the narrowing of a join may be missing only because that is.
    let missing = unmatched(their_steps, own_steps);
    let causes = missing.split_inclusive(|step| step.firing.effect.is_some()).next().unwrap_or_default();
    if let Some(lacking) = causes.iter().find(|step| is_lacking_in(other, step)) {
        let theirs = capital(first.rule_set.profile().title);
        let why_not = other.rule_set.why_not(lacking.rule);
        return Some(format!("{why_not} {theirs} has this step: {} ({}).", lacking.firing.action, lacking.rule.name));
    }
    let extra = unmatched(own_steps, their_steps).into_iter().find(|step| is_lacking_in(first, step))?;
    Some(format!("{} applies {}. {}", capital(profile.title), extra.rule.name, extra.firing.why))
}

/// The steps that `others` has no match for: none by the same rule at the same operator, nor a spare one by that rule.
fn unmatched<'a>(steps: &[&'a Step], others: &[&Step]) -> Vec<&'a Step> {
    let place = |step: &Step| match &step.firing.effect {
        Some(Effect::Narrowed { join, .. }) => (step.rule.name, Landmark::of(join)),
        None => (step.rule.name, Landmark::of(step.before.below_filters())),
    };
    let mut by_place: FxHashMap<_, usize> = FxHashMap::default();
    others.iter().for_each(|step| *by_place.entry(place(step)).or_default() += 1);
    let mut found: Vec<&Step> =
        steps.iter().copied().filter(|step| !takes_one(by_place.get_mut(&place(step)))).collect();

    let mut by_rule: FxHashMap<&str, usize> = FxHashMap::default();
    by_place.iter().for_each(|((rule, _), spare)| *by_rule.entry(rule).or_default() += spare);
    found.retain(|step| !takes_one(by_rule.get_mut(step.rule.name)));
    found
}

fn takes_one(count: Option<&mut usize>) -> bool {
    let Some(count @ 1..) = count else { return false };
    *count -= 1;
    true
}
