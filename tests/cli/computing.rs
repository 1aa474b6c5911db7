//! `--rows` and `--verify` compute what the input's dialect would, or say that they cannot.

use serde_json::{Value, json};

use crate::support::{explain, json as report, list, text};

const TABLE: &str = "CREATE TABLE one (n INT, d DECIMAL(5, 2), w VARCHAR(9), c CHAR(4), day DATE, nothing INT);
    INSERT INTO one VALUES (25, 2.50, 'x_Yz', 'ab', '2024-03-31', NULL);";

#[track_caller]
fn assert_values(dialect: &str, cases: &[(&str, Value)]) {
    let items: Vec<&str> = cases.iter().map(|(item, _)| *item).collect();
    let query = report(format!("{TABLE} SELECT {} FROM one", items.join(", ")), &["--rows", "--dialect", dialect]);
    for ((item, expected), actual) in cases.iter().zip(list(&query["result"][0])) {
        assert_eq!(actual, expected, "{item} in {dialect}");
    }
}

#[test]
fn postgres() {
    assert_values(
        "postgres",
        &[
            ("n / 2 / 2", json!(6)),
            ("coalesce(nothing, 5, d) / 2", json!(2.5)),
            ("d % 2", json!(0.5)),
            ("coalesce(nothing, '1') = '01'", json!(true)),
            ("CASE WHEN n = 0 THEN day ELSE '2024-01-01 00:00' END = '2024-01-01'", json!(true)),
            ("d * 0.1 + 0.05 = 0.3", json!(true)),
            ("round(n, -1)", json!(30)),
            ("CAST(d AS INT)", json!(3)),
            ("CAST(CAST(d AS DOUBLE PRECISION) AS INT)", json!(2)),
            ("CAST(d AS TEXT)", json!("2.50")),
            ("CAST(w AS VARCHAR(2))", json!("x_")),
            ("substr(w, 0, 2)", json!("x")),
            ("w LIKE 'x\\_%' AND 'xy' NOT LIKE 'x\\_'", json!(true)),
            ("c = 'ab  ' AND c NOT LIKE 'ab'", json!(true)),
            ("concat(c, nothing, '|')", json!("ab  |")),
            ("greatest(n, nothing)", json!(25)),
            ("upper('é')", json!("É")),
            ("day = '2024-03-31 10:00'", json!(true)),
            ("day - DATE '2024-02-29'", json!(31)),
        ],
    );
}

#[test]
fn mysql() {
    assert_values(
        "mysql",
        &[
            ("n / 3", json!(8.3333)),
            ("n / 0", Value::Null),
            ("w = 'X_yZ' AND lower(w) IN ('X_YZ') AND w LIKE 'X%'", json!(true)),
            ("length('é')", json!(2)),
            ("substr(w, 0, 2)", json!("")),
            ("greatest(n, nothing)", Value::Null),
            ("concat(w, nothing)", Value::Null),
            ("(SELECT stddev(n) FROM one)", json!(0.0)),
        ],
    );
}

#[test]
fn other_dialects() {
    assert_values("spark", &[("CAST(d AS INT)", json!(2)), ("substr(w, 0, 2)", json!("x_")), ("n / 2", json!(12.5))]);
    assert_values("trino", &[("d / 3", json!(0.83)), ("n / 2", json!(12))]);
    assert_values("tsql", &[("w + '!'", json!("x_Yz!")), ("len('a  ')", json!(1))]);
    assert_values("sqlite", &[("n = '25'", json!(true)), ("d % 2", json!(0.0)), ("CAST('7up' AS INT)", json!(7))]);
}

#[test]
fn what_sqlite_would_get_wrong_is_refused() {
    let cases = [
        ("mysql", "SELECT n FROM one WHERE w = 'é'", "ignores case"),
        ("postgres", "SELECT n * 100000000 FROM one", "out of range"),
        ("postgres", "SELECT n FROM one WHERE w COLLATE \"de_DE\" < 'b'", "cannot compare"),
        ("postgres", "SELECT d + 0.1234567890123456789 FROM one", "more digits"),
        ("tsql", "SELECT n FROM one WHERE w LIKE '[x]%'", "LIKE with"),
        ("spark", "SELECT CAST('2.5' AS INT) FROM one", "engines differ"),
    ];
    for (dialect, sql, reason) in cases {
        explain(format!("{TABLE} {sql}"), &["--rows", "--dialect", dialect]).exits(2).says("cannot count").says(reason);
    }
}

#[test]
fn text_that_is_only_passed_along_may_hold_anything() {
    let sql = "CREATE TABLE t (kind VARCHAR(9), name VARCHAR(9)); INSERT INTO t VALUES ('a', 'Zoë');
        SELECT name FROM t WHERE kind = 'A'";
    assert_eq!(report(sql, &["--rows", "--dialect", "mysql"])["result"], json!([["Zoë"]]));
    explain(format!("{sql} AND name = 'zoe'"), &["--rows", "--dialect", "mysql"]).exits(2).says("cannot compare 'Zoë'");
}

