use super::moved_below;
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before ORDER BY, LIMIT NULL, or the numbering of rows that decorrelation adds.
    ///
    /// # Sound when
    /// The operator removes no row, so that the rows that pass come out in the same order either way.
    ///
    /// # Otherwise
    /// With a LIMIT, the order decides which rows come out. That takes `filter-below-limit`.
    "filter-below-sort", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let sifted = match node.operator() {
        Operator::Sort(_) => site.select(conjuncts, |_| true),
        Operator::Limit(limit) if limit.removes_no_row() => site.select(conjuncts, |_| true),
        Operator::RowId(id) => site.select(conjuncts, |conjunct| !conjunct.columns().contains(id)),
        _ => None,
    }?;
    let subject = Subject(&sifted.moved);
    let why =
        format!("{} removes no row, so {subject} can run first and leave it fewer rows.", capital(&node.mention()));
    let plan = moved_below(site, sifted.kept, sifted.moved.clone());
    Some(Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why))
}
