//! What must be equal for two engines to agree. Each engine's plan is bound afresh, so nodes and columns never are.

use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::catalog::Name;
use crate::optimize::{Outcome, Place, subquery_number};
use crate::plan::{JoinKind, Operator, Plan, SharedSubtrees, Subquery, and_list};
use crate::rules::{Effect, Recast, Removal};

/// What became of a condition or a subquery under one engine.
pub trait Fate: PartialEq {
    fn words(&self) -> String;

    /// Whether it gets no further than a CTE that is computed once, whatever other steps the engine lacks.
    fn stops_at_shared_cte(&self) -> bool {
        false
    }
}

pub struct ConditionFate<'a> {
    outcome: &'a Outcome,
    stops: Vec<Stop>,
}

/// A place or an effect, without what differs between engines that agree.
#[derive(PartialEq)]
enum Stop {
    Scan(Name),
    CopyAtScan(Name),
    JoinKey { subquery: Option<usize> },
    StillInOn,
    ConditionOfSubquery(usize),
    ConditionOf(Landmark),
    Above(Landmark),
    Recast(Recast),
    Removed(Removal),
    Unneeded,
    Narrows(Landmark, JoinKind),
}

/// An operator as a reader of the query would tell it from the others.
#[derive(PartialEq, Eq, Hash)]
pub struct Landmark {
    operator: Discriminant<Operator>,
    join: Option<JoinKind>,
    subquery: Option<usize>,
    line: Option<u32>,
}

impl Landmark {
    pub fn of(node: &Plan) -> Self {
        Self {
            operator: discriminant(node.operator()),
            join: node.as_join().map(|join| join.kind),
            subquery: subquery_number(node),
            line: node.span().map(|span| span.line()),
        }
    }
}

impl<'a> ConditionFate<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let is_recast = outcome.places.iter().any(|place| matches!(place, Place::Recast(_)));
        let table = |node: &Plan| node.as_scan().map(|scan| scan.table.name().clone());
        let stop = |place: &Place| match place {
            Place::Scan(node) => table(node).map(Stop::Scan),
            Place::CopyAtScan(node) => table(node).map(Stop::CopyAtScan),
            // The form that it took stands for its parts.
            Place::JoinKey(_) | Place::StillInOn(_) | Place::JoinCondition(_) if is_recast => None,
            Place::JoinKey(join) => Some(Stop::JoinKey { subquery: subquery_number(join) }),
            Place::StillInOn(_) => Some(Stop::StillInOn),
            Place::JoinCondition(join) => Some(match subquery_number(join) {
                Some(number) => Stop::ConditionOfSubquery(number),
                None => Stop::ConditionOf(Landmark::of(join)),
            }),
            Place::Above(node) => Some(Stop::Above(Landmark::of(node))),
            Place::Recast(form) => Some(Stop::Recast(*form)),
            Place::Removed(cause) => Some(Stop::Removed(cause.clone())),
            Place::Unneeded(_) => Some(Stop::Unneeded),
        };
        let mut stops: Vec<Stop> = outcome.places.iter().filter_map(stop).collect();
        if let Some(Effect::Narrowed { join, to }) = outcome.effects.first() {
            stops.push(Stop::Narrows(Landmark::of(join), *to));
        }
        Self { outcome, stops }
    }
}

impl PartialEq for ConditionFate<'_> {
    fn eq(&self, other: &Self) -> bool {
        let covers = |ours: &[Stop], theirs: &[Stop]| theirs.iter().all(|stop| ours.contains(stop));
        covers(&self.stops, &other.stops) && covers(&other.stops, &self.stops)
    }
}

impl Fate for ConditionFate<'_> {
    fn words(&self) -> String {
        self.outcome.ends_up_for_engines()
    }

    fn stops_at_shared_cte(&self) -> bool {
        let is_read = |node: &Plan| matches!(node.operator(), Operator::CteRef(_));
        let places = &self.outcome.places;
        places.iter().any(|place| matches!(place, Place::Above(node) if is_read(node)))
            && !places.iter().any(|place| matches!(place, Place::CopyAtScan(_)))
    }
}

#[derive(Clone, PartialEq)]
pub enum SubqueryFate {
    Stays,
    /// The joins that stand for it, outermost first.
    Joins(Vec<JoinShape>),
}

/// Two joins are alike if a tree gives them one title.
#[derive(Clone)]
pub struct JoinShape(Plan);

impl PartialEq for JoinShape {
    fn eq(&self, other: &Self) -> bool {
        let shape = |node: &Plan| {
            let join = node.as_join()?;
            let is_null_aware_anti = join.kind == JoinKind::Anti && !join.null_aware.is_empty();
            Some((join.kind, join.is_cross(), is_null_aware_anti, node.is_dependent()))
        };
        shape(&self.0) == shape(&other.0)
    }
}

/// What has become of each subquery in one plan, by its number.
#[derive(Default)]
pub struct SubqueryFates(FxHashMap<usize, SubqueryFate>);

impl SubqueryFates {
    pub fn new(plan: &Plan) -> Self {
        let mut fates = Self::default();
        plan.nodes().for_each(|node| fates.add(node, node.subqueries()));
        fates
    }

    /// Before and after a step, leaving out what it has not touched. One Filter can hold hundreds of subqueries.
    pub fn of_what_differs(before: &Plan, after: &Plan) -> [Self; 2] {
        let [old, new] = [before.subqueries(), after.subqueries()];
        let first = old.iter().zip(new).take_while(|(old, new)| Rc::ptr_eq(old, new)).count();
        let [old, new] = [&old[first..], &new[first..]];
        let last = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| Rc::ptr_eq(old, new)).count();
        let sides = [(before, &old[..old.len() - last]), (after, &new[..new.len() - last])];
        let below =
            sides.map(|(root, held)| root.inputs().iter().chain(held.iter().map(|own| &own.plan)).collect::<Vec<_>>());
        let shared = SharedSubtrees::of([&below[0], &below[1]]);
        [0, 1].map(|side| {
            let (root, held) = sides[side];
            let mut fates = Self::default();
            fates.add(root, held);
            let nodes = below[side].iter().flat_map(|plan| plan.nodes_outside(&shared));
            nodes.for_each(|node| fates.add(node, node.subqueries()));
            fates
        })
    }

    fn add(&mut self, node: &Plan, held: &[Rc<Subquery>]) {
        self.0.extend(held.iter().map(|subquery| (subquery.number, SubqueryFate::Stays)));
        if let Some(number) = subquery_number(node)
            && let SubqueryFate::Joins(joins) = self.0.entry(number).or_insert(SubqueryFate::Joins(Vec::new()))
        {
            joins.push(JoinShape(node.clone()));
            joins.dedup();
        }
    }

    pub fn of(&self, number: usize) -> SubqueryFate {
        self.0.get(&number).cloned().unwrap_or(SubqueryFate::Joins(Vec::new()))
    }

    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        self.0.keys().chain(other.0.keys()).copied().filter(|number| self.0.get(number) != other.0.get(number))
    }
}

impl Fate for SubqueryFate {
    fn words(&self) -> String {
        match self {
            Self::Stays => "stays a subquery".into(),
            Self::Joins(joins) if joins.is_empty() => "no join of its own is left".into(),
            Self::Joins(joins) => and_list(joins.iter().map(|join| join.0.title())),
        }
    }
}
