//! Conditions and joins: what moves, what is copied, and what stays.

use crate::support::{explain, filtered, joins, json, list};

#[test]
fn every_join_kind_clause_and_side() {
    // The join, the clause and the table tested. Then the join that is left, and whether that table is filtered.
    let cases = [
        ("INNER", "AND", "l", "inner", true),
        ("INNER", "AND", "r", "inner", true),
        ("INNER", "WHERE", "l", "inner", true),
        ("INNER", "WHERE", "r", "inner", true),
        ("LEFT", "AND", "l", "left", false),
        ("LEFT", "AND", "r", "left", true),
        ("LEFT", "WHERE", "l", "left", true),
        ("LEFT", "WHERE", "r", "inner", true),
        ("RIGHT", "AND", "l", "right", true),
        ("RIGHT", "AND", "r", "right", false),
        ("RIGHT", "WHERE", "l", "inner", true),
        ("RIGHT", "WHERE", "r", "right", true),
        ("FULL", "AND", "l", "full", false),
        ("FULL", "AND", "r", "full", false),
        ("FULL", "WHERE", "l", "left", true),
        ("FULL", "WHERE", "r", "right", true),
    ];
    for (kind, clause, table, left_as, is_pushed) in cases {
        let sql = format!("SELECT * FROM l {kind} JOIN r ON l.k = r.k {clause} {table}.v > 1");
        let query = json(&sql, &["--verify", "--counterexamples"]);
        assert_eq!(joins(&query), [left_as], "{sql}");
        assert_eq!(filtered(&query), Vec::from_iter(is_pushed.then(|| format!("{table}.v"))), "{sql}");
        assert!(list(&query["steps"]).iter().all(|step| step["check"] == "same"), "{sql}");
        let is_shown = list(&query["blocked"]).iter().any(|blocked| blocked["counterexample"].is_object());
        assert_eq!(is_shown, !is_pushed, "{sql}");
    }
}

#[test]
fn facts_cross_keys_only_where_that_is_sound() {
    let cases: [(&str, &[&str]); 10] = [
        ("l JOIN r ON l.k = r.k WHERE l.k = l.j AND l.j = 2", &["l.j", "l.k", "r.k"]),
        ("l JOIN r ON l.k = r.k JOIN s ON s.k = r.k WHERE s.k = 2", &["l.k", "r.k", "s.k"]),
        ("l LEFT JOIN r ON l.k = r.k WHERE l.k = 2", &["l.k", "r.k"]),
        ("l LEFT JOIN r ON l.k = r.k AND l.k = 2", &["r.k"]),
        ("l LEFT JOIN r ON l.k = r.k AND r.k = 2", &["r.k"]),
        ("l FULL JOIN r ON l.k = r.k AND r.k = 2", &[]),
        ("(SELECT k FROM l WHERE k > 2) d JOIN r ON d.k = r.k", &["l.k", "r.k"]),
        ("l JOIN r ON l.k + 1 = r.k WHERE r.k = 2", &["l.k", "r.k"]),
        ("l JOIN r ON l.k = r.k WHERE l.k < random()", &[]),
        ("l JOIN r ON l.k = r.k WHERE l.v = 1 AND r.v = 2 OR l.v = 3 AND r.v = 4", &["l.v", "r.v"]),
    ];
    for (from, expected) in cases {
        assert_eq!(filtered(&json(format!("SELECT * FROM {from}"), &["--verify"])), expected, "{from}");
    }
}

#[test]
fn a_false_on_leaves_what_each_kind_preserves() {
    for (kind, rows) in [("INNER", 0), ("LEFT", 2), ("RIGHT", 1), ("FULL", 3), ("LEFT SEMI", 0), ("LEFT ANTI", 2)] {
        let sql = format!(
            "CREATE TABLE l (k INT); CREATE TABLE r (k INT); INSERT INTO l VALUES (1), (2); INSERT INTO r VALUES (1);
             SELECT * FROM l {kind} JOIN r ON 1 = 0"
        );
        assert_eq!(json(sql, &["--rows"])["after"]["plan"]["rows"], rows, "{kind}");
    }
}

#[test]
fn is_not_null_is_inferred_only_on_request() {
    let sql = "SELECT * FROM l JOIN r ON l.k = r.k";
    assert!(filtered(&json(sql, &[])).is_empty());
    assert_eq!(filtered(&json(sql, &["--enable", "infer-not-null"])), ["l.k", "r.k"]);
}

#[test]
fn the_two_commonest_surprises_are_warned_of() {
    explain("SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE r.v = 1", &[]).says("into an inner join: rows of l");
    explain("SELECT * FROM l WHERE CAST(l.at AS DATE) = '2024-01-01'", &[]).says("wrapped in CAST(l.at AS DATE)");
}

#[test]
fn each_condition_is_told_its_true_fate() {
    let cases = [
        ("l WHERE l.k = 2 - 1", "scan of l"),
        ("l JOIN r ON r.j > 5 AND l.k = r.k AND l.k = r.j", "scan of r, and copied to l"),
        ("l JOIN l other ON l.k = 1 AND l.k = other.k", "scan of l, and copied to l other"),
        ("l WHERE 1 = 1", "dropped: always true"),
        ("(SELECT 1 AS k UNION ALL SELECT k FROM l) u WHERE k = 1", "scan of l; elsewhere dropped: always true"),
        ("l WHERE l.k > (SELECT max(r.k) FROM r)", "scan of l, by a value known only at run time"),
        ("(SELECT (SELECT count(*) FROM r WHERE r.k = l.k) FROM l) d", "key of the left join for subquery 1"),
        ("(SELECT k FROM l WHERE k > 1) d LEFT JOIN (SELECT k FROM r WHERE FALSE) e ON d.k = e.k", "scan of l"),
    ];
    for (from, fate) in cases {
        assert_eq!(json(format!("SELECT * FROM {from}"), &[])["conditions"][0]["ends_up"], fate, "{from}");
    }
}

#[test]
fn inference_ends_when_copies_keep_growing() {
    let sql = "SELECT t1.a FROM u t1
        RIGHT JOIN (SELECT a, p.b, k.c FROM p FULL JOIN k USING (a)) t2 ON t2.b IS NOT DISTINCT FROM t1.a
        JOIN LATERAL (
          SELECT DISTINCT coalesce(t3.a, t3.c) AS a, t3.a AS b, nullif(t3.a, 3) AS c
          FROM k t3 WHERE t3.a >= 0 AND t3.a = t2.b) t4 ON t4.c = t1.a
        WHERE t2.a = t1.b";
    let query = json(format!("{} {sql}", crate::generated::writer::SCHEMA), &["--verify"]);
    assert!((1..200).contains(&list(&query["steps"]).len()));
}

#[test]
fn the_advice_for_a_narrowed_join_fits_what_narrowed_it() {
    for (tail, advice) in [
        ("WHERE r.v = 1", "move the condition into that join's ON"),
        ("JOIN s ON s.k = r.v", "make the join on line 1 a left join too"),
        ("WHERE EXISTS (SELECT 1 FROM s WHERE s.k = r.v)", "ON l.k = r.k AND EXISTS (SELECT 1"),
    ] {
        explain(format!("SELECT * FROM l LEFT JOIN r ON l.k = r.k {tail}"), &[]).says(advice);
    }
}
