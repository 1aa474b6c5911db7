//! The part of a condition that concerns only some of its columns.

use rustc_hash::FxHashSet;

use crate::rules::prelude::*;

/// The strongest condition on `columns` alone that follows from the ANDs and ORs of `condition`.
///
/// On `a`, `(a = 1 AND b = 2) OR (a = 3 AND b = 4)` implies `a = 1 OR a = 3`.
pub fn implied_on(condition: &Expr, columns: &ColumnSet) -> Option<Expr> {
    implied_by_terms(condition, &|term| if reads_only(term, columns) { Some(term.clone()) } else { None })
}

/// What follows from `condition`, given what `implied_by` says follows from each term under its ANDs and ORs.
pub fn implied_by_terms(condition: &Expr, implied_by: &dyn Fn(&Expr) -> Option<Expr>) -> Option<Expr> {
    match condition.op() {
        Op::And => {
            let terms: Vec<Expr> =
                condition.args().iter().filter_map(|term| implied_by_terms(term, implied_by)).collect();
            if terms.is_empty() { None } else { Some(Expr::and(terms)) }
        }
        Op::Or => {
            let mut seen = FxHashSet::default();
            let mut branches = Vec::new();
            for branch in condition.args() {
                let implied = implied_by_terms(branch, implied_by)?;
                if seen.insert(implied.clone()) {
                    branches.push(implied);
                }
            }
            Some(Expr::or(branches))
        }
        // The rest of its branch may be what keeps a term from failing.
        _ => implied_by(condition).filter(|implied| implied.can_be_copied() && implied.fallible_part().is_none()),
    }
}

pub fn reads_only(expr: &Expr, columns: &ColumnSet) -> bool {
    !expr.columns().is_empty() && expr.columns().is_subset(columns)
}
