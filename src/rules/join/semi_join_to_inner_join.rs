use crate::rules::prelude::*;

rule! {
    /// Turns a semi join into an inner join when no row can have two matches. A planner may then read either input
    /// first.
    ///
    /// # Sound when
    /// The join's equalities cover a whole unique or grouping key of the right input.
    ///
    /// # Otherwise
    /// A customer with three orders comes out of a semi join once, and out of an inner join three times.
    "semi-join-to-inner-join", Prepare, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if join.kind != JoinKind::Semi || node.is_dependent() || !node.has_at_most_one_match_in(Side::Right) {
        return None;
    }
    let why = format!(
        "A row of {} has at most one match among {}, so an inner join repeats no row.",
        node.input().tables(),
        node.side(Side::Right).rows_of_tables(),
    );
    let plan = super::with_kind(node, join, JoinKind::Inner);
    let firing = Firing::new(plan, join.on.clone(), format!("makes {} an inner join", node.mention()), why);
    if !matches!(join.source, JoinSource::Subquery { kind: SubqueryKind::Quantified(..), .. }) {
        return Some(firing);
    }
    Some(firing.fate(Fate::Recast(Recast::Join(JoinKind::Inner))))
}
