//! Where each written condition ends up, found by its lineage.

use rustc_hash::FxHashSet;

use super::{Ending, Trace};
use crate::plan::{ConditionId, Conjunct, JoinSource, Operator, Origin, Plan};
use crate::rules::{Effect, Fate, Recast, Removal};

/// What became of one written condition.
pub struct Outcome {
    pub id: ConditionId,
    /// Never empty. A condition that went into several branches, or was copied, has several.
    pub places: Vec<Place>,
    pub effects: Vec<Effect>,
    /// At a scan, it compares with the result of a subquery.
    pub has_run_time_value: bool,
    /// Indexes into the trace's blocked moves.
    pub blocked: Vec<usize>,
    /// False where the trace was stopped, so that the condition may yet move on.
    pub is_final: bool,
}

/// Where a condition, or a copy of it, stands in the final plan.
#[derive(Clone)]
pub enum Place {
    /// This scan tests it.
    Scan(Plan),
    /// This scan tests something that follows from it.
    CopyAtScan(Plan),
    /// It equates the two inputs of this join.
    JoinKey(Plan),
    /// It reads one input of this join, and is still in the ON where it was written.
    StillInOn(Plan),
    JoinCondition(Plan),
    /// It is in a filter whose input is this operator.
    Above(Plan),
    Recast(Recast),
    Removed(Removal),
    /// It went with something that nothing reads, in the step of this index if that is known.
    Unneeded(Option<usize>),
}

impl Outcome {
    /// The tables whose scans test it, and then those whose scans test a copy.
    pub fn reaches(&self) -> Vec<String> {
        let mut tables = self.tables(|place| matches!(place, Place::Scan(_)));
        tables.extend(self.tables(|place| matches!(place, Place::CopyAtScan(_))));
        tables
    }

    /// The names of the tables that are scanned at the chosen places, each once.
    fn tables(&self, is_chosen: impl Fn(&Place) -> bool) -> Vec<String> {
        let scans = self.places.iter().filter(|place| is_chosen(place)).filter_map(|place| place.node()?.as_scan());
        let mut seen = FxHashSet::default();
        scans.map(|scan| scan.table.name().to_string()).filter(|name| seen.insert(name.clone())).collect()
    }
}

impl Place {
    pub fn node(&self) -> Option<&Plan> {
        match self {
            Self::Scan(node)
            | Self::CopyAtScan(node)
            | Self::JoinKey(node)
            | Self::StillInOn(node)
            | Self::JoinCondition(node)
            | Self::Above(node) => Some(node),
            Self::Recast(_) | Self::Removed(_) | Self::Unneeded(_) => None,
        }
    }
}

pub fn collect(trace: &Trace) -> Vec<Outcome> {
    let is_final = trace.ending == Ending::Settled;
    let blank = |id| Outcome {
        id: ConditionId(id),
        places: Vec::new(),
        effects: Vec::new(),
        has_run_time_value: false,
        blocked: Vec::new(),
        is_final,
    };
    let mut outcomes: Vec<Outcome> = (0..trace.query.conditions.len()).map(blank).collect();
    for step in &trace.steps {
        if let Some((fate, ids)) = &step.firing.fate {
            for id in ids {
                record_fate(&mut outcomes[id.0].places, fate);
            }
        }
        if let Some(effect) = &step.firing.effect {
            for id in written_sources(&step.firing.subjects) {
                outcomes[id.0].effects.push(effect.clone());
            }
        }
    }
    for node in trace.after.nodes() {
        let written_here: FxHashSet<ConditionId> = written_sources(node.conjuncts()).collect();
        for conjunct in node.conjuncts() {
            for id in &conjunct.sources {
                outcomes[id.0].has_run_time_value |=
                    node.as_scan().is_some() && conjunct.expr.run_time_value().is_some();
                outcomes[id.0].places.extend(place_of(node, conjunct, written_here.contains(id)));
            }
        }
    }
    for (index, blocked) in trace.blocked.iter().enumerate() {
        for id in blocked.sources() {
            outcomes[id.0].blocked.push(index);
        }
    }

    // The conditions of a CTE that nothing reads were bound, but are in no plan.
    let conjuncts = trace.query.plan.nodes().flat_map(Plan::conjuncts);
    let in_query: FxHashSet<ConditionId> = conjuncts.flat_map(|conjunct| conjunct.sources.iter().copied()).collect();
    outcomes.retain(|outcome| in_query.contains(&outcome.id));
    for outcome in &mut outcomes {
        if outcome.places.iter().all(|place| matches!(place, Place::CopyAtScan(_))) {
            outcome.places.push(Place::Unneeded(last_step_that_held(trace, outcome.id)));
        }
    }
    let query_file = trace.query.plan.span().map_or("", |span| &span.file.name);
    outcomes.sort_by_key(|outcome| {
        let span = &trace.query.conditions[outcome.id.0].span;
        (span.file.name != query_file, span.range().start)
    });
    outcomes
}

fn written_sources<'a>(conjuncts: impl IntoIterator<Item = &'a Conjunct>) -> impl Iterator<Item = ConditionId> {
    let written = conjuncts.into_iter().filter(|conjunct| conjunct.origin == Origin::Written);
    written.flat_map(|conjunct| conjunct.sources.iter().copied())
}

/// A later form replaces an earlier one. Each branch can remove the condition for a cause of its own.
fn record_fate(places: &mut Vec<Place>, fate: &Fate) {
    let is_recast = |place: &Place| matches!(place, Place::Recast(_));
    match fate {
        Fate::Recast(form) => {
            places.retain(|place| !is_recast(place));
            places.push(Place::Recast(*form));
        }
        // What is left of a test that became a join may turn out to be always true. The test itself is not.
        Fate::Removed(Removal::AlwaysTrue) if places.iter().any(is_recast) => {}
        Fate::Removed(cause) if places.iter().any(|place| matches!(place, Place::Removed(old) if old == cause)) => {}
        Fate::Removed(cause) => places.push(Place::Removed(cause.clone())),
    }
}

/// A copy counts only at a scan, and only where the condition itself is not tested too.
fn place_of(node: &Plan, conjunct: &Conjunct, original_is_here: bool) -> Option<Place> {
    if conjunct.origin != Origin::Written {
        let counts = node.as_scan().is_some() && !original_is_here;
        return counts.then(|| Place::CopyAtScan(node.clone()));
    }
    Some(match node.operator() {
        Operator::Scan(_) => Place::Scan(node.clone()),
        Operator::Join(_) if node.key_pair(&conjunct.expr).is_some() => Place::JoinKey(node.clone()),
        Operator::Join(join) if join.source == JoinSource::Written && node.side_read_by(&conjunct.expr).is_some() => {
            Place::StillInOn(node.clone())
        }
        Operator::Join(_) | Operator::AsOf(_) => Place::JoinCondition(node.clone()),
        _ => Place::Above(node.input().clone()),
    })
}

fn last_step_that_held(trace: &Trace, id: ConditionId) -> Option<usize> {
    let holds = |plan: &Plan| written_sources(plan.nodes().flat_map(Plan::conjuncts)).any(|source| source == id);
    trace.steps.iter().rposition(|step| holds(&step.before))
}
