use std::rc::Rc;

use crate::rules::prelude::*;

rule! {
    /// Treats a scalar subquery in a condition as one value, if it does not read the outer row. The condition then
    /// moves as a comparison with a constant does, as far as a scan. The value is known only at run time, so a planner
    /// cannot prune by it. Only an engine that runs the subquery before the scan can skip partitions or files.
    ///
    /// # Sound when
    /// The subquery reads no column of an enclosing query, and calls nothing volatile.
    ///
    /// # Otherwise
    /// `total > (SELECT avg(total) FROM orders p WHERE p.shop = o.shop)` has another bound for each shop, and no one
    /// value can stand for it.
    "scalar-subquery-to-value", UnnestScalar
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    if node.subqueries().is_empty() {
        return None;
    }
    let conjunct = node.conjuncts().find(|conjunct| compares_column_with_values(&conjunct.expr))?;
    let subquery = conjunct.expr.per_row_subquery()?;

    let value = Subquery { is_run_time_value: true, ..Subquery::clone(subquery) };
    let value = Expr::new(Op::Subquery(Rc::new(value)), Vec::new());
    let mut swap = |part: &Expr| if part.as_subquery() == Some(subquery) { Some(value.clone()) } else { None };
    let plan = node.with_operator(node.operator().map_exprs(|expr| expr.replace(&mut swap)));

    let number = subquery.number;
    let is_one_row = subquery.kind == SubqueryKind::Exists || subquery.plan.is_unique_on(&ColumnSet::default());
    let why = format!(
        "Subquery {number} does not read the outer row, so it gives one value for the whole query{}, and the \
         condition can move as if that were a constant. The value is known only at run time: nothing can be pruned by \
         it while planning, and only an engine that runs the subquery first can skip partitions or files by it.",
        if is_one_row { "" } else { " (a second row is an error)" },
    );
    Some(Firing::new(plan, vec![conjunct.clone()], format!("subquery {number} becomes a run-time value"), why))
}

/// Whether the condition reads a column and a scalar subquery, and each of its subqueries has one value for the whole
/// query. An EXISTS may be among them, as in `day > (SELECT max(day) FROM t) OR NOT EXISTS (SELECT 1 FROM t)`.
fn compares_column_with_values(condition: &Expr) -> bool {
    if !condition.has_per_row_subquery() || condition.is_volatile() || condition.columns().is_empty() {
        return false;
    }
    let mut subqueries = Vec::new();
    condition.visit(&mut |part| subqueries.extend(part.as_subquery()));
    let is_one_value = |subquery: &&Rc<Subquery>| {
        matches!(subquery.kind, SubqueryKind::Scalar | SubqueryKind::Exists) && subquery.plan.outer_columns().is_empty()
    };
    subqueries.iter().all(is_one_value) && subqueries.iter().any(|subquery| subquery.kind == SubqueryKind::Scalar)
}
