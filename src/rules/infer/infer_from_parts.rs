use super::crossing::Crossing;
use super::implied::reads_only;
use super::join_conditions::JoinConditions;
use super::parts::{field_pairs, has_parts, implied_by_parts, is_never_null_at};
use crate::rules::prelude::*;

rule! {
    /// Gives a table the filter that follows from a comparison of rows, or a BETWEEN, that spans tables and must stay
    /// whole. `(o.day, c.region) IN ((2, 'north'), (3, 'south'))` implies `o.day = 2 OR o.day = 3`.
    ///
    /// # Sound when
    /// The filter holds of every row that passes the whole. Equal rows agree in every field. Of rows compared with
    /// `<` or `>`, only the first field is bounded.
    ///
    /// # Otherwise
    /// `(o.day, c.id) > (5, 7)` says nothing of `c.id` alone: `(6, 1)` passes.
    "infer-from-parts", Infer
}

fn apply(site: &Site) -> Option<Firing> {
    let conditions = JoinConditions::at(site)?;
    for conjunct in conditions.spanning_both_sides().filter(|conjunct| conjunct.expr.find(&has_parts).is_some()) {
        let firing = conditions.filterable_sides.iter().find_map(|&side| infer_for(site, &conditions, conjunct, side));
        if firing.is_some() {
            return firing;
        }
    }
    let join = site.node.as_join()?;
    join.on.iter().find_map(|link| copy_across_fields(site, join, link))
}

fn infer_for(site: &Site, conditions: &JoinConditions, whole: &Conjunct, side: Side) -> Option<Firing> {
    let columns = conditions.node.side(side).outputs();
    let on_this_side = |term: &Expr| if reads_only(term, columns) { Some(term.clone()) } else { None };
    let implied = implied_by_parts(&whole.expr, &|expr| is_never_null_at(site.node, expr), &on_this_side)?;

    conditions.infer(site, whole, side, &implied, |table| {
        format!("{whole} can hold only where {implied} does. That reads {table} alone, so it can run first.")
    })
}

/// Each pair of fields of `(a.x, a.y) = (b.x, b.y)` serves as a key of the join.
fn copy_across_fields(site: &Site, join: &Join, link: &Conjunct) -> Option<Firing> {
    let (first, second) = link.expr.as_equality()?;
    field_pairs(first, second)?.into_iter().find_map(|(first, second)| {
        let equality = first.clone().equals(second.clone());
        let crossings = Crossing::both_ways(link, site.node.key_pair(&equality)?, false);
        crossings
            .iter()
            .filter(|crossing| !join.kind.preserves(crossing.receiver))
            .find_map(|one| one.copy(site, join, |_| true))
    })
}
