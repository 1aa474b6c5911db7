//! `explain lint`.

use serde_json::Value;

use crate::support::{Project, Run, list, run, text};

const NARROWED: &str = "SELECT o.id FROM orders o LEFT JOIN refunds r ON r.order_id = o.id\nWHERE r.amount > 5";
const NOT_IN: &str = "SELECT * FROM a WHERE a.k NOT IN (SELECT b.k FROM b)";

fn parsed(run: &Run) -> Value {
    serde_json::from_str(&run.out).unwrap_or_else(|error| panic!("{error}: {}", run.err))
}

#[track_caller]
fn findings(project: &Project, flags: &[&str]) -> Vec<Value> {
    let run = project.run(&[&["lint", "--format", "json"], flags].concat());
    let found = list(&parsed(&run)["findings"]).to_vec();
    run.exits(i32::from(!found.is_empty()));
    found
}

#[track_caller]
fn codes(project: &Project, flags: &[&str]) -> Vec<String> {
    findings(project, flags).iter().map(|finding| text(&finding["code"]).to_owned()).collect()
}

/// Each query stands on a line of its own below the schema, with the code that it should get, if any.
#[track_caller]
fn expect(schema: &str, cases: &[(&str, &str)], flags: &[&str]) {
    let script: String = cases.iter().map(|(sql, _)| format!("{sql};\n")).collect();
    let project = Project::new(&[("a.sql", &script), ("schema.sql", schema)]);
    let found = findings(&project, &[&["--schema", "schema.sql"], flags].concat());
    for ((sql, expected), line) in cases.iter().zip(1..) {
        let on_line = found.iter().filter(|finding| finding["line"] == line).map(|finding| text(&finding["code"]));
        assert_eq!(on_line.collect::<Vec<_>>().join(" "), *expected, "{sql}");
    }
}

#[test]
fn an_outer_join_is_made_inner_only_by_its_own_select() {
    const CODE: &str = "outer-join-made-inner";
    let cases = [
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.v > 1", CODE),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k JOIN c ON c.k = b.j", CODE),
        ("SELECT * FROM a FULL JOIN b ON b.k = a.k WHERE a.v = 1", CODE),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k LEFT JOIN c ON c.k = b.j WHERE c.v > 1", CODE),
        (
            "SELECT * FROM t LEFT JOIN (SELECT c.v FROM a LEFT JOIN b ON b.k = a.k LEFT JOIN c ON c.k = b.j) d ON d.v = t.v",
            "",
        ),
        ("SELECT * FROM a LEFT JOIN UNNEST(a.tags) t ON TRUE WHERE t.name = 'x'", ""),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.k IS NULL", ""),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.k IS NOT NULL", ""),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k WHERE b.v > 1 OR b.v IS NULL", ""),
        ("SELECT * FROM a LEFT JOIN b ON b.k = a.k LEFT JOIN c ON c.k = b.j", ""),
        ("SELECT * FROM (SELECT b.v FROM a LEFT JOIN b ON b.k = a.k) d WHERE v > 1", ""),
    ];
    expect("", &cases, &[]);
    let both_sides = Project::new(&[("a.sql", "SELECT * FROM a FULL JOIN b ON b.k = a.k WHERE a.v < b.v")]);
    both_sides.run(&["lint"]).says("so that is an inner join");
}

#[test]
fn not_in_is_reported_if_its_subquery_may_give_null() {
    const CODE: &str = "nullable-not-in";
    let cases = [
        ("SELECT * FROM t WHERE k NOT IN (SELECT v FROM t)", CODE),
        ("SELECT * FROM t WHERE k = 1 OR NOT k IN (SELECT v FROM t)", CODE),
        ("SELECT * FROM t WHERE k <> ALL (SELECT v FROM t)", CODE),
        ("SELECT * FROM t WHERE v NOT IN (SELECT k FROM t)", ""),
        ("SELECT * FROM t WHERE k NOT IN (SELECT v FROM t WHERE v > 0)", ""),
        ("SELECT * FROM t WHERE k NOT IN (SELECT code(v) FROM t WHERE code(v) IS NOT NULL)", ""),
        ("SELECT * FROM t WHERE k IN (SELECT v FROM t)", ""),
    ];
    expect("CREATE TABLE t (k INT NOT NULL, v INT)", &cases, &[]);
}

