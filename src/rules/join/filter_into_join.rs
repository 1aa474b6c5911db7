use crate::rules::prelude::*;

rule! {
    /// Adds a filter that reads both inputs of an inner join to the join's condition.
    ///
    /// # Sound when
    /// The join is inner. Then ON and WHERE mean the same: both remove the pairs that fail.
    ///
    /// # Otherwise
    /// In an outer join, a pair that fails WHERE is removed. A pair that fails ON leaves its preserved row to come
    /// out with NULLs.
    "filter-into-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let (conjuncts, node, join) = site.filter_on_join()?;
    match join.kind {
        JoinKind::Inner if !join.is_cross() => super::absorb_two_sided(site, |subject, tables| {
            format!(
                "{} {tables}, so {} cannot go below the join. For an inner join ON and WHERE mean the same.",
                subject.reads(),
                subject.it()
            )
        }),
        JoinKind::Left | JoinKind::Right | JoinKind::Full if site.declines.is_some() => {
            let two_sided = conjuncts.iter().filter(|conjunct| super::reads_both(node, conjunct));
            for conjunct in two_sided.filter(|conjunct| !conjunct.expr.is_volatile()) {
                site.note(|| outer_join(site, join, conjunct));
            }
            None
        }
        _ => None,
    }
}

fn outer_join(site: &Site, join: &Join, conjunct: &Conjunct) -> Obstacle {
    let node = site.node.input();
    let why = format!(
        "It reads both sides of {}, so it can go to neither. In ON it would no longer remove a row, but only take \
         away its match.",
        node.mention(),
    );
    let on = [join.on.clone(), vec![conjunct.clone()]].concat();
    let wrong = site.filter_without(conjunct, node.with_operator(Operator::Join(Join { on, ..join.clone() })));
    Obstacle::unsound("outer-join", why).stops(conjunct, node).wrong(wrong)
}
