use rustc_hash::FxHashSet;

use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Works out the constant parts of a condition, removes repeated terms, and moves NOT inwards so that the
    /// conjuncts inside can move by themselves.
    ///
    /// # Sound when
    /// Each change holds in three-valued logic and in every dialect. `7 / 2` is left alone, since dialects disagree.
    ///
    /// # Otherwise
    /// `x = x` looks true, but is unknown where `x` is NULL. Dropping it would let those rows through.
    "simplify-condition", Simplify
}

fn apply(site: &Site) -> Option<Firing> {
    let (plan, changes) = super::reword(site.node, simplify_conjunct)?;
    let describe = |(old, new): &(Conjunct, Expr)| match new.as_literal() {
        Some(Literal::Boolean(true)) => format!("{old} is always true"),
        Some(_) => format!("{old} is never true"),
        None if old.expr == *new => format!("{old} is several conditions"),
        None if new.is_long() => format!("{old} keeps the same rows in a simpler form"),
        None => format!("{old} keeps the same rows as {new}"),
    };
    let why = format!("{}.", and_list(changes.iter().map(describe)));
    let action = match changes.as_slice() {
        [(_, new)] if !new.is_long() => format!("to {new}"),
        _ => "simplified".into(),
    };
    let subjects = changes.iter().map(|(old, _)| old.clone()).collect();
    let dropped = changes.iter().filter(|(_, new)| *new == Expr::boolean(true)).map(|(old, _)| old);
    Some(Firing::new(plan, subjects, action, why).fate_of(dropped, Fate::Removed(Removal::AlwaysTrue)))
}

fn simplify_conjunct(expr: &Expr) -> Expr {
    if expr.is_simplest().get() {
        return expr.clone();
    }
    let simpler = simplify(expr, true);
    expr.is_simplest().set(simpler == *expr);
    simpler
}

/// With `only_true_matters`, unknown may be treated as false.
fn simplify(expr: &Expr, only_true_matters: bool) -> Expr {
    if expr.is_volatile() || is_plain_comparison(expr) {
        return expr.clone();
    }
    let simpler = match expr.op() {
        Op::And | Op::Or => connective(expr, only_true_matters),
        Op::Not => negate(&expr.args()[0])
            .map_or_else(|| expr.map_args(|arg| simplify(arg, false)), |inner| simplify(&inner, only_true_matters)),
        Op::Is { test: Test::True, negated: false } if only_true_matters => simplify(&expr.args()[0], true),
        Op::Compare(_) | Op::Between { .. } | Op::In { .. } => expr.map_args(fold_arithmetic),
        _ => expr.clone(),
    };
    match simpler.constant_value() {
        Some(Literal::Null) if only_true_matters => Expr::boolean(false),
        Some(value @ Literal::Boolean(_)) => Expr::literal(value),
        _ if only_true_matters && simpler.rejects_nulls(&ColumnSet::default()) => Expr::boolean(false),
        _ => simpler,
    }
}

/// Most conditions compare a column with another or with a value, which leaves nothing to work out.
fn is_plain_comparison(expr: &Expr) -> bool {
    let is_plain = |operand: &Expr| {
        matches!(operand.op(), Op::Column(_)) || operand.as_literal().is_some_and(|value| *value != Literal::Null)
    };
    matches!(expr.op(), Op::Compare(_) | Op::Between { .. } | Op::In { .. })
        && expr.args()[0].as_column().is_some()
        && expr.args().iter().all(is_plain)
}

fn connective(expr: &Expr, only_true_matters: bool) -> Expr {
    let is_and = *expr.op() == Op::And;
    let mut seen = FxHashSet::default();
    let terms = expr.args().iter().map(|term| simplify(term, only_true_matters));
    let needed = terms.filter(|term| term.as_literal() != Some(&Literal::Boolean(is_and)) && seen.insert(term.clone()));
    if is_and { Expr::and(needed) } else { Expr::or(needed) }
}

/// The negation of `expr` without a NOT on top, if it has one.
fn negate(expr: &Expr) -> Option<Expr> {
    let negated_terms = || expr.args().iter().map(|term| term.clone().negation());
    let op = match expr.op() {
        Op::Not => return Some(expr.args()[0].clone()),
        Op::Or => return Some(Expr::and(negated_terms())),
        Op::And => return Some(Expr::or(negated_terms())),
        Op::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)) => Op::Compare(comparison.negated()),
        // In some engines NaN is neither below nor above a number.
        Op::Compare(comparison) if expr.args().iter().all(|arg| !matches!(arg.ty(), Type::Real | Type::Float)) => {
            Op::Compare(comparison.negated())
        }
        Op::Is { test, negated } => Op::Is { test: *test, negated: !negated },
        Op::In { negated } => Op::In { negated: !negated },
        _ => return None,
    };
    // A row with one NULL field is neither NULL nor NOT NULL.
    if expr.args()[0].ty().may_be_row() { None } else { Some(Expr::new(op, expr.args().to_vec())) }
}

fn fold_arithmetic(expr: &Expr) -> Expr {
    match matches!(expr.op(), Op::Arithmetic(_)).then(|| expr.constant_value()).flatten() {
        Some(number @ Literal::Number(_)) if expr.is_constant() => Expr::literal(number),
        _ => expr.clone(),
    }
}
