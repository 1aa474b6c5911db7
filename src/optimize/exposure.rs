//! Steps that let a cast or a division meet rows which something had removed before.

use rustc_hash::FxHashSet;

use super::{Step, Trace};
use crate::plan::{ConditionId, Conjunct, Expr, JoinKind, MentionId, Operator, Plan, SetKind, Side};

/// A condition that can raise an error, and now runs before something that shielded it.
pub struct Exposure {
    /// The index of the step that made it so.
    pub step: usize,
    pub condition: ConditionId,
    pub fallible: Expr,
    pub guard: Guard,
}

/// Something that removes rows.
#[derive(Clone)]
pub enum Guard {
    Condition(Conjunct),
    /// A join, INTERSECT or EXCEPT.
    Operator(Plan),
}

impl Guard {
    /// A step rebuilds operators and rewords conditions, so they are known by where they were written.
    fn is(&self, other: &Guard) -> bool {
        match (self, other) {
            (Self::Condition(ours), Self::Condition(theirs)) => {
                ours.expr == theirs.expr || ours.sources.iter().any(|id| theirs.sources.contains(id))
            }
            (Self::Operator(ours), Self::Operator(theirs)) => {
                ours.span().map(|span| span.range()) == theirs.span().map(|span| span.range())
            }
            _ => false,
        }
    }
}

impl Trace {
    /// The first for each condition.
    pub fn exposures(&self) -> Vec<Exposure> {
        let fallible = self.after.nodes().flat_map(Plan::conjuncts).filter(|one| one.expr.fallible_part().is_some());
        let mut unexposed: FxHashSet<ConditionId> = fallible.flat_map(|one| one.sources.iter().copied()).collect();
        let mut found = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            for &condition in step.firing.subjects.iter().flat_map(|subject| &subject.sources) {
                if unexposed.contains(&condition)
                    && let Some((fallible, guard)) = lost_guard(step, condition)
                {
                    unexposed.remove(&condition);
                    found.push(Exposure { step: index, condition, fallible, guard });
                }
            }
        }
        found
    }
}

fn lost_guard(step: &Step, id: ConditionId) -> Option<(Expr, Guard)> {
    let old_place = step.before.conjuncts().position(|conjunct| conjunct.sources.contains(&id))?;
    for node in step.firing.plan.nodes() {
        for conjunct in node.conjuncts().filter(|conjunct| conjunct.sources.contains(&id)) {
            let Some(fallible) = conjunct.expr.fallible_part() else { continue };
            let tables: FxHashSet<MentionId> = node.scans().map(|scan| scan.id).collect();
            let now = guards_below(node, &tables);
            let is_still_below = |guard: &Guard| now.iter().any(|kept| kept.is(guard));
            // SQL promises no order among the conditions of one clause, but authors count on it.
            let is_still_beside = |guard: &Guard| node.conjuncts().any(|own| guard.is(&Guard::Condition(own.clone())));
            let earlier = step.before.conjuncts().take(old_place).cloned().map(Guard::Condition);
            let mut lost_from_clause = earlier.filter(|guard| !is_still_beside(guard));
            let lost_from_below = guards_below(&step.before, &tables).into_iter().find(|guard| !is_still_below(guard));
            if let Some(guard) = lost_from_below.or_else(|| lost_from_clause.find(|guard| !is_still_below(guard))) {
                return Some((fallible.clone(), guard));
            }
        }
    }
    None
}

/// What can remove rows of these tables on their way up to `node`.
fn guards_below(node: &Plan, tables: &FxHashSet<MentionId>) -> Vec<Guard> {
    let mut guards = Vec::new();
    for input in node.inputs() {
        collect_guards(input, tables, &mut guards);
    }
    guards
}

/// Returns whether `plan` reads one of the tables.
fn collect_guards(plan: &Plan, tables: &FxHashSet<MentionId>, guards: &mut Vec<Guard>) -> bool {
    let is_read_by: Vec<bool> = plan.inputs().iter().map(|input| collect_guards(input, tables, guards)).collect();
    if !is_read_by.contains(&true) && !plan.as_scan().is_some_and(|scan| tables.contains(&scan.id)) {
        return false;
    }
    match plan.operator() {
        Operator::Join(join) => {
            let drops_rows_of = |side: Side| !join.kind.preserves(side) || join.kind == JoinKind::Anti;
            if !join.is_cross() && Side::BOTH.into_iter().any(|side| is_read_by[side as usize] && drops_rows_of(side)) {
                guards.push(Guard::Operator(plan.clone()));
            }
        }
        Operator::SetOperation(set) if set.kind != SetKind::Union => guards.push(Guard::Operator(plan.clone())),
        Operator::Filter(conjuncts) => guards.extend(conjuncts.iter().cloned().map(Guard::Condition)),
        _ => {}
    }
    true
}
