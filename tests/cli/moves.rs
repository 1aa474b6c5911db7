//! Inference, run-time values, and joins that go or move: what each reaches, and that the rows stay the same.

use serde_json::Value;

use crate::support::{explain, filtered, joins, json, list, operators, text};

const DATA: &str = "
CREATE TABLE shop (id INT PRIMARY KEY, town TEXT, opened INT, closed INT);
CREATE TABLE sale (id INT PRIMARY KEY, shop INT, day INT, total INT);
CREATE TABLE audit (shop INT, day INT);
INSERT INTO shop VALUES (1, 'Bern', 1, 4), (2, 'Graz', 3, 9), (3, 'Bern', 6, NULL);
INSERT INTO sale VALUES (1, 1, 2, 10), (2, 1, 5, 90), (3, 2, 3, 40), (4, 2, 8, NULL), (5, NULL, 7, 70), (6, 3, 7, 20);
INSERT INTO audit VALUES (1, 4), (1, 5), (NULL, 2);";

/// Plans the query, and requires that it returns these numbers in its first column and that no step changes a row.
#[track_caller]
fn planned(sql: &str, expected: &[i64]) -> Value {
    let query = json(format!("{DATA} {sql}"), &["--rows", "--verify"]);
    let mut found: Vec<i64> = list(&query["result"]).iter().filter_map(|row| row[0].as_i64()).collect();
    found.sort();
    assert_eq!(found, expected, "{sql}");
    for step in list(&query["steps"]) {
        assert_eq!(step["check"], "same", "{} in {sql}", step["rule"]);
    }
    query
}