#[test]
fn same_is_not_said_of_values_that_sqlite_cannot_hold() {
    let cases = [
        ("t TEXT COLLATE \"tr_TR\"", "t > 'i'"),
        ("t INTERVAL", "t = INTERVAL '30 days'"),
        ("t NUMERIC", "CAST(t AS TEXT) = '1.0'"),
        ("t INT[]", "t > t"),
    ];
    for (column, condition) in cases {
        let query = report(format!("CREATE TABLE x ({column}); SELECT 1 FROM x WHERE {condition}"), &["--verify"]);
        assert!(!list(&query["steps"]).is_empty());
        assert!(list(&query["steps"]).iter().all(|step| step["check"] == "unchecked"), "{condition}");
    }
}

#[test]
fn step_sql_keeps_the_meaning_of_a_named_dialect() {
    let sql = "CREATE TABLE t (n INT, d DECIMAL(4, 1), w VARCHAR(9)); INSERT INTO t VALUES (7, 2.5, 'a_'), (NULL, 0, 'a_'), (9, 0, 'ab');
        SELECT n / 2, CAST(d AS INT), CAST('2024-05-06' AS DATE) FROM t WHERE w LIKE 'a\\\\_' ORDER BY n DESC LIMIT 1";
    let written =
        |from: &str, to: &str| report(sql, &["--dialect", from, "--output-dialect", to])["after"]["sql"].clone();
    let database = rusqlite::Connection::open_in_memory().expect("it opens");
    database.execute_batch(sql.split("SELECT").next().expect("it has a start")).expect("it is SQL");
    let row = database.query_row(text(&written("mysql", "sqlite")), [], |row| <(f64, i64, String)>::try_from(row));
    assert_eq!(row.expect("it runs"), (3.5, 3, "2024-05-06".to_owned()));
    assert!(text(&written("postgres", "duckdb")).contains("t.n // 2"));
    assert!(text(&written("postgres", "duckdb")).contains("DESC NULLS FIRST"));
    assert!(text(&written("spark", "postgres")).contains("CAST(trunc(t.d) AS INT)"));
}

#[test]
fn words_that_duckdb_shares_with_postgresql_settle_neither_division_nor_the_order_of_nulls() {
    let sql = "CREATE TABLE t (k INT, n INT);
        SELECT * FROM (SELECT k::int / 2 AS half, n FROM t ORDER BY n DESC LIMIT 3) top WHERE n IS NULL OR n > 5";
    let last = |flags: &[&str]| {
        let report = report(sql, &[flags, &["--output-dialect", "duckdb"]].concat());
        let is_moved = report["blocked"].as_array().is_some_and(Vec::is_empty);
        (text(&report["after"]["sql"]).to_owned(), is_moved)
    };
    let (written, is_moved) = last(&[]);
    assert!(!written.contains("NULLS") && !written.contains("//") && !is_moved, "{written}");
    let (written, is_moved) = last(&["--dialect", "postgres"]);
    assert!(written.contains("DESC NULLS FIRST") && written.contains("//") && is_moved, "{written}");
}

#[test]
fn a_column_that_the_key_determines_is_written_for_older_servers() {
    let sql = "CREATE TABLE t (id INT PRIMARY KEY, n INT); SELECT n, count(*) FROM t GROUP BY id";
    for dialect in ["postgres", "sqlite"] {
        let query = report(sql, &["--dialect", "postgres", "--output-dialect", dialect]);
        assert!(text(&query["before"]["sql"]).contains("t.n") && !text(&query["before"]["sql"]).contains("any_value("));
    }
}

#[test]
fn sqlite_converts_nothing_for_a_computed_column() {
    let count = |query: &str| {
        let script = format!("CREATE TABLE t (n INT, s TEXT); INSERT INTO t VALUES (7, '07'); {query}");
        list(&report(script, &["--rows", "--dialect", "sqlite"])["result"]).len()
    };
    assert_eq!(count("SELECT s FROM t GROUP BY s HAVING min(n) < '2'"), 1);
    assert_eq!(count("SELECT s FROM t WHERE s IN (SELECT n + 0 FROM t)"), 0);
    assert_eq!(count("SELECT s FROM t WHERE s IN (SELECT n FROM t)"), 1);
    explain("SELECT * FROM t WHERE n < '2'", &["--dialect", "sqlite"]).says("so SQLite converts none");
}

#[test]
fn sqlite_takes_a_year_beside_a_date_column_for_a_number_which_all_text_is_above() {
    let script = "CREATE TABLE t (d DATE); INSERT INTO t VALUES ('2023-12-31'), ('2024-02-01');";
    for (bound, count) in [("'2024'", 2), ("'2024-01'", 1)] {
        let query = report(format!("{script} SELECT d FROM t WHERE d > {bound}"), &["--rows", "--dialect", "sqlite"]);
        assert_eq!(list(&query["result"]).len(), count, "{bound}");
    }
}

#[test]
fn what_only_the_engine_knows_is_refused() {
    let script = "CREATE TABLE t (s TEXT COLLATE NOCASE); INSERT INTO t VALUES ('A');";
    let refused = |query: &str| explain(format!("{script} {query}"), &["--rows", "--dialect", "sqlite"]).exits(2);
    refused("SELECT rowid FROM t").says("what the engine puts in rowid");
    refused("SELECT s FROM t FULL JOIN t u USING (s) WHERE s = 'a'").says("which collation SQLite gives");
}
