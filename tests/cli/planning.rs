//! The SQL that is planned, and the errors for SQL that cannot be.

use crate::support::{explain, filtered, json, list, operators, run, text};

const SCHEMA: &str = "CREATE TABLE t (a INT, b INT, c INT); CREATE TABLE u (a INT, d INT);
    CREATE VIEW v AS SELECT a, sum(b) AS total FROM t GROUP BY a;";

#[test]
fn filters_reach_as_deep_as_is_sound() {
    let cases: [(&str, &[&str]); 22] = [
        ("SELECT * FROM v WHERE a = 1 AND total > 2", &["t.a"]),
        ("SELECT * FROM t JOIN u USING (a) WHERE a = 1", &["t.a", "u.a"]),
        ("SELECT * FROM t NATURAL FULL JOIN u WHERE a = 1", &["t.a", "u.a"]),
        ("SELECT * FROM (SELECT b FROM t UNION SELECT d FROM u) s WHERE b = 1", &["t.b", "u.d"]),
        ("SELECT * FROM (SELECT b FROM t EXCEPT ALL SELECT d FROM u) s WHERE b = 1", &["t.b", "u.d"]),
        ("SELECT * FROM (SELECT b FROM t INTERSECT SELECT d FROM u) s WHERE b = 1", &["t.b", "u.d"]),
        ("SELECT a AS k, count(*) FROM t GROUP BY 1 HAVING k = 1 ORDER BY 2", &["t.a"]),
        ("SELECT a, b FROM t GROUP BY a, CUBE (b) HAVING a = 1 AND b = 1", &["t.a"]),
        ("SELECT a, b FROM t GROUP BY GROUPING SETS ((a), (a, b), ()) HAVING a = 1", &[]),
        ("SELECT a FROM t WINDOW w AS (PARTITION BY a) QUALIFY sum(b) OVER w > 1 AND a = 1 AND c = 1", &["t.a"]),
        ("SELECT * FROM (SELECT DISTINCT ON (a) a, b FROM t ORDER BY a, b) d WHERE a = 1 AND b = 1", &["t.a"]),
        ("SELECT * FROM (SELECT DISTINCT a FROM t ORDER BY a) d WHERE a = 1", &["t.a"]),
        ("SELECT * FROM (SELECT a FROM t ORDER BY b LIMIT 2) d WHERE a = 1", &[]),
        ("SELECT * FROM (SELECT * EXCEPT (c) FROM t) d WHERE b = ?", &["t.b"]),
        ("SELECT * FROM t WHERE a = $1 AND b = :name", &["t.a", "t.b"]),
        ("SELECT * FROM t, (VALUES (1), (2)) n (k) WHERE a = k AND k = 1", &["t.a"]),
        ("WITH w AS MATERIALIZED (SELECT a FROM t) SELECT * FROM w WHERE a = 1", &[]),
        (
            "WITH RECURSIVE w AS (SELECT a FROM t UNION SELECT a + 1 FROM w WHERE a < 3) SELECT * FROM w WHERE a = 3",
            &[],
        ),
        ("SELECT * FROM x LATERAL VIEW explode(x.tags) e AS tag WHERE x.a = 1 AND tag = 'new'", &["x.a"]),
        ("SELECT * FROM x, UNNEST(x.tags) AS e (tag) WHERE x.a = 1", &["x.a"]),
        ("INSERT INTO u SELECT a, b FROM t WHERE c = 1", &["t.c"]),
        ("CREATE TABLE copy AS SELECT a FROM t WHERE c = 1", &["t.c"]),
    ];
    for (sql, expected) in cases {
        assert_eq!(filtered(&json(format!("{SCHEMA} {sql}"), &["--verify"])), expected, "{sql}");
    }
}

#[test]
fn what_is_not_modelled_blocks_and_says_so() {
    let sources = ["t PIVOT (sum(b) FOR c IN (1, 2)) p", "read_orders('x') p", "t TABLESAMPLE SYSTEM (5)"];
    for source in sources {
        let query = json(format!("{SCHEMA} SELECT * FROM {source} WHERE a = 1"), &[]);
        assert!(operators(&query).iter().any(|node| node["op"] == "opaque"), "{source}");
        assert_eq!(query["blocked"][0]["kind"], "unsupported", "{source}");
    }
}

