//! What the types of columns allow. Each row is a query, and the scanned columns that end up filtered.

use crate::support::{explain, filtered, joins, json, list, text};

const SCHEMA: &str = r#"
    CREATE TABLE a (id int, i int, big bigint, exact numeric(8, 2), free numeric, r real, f float8, t text, c char(3),
        ci citext, d date, ts timestamp, tz timestamptz, span interval, u uuid);
    CREATE TABLE b (id int, i int, big bigint, exact numeric(8, 2), free numeric, r real, f float8, t text, c char(3),
        ci citext, d date, ts timestamp, tz timestamptz, span interval, u uuid);
    CREATE TABLE keyed (i int UNIQUE, big bigint UNIQUE, t text UNIQUE, ts timestamp UNIQUE);"#;

fn planned(sql: &str) -> serde_json::Value {
    json(format!("{SCHEMA} {sql}"), &["--dialect", "postgres"])
}

#[test]
fn a_filter_enters_a_branch_only_where_it_means_the_same_there() {
    let cases = [
        ("i", "big", "v > 2", true),
        ("i", "free", "v BETWEEN 1.5 AND 7", true),
        ("i", "free", "v / 2 = 1.5", false),
        ("big", "f", "v = 12", true),
        ("big", "f", "v = 9007199254740993", false),
        ("r", "f", "v > 0.5", true),
        ("r", "f", "v > 0.1", false),
        ("d", "ts", "v >= '2025-02-01'", true),
        ("d", "ts", "v >= TIMESTAMP '2025-02-01 09:30'", true),
        ("d", "ts", "v >= '2025-02-01 09:30'", false),
        ("ts", "tz", "v >= '2025-02-01 09:30+01'", false),
        ("ts", "tz", "v IS NULL", true),
        ("t", "c", "v = 'x '", false),
        ("t", "ci", "v = 'x'", false),
        ("ci", "ci", "v LIKE 'x%'", true),
        ("u", "u", "CAST(v AS text) LIKE '0%'", true),
    ];
    for (first, second, condition, enters) in cases {
        let sql =
            format!("SELECT v FROM (SELECT {first} AS v FROM a UNION ALL SELECT {second} FROM b) s WHERE {condition}");
        assert_eq!(filtered(&planned(&sql)).len(), if enters { 2 } else { 0 }, "{sql}");
    }
}

#[test]
fn a_filter_that_tells_equal_values_apart_waits_for_whatever_compares_rows() {
    let shapes = [
        "SELECT DISTINCT {} AS v FROM a",
        "SELECT {} AS v FROM a GROUP BY 1",
        "SELECT {} AS v FROM a EXCEPT SELECT {} FROM b",
        "SELECT {} AS v, count(*) OVER (PARTITION BY {}) FROM a",
        "SELECT DISTINCT ON ({}) {} AS v, id FROM a",
    ];
    let cases = [
        ("free", "CAST(v AS text) = '1.0'", false),
        ("free", "v * 2 > 1", true),
        ("exact", "CAST(v AS text) = '1.00'", true),
        ("f", "CAST(v AS text) = '-0'", false),
        ("span", "extract(day FROM v) = 30", false),
        ("span", "v > '1 day'", true),
        ("ci", "ascii(v) = 65", false),
        ("ci", "v = 'x'", true),
        ("ci", "v = 'x' COLLATE \"C\"", false),
        ("t", "ascii(v) = 65", true),
    ];
    for shape in shapes {
        for (column, condition, passes) in cases {
            let sql = format!("SELECT * FROM ({}) s WHERE {condition}", shape.replace("{}", column));
            assert_eq!(!filtered(&planned(&sql)).is_empty(), passes, "{sql}");
        }
    }
}

#[test]
fn a_key_is_matched_once_only_if_the_comparison_keeps_its_values_apart() {
    let cases = [
        ("k.i = a.big", true),
        ("k.i = a.f", true),
        ("k.big = a.free", true),
        ("k.big = a.f", false),
        ("k.t = a.t", true),
        ("k.t = a.c", false),
        ("k.t = a.ci", false),
        ("k.t = a.t COLLATE case_blind", false),
        ("k.ts = a.d", true),
        ("k.ts = a.tz", false),
    ];
    for (on, is_dropped) in cases {
        let query = planned(&format!("SELECT a.id FROM a LEFT JOIN keyed k ON {on}"));
        assert_eq!(joins(&query).is_empty(), is_dropped, "{on}");
    }
}

