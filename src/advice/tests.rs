//! Each row is a query and what its first fix makes of it.

use super::Fix;
use crate::dialect::Dialect;
use crate::planner::Workspace;
use crate::report::{Report, Request};
use crate::storage::Data;

const SCHEMA: &str = "
    CREATE TABLE a (id INT PRIMARY KEY, k INT, s TEXT, d DATE, ts TIMESTAMP);
    CREATE TABLE b (id INT PRIMARY KEY, k INT, v INT);
    CREATE TABLE c (id INT PRIMARY KEY, k INT);";

fn report(dialect: Dialect, sql: &str) -> Report {
    let mut workspace = Workspace::default();
    workspace.options.dialect = Some(dialect);
    workspace.options.variables.insert("n".into(), "2024".into());
    assert!(workspace.add_schema("schema.sql", SCHEMA).is_empty());
    let job = workspace.jobs("query.sql", sql).pop().expect("there is a query");
    job.and_then(|job| Report::new(&job, &Request::default(), &Data::default()))
        .unwrap_or_else(|problem| panic!("{sql}: {}", problem.message))
}

fn all_fixes(report: &Report) -> Vec<&Fix> {
    let of_warnings = (0..report.warnings.len()).filter_map(|index| report.fix_for_warning(index));
    of_warnings.chain((0..report.trace.blocked.len()).flat_map(|index| report.fixes(index))).collect()
}

fn applied(fix: &Fix) -> String {
    let mut text = fix.file.text.clone();
    for edit in fix.edits.iter().rev() {
        text.replace_range(edit.range.clone(), &edit.text);
    }
    text
}