#[test]
fn without_a_schema_owners_come_from_prefixes_and_are_printed() {
    let query = json("SELECT * FROM part, partsupp WHERE p_key = ps_key AND p_key = 1 AND size = 2", &[]);
    assert_eq!(filtered(&query), ["part.p_key", "partsupp.ps_key"]);
    let assumed: Vec<&str> = list(&query["assumptions"]).iter().map(text).collect();
    assert!(assumed.contains(&"ps_key belongs to partsupp, going by the prefix"), "{assumed:?}");
    assert!(assumed.iter().any(|text| text.starts_with("size may belong to any of")), "{assumed:?}");
}

#[test]
fn scans_list_only_the_columns_that_are_read() {
    let query = json(format!("{SCHEMA} SELECT a FROM (SELECT a, b + 1 AS n, c FROM t) d WHERE c = 1"), &[]);
    assert_eq!(operators(&query).last().expect("a scan")["columns"], serde_json::json!(["a", "c"]));
}

#[test]
fn why_names_the_blocker_of_each_scan_by_its_route() {
    run(&["queries/newest-version.sql", "--why", "order_date", "--table", "order_events"])
        .exits(0)
        .says("order_events on line 5, through CTE versions")
        .says("does not arrive")
        .says("The window on line 4 is partitioned by order_events.order_id");
    run(&["queries/late-refunds.sql", "--why", "4"]).exits(0).says("arrives by inference, as r.order_id > 100");
    run(&["queries/late-refunds.sql", "--table", "nothing"]).exits(2).says("no query has a table named `nothing`");
}

#[test]
fn bad_queries_get_a_place_a_caret_and_a_cause() {
    let cases = [
        ("SELECT a FORM t", "did you mean `FROM` for `FORM`?"),
        ("SELECT totl FROM v", "did you mean `total`?"),
        ("SELECT a FROM t, u", "`a` is ambiguous"),
        ("SELECT x.a FROM t", "no table or alias named `x`"),
        ("SELECT a FROM t WHERE sum(b) > 1", "use HAVING or QUALIFY"),
        ("SELECT a FROM t WHERE a IN (SELECT a, d FROM u)", "is 2, but must be 1"),
        ("SELECT a FROM t UNION SELECT a, d FROM u", "has 1 columns, and this one has 2"),
        ("SELECT a FROM t ORDER BY 3", "there is no column 3"),
        ("SELECT a FROM t WHERE (a = 1", "this `(` is never closed"),
        ("SELECT a FROM t WHERE b = 'x", "this string is never closed"),
        ("SELECT a FROM t WHERE b = ‘x’", "the curly quote ‘ (U+2018)"),
        ("SELECT a，b FROM t", "the full-width character ， (U+FF0C)"),
        ("SELECT b FROM t, u WHERE t.a = u.a (+)", "is not supported; write LEFT JOIN"),
        ("SELECT a FROM t WHERE b IS NUL", "found NUL"),
        ("SELECT a FROM t WHERE AND b = 1", "syntax error"),
    ];
    for (sql, cause) in cases {
        let script = format!("{SCHEMA}\n{sql};\nSELECT d FROM u WHERE d = 7;\n");
        explain(script, &[]).exits(2).says("<stdin>:3:").says("^").says(cause).says("where d = 7");
    }
}

#[test]
fn a_join_that_we_do_not_model_is_never_read_as_an_ordinary_one() {
    let cases = [("POSITIONAL JOIN u", "POSITIONAL"), ("ASOF JOIN u ON left_time >= right_time", "ASOF")];
    for (join, name) in cases {
        let sql = format!("SELECT t.b FROM t {join} WHERE u.d = 1");
        explain(&sql, &[]).exits(0).says(&format!("We do not model the {name} join on line 1"));
        assert!(filtered(&json(&sql, &[])).is_empty(), "{sql}");
    }
    explain("SELECT * FROM t ANY LEFT JOIN u USING (a)", &[]).exits(2).says("ANY joins are not supported");
}

#[test]
fn a_star_puts_a_using_column_where_the_dialect_does() {
    let sql = "CREATE TABLE l (v INT, k INT); CREATE TABLE r (w INT, k INT); SELECT * FROM l JOIN r USING (k)";
    explain(sql, &["--dialect", "postgres"]).says("Project l.k, l.v, r.w");
    explain(sql, &["--dialect", "duckdb"]).says("Project l.v, l.k, r.w");
}

