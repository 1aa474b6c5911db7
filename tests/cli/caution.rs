//! Moves that look like the textbook's and are wrong, and moves that look wrong and are not.

use serde_json::Value;

use crate::support::{explain, filtered, joins, json, list, text};

const SCHEMA: &str = "
CREATE TABLE shop (id int PRIMARY KEY, size int, floor int NOT NULL);
CREATE TABLE sale (id int PRIMARY KEY, shop int NOT NULL REFERENCES shop (id), day int, total int);";

fn planned(sql: &str, dialect: &str) -> Value {
    json(format!("{SCHEMA} {sql}"), &["--dialect", dialect])
}

fn claims_harm(query: &Value) -> bool {
    list(&query["blocked"]).iter().any(|blocked| text(&blocked["kind"]) == "unsound")
}

#[test]
fn a_quoted_number_stays_with_the_value_that_sqlite_converts_it_for() {
    let queries = [
        "SELECT day FROM sale GROUP BY day HAVING min(total) < '7'",
        "SELECT * FROM shop JOIN sale ON sale.day + 0 = shop.size WHERE shop.size IN ('7', 8)",
        "SELECT * FROM shop JOIN (SELECT day + 0 AS d FROM sale) s ON s.d >= shop.size WHERE shop.size > '7'",
        "SELECT * FROM shop FULL JOIN sale USING (id) WHERE id = '7'",
    ];
    let reaches_sale = |sql, dialect| filtered(&planned(sql, dialect)).iter().any(|at| at.starts_with("sale."));
    for sql in queries {
        assert!(!reaches_sale(sql, "sqlite"), "{sql}");
        assert!(reaches_sale(sql, "postgres"), "{sql}");
    }
}

#[test]
fn in_sqlite_a_unary_plus_stops_the_conversion() {
    for (condition, rows) in [("size = '7'", 1), ("+size = '7'", 0), ("+size = 7", 1)] {
        let sql = format!("{SCHEMA} INSERT INTO shop VALUES (1, 7, 0); SELECT id FROM shop WHERE {condition}");
        assert_eq!(list(&json(sql, &["--dialect", "sqlite", "--rows"])["result"]).len(), rows, "{condition}");
    }
}

#[test]
fn a_ranking_with_an_order_of_its_own_reads_its_whole_frame() {
    let frame = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    for (function, moves) in [("rank()", true), ("rank(ORDER BY total)", false), ("lag(day ORDER BY total)", false)] {
        let sql = format!("SELECT id, {function} OVER (ORDER BY id {frame}) FROM sale QUALIFY id < 9");
        assert_eq!(!filtered(&planned(&sql, "duckdb")).is_empty(), moves, "{sql}");
    }
}

#[test]
fn a_foreign_key_does_not_hold_against_a_past_version() {
    let past = "FOR SYSTEM_TIME AS OF '2021-05-01'";
    for (child, parent, left) in [("", "", 0), (past, "", 1), ("", past, 1)] {
        let sql = format!("SELECT a.id FROM sale {child} a JOIN shop {parent} b ON b.id = a.shop");
        assert_eq!(joins(&planned(&sql, "tsql")).len(), left, "{sql}");
    }
}

#[test]
fn a_window_is_said_to_change_only_if_it_reads_the_rows_that_fail() {
    let cases = [
        ("lead(total) OVER (ORDER BY id)", "id > 4", false),
        ("lead(total) OVER (ORDER BY id)", "id < 4", true),
        ("sum(total) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 2 FOLLOWING)", "id > 4", false),
        ("max(total) OVER (PARTITION BY shop)", "total > 4", false),
        ("min(total) OVER (PARTITION BY shop)", "total > 4", true),
        ("avg(total) OVER (PARTITION BY shop)", "total IS NOT NULL", false),
        ("count(*) OVER (PARTITION BY shop)", "total IS NOT NULL", true),
        ("count(*) FILTER (WHERE day = 4) OVER (PARTITION BY shop)", "day = 4", false),
        ("sum(total) OVER (ORDER BY day RANGE CURRENT ROW)", "day = 4", false),
        ("sum(total) OVER (ORDER BY day RANGE CURRENT ROW)", "total = 4", true),
        ("sum(total) OVER (ORDER BY day ROWS CURRENT ROW)", "total = 4", false),
        ("rank() OVER (PARTITION BY shop ORDER BY day)", "day < shop", false),
    ];
    for (window, condition, is_harmful) in cases {
        let sql = format!("SELECT * FROM (SELECT *, {window} AS w FROM sale) s WHERE {condition}");
        assert_eq!(claims_harm(&planned(&sql, "postgres")), is_harmful, "{sql}");
    }
}

