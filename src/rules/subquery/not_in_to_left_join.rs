use super::occurrence::{KeptRows, Occurrence};
use crate::rules::prelude::*;

rule! {
    /// Answers an uncorrelated NOT IN without an anti join: a semi join requires that the subquery holds no NULL, and
    /// a left join with IS NULL keeps the rows that have no match.
    ///
    /// # Sound when
    /// The left join also matches an outer NULL with every row. Such a row then survives only if the subquery is
    /// empty, as SQL requires.
    ///
    /// # Otherwise
    /// Joined on the equality alone, a row with a NULL key finds no match and is returned.
    "not-in-to-left-join", Unnest, off_by_default
}

/// ```text
/// Filter x NOT IN (SELECT y FROM t)          Filter NOT y IS NOT NULL
/// └─ outer rows                        =>    └─ Left join ON x = y OR x IS NULL
///                                               ├─ Semi join
///                                               │  ├─ outer rows
///                                               │  └─ one row, if t has no NULL in y
///                                               └─ t
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let not_in = Occurrence::find(site, is_simple_not_in)?;
    let outer = &not_in.expr.args()[0];
    let inner = &not_in.subquery.columns[0];

    let semi_join = not_in.join(JoinKind::Semi, Vec::new());
    let checked = not_in.join_of(not_in.input(), semi_join, &one_row_if_no_null(&not_in)).plan;
    let may_match = Expr::or([outer.clone().equals(inner.into()), outer.clone().test(Test::Null)]);
    let left_join = not_in.join(JoinKind::Left, vec![Conjunct::made(may_match)]);
    let joined = Plan::join(left_join, checked, not_in.subquery.plan.clone(), Some(not_in.subquery.span.clone()));
    let plan = not_in.with_value(joined, &Expr::from(inner).test_not(Test::Null));

    let why = format!(
        "There is no anti join here. One NULL in {inner} would fail every row, so a semi join first requires that \
         there is none. A left join then looks for a match, and the rows where {inner} IS NULL found none."
    );
    Some(not_in.firing(plan, Recast::LeftJoinAndNullCount, why))
}

fn is_simple_not_in(found: &Occurrence) -> bool {
    found.subquery.kind == SubqueryKind::IN
        && found.keeps(KeptRows::Unmatched)
        && found.expr.args().len() == 1
        && !found.is_correlated()
        && found.subquery.plan.is_repeatable()
}

fn one_row_if_no_null(not_in: &Occurrence) -> Plan {
    let (copy, renaming) = not_in.subquery.plan.duplicate();
    let value = Expr::from(&renaming.column(&not_in.subquery.columns[0]));
    let nulls = not_in.numbered_count("nulls", Vec::new());
    copy.filtered(vec![Conjunct::made(value.test(Test::Null))])
        .under(Operator::Aggregate(Aggregate::new(Vec::new(), vec![nulls.clone()])))
        .filtered(vec![Conjunct::made(Expr::from(&nulls.column).equals(Expr::integer(0)))])
}