#[test]
fn a_cross_join_is_reported_unless_it_is_meant_or_harmless() {
    const CODE: &str = "cross-join";
    let cases = [
        ("SELECT * FROM a, b WHERE a.v > 1", CODE),
        ("SELECT * FROM a JOIN b ON a.k = a.k", CODE),
        ("SELECT * FROM a, b, c WHERE a.k = b.k", CODE),
        ("SELECT * FROM a, b, c WHERE a.k = c.k AND b.k = c.k", ""),
        ("SELECT * FROM a, b WHERE a.v < b.v OR a.k = 1", ""),
        ("SELECT * FROM a, b WHERE x = y", ""),
        ("SELECT * FROM a CROSS JOIN b", ""),
        ("SELECT * FROM a JOIN b ON TRUE", ""),
        ("SELECT * FROM a JOIN b ON b.code = 48", ""),
        ("SELECT * FROM a, (SELECT d, count(*) AS n FROM b WHERE d = 1 GROUP BY d) m", ""),
        ("SELECT * FROM a JOIN b user ON user.id = a.owner", ""),
        ("SELECT * FROM a JOIN b cpu ON cpu.name = environment.system.cpu.name", ""),
        ("SELECT * FROM a, (SELECT max(v) AS v FROM b) m", ""),
        ("SELECT * FROM a, UNNEST(a.tags) t", ""),
        ("SELECT * FROM a, LATERAL (SELECT * FROM b WHERE b.k = a.k) l", ""),
    ];
    expect("", &cases, &[]);
}

#[test]
fn comments_flags_and_settings_choose_the_findings() {
    let project = Project::new(&[("a.sql", &format!("{NARROWED};\n\n{NOT_IN}"))]);
    assert_eq!(codes(&project, &[]), ["outer-join-made-inner", "nullable-not-in"]);
    assert_eq!(codes(&project, &["--ignore", "nullable-not-in"]), ["outer-join-made-inner"]);
    project.write("explain.toml", "[lint]\nignore = ['outer-join-made-inner']");
    assert_eq!(codes(&project, &[]), ["nullable-not-in"]);
    assert_eq!(codes(&project, &["--select", "outer-join-made-inner"]), ["outer-join-made-inner"]);
    project.write("a.sql", format!("-- explain: allow nullable-not-in\n{NOT_IN}"));
    project.run(&["lint"]).exits(0).says("No finding in 1 file");
    project.write("explain.toml", "[lint]\nselect = ['cross-joins']");
    project.run(&["lint"]).exits(2).says("explain.toml:2").says("no lint code is named `cross-joins`");
}

#[test]
fn a_finding_has_its_line_its_sentence_and_its_fix_and_a_bad_file_stops_no_other() {
    let project = Project::new(&[("a.sql", NARROWED), ("b.sql", "SELECT FROM WHERE")]);
    let run = project.run(&["lint"]).exits(2).says("b.sql:1").says("a.sql:2:7: outer-join-made-inner");
    run.says("WHERE r.amount > 5").says("rejects the NULLs").says("Fix:").says("1 finding in 2 files");
    let files = parsed(&project.run(&["lint", "--format", "json"]))["files"].take();
    assert_eq!(list(&files).iter().map(|file| text(&file["status"])).collect::<Vec<_>>(), ["planned", "failed"]);
}

#[test]
fn a_fix_that_changes_the_rows_is_never_made() {
    let project = Project::new(&[("a.sql", NARROWED)]);
    project.run(&["lint", "--fix"]).exits(1);
    project.run(&["lint", "--diff"]).exits(1).says("# a.sql:2: outer-join-made-inner");
    project.run(&["lint", "-o", "a.sql"]).exits(2);
    assert_eq!(project.read("a.sql"), NARROWED);
}