#[test]
fn a_branch_that_goes_leaves_its_type_behind() {
    let last_sql = |second: &str| {
        let sql =
            format!("{SCHEMA} SELECT v FROM (SELECT 1 AS n, i AS v FROM a UNION ALL SELECT 2, {second}) s WHERE n = 1");
        text(&json(sql, &["--dialect", "postgres", "--output-dialect", "postgres"])["after"]["sql"]).to_owned()
    };
    assert!(!last_sql("i FROM b").contains("UNION") && !last_sql("i FROM b").contains("CAST"));
    assert!(last_sql("big FROM b").contains("AS BIGINT)"));
    // No CAST names the type of this sum in every engine, so the branch stays, with no rows.
    assert!(last_sql("sum(big) FROM b").contains("UNION ALL") && last_sql("sum(big) FROM b").contains("sum("));
}

#[test]
fn constants_contradict_each_other_only_in_the_columns_own_order() {
    let is_empty = |condition: &str| filtered(&planned(&format!("SELECT id FROM a WHERE {condition}"))).is_empty();
    assert!(is_empty("i > 10 AND i < 9") && is_empty("t = 'ab' AND t = 'cd'"));
    assert!(
        !is_empty("t > 10 AND t < 9")
            && !is_empty("r = 0.1 AND r = 0.100000001")
            && !is_empty("ci = 'a-b' AND ci = 'ab'")
    );
}

#[test]
fn a_step_that_rests_on_an_undeclared_type_says_so() {
    let assumes =
        |sql: &str, words: &str| list(&json(sql, &[])["assumptions"]).iter().any(|one| text(one).contains(words));
    assert!(assumes("SELECT k FROM t GROUP BY k HAVING k LIKE 'A%'", "equal values of t.k"));
    assert!(!assumes("SELECT k FROM t GROUP BY k HAVING k > 'A'", "equal values"));
    assert!(assumes("SELECT k FROM t WHERE k > 10 AND k < 9", "t.k has the type of the constants"));
}

#[test]
fn a_step_that_exposes_a_cast_or_a_division_carries_a_warning() {
    let cases = [
        ("SELECT * FROM a JOIN b ON a.id = b.id WHERE CAST(a.t AS int) > 1", "postgres", true),
        ("SELECT * FROM a JOIN b ON a.id = b.id WHERE CAST(a.t AS int) > 1", "mysql", false),
        ("SELECT * FROM a JOIN b ON a.id = b.id WHERE a.i / 2 > 1", "postgres", false),
        ("SELECT * FROM a LEFT JOIN b ON a.id = b.id WHERE 9 / a.i > 1", "postgres", false),
        ("SELECT * FROM a LEFT JOIN b ON a.id = b.id AND 9 / b.i > 1", "postgres", true),
        ("SELECT * FROM a, b WHERE a.id = b.id AND 9 / a.i > 1", "postgres", true),
        ("SELECT * FROM a WHERE i <> 0 AND 9 / i > 1", "postgres", false),
        ("SELECT * FROM (SELECT 9 / i AS q FROM a WHERE i <> 0) s WHERE q > 1", "postgres", true),
        ("SELECT * FROM (SELECT id, 9 / i AS q FROM a) s JOIN b ON s.id = b.id WHERE q > 1", "postgres", false),
        ("SELECT * FROM (SELECT i FROM a EXCEPT SELECT 0) s WHERE 9 / i > 1", "postgres", true),
    ];
    for (sql, dialect, warns) in cases {
        let run = explain(format!("{SCHEMA} {sql}"), &["--dialect", dialect, "--summary"]).exits(0);
        assert_eq!(run.has("can raise an error, and after step"), warns, "{sql} in {dialect}");
    }
}

