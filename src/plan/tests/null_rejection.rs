use super::bound;
use crate::plan::{ColumnSet, Expr, Literal, NullRejection, Padding, Side};

/// The condition, and the columns of `r`, which a left join pads.
fn over_padding(condition: &str) -> (Expr, ColumnSet) {
    let query = bound(&format!("SELECT 1 FROM l LEFT JOIN r ON r.id = l.id WHERE {condition}"));
    let filter = query.plan.nodes().find(|node| node.as_filter().is_some()).expect("there is a filter");
    let whole = Expr::and(filter.conjuncts().map(|conjunct| conjunct.expr.clone()));
    (whole, filter.input().side(Side::Right).outputs().clone())
}

fn rejection(condition: &str) -> NullRejection {
    let (expr, nulls) = over_padding(condition);
    expr.null_rejection(&nulls, &|_| false)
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
fn everyday_functions_are_worked_out() {
    for condition in [
        "coalesce(r.s, '') = 'x'",
        "coalesce(r.s, '') <> ''",
        "coalesce(r.s, 'none') LIKE 'a%'",
        "upper(coalesce(r.s, 'n/a')) IN ('OPEN', 'PAID')",
        "length(trim(coalesce(r.s, ''))) > 0",
        "coalesce(r.s, '') || 'a' = 'b'",
        "concat(r.s, 'a') = 'b'",
        "r.s || r.code = 'x'",
        "replace(r.s, 'a', l.s) = 'x'",
        "coalesce(r.k, 0) / 2 > 1",
        "coalesce(r.k, 0) * 1.5 >= 0.01",
        "abs(coalesce(r.k, -1)) > 5",
        "round(coalesce(r.k, 0.4)) > 1",
        "CAST(coalesce(r.k, 0) AS DOUBLE PRECISION) > 0",
        "coalesce(r.d, '1900-01-01') >= DATE '2020-01-01'",
        "year(coalesce(r.d, CAST('9999-12-31' AS DATE))) = 2024",
        "if(r.k > 6, 1, 0) = 1",
        "iff(r.k IS NULL, FALSE, TRUE)",
        "nvl2(r.k, 'yes', 'never') = 'yes'",
        "decode(r.k, 1, 'one', NULL, 'none', 'many') = 'many'",
        "zeroifnull(r.k) > 0",
        "isnull(r.k, 0) = 1",
        "isnull(r.k) = 0",
        "nullif(coalesce(r.k, 0), 0) = l.k",
        "greatest(r.k, 0) > 5",
        "CASE WHEN r.k > 0 THEN 'high' WHEN l.k > 0 THEN 'middle' ELSE 'low' END = 'high'",
        "r.k = ANY (ARRAY[1, 2])",
        "(r.k, l.k) IN ((1, 2), (3, 4))",
        "datediff(l.s, r.d) < 30",
    ] {
        assert_eq!(rejection(condition), NullRejection::Proved, "{condition}");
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
        "coalesce(r.s, '') NOT LIKE 'a%'",
        "CASE WHEN r.k > 0 THEN 1 ELSE 2 END = 2",
    ] {
        assert_eq!(rejection(condition), NullRejection::Disproved { always: true }, "{condition}");
    }
}

#[test]
fn these_depend_on_more_than_the_padding() {
    for condition in [
        "r.k = 1 OR l.k = 2",
        "r.k = 1 OR no_such_function(l.k)",
        "l.k IN (1, r.k)",
        "l.k NOT BETWEEN 1 AND r.k",
        "coalesce(r.k, l.k) = 1",
        "coalesce(r.k, 0) + l.k = 1",
        "r.k IS DISTINCT FROM l.k",
        // With no rows in the subquery these are true, even of NULL.
        "r.k NOT IN (SELECT a FROM pair)",
        "r.k > ALL (SELECT a FROM pair)",
    ] {
        assert_eq!(rejection(condition), NullRejection::Disproved { always: false }, "{condition}");
    }
}

#[test]
fn of_these_we_cannot_tell_and_say_which_part_is_why() {
    for (condition, part) in [
        ("no_such_function(r.k) + 1 = l.k", "no_such_function(r.k)"),
        ("md5(coalesce(r.s, '')) = 'abc'", "md5(coalesce(r.s, ''))"),
        ("greatest(r.k, l.k) > 5", "greatest(r.k, l.k)"),
        ("coalesce(r.k, 1) / 2 > 0", "coalesce(r.k, 1) / 2 > 0"),
        ("coalesce(r.s, 'a') = 'A'", "coalesce(r.s, 'a') = 'A'"),
        ("coalesce(r.k, 0) * l.k > 1", "coalesce(r.k, 0) * l.k"),
        ("coalesce(r.flag, 'f') = 'false'", "coalesce(r.flag, 'f')"),
        ("coalesce(r.rate, 0.1) > 0.1", "coalesce(r.rate, 0.1) > 0.1"),
        ("r.tags || l.k = '{1}'", "r.tags || l.k"),
        ("EXISTS (SELECT 1 FROM pair WHERE a = r.k)", "EXISTS (subquery 1)"),
    ] {
        let NullRejection::Unknown(found) = rejection(condition) else { panic!("{condition} is decided") };
        assert_eq!(found.text(), part);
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
        ("'2024-01-02 10:00:00' < '2024-01-03'", Some(true)),
        ("7 / 2 > 2", Some(true)),
        ("'yes' = 'true'", None),
        ("'2024-01-02 10:00:00' > '2024-01-02'", None),
        ("7 / 2 = 3", None),
        ("'a' = 'A'", None),
        ("'a' < 'B'", None),
        ("'1' = '01'", None),
        ("9007199254740993 = 9007199254740992.0", None),
    ] {
        assert_eq!(over_padding(condition).0.constant_value(), expected.map(Literal::Boolean), "{condition}");
    }
}

#[test]
fn an_earlier_answer_is_not_given_for_another_padding() {
    let (expr, right) = over_padding("coalesce(r.k, 0) > 10");
    let folded = |nulls, fold_constants| expr.rejects(Padding { nulls, fold_constants });
    let none = ColumnSet::default();
    let answers = [folded(&right, true), folded(&none, true), folded(&right, true), folded(&right, false)];
    assert_eq!(answers, [true, false, true, false]);
}
