use super::grouping::on_determined_values;
use super::moved_below;
use super::partitions::{Passage, passage_through};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before a grouping, a window or DISTINCT ON, when it reads a column that the keys determine or
    /// equal.
    ///
    /// # Sound when
    /// Rows with the same keys must have the same value in that column: the keys hold a table's primary key, or a join
    /// or filter equates the column with one of them. Whole groups then pass or fail.
    ///
    /// # Otherwise
    /// Partitioned by `name`, two customers called Kim share a partition, though one is from the north and one is not.
    /// Filtering on `region` first would change the other's rank.
    "filter-on-determined-column", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let sifted = match node.operator() {
        Operator::Aggregate(aggregate) => {
            site.sift(conjuncts, |conjunct| on_determined_values(node, aggregate, conjunct))
        }
        Operator::Window(_) | Operator::DistinctOn(_) => site.sift(conjuncts, |conjunct| {
            (passage_through(node, &conjunct.expr) == Some(Passage::Determined)).then(|| conjunct.clone())
        }),
        _ => None,
    }?;
    let read: ColumnSet = sifted.results.iter().flat_map(|below| below.columns().iter().cloned()).collect();
    let read: Vec<Expr> = read.intersection(node.input().outputs()).iter().map(Expr::from).collect();
    let why = format!(
        "Rows that have the same keys in {} also have the same {}, because of the keys and equalities below it. So \
         they pass or fail {} together.",
        node.mention(),
        and_list(&read),
        Subject(&sifted.results),
    );
    let plan = moved_below(site, sifted.kept, sifted.results);
    Some(Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why).taking_as_plain(&read))
}