#[test]
fn sarif_places_each_finding_and_names_its_rule() {
    let project = Project::new(&[("my models/é.sql", &format!("/* é */ {NOT_IN}"))]);
    let log = parsed(&project.run(&["lint", "--format", "sarif"]).exits(1));
    let run = &log["runs"][0];
    let result = &run["results"][0];
    let rule = &list(&run["tool"]["driver"]["rules"])[result["ruleIndex"].as_u64().expect("an index") as usize];
    assert!(rule["id"] == "nullable-not-in" && result["ruleId"] == rule["id"]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20models/%C3%A9.sql");
    assert_eq!(place["region"], serde_json::json!({"startLine": 1, "startColumn": 31, "endLine": 1, "endColumn": 61}));
}

const LAYOUTS: &str = "CREATE TABLE p (id INT, day DATE, note TEXT) PARTITION BY RANGE (day);
CREATE TABLE t (id INT, day DATE, mail TEXT); CREATE INDEX ON t (day); CREATE INDEX ON t (lower(mail));";

#[test]
fn a_scan_gets_one_finding_and_only_for_a_column_that_prunes() {
    let cases = [
        ("SELECT * FROM p WHERE id = 1", "unbounded-partition"),
        ("SELECT * FROM p WHERE day IS NOT NULL", "unbounded-partition"),
        ("SELECT * FROM p WHERE day > DATE '2025-01-01'", ""),
        ("SELECT * FROM p WHERE day > (SELECT max(t.day) FROM t)", ""),
        ("SELECT max(day) FROM p", ""),
        ("CREATE VIEW v AS SELECT * FROM p", ""),
        ("SELECT * FROM v", "unbounded-partition"),
        ("SELECT * FROM p WHERE extract(year FROM day) = 2024", "wrapped-column"),
        ("SELECT * FROM t WHERE lower(mail) = 'a'", ""),
        ("SELECT * FROM t WHERE abs(id) = 1", ""),
        ("SELECT * FROM (SELECT * FROM p LIMIT 9) d WHERE day > DATE '2025-01-01'", "filter-held-back"),
        ("SELECT * FROM (SELECT * FROM t LIMIT 9) d WHERE id = 1", ""),
    ];
    expect(LAYOUTS, &cases, &[]);
    let cases = [
        ("SELECT * FROM u WHERE abs(id) = 1", "wrapped-column"),
        ("SELECT * FROM (SELECT * FROM t LIMIT 9) d WHERE id = 1", "filter-held-back"),
    ];
    expect(LAYOUTS, &cases, &["--all-columns"]);
}

#[test]
fn settings_name_the_columns_that_prune() {
    let settings = "[prunes]\nvisits = ['day']\n'shop.orders' = { index = 'id' }";
    let sql = "SELECT * FROM visits;\nSELECT * FROM shop.orders WHERE abs(id) = 1;\nSELECT * FROM shop.orders";
    let project = Project::new(&[("explain.toml", settings), ("a.sql", sql)]);
    assert_eq!(codes(&project, &[]), ["unbounded-partition", "wrapped-column"]);
}

#[test]
fn each_page_has_an_example_with_its_finding_and_one_with_none() {
    let names = "outer-join-made-inner nullable-not-in wrapped-column unbounded-partition cross-join filter-held-back";
    for code in names.split(' ') {
        let page = run(&["rules", code, "--format", "markdown"]).exits(0).out;
        let blocks = page.split("```").skip(1).step_by(2).map(|block| block.trim_start_matches("sql"));
        let found: Vec<_> = blocks.map(|sql| codes(&Project::new(&[("a.sql", sql)]), &[])).collect();
        assert_eq!(found, [vec![code], vec![]], "{page}");
    }
}

#[test]
fn a_fix_leaves_every_other_byte_as_it_was() {
    let file = |condition: &str| {
        let query = format!("SELECT * FROM t WHERE {condition} -- année\r\n");
        format!("\u{feff}-- é\r\n{query};\r\n\t{query}")
    };
    let project = Project::new(&[("a.sql", &file("extract(year FROM day) = 2024")), ("schema.sql", LAYOUTS)]);
    project.write("explain.toml", "schema = 'schema.sql'");
    let original = project.read("a.sql");
    let edit = findings(&project, &[]).remove(0)["fix"]["edits"][0].take();
    let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().expect("an offset") as usize);
    assert_eq!(&original[start..end], "extract(year FROM day) = 2024");

    project.run(&["lint", "--diff"]).exits(1).says("+++ a.sql").says("2025-01-01");
    assert_eq!(project.read("a.sql"), original);
    project.run(&["lint", "--fix"]).exits(0).says("after 2 fixed");
    assert_eq!(project.read("a.sql"), file(text(&edit["text"])));
}

#[test]
fn no_fix_is_made_in_what_a_macro_wrote() {
    let model = "SELECT * FROM t\nWHERE {{ in_year('day') }}";
    let project = Project::new(&[
        ("dbt_project.yml", "name: shop"),
        ("explain.toml", "schema = 'schema.sql'"),
        ("schema.sql", LAYOUTS),
        ("macros/m.sql", "{% macro in_year(c) %}extract(year FROM {{ c }}) = 2024{% endmacro %}"),
        ("models/a.sql", model),
    ]);
    project.run(&["lint", "--fix"]).exits(1).says("models/a.sql:2:").says("wrapped-column");
    assert_eq!(project.read("models/a.sql"), model);
}

#[test]
fn only_an_incremental_model_is_expected_to_bound_its_input() {
    let model = |config: &str| format!("{{{{ config({config}) }}}} SELECT * FROM {{{{ ref('events') }}}}");
    let project = Project::new(&[
        ("dbt_project.yml", "name: shop"),
        ("models/events.sql", "{{ config(materialized='table', partition_by={'field': 'day'}) }} SELECT * FROM raw"),
        ("models/table.sql", &model("materialized='table'")),
        ("models/batches.sql", &model("materialized='incremental', incremental_strategy='microbatch'")),
        ("models/grown.sql", &model("materialized='incremental'")),
    ]);
    let found = findings(&project, &[]);
    assert_eq!(found.iter().map(|finding| text(&finding["file"])).collect::<Vec<_>>(), ["models/grown.sql"]);
}
