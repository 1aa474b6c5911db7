use std::rc::Rc;

use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Simplifies an operator that has an empty input: most return nothing, a UNION loses that branch, and an outer
    /// or anti join returns its preserved rows.
    ///
    /// # Sound when
    /// The operator makes no rows of its own, and each column keeps its type. An empty branch of a UNION stays if it
    /// decides a type that we cannot name.
    ///
    /// # Otherwise
    /// `SELECT COUNT(*)` over no rows returns one row, which holds 0.
    "propagate-empty", Simplify
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    if !node.inputs().iter().any(Plan::is_empty) {
        return None;
    }
    let nothing =
        || (node.emptied(), format!("An input of {} is empty, so it returns nothing either.", node.mention()));
    let (plan, why) = match node.operator() {
        Operator::Aggregate(aggregate) if aggregate.has_empty_set() => return None,
        Operator::Opaque(_) | Operator::With(_) => return None,
        Operator::AsOf(join) if join.keeps_unmatched && !node.input().is_empty() => return None,
        Operator::Join(join) => {
            match Side::BOTH.into_iter().find(|&side| join.kind.preserves(side) && !node.side(side).is_empty()) {
                Some(kept) => unmatched(site, join, kept)?,
                None => nothing(),
            }
        }
        Operator::SetOperation(set) => match set.kind {
            _ if !set.is_paired() => return None,
            SetKind::Intersect => nothing(),
            SetKind::Except if node.input().is_empty() => nothing(),
            _ if node.inputs().iter().all(Plan::is_empty) => nothing(),
            _ => remaining_branches(site, set)?,
        },
        _ => nothing(),
    };
    let action = format!("removed with an empty input of {}", node.mention());
    // A condition inside an input that is kept goes on as before.
    let subjects = if plan.is_empty() { super::conditions_in(node) } else { node.conjuncts().cloned().collect() };
    Some(Firing::new(plan, subjects, action, why).fate(super::no_row_passes()))
}

/// A join whose other input is empty returns the rows of `kept`, none of them matched.
fn unmatched(site: &Site, join: &Join, kept: Side) -> Option<(Plan, String)> {
    let node = site.node;
    let missing = site.node.side(kept.other()).outputs();
    let (added, how): (Vec<Item>, _) = match &join.mark {
        Some(mark) => (vec![Item::new(mark.clone(), Expr::boolean(false))], ", each marked false"),
        None if join.kind == JoinKind::Anti => (Vec::new(), ""),
        None if !site.options.drop_join_to_empty || !missing.iter().all(Column::can_be_made_null) => return None,
        None => (
            missing.iter().map(|column| Item::new(column.clone(), Expr::null_of(column.ty))).collect(),
            ", each padded with NULLs",
        ),
    };
    let why = format!(
        "One input of {} is empty, so nothing matches. It returns all the rows of {}{how}.",
        node.mention(),
        node.side(kept).tables()
    );
    Some((node.side(kept).extended(added), why))
}

fn remaining_branches(site: &Site, set: &SetOperation) -> Option<(Plan, String)> {
    let node = site.node;
    let all = node.inputs().iter().cloned().zip(set.branches.iter().cloned());
    let (mut inputs, mut branches): (Vec<Plan>, Vec<Vec<Column>>) = all.filter(|(input, _)| !input.is_empty()).unzip();
    let mut why = format!("An empty branch adds no row to {}, so it is dropped.", node.mention());

    // The branch that goes may be what gave a column its type.
    for (at, merged) in set.columns.iter().enumerate() {
        let remaining = branches.iter().map(|branch| branch[at].ty).reduce(Type::common);
        if merged.ty == Type::Unknown || remaining == Some(merged.ty) {
            continue;
        }
        if !merged.ty.is_nameable() {
            return site.decline(|| {
                let why =
                    format!("A branch is empty, but it still decides the type of {merged}, which is {}.", merged.ty);
                let obstacle = Obstacle::unsupported("decides-type", why).verdict("Branch not dropped");
                obstacle.about(Topic::Operator(node.clone()), node.span()).only_on_request()
            });
        }
        why += &format!(" It made {merged} {}, which a cast now does.", merged.ty);
        for (input, branch) in inputs.iter_mut().zip(&mut branches) {
            let converted = Item::of(&Expr::from(&branch[at]).cast(merged.ty));
            branch[at] = converted.column.clone();
            *input = input.extended(vec![converted]);
        }
    }

    let [only] = inputs.as_slice() else {
        let fewer = SetOperation { branches: Rc::new(branches), ..set.clone() };
        return Some((Plan::new(Operator::SetOperation(fewer), inputs, node.span().cloned()), why));
    };
    // A bare NULL has the type that the other branches gave it, which is that of our column.
    let value = |theirs: &Column| if is_bare_null(only, theirs) { Expr::null() } else { theirs.into() };
    let items = set.columns.iter().zip(&branches[0]).map(|(ours, theirs)| Item::new(ours.clone(), value(theirs)));
    let project = Project { items: items.collect(), boundary: set.boundary.clone() };
    let renamed = Plan::new(Operator::Project(project), vec![only.clone()], node.span().cloned());
    let plan = if set.all { renamed } else { renamed.distinct(set.columns.iter().map(Item::pass).collect()) };
    Some((plan, why))
}

fn is_bare_null(branch: &Plan, column: &Column) -> bool {
    let Operator::Project(project) = branch.operator() else { return false };
    project.items.iter().any(|item| item.column == *column && item.expr.as_literal() == Some(&Literal::Null))
}
