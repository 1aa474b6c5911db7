use crate::rules::prelude::*;

rule! {
    /// Turns aggregates over whole partitions of one table into a join with that table's groups. Filters can then
    /// reach the scan that supplies the rows, though not the one that is added up.
    ///
    /// # Sound when
    /// The windows have one PARTITION BY, and no ORDER BY or frame. The join matches NULL with NULL, as partitions do.
    ///
    /// # Otherwise
    /// With ORDER BY, a sum is a running total, and the rows of one partition have different values.
    "window-to-self-join", Lower, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let Operator::Window(calls) = node.operator() else { return None };
    let rows = node.input();
    let partition = &calls.first()?.partition;
    let covers_its_partition = |call: &WindowCall| {
        let is_aggregate = call.function.function().is_some_and(|function| function.is_aggregate());
        is_aggregate
            && !call.depends_on_ties()
            && call.partition == *partition
            && call.order.is_empty()
            && call.frame.is_none()
    };
    let reads_one_table = rows.nodes().all(|below| matches!(below.operator(), Operator::Scan(_) | Operator::Filter(_)));
    let can_run_twice = !node.is_volatile() && node.subqueries().is_empty() && node.outer_columns().is_empty();
    if partition.is_empty() || !calls.iter().all(covers_its_partition) || !reads_one_table || !can_run_twice {
        return None;
    }

    let (copy, renaming) = rows.duplicate();
    let keys: Vec<Item> = partition.iter().map(|key| Item::of(&renaming.expr(key))).collect();
    let on = partition
        .iter()
        .zip(&keys)
        .map(|(own, key)| Conjunct::made(own.clone().same_as((&key.column).into())))
        .collect();
    let totals = calls.iter().map(|call| Item::new(call.column.clone(), renaming.expr(&call.function))).collect();
    let groups = copy.under(Operator::Aggregate(Aggregate::new(keys, totals)));
    let plan = Plan::join(Join::new(JoinKind::Inner, on, JoinSource::Made), rows.clone(), groups, node.span().cloned());

    let why = format!(
        "All the rows with one {} get the same value from {}. So it can be computed once for each group, and joined back.",
        and_list(partition),
        node.mention(),
    );
    Some(Firing::new(plan, Vec::new(), format!("{} becomes a join", node.mention()), why))
}
