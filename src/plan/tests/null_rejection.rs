use super::bound;
use crate::plan::{ColumnSet, Expr, Literal, Padding, Side};

/// The condition, and the columns of `r`, which a left join pads.
fn over_padding(condition: &str) -> (Expr, ColumnSet) {
    let query = bound(&format!("SELECT 1 FROM l LEFT JOIN r ON r.id = l.id WHERE {condition}"));
    let filter = query.plan.nodes().find(|node| node.as_filter().is_some()).expect("there is a filter");
    let whole = Expr::and(filter.conjuncts().map(|conjunct| conjunct.expr.clone()));
    (whole, filter.input().side(Side::Right).outputs().clone())
}

#[test]
fn these_are_never_true_of_a_padded_row() {
    for condition in [
        "r.k = 1",
        "r.k <> l.k",
        "NOT (r.k = 1)",
        "r.k IS NOT NULL",
        "(r.k > 1) IS TRUE",
        "(r.k > 1) IS FALSE",
        "r.k IS NOT DISTINCT FROM 1",
        "r.k IN (1, 2)",
        "r.k NOT IN (1, 2)",
        "l.k NOT IN (1, r.k)",
        "l.k BETWEEN 1 AND r.k",
        "r.s LIKE 'a%'",
        "r.s || 'a' = 'a'",
        "-r.k + 1 > 0",
        "CAST(r.k AS TEXT) = '1'",
        "upper(r.s) = 'A'",
        "r.k = 1 OR r.n = 2",
        "r.k = 1 AND l.k = 2",
        "coalesce(r.k, r.n) = 1",
        "coalesce(r.k, 0) > 10",
        "coalesce(r.k, 2) * 3 = 7",
        "CASE WHEN r.k IS NULL THEN 0 ELSE r.k END = 1",
        "CASE WHEN l.k = 1 THEN r.k END = 1",
        "r.k IN (SELECT a FROM pair)",
        "r.k > ANY (SELECT a FROM pair)",
    ] {
        let (expr, nulls) = over_padding(condition);
        assert!(expr.rejects_nulls(&nulls), "{condition}");
    }
}

#[test]
fn these_are_always_true_of_a_padded_row() {
    for condition in [
        "r.k IS NULL",
        "(r.k > 1) IS NOT TRUE",
        "r.k IS DISTINCT FROM 1",
        "r.k IS NOT DISTINCT FROM r.n",
        "r.k = 1 OR r.k IS NULL",
        "coalesce(r.k, 0) < 10",
        "CASE WHEN r.k > 0 THEN 1 ELSE 2 END = 2",
    ] {
        let (expr, nulls) = over_padding(condition);
        assert!(expr.accepts_nulls(&nulls) && !expr.rejects_nulls(&nulls), "{condition}");
    }
}

#[test]
fn these_depend_on_more_than_the_padding() {
    for condition in [
        "r.k = 1 OR l.k = 2",
        "l.k IN (1, r.k)",
        "l.k NOT BETWEEN 1 AND r.k",
        "coalesce(r.k, l.k) = 1",
        "r.k IS DISTINCT FROM l.k",
        "no_such_function(r.k) = 1",
        // With no rows in the subquery these are true, even of NULL.
        "r.k NOT IN (SELECT a FROM pair)",
        "r.k > ALL (SELECT a FROM pair)",
    ] {
        let (expr, nulls) = over_padding(condition);
        assert!(!expr.accepts_nulls(&nulls) && !expr.rejects_nulls(&nulls), "{condition}");
    }
}

#[test]
fn without_folding_only_nulls_are_followed() {
    let rejects = |condition: &str| {
        let (expr, nulls) = over_padding(condition);
        expr.rejects(Padding { nulls: &nulls, fold_constants: false })
    };
    assert!(rejects("r.k + 1 > 10"));
    assert!(!rejects("coalesce(r.k, 0) > 10"));
}

#[test]
fn only_what_every_dialect_agrees_on_is_folded() {
    for (condition, expected) in [
        ("1 + 2 = 3", Some(true)),
        ("1.0 = 1", Some(true)),
        ("'a' = 'b'", Some(false)),
        ("DATE '2024-01-02' < DATE '2024-01-10'", Some(true)),
        ("7 / 2 = 3", None),
        ("'a' = 'A'", None),
        ("'a' < 'B'", None),
        ("'1' = '01'", None),
        ("9007199254740993 = 9007199254740992.0", None),
    ] {
        assert_eq!(over_padding(condition).0.constant_value(), expected.map(Literal::Boolean), "{condition}");
    }
}
