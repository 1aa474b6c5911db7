use super::grouping::{push_on_keys, stray_column};
use super::{forced_below, moved_below};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before DISTINCT or DISTINCT ON.
    ///
    /// # Sound when
    /// Rows that count as duplicates pass or fail together. For DISTINCT that always holds. For DISTINCT ON, the
    /// condition must read only the keys.
    ///
    /// # Otherwise
    /// `DISTINCT ON (device)` picks each device's newest reading, and `WHERE state = 'fault'` then asks which devices
    /// are faulty now. Applied first, it finds every device that was ever faulty.
    "filter-below-distinct", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let distinct = match node.operator() {
        Operator::Aggregate(aggregate @ Aggregate { distinct: true, .. }) => {
            return push_on_keys(site, aggregate, |subject| {
                format!(
                    "Duplicates pass or fail {subject} together, so {} can run before {}.",
                    subject.it(),
                    node.mention()
                )
            });
        }
        Operator::DistinctOn(distinct) => distinct,
        _ => return None,
    };
    let keys = || and_list(&distinct.keys);
    let sifted = site.sift(conjuncts, |conjunct| match stray_column(&conjunct.expr, &distinct.keys, node) {
        None => Some(conjunct.clone()),
        Some(column) => site.decline(|| {
            let why = format!(
                "{} keeps one row for each {}, so filtering on {column} first would change which row that is.",
                capital(&node.mention()),
                keys()
            );
            let help = "If the row should be picked among those that pass, put the condition in that query's WHERE.";
            Obstacle::unsound("not-a-key", why).stops(conjunct, node).help(help).wrong(forced_below(
                site,
                conjunct,
                conjunct.clone(),
            ))
        }),
    })?;
    let why = format!(
        "{} nothing but keys of {}, so all the rows that compete for one {} pass or fail together.",
        Subject(&sifted.moved).reads(),
        node.mention(),
        keys()
    );
    Some(Firing::new(
        moved_below(site, sifted.kept, sifted.results),
        sifted.moved,
        format!("below {}", node.mention()),
        why,
    ))
}
