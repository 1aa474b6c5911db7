//! `--verify` and `--counterexamples`.

use crate::support::{explain, json, list, text};

#[test]
fn agreement_is_counted_and_never_called_a_proof() {
    let sql = "SELECT l.v FROM l JOIN r ON l.k = r.k WHERE my_function(l.v) = 1";
    let first = explain(sql, &["--verify"]).exits(0).says("same on 60 databases").says("evidence, not proof");
    assert_eq!(first.says("Stand-ins took the place of my_function()").out, explain(sql, &["--verify"]).out);
    explain("SELECT l.v FROM l WHERE l.v = 1", &["--verify"]).says("compared with the query's own text");
}

#[test]
fn what_cannot_be_checked_says_why() {
    let cases = [
        ("SELECT a FROM t WHERE a > 1 AND b < random()", "volatile"),
        ("SELECT a FROM t TABLESAMPLE SYSTEM (5) WHERE a > 1", "SQLite cannot run"),
        ("SELECT a FROM t WHERE a * a < 0", "no database was found"),
        ("SELECT x FROM (VALUES (1, 1), (2, 1)) v (x, y), t WHERE t.a > 0 ORDER BY y LIMIT 1", "rows tie"),
    ];
    for (sql, reason) in cases {
        explain(sql, &["--verify"]).exits(0).says("unchecked").says(reason);
    }
}

#[test]
fn steps_that_pass_unread_columns_along_are_checked() {
    let sql = "CREATE TABLE l (k INT, unread INT); CREATE TABLE r (k INT, v INT);
        SELECT DISTINCT l.k FROM l WHERE (SELECT count(*) FROM r WHERE r.k = l.k) + 1 IN (SELECT v FROM r)";
    assert!(list(&json(sql, &["--verify"])["steps"]).iter().all(|step| step["check"] == "same"));
}

#[test]
fn a_counterexample_is_minimal_and_replays_on_another_connection() {
    let cases = [
        ("SELECT l.k, r.k FROM l LEFT JOIN r ON l.k = r.k AND l.v = 1", 1),
        ("SELECT l.k FROM l WHERE l.k IN (SELECT r.k FROM r)", 3),
        ("SELECT l.k FROM l WHERE l.k NOT IN (SELECT r.k FROM r)", 2),
        ("SELECT l.k, (SELECT count(*) FROM r WHERE r.k = l.k) FROM l", 1),
        ("SELECT k FROM (SELECT k, v FROM l ORDER BY w LIMIT 1) d WHERE v = 1", 2),
        ("SELECT k FROM (SELECT k, v FROM l ORDER BY w LIMIT 10) d WHERE v = 1", 11),
    ];
    for (sql, rows) in cases {
        let query = json(sql, &["--counterexamples", "--output-dialect", "sqlite"]);
        let found = &query["blocked"][0]["counterexample"];
        let database = rusqlite::Connection::open_in_memory().expect("it opens");
        database.execute_batch(&[text(&found["tables"]), text(&found["inserts"])].concat()).expect(sql);
        assert_eq!(database.total_changes(), rows, "{sql}");
        let result = |sql: &str| {
            let mut statement = database.prepare(sql).expect(sql);
            let width = statement.column_count();
            let rows = statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect()).expect(sql);
            let mut rows: Vec<Vec<Option<i64>>> = rows.flatten().collect();
            rows.sort();
            serde_json::json!(rows)
        };
        assert_eq!(result(sql), found["rows"], "{sql}");
        assert_eq!(result(text(&found["wrong_sql"])), found["wrong_rows"], "{sql}");
        assert_ne!(found["rows"], found["wrong_rows"], "{sql}");
    }
}

#[test]
fn a_search_that_finds_nothing_says_so() {
    let sql = "SELECT * FROM (SELECT a FROM t ORDER BY a LIMIT 500) d WHERE a = 1";
    explain(sql, &["--counterexamples"]).exits(0).says("No counterexample was found in");
    explain(sql, &[]).says("--counterexamples looks for rows");
}

#[test]
fn a_counterexample_does_not_hang_on_a_dialect_that_nobody_named() {
    let sql = "CREATE TABLE l (x DOUBLE); CREATE TABLE r (n INT); SELECT * FROM l JOIN r ON x = n WHERE x / 2 = 0.5";
    explain(sql, &["--counterexamples"]).says("No counterexample was found");
    explain(sql, &["--counterexamples", "--dialect", "postgres"]).says("the results differ");
}

#[test]
fn values_that_read_the_outer_row_are_verified() {
    let query = json("SELECT l.k, x.v FROM l, LATERAL (VALUES (l.a), (l.b)) x (v) WHERE x.v > 1", &["--verify"]);
    assert!(list(&query["steps"]).iter().all(|step| step["check"] == "same"));
}

#[test]
fn a_move_with_no_counterexample_is_not_called_unsound() {
    let sql = "SELECT * FROM (SELECT a, b FROM t ORDER BY b, a LIMIT 500) d WHERE a = 1";
    assert_eq!(json(sql, &[])["blocked"][0]["kind"], "unsound");
    assert_eq!(json(sql, &["--counterexamples"])["blocked"][0]["kind"], "unknown");
    assert!(!explain(sql, &["--counterexamples"]).says("no rows show it").has("would change the result)"));
}

#[test]
fn the_time_limit_ends_a_run_and_the_verdict_says_so() {
    let sql = "SELECT l.k FROM l LEFT JOIN r ON l.k = r.k AND l.v = 1 WHERE l.w > 0";
    explain(sql, &["--verify", "--time-limit", "0.000001"]).exits(0).says("unchecked: the time limit came");
    explain(sql, &["--counterexamples", "--time-limit", "0.000001"]).exits(0).says("the time limit came");
    let endless = "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
    explain(endless, &["--rows", "--time-limit", "0.2"]).exits(2).says("past the time limit");
    for limit in ["0", "-1", "NaN", "soon"] {
        explain(sql, &[&format!("--time-limit={limit}")]).exits(2).says("seconds above 0");
    }
}

#[test]
fn rows_are_built_to_pass_many_joins_and_filters() {
    let joins: String = (1..12).map(|n| format!(" JOIN t{n} ON t{n}.k = t{}.next AND t{n}.v = {n}07", n - 1)).collect();
    let query = json(format!("SELECT t0.v FROM t0{joins}"), &["--verify", "--step", "2", "--time-limit", "600"]);
    assert_eq!(list(&query["steps"]).iter().map(|step| text(&step["check"])).collect::<Vec<_>>(), ["same"; 2]);
}
