//! What a step changed: the operators that came and went, and where each conjunct came from and went.

use std::hash::BuildHasher;
use std::mem::discriminant;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::plan::{Conjunct, Expr, Operator, OperatorId, Path, Plan, SharedSubtrees};

/// Room for the operators, or the conjuncts, that most steps touch.
const USUAL_SIZE: usize = 14;

/// An operator, and the way to it from the node that was rewritten.
#[derive(Clone)]
pub struct Located {
    pub path: Path,
    pub node: Plan,
}

/// One conjunct of one Filter, scan or join.
#[derive(Clone)]
pub struct Spot {
    pub holder: Located,
    /// Among the holder's conjuncts.
    pub position: usize,
    pub conjunct: Conjunct,
}

/// Where a conjunct that has left would stand in the new plan.
#[derive(Clone)]
pub enum Vacancy {
    /// Among this operator's conjuncts.
    In(Located),
    /// In a Filter of its own above this operator.
    Above(Located),
}

pub struct Move {
    /// Its place in the old plan. A conjunct that a rule inferred has none.
    pub from: Option<(Spot, Vacancy)>,
    /// Its places in the new plan, perhaps in other words: none if it is gone, several if it went into branches.
    pub to: Vec<Spot>,
}

/// An operator that is in both plans, and differs in more than its conjuncts.
pub struct Altered {
    pub before: Located,
    pub after: Located,
}

/// A Filter is only a place for conjuncts, so none is ever listed as removed, added or altered.
pub struct Change {
    pub moves: Vec<Move>,
    pub removed: Vec<Located>,
    pub added: Vec<Located>,
    pub altered: Vec<Altered>,
    /// Filters aside, both plans have the same operators in the same places.
    pub keeps_shape: bool,
}

impl Change {
    /// `subjects` are the conjuncts that the rule says it acted on.
    pub fn between(before: &Plan, after: &Plan, subjects: &[Conjunct]) -> Change {
        let shared = SharedSubtrees::of([&[before], &[after]]);
        let mut old = visits(before, &shared);
        let mut new = visits(after, &shared);
        pair_operators(&mut old, &mut new);

        let unpaired = |side: &[Visit]| -> Vec<Located> {
            side.iter().filter(|one| !one.is_filter() && one.partner.is_none()).map(|one| one.at.clone()).collect()
        };
        let removed = unpaired(&old);
        let added = unpaired(&new);
        let has_same_operators = removed.is_empty() && added.is_empty();
        let mut altered = Vec::new();
        let mut keeps_shape = has_same_operators;
        for one in old.iter().filter(|one| !one.is_filter()) {
            let Some(partner) = one.partner else { continue };
            let other = &new[partner];
            let is_in_place = one.reader.map(|(reader, input)| (old[reader].partner, input))
                == other.reader.map(|(reader, input)| (Some(reader), input));
            keeps_shape &= is_in_place;
            // Where operators only change places, that is the change.
            let is_rewired = has_same_operators && !is_in_place;
            if !one.is_shared && (is_rewired || differs(&one.at.node, &other.at.node)) {
                altered.push(Altered { before: one.at.clone(), after: other.at.clone() });
            }
        }
        Change { moves: moves(&old, &new, subjects), removed, added, altered, keeps_shape }
    }

    pub fn departures(&self) -> impl Iterator<Item = &(Spot, Vacancy)> {
        self.moves.iter().filter_map(|one| one.from.as_ref())
    }

    pub fn arrivals(&self) -> impl Iterator<Item = &Spot> {
        self.moves.iter().flat_map(|one| &one.to)
    }
}

/// An operator of one plan. The numbers are indexes among that plan's visits, but `partner` is among the other's.
struct Visit {
    at: Located,
    /// It is in both plans with all that is below it.
    is_shared: bool,
    /// The first operator from here down that is not a Filter.
    base: usize,
    /// The first operator above that is not a Filter, and which of its inputs this is. A subquery's top has none.
    reader: Option<(usize, usize)>,
    partner: Option<usize>,
}

impl Visit {
    fn is_filter(&self) -> bool {
        self.at.node.as_filter().is_some()
    }

    fn spots(&self) -> impl Iterator<Item = (usize, &Conjunct)> {
        self.at.node.conjuncts().enumerate()
    }