/// An empty expectation means that there is something to remedy, and no honest edit.
fn check_in(dialect: Dialect, keeps_rows: bool, rows: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for &(sql, expected) in rows {
        let report = report(dialect, sql);
        assert!(!report.warnings.is_empty() || !report.trace.blocked.is_empty(), "nothing is wrong with {sql}");
        let fix = all_fixes(&report).into_iter().next();
        let found = fix.map(applied).unwrap_or_default();
        if found != expected || fix.is_some_and(|fix| fix.keeps_rows() != keeps_rows) {
            wrong.push(format!("{sql}\n  gives {found:?}, {:?}", fix.map(|fix| &fix.rows)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn check(keeps_rows: bool, rows: &[(&str, &str)]) {
    check_in(Dialect::Generic, keeps_rows, rows);
}

#[test]
#[rustfmt::skip]
fn an_outer_join_keeps_its_unmatched_rows() {
    check(false, &[
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.v > 1",
         "SELECT * FROM a LEFT JOIN b ON b.k = a.k AND b.v > 1"),
        ("select * from a left join b on b.k = a.k or b.id = 1 where b.v = 1 or b.v = 2",
         "select * from a left join b on (b.k = a.k or b.id = 1) and (b.v = 1 or b.v = 2)"),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.v > 1 AND b.id < 9 AND a.k = 2 AND b.k <> 3",
         "SELECT * FROM a LEFT JOIN b ON b.k = a.k AND b.v > 1 AND b.id < 9 AND b.k <> 3 WHERE a.k = 2"),
        ("SELECT *\nFROM a\nLEFT JOIN b ON b.k = a.k -- why\nWHERE b.v > 1;",
         "SELECT *\nFROM a\nLEFT JOIN b ON b.k = a.k AND b.v > 1 -- why\n;"),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k INNER JOIN c ON c.k = b.v",
         "SELECT * FROM a LEFT JOIN b ON b.k = a.k LEFT JOIN c ON c.k = b.v"),
        // c is not in scope in that ON.
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k JOIN c ON c.k = a.k WHERE b.v > c.id", ""),
        // WHERE would make the later join inner again, and that one this.
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k JOIN c ON c.k = b.v WHERE c.id > 1", ""),
        ("SELECT * FROM a LEFT JOIN b USING (k) WHERE b.v > 1", ""),
        ("WITH s AS (SELECT b.v AS w FROM a LEFT JOIN b ON b.k = a.k) SELECT * FROM s WHERE w > 1",
         "WITH s AS (SELECT b.v AS w FROM a LEFT JOIN b ON b.k = a.k AND b.v > 1) SELECT * FROM s"),
        ("WITH s AS (SELECT b.v FROM a LEFT JOIN b ON b.k = a.k) SELECT * FROM s x, s y WHERE x.v > 1", ""),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k\nWHERE a.k = 1\n  AND b.v > 1 -- large\n  AND a.s = 'x'",
         "SELECT * FROM a LEFT JOIN b ON b.k = a.k AND b.v > 1\nWHERE a.k = 1\n   -- large\n  AND a.s = 'x'"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_condition_moves_to_where_it_can_act() {
    check(false, &[
        ("SELECT *\nFROM a LEFT JOIN b ON a.s = 'x' AND b.k = a.k\nORDER BY 1",
         "SELECT *\nFROM a LEFT JOIN b ON b.k = a.k\nWHERE a.s = 'x'\nORDER BY 1"),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.v IS NULL",
         "SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.k IS NULL"),
        ("SELECT * FROM (SELECT id, v + 1 AS w FROM b ORDER BY id LIMIT 3) s WHERE s.w > 5",
         "SELECT * FROM (SELECT id, v + 1 AS w FROM b WHERE (v + 1) > 5 ORDER BY id LIMIT 3) s"),
        ("WITH t AS (SELECT DISTINCT ON (b.k) b.k, c.id FROM b JOIN c ON c.k = b.v WHERE b.v > 0) SELECT * FROM t WHERE id = 1",
         "WITH t AS (SELECT DISTINCT ON (b.k) b.k, c.id FROM b JOIN c ON c.k = b.v WHERE b.v > 0 AND c.id = 1) SELECT * FROM t"),
        ("SELECT * FROM (SELECT v, rank() OVER (ORDER BY k) AS r FROM b) s WHERE r = 1 AND v > 2",
         "SELECT * FROM (SELECT v, rank() OVER (ORDER BY k) AS r FROM b WHERE v > 2) s WHERE r = 1"),
        ("SELECT k, count(*) FROM b GROUP BY ROLLUP (k) HAVING k > 1",
         "SELECT k, count(*) FROM b WHERE k > 1 GROUP BY ROLLUP (k)"),
        // An aggregate has no place in WHERE.
        ("SELECT * FROM (SELECT k, sum(v) AS t FROM b GROUP BY k ORDER BY k LIMIT 2) s WHERE t > 3", ""),
        // The edit would filter the other reader too.
        ("WITH t AS (SELECT * FROM b ORDER BY id LIMIT 3) SELECT * FROM t x, t y WHERE x.v > 1", ""),
        // The inner LIMIT would still hold it back.
        ("SELECT * FROM (SELECT * FROM (SELECT * FROM b ORDER BY k LIMIT 9) t ORDER BY id LIMIT 3) s WHERE v > 1", ""),
        ("SELECT * FROM (SELECT k FROM b UNION ALL SELECT k FROM c LIMIT 3) s WHERE k > 1", ""),
        ("CREATE VIEW top AS SELECT * FROM b ORDER BY id LIMIT 3; SELECT * FROM top WHERE v > 1", ""),
    ]);
}

#[test]
fn a_window_can_also_take_the_column_as_a_key() {
    let report = report(Dialect::Generic, "SELECT * FROM (SELECT v, rank() OVER (ORDER BY k) r FROM b) s WHERE v = 2");
    let expected = "SELECT * FROM (SELECT v, rank() OVER (PARTITION BY v ORDER BY k) r FROM b) s WHERE v = 2";
    assert_eq!(applied(all_fixes(&report)[1]), expected);
}

#[test]
#[rustfmt::skip]
fn not_in_becomes_not_exists() {
    check(false, &[
        ("SELECT id FROM a WHERE k NOT IN (SELECT k FROM b)",
         "SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE k = a.k)"),
        ("SELECT id FROM a WHERE NOT (k IN (SELECT DISTINCT v AS w FROM b WHERE k = 1 OR k = 2))",
         "SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE (k = 1 OR k = 2) AND v = a.k)"),
        ("SELECT id FROM a x WHERE (k, id) NOT IN (SELECT k, v + 1 FROM b)",
         "SELECT id FROM a x WHERE NOT EXISTS (SELECT 1 FROM b WHERE k = x.k AND v + 1 = x.id)"),
        ("SELECT id FROM a WHERE k NOT IN (SELECT max(v) FROM b GROUP BY k)", ""),
        ("SELECT id FROM a WHERE k NOT IN (SELECT k FROM b UNION SELECT k FROM c)", ""),
        // Inside, `b.k` would mean the subquery's own table.
        ("SELECT id FROM b WHERE k NOT IN (SELECT v FROM b)", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_shared_cte_lets_the_condition_in() {
    let tree = "WITH RECURSIVE t AS (SELECT id, k AS root, 0 AS depth FROM b UNION ALL \
        SELECT b.id, t.root, t.depth + 1 FROM t JOIN b ON b.v = t.id) SELECT * FROM t";
    let filtered = tree.replacen("FROM b", "FROM b WHERE k = 7", 1);
    check(true, &[
        ("WITH t AS MATERIALIZED (SELECT * FROM b) SELECT * FROM t WHERE v > 1",
         "WITH t AS (SELECT * FROM b) SELECT * FROM t WHERE v > 1"),
        ("WITH t AS MATERIALIZED (SELECT * FROM b) SELECT * FROM t x, t y WHERE x.v > 1",
         "WITH t AS NOT MATERIALIZED (SELECT * FROM b) SELECT * FROM t x, t y WHERE x.v > 1"),
        ("WITH t AS MATERIALIZED (SELECT * FROM b ORDER BY id LIMIT 2) SELECT * FROM t WHERE v > 1", ""),
        (&format!("{tree} WHERE root = 7"), &format!("{filtered} WHERE root = 7")),
        (&format!("{tree} WHERE id = 7"), ""),
        (&format!("{tree} WHERE depth < 3"), ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_column_is_unwrapped() {
    let rows = [
        ("year(d) = 2024", "d >= '2024-01-01' AND d < '2025-01-01'"),
        ("2024 < extract(year FROM a.ts)", "a.ts >= '2025-01-01'"),
        ("year(d) IN (2020, 2024)", "(d >= '2020-01-01' AND d < '2021-01-01' OR d >= '2024-01-01' AND d < '2025-01-01')"),
        ("CAST(ts AS DATE) BETWEEN '2024-02-01' AND DATE '2024-02-29'", "ts >= '2024-02-01' AND ts < '2024-03-01'"),
        ("k = 1 OR date(ts) = '2024-12-31'", "k = 1 OR (ts >= '2024-12-31' AND ts < '2025-01-01')"),
        ("date_trunc('quarter', ts) <= '2024-10-01'", "ts < '2025-01-01'"),
        ("to_char(ts, 'YYYY-MM') = '2024-02'", "ts >= '2024-02-01' AND ts < '2024-03-01'"),
        ("k - 1 > 10", "k > 11"),
        ("coalesce(k, 0) > 5", "k > 5"),
        ("coalesce(k, 9) > 5", ""),
        ("month(d) = 2", ""),
        ("date_trunc('month', ts) = '2024-02-15'", ""),
        ("date_trunc('week', ts) = '2024-01-01'", ""),
        ("date(ts, 'Asia/Tokyo') = '2024-01-01'", ""),
        ("date(s) = '2024-01-01'", ""),
        ("lower(s) = 'x'", ""),
    ];
    for (condition, expected) in rows {
        let query = |condition: &str| format!("SELECT * FROM a WHERE {condition}");
        check(true, &[(&query(condition), &if expected.is_empty() { String::new() } else { query(expected) })]);
    }
    let nocase = "CREATE TABLE y (k TEXT COLLATE nocase); SELECT * FROM y WHERE coalesce(k, '') = 'a'";
    check_in(Dialect::Sqlite, true, &[(nocase, "")]);
    // With no schema, d could be text.
    check(false, &[("SELECT * FROM z WHERE year(d) < 2024", "SELECT * FROM z WHERE d < '2024-01-01'")]);
    check_in(Dialect::Presto, true, &[("SELECT * FROM a WHERE year(d) < 2024", "SELECT * FROM a WHERE d < DATE '2024-01-01'")]);
}

#[test]
#[rustfmt::skip]
fn a_template_keeps_its_tags() {
    check(false, &[
        ("SELECT * FROM {{ ref('a') }} LEFT JOIN b ON b.k = a.k\nWHERE b.v > {{ var('n') }} + 1\nORDER BY 1",
         "SELECT * FROM {{ ref('a') }} LEFT JOIN b ON b.k = a.k AND b.v > {{ var('n') }} + 1\nORDER BY 1"),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k\n{% if true %}\nWHERE b.v > 1\n{% endif %}", ""),
        ("SELECT * FROM a WHERE year(d) = {{ var('n') }} AND k = 1", ""),
    ]);
}
