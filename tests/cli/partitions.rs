//! Filters above LIMIT, windows and groupings that read more than the keys: moved, refuted with rows, or left open.

use crate::support::{explain, filtered, json, list};

const SCHEMA: &str = "
    CREATE TABLE shop (id INT PRIMARY KEY, code INT UNIQUE, area INT);
    CREATE TABLE sale (id INT PRIMARY KEY, shop INT, day INT, n INT);";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Moved,
    Unsound,
    Open,
}
use Verdict::{Moved, Open, Unsound};

/// A move must keep the rows, and a claim must have rows that show it.
fn verdict(inner: &str, condition: &str, dialect: &str) -> Verdict {
    let sql = format!("{SCHEMA} SELECT * FROM ({inner}) s WHERE {condition}");
    let query = json(&sql, &["--dialect", dialect, "--verify", "--counterexamples"]);
    assert!(list(&query["steps"]).iter().all(|step| step["check"] != "differs"), "{sql}");
    let Some(held) = list(&query["blocked"])
        .iter()
        .find(|one| one["rule"].as_str().is_some_and(|rule| rule.starts_with("filter-below")))
    else {
        assert!(!filtered(&query).is_empty(), "{sql}");
        return Moved;
    };
    if held["kind"] != "unsound" {
        return Open;
    }
    assert!(held["counterexample"].is_object(), "{sql}");
    Unsound
}

#[test]
fn a_filter_passes_a_limit_when_it_keeps_the_start_of_the_order() {
    let cases = [
        ("ORDER BY id LIMIT 2", "id < 3", "generic", Moved),
        ("ORDER BY id DESC LIMIT 2 OFFSET 1", "2 <= id", "generic", Moved),
        ("ORDER BY id LIMIT 1", "id > 2", "generic", Unsound),
        ("ORDER BY id LIMIT 1", "id = 2", "generic", Unsound),
        ("ORDER BY id LIMIT 1", "id + 1 < 3", "generic", Open),
        ("ORDER BY day, id LIMIT 1", "id < 3", "postgres", Unsound),
        ("ORDER BY day, id LIMIT 1", "day < 3", "postgres", Moved),
        ("ORDER BY day, id LIMIT 1", "day < 3", "sqlite", Unsound),
        ("ORDER BY day, id LIMIT 1", "day < 3 OR day IS NULL", "sqlite", Moved),
        ("ORDER BY day DESC, id LIMIT 1", "day > 3", "postgres", Unsound),
        ("ORDER BY day DESC NULLS LAST, id LIMIT 1", "day > 3", "postgres", Moved),
        ("ORDER BY day, id LIMIT 1", "day < 3", "generic", Open),
        ("WHERE id = 2 LIMIT 1", "day = 3", "generic", Moved),
        ("LIMIT NULL", "day = 3", "postgres", Moved),
    ];
    for (rest, condition, dialect, expected) in cases {
        let inner = format!("SELECT id, day FROM sale {rest}");
        assert_eq!(verdict(&inner, condition, dialect), expected, "{rest}; {condition}; {dialect}");
    }
}

#[test]
fn a_filter_on_the_start_of_the_order_passes_a_window_that_never_looks_ahead() {
    let cases = [
        ("row_number() OVER (PARTITION BY shop ORDER BY id)", Moved),
        ("sum(n) OVER (ORDER BY id)", Moved),
        ("sum(n) OVER (ORDER BY id ROWS 1 PRECEDING)", Moved),
        ("lag(n) OVER (ORDER BY id)", Moved),
        ("lead(n) OVER (ORDER BY id)", Unsound),
        ("sum(n) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)", Unsound),
        ("sum(n) OVER (ORDER BY id DESC)", Unsound),
        ("sum(n) OVER (PARTITION BY shop)", Unsound),
        ("rank() OVER (ORDER BY id), count(*) OVER ()", Unsound),
    ];
    for (calls, expected) in cases {
        assert_eq!(verdict(&format!("SELECT id, {calls} FROM sale"), "id < 3", "postgres"), expected, "{calls}");
    }
}

#[test]
fn a_filter_passes_when_the_partition_key_determines_its_column() {
    let cases = [
        ("JOIN", "p.id", Moved),
        ("JOIN", "x.shop", Moved),
        ("JOIN", "x.id", Moved),
        ("JOIN", "x.day", Unsound),
        // Many shops can have no code.
        ("JOIN", "p.code", Unsound),
        ("LEFT JOIN", "x.shop", Moved),
        ("RIGHT JOIN", "x.shop", Unsound),
    ];
    for (join, key, expected) in cases {
        let inner =
            format!("SELECT p.area, count(*) OVER (PARTITION BY {key}) FROM sale x {join} shop p ON p.id = x.shop");
        assert_eq!(verdict(&inner, "area = 2", "postgres"), expected, "{join}, {key}");
    }
}

#[test]
fn the_maximum_of_a_determined_column_is_that_column() {
    let grouped_by = |key: &str| {
        let sql = format!(
            "{SCHEMA} SELECT count(*) FROM shop p JOIN sale x ON x.shop = p.id GROUP BY {key} HAVING max(p.area) = 2"
        );
        filtered(&json(sql, &["--verify"]))
    };
    assert_eq!(grouped_by("p.id"), ["shop.area"]);
    assert!(grouped_by("x.day").is_empty() && grouped_by("ROLLUP (p.id)").is_empty());
}

#[test]
fn an_outcome_names_the_alias_and_covers_each_branch() {
    let wide = ["--summary", "--width", "200"];
    explain("SELECT 1 FROM t old JOIN t new ON old.k < new.k WHERE new.v = 1", &wide).says("scan of t new");
    explain("SELECT * FROM (SELECT 1 AS n FROM t UNION ALL SELECT 2 FROM u) s WHERE n = 1", &wide)
        .says("in one branch dropped: always true; elsewhere gone: no row can pass there");
}

#[test]
fn no_chain_of_definitions_grows_a_condition_without_bound() {
    for grouping in ["", " GROUP BY 1"] {
        let link = |n: usize| {
            format!("c{n} AS (SELECT CASE WHEN v < {n} THEN v * 2 ELSE v END AS v FROM c{}{grouping})", n - 1)
        };
        let links: Vec<String> = (1..=40).map(link).collect();
        let sql = format!("WITH c0 AS (SELECT v FROM t), {} SELECT v FROM c40 WHERE v = 1", links.join(", "));
        explain(sql, &["--summary"]).exits(0).says("too large to follow");
    }
}

#[test]
fn a_filter_that_every_row_already_passes_is_not_called_unsound() {
    let is_claimed = |outer: &str| {
        let query = json(format!("SELECT * FROM (SELECT n FROM t WHERE n > 3 LIMIT 2) s WHERE {outer}"), &[]);
        list(&query["blocked"]).iter().any(|blocked| blocked["kind"] == "unsound")
    };
    assert!(!is_claimed("n > 3") && !is_claimed("n >= 1") && is_claimed("n > 4"));
}