    fn spot(&self, position: usize, conjunct: &Conjunct) -> Spot {
        Spot { holder: self.at.clone(), position, conjunct: conjunct.clone() }
    }
}

/// Parents first. A shared subtree is entered only as far as its first operator that is not a Filter.
fn visits(root: &Plan, shared: &SharedSubtrees) -> Vec<Visit> {
    let mut found: Vec<Visit> = Vec::with_capacity(USUAL_SIZE);
    let mut pending = Vec::with_capacity(USUAL_SIZE);
    pending.push((Located { path: Path::new(), node: root.clone() }, None, false));
    while let Some((at, reader, is_within_shared)) = pending.pop() {
        let index = found.len();
        let is_shared = is_within_shared || shared.contains(&at.node);
        let is_filter = at.node.as_filter().is_some();
        let first_child = pending.len();
        for (position, child) in at.node.children().enumerate() {
            let is_input = position < at.node.inputs().len();
            let child_reader = match (is_input, is_filter) {
                (true, true) => reader,
                _ if is_shared => continue,
                (true, false) => Some((index, position)),
                (false, _) => None,
            };
            let mut path = at.path.clone();
            path.push(position as u32);
            pending.push((Located { path, node: child.clone() }, child_reader, is_shared));
        }
        pending[first_child..].reverse();
        found.push(Visit { at, is_shared, base: index, reader, partner: None });
    }
    // A Filter's input is visited right after it.
    for index in (0..found.len()).rev() {
        if found[index].is_filter() {
            found[index].base = found[index + 1].base;
        }
    }
    found
}

/// Pairs operators by their ids, and then those that a rule built afresh by where they are written.
fn pair_operators(old: &mut [Visit], new: &mut [Visit]) {
    pair_by(old, new, |one| Some(one.at.node.address()));
    pair_by(old, new, |one| Some::<(OperatorId, bool)>((one.at.node.id(), one.is_filter())));
    pair_by(old, new, |one| {
        let node = &one.at.node;
        Some((discriminant(node.operator()), node.span()?.range(), node.as_scan().map(|scan| scan.id)))
    });
}

fn pair_by<K: std::hash::Hash + Eq>(old: &mut [Visit], new: &mut [Visit], key: impl Fn(&Visit) -> Option<K>) {
    if [&*old, &*new].iter().any(|side| side.iter().all(|one| one.partner.is_some())) {
        return;
    }
    let mut waiting: FxHashMap<K, usize> = FxHashMap::with_capacity_and_hasher(old.len(), FxBuildHasher);
    for (index, one) in old.iter().enumerate().rev().filter(|(_, one)| one.partner.is_none()) {
        if let Some(key) = key(one) {
            waiting.insert(key, index);
        }
    }
    for (index, one) in new.iter_mut().enumerate().filter(|(_, one)| one.partner.is_none()) {
        if let Some(partner) = key(one).and_then(|key| waiting.remove(&key)) {
            one.partner = Some(partner);
            old[partner].partner = Some(index);
        }
    }
}

/// Tells expressions apart, without regard to what has happened inside their subqueries.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Wording {
    Exact(Expr),
    /// A hash that covers the number and the form of each subquery, and not its plan.
    AroundSubquery(u64),
}

impl Wording {
    fn of(expr: &Expr) -> Self {
        if !expr.has_subquery() {
            return Self::Exact(expr.clone());
        }
        let mut forms = Vec::new();
        expr.visit_subqueries(&mut |_, own| forms.push((discriminant(&own.kind), own.is_run_time_value)));
        Self::AroundSubquery(FxBuildHasher.hash_one((expr, forms)))
    }
}

fn differs(before: &Plan, after: &Plan) -> bool {
    let wordings = |node: &Plan| {
        let mut all = Vec::new();
        node.operator().for_each_expr(|expr| all.push(Wording::of(expr)));
        all
    };
    match (before.operator(), after.operator()) {
        (Operator::Scan(old), Operator::Scan(new)) => {
            old.columns != new.columns || old.dynamic_filters != new.dynamic_filters
        }
        (Operator::Join(old), Operator::Join(new)) => {
            old.kind != new.kind
                || old.mark != new.mark
                || old.is_cross() != new.is_cross()
                || old.null_aware.is_empty() != new.null_aware.is_empty()
                || before.is_dependent() != after.is_dependent()
        }
        (old, new) => {
            discriminant(old) != discriminant(new)
                || old.own_columns() != new.own_columns()
                || wordings(before) != wordings(after)
        }
    }
}

