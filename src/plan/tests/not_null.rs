use super::{bound, output};

fn is_never_null(sql: &str) -> bool {
    let query = bound(sql);
    query.plan.is_never_null(&output(&query, "x"))
}

#[test]
fn these_are_never_null() {
    for sql in [
        "SELECT id AS x FROM l",
        "SELECT n AS x FROM l",
        "SELECT k AS x FROM l WHERE k > 0",
        "SELECT k AS x FROM l WHERE k = 1 OR k = 2",
        "SELECT n + 1 AS x FROM l",
        "SELECT n / 2 AS x FROM l",
        "SELECT k IS NULL AS x FROM l",
        "SELECT coalesce(k, n) AS x FROM l",
        "SELECT CASE WHEN k > 0 THEN n ELSE 0 END AS x FROM l",
        "SELECT EXISTS (SELECT 1 FROM r) AS x FROM l",
        "SELECT count(k) AS x FROM l",
        "SELECT n AS x FROM l GROUP BY n",
        "SELECT n AS x FROM l GROUP BY n, ROLLUP (k)",
        "SELECT row_number() OVER () AS x FROM l",
        "SELECT r.k AS x FROM l JOIN r ON r.k = l.k",
        "SELECT l.n AS x FROM l LEFT JOIN r ON r.k = l.k",
        "SELECT n AS x FROM l UNION ALL SELECT id FROM r",
        "SELECT x FROM (VALUES (1), (2)) AS v (x)",
    ] {
        assert!(is_never_null(sql), "{sql}");
    }
}

#[test]
fn these_may_be_null() {
    for sql in [
        "SELECT k AS x FROM l",
        "SELECT u AS x FROM r",
        "SELECT k AS x FROM l WHERE k > 0 OR n > 0",
        "SELECT k AS x FROM l WHERE k IS DISTINCT FROM 1",
        "SELECT n + k AS x FROM l",
        "SELECT n / id AS x FROM l",
        "SELECT n % 0.5 AS x FROM l",
        "SELECT nullif(n, 0) AS x FROM l",
        "SELECT CASE WHEN k > 0 THEN n END AS x FROM l",
        "SELECT n IN (1, NULL) AS x FROM l",
        "SELECT (SELECT n FROM r) AS x FROM l",
        "SELECT max(n) AS x FROM l",
        "SELECT n AS x FROM l GROUP BY ROLLUP (n)",
        "SELECT lag(n) OVER (ORDER BY id) AS x FROM l",
        "SELECT r.n AS x FROM l LEFT JOIN r ON r.k = l.k",
        "SELECT l.k AS x FROM l LEFT JOIN r ON r.k = l.k",
        "SELECT l.n AS x FROM l FULL JOIN r ON r.k = l.k",
        "SELECT n AS x FROM l UNION ALL SELECT k FROM r",
        "SELECT x FROM (VALUES (1), (NULL)) AS v (x)",
    ] {
        assert!(!is_never_null(sql), "{sql}");
    }
}
