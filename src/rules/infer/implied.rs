//! The part of a condition that concerns only some of its columns.

use rustc_hash::FxHashSet;

use crate::rules::prelude::*;

/// The strongest condition on `columns` alone that follows from the shape of `condition`.
///
/// On `a`, `(a = 1 AND b = 2) OR (a = 3 AND b = 4)` implies `a = 1 OR a = 3`.
pub fn implied_on(condition: &Expr, columns: &ColumnSet) -> Option<Expr> {
    match condition.op() {
        Op::And => {
            let terms: Vec<Expr> = condition.args().iter().filter_map(|term| implied_on(term, columns)).collect();
            if terms.is_empty() { None } else { Some(Expr::and(terms)) }
        }
        Op::Or => {
            let mut seen = FxHashSet::default();
            let mut branches = Vec::new();
            for branch in condition.args() {
                let implied = implied_on(branch, columns)?;
                if seen.insert(implied.clone()) {
                    branches.push(implied);
                }
            }
            Some(Expr::or(branches))
        }
        // The rest of its branch may be what keeps a condition from failing.
        _ if condition.has_subquery() || condition.fallible_part().is_some() => None,
        _ if !condition.columns().is_empty() && condition.columns().is_subset(columns) => Some(condition.clone()),
        _ => None,
    }
}
