use std::rc::Rc;

use super::occurrence::Occurrence;
use crate::rules::prelude::*;

rule! {
    /// Turns an uncorrelated EXISTS into `(SELECT COUNT(*) ...) > 0`, for an engine that has no semi join for it.
    ///
    /// # Sound when
    /// Always: a count is never NULL, and is above 0 exactly when there is a row.
    ///
    /// # Otherwise
    /// `COUNT(x)` would not do, since it skips the rows in which `x` is NULL.
    "exists-to-count", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let exists = Occurrence::find(site, |found| found.is_exists() && !found.is_correlated())?;

    let count = Item::of(&Expr::call("count", Vec::new()));
    let counted = Subquery {
        kind: SubqueryKind::Scalar,
        plan: exists.subquery.plan.under(Operator::Aggregate(Aggregate::new(Vec::new(), vec![count.clone()]))),
        columns: vec![count.column],
        ..Subquery::clone(exists.subquery)
    };
    let test = Expr::new(Op::Subquery(Rc::new(counted)), Vec::new()).compare(Comparison::Greater, Expr::integer(0));
    let plan = exists.with_value(exists.input().clone(), &test);

    let why = format!(
        "{} does not read the outer row, so its rows are counted once, and the count is compared with 0.",
        exists.expr
    );
    Some(exists.firing(plan, Recast::Count, why))
}
