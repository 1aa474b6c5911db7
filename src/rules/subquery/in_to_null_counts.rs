use std::rc::Rc;

use super::occurrence::Occurrence;
use crate::rules::prelude::*;

rule! {
    /// Answers IN or NOT IN in any position without a mark join. One join counts the subquery's rows and its non-NULL
    /// values, a left join looks for a match, and CASE works out true, false or unknown. Several columns, ANY and ALL
    /// become two EXISTS: one for a match, and one for an unknown comparison.
    ///
    /// # Sound when
    /// The subquery gives the same rows both times that it runs, and a missing count is read as 0.
    ///
    /// # Otherwise
    /// With the left join alone, NOT IN would return rows although the subquery holds a NULL.
    "in-to-null-counts", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let test = Occurrence::find(site, |found| found.is_quantified() && found.subquery.plan.is_repeatable())?;
    if test.expr.args().len() == 1 && test.matches_one_value() {
        Some(as_counts_and_left_join(&test))
    } else {
        Some(as_two_exists(&test))
    }
}

/// ```text
/// x IN (SELECT y FROM t)          CASE WHEN rows = 0 THEN FALSE WHEN y IS NOT NULL THEN TRUE
/// └─ outer rows             =>         WHEN x IS NULL OR values < rows THEN NULL ELSE FALSE END
///                                 └─ Left join ON x = y
///                                    ├─ Cross join
///                                    │  ├─ outer rows
///                                    │  └─ Aggregate of t: rows = count(*), values = count(y)
///                                    └─ Distinct y of t
/// ```
fn as_counts_and_left_join(test: &Occurrence) -> Firing {
    let outer = &test.expr.args()[0];
    let inner = &test.subquery.columns[0];

    let (copy, renaming) = test.subquery.plan.duplicate();
    let rows = test.numbered_count("rows", Vec::new());
    let values = test.numbered_count("values", vec![Expr::from(&renaming.column(inner))]);
    let counts = copy.under(Operator::Aggregate(Aggregate::new(Vec::new(), vec![rows.clone(), values.clone()])));
    let with_counts = test.join_of(test.input(), test.join(JoinKind::Inner, Vec::new()), &counts).plan;

    let on = vec![Conjunct::made(outer.clone().equals(inner.into()))];
    let distinct_values = test.subquery.plan.distinct(vec![Item::pass(inner)]);
    let joined = test.join_of(&with_counts, test.join(JoinKind::Left, on), &distinct_values);

    let is_empty = Expr::from(&rows.column).equals(Expr::integer(0));
    let has_match = Expr::from(inner).test_not(Test::Null);
    let holds_null = Expr::from(&values.column).compare(Comparison::Less, Expr::from(&rows.column));
    let meets_null = Expr::or([outer.clone().test(Test::Null), holds_null]);
    let branches = [[is_empty, Expr::boolean(false)], [has_match, Expr::boolean(true)], [meets_null, Expr::null()]];
    let answer = Expr::new(Op::Case, branches.into_iter().flatten().chain([Expr::boolean(false)]).collect());
    let plan = test.with_value(joined.plan.clone(), &answer);

    let why = format!(
        "{} has three possible answers. One join counts the subquery's rows and non-NULL values, and a left join \
         looks for a match. No rows gives false, a match gives true, a NULL on either side gives unknown, and \
         anything else false.{}",
        test.expr,
        joined.correlation_note(),
    );
    test.firing(plan, Recast::CountsAndLeftJoin, why)
}

/// `CASE WHEN EXISTS (… WHERE x > y) THEN TRUE WHEN EXISTS (… WHERE (x > y) IS NULL) THEN NULL ELSE FALSE END`.
fn as_two_exists(test: &Occurrence) -> Firing {
    let is_match = test.match_condition();
    let some_match = exists_where(test.subquery, is_match.clone());
    let some_unknown = exists_where(test.subquery, is_match.clone().test(Test::Null)).duplicate();
    let has_match =
        Expr::new(Op::Case, vec![some_match, Expr::boolean(true), some_unknown, Expr::null(), Expr::boolean(false)]);
    let plan = test.with_value(test.input().clone(), &test.answer(has_match));

    let why = format!(
        "{} depends on whether some row makes {is_match} true, and failing that on whether some row makes it unknown. \
         Each is an EXISTS.",
        test.expr
    );
    test.firing(plan, Recast::TwoExists, why)
}

fn exists_where(subquery: &Subquery, condition: Expr) -> Expr {
    let plan = subquery.plan.filtered(vec![Conjunct::made(condition)]);
    let exists = Subquery { kind: SubqueryKind::Exists, plan, columns: Vec::new(), ..subquery.clone() };
    Expr::new(Op::Subquery(Rc::new(exists)), Vec::new())
}