#[test]
fn a_definition_is_not_written_in_where_it_would_be_compared_otherwise() {
    let cases = [
        ("'x '", "v = t", true),
        ("'x '", "v = c", false),
        ("'x'", "v = ci", false),
        ("(i, big)", "v = v AND t = t", false),
        ("t COLLATE \"C\"", "v > 'x' COLLATE \"POSIX\"", false),
    ];
    for (definition, condition, enters) in cases {
        let query = planned(&format!("SELECT 1 FROM (SELECT t, c, ci, {definition} AS v FROM a) s WHERE {condition}"));
        let is_held = list(&query["blocked"]).iter().any(|blocked| blocked["rule"] == "filter-below-project");
        assert_eq!(is_held, !enters, "{definition}: {condition}");
    }
}

#[test]
fn an_integer_that_using_merges_with_a_decimal_divides_as_one() {
    let script = "CREATE TABLE p (k int); CREATE TABLE q (k numeric(4, 1));
        INSERT INTO p VALUES (1); INSERT INTO q VALUES (1.0); SELECT k / 2 FROM p JOIN q USING (k)";
    assert_eq!(json(script, &["--dialect", "postgres", "--rows"])["result"][0][0], 0.5);
}

#[test]
fn postgresql_gives_a_merged_column_the_type_that_it_resolves() {
    for (left, join, right, value) in [
        ("t", "RIGHT JOIN", "c", "CAST(r.m AS VARCHAR)"),
        ("c", "RIGHT JOIN", "t", "CAST(r.m AS bpchar)"),
        ("c", "LEFT JOIN", "t", "l.m"),
        ("i", "JOIN", "f", "r.m"),
        ("i", "LEFT JOIN", "f", "CAST(l.m AS DOUBLE PRECISION)"),
    ] {
        let sql =
            format!("SELECT m FROM (SELECT {left} AS m FROM a) l {join} (SELECT {right} AS m FROM b) r USING (m)");
        let query = json(format!("{SCHEMA} {sql}"), &["--dialect", "postgres", "--output-dialect", "postgres"]);
        let written = text(&query["before"]["sql"]);
        assert!(written.starts_with(&format!("SELECT {value}")), "{written}");
    }
    let computed = planned("SELECT d FROM (SELECT d + INTERVAL '1 hour' AS d FROM a) a RIGHT JOIN b USING (d)");
    assert!(text(&computed["assumptions"][0]).contains("keeps the type DATE"));
}

#[test]
fn a_copy_of_an_empty_input_has_the_types_of_the_original() {
    let sql = "SELECT (SELECT sum(s.n) FROM s WHERE s.k = o.k) FROM o";
    let query = json(sql, &["--dialect", "postgres", "--output-dialect", "postgres", "--engine", "trino"]);
    let steps = list(&query["steps"]).iter().map(|step| text(&step["sql"]));
    let over_nothing: Vec<&str> = steps.filter(|sql| sql.contains("if_empty")).collect();
    assert!(!over_nothing.is_empty());
    assert!(over_nothing.iter().all(|sql| !sql.contains("NULL AS n")), "{over_nothing:?}");
}

#[test]
fn a_written_collation_counts_even_with_no_schema() {
    for condition in ["x.s < y.s COLLATE \"C\" WHERE x.s > 'B'", "x.s < y.s WHERE x.s > 'B' COLLATE \"C\""] {
        let query = json(format!("SELECT 1 FROM x JOIN y ON {condition}"), &["--dialect", "postgres"]);
        assert_eq!(filtered(&query), ["x.s"], "{condition}");
    }
}

#[test]
fn like_any_and_all_keep_their_form_and_reject_null_only_if_they_have_a_pattern() {
    let cases = [
        ("b.t LIKE ANY (ARRAY['x%', 'y%'])", "inner"),
        ("b.t NOT ILIKE ALL (ARRAY['x%'])", "inner"),
        ("b.t LIKE ANY ('x%', 'y%')", "inner"),
        ("b.t NOT LIKE ALL (string_to_array(a.t, ','))", "left"),
    ];
    for (condition, kind) in cases {
        let sql = format!("SELECT a.id FROM a LEFT JOIN b ON a.id = b.id WHERE {condition}");
        assert_eq!(joins(&planned(&sql)), [kind], "{condition}");
        explain(&sql, &["--dialect", "postgres", "--format", "sql"]).exits(0).says(condition);
    }
}
