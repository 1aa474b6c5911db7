use crate::rules::prelude::*;

rule! {
    /// Turns a cross join with a filter on both its inputs into an inner join. This is how the conditions in WHERE
    /// become the keys of a comma join.
    ///
    /// # Sound when
    /// The condition gives the same answer each time. An inner join is a cross join followed by a filter, except
    /// that it need not build the pairs that fail.
    ///
    /// # Otherwise
    /// A hash join works out each key once for each row, not once for each pair, so a volatile condition stays out.
    "cross-join-to-inner", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let (_, _, join) = site.filter_on_join()?;
    if !join.is_cross() {
        return None;
    }
    let firing = super::absorb_two_sided(site, |subject, tables| phrase!("{} {tables}.", subject.reads()))?;
    Some(
        firing.by_principle(
            "A cross join followed by a filter is an inner join, which need not build the pairs that fail.",
        ),
    )
}
