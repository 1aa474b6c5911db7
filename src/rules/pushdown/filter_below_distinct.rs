use super::grouping::push_on_keys;
use super::partitions::{Hindrance, Partitioning, Passage};
use super::{forced_below, moved_below};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before DISTINCT or DISTINCT ON.
    ///
    /// # Sound when
    /// Rows that count as duplicates pass or fail together. For DISTINCT that holds unless the condition can tell
    /// equal values apart, such as 5.5 and 5.50. For DISTINCT ON, it must also read only the keys.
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
    let partitioning = Partitioning { keys: &distinct.keys, order: &distinct.order, looks_ahead: Some(false) };
    let sifted = site.select(conjuncts, |conjunct| {
        let hindrance = match partitioning.passage(&conjunct.expr, node.input()) {
            Ok(passage) => return passage == Passage::Keys,
            Err(hindrance) => hindrance,
        };
        site.note(|| {
            let obstacle = match hindrance {
                Hindrance::Splits(column) => picks_another_row(node, distinct, &column),
                Hindrance::Unproved(obstacle) => *obstacle,
            };
            obstacle.stops(conjunct, node).wrong(forced_below(site, conjunct, conjunct.clone()))
        });
        false
    })?;
    let why = format!(
        "{} nothing but keys of {}, so all the rows that compete for one {} pass or fail together.",
        Subject(&sifted.moved).reads(),
        node.mention(),
        keys()
    );
    let plan = moved_below(site, sifted.kept, sifted.moved.clone());
    Some(Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why).taking_as_plain(&distinct.keys))
}

fn picks_another_row(node: &Plan, distinct: &DistinctOn, column: &Expr) -> Obstacle {
    let why = format!(
        "{} keeps one row for each {}, so filtering on {column} first would change which row that is.",
        capital(&node.mention()),
        and_list(&distinct.keys)
    );
    Obstacle::unsound("not-a-key", why)
        .remedy(node.span().map(|span| Remedy::FilterFirst(Barrier::DistinctOn, span.clone())))
}