#[test]
fn rarer_syntax_keeps_its_meaning() {
    for (sql, shown) in [
        ("SELECT a FROM t WHERE a NOT IN :ids", "where t.a NOT IN UNNEST(:ids)"),
        ("SELECT a FROM t WHERE a IN ? AND b = ?", "IN UNNEST($1) AND t.b = $2"),
        ("SELECT a FROM t WHERE d < current_date + 30 days", "+ INTERVAL '30 days'"),
        ("SELECT a + 1 days FROM t WHERE a IN ?", "t.a + 1 AS days"),
        ("SELECT a FROM t WHERE d < now() - INTERVAL '1:30' HOUR_MINUTE", "INTERVAL '1:30 HOUR_MINUTE'"),
        ("SELECT interval FROM t WHERE interval - 1 > 2 ORDER BY interval DESC", "where t.interval - 1 > 2"),
        ("SELECT a FROM t WHERE interval IN ('1d') AND interval IS NOT NULL", "where t.interval IN ('1d')"),
        ("SELECT a FROM t WHERE d > e + INTERVAL -1 DAY", "+ INTERVAL (-1) DAY"),
        ("SELECT interval x FROM t WHERE interval - (id) > 10", "t.interval AS x"),
        ("SELECT sum(a) OVER (ORDER BY interval ROWS UNBOUNDED PRECEDING) FROM t", "ORDER BY t.interval ROWS"),
        ("SELECT a FROM t WHERE d > e + INTERVAL t.n * 2 DAY", "+ INTERVAL (t.n * 2) DAY"),
        ("SELECT a FROM t WHERE a !< 3 AND b !> 4", "where t.a >= 3 AND t.b <= 4"),
        ("SELECT a,\ngo\nFROM t", "t.a, t.go"),
        ("SELECT a FROM t WHERE a SOUNDS LIKE 'x'", "where t.a SOUNDS LIKE 'x'"),
        ("SELECT a FROM t FOR VERSION AS OF 3 WHERE a = 1", "where t.a = 1"),
        ("SELECT a FROM t FOR TIMESTAMP AS OF TIMESTAMP '2024-01-01' WHERE a = 1", "where t.a = 1"),
        ("SELECT APPROXIMATE COUNT(DISTINCT a) FROM t", "Aggregate count(DISTINCT t.a)"),
        ("SELECT a FROM t WHERE a = 1 USING SAMPLE 10% (bernoulli) ORDER BY a", "We do not model the sample"),
        ("SELECT a FROM t TABLESAMPLE 10% WHERE a = 1", "We do not model the sample"),
        ("SELECT a FROM t TABLESAMPLE reservoir(20%) WHERE a = 1", "We do not model the sample"),
    ] {
        explain(sql, &["--format", "json"]).exits(0).says(shown);
    }
}

#[test]
fn a_frame_keeps_its_exclusion() {
    let sql = "CREATE TABLE t (g INT, x INT); INSERT INTO t VALUES (1, 1), (1, 2), (1, 4), (2, 8);
        SELECT * FROM (SELECT g, sum(x) OVER (PARTITION BY g ORDER BY (x) ROWS 9 PRECEDING EXCLUDE CURRENT ROW) AS a,
            sum(x) OVER (PARTITION BY g ORDER BY x ROWS 9 PRECEDING) AS b, sum(x) FILTER (WHERE x > 0) OVER w AS c
        FROM t WINDOW w AS (PARTITION BY g ORDER BY x RANGE BETWEEN CURRENT ROW AND 9 FOLLOWING EXCLUDE GROUP)) d
        WHERE g = 1 ORDER BY b";
    let rows = serde_json::json!([[1, null, 1, 6], [1, 1, 3, 4], [1, 3, 7, null]]);
    assert_eq!(json(sql, &["--rows"])["result"], rows);
}

#[test]
fn a_union_of_unknown_types_says_what_it_assumes() {
    let (sql, assumption) =
        ("SELECT a, NULL FROM t UNION SELECT d, 1 FROM u", "the columns that UNION pairs have one type");
    explain(sql, &[]).says(assumption);
    assert!(!explain(format!("{SCHEMA} {sql}"), &[]).exits(0).has(assumption));
}
