//! The text output for the example queries. `cargo insta review` shows what a change does to it.

use crate::support::{ROOT, filtered, joins, json, list, repository_file, run, sql_files};

fn assert_snapshot(folder: &str, file: &str, output: &str) {
    let name = file.rsplit('/').next().unwrap_or(file).trim_end_matches(".sql");
    let path = format!("{ROOT}/snapshots/{folder}");
    insta::with_settings!({ snapshot_path => path, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, output);
    });
}

#[test]
fn examples_read_as_before() {
    for file in sql_files("queries") {
        let output = run(&["--isolated", "--width", "80", &file]).exits(0).out;
        assert!(output.lines().count() < 90, "{file} is too long to follow");
        assert!(output.lines().all(|line| line.chars().count() <= 80), "{file} is too wide");
        assert_snapshot("examples", &file, &output);
    }
}

#[test]
fn each_example_ends_with_the_plan_that_it_promises() {
    let cases: [(&str, &[&str], &[&str]); 8] = [
        ("join-key-filter", &["inner"], &["lineitem.orderkey", "orders.orderkey"]),
        ("filter-each-side", &["inner"], &["a.a", "b.b"]),
        ("left-join-on", &["left"], &[]),
        ("left-join-where", &["inner"], &["d.dept_id", "e.dept_id"]),
        ("correlated-in", &["semi"], &[]),
        ("correlated-not-in", &["anti"], &[]),
        ("exists", &["semi"], &[]),
        ("not-exists", &["anti"], &[]),
    ];
    for (name, kinds, filters) in cases {
        let query = json(repository_file(&format!("queries/{name}.sql")), &["--verify"]);
        assert_eq!(joins(&query), kinds, "{name}");
        assert_eq!(filtered(&query), filters, "{name}");
        assert!(list(&query["steps"]).iter().all(|step| step["check"] == "same"), "{name}");
    }
}

#[test]
fn the_stored_plans_of_all_queries_are_current() {
    run(&["check"]).exits(0).says("none failed");
}
