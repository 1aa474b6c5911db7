use crate::rules::prelude::*;

rule! {
    /// Gives a CTE that is computed once the OR of its readers' filters. Each reader keeps its own.
    ///
    /// # Sound when
    /// Every reader has a filter, and the CTE is not recursive. A row that fails them all is of use to no one.
    ///
    /// # Otherwise
    /// If one reader takes the northern orders and another adds up all of them, no order can be left out.
    "infer-into-shared-cte", Infer, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let Operator::With(with) = node.operator() else { return None };
    if with.has_readers_filters || with.cte.sharing == Sharing::Recursive || node.input().is_volatile() {
        return None;
    }
    let read_of = |plan: &Plan| match plan.operator() {
        Operator::CteRef(reference) if reference.cte.id == with.cte.id => Some(reference.columns.clone()),
        _ => None,
    };
    let body = node.side(Side::Right);
    let mut subjects: Vec<Conjunct> = Vec::new();
    let mut branches: Vec<Vec<Conjunct>> = Vec::new();
    for reader in body.nodes() {
        let Some(conjuncts) = reader.as_filter() else { continue };
        let Some(columns) = read_of(reader.input()) else { continue };
        let usable: Vec<&Conjunct> = conjuncts.iter().filter(|one| can_run_inside(&one.expr, reader.input())).collect();
        if !usable.is_empty() {
            let renaming = Substitution::renaming(&columns, &with.columns);
            branches.push(usable.iter().map(|one| one.implying(renaming.expr(&one.expr))).collect());
            subjects.extend(usable.into_iter().cloned());
        }
    }
    if branches.is_empty() || branches.len() != body.nodes().filter_map(read_of).count() {
        return None;
    }

    let inferred = passed_by_some(&branches);
    let wanted = Expr::and(inferred.iter().map(|one| one.expr.clone()));
    let name = &with.cte.name;
    let why = format!("Every reader of {name} filters it, so only its rows with {wanted} are of use to any of them.");
    let filtered = Operator::With(With { has_readers_filters: true, ..with.clone() });
    let plan = node.with_operator(filtered).with_side(Side::Left, node.input().filtered(inferred));
    Some(Firing::new(plan, subjects, format!("implies a filter inside {name}"), why))
}

/// What every reader tests, and then the OR of the rest. Kept apart, each is credited to the conditions that it is from.
fn passed_by_some(readers: &[Vec<Conjunct>]) -> Vec<Conjunct> {
    let is_common = |one: &&Conjunct| readers.iter().all(|own| own.iter().any(|other| other.expr == one.expr));
    let mut inferred = Vec::new();
    add_conjuncts(&mut inferred, readers.iter().flatten().filter(is_common).cloned());
    let rests: Vec<Vec<&Conjunct>> =
        readers.iter().map(|own| own.iter().filter(|one| !is_common(one)).collect()).collect();
    if rests.iter().all(|rest| !rest.is_empty()) {
        let mut branches: Vec<Expr> =
            rests.iter().map(|rest| Expr::and(rest.iter().map(|one| one.expr.clone()))).collect();
        branches.dedup();
        let sources = rests.iter().flatten().flat_map(|one| one.sources.iter().copied()).collect();
        inferred.push(Conjunct { sources, ..Conjunct::made(Expr::or(branches)) });
    }
    inferred
}

fn can_run_inside(condition: &Expr, read: &Plan) -> bool {
    let reads_only_it = !condition.columns().is_empty() && condition.columns().is_subset(read.outputs());
    reads_only_it && !condition.is_volatile() && !condition.has_subquery() && condition.fallible_part().is_none()
}
