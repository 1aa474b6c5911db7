use super::implied::implied_on;
use super::join_conditions::JoinConditions;
use crate::rules::prelude::*;

rule! {
    /// Gives a table the filter that an OR across tables implies for it. The OR itself stays where it is.
    ///
    /// # Sound when
    /// Every branch of the OR has a condition on that table alone. A row that fails all of those fails every branch.
    ///
    /// # Otherwise
    /// In `o.total > 100 OR c.vip`, the second branch says nothing about orders, so any order can still pass.
    "infer-from-or", Infer
}

/// ```text
/// Join ON (c.vip AND o.total > 9) OR (c.new AND o.paid)          Join ON the same
/// ├─ customers c                                           =>    ├─ Filter c.vip OR c.new
/// └─ orders o                                                    │  └─ customers c
///                                                                └─ orders o
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let conditions = JoinConditions::at(site)?;
    for conjunct in conditions.conjuncts {
        let reads_one_side = conditions.node.side_read_by(&conjunct.expr).is_some();
        if *conjunct.expr.op() != Op::Or || reads_one_side || conjunct.expr.is_volatile() {
            continue;
        }
        let firing = conditions.filterable_sides.iter().find_map(|&side| infer_for(site, &conditions, conjunct, side));
        if firing.is_some() {
            return firing;
        }
    }
    None
}

fn infer_for(site: &Site, conditions: &JoinConditions, or: &Conjunct, side: Side) -> Option<Firing> {
    let input = conditions.node.side(side);
    let Some(implied) = implied_on(&or.expr, input.outputs()) else {
        return decline_silent_branch(site, conditions, or, side);
    };
    let new_terms = implied.terms(&Op::And).iter().filter(|term| !conditions.join.inferred.contains(term));
    let inferred: Vec<Conjunct> = new_terms.map(|term| or.implying(term.clone())).collect();
    if inferred.is_empty() {
        return None;
    }

    let plan = conditions.with_filtered_side(site, side, inferred);

    let table = input.tables_holding(Some(implied.columns()));
    let why = format!(
        "Every branch of {or} has a condition on {table}. A row that meets none of them fails the whole OR, so \
         {implied} can run first."
    );
    Some(Firing::new(plan, vec![or.clone()], format!("implies a filter on {table}"), why))
}

/// Some branches have a condition on this side, and one has none.
fn decline_silent_branch(site: &Site, conditions: &JoinConditions, or: &Conjunct, side: Side) -> Option<Firing> {
    let input = conditions.node.side(side);
    let branches = or.expr.args();
    let silent = branches.iter().find(|branch| implied_on(branch, input.outputs()).is_none())?;
    let of_the_others = Expr::or(branches.iter().filter_map(|branch| implied_on(branch, input.outputs())));
    if of_the_others.columns().is_empty() || or.origin != Origin::Written {
        return None;
    }
    site.decline(|| {
        let table = input.tables_holding(Some(of_the_others.columns()));
        let why = format!(
            "The branch {silent} puts no condition on {table} alone, so any of its rows could still pass the OR."
        );
        let wrong = conditions.with_filtered_side(site, side, vec![or.implying(of_the_others.clone())]);
        Obstacle::unsound("silent-branch", why).stops(or, conditions.node).verdict("No filter implied").wrong(wrong)
    })
}
