use super::occurrence::{KeptRows, Occurrence};
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Answers a correlated IN, or an EXISTS correlated by more than equalities, without a semi join: numbers the
    /// outer rows, left joins the subquery, and counts the matches of each number.
    ///
    /// # Sound when
    /// Grouping by the number brings each outer row back to one row, even if two of them are alike. For IN, the join
    /// also admits the pairs whose comparison is unknown, and they are counted apart.
    ///
    /// # Otherwise
    /// Grouped by their columns alone, duplicate outer rows would merge.
    "subquery-to-match-counts", Unnest, off_by_default
}

/// ```text
/// Filter EXISTS (SELECT * FROM orders o            Filter pairs1 > 0
/// │              WHERE o.day > c.since)      =>    └─ Aggregate by row1, c.*: pairs1 = count(found1)
/// └─ customers c                                      └─ Left join ON o.day > c.since
///                                                        ├─ customers c, numbered in row1
///                                                        └─ orders o, with found1 = TRUE
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let test = Occurrence::find(site, is_wanted)?;
    let only_matches = site.options.unnest.count_matches_by_inner_join && test.keeps(KeptRows::Matched);

    let row_id = test.numbered_column("row", Type::BIGINT);
    let flag = test.numbered_column("found", Type::Boolean);
    let numbered = test.input().under(Operator::RowId(row_id.clone()));
    let mut on = Vec::new();
    if test.is_quantified() {
        on.push(Conjunct::made(test.match_condition().test_not(Test::False)));
    }
    let kind = if only_matches { JoinKind::Inner } else { JoinKind::Left };
    let joined = test.join_of(&numbered, test.join(kind, on), &flagged_rows(&test, &flag));

    let (counts, has_match) = counts_and_verdict(&test, &flag);
    let keys = std::iter::once(&row_id).chain(test.input().outputs().iter()).map(Item::pass).collect();
    let grouped =
        joined.plan.extended(joined.deferred.clone()).under(Operator::Aggregate(Aggregate::new(keys, counts)));
    let plan = test.with_value(grouped, &test.answer(has_match));

    let why = format!(
        "There is no semi join for {} here. The rows of {} are numbered and joined to the subquery, and the matches \
         of each number are counted.{}{}",
        test.expr,
        test.input().tables(),
        if only_matches { " Only rows with a match pass, so the join is inner." } else { "" },
        joined.correlation_note(),
    );
    Some(test.firing(plan, Recast::JoinAndCount, why))
}

fn is_wanted(found: &Occurrence) -> bool {
    found.is_correlated() && (found.is_quantified() || (found.is_exists() && !has_only_equalities(found)))
}

/// Only equalities can be lifted through DISTINCT.
fn has_only_equalities(exists: &Occurrence) -> bool {
    let flag = exists.numbered_column("found", Type::Boolean);
    exists.can_lift(exists.join(JoinKind::Left, Vec::new()), &exists.one_row_if_any(&flag))
}

/// The subquery's rows with TRUE in `flag`, which is then NULL only where the left join pads it.
fn flagged_rows(test: &Occurrence, flag: &Column) -> Plan {
    let rows = if test.is_exists() { test.bare_rows() } else { &test.subquery.plan };
    let mut items: Vec<Item> = test.subquery.columns.iter().map(Item::pass).collect();
    items.push(Item::new(flag.clone(), Expr::boolean(true)));
    rows.projected(items)
}

/// What to count for each outer row, and whether by those counts it has a match.
fn counts_and_verdict(test: &Occurrence, flag: &Column) -> (Vec<Item>, Expr) {
    let is_positive = |count: &Item| Expr::from(&count.column).compare(Comparison::Greater, Expr::integer(0));
    let pairs = test.numbered_count("pairs", vec![flag.into()]);
    let has_pair = is_positive(&pairs);
    if test.is_exists() {
        return (vec![pairs], has_pair);
    }
    // A pair that is not a match is one whose comparison is unknown.
    let is_match = Expr::and([flag.into(), test.match_condition()]);
    let matches = test.numbered_count("matches", vec![Expr::new(Op::Case, vec![is_match, Expr::integer(1)])]);
    let branches = vec![is_positive(&matches), Expr::boolean(true), has_pair, Expr::null(), Expr::boolean(false)];
    (vec![matches, pairs], Expr::new(Op::Case, branches))
}
