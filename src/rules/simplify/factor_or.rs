use crate::rules::prelude::*;

rule! {
    /// Takes the conjuncts that all branches of an OR share out of it: `(a AND b) OR (a AND c)` becomes
    /// `a AND (b OR c)`. The shared ones can then move alone, and may turn out to be a join's key.
    ///
    /// # Sound when
    /// The shared conjunct gives the same answer each time. AND distributes over OR in three-valued logic too.
    ///
    /// # Otherwise
    /// Two calls of `random() < 0.5` look alike, but are two separate draws.
    "factor-or", Simplify
}

fn apply(site: &Site) -> Option<Firing> {
    let (plan, changes) =
        super::reword(site.node, factor).filter(|(_, changes)| changes.iter().any(|(old, new)| old.expr != *new))?;
    let describe = |(old, _): &(Conjunct, Expr)| match shared_terms(&old.expr).as_slice() {
        [] => format!("an OR inside {old} repeats a condition in every branch"),
        shared => format!("every branch of {old} requires {}", and_list(shared)),
    };
    let why = format!(
        "{}. That must hold whichever branch is true, so it can stand by itself.",
        capital(&and_list(changes.iter().map(describe)))
    );
    Some(Firing::new(
        plan,
        changes.into_iter().map(|(old, _)| old).collect(),
        "shared conditions taken out".into(),
        why,
    ))
}

fn is_same(first: &Expr, second: &Expr) -> bool {
    first == second || first.as_equality().is_some_and(|(a, b)| second.as_equality() == Some((b, a)))
}

fn shared_terms(expr: &Expr) -> Vec<&Expr> {
    let (Op::Or, [first, others @ ..]) = (expr.op(), expr.args()) else { return Vec::new() };
    let in_all =
        |term: &&Expr| others.iter().all(|branch| branch.terms(&Op::And).iter().any(|other| is_same(term, other)));
    first.terms(&Op::And).iter().filter(|term| !term.is_volatile()).filter(in_all).collect()
}

fn factor(expr: &Expr) -> Expr {
    if !matches!(expr.op(), Op::And | Op::Or) {
        return expr.clone();
    }
    let shared = shared_terms(expr);
    if shared.is_empty() {
        return expr.map_args(factor);
    }
    let rest = |branch: &Expr| {
        Expr::and(branch.terms(&Op::And).iter().filter(|term| !shared.iter().any(|one| is_same(one, term))).cloned())
    };
    let branches: Vec<Expr> = expr.args().iter().map(rest).collect();
    let remainder = (!branches.contains(&Expr::boolean(true))).then(|| Expr::or(branches));
    Expr::and(shared.iter().copied().cloned().chain(remainder))
}
