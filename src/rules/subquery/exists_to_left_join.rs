use super::occurrence::Occurrence;
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Answers EXISTS in any position without a semi, anti or mark join: a left join to the subquery, cut to one row
    /// that holds TRUE. That flag is NULL exactly where nothing matched.
    ///
    /// # Sound when
    /// The flag is computed below the join, and each outer row has at most one match.
    ///
    /// # Otherwise
    /// A column of the subquery cannot serve as the flag if it may itself be NULL.
    "exists-to-left-join", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let exists = Occurrence::find(site, |found| found.is_exists())?;

    let flag = exists.numbered_column("found", Type::Boolean);
    let joined = exists.join_of(exists.input(), exists.join(JoinKind::Left, Vec::new()), &exists.one_row_if_any(&flag));
    let plan = exists.with_value(joined.plan.clone(), &Expr::from(&flag).test_not(Test::Null));

    let why = format!(
        "The subquery is cut to one row holding the flag {flag}, and left joined to {}. {} is true where the flag is \
         not NULL.{}",
        exists.input().tables(),
        exists.expr,
        joined.correlation_note(),
    );
    Some(exists.firing(plan, Recast::Join(JoinKind::Left), why))
}
