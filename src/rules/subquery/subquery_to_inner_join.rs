use super::occurrence::{KeptRows, Occurrence};
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Answers IN or EXISTS without a semi join: an inner join to the subquery's distinct rows.
    ///
    /// # Sound when
    /// The test is a whole conjunct of WHERE or HAVING, and compares for equality. After DISTINCT, each outer row has
    /// at most one match.
    ///
    /// # Otherwise
    /// Without DISTINCT, the join returns an outer row once for each match.
    "subquery-to-inner-join", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let test = Occurrence::find(site, |found| {
        found.keeps(KeptRows::Matched) && (found.is_exists() || found.matches_one_value())
    })?;

    let distinct_rows = if test.is_exists() {
        test.one_row_if_any(&test.numbered_column("found", Type::Boolean))
    } else if test.subquery.plan.is_unique_on(&test.subquery.columns.clone().into()) && !test.is_correlated() {
        test.subquery.plan.clone()
    } else {
        test.subquery.plan.distinct(test.subquery.columns.iter().map(Item::pass).collect())
    };
    let joined = test.join_of(test.input(), test.join(JoinKind::Inner, test.comparisons()), &distinct_rows);
    let plan = test.without_conjunct(joined.plan.clone());

    let why = format!(
        "{} keeps the rows of {} that have a match. With no duplicates in the subquery there is at most one, so \
         an inner join repeats no row.{}",
        test.enclosing,
        test.input().tables(),
        joined.correlation_note(),
    );
    Some(test.firing(plan, Recast::Join(JoinKind::Inner), why))
}
