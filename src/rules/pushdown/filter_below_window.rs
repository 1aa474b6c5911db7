use super::grouping::stray_column;
use super::{forced_below, moved_below};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before window functions.
    ///
    /// # Sound when
    /// The condition reads only partition keys of every window. It then removes whole partitions, and the values in
    /// the others do not change.
    ///
    /// # Otherwise
    /// `row_number() OVER (PARTITION BY order_id ORDER BY day DESC)` numbers each order's versions from the newest.
    /// Filtering on `day` first would give the number 1 to an older version.
    "filter-below-window", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let Operator::Window(calls) = node.operator() else { return None };
    let sifted = site.sift(conjuncts, |conjunct| {
        if let Some(call) = calls.iter().find(|call| conjunct.columns().contains(&call.column)) {
            let why = || format!("It reads {}, which {} computes.", call.column, mention(call));
            return site.decline(|| Obstacle {
                blocker: call.span.clone(),
                ..Obstacle::inherent("reads-window", why()).stops(conjunct, node)
            });
        }
        match calls.iter().find_map(|call| Some((call, stray_column(&conjunct.expr, &call.partition, node)?))) {
            Some((call, column)) => site.decline(|| splits_partition(site, conjunct, call, &column)),
            None => Some(conjunct.clone()),
        }
    })?;
    let why = format!(
        "{} nothing but partition keys of {}. Whole partitions pass or fail, and no window function looks outside \
         its partition.",
        Subject(&sifted.moved).reads(),
        if calls.len() > 1 { "every window here".into() } else { node.mention() },
    );
    Some(Firing::new(
        moved_below(site, sifted.kept, sifted.results),
        sifted.moved,
        format!("below {}", node.mention()),
        why,
    ))
}

fn mention(call: &WindowCall) -> String {
    call.span.as_ref().map_or("the window".into(), |span| format!("the window on {span}"))
}

fn splits_partition(site: &Site, conjunct: &Conjunct, call: &WindowCall, column: &Expr) -> Obstacle {
    let partitioned = match call.partition.as_slice() {
        [] => "has no PARTITION BY".into(),
        keys => format!("is partitioned by {}", and_list(keys)),
    };
    let effect = match call.function.role() {
        Some(Role::RowNumber | Role::Rank | Role::DenseRank) => format!("which row {} puts first", call.function),
        Some(Role::Neighbour) => format!("which neighbour {} reads", call.function),
        _ => format!("the rows that {} is computed over", call.function),
    };
    let why =
        format!("{} {partitioned}, so filtering on {column} first would change {effect}.", capital(&mention(call)));
    let help = format!(
        "If the window should see only those rows, filter in that query's WHERE. If it should work separately for \
         each {column}, add that to PARTITION BY."
    );
    let obstacle = Obstacle::unsound("not-a-partition-key", why).stops(conjunct, site.node.input()).help(help);
    Obstacle { blocker: call.span.clone(), ..obstacle.wrong(forced_below(site, conjunct, conjunct.clone())) }
}