#[test]
fn no_harm_is_claimed_of_a_move_that_the_other_facts_make_safe() {
    let queries = [
        "SELECT * FROM (SELECT id FROM sale ORDER BY -id LIMIT 5) s WHERE id > 4",
        "SELECT * FROM (SELECT day, id FROM sale ORDER BY day, id LIMIT 5) s WHERE (day, id) < (2, 2)",
        "SELECT * FROM (SELECT id, row_number() OVER (ORDER BY id) AS n FROM sale ORDER BY id LIMIT 5) s WHERE n < 3",
        "WITH c AS (SELECT id, day, count(*) OVER (PARTITION BY day) AS n FROM sale)
            SELECT * FROM (SELECT n, rank() OVER (PARTITION BY day ORDER BY id) AS r FROM c) s WHERE n > 1",
        "SELECT coalesce((SELECT count(*) FROM sale WHERE sale.day = shop.id), 0) FROM shop",
        "SELECT * FROM (SELECT EXISTS (SELECT 1 FROM sale WHERE sale.day = shop.id) AS sold FROM shop) s WHERE sold",
        "SELECT * FROM shop WHERE size IN (VALUES (1), (2))",
        "SELECT * FROM shop WHERE id NOT IN (SELECT day FROM sale INTERSECT SELECT id FROM sale)",
        "SELECT * FROM (SELECT day FROM sale LIMIT 0) s WHERE day = 1",
        "SELECT * FROM shop WHERE id NOT IN (SELECT abs(id) FROM sale)",
        "SELECT * FROM shop WHERE id IN (SELECT unnest(ARRAY[id, day]) FROM sale)",
        "SELECT * FROM shop LEFT JOIN sale ON sale.day = shop.size AND shop.floor IS NOT NULL",
        "SELECT * FROM shop LEFT JOIN sale ON sale.day = shop.id AND shop.size > 4 WHERE shop.size > 9",
    ];
    for sql in queries {
        assert!(!claims_harm(&planned(sql, "postgres")), "{sql}");
    }
}

#[test]
fn a_redundant_filter_is_not_said_to_read_a_result() {
    let sql = "SELECT * FROM (SELECT n, rank() OVER (ORDER BY id) AS r FROM t WHERE n > 1) s WHERE n > 0";
    assert!(!explain(sql, &[]).says("passes it already").has("whose result it reads"));
}

#[test]
fn no_warning_is_about_a_join_that_decorrelation_made() {
    let sql =
        "SELECT p.id FROM p CROSS JOIN LATERAL (SELECT max(c.q) AS top FROM c WHERE c.p = p.id) z WHERE z.top > 1";
    assert_eq!(list(&json(sql, &[])["warnings"]).len(), 0);
}

#[test]
fn a_foreign_key_makes_a_full_join_no_inner_one() {
    let script = "CREATE TABLE p (id int PRIMARY KEY, n int); CREATE TABLE c (p int NOT NULL REFERENCES p (id));
        SELECT * FROM c FULL JOIN p ON p.id = c.p WHERE p.n IS NULL";
    explain(script, &["--dialect", "postgres"]).says("so a right join would give the same rows");
}

#[test]
fn a_padded_value_that_falls_back_on_the_other_operand_is_not_said_to_differ_from_it() {
    let sql = "SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE coalesce(r.v, l.v) <> l.v";
    assert!(!explain(sql, &[]).exits(0).has("true for the NULLs"));
}