/// The query, its rows, and the columns that scans filter.
type Case<'a> = (&'a str, &'a [i64], &'a [&'a str]);

#[track_caller]
fn assert_reach(cases: &[Case]) {
    for (sql, rows, columns) in cases {
        assert_eq!(filtered(&planned(sql, rows)), *columns, "{sql}");
    }
}

#[track_caller]
fn assert_joins(cases: &[Case]) {
    for (sql, rows, kinds) in cases {
        assert_eq!(joins(&planned(sql, rows)), *kinds, "{sql}");
    }
}

fn has_fired(query: &Value, rule: &str) -> bool {
    list(&query["steps"]).iter().any(|step| step["rule"] == rule)
}

#[test]
#[rustfmt::skip]
fn a_comparison_with_an_uncorrelated_scalar_reaches_the_scan() {
    assert_reach(&[
        ("SELECT s.id FROM sale s JOIN shop p ON p.id = s.shop WHERE s.day > (SELECT max(day) FROM audit)",
            &[4, 6], &["sale.day"]),
        ("SELECT id FROM sale WHERE day BETWEEN (SELECT min(day) FROM audit) + 1 AND (SELECT max(day) FROM audit)",
            &[2, 3], &["sale.day"]),
        ("SELECT p.id FROM shop p LEFT JOIN sale s ON s.shop = p.id AND s.day > coalesce((SELECT max(day) FROM audit), 0) \
          WHERE s.id IS NULL", &[1], &["sale.day"]),
        ("SELECT s.id FROM sale s JOIN shop p ON p.id = s.shop WHERE p.id > (SELECT max(shop) FROM audit)",
            &[3, 4, 6], &["sale.shop", "shop.id"]),
        ("SELECT d FROM (SELECT day AS d FROM sale UNION ALL SELECT opened FROM shop) u \
          WHERE d > (SELECT max(day) FROM audit)", &[6, 7, 7, 8], &["sale.day", "shop.opened"]),
        ("SELECT id FROM sale WHERE day > (SELECT max(day) FROM audit) OR (SELECT count(*) FROM audit) = 0",
            &[4, 5, 6], &["sale.day"]),
        ("SELECT id FROM sale s WHERE day > (SELECT max(day) FROM audit a WHERE a.shop = s.shop)", &[], &[]),
    ]);
}

#[test]
fn a_run_time_value_says_what_it_means_for_pruning() {
    explain("SELECT * FROM hits WHERE day > (SELECT max(day) FROM done)", &["--width", "200"])
        .says("known only at run time")
        .says("scan of hits");
}

#[test]
fn a_value_that_two_runs_could_pick_differently_is_not_copied() {
    let query = json("SELECT * FROM a JOIN b ON a.k = b.k WHERE a.k = (SELECT k FROM c LIMIT 1)", &[]);
    assert_eq!(filtered(&query), ["a.k"]);
}

#[test]
#[rustfmt::skip]
fn a_bound_crosses_an_inequality_only_in_its_own_direction() {
    assert_reach(&[
        ("SELECT s.id FROM shop p JOIN sale s ON s.day > p.opened WHERE p.opened >= 6",
            &[4, 5, 6], &["sale.day", "shop.opened"]),
        ("SELECT s.id FROM shop p JOIN sale s ON s.day > p.opened WHERE p.opened < 2 AND s.id < 3",
            &[1, 2], &["sale.id", "shop.opened"]),
        ("SELECT s.id FROM shop p JOIN sale s ON s.day BETWEEN p.opened AND p.closed WHERE p.closed IN (2, 4)",
            &[1, 3], &["sale.day", "shop.closed", "shop.opened"]),
        ("SELECT p.id FROM shop p JOIN sale s ON s.day BETWEEN p.opened AND p.closed WHERE s.day = 8",
            &[2], &["sale.day", "shop.closed", "shop.opened"]),
        ("SELECT s.id FROM shop p JOIN sale s ON s.day <= p.opened + 2 WHERE p.opened <= 1",
            &[1, 3], &["sale.day", "shop.opened"]),
        ("SELECT id FROM sale s WHERE EXISTS (SELECT 1 FROM audit a WHERE a.day < s.day AND a.day > 4)",
            &[4, 5, 6], &["audit.day", "sale.day"]),
        ("SELECT id FROM sale s WHERE NOT EXISTS (SELECT 1 FROM audit a WHERE a.day < s.day AND a.day > 4)",
            &[1, 2, 3], &["audit.day"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_bound_follows_an_interval_only_if_that_keeps_times_in_order() {
    for (ty, interval, is_bounded) in [
        ("date", "INTERVAL '1' MONTH", true),
        ("timestamp", "INTERVAL '90 minutes'", true),
        ("timestamp", "INTERVAL '2' DAY", true),
        ("timestamp", "INTERVAL '1' MONTH", false),
        ("timestamptz", "INTERVAL '1' HOUR", true),
        ("timestamptz", "INTERVAL '1 day'", false),
    ] {
        let sql = format!(
            "CREATE TABLE a (t {ty}); CREATE TABLE b (t {ty}); \
             SELECT * FROM a JOIN b ON b.t < a.t + {interval} WHERE a.t <= '2030-01-31'"
        );
        assert_eq!(filtered(&json(&sql, &["--dialect", "postgres"])).contains(&"b.t".into()), is_bounded, "{sql}");
    }
}

#[test]
#[rustfmt::skip]
fn what_a_filter_on_several_columns_says_of_a_key_crosses_the_join() {
    let from = "SELECT s.id FROM sale s JOIN shop p ON p.id = s.shop WHERE";
    let all = &["sale.day", "sale.shop", "shop.id"];
    assert_reach(&[
        (&format!("{from} (s.shop, s.day) IN ((1, 2), (2, 3))"), &[1, 3], all),
        (&format!("{from} (s.shop, s.day) > (2, 5)"), &[4, 6], all),
        (&format!("{from} (s.shop = 1 AND s.day = 5) OR (s.shop = 3 AND s.day = 7)"), &[2, 6], all),
        (&format!("{from} s.shop < s.day AND s.day < 3"), &[1], all),
        (&format!("{from} s.shop = 1 OR s.day = 7"), &[1, 2, 6], &["sale.day", "sale.shop"]),
        (&format!("{from} (s.day, s.shop) > (7, 2)"), &[4, 6], &["sale.day", "sale.shop"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_constant_in_a_cte_of_parameters_reaches_the_scan() {
    let with = "WITH p AS (SELECT 3 AS low, 2 + 4 AS high) SELECT s.id FROM sale s";
    assert_reach(&[
        (&format!("{with}, p WHERE s.day BETWEEN p.low AND p.high"), &[2, 3], &["sale.day"]),
        (&format!("{with} JOIN p ON s.day = p.low"), &[3], &["sale.day"]),
        (&format!("{with} LEFT JOIN p ON s.day = p.low WHERE p.high IS NULL"), &[1, 2, 4, 5, 6], &[]),
        (&format!("{with} JOIN (audit a LEFT JOIN p ON a.day = p.low) ON s.day > coalesce(p.high, 7)"), &[4, 4, 4], &[]),
    ]);
    assert!(filtered(&json("SELECT * FROM a, (SELECT random() AS cut) p WHERE a.x < p.cut", &[])).is_empty());
}

#[test]
fn a_function_that_may_be_an_aggregate_may_count_repeats() {
    let sql = "SELECT DISTINCT tally_of(a.x) FROM a LEFT JOIN b ON b.k = a.k";
    assert_eq!(joins(&json(sql, &[])), ["left"]);
}

#[test]
fn bounds_that_tighten_each_other_come_to_an_end() {
    let query = json("SELECT * FROM a JOIN b ON a.x < b.x - 1 AND b.x < a.x - 1 WHERE a.x < 100", &[]);
    assert!(has_fired(&query, "infer-through-inequality") && list(&query["steps"]).len() < 20);
}

#[test]
#[rustfmt::skip]
fn the_parts_of_a_comparison_reach_their_own_tables() {
    let from = "SELECT s.id FROM sale s JOIN shop p ON p.id = s.shop WHERE";
    assert_reach(&[
        (&format!("{from} (s.day, p.town) = (7, 'Bern')"), &[6], &["sale.day", "shop.town"]),
        (&format!("{from} (s.day, p.town) IN ((2, 'Bern'), (3, 'Graz'))"), &[1, 3], &["sale.day", "shop.town"]),
        (&format!("{from} (s.day, p.opened) > (7, 5)"), &[4, 6], &["sale.day"]),
        (&format!("{from} (s.day, p.opened) <> (7, 6)"), &[1, 2, 3, 4], &[]),
        (&format!("{from} s.total BETWEEN 5 AND p.opened * 10"), &[1, 6], &["sale.total", "shop.opened"]),
        (&format!("{from} s.shop = 1 OR p.id = 3"), &[1, 2, 6], &["sale.shop", "shop.id"]),
        ("SELECT s.id FROM sale s JOIN audit a ON (a.shop, a.day) = (s.shop, s.day) WHERE s.day = 5",
            &[2], &["audit.day", "sale.day"]),
        ("SELECT p.id FROM shop p LEFT JOIN audit a ON a.shop = p.id WHERE p.id = 9 OR a.shop IS NULL", &[2, 3], &[]),
    ]);
}

#[test]
#[rustfmt::skip]
fn having_filters_rows_only_where_no_kept_group_changes() {
    assert_reach(&[
        ("SELECT max(total) FROM sale GROUP BY shop HAVING max(total) > 30", &[40, 70, 90], &["sale.total"]),
        ("SELECT min(day) FROM sale GROUP BY shop HAVING 3 >= min(day)", &[2, 3], &["sale.day"]),
        ("SELECT shop FROM sale GROUP BY shop HAVING max(day) BETWEEN 2 AND 5", &[1], &["sale.day"]),
        ("SELECT max(day) FROM sale HAVING max(day) > 7", &[8], &["sale.day"]),
        ("SELECT shop FROM sale GROUP BY shop HAVING max(total) < 30", &[3], &[]),
        ("SELECT count(*) FROM sale GROUP BY shop HAVING max(total) > 80", &[2], &[]),
        ("SELECT shop FROM sale GROUP BY shop HAVING max(day) > 7 OR shop = 1", &[1, 2], &[]),
        ("SELECT shop FROM sale GROUP BY shop HAVING (shop = 1 AND sum(total) > 50) OR (shop = 2 AND count(*) > 5)",
            &[1], &["sale.shop"]),
        ("SELECT id FROM (SELECT id, shop, rank() OVER (PARTITION BY shop ORDER BY day) AS n FROM sale) r \
          WHERE (shop = 1 AND n = 2) OR (shop = 2 AND n = 1)", &[2, 3], &["sale.shop"]),
        ("SELECT id FROM (SELECT id, shop, rank() OVER (PARTITION BY shop ORDER BY day) AS n FROM sale) r \
          WHERE shop = 3 OR n = 2", &[2, 4, 6], &[]),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_join_that_only_repeats_rows_goes_where_repeats_cannot_show() {
    let from = "FROM shop p LEFT JOIN audit a ON a.shop = p.id";
    assert_joins(&[
        (&format!("SELECT DISTINCT p.opened {from}"), &[1, 3, 6], &[]),
        (&format!("SELECT count(DISTINCT p.town) + max(p.id) {from}"), &[5], &[]),
        (&format!("SELECT p.id {from} UNION SELECT 9"), &[1, 2, 3, 9], &[]),
        (&format!("SELECT id FROM sale WHERE day IN (SELECT p.opened {from})"), &[3], &["semi"]),
        (&format!("SELECT count(*) {from}"), &[4], &["left"]),
        (&format!("SELECT DISTINCT id FROM (SELECT p.id {from} ORDER BY p.id LIMIT 2) d"), &[1], &["left"]),
        (&format!("SELECT DISTINCT count(*) OVER () {from}"), &[4], &["left"]),
        (&format!("SELECT p.id {from} UNION ALL SELECT 9"), &[1, 1, 2, 3, 9], &["left"]),
        ("SELECT DISTINCT s.day FROM sale s JOIN audit a ON a.shop = s.shop", &[2, 5], &["semi"]),
        ("SELECT sum(s.day) FROM sale s JOIN audit a ON a.shop = s.shop", &[14], &["inner"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_join_to_the_parent_goes_only_where_the_foreign_key_promises_one_match() {
    let schema = "
        CREATE TABLE till (shop INT REFERENCES shop (id), no INT, PRIMARY KEY (shop, no));
        CREATE TABLE receipt (id INT, shop INT REFERENCES shop, no INT, FOREIGN KEY (shop, no) REFERENCES till);
        INSERT INTO till VALUES (1, 1), (1, 2), (2, 1);
        INSERT INTO receipt VALUES (7, 1, 1), (8, 2, 1), (9, NULL, 1);";
    let cases: [Case; 12] = [
        ("SELECT r.id FROM receipt r JOIN shop p ON p.id = r.shop", &[7, 8], &[]),
        ("SELECT p.id FROM shop p JOIN receipt r ON p.id = r.shop WHERE p.id > 1", &[2], &[]),
        ("SELECT id FROM receipt WHERE shop IN (SELECT id FROM shop)", &[7, 8], &[]),
        ("SELECT r.id FROM receipt r JOIN till t ON t.no = r.no AND t.shop = r.shop JOIN shop p ON p.id = t.shop",
            &[7, 8], &[]),
        ("SELECT r.id FROM receipt r JOIN till t ON t.shop = r.shop", &[7, 7, 8], &["inner"]),
        ("SELECT p.opened FROM receipt r JOIN shop p ON p.id = r.shop", &[1, 3], &["inner"]),
        ("SELECT r.id FROM receipt r JOIN shop p ON p.id = r.shop WHERE p.town = 'Graz'", &[8], &["semi"]),
        ("SELECT r.id FROM receipt r JOIN (SELECT id FROM shop ORDER BY id LIMIT 1) p ON p.id = r.shop", &[7], &["semi"]),
        ("SELECT r.id FROM receipt r LEFT JOIN shop p ON p.id = r.shop WHERE p.id IS NULL", &[9], &[]),
        ("SELECT id FROM receipt r WHERE NOT EXISTS (SELECT 1 FROM shop p WHERE p.id = r.shop AND p.id > 1)",
            &[7, 9], &["anti"]),
        ("SELECT id FROM receipt WHERE shop NOT IN (SELECT id FROM shop WHERE id > 5)", &[7, 8, 9], &["anti"]),
        ("SELECT id FROM shop WHERE id IN (SELECT shop FROM receipt)", &[1, 2], &["semi"]),
    ];
    for (sql, rows, kinds) in cases {
        assert_eq!(joins(&planned(&format!("{schema} {sql}"), rows)), kinds, "{sql}");
    }
    let unenforced = "CREATE TABLE p (k INT PRIMARY KEY); CREATE TABLE c (k INT REFERENCES p (k)); \
        SELECT c.k FROM c JOIN p ON p.k = c.k";
    assert_eq!(joins(&json(unenforced, &["--dialect", "snowflake"])), ["inner"]);
}

#[test]
fn a_right_join_that_looks_for_unmatched_rows_is_an_anti_join() {
    let from = "SELECT p.id, a.day FROM audit a RIGHT JOIN shop p ON a.shop = p.id WHERE";
    assert_joins(&[
        (&format!("{from} a.shop IS NULL"), &[2, 3], &["anti"]),
        (&format!("{from} a.day IS NULL"), &[2, 3], &["right"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_semi_or_anti_join_passes_a_grouping_only_on_its_keys() {
    let sums = "SELECT t FROM (SELECT shop, sum(total) AS t FROM sale GROUP BY shop) g WHERE";
    let ranks = "SELECT id FROM (SELECT *, rank() OVER (PARTITION BY shop ORDER BY day) AS n FROM sale) g WHERE n = 1 AND";
    let cases: [(String, &[i64], bool); 7] = [
        (format!("{sums} shop IN (SELECT shop FROM audit)"), &[100], true),
        (format!("{sums} NOT EXISTS (SELECT 1 FROM audit a WHERE a.shop = g.shop)"), &[20, 40, 70], true),
        (format!("{sums} shop NOT IN (SELECT shop FROM audit WHERE day > 2)"), &[20, 40], true),
        (format!("{sums} t IN (SELECT day * 10 FROM audit)"), &[20, 40], false),
        (format!("{ranks} shop IN (SELECT shop FROM audit)"), &[1], true),
        (format!("{ranks} day IN (SELECT day FROM audit)"), &[1], false),
        ("SELECT sum(day) FROM sale GROUP BY ROLLUP (shop) HAVING shop IN (SELECT shop FROM audit)".into(), &[7], false),
    ];
    for (sql, rows, passes) in cases {
        let query = planned(&sql, rows);
        let is_grouping = |node: &&Value| node["op"] == "aggregate" || node["op"] == "window";
        let first = operators(&query).into_iter().find(|node| is_grouping(node) || node["op"] == "join");
        assert_eq!(first.is_some_and(|node| is_grouping(&node)), passes, "{sql}");
    }
}

#[test]
#[rustfmt::skip]
fn a_condition_is_copied_only_where_equal_keys_must_answer_alike() {
    for (first, second, condition, is_copied) in [
        ("int", "bigint", "a.k > 5", true),
        ("text", "varchar(9)", "a.k LIKE 'x%'", true),
        ("date", "timestamp", "a.k >= '2030-06-01'", true),
        ("date", "timestamp", "a.k >= '2030-06-01 09:30'", false),
        ("char(3)", "varchar(3)", "a.k = 'x'", false),
        ("float8", "bigint", "a.k = 18014398509481984", false),
        ("numeric", "numeric", "a.k > 2", true),
        ("numeric", "numeric", "length(a.k::text) = 3", false),
    ] {
        for link in ["=", "<="] {
            let sql = format!(
                "CREATE TABLE a (k {first}); CREATE TABLE b (k {second}); \
                 SELECT * FROM a JOIN b ON a.k {link} b.k WHERE {condition}"
            );
            let expected = is_copied && (link == "=" || condition.contains('>'));
            assert_eq!(filtered(&json(&sql, &["--dialect", "postgres"])).contains(&"b.k".into()), expected, "{sql}");
        }
    }
}

#[test]
fn outer_rows_share_a_run_only_if_the_subquery_cannot_tell_them_apart() {
    for (bound, stays_correlated) in [("a.v", false), ("length(a.v::text)", true)] {
        let sql = format!(
            "CREATE TABLE a (v numeric); CREATE TABLE b (n int); SELECT (SELECT sum(n) FROM b WHERE n < {bound}) FROM a"
        );
        let query = json(sql, &["--dialect", "postgres"]);
        assert_eq!(operators(&query).iter().any(|node| node["correlated"] == true), stays_correlated, "{bound}");
    }
}

#[test]
#[rustfmt::skip]
fn unnesting_warns_where_it_lets_a_division_meet_more_rows() {
    for (sql, warns) in [
        ("SELECT (SELECT sum(100 / a.day) FROM audit a WHERE a.shop = p.id) FROM shop p", true),
        ("SELECT id FROM shop p WHERE EXISTS (SELECT 1 FROM audit a WHERE a.shop = p.id AND 100 / a.day > 1)", true),
        ("SELECT CASE WHEN id > 1 THEN (SELECT max(100 / day) FROM audit) END FROM shop", true),
        ("SELECT id FROM shop p WHERE opened <> 0 AND 1 < (SELECT count(*) FROM audit WHERE day < 9 / p.opened)", true),
        ("SELECT * FROM shop p, LATERAL (SELECT 1 FROM audit a WHERE a.shop = p.id AND 9 / a.day > 1) d", true),
        ("SELECT if(id > 1, (SELECT max(100 / day) FROM audit), 0) FROM shop", true),
        ("SELECT (SELECT sum(a.day / 100) FROM audit a WHERE a.shop = p.id) FROM shop p", false),
        ("SELECT id FROM shop WHERE id IN (SELECT 100 / day FROM audit)", false),
    ] {
        let query = json(format!("{DATA} {sql}"), &[]);
        let has_warning = list(&query["warnings"]).iter().any(|one| text(&one["text"]).contains("can raise an error"));
        assert_eq!(has_warning, warns, "{sql}");
        assert!(!explain(format!("{DATA} {sql}"), &["--dialect", "sqlite"]).has("can raise an error"), "{sql}");
    }
}

#[test]
#[rustfmt::skip]
fn a_tempting_rewrite_is_called_unsound_only_where_it_is() {
    for (rule, sql, is_unsound) in [
        ("in-to-semi-join", "SELECT town FROM shop WHERE id IN (SELECT shop FROM audit)", true),
        ("in-to-semi-join", "SELECT DISTINCT town FROM shop WHERE id IN (SELECT shop FROM audit)", false),
        ("in-to-semi-join", "SELECT max(town) FROM shop WHERE id IN (SELECT shop FROM audit)", false),
        ("in-to-semi-join", "SELECT town FROM shop WHERE id IN (SELECT min(day) FROM audit GROUP BY day)", false),
        ("not-in-to-anti-join", "SELECT id FROM sale WHERE day NOT IN (SELECT id FROM shop)", true),
        ("not-in-to-anti-join", "SELECT id FROM sale WHERE day NOT IN (SELECT id FROM shop WHERE opened < day)", false),
        ("decorrelate-aggregate", "SELECT id FROM shop p WHERE (SELECT count(*) FROM audit WHERE shop = p.id) < 2", true),
        ("decorrelate-aggregate", "SELECT id FROM shop p WHERE (SELECT count(*) FROM audit WHERE shop = p.id) > 2", false),
        ("decorrelate-aggregate",
            "SELECT (SELECT count(*) FROM (SELECT max(day) FROM audit WHERE shop = p.id) m) FROM shop p", false),
        ("subquery-to-mark-join", "SELECT id FROM shop WHERE opened = 1 OR id IN (SELECT shop FROM audit)", true),
        ("subquery-to-mark-join", "SELECT id FROM shop WHERE (id IN (SELECT shop FROM audit)) = TRUE", false),
        ("infer-across-join", "SELECT * FROM shop p LEFT JOIN audit a ON a.shop = p.id AND a.shop > 1", true),
        ("infer-across-join", "SELECT * FROM shop p LEFT JOIN audit a ON a.shop = p.id AND a.shop > 1 WHERE p.id >= 2", false),
    ] {
        let query = json(format!("{DATA} {sql}"), &[]);
        let claims = list(&query["blocked"]).iter().any(|one| one["rule"] == rule && one["kind"] == "unsound");
        assert_eq!(claims, is_unsound, "{sql}");
    }
}

#[test]
fn the_marks_of_in_and_exists_look_different() {
    let sql = "SELECT a.k IN (SELECT k FROM b), EXISTS (SELECT 1 FROM b WHERE b.k = a.k) FROM a";
    explain(sql, &["--width", "200"]).says("NullAwareMarkJoin in_mark1:").says("MarkJoin exists_mark2:");
}

#[test]
fn with_decorrelation_left_out_a_subquery_stays_a_dependent_join() {
    let sql = "SELECT (SELECT count(*) FROM b WHERE b.x > a.x) FROM a";
    let query = json(sql, &["--disable", "decorrelate-aggregate,decorrelate-by-outer-values"]);
    assert!(operators(&query).iter().any(|node| node["correlated"] == true));
}
