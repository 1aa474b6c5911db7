use crate::rules::prelude::*;

/// With more branches, the result would be harder to read than the CASE.
const MOST_BRANCHES: usize = 4;

rule! {
    /// Writes a comparison of a CASE with a constant as an OR with one term for each branch. Terms whose results are
    /// constants then fall away, and what is left can narrow a join or give a filter.
    ///
    /// # Sound when
    /// Each term also requires that no earlier branch was taken, and nothing in the CASE can raise an error.
    ///
    /// # Otherwise
    /// `CASE WHEN n <> 0 THEN 10 / n END > 1` never divides by zero. In an AND, an engine may divide first.
    "case-to-conditions", Simplify, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = super::conjuncts_of(site.node)?;
    let (written, spelled_out) =
        conjuncts.iter().find_map(|conjunct| Some((conjunct, as_conditions(&conjunct.expr)?)))?;
    let mut reworded = without(conjuncts, written);
    add_conjuncts(&mut reworded, [written.reworded(spelled_out.clone())]);
    let why = format!("{written} holds where a branch is taken whose result passes the comparison: {spelled_out}.");
    Some(Firing::new(
        super::with_conjuncts(site.node, reworded),
        vec![written.clone()],
        "written without CASE".into(),
        why,
    ))
}

fn as_conditions(condition: &Expr) -> Option<Expr> {
    let (Op::Compare(comparison), [case, constant]) = (condition.op(), condition.args()) else { return None };
    let is_repeatable = !condition.is_volatile() && !condition.has_subquery() && condition.fallible_part().is_none();
    if *case.op() != Op::Case
        || constant.as_literal().is_none()
        || !is_repeatable
        || case.args().len() > 2 * MOST_BRANCHES
    {
        return None;
    }
    let mut earlier_failed: Vec<Expr> = Vec::new();
    let mut terms = Vec::new();
    for branch in case.args().chunks(2) {
        let (result, test) = branch.split_last()?;
        if result.ty() != case.ty() && result.as_literal() != Some(&Literal::Null) {
            return None;
        }
        let passes = result.clone().compare(*comparison, constant.clone());
        terms.push(Expr::and(earlier_failed.iter().chain(test).cloned().chain([passes])));
        earlier_failed.extend(test.iter().map(|test| test.clone().test_not(Test::True)));
    }
    Some(Expr::or(terms))
}
