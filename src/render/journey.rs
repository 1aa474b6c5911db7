//! Consecutive steps that carry the same conditions down, taken as one rewrite.

use rustc_hash::{FxHashMap, FxHashSet};

use super::diff::{Context, Rewrite};
use super::label::Labels;
use super::words::origin_remark;
use crate::draw::Diff;
use crate::optimize::{Change, Step};
use crate::plan::{ConditionId, Conjunct, Expr, OperatorId, Plan};
use crate::rules::Stage;

pub struct Journey<'a> {
    first: &'a Step,
    /// What stands in place of the first step's node by now.
    pub after: Plan,
    pub length: usize,
    /// The written conditions that may be carried: those that stood together at the start.
    carried: FxHashSet<ConditionId>,
    pub acted_on: FxHashSet<ConditionId>,
    subjects: Vec<Conjunct>,
    /// The step that brought each conjunct to a place, or with `None` that altered an operator.
    step_numbers: FxHashMap<(Station, Option<Expr>), usize>,
}

/// A place that stays the same while Filters are rebuilt.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Station {
    In(OperatorId),
    Above(OperatorId),
}

impl Station {
    fn of(holder: &Plan) -> Self {
        if holder.as_filter().is_some() { Self::Above(holder.below_filters().id()) } else { Self::In(holder.id()) }
    }
}

fn carries_conditions(step: &Step) -> bool {
    matches!(step.rule.stage, Stage::Push | Stage::Infer | Stage::Simplify)
}

impl<'a> Journey<'a> {
    /// The journey of two steps or more that starts with the first of `steps`, whose number and change are given.
    pub fn from_first(steps: &'a [Step], number: usize, change: &Change) -> Option<Self> {
        let first = &steps[0];
        let mut journey = Journey::new(first);
        if !journey.admits(first, change) {
            return None;
        }
        journey.add(first, change, number);
        for (step, number) in steps[1..].iter().zip(number + 1..) {
            if !step.path.starts_with(&first.path) || !carries_conditions(step) {
                break;
            }
            let change = step.change();
            if !journey.admits(step, &change) {
                break;
            }
            journey.add(step, &change, number);
        }
        (journey.length > 1).then_some(journey)
    }

    fn new(first: &'a Step) -> Self {
        let together = first.before.conjuncts().chain(&first.firing.subjects);
        Self {
            first,
            after: first.before.clone(),
            length: 0,
            carried: together.flat_map(|conjunct| conjunct.sources.iter().copied()).collect(),
            acted_on: FxHashSet::default(),
            subjects: Vec::new(),
            step_numbers: FxHashMap::default(),
        }
    }

    fn admits(&self, step: &Step, change: &Change) -> bool {
        let subjects = &step.firing.subjects;
        let is_carried = |subject: &Conjunct| subject.sources.iter().any(|id| self.carried.contains(id));
        carries_conditions(step)
            && change.keeps_shape
            && change.altered.iter().all(|altered| altered.after.node.as_join().is_some())
            && subjects.iter().any(is_carried)
    }

    fn add(&mut self, step: &Step, change: &Change, number: usize) {
        self.after = self.after.replaced(&step.path[self.first.path.len()..], &step.firing.plan);
        self.length += 1;
        // A condition that was waiting on the way goes on with the others.
        let sources = step.firing.subjects.iter().flat_map(|subject| subject.sources.iter().copied());
        self.acted_on.extend(sources.clone());
        self.carried.extend(sources);
        self.subjects.extend(step.firing.subjects.iter().cloned());
        for spot in change.arrivals() {
            self.step_numbers.insert((Station::of(&spot.holder.node), Some(spot.conjunct.expr.clone())), number);
        }
        for altered in &change.altered {
            self.step_numbers.insert((Station::of(&altered.after.node), None), number);
        }
    }

    pub fn diff(&self, labels: &Labels) -> Diff {
        let remark = |holder: &Plan, conjunct: Option<&Conjunct>| {
            let key = (Station::of(holder), conjunct.map(|conjunct| conjunct.expr.clone()));
            let step = self.step_numbers.get(&key).map(|number| format!("step {number}"));
            let origin = conjunct.map(origin_remark).filter(|origin| !origin.is_empty()).map(str::to_owned);
            origin.into_iter().chain(step).collect::<Vec<_>>().join(", ")
        };
        let before = &self.first.before;
        let change = Change::between(before, &self.after, &self.subjects);
        Rewrite { before, after: &self.after, change: &change, subjects: &self.subjects, remark: &remark }
            .draw(labels, Context::Folded)
    }
}
