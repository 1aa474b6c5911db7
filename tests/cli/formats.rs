//! JSON, SQL, Markdown, HTML and DOT, and that a user's text stays text in each.

use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{explain, finish, json, list, operators, text};

const LITERAL: &str = "</script><img src=x>```|*a* [b](http://c) \\\"&lt;\u{1b}[31m\u{9b}\n# d";

fn hostile() -> String {
    format!(
        "SELECT \"a|`b`\" FROM \"</script>\" t LEFT JOIN \"x\"\"y\" u ON t.k = u.k AND t.v = '{LITERAL}' \
         WHERE t.k = '{LITERAL}'"
    )
}

fn shown(format: &str) -> String {
    let flags = ["--format", format, "--dialect", "postgres", "--counterexamples", "--verify", "--steps"];
    let output = explain(hostile(), &flags).exits(0).out;
    assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{format} holds a control character");
    output
}

#[test]
fn text_and_json_keep_the_literal() {
    assert!(shown("text").contains(r"\u{1b}[31m"));
    let parsed: serde_json::Value = serde_json::from_str(&shown("json")).expect("it is JSON");
    let scan =
        operators(&parsed["queries"][0]).into_iter().find(|node| node["table"] == "</script>").expect("its scan");
    assert_eq!(text(&scan["conditions"][0]["sql"]), format!("t.k = '{LITERAL}'"));
}

#[test]
fn markdown_holds_no_markup_of_the_users() {
    let markdown = shown("markdown");
    let mut cells = Vec::new();
    for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Code(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis) => {
                panic!("{event:?} in\n{markdown}")
            }
            Event::Start(Tag::TableCell) => cells.push(String::new()),
            Event::Text(text) => cells.last_mut().into_iter().for_each(|cell| *cell += &text),
            _ => {}
        }
    }
    assert!(cells.iter().any(|cell| cell.starts_with("t.k = '</script><img src=x>```|*a* [b](http://c)")), "{cells:?}");
}

#[test]
fn a_page_holds_no_element_of_the_users() {
    let page = shown("html");
    assert_eq!((page.matches("<script").count(), page.matches("</script>").count()), (2, 2));
    assert!(!page.contains("<img") && page.contains("&lt;/script&gt;"));
}

#[test]
fn dot_keeps_every_label_in_its_quotes() {
    for line in shown("dot").lines() {
        let outside: String = line.replace("\\\\", "").replace("\\\"", "").split('"').step_by(2).collect();
        assert!(!outside.contains(['<', '|', '`', '\'']), "{line}");
    }
}

#[test]
#[ignore = "needs Graphviz; .ci/run runs it"]
fn graphviz_accepts_the_dot() {
    let drawn = finish(Command::new("dot").arg("-Tsvg"), shown("dot").as_bytes()).exits(0);
    assert!(drawn.err.is_empty() && drawn.out.contains("&lt;/script&gt;") && !drawn.out.contains("<img"));
}

