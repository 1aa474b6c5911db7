//! The moves that were not made, collected in one pass over the final plan.

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::{Ending, Trace};
use crate::engine::{Engine, RuleSet};
use crate::plan::{ConditionId, Operator, Path, Plan, Written};
use crate::rules::{
    self, Above, Effect, Firing, Obstacle, ObstacleKind, Options, Rule, RuleFamily, Site, Stage, Topic,
};
use crate::source::Span;

pub struct Blocked {
    pub rule: &'static Rule,
    pub obstacle: Obstacle,
    pub path: Path,
    /// The index of the step that this is a wrong alternative to. Otherwise it is about the final plan.
    pub instead_of: Option<usize>,
}

impl Blocked {
    /// The written conditions that it is about.
    pub fn sources(&self) -> &[ConditionId] {
        self.obstacle.condition.as_ref().map_or(&[], |condition| &condition.sources)
    }

    /// The condition, join or subquery that it is about.
    pub fn subject(&self) -> Cow<'_, str> {
        match (&self.obstacle.condition, &self.obstacle.topic) {
            (Some(condition), _) => condition.expr.text().into(),
            (None, Some(topic)) => topic.to_string().into(),
            (None, None) => "".into(),
        }
    }

    /// Where the subject is written.
    pub fn span<'a>(&'a self, trace: &'a Trace) -> Option<&'a Span> {
        let written = self.sources().first().map(|id| &trace.query.conditions[id.0].span);
        written.or(self.obstacle.blocker.as_ref())
    }

    /// Whether there is a move to speak of.
    pub fn is_move(&self) -> bool {
        self.obstacle.kind != ObstacleKind::Inherent
    }
}

pub fn collect(trace: &Trace, rule_set: &RuleSet) -> Vec<Blocked> {
    let mut found = Vec::new();
    if trace.ending == Ending::Settled {
        Inspector::new(trace, rule_set).walk(
            &trace.after,
            Above::Result(&trace.query.columns),
            &mut Path::new(),
            &mut found,
        );
    }
    for (index, step) in trace.steps.iter().enumerate() {
        found.extend(step.firing.alternatives.iter().map(|obstacle| Blocked {
            rule: step.rule,
            obstacle: obstacle.clone(),
            path: step.path.clone(),
            instead_of: Some(index),
        }));
    }
    // Copies of a CTE, and rules that share a test, give the same reason again.
    let mut seen = FxHashSet::default();
    found.retain(|one| seen.insert((one.subject().into_owned(), one.sources().to_vec(), one.obstacle.why.clone())));
    found.sort_by_key(|one| one.span(trace).map(|span| (span.line(), span.range().start)));
    found
}

/// Asks every rule why it does not fire at a node.
pub(super) struct Inspector<'a> {
    rule_set: &'a RuleSet,
    conditions: &'a [Written],
    /// Each with whether the rule set runs it.
    rules: Vec<(&'static Rule, bool)>,
}

impl<'a> Inspector<'a> {
    pub fn new(trace: &'a Trace, rule_set: &'a RuleSet) -> Self {
        let rules = rules::all().map(|rule| (rule, rule_set.runs(rule)));
        Self {
            rule_set,
            conditions: &trace.query.conditions,
            rules: rules.filter(|(rule, runs)| (*runs || rule.by_default) && rule.stage != Stage::Prune).collect(),
        }
    }

    fn walk(&self, node: &Plan, above: Above, path: &mut Path, found: &mut Vec<Blocked>) {
        let obstacles = self.obstacles(node, above).into_iter();
        found.extend(obstacles.map(|(rule, obstacle)| Blocked {
            rule,
            obstacle,
            path: path.clone(),
            instead_of: None,
        }));
        for (index, child) in node.children().enumerate() {
            path.push(index as u32);
            self.walk(child, above.child(node, index), path, found);
            path.pop();
        }
    }

    pub fn obstacles(&self, node: &Plan, above: Above) -> Vec<(&'static Rule, Obstacle)> {
        let mut found = Vec::new();
        let declines = RefCell::new(Vec::new());
        // The default options go furthest, so what they decline no profile does.
        let options = Options { hive_terms: self.rule_set.profile().options.hive_terms, ..Options::DEFAULT };
        let site = Site { node, above, options: &options, conditions: self.conditions, declines: Some(&declines) };
        let mut subquery_was_named = false;
        for &(rule, runs) in &self.rules {
            let firing = (rule.apply)(&site);
            if !declines.borrow().is_empty() {
                found.extend(declines.take().into_iter().map(|obstacle| (rule, unless_redundant(node, obstacle))));
            }
            let Some(firing) = &firing else { continue };
            // A rule that the default profile ran has had its chance.
            let has_had_its_chance = runs && self.rule_set.engine == Engine::Default;
            // Several rules could take one subquery. The first is the one that the default profile uses.
            let is_second_choice = rule.stage == Stage::Unnest && subquery_was_named;
            if rule.by_default && !has_had_its_chance && !is_second_choice {
                subquery_was_named |= rule.stage == Stage::Unnest;
                found.extend(self.left_out(rule, node, firing).into_iter().map(|obstacle| (rule, obstacle)));
            }
        }
        found
    }

    /// A sound move that the profile does not make.
    fn left_out(&self, rule: &'static Rule, node: &Plan, firing: &Firing) -> Vec<Obstacle> {
        let cause = self.rule_set.why_not(rule);
        let mut obstacle =
            Obstacle::new(ObstacleKind::Engine, "left-out", format!("{cause} It would be sound. {}", firing.why));
        obstacle.verdict = match (rule.family(), &firing.effect) {
            (RuleFamily::Pushdown, _) => "Not pushed",
            (RuleFamily::Infer, _) => "Not copied",
            (_, Some(Effect::Narrowed { .. })) => "Join not narrowed",
            _ => "Not rewritten",
        };
        let blocker = if node.as_filter().is_some() { node.input() } else { node };
        match firing.subjects.as_slice() {
            [] => vec![obstacle.about(Topic::Operator(blocker.clone()), blocker.span())],
            subjects => {
                let of_subject =
                    |(at, subject)| obstacle.clone().stops(subject, blocker).remedy(firing.by_hand.get(at).cloned());
                subjects.iter().enumerate().map(of_subject).collect()
            }
        }
    }
}

/// No move of a condition can change the result if every row that it meets passes it.
fn unless_redundant(node: &Plan, obstacle: Obstacle) -> Obstacle {
    let Some(condition) = &obstacle.condition else { return obstacle };
    let [column] = &condition.columns()[..] else { return obstacle };
    let (source, blocker) = match node.operator() {
        Operator::Filter(_) => (node.input(), node.input()),
        Operator::Join(join) if join.on.iter().any(|on| on.expr == condition.expr) => {
            match node.side_read_by(&condition.expr) {
                Some(side) => (node.side(side), node),
                None => return obstacle,
            }
        }
        _ => return obstacle,
    };
    if obstacle.kind != ObstacleKind::Unsound
        || condition.expr.is_volatile()
        || !rules::removes_nothing(source, &condition.expr, &column.into())
    {
        return obstacle;
    }
    let why = "Every row that comes to it passes it already, so moving it would gain nothing.".into();
    Obstacle { is_redundant: true, ..Obstacle::inherent("redundant", why).stops(condition, blocker) }
}
