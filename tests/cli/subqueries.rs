//! Subquery forms, by the rows that they return. The expected rows are those that DuckDB gives.

use crate::support::{ENGINES, json, list, operators};

const DATA: &str = "
CREATE TABLE l (id INT, a INT, b INT); CREATE TABLE r (a INT, b INT, c INT); CREATE TABLE none (a INT, b INT);
INSERT INTO l VALUES (1, 1, 1), (2, 2, 1), (3, 2, 1), (4, NULL, 2), (5, 5, NULL), (6, 9, 2);
INSERT INTO r VALUES (1, 1, 1), (2, 1, 1), (2, 1, 1), (NULL, 2, 2), (5, NULL, 2), (3, 2, NULL);";

/// Each case is what follows `SELECT l.id FROM l`, and the ids that it returns.
#[track_caller]
fn assert_rows(cases: &[(&str, &[i64])]) {
    for (at, (tail, expected)) in cases.iter().enumerate() {
        for engine in ["default", ENGINES[1 + at % 8]] {
            let sql = format!("{DATA} SELECT l.id FROM l {tail} ORDER BY l.id");
            let query = json(sql, &["--rows", "--verify", "--engine", engine]);
            let ids: Vec<i64> = list(&query["result"]).iter().filter_map(|row| row[0].as_i64()).collect();
            assert_eq!(ids, *expected, "{engine}: {tail}");
            assert!(operators(&query).iter().all(|node| node["correlated"] == false), "{engine}: {tail}");
            assert!(list(&query["steps"]).iter().all(|step| step["check"] == "same"), "{engine}: {tail}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn any_and_all() {
    assert_rows(&[
        ("WHERE l.a > ANY (SELECT a FROM r)", &[2, 3, 5, 6]),
        ("WHERE l.a > ALL (SELECT a FROM r)", &[]),
        ("WHERE l.a > ALL (SELECT a FROM r WHERE a IS NOT NULL)", &[6]),
        ("WHERE l.a > ALL (SELECT a FROM none)", &[1, 2, 3, 4, 5, 6]),
        ("WHERE l.a <= SOME (SELECT a FROM none)", &[]),
        ("WHERE l.a >= ALL (SELECT r.a FROM r WHERE r.b = l.b)", &[2, 3, 5]),
        ("WHERE l.a <> ANY (SELECT r.a FROM r WHERE r.b = l.b)", &[1, 2, 3, 6]),
        ("WHERE l.a = ALL (SELECT r.b FROM r WHERE r.c = l.b)", &[1, 5]),
        ("WHERE NOT (l.a < ALL (SELECT a FROM r))", &[1, 2, 3, 5, 6]),
        ("WHERE (l.a > ALL (SELECT a FROM r)) IS NULL", &[4, 6]),
        ("WHERE l.b = 2 OR l.a < ANY (SELECT r.a FROM r WHERE r.c < l.id)", &[3, 4, 6]),
    ]);
}

#[test]
#[rustfmt::skip]
fn lateral() {
    assert_rows(&[
        (", LATERAL (SELECT r.c FROM r WHERE r.a = l.a) d", &[1, 2, 2, 3, 3, 5]),
        ("JOIN LATERAL (SELECT count(*) AS n FROM r WHERE r.a < l.a) d ON d.n = 0", &[1, 4]),
        ("LEFT JOIN LATERAL (SELECT a FROM none WHERE none.a = l.a) d ON TRUE WHERE d.a IS NULL", &[1, 2, 3, 4, 5, 6]),
        (", LATERAL (SELECT r.a FROM r WHERE r.a > l.a ORDER BY r.a LIMIT 1) d WHERE d.a = 3", &[2, 3]),
        (", LATERAL (SELECT DISTINCT r.b FROM r WHERE r.a <= l.a) d WHERE d.b = 1", &[1, 2, 3, 5, 6]),
        (", LATERAL (SELECT l.a AS v UNION SELECT l.b) d WHERE d.v = 1", &[1, 2, 3]),
        (", LATERAL (SELECT rank() OVER (ORDER BY r.a) AS n FROM r WHERE r.a >= l.a) d WHERE d.n = 3", &[2, 3]),
    ]);
}

#[test]
#[rustfmt::skip]
fn written_semi_and_anti_joins() {
    assert_rows(&[
        ("LEFT SEMI JOIN r ON r.a = l.a", &[1, 2, 3, 5]),
        ("LEFT ANTI JOIN r ON r.a = l.a", &[4, 6]),
        ("LEFT SEMI JOIN none ON none.a = l.a", &[]),
        ("LEFT ANTI JOIN none ON none.a = l.a", &[1, 2, 3, 4, 5, 6]),
        ("LEFT ANTI JOIN r ON r.a = l.a AND l.b = 1", &[4, 5, 6]),
        ("LEFT ANTI JOIN r ON r.a = l.a AND r.c = 1 WHERE l.a > 1", &[5, 6]),
        ("LEFT SEMI JOIN r ON r.a > l.a AND r.b = 2", &[1, 2, 3]),
    ]);
}

#[test]
#[rustfmt::skip]
fn scalar_subqueries() {
    assert_rows(&[
        ("WHERE (SELECT count(*) FROM r WHERE r.a = l.a) < 2", &[1, 4, 5, 6]),
        ("WHERE (SELECT count(*) + 1 FROM r WHERE r.a < l.a HAVING count(*) = 0) = 1", &[1, 4]),
        ("WHERE (SELECT sum(a) FROM none WHERE none.b = l.b) IS NULL", &[1, 2, 3, 4, 5, 6]),
        ("WHERE l.a = (SELECT max(r.a) FROM r WHERE r.b = l.b OR l.b IS NULL)", &[2, 3, 5]),
    ]);
}

#[test]
#[rustfmt::skip]
fn in_with_several_columns() {
    assert_rows(&[
        ("WHERE (l.a, l.b) NOT IN (SELECT (r.a, r.b) FROM r)", &[6]),
        ("WHERE (l.a, l.b) IN (SELECT r.a, r.b FROM r WHERE r.c = l.b)", &[1, 2, 3]),
        ("WHERE (l.a, l.b) NOT IN (SELECT r.a, r.b FROM r)", &[]),
        ("WHERE (l.a, l.b) NOT IN (SELECT r.a, r.b FROM r WHERE r.c = l.b)", &[5]),
        ("WHERE (l.a, l.b) NOT IN (SELECT r.a, r.b FROM r WHERE r.c < l.id)", &[1]),
        ("WHERE (l.a, l.b) NOT IN (SELECT none.a, none.b FROM none)", &[1, 2, 3, 4, 5, 6]),
        ("WHERE (l.a, l.b) NOT IN (SELECT r.a, r.b FROM r WHERE r.c = 1)", &[4, 5, 6]),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_grand_total_keeps_its_row_for_an_outer_row_with_no_partner() {
    assert_rows(&[
        ("WHERE 0 IN (SELECT count(*) FROM r WHERE r.a = l.a GROUP BY ROLLUP (r.b))", &[4, 6]),
        ("WHERE 3 IN (SELECT count(*) FROM r WHERE r.a < l.a GROUP BY CUBE (r.b, r.c))", &[5, 6]),
        ("WHERE 3 = ALL (SELECT grouping(r.b, r.c) FROM r WHERE r.a = l.a GROUP BY ROLLUP (r.b, r.c))", &[4, 6]),
        ("WHERE EXISTS (SELECT 1 FROM r WHERE r.a > l.a GROUP BY ROLLUP (r.b) HAVING max(r.a) IS NULL)", &[4, 5, 6]),
    ]);
}

#[test]
fn the_operand_of_a_case_stays_one_subquery_when_it_is_copied_or_reworded() {
    let case = "CASE (SELECT max(r.b) + 1 FROM r WHERE r.a = l.a) WHEN 2 THEN 1 WHEN 3 THEN 0 END";
    for sql in [
        format!("WITH w AS (SELECT l.id, {case} AS x FROM l) SELECT p.x, q.x FROM w p JOIN w q ON p.id < q.id"),
        format!("SELECT {case} FROM l GROUP BY l.a"),
        format!("SELECT {case} FROM l GROUP BY ROLLUP (l.a)"),
        format!("SELECT * FROM (SELECT a + 0 AS a FROM l) l WHERE {case} = 1"),
    ] {
        let query = json(format!("{DATA} {sql}"), &["--verify"]);
        let scans = |stage: &str| query[stage].to_string().matches(r#""table":"r""#).count();
        assert_eq!([scans("before"), scans("after")], [1 + usize::from(sql.starts_with("WITH")); 2], "{sql}");
        assert!(list(&query["steps"]).iter().all(|step| step["check"] == "same"), "{sql}");
    }
}
