//! The driver. It runs a profile's phases over a plan, one firing at a time, and keeps the trace.

mod blocked;
mod change;
mod ends_up;
mod exposure;
mod outcome;
mod route;
mod validate;

pub use blocked::Blocked;
pub use change::{Change, Located, Move, Spot, Vacancy};
pub use ends_up::subquery_number;
pub use exposure::{Exposure, Guard};
pub use outcome::{Outcome, Place};
pub use route::{Arrival, Route, ScanSite, route, scan_sites};

use std::cell::Cell;

use crate::engine::{Phase, RuleSet, Walk};
use crate::plan::{Path, Plan, Query, Written};
use crate::rules::{self, Above, Firing, Options, Rule, Site, Stage};

/// The phases end by design. This many steps for each operator can only mean a bug.
const STEPS_PER_OPERATOR: usize = 2_000;

pub struct Step {
    pub rule: &'static Rule,
    pub path: Path,
    /// The node at `path`, which the firing's plan replaces.
    pub before: Plan,
    pub firing: Firing,
}

impl Step {
    /// What the firing did to the node at `path`. It is worked out on request, since most runs never ask.
    pub fn change(&self) -> Change {
        Change::between(&self.before, &self.firing.plan, &self.firing.subjects)
    }
}

/// Why a trace ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Settled,
    /// At the step that the user asked for.
    Stopped,
    /// The rules did not settle, which is a bug.
    Runaway,
}

pub struct Trace {
    pub query: Query,
    pub steps: Vec<Step>,
    pub after: Plan,
    pub ending: Ending,
    pub blocked: Vec<Blocked>,
    /// One for each condition that the user wrote, in the order of the text.
    pub outcomes: Vec<Outcome>,
}

impl Trace {
    /// The whole plan after each step.
    pub fn plans(&self) -> impl Iterator<Item = Plan> {
        self.steps.iter().scan(self.query.plan.clone(), |plan, step| {
            *plan = plan.replaced(&step.path, &step.firing.plan);
            Some(plan.clone())
        })
    }

    /// The whole plan with a forbidden move made anyway.
    pub fn wrong_plan(&self, blocked: &Blocked) -> Option<Plan> {
        let wrong = blocked.obstacle.wrong.as_ref()?;
        Some(self.plan_at(blocked).replaced(&blocked.path, &wrong.plan()))
    }

    /// The whole plan in which the move was not made.
    pub fn plan_at(&self, blocked: &Blocked) -> Plan {
        match blocked.instead_of {
            None => self.after.clone(),
            Some(step) => self.plans().take(step).last().unwrap_or_else(|| self.query.plan.clone()),
        }
    }
}

pub fn optimize(query: Query, rule_set: &RuleSet, last_step: Option<usize>) -> Trace {
    let available: Vec<&Rule> = rules::all().filter(|rule| rule_set.runs(rule)).collect();
    optimize_with(query, rule_set, &available, last_step)
}

/// As `optimize`, with any list of rules.
pub fn optimize_with(query: Query, rule_set: &RuleSet, available: &[&'static Rule], last_step: Option<usize>) -> Trace {
    let profile = rule_set.profile();
    let cap = STEPS_PER_OPERATOR * (query.plan.size() + query.conditions.len());
    let mut driver = Driver {
        options: &profile.options,
        conditions: &query.conditions,
        rules: Vec::new(),
        walk: Walk::Down,
        pass: 0,
        path: Path::new(),
        steps: Vec::new(),
        limit: last_step.unwrap_or(cap).min(cap),
        cut_short: false,
    };
    let mut plan = query.plan.clone();
    for phase in profile.phases {
        plan = driver.run(phase, available, plan, &query);
    }
    let ending = match driver.cut_short {
        false => Ending::Settled,
        true if driver.limit < cap => Ending::Stopped,
        true => Ending::Runaway,
    };
    let steps = driver.steps;
    let mut trace = Trace { query, steps, after: plan, ending, blocked: Vec::new(), outcomes: Vec::new() };
    if cfg!(debug_assertions) {
        validate::trace(&trace);
    }
    trace.blocked = blocked::collect(&trace, rule_set);
    trace.outcomes = outcome::collect(&trace);
    trace
}

struct Driver<'a> {
    options: &'a Options,
    conditions: &'a [Written],
    rules: Vec<&'static Rule>,
    walk: Walk,
    pass: u32,
    path: Path,
    steps: Vec<Step>,
    limit: usize,
    /// A rule would have fired past the limit.
    cut_short: bool,
}

impl Driver<'_> {
    fn run(&mut self, phase: &Phase, available: &[&'static Rule], plan: Plan, query: &Query) -> Plan {
        thread_local!(static PASSES: Cell<u32> = const { Cell::new(0) });
        self.pass = PASSES.get().wrapping_add(1).max(1);
        PASSES.set(self.pass);
        self.walk = phase.walk;
        self.rules = available.iter().copied().filter(|rule| phase.stages.contains(&rule.stage)).collect();
        let above = Above::Result(&query.columns);
        match phase.walk {
            _ if self.rules.is_empty() => plan,
            Walk::RootOnly => self.fire(&plan, above, true).unwrap_or(plan),
            _ => self.visit(plan, above),
        }
    }

    /// Applies rules to a subtree until none fires. A subtree that this pass has settled is not entered again.
    fn visit(&mut self, mut node: Plan, above: Above) -> Plan {
        let mut may_infer = true;
        while node.settled_in().get() != self.pass && !self.cut_short {
            if self.walk != Walk::Up
                && let Some(next) = self.fire(&node, above, may_infer)
            {
                node = next;
                continue;
            }
            let rebuilt = self.visit_children(&node, &above);
            let worth_retrying = rebuilt.is_some() || self.walk == Walk::Up;
            node = rebuilt.unwrap_or(node);
            may_infer = self.walk != Walk::Sweep;
            let retried = if worth_retrying { self.fire(&node, above, may_infer) } else { None };
            match retried {
                Some(next) => node = next,
                None => node.settled_in().set(self.pass),
            }
        }
        node
    }

    fn visit_children(&mut self, node: &Plan, above: &Above) -> Option<Plan> {
        let mut changed: Option<Vec<Plan>> = None;
        for (index, child) in node.children().enumerate() {
            self.path.push(index as u32);
            let new = self.visit(child.clone(), above.child(node, index));
            self.path.pop();
            if !new.is(child) {
                changed.get_or_insert_with(|| node.children().cloned().collect())[index] = new;
            }
        }
        changed.map(|children| node.with_children(children))
    }

    fn fire(&mut self, node: &Plan, above: Above, may_infer: bool) -> Option<Plan> {
        let site = Site { node, above, options: self.options, conditions: self.conditions, declines: None };
        let mut usable =
            self.rules.iter().filter(|rule| may_infer || !matches!(rule.stage, Stage::Infer | Stage::Constants));
        let (rule, firing) = usable.find_map(|&rule| Some((rule, (rule.apply)(&site)?)))?;
        if self.steps.len() >= self.limit {
            self.cut_short = true;
            return None;
        }
        let plan = firing.plan.clone();
        self.steps.push(Step { rule, path: self.path.clone(), before: node.clone(), firing });
        Some(plan)
    }
}
