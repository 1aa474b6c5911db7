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
    site.node.subqueries().first()?;
    site.node.as_filter()?.iter().find_map(|conjunct| {
        let test = conjunct.expr.find(&|part| as_exists(site, part).is_some())?;
        let exists = as_exists(site, test)?;
        let operator =
            site.node.operator().map_exprs(|expr| expr.replace(&mut |part| (part == test).then(|| exists.clone())));
        let why = format!(
            "{test} asks only whether there is any row, not how many. That is {exists}, which can stop at the first."
        );
        Some(Firing::new(site.node.with_operator(operator), vec![conjunct.clone()], format!("becomes {exists}"), why))
    })
}

fn as_exists(site: &Site, test: &Expr) -> Option<Expr> {
    let (Op::Compare(comparison), [first, second]) = (test.op(), test.args()) else { return None };
    let (subquery, comparison, bound) = match (first.as_subquery(), second.as_subquery()) {
        (Some(subquery), None) => (subquery, *comparison, second),
        (None, Some(subquery)) => (subquery, comparison.mirrored(), first),
        _ => return None,
    };
    let (Operator::Project(project), SubqueryKind::Scalar) = (subquery.plan.operator(), subquery.kind) else {
        return None;
    };
    let Operator::Aggregate(aggregate) = subquery.plan.input().operator() else { return None };
    let count = aggregate.calls.iter().find(|call| project.items[0].expr.as_column() == Some(&call.column))?;
    (aggregate.is_global() && count.expr.counts_every_row()).then_some(())?;

    // The test must treat every count from 1 up alike, and 0 the other way.
    let Literal::Number(digits) = bound.as_literal()? else { return None };
    let bound = digits.parse::<f64>().ok().filter(|bound| (0.0..=1.0).contains(bound))?;
    let [zero, one, more] = [0.0, 1.0, 2.0].map(|count: f64| comparison.holds(count.total_cmp(&bound.abs())));
    if zero == one || one != more || zero && !site.options.zero_count_to_not_exists {
        return None;
    }
    let rows = Subquery {
        kind: SubqueryKind::Exists,
        plan: subquery.plan.input().input().clone(),
        columns: Vec::new(),
        ..Subquery::clone(subquery)
    };
    let exists = Expr::new(Op::Subquery(Rc::new(rows)), Vec::new());
    Some(if zero { exists.negation() } else { exists })
}
