//! `explain rules` and `explain learn`.

use crate::support::{explain, list, repository_file, run, sql_files};

#[test]
fn a_rules_page_has_every_part() {
    run(&["rules"]).exits(0).says("Pushdown").says("Hands a filter to the scan below it.");
    run(&["rules", "--format", "markdown"]).says("[narrow-outer-join](#narrow-outer-join)").says("all but hive");
    let page = run(&["rules", "narrow-outer-join"]).exits(0);
    page.says("LeftJoin").says("InnerJoin").says("Sound when").says("Otherwise").says("spark EliminateOuterJoin");
    run(&["rules", "narrow-outer-joins"]).exits(2).says("did you mean");
}

#[test]
fn every_lesson_is_given_with_rows_and_an_edit_to_try() {
    let files = sql_files("queries/lessons");
    assert_eq!(files.len(), 13);
    for (file, number) in files.iter().zip(1..) {
        let name = file["queries/lessons/01-".len()..].trim_end_matches(".sql");
        let lesson = run(&["learn", &number.to_string(), "--width", "80"]).exits(0).says("Result").says("Try it");
        assert!(!lesson.has("No counterexample"), "{name}");
        assert!(lesson.out.lines().all(|line| line.chars().count() <= 80), "{name} is too wide");
        assert_eq!(run(&["learn", name, "--source"]).out.replace("\r\n", "\n"), repository_file(file));
        run(&["learn"]).says(name);
    }
    run(&["learn", "5", "--format", "html"]).exits(0).says("class=\"stepper\"");
    run(&["learn", "14"]).exits(2).says("lists all 13");
}

#[test]
fn no_lessons_query_differs() {
    for file in sql_files("queries/lessons") {
        let queries = explain(repository_file(&file), &["--verify", "--format", "json"]).exits(0).queries();
        assert!(queries.iter().flat_map(|query| list(&query["steps"])).any(|step| step["check"] == "same"), "{file}");
    }
}
