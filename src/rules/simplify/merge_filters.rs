use crate::rules::prelude::*;

rule! {
    /// Merges a filter into the filter just below it, so that each condition can go on by itself.
    ///
    /// # Sound when
    /// Always: a row must pass both.
    ///
    /// # Otherwise
    /// Nothing can go wrong in merging. Each condition still has to earn its next move alone.
    "merge-filters", Simplify
}

fn apply(site: &Site) -> Option<Firing> {
    let upper = site.node.as_filter()?;
    let below = site.node.input();
    let lower = below.as_filter()?;
    let why = format!("A row must pass both {} and {}, so they make one filter.", Subject(upper), Subject(lower));
    Some(Firing::new(below.filtered(upper.to_vec()), upper.to_vec(), "into the filter below".into(), why))
}
