use super::moved_below;
use super::order_prefix::{Prefix, follows_order, keeps_prefix, spans_keys, unproved};
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before LIMIT or OFFSET, in the few cases where that moves no row to another position.
    ///
    /// # Sound when
    /// The condition keeps the start of the order, as `id < 5` does of `ORDER BY id`, and NULLs sort with the rows that
    /// fail. Or the LIMIT has at most one row to choose from, or keeps none.
    ///
    /// # Otherwise
    /// A filter above `ORDER BY total DESC LIMIT 10` asks which of the ten largest orders are from the north. Below
    /// the LIMIT it asks for the ten largest northern orders.
    "filter-below-limit", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let Operator::Limit(limit) = node.operator() else { return None };
    if limit.removes_no_row() {
        return None;
    }
    let keeps_nothing = limit.count.as_ref().and_then(Expr::as_integer) == Some(0);
    let has_no_choice = keeps_nothing || node.input().is_unique_on(&ColumnSet::default());
    let sifted = site.select(conjuncts, |conjunct| has_no_choice || keeps_the_first_rows(site, conjunct))?;
    let subject = Subject(&sifted.moved);
    let why = if keeps_nothing {
        format!("No row comes out of {}, wherever {subject} runs.", node.mention())
    } else if has_no_choice {
        format!("At most one row reaches {}, so no other can take its place when {subject} runs first.", node.mention())
    } else {
        format!(
            "The rows that fail {subject} come after all those that pass. Removing them before {} leaves every other \
             row in its position.",
            node.mention()
        )
    };
    let plan = moved_below(site, sifted.kept, sifted.moved.clone());
    Some(Firing::new(plan, sifted.moved, format!("below {}", node.mention()), why))
}

fn keeps_the_first_rows(site: &Site, conjunct: &Conjunct) -> bool {
    let sorted = site.node.input().input();
    let verdict = match sorted.operator() {
        Operator::Sort(keys) => {
            let constants = sorted.determined_by(&[]);
            let varies = |key: &&SortKey| !key.expr.columns().is_subset(&constants);
            keys.iter().find(varies).map(|key| match keeps_prefix(&conjunct.expr, key, sorted) {
                Prefix::No if spans_keys(&conjunct.expr, keys) || follows_order(&conjunct.expr, key, sorted) => {
                    (key, Prefix::Perhaps)
                }
                prefix => (key, prefix),
            })
        }
        _ => None,
    };
    if let Some((_, Prefix::Yes)) = verdict {
        return true;
    }
    site.note(|| {
        if conjunct.columns().is_subset(&sorted.determined_by(&[])) {
            let why =
                "What it reads is equal in all the rows, so it may be safe to run first. We do not make that move.";
            return Obstacle::unsupported("one-answer", why.into()).stops(conjunct, site.node.input());
        }
        let obstacle = verdict.and_then(|(key, prefix)| unproved(prefix, key));
        let obstacle = obstacle.unwrap_or_else(|| moves_other_rows_up(site.node.input()));
        obstacle.stops(conjunct, site.node.input()).wrong(forced_below_the_order(site, conjunct))
    });
    false
}

fn moves_other_rows_up(limit: &Plan) -> Obstacle {
    let why = format!(
        "{} picks rows by their position. Filtering first would move other rows into those positions.",
        capital(&limit.mention())
    );
    Obstacle::unsound("limit", why).remedy(limit.span().map(|span| Remedy::FilterFirst(Barrier::Limit, span.clone())))
}

/// The filter goes below the ORDER BY too, which SQL keeps together with its LIMIT.
fn forced_below_the_order(site: &Site, conjunct: &Conjunct) -> WrongMove {
    fn filtered_below_sorts(plan: &Plan, conjunct: &Conjunct) -> Plan {
        match plan.operator() {
            Operator::Sort(_) => plan.with_input(filtered_below_sorts(plan.input(), conjunct)),
            _ => plan.filtered(vec![conjunct.clone()]),
        }
    }
    let limit = site.node.input();
    site.filter_without(conjunct, limit.with_input(filtered_below_sorts(limit.input(), conjunct)))
}
