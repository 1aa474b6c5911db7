use super::partitions::{Hindrance, Partitioning, Passage};
use super::unread_rows::may_remove_only_unread_rows;
use super::{forced_below, moved_below};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before window functions.
    ///
    /// # Sound when
    /// The condition reads only partition keys of every window, and cannot tell equal keys apart. It then removes
    /// whole partitions, and the values in the others do not change.
    ///
    /// # Otherwise
    /// `row_number() OVER (PARTITION BY order_id ORDER BY day DESC)` numbers each order's versions from the newest.
    /// Filtering on `status` first could give the number 1 to an older version.
    "filter-below-window", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let Operator::Window(calls) = node.operator() else { return None };
    let sifted = site.select(conjuncts, |conjunct| reads_only_keys(site, calls, conjunct))?;
    let why = format!(
        "{} nothing but partition keys of {}. Whole partitions pass or fail, and no window function looks outside \
         its partition.",
        Subject(&sifted.moved).reads(),
        if calls.len() > 1 { "every window here".into() } else { node.mention() },
    );
    let plan = moved_below(site, sifted.kept, sifted.moved.clone());
    let firing = Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why);
    Some(firing.taking_as_plain(calls.iter().flat_map(|call| &call.partition)))
}

fn reads_only_keys(site: &Site, calls: &[WindowCall], conjunct: &Conjunct) -> bool {
    let node = site.node.input();
    let stopped_by = |call: &WindowCall, obstacle: Obstacle| Obstacle {
        blocker: call.span.clone(),
        ..obstacle.stops(conjunct, node)
    };
    if let Some(call) = calls.iter().find(|call| conjunct.columns().contains(&call.column)) {
        let why = || format!("It reads {}, which {} computes.", call.column, mention(call));
        site.note(|| stopped_by(call, Obstacle::inherent("reads-window", why())));
        return false;
    }
    let verdicts: Vec<_> =
        calls.iter().map(|call| Partitioning::of_call(call).passage(&conjunct.expr, node.input())).collect();
    let may_be_harmless = |call| may_remove_only_unread_rows(&conjunct.expr, call, node.input());
    let certain = calls.iter().zip(&verdicts).find_map(|(call, verdict)| match verdict {
        Err(Hindrance::Splits(column)) if !may_be_harmless(call) => Some((call, splits_partition(call, column))),
        _ => None,
    });
    let uncertain = calls.iter().zip(&verdicts).find_map(|(call, verdict)| match verdict {
        Err(Hindrance::Unproved(obstacle)) => Some((call, Obstacle::clone(obstacle))),
        Err(Hindrance::Splits(_)) => Some((call, perhaps_unread(call))),
        _ => None,
    });
    if let Some((call, obstacle)) = certain.or(uncertain) {
        site.note(|| stopped_by(call, obstacle.wrong(forced_below(site, conjunct, conjunct.clone()))));
    }
    verdicts.iter().all(|verdict| matches!(verdict, Ok(Passage::Keys)))
}

fn mention(call: &WindowCall) -> String {
    call.span.as_ref().map_or("the window".into(), |span| format!("the window on {span}"))
}

fn perhaps_unread(call: &WindowCall) -> Obstacle {
    let why = format!(
        "It could run first if {} takes nothing from the rows that fail it, and we cannot tell whether that is so.",
        call.function
    );
    Obstacle::unknown("perhaps-unread", why)
}

fn splits_partition(call: &WindowCall, column: &Expr) -> Obstacle {
    let partitioned = match call.partition.as_slice() {
        [] => "has no PARTITION BY".into(),
        keys => format!("is partitioned by {}", and_list(keys)),
    };
    let effect = match call.function.role() {
        Some(Role::RowNumber | Role::Rank | Role::DenseRank) => format!("how {} numbers the rows", call.function),
        Some(Role::Lag | Role::Lead) => format!("which neighbour {} reads", call.function),
        _ => format!("the rows that {} is computed over", call.function),
    };
    let why =
        format!("{} {partitioned}, so filtering on {column} first would change {effect}.", capital(&mention(call)));
    Obstacle::unsound("not-a-partition-key", why)
        .remedy(call.span.clone().map(|span| Remedy::FilterFirst(Barrier::Window, span)))
        .remedy(call.span.clone().map(Remedy::AddToPartition))
}
