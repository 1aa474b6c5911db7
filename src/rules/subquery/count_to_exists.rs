use std::rc::Rc;

use crate::rules::prelude::*;

rule! {
    /// Turns `(SELECT COUNT(*) ...) > 0` into EXISTS, and `= 0` into NOT EXISTS. The subquery can then stop at its
    /// first row, and become a semi or anti join.
    ///
    /// # Sound when
    /// The subquery is a plain `COUNT(*)` with no GROUP BY or HAVING, so that it always returns one number.
    ///
    /// # Otherwise
    /// With GROUP BY, a subquery that finds no rows returns NULL, not 0. Then `= 0` is never true.
    "count-to-exists", Simplify
}

fn apply(site: &Site) -> Option<Firing> {
    if site.node.subqueries().is_empty() {
        return None;
    }
    site.node.as_filter()?.iter().find_map(|conjunct| rewrite(site, conjunct))
}

fn rewrite(site: &Site, conjunct: &Conjunct) -> Option<Firing> {
    let test = conjunct.expr.find(&|part| as_exists(site, part).is_some())?;
    let exists = as_exists(site, test)?;

    let mut swap = |part: &Expr| if part == test { Some(exists.clone()) } else { None };
    let plan = site.node.with_operator(site.node.operator().map_exprs(|expr| expr.replace(&mut swap)));

    let why = format!(
        "{test} asks only whether there is any row, not how many. That is {exists}, which can stop at the first."
    );
    Some(Firing::new(plan, vec![conjunct.clone()], format!("becomes {exists}"), why))
}

/// The EXISTS or NOT EXISTS that `test` amounts to.
fn as_exists(site: &Site, test: &Expr) -> Option<Expr> {
    let Op::Compare(comparison) = *test.op() else { return None };
    let [first, second] = test.args() else { return None };
    let (subquery, comparison, bound) = match (first.as_subquery(), second.as_subquery()) {
        (Some(subquery), None) => (subquery, comparison, second),
        (None, Some(subquery)) => (subquery, comparison.mirrored(), first),
        _ => return None,
    };
    let rows = counted_rows(subquery)?;
    let is_negated = holds_only_for_zero(comparison, bound)?;
    if is_negated && !site.options.unnest.zero_count_to_not_exists {
        return None;
    }
    let any_row =
        Subquery { kind: SubqueryKind::Exists, plan: rows.clone(), columns: Vec::new(), ..Subquery::clone(subquery) };
    let exists = Expr::new(Op::Subquery(Rc::new(any_row)), Vec::new());
    Some(if is_negated { exists.negation() } else { exists })
}

/// In `SELECT COUNT(*) FROM rows`, the rows.
fn counted_rows(subquery: &Subquery) -> Option<&Plan> {
    let Operator::Project(project) = subquery.plan.operator() else { return None };
    let Operator::Aggregate(aggregate) = subquery.plan.input().operator() else { return None };
    if subquery.kind != SubqueryKind::Scalar || !aggregate.is_global() {
        return None;
    }
    let returned = aggregate.calls.iter().find(|call| project.items[0].expr.as_column() == Some(&call.column))?;
    if returned.expr.counts_every_row() { Some(subquery.plan.input().input()) } else { None }
}

/// Whether comparing a count with `bound` is true for 0 alone, or else for every count but 0. `None` if neither.
fn holds_only_for_zero(comparison: Comparison, bound: &Expr) -> Option<bool> {
    let Literal::Number(digits) = bound.as_literal()? else { return None };
    let bound: f64 = digits.parse().ok()?;
    if !(0.0..=1.0).contains(&bound) {
        return None;
    }
    let holds_for = |count: f64| comparison.holds(count.total_cmp(&bound.abs()));
    match [0.0, 1.0, 2.0].map(holds_for) {
        [true, false, false] => Some(true),
        [false, true, true] => Some(false),
        _ => None,
    }
}