#[test]
fn every_step_of_a_script_runs_and_finds_the_row() {
    let database = rusqlite::Connection::open_in_memory().expect("it opens");
    database.execute_batch(r#"CREATE TABLE "</script>" (k, v, "a|`b`"); CREATE TABLE "x""y" (k);"#).expect("valid SQL");
    database.execute(r#"INSERT INTO "</script>" VALUES (?, 0, 7)"#, [LITERAL]).expect("valid SQL");
    let script = explain(hostile(), &["--format", "sql", "--dialect", "postgres", "--output-dialect", "sqlite"]).out;
    let statements: Vec<&str> = script.split_terminator(";\n").collect();
    assert!(statements.len() > 3 && !script.contains('\u{1b}'));
    for statement in statements {
        assert_eq!(database.query_row(statement, [], |row| row.get(0)), Ok(7), "{statement}");
    }
}

#[test]
fn sql_is_in_the_json_only_on_request_and_keeps_the_order() {
    let sql = "SELECT a FROM t WHERE b = 1 ORDER BY c DESC LIMIT 2";
    assert!(json(sql, &[])["after"].get("sql").is_none());
    let query = json(sql, &["--output-dialect", "postgres"]);
    assert!(list(&query["steps"]).iter().all(|step| step["sql"] == query["before"]["sql"]));
    assert_eq!(query["after"]["sql"], "SELECT t.a\nFROM t\nWHERE t.b = 1\nORDER BY t.c DESC\nLIMIT 2");
}

#[test]
fn a_bare_null_stays_in_the_select_list_of_its_branch() {
    let sql = "SELECT * FROM (SELECT a.id, a.k FROM a UNION ALL SELECT b.id, NULL FROM b) u WHERE id > 1";
    assert!(!explain(sql, &["--format", "sql"]).exits(0).has("SELECT b.id, b.value"));
}

#[test]
fn a_column_that_a_rule_adds_beside_an_unknown_star_has_a_name_of_its_own() {
    let sql = "SELECT a.x FROM a WHERE NOT EXISTS (
        SELECT 1 FROM b FULL JOIN c ON c.d > 1 AND a.k IS NOT NULL WHERE (c.e > 1 OR b.o = 2) AND b.o < a.v)";
    explain(sql, &["--format", "sql"]).exits(0).says("SELECT outer_values1.k AS k_2, outer_values1.v AS v_2, b.*");
}

#[test]
fn a_copy_of_an_empty_input_keeps_the_types_of_its_columns() {
    let sql = "CREATE TABLE o (n int, g int); CREATE TABLE s (v int);
        SELECT v FROM s WHERE v NOT IN (SELECT m FROM (SELECT avg(n) / 2 AS m FROM o GROUP BY g) e WHERE FALSE)";
    let script = explain(sql, &["--engine", "calcite", "--dialect", "postgres", "--format", "sql"]);
    script.exits(0).says("count(t.m) AS values1 FROM ( SELECT (SELECT (SELECT avg(CAST(NULL AS INTEGER))) / 2 AS m");
}

#[test]
fn step_sql_is_what_postgres_takes_and_a_typed_null_is_null() {
    for (sql, written) in [
        (
            "SELECT a.x, v FROM a LEFT JOIN (SELECT k, greatest(z, 1) v FROM c WHERE FALSE) q ON q.k = a.k",
            "SELECT a.x, (SELECT greatest((SELECT c.z FROM c WHERE FALSE), 1) AS v WHERE FALSE) AS v FROM a",
        ),
        (
            "SELECT * FROM (SELECT string_to_array(s, ',') a FROM t) q WHERE a[1] = 'x'",
            "WHERE (string_to_array(t.s, ','))[1] = 'x'",
        ),
        ("SELECT * FROM (SELECT a[2:3] v, a[1][2] w FROM t) q WHERE v[1] = w", "WHERE (t.a[2:3])[1] = t.a[1][2]"),
        ("SELECT z <> ALL(ar) FROM c WHERE FALSE", "ALL(coalesce((SELECT c_2.ar FROM c c_2 WHERE FALSE)))"),
        (
            "SELECT -v FROM (SELECT z * 1.5 v FROM c WHERE FALSE UNION ALL SELECT NULL) q",
            "coalesce((SELECT c.z FROM c WHERE FALSE) * 1.5, NULL)",
        ),
    ] {
        explain(sql, &["--dialect", "postgres", "--format", "sql"]).exits(0).says(written);
    }
}

#[test]
fn a_reason_numbers_a_column_that_has_a_namesake() {
    let sql =
        "SELECT k FROM a WHERE (SELECT count(*) FROM b WHERE b.k = a.k) > (SELECT count(*) FROM b WHERE b.y = a.x)";
    explain(sql, &["--steps"]).exits(0).says("count(*)#2 is coalesce(group_count2, 0)");
}
