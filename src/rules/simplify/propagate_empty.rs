use std::mem::discriminant;
use std::rc::Rc;

use crate::rules::prelude::*;

rule! {
    /// Simplifies an operator that has an empty input: most return nothing, a UNION loses that branch, and an outer
    /// or anti join returns its preserved rows.
    ///
    /// # Sound when
    /// The operator makes no rows of its own.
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
    let nothing = || {
        (Plan::empty(node.outputs()), format!("An input of {} is empty, so it returns nothing either.", node.mention()))
    };
    let (plan, why) = match node.operator() {
        Operator::Aggregate(aggregate) if aggregate.has_empty_set() => return None,
        Operator::Opaque(_) | Operator::With(_) => return None,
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
            _ => remaining_branches(node, set),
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
        None if !site.options.drop_join_to_empty || missing.iter().any(Column::is_rest) => return None,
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

fn remaining_branches(node: &Plan, set: &SetOperation) -> (Plan, String) {
    let branches = node.inputs().iter().cloned().zip(set.branches.iter().cloned());
    let (inputs, branches): (Vec<Plan>, Vec<Vec<Column>>) = branches.filter(|(input, _)| !input.is_empty()).unzip();
    let why = format!("An empty branch changes nothing in {}, so it is dropped.", node.mention());
    // A branch's column may have been converted to the type of the branch that is gone.
    let converted = |(ours, theirs): (&Column, &Column)| {
        let differs = ours.ty.is_nameable() && discriminant(&ours.ty) != discriminant(&theirs.ty);
        Item::new(ours.clone(), if differs { Expr::from(theirs).cast(ours.ty) } else { theirs.into() })
    };
    let [only] = inputs.as_slice() else {
        return (
            Plan::new(
                Operator::SetOperation(SetOperation { branches: Rc::new(branches), ..set.clone() }),
                inputs,
                node.span().cloned(),
            ),
            why,
        );
    };
    let items = set.columns.iter().zip(&branches[0]).map(converted).collect();
    let renamed = Plan::new(
        Operator::Project(Project { items, boundary: set.boundary.clone() }),
        vec![only.clone()],
        node.span().cloned(),
    );
    (if set.all { renamed } else { renamed.distinct(set.columns.iter().map(Item::pass).collect()) }, why)
}
