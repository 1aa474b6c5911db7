use super::crossing::implied_across_keys;
use super::implied::{implied_on, reads_only};
use super::join_conditions::JoinConditions;
use super::parts::has_parts;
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
    let conditions = JoinConditions::with_usable_ors(site)?;
    conditions.ors_and_sides(site).find_map(|(or, side)| infer_for(site, &conditions, or, side))
}

fn infer_for(site: &Site, conditions: &JoinConditions, or: &Conjunct, side: Side) -> Option<Firing> {
    let Some(implied) = implied_on(&or.expr, conditions.node.side(side).outputs()) else {
        note_silent_branch(site, conditions, or, side);
        return None;
    };
    conditions.infer(site, or, side, &implied, |table| {
        format!(
            "Every branch of {or} has a condition on {table}. A row that meets none of them fails the whole OR, so \
             {implied} can run first."
        )
    })
}

/// Some branches have a condition on this side, and one has none.
fn note_silent_branch(site: &Site, conditions: &JoinConditions, or: &Conjunct, side: Side) {
    if site.declines.is_none() || or.origin != Origin::Written {
        return;
    }
    let input = conditions.node.side(side);
    let branches = or.expr.args();
    let of_the_others = Expr::or(branches.iter().filter_map(|branch| implied_on(branch, input.outputs())));
    if of_the_others.columns().is_empty() {
        return;
    }
    // Another rule may find a condition in a branch, through the join's keys or in the parts of a comparison.
    let is_silent = |branch: &&Expr| {
        let has_part_on_side =
            |term: &Expr| has_parts(term) && term.find(&|part| reads_only(part, input.outputs())).is_some();
        implied_across_keys(site, conditions, branch, side).is_none() && branch.find(&has_part_on_side).is_none()
    };
    let Some(silent) = branches.iter().find(is_silent) else { return };
    let table = input.tables_holding(Some(of_the_others.columns()));
    let obstacle = if silent.columns().overlaps(input.outputs()) {
        let why = format!(
            "We find no condition on {table} alone in the branch {silent}, so we cannot show that any of its rows \
             must fail the OR."
        );
        Obstacle::unknown("mixed-branch", why)
    } else {
        let why = format!(
            "The branch {silent} puts no condition on {table} alone, so any of its rows could still pass the OR."
        );
        Obstacle::unsound("silent-branch", why)
    };
    let wrong = conditions.with_filtered_side(site, side, vec![or.implying(of_the_others)]);
    site.note(|| obstacle.stops(or, conditions.node).verdict("No filter implied").wrong(wrong));
}