fn moves(old: &[Visit], new: &[Visit], subjects: &[Conjunct]) -> Vec<Move> {
    let subjects: FxHashSet<Wording> = subjects.iter().map(|subject| Wording::of(&subject.expr)).collect();
    // The conjuncts of the new plan, each as its visit and its position there, until they are found in the old.
    let mut arrivals: Vec<Option<(usize, usize, &Conjunct)>> = Vec::with_capacity(USUAL_SIZE);
    for (index, one) in new.iter().enumerate().filter(|(_, one)| !one.is_shared) {
        one.spots().for_each(|(position, conjunct)| arrivals.push(Some((index, position, conjunct))));
    }
    let mut namesakes: FxHashMap<Wording, SmallVec<[usize; 2]>> =
        FxHashMap::with_capacity_and_hasher(arrivals.len(), FxBuildHasher);
    for (at, (_, _, conjunct)) in arrivals.iter().flatten().enumerate() {
        namesakes.entry(Wording::of(&conjunct.expr)).or_default().push(at);
    }

    let mut found = Vec::new();
    let mut by_wording = FxHashMap::default();
    let mut by_lineage = FxHashMap::default();
    for (old_index, one) in old.iter().enumerate().filter(|(_, one)| !one.is_shared) {
        for (position, conjunct) in one.spots() {
            let wording = Wording::of(&conjunct.expr);
            let is_same_place = |other: &Visit, index: usize| {
                let is_same_holder = one.partner == Some(index);
                if !one.is_filter() || !other.is_filter() {
                    return is_same_holder;
                }
                if old[one.base].partner == Some(other.base) {
                    // Of two Filters that merge, it is the upper whose conjuncts move.
                    let is_as_high = one.base - old_index == other.base - index;
                    return is_as_high || !subjects.contains(&wording);
                }
                // A Filter has not moved merely because an operator came or went below it.
                let has_new_base = old[one.base].partner.is_none() || new[other.base].partner.is_none();
                is_same_holder || has_new_base && !subjects.contains(&wording)
            };
            let is_unmoved = |&&at: &&usize| arrivals[at].is_some_and(|(index, ..)| is_same_place(&new[index], index));
            if let Some(&at) = namesakes.get(&wording).and_then(|places| places.iter().find(is_unmoved)) {
                arrivals[at] = None;
                continue;
            }
            by_wording.entry((wording, conjunct.sources.as_slice())).or_insert(found.len());
            by_lineage.entry((conjunct.origin as u8, conjunct.sources.as_slice())).or_insert(found.len());
            found.push(Move { from: Some((one.spot(position, conjunct), vacancy(one, old, new))), to: Vec::new() });
        }
    }
    for (index, position, conjunct) in arrivals.into_iter().flatten() {
        let mut origin = by_wording.get(&(Wording::of(&conjunct.expr), conjunct.sources.as_slice()));
        if origin.is_none() && !conjunct.sources.is_empty() {
            origin = by_lineage.get(&(conjunct.origin as u8, conjunct.sources.as_slice()));
        }
        let spot = new[index].spot(position, conjunct);
        match origin {
            Some(&at) => found[at].to.push(spot),
            None => found.push(Move { from: None, to: vec![spot] }),
        }
    }
    found
}

fn vacancy(holder: &Visit, old: &[Visit], new: &[Visit]) -> Vacancy {
    if let Some(partner) = holder.partner {
        return Vacancy::In(new[partner].at.clone());
    }
    let is_at_the_top = holder.at.path.is_empty();
    let base = match old[holder.base].partner {
        Some(base) if !is_at_the_top => base,
        _ => new[0].base,
    };
    match base.checked_sub(1).map(|above| &new[above]) {
        Some(above) if holder.is_filter() && above.is_filter() && above.base == base => Vacancy::In(above.at.clone()),
        _ => Vacancy::Above(new[base].at.clone()),
    }
}
