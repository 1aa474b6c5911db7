use super::Demand;
use crate::rules::prelude::*;

rule! {
    /// Gives a table the filter that an OR across tables implies for it. The OR itself stays where it is.
    ///
    /// # Sound when
    /// Every branch of the OR has a condition on that table alone. A row that fails all of those fails every branch.
    ///
    /// # Otherwise
    /// In `o.total > 100 OR c.vip`, the second branch says nothing about orders, so any order can still pass.
    "infer-from-or", Infer
}

fn apply(site: &Site) -> Option<Firing> {
    let demand = Demand::at(site)?;
    let node = demand.node;
    let spans_tables = |conjunct: &&Conjunct| {
        *conjunct.expr.op() == Op::Or && node.side_read_by(&conjunct.expr).is_none() && !conjunct.expr.is_volatile()
    };
    demand.conjuncts.iter().filter(spans_tables).find_map(|conjunct| {
        demand.sides.iter().find_map(|&side| {
            let input = node.side(side);
            let Some(expr) = implied(&conjunct.expr, input.outputs()) else {
                let branches = conjunct.expr.args();
                let silent = branches.iter().find(|branch| implied(branch, input.outputs()).is_none())?;
                let partial = Expr::or(branches.iter().filter_map(|branch| implied(branch, input.outputs())));
                partial.columns().first().filter(|_| conjunct.origin == Origin::Written)?;
                return site.decline(|| {
                    let table = input.tables_holding(Some(partial.columns()));
                    let why = format!(
                        "The branch {silent} puts no condition on {table} alone, so any of its rows could still pass \
                         the OR."
                    );
                    let wrong = demand.applied(site, side, vec![conjunct.implying(partial.clone())]);
                    Obstacle::unsound("silent-branch", why)
                        .stops(conjunct, node)
                        .verdict("No filter implied")
                        .wrong(wrong)
                });
            };
            let terms = expr.terms(&Op::And).iter().filter(|term| !demand.join.inferred.contains(term));
            let inferred: Vec<Conjunct> = terms.map(|term| conjunct.implying(term.clone())).collect();
            inferred.first()?;
            let table = input.tables_holding(Some(expr.columns()));
            let why = format!(
                "Every branch of {conjunct} has a condition on {table}. A row that meets none of them fails the \
                 whole OR, so {expr} can run first."
            );
            Some(Firing::new(
                demand.applied(site, side, inferred),
                vec![conjunct.clone()],
                format!("implies a filter on {table}"),
                why,
            ))
        })
    })
}

/// The strongest condition on `columns` alone that follows from the shape of `expr`.
fn implied(expr: &Expr, columns: &ColumnSet) -> Option<Expr> {
    match expr.op() {
        Op::And => {
            let terms: Vec<Expr> = expr.args().iter().filter_map(|term| implied(term, columns)).collect();
            (!terms.is_empty()).then(|| Expr::and(terms))
        }
        Op::Or => {
            let mut seen = rustc_hash::FxHashSet::default();
            let branches = expr.args().iter().map(|branch| implied(branch, columns)).collect::<Option<Vec<_>>>()?;
            Some(Expr::or(branches.into_iter().filter(|branch| seen.insert(branch.clone()))))
        }
        // The rest of its branch may be what keeps a condition from failing.
        _ if expr.has_subquery() || expr.fallible_part().is_some() => None,
        _ => (!expr.columns().is_empty() && expr.columns().is_subset(columns)).then(|| expr.clone()),
    }
}
