use crate::rules::prelude::*;

rule! {
    /// Applies a filter on grouping keys before the grouping. This is what turns HAVING on a key into WHERE.
    ///
    /// # Sound when
    /// The condition reads only keys that are in every grouping set, and no set is empty. It then removes whole
    /// groups, and leaves the others as they were.
    ///
    /// # Otherwise
    /// `GROUP BY ROLLUP (region) HAVING region = 'north'` removes the grand total. Applied first, the condition
    /// keeps a grand total, and of the north alone.
    "filter-below-aggregate", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let Operator::Filter(_) = site.node.operator() else { return None };
    let node = site.node.input();
    let Operator::Aggregate(aggregate @ Aggregate { distinct: false, .. }) = node.operator() else { return None };
    super::grouping::push_on_keys(site, aggregate, |subject| {
        format!(
            "{} nothing but keys of {}. All the rows of a group pass or fail together, so they can be filtered \
             before they are grouped.",
            subject.reads(),
            node.mention()
        )
    })
}
