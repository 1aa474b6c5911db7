use super::null_hazard::null_hazard;
use super::occurrence::{KeptRows, Occurrence};
use crate::rules::prelude::*;

rule! {
    /// Turns `x NOT IN (subquery)`, or `x > ALL (subquery)`, into a null-aware anti join: one in which an unknown
    /// comparison also counts as a match. If neither side can be NULL, it makes a plain anti join.
    ///
    /// # Sound when
    /// The test is a whole conjunct of WHERE or HAVING. Only the test's own comparisons are null-aware, each column
    /// by itself. The subquery's conditions on the outer row are ordinary ones.
    ///
    /// # Otherwise
    /// `1 NOT IN (2, NULL)` is unknown, so the row is removed. A plain anti join finds no match and returns it.
    "not-in-to-anti-join", Unnest
}

/// ```text
/// Filter c.id NOT IN (SELECT o.customer           Anti join, null-aware on c.id = o.customer, ON o.shop = c.shop
/// │    FROM orders o WHERE o.shop = c.shop)  =>   ├─ customers c
/// └─ customers c                                  └─ orders o
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let not_in = Occurrence::find(site, |found| {
        found.is_quantified() && found.keeps(KeptRows::Unmatched) && found.joins_directly()
    })?;
    let nullable = not_in.nullable_operands();
    if nullable.is_empty() { Some(as_plain_anti_join(&not_in)) } else { Some(as_null_aware(&not_in, &nullable)) }
}

fn as_plain_anti_join(not_in: &Occurrence) -> Firing {
    let joined = not_in.joined(not_in.join(JoinKind::Anti, not_in.comparisons()));
    let plan = not_in.without_conjunct(joined.plan.clone());

    let why = format!(
        "{} Neither side can be NULL, so that is a plain anti join.{}",
        meaning(not_in),
        joined.correlation_note()
    );
    Firing { by_hand: vec![Remedy::UseNotExists], ..not_in.firing(plan, Recast::Join(JoinKind::Anti), why) }
}

fn as_null_aware(not_in: &Occurrence, nullable: &[Expr]) -> Firing {
    let joined = not_in.joined(Join { null_aware: not_in.comparisons(), ..not_in.join(JoinKind::Anti, Vec::new()) });
    let plan = not_in.without_conjunct(joined.plan.clone());

    let why = format!(
        "{} With a NULL it is unknown, not false, so the anti join is null-aware: unknown counts as a match.{}",
        meaning(not_in),
        joined.correlation_note()
    );
    let mut firing = not_in.firing(plan, Recast::NullAwareAntiJoin, why);
    firing.by_hand.push(Remedy::UseNotExists);
    // Where the correlation finds no row for a NULL, there is no comparison for that NULL to make unknown.
    let meets_no_row = |operand: &Expr| {
        operand.as_column().is_some() && joined.lifted.iter().any(|lifted| lifted.expr.rejects_nulls(operand.columns()))
    };
    let harmful: Vec<Expr> = nullable.iter().filter(|operand| !meets_no_row(operand)).cloned().collect();
    if !harmful.is_empty() {
        let plain = not_in.joined(not_in.join(JoinKind::Anti, not_in.comparisons()));
        let wrong = not_in.site.filter_without(&Conjunct::made(not_in.enclosing.clone()), plain.plan);
        firing.alternatives.push(not_in.attributed(null_hazard(not_in, &harmful).wrong(wrong)));
    }
    firing
}

fn meaning(not_in: &Occurrence) -> String {
    format!(
        "{} keeps a row of {} only if {} is false for every row of the subquery.",
        not_in.enclosing,
        not_in.input().tables(),
        not_in.match_condition()
    )
}
