//! Conditions that keep the start of an order, so that each row which passes keeps its position.

use crate::catalog::{Family, Type};
use crate::rules::prelude::*;

/// Whether the rows that pass a condition all come before those that fail it.
#[derive(Clone, Copy, PartialEq)]
pub enum Prefix {
    Yes,
    /// Yes, but for NULLs in the key, and the query does not say where they sort.
    IfNullsAreLast,
    /// It reads only the key, in a form that we do not follow.
    Perhaps,
    No,
}

/// `rows` are those that are put in order, by `key` first.
pub fn keeps_prefix(condition: &Expr, key: &SortKey, rows: &Plan) -> Prefix {
    if key.expr.is_constant() || condition.restated(&key.expr, &key.expr).is_none() {
        // `id > 1` keeps the start of the order by `-id`.
        let reads_the_same = !key.expr.is_constant() && sources(condition, rows) == sources(&key.expr, rows);
        return if reads_the_same { Prefix::Perhaps } else { Prefix::No };
    }
    match keeps_first_values(condition, key) {
        Prefix::Yes => {}
        other => return other,
    }
    let is_never_null = |column: &Column| rows.outputs().contains(column) && rows.is_never_null(column);
    if key.expr.is_never_null(&is_never_null) {
        return Prefix::Yes;
    }
    let for_null = condition.restated(&key.expr, &Expr::null());
    let null_passes = for_null.and_then(|test| test.constant_value()) == Some(Literal::Boolean(true));
    match key.puts_nulls_first() {
        Some(are_first) if are_first == null_passes => Prefix::Yes,
        Some(_) => Prefix::No,
        None if null_passes => Prefix::Perhaps,
        None => Prefix::IfNullsAreLast,
    }
}

/// Whether the condition tests the first key together with later ones, as one that pages through an order does.
pub fn spans_keys(condition: &Expr, keys: &[SortKey]) -> bool {
    let read = condition.columns();
    let ordered: ColumnSet = keys.iter().flat_map(|key| key.expr.columns().iter().cloned()).collect();
    read.len() > 1 && read.is_subset(&ordered) && keys.first().is_some_and(|key| key.expr.columns().overlaps(read))
}

/// Whether the condition reads a rank or a running total that is taken over all of `rows` by the same key.
pub fn follows_order(condition: &Expr, key: &SortKey, rows: &Plan) -> bool {
    let [read, ordered] = [condition, &key.expr].map(|expr| sources(expr, rows));
    let runs_along = |call: &WindowCall| {
        read.contains(&call.column)
            && call.partition.is_empty()
            && call.order.first().is_some_and(|own| *own.expr.columns() == ordered)
    };
    rows.nodes().any(|node| matches!(node.operator(), Operator::Window(calls) if calls.iter().any(runs_along)))
}

/// The columns from which the select list of `rows` computes those of `expr`.
fn sources(expr: &Expr, rows: &Plan) -> ColumnSet {
    match rows.operator() {
        Operator::Project(project) => Substitution::of_items(&project.items).expr(expr).columns().clone(),
        Operator::Sort(_) => sources(expr, rows.input()),
        _ => expr.columns().clone(),
    }
}

/// The same question, for the keys that are not NULL.
fn keeps_first_values(condition: &Expr, key: &SortKey) -> Prefix {
    let (comparison, bound) = match (condition.op(), condition.args()) {
        (Op::And | Op::Or, terms) => {
            let answers: Vec<Prefix> = terms.iter().map(|term| keeps_first_values(term, key)).collect();
            let unanimous = [Prefix::Yes, Prefix::No].into_iter().find(|one| answers.iter().all(|own| own == one));
            return unanimous.unwrap_or(Prefix::Perhaps);
        }
        (Op::Is { test: Test::Null, .. }, [tested]) if *tested == key.expr && !tested.ty().may_be_row() => {
            return Prefix::Yes;
        }
        (Op::In { .. } | Op::Between { .. } | Op::Like { .. }, [tested, ..]) if *tested == key.expr => {
            return Prefix::No;
        }
        (Op::Compare(comparison), [left, right]) if *left == key.expr && right.is_constant() => (*comparison, right),
        (Op::Compare(comparison), [left, right]) if *right == key.expr && left.is_constant() => {
            (comparison.mirrored(), left)
        }
        _ => return Prefix::Perhaps,
    };
    let keeps_the_start = match comparison {
        Comparison::Less | Comparison::LessOrEqual => !key.descending,
        Comparison::Greater | Comparison::GreaterOrEqual => key.descending,
        Comparison::Equal | Comparison::NotEqual => false,
    };
    match keeps_the_start {
        true if compares_as_it_sorts(key, bound) => Prefix::Yes,
        true => Prefix::Perhaps,
        false => Prefix::No,
    }
}

fn compares_as_it_sorts(key: &SortKey, bound: &Expr) -> bool {
    match (key.expr.ty(), bound.ty()) {
        // MySQL sorts an ENUM as it is listed, and compares it as text.
        (Type::Collated(_) | Type::Other, _) | (_, Type::Collated(_)) => false,
        // BigQuery sorts NaN first, and no comparison with it is true.
        (Type::Real | Type::Float, _) if !key.descending => false,
        _ if bound.is_untyped_literal() => true,
        (ours, theirs) if ours.family() == Some(Family::Number) => {
            theirs.family().is_none_or(|own| own == Family::Number)
        }
        (ours, theirs) => ours.compares_losslessly_with(theirs).is_enough(),
    }
}

/// Why a condition that may keep a prefix is not moved. `None` where it certainly does not keep one.
pub fn unproved(prefix: Prefix, key: &SortKey) -> Option<Obstacle> {
    match prefix {
        Prefix::IfNullsAreLast => {
            let why = format!(
                "It keeps the start of the order by {key}, so it could run first if NULLs in {} sort last. Engines \
                 differ on that.",
                key.expr
            );
            Some(
                Obstacle::unknown("null-order", why)
                    .help("Write NULLS LAST, name the --dialect, or declare it NOT NULL."),
            )
        }
        Prefix::Perhaps => {
            let why = format!(
                "It could run first if the rows that pass come before all the others in the order by {key}, and we \
                 cannot tell whether they do."
            );
            Some(Obstacle::unknown("perhaps-prefix", why))
        }
        Prefix::Yes | Prefix::No => None,
    }
}
