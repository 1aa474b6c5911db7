//! Whether one condition reaches one scan, and everything that stands in its way.

use super::Trace;
use super::blocked::Inspector;
use crate::engine::RuleSet;
use crate::plan::{ConditionId, Conjunct, Expr, Operator, Origin, Plan, Scan, Side, Substitution};
use crate::rules::{Above, Obstacle, ObstacleKind};

/// A scan, and the operators above it, outermost first.
pub struct ScanSite {
    pub node: Plan,
    pub ancestors: Vec<Plan>,
}

impl ScanSite {
    pub fn scan(&self) -> &Scan {
        self.node.as_scan().expect("only scans are collected")
    }

    /// The CTEs, views, derived tables and subqueries that lead to it.
    pub fn via(&self) -> Vec<String> {
        let children = self.ancestors.iter().skip(1).chain([&self.node]);
        let name = |(parent, child): (&Plan, &Plan)| match parent.operator() {
            Operator::With(with) if child.is(parent.input()) => Some(format!("CTE {}", with.cte.name)),
            Operator::Join(crate::plan::Join { source: crate::plan::JoinSource::Subquery { number, .. }, .. }) => {
                child.is(parent.side(Side::Right)).then(|| format!("subquery {number}"))
            }
            _ => match parent.subqueries().iter().find(|subquery| subquery.plan.is(child)) {
                Some(subquery) => Some(format!("subquery {}", subquery.number)),
                None => parent.boundary().map(ToString::to_string),
            },
        };
        self.ancestors.iter().zip(children).filter_map(name).collect()
    }
}

pub fn scan_sites(plan: &Plan, wanted: &impl Fn(&Scan) -> bool) -> Vec<ScanSite> {
    fn walk(node: &Plan, wanted: &impl Fn(&Scan) -> bool, ancestors: &mut Vec<Plan>, found: &mut Vec<ScanSite>) {
        if node.as_scan().is_some_and(wanted) {
            found.push(ScanSite { node: node.clone(), ancestors: ancestors.clone() });
        }
        ancestors.push(node.clone());
        node.children().for_each(|child| walk(child, wanted, ancestors, found));
        ancestors.pop();
    }
    let mut found = Vec::new();
    walk(plan, wanted, &mut Vec::new(), &mut found);
    found
}

#[derive(Clone, PartialEq)]
pub enum Arrival {
    /// The scan tests it, in these words.
    Tested(Expr),
    /// The scan tests this, which follows from it.
    Copied(Expr),
    /// It is about the scan's columns, and does not get there.
    Stopped,
}

pub struct Route {
    pub arrival: Arrival,
    pub blockers: Vec<Obstacle>,
    /// The condition as the scan has it, or would have it.
    at_scan: Conjunct,
}

impl Route {
    pub fn tests(&self, scan: &Scan, column: &str) -> bool {
        scan.columns_tested(&self.at_scan).iter().any(|own| own.to_lowercase() == column)
    }
}

/// `None` if the condition says nothing about this scan's rows.
pub fn route(trace: &Trace, rule_set: &RuleSet, id: ConditionId, site: &ScanSite) -> Option<Route> {
    let is_ours = |conjunct: &&Conjunct| conjunct.sources.contains(&id);
    if let Some(there) = site.scan().filters.iter().filter(is_ours).min_by_key(|conjunct| conjunct.origin) {
        let arrival = if there.origin == Origin::Written { Arrival::Tested } else { Arrival::Copied };
        return Some(Route { arrival: arrival(there.expr.clone()), blockers: Vec::new(), at_scan: there.clone() });
    }
    let inspector = Inspector::new(trace, rule_set);
    let chain: Vec<&Plan> = site.ancestors.iter().chain([&site.node]).collect();
    let starts =
        (0..site.ancestors.len()).rev().flat_map(|at| chain[at].conjuncts().filter(is_ours).map(move |one| (at, one)));
    starts.into_iter().find_map(|(at, conjunct)| descend(&inspector, trace, &chain[at..], conjunct))
}

/// Forces a condition down `chain`, from the operator that holds it, and notes each operator that objects.
fn descend(inspector: &Inspector, trace: &Trace, chain: &[&Plan], conjunct: &Conjunct) -> Option<Route> {
    let mut blockers = Vec::<Obstacle>::new();
    let mut conjunct = conjunct.clone();
    let mut note = |node: &Plan, conjunct: &Conjunct| {
        for (_, obstacle) in inspector.obstacles(node, Above::Result(&trace.query.columns)) {
            let is_about_it = obstacle.condition.as_ref().is_some_and(|own| own.expr == conjunct.expr);
            if is_about_it && !obstacle.only_on_request && blockers.iter().all(|old| old.why != obstacle.why) {
                blockers.push(obstacle);
            }
        }
    };
    note(chain[0], &conjunct);
    for (at, pair) in chain.windows(2).enumerate() {
        let node = pair[0];
        let child = pair[1];
        if at > 0 && node.as_filter().is_none() {
            note(&node.under(Operator::Filter(vec![conjunct.clone()])), &conjunct);
        }
        conjunct = reworded_for(node, child, &conjunct)?;
    }
    note(&chain[chain.len() - 1].under(Operator::Filter(vec![conjunct.clone()])), &conjunct);
    blockers.retain(|obstacle| obstacle.kind != ObstacleKind::Inherent);
    (!blockers.is_empty()).then_some(Route { arrival: Arrival::Stopped, blockers, at_scan: conjunct })
}

/// The condition in terms of `child`'s columns, if it can be put so.
fn reworded_for(node: &Plan, child: &Plan, conjunct: &Conjunct) -> Option<Conjunct> {
    let index = node.inputs().iter().position(|input| input.is(child))?;
    let below = match node.operator() {
        Operator::Project(project) => Substitution::of_items(&project.items).conjunct(conjunct),
        Operator::Aggregate(aggregate) => Substitution::of_items(&aggregate.keys).conjunct(conjunct),
        Operator::SetOperation(set) => Substitution::renaming(&set.columns, &set.branches[index]).conjunct(conjunct),
        Operator::Join(join) if !conjunct.columns().overlaps(child.outputs()) => {
            let mut keys = join.on.iter().filter_map(|equality| node.key_pair(&equality.expr));
            conjunct.reworded(keys.find_map(|key| conjunct.expr.restated(key[1 - index], key[index]))?)
        }
        // A shared CTE is entered from where it is read, which is not above its scans.
        Operator::With(with) if index == 0 => {
            let reads = node.side(Side::Right).nodes().find_map(|reader| match reader.operator() {
                Operator::CteRef(own) if own.cte.id == with.cte.id && conjunct.columns().overlaps(reader.outputs()) => {
                    Some(own)
                }
                _ => None,
            })?;
            Substitution::renaming(&reads.columns, &with.columns).conjunct(conjunct)
        }
        _ => conjunct.clone(),
    };
    let is_within = !below.columns().is_empty() && below.columns().is_subset(child.outputs());
    (is_within && !below.is_overgrown()).then_some(below)
}
