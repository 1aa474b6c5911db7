//! Fixes and pruning, as the output shows them.

use serde_json::json;

use crate::support::{Project, explain, json, list, operators};

const NARROWED: &str = "SELECT o.id\nFROM orders o\nLEFT JOIN refunds r ON r.order_id = o.id\nWHERE r.amount > 5";

#[test]
fn a_fix_is_shown_as_a_diff_and_says_what_it_does_to_the_rows() {
    explain(NARROWED, &[])
        .says("That changes the rows: those with no match come out, with NULLs for refunds r.")
        .says("- WHERE r.amount > 5 + LEFT JOIN refunds r ON r.order_id = o.id AND r.amount > 5");
}

#[test]
fn counterexamples_show_the_rows_that_a_fix_would_change() {
    let query = json(NARROWED, &["--counterexamples"]);
    let changed = &query["warnings"][0]["fix"]["changed_rows"];
    assert_eq!((list(&changed["rows"]).len(), list(&changed["edited_rows"]).len()), (0, 1), "{changed}");

    let wrapped = "CREATE TABLE t (d DATE); SELECT * FROM t WHERE extract(year FROM d) = 2024";
    explain(wrapped, &["--counterexamples"]).says("That keeps the rows.").says("The edit changed no row");
}

#[test]
fn offsets_are_bytes_of_the_file_as_it_is_saved() {
    let text = "\u{feff}-- année\r\nCREATE TABLE t (k INT);\r\nSELECT * FROM t\r\nWHERE k + 1 = 5\r\n";
    let query = Project::new(&[("q.sql", text)]).run(&["q.sql", "--format", "json"]).exits(0).queries().remove(0);
    let start = text.find("k + 1").expect("it is there");
    let edits = json!([{"start": start, "end": start + "k + 1 = 5".len(), "text": "k = 4"}]);
    assert_eq!(query["warnings"][0]["fix"], json!({"title": "Compare t.k itself", "keeps_rows": true, "edits": edits}));
    assert_eq!(query["warnings"][0]["code"], "wrapped-column");
}

#[test]
fn a_key_is_asked_for_only_where_it_would_help() {
    let help = |schema: &str, on: &str, flags: &[&str]| {
        let query = json(format!("{schema}; SELECT o.id FROM o LEFT JOIN c ON {on}"), flags);
        let note = list(&query["blocked"]).iter().find(|note| note["rule"] == "drop-left-join").cloned();
        note.expect("the join stays")["help"].clone()
    };
    let keyed = "CREATE TABLE c (id INT PRIMARY KEY, code INT)";
    assert_eq!(help(keyed, "c.code = o.code", &[]), "A PRIMARY KEY or UNIQUE on c (code) would allow it.");
    assert!(help(keyed, "c.id >= o.code", &[]).is_null());
    assert_eq!(
        help(keyed, "c.id = o.code", &["--dialect", "snowflake"]),
        "c declares a key on the joined columns, but Snowflake does not enforce it."
    );
}

#[test]
fn each_scan_says_whether_its_partition_column_is_bounded() {
    let sql = "CREATE TABLE t (k INT, day DATE) PARTITION BY RANGE (day);
        SELECT a.k FROM t a JOIN t b ON b.k = a.k WHERE a.day >= '2024-01-01'";
    explain(sql, &[])
        .says("t a: the partition column day is bounded from below")
        .says("t b: the partition column day is not bounded");
    let query = json(sql, &[]);
    let scans = operators(&query).into_iter().filter(|node| node["op"] == "scan");
    assert_eq!(scans.map(|scan| scan["pruning"][0]["bounded"].clone()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_step_that_rests_on_an_unknown_function_says_so() {
    let assumes = |sql: &str| explain(sql, &[]).exits(0).has("mine(), which we do not know");
    assert!(assumes("SELECT * FROM (SELECT mine(x) AS m FROM t) s WHERE m > 1"));
    assert!(assumes("SELECT * FROM (SELECT k, mine(x) AS m FROM t) s WHERE k > 1"));
    assert!(assumes("SELECT count(*) FROM (SELECT mine(x) AS m FROM t) s"));
    assert!(assumes("SELECT k FROM t GROUP BY k HAVING mine(k) > 1"));
    assert!(!assumes("SELECT mine(t.x) FROM t JOIN u ON u.k = t.k WHERE mine(u.y) > 1"));
    assert!(!assumes(
        "CREATE FUNCTION mine(x INT) RETURNS INT RETURN x; SELECT * FROM (SELECT mine(x) m FROM t) s WHERE m > 1"
    ));
}

#[test]
fn only_a_named_dialect_decides_what_concat_does_with_null() {
    let sql = "SELECT * FROM `l` LEFT JOIN r ON r.k = l.k WHERE concat(l.s, r.s) = 'x'";
    assert!(!explain(sql, &[]).has("narrow-outer-join"));
    explain(sql, &["--dialect", "mysql"]).says("narrow-outer-join");
}
