//! What `check` counts as a loss, against snapshots and against a git revision alike.

use crate::support::{Project, Run, command, finish};

/// Runs the gate both ways on one edit, and gives the run with `--base`.
#[track_caller]
fn after(before: &[(&str, &str)], edit: impl Fn(&Project)) -> Run {
    let project = Project::new(before);
    project.run(&["snapshot"]).exits(0);
    project.commit();
    edit(&project);
    let stored = project.run(&["check", "--regressions-only"]);
    project.run(&["check", "--regressions-only", "--base", "HEAD"]).exits(stored.status)
}

/// One query to a condition, so that one run tries them all. Gives the lines that fail, and the run.
fn failing_lines(edits: &[(&str, &str)]) -> (Vec<usize>, Run) {
    let script = |conditions: Vec<&str>| -> String {
        conditions.iter().enumerate().map(|(at, own)| format!("SELECT * FROM t{at} t WHERE {own};\n")).collect()
    };
    let new = script(edits.iter().map(|edit| edit.1).collect());
    let run = after(&[("a.sql", &script(edits.iter().map(|edit| edit.0).collect()))], |own| own.write("a.sql", &new));
    ((1..=edits.len()).filter(|line| run.has(&format!("a.sql:{line}: regression"))).collect(), run)
}

#[test]
fn losing_wrapping_or_weakening_a_bound_is_a_loss() {
    let edits = [
        ("d IS NOT NULL AND d < 9 AND d > 1", "d IS NOT NULL AND d < 9"),
        ("d BETWEEN 1 AND 9", "d >= 1"),
        ("d = 1", "d <> 2"),
        ("d IN (1, 2)", "d > 0"),
        ("d > 1 AND d < 9", "abs(d) > 1 AND d < 9"),
        ("d > 1", "(d > 1 OR e IS NULL)"),
        ("d > 1", "(d > 1 OR d IS NULL)"),
        ("abs(d) > 1 AND abs(d) < 9", "abs(d) < 9"),
        ("s LIKE 'a%'", "s LIKE '%a'"),
        ("t.event.day = 1 AND t.event.kind = 2", "t.event.kind = 2"),
        ("d > 1", "d > e"),
        ("d <> 1", "TRUE"),
        ("d > (SELECT max(u.d) FROM u)", "TRUE"),
        ("d > (SELECT max(u.d) FROM u)", "abs(d) > (SELECT max(u.d) FROM u)"),
        ("d IN (SELECT u.d FROM u)", "TRUE"),
        ("d IN (1, 2)", "d IN (SELECT u.d FROM u)"),
    ];
    let (lines, run) = failing_lines(&edits);
    assert_eq!(lines, (1..=edits.len()).collect::<Vec<_>>(), "{}", run.out);
    run.says("now bounds t0.d from below")
        .says("now bounds t1.d from above")
        .says("wraps d in abs(t.d)")
        .says("The OR on line 6, t.d > 1 OR t.e IS NULL, lets other values of d pass");
}

#[test]
fn restating_or_tightening_a_bound_is_none() {
    let edits = [
        ("d > 1", "2 <= d"),
        ("d >= 1 AND d <= 9", "d BETWEEN 2 AND 8"),
        ("d IN (1, 2)", "(d = 1 OR d = 2 OR d = 3)"),
        ("d = 1", "d >= 1 AND d < 2"),
        ("d > 1", "d = 5"),
        ("d > 1", "NOT d <= 1"),
        ("d > 1", "(d > 1 AND e = 1 OR d > 5)"),
        ("d > 1 AND d IS NOT NULL", "d > 1"),
        ("abs(d) > 1", "d > 1"),
        ("flag = TRUE", "flag"),
        ("flag", "flag IS TRUE"),
        ("(d = 1 OR e = 2)", "d = 1"),
        ("d = 1 AND e = 2", "(d, e) IN ((1, 2), (3, 4))"),
        ("d > DATE '2024-01-01'", "d > current_date - INTERVAL '3' DAY"),
        ("d = 1", "d = :day"),
        ("s LIKE 'a%'", "starts_with(s, 'a')"),
        ("d > 1", "d > (SELECT max(u.d) FROM u)"),
        ("d IN (1, 2)", "d IN (VALUES (1), (2))"),
        ("d IN (SELECT u.d FROM u)", "d = 1"),
    ];
    let (lines, run) = failing_lines(&edits);
    assert_eq!(lines, [0; 0], "{}", run.out);
    run.exits(0);
}

#[test]
fn a_column_whose_owner_has_become_unknown_is_a_notice() {
    let joined = "SELECT 1 FROM visits v LEFT JOIN days c ON c.day = v.day WHERE status = 200";
    after(&[("a.sql", "SELECT 1 FROM visits v WHERE status = 200")], |project| project.write("a.sql", joined))
        .exits(0)
        .says("a.sql:1: notice")
        .says("may belong to another table");
}

#[test]
fn a_new_not_in_is_not_taken_for_an_anti_join_that_has_gone() {
    let old = "SELECT * FROM t WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = t.k)";
    let not_in = |table: &str| format!("SELECT * FROM t WHERE t.k NOT IN (SELECT k FROM {table})");
    after(&[("a.sql", old)], |own| own.write("a.sql", not_in("u"))).exits(0);
    after(&[("a.sql", old)], |own| own.write("a.sql", not_in("r"))).exits(1);
}

#[test]
fn a_cross_join_with_constants_is_a_notice() {
    let with = |other: &str| {
        after(&[("a.sql", "SELECT t.a FROM t")], |own| own.write("a.sql", format!("SELECT t.a, u.n FROM t, {other}")))
    };
    with("(VALUES (1), (2)) AS u (n)").exits(0).says("A new cross join");
    with("u").exits(1).says("A new cross join");
}

#[test]
fn the_partition_column_decides_whether_another_bound_or_scan_matters() {
    let script = |query: &str| format!("CREATE TABLE t (day DATE, made DATE) PARTITION BY RANGE (day);\n{query};");
    let edited = |old: &str, new: &str| after(&[("a.sql", &script(old))], |own| own.write("a.sql", script(new)));
    let [by_day, by_made] = ["day", "made"].map(|column| format!("SELECT 1 FROM t WHERE {column} > DATE '2024-01-01'"));
    edited(&by_made, &by_day).exits(0).says("its partition column day is bounded instead");
    edited(&by_day, &by_made).exits(1);
    edited(&by_day, &format!("{by_day} UNION ALL SELECT 2 FROM t")).exits(0).says("A new scan of t");
}

#[test]
fn a_moved_or_renamed_file_is_followed() {
    let sql = "SELECT id, total, shop FROM orders WHERE day > 1 AND shop = 2";
    let files = [("old/a.sql", sql), ("b.sql", "SELECT 1")];
    let move_to = |name: &'static str, sql: String| {
        move |project: &Project| {
            project.remove("old/a.sql");
            project.write(name, &sql);
        }
    };
    after(&files, move_to("new/a.sql", sql.into())).exits(0).says("it has moved from old/a.sql");
    after(&files, move_to("new/a.sql", sql.replace("day > 1 AND", ""))).exits(1).says("new/a.sql:1: regression");
    after(&files, move_to("renamed.sql", sql.replace("day > 1 AND", ""))).exits(1).says("renamed.sql:1: regression");
    after(&files, move_to("new/a.sql", "SELECT * FROM shops".into())).exits(0).says("it has no plan at HEAD");
}

#[test]
fn one_edit_is_one_finding_that_names_what_it_harms() {
    let reader = "SELECT * FROM latest WHERE day > 1";
    let files = [
        ("explain.toml", "schema = 'schema.sql'"),
        ("schema.sql", "CREATE VIEW latest AS\nSELECT * FROM visits;"),
        ("a.sql", reader),
        ("b.sql", reader),
    ];
    let windowed =
        "CREATE VIEW latest AS\nSELECT * FROM visits QUALIFY rank() OVER (PARTITION BY who ORDER BY day) = 1;";
    let run = after(&files, |project| project.write("schema.sql", windowed)).exits(1);
    assert_eq!(run.out.matches(": regression").count(), 1, "{}", run.out);
    run.says("schema.sql:2: regression").says("It affects 2 other files: a.sql, b.sql.");
}

#[test]
fn a_bound_is_followed_into_a_join() {
    let edit = |old: &str, new: &'static str| after(&[("a.sql", old)], |project| project.write("a.sql", new));
    let with_parameters = "WITH p AS (SELECT 1 AS a) SELECT t.* FROM t CROSS JOIN p WHERE t.d > p.a";
    edit("SELECT * FROM t WHERE d > 1", with_parameters).exits(0);
    edit(with_parameters, "SELECT * FROM t").exits(1);
    edit("SELECT * FROM t WHERE d IN (SELECT u.d FROM u)", "SELECT t.* FROM t JOIN u ON u.d = t.d").exits(0);
    let swapped = "SELECT d FROM a.t UNION ALL SELECT d FROM b.t WHERE d > 1";
    edit("SELECT d FROM a.t WHERE d > 1 UNION ALL SELECT d FROM b.t", swapped).exits(1);
}

#[test]
fn a_view_that_wraps_a_column_is_blamed_even_if_its_file_has_moved() {
    let files = [
        ("explain.toml", "schema = 'old.sql'"),
        ("old.sql", "CREATE VIEW v AS SELECT d FROM t;"),
        ("a.sql", "SELECT * FROM v WHERE d > 1"),
    ];
    let edit = |project: &Project| {
        project.remove("old.sql");
        project.write("explain.toml", "schema = 'new.sql'");
        project.write("new.sql", "\nCREATE VIEW v AS SELECT abs(d) AS d FROM t;");
    };
    after(&files, edit).exits(1).says("new.sql:2: regression").says("It affects 1 other file: a.sql");
}

#[test]
fn ignoring_a_tracked_file_hides_no_edit_to_it() {
    let project = Project::new(&[("a.sql", "SELECT * FROM t WHERE d > 1"), ("b.sql", "SELECT 1")]);
    project.commit();
    project.write("a.sql", "SELECT * FROM t");
    project.write(".gitignore", "a.sql");
    project.run(&["check", "--base", "HEAD"]).exits(1).says("a.sql:1: regression");
}

#[test]
fn a_comment_accepts_a_loss() {
    let allowed = "-- explain: allow regression (a backfill)\nSELECT * FROM t";
    after(&[("a.sql", "SELECT * FROM t WHERE d > 1")], |project| project.write("a.sql", allowed))
        .exits(0)
        .says("A comment allows this");
}

#[test]
fn base_needs_no_snapshots_and_writes_nothing() {
    let project = Project::new(&[
        ("sql/explain.toml", "schema = 'made/schema.sql'"),
        (".gitignore", "made/"),
        ("sql/made/schema.sql", "CREATE TABLE t (d INT); CREATE TABLE u (e INT);"),
        ("sql/a.sql", "SELECT * FROM t, u WHERE d = e AND d > 1"),
        ("sql/broken.sql", "SELECT FROM WHERE"),
    ]);
    project.commit();
    let check = || finish(command(&project.path().join("sql")).args(["check", "--base", "HEAD"]), b"");
    check().exits(0).says("broken.sql: it is not checked, since it has errors both now and at HEAD");
    project.write("sql/a.sql", "SELECT * FROM t, u WHERE d = e AND d > 2");
    check().exits(1).says("its plan has changed").says("--regressions-only");
    assert_eq!(project.git(&["status", "--porcelain"]), " M sql/a.sql\n");
    project.write("sql/a.sql", "SELECT * FROM t WHERE");
    check().exits(2);
}

#[test]
fn a_revision_that_cannot_be_had_says_what_to_do() {
    let project = Project::new(&[("a.sql", "SELECT 1")]);
    project.commit();
    project.run(&["check", "--base", "nowhere"]).exits(2).says("git has no revision `nowhere`").says("git fetch");
    project.run(&["check", "--base=--output=x"]).exits(2).says("git has no revision");
    project.write("a.sql", "SELECT 2");
    project.commit();
    project.git(&["clone", "-q", "--depth=1", "--no-local", ".", "shallow"]);
    let run = finish(command(&project.path().join("shallow")).args(["check", "--base", "HEAD^"]), b"");
    run.exits(2).says("this clone is shallow").says("fetch-depth");
}

#[test]
fn markdown_and_the_step_summary_hold_what_annotations_cannot() {
    let project = Project::new(&[]);
    let write_all = |tail: &str| {
        (1..=12).for_each(|n| project.write(&format!("q{n}.sql"), format!("SELECT * FROM t{n} {tail}")));
    };
    write_all("WHERE d > '<b>'");
    project.commit();
    write_all("");
    let mut in_actions = command(project.path());
    in_actions.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", project.path().join("summary.md"));
    let run = finish(in_actions.args(["check", "--base", "HEAD", "--format", "markdown"]), b"").exits(1);
    assert_eq!(run.err.matches("::error file=").count(), 10);
    assert_eq!(run.out.matches(": regression").count(), 12);
    assert!(!run.out.contains("'<b>'"), "{}", run.out);
    assert_eq!(project.read("summary.md"), run.out);
}

#[test]
fn an_error_in_the_schema_is_annotated() {
    let project = Project::new(&[("a.sql", "SELECT 1"), ("schema.sql", "\nCREATE VIEW v AS SELECT FROM WHERE;")]);
    let run =
        finish(command(project.path()).args(["check", "--schema", "schema.sql"]).env("GITHUB_ACTIONS", "true"), b"");
    run.exits(2).says("::error file=schema.sql,line=2,");
}

#[test]
fn a_gitignore_above_the_repository_hides_nothing() {
    let outer = Project::new(&[(".gitignore", "a.sql"), ("inner/a.sql", "SELECT 1"), ("inner/.git/HEAD", "")]);
    finish(command(&outer.path().join("inner")).arg("snapshot"), b"").exits(0).says("1 written");
}

#[test]
fn in_a_dbt_project_macros_and_upstream_views_are_seen_through() {
    let visits = "SELECT * FROM {{ source('web', 'visits') }}";
    let files = [
        ("dbt_project.yml", "name: shop"),
        ("macros/recent.sql", "{% macro recent() %}day > 1{% endmacro %}"),
        ("models/up.sql", visits),
        ("models/a.sql", "SELECT * FROM {{ ref('up') }} WHERE {{ recent() }}"),
        ("models/b.sql", "SELECT * FROM {{ ref('a') }}"),
    ];
    let edit = |name: &str, text: &str| after(&files, |project| project.write(name, text));
    edit("macros/recent.sql", "{% macro recent() %}TRUE{% endmacro %}")
        .exits(1)
        .says("models/a.sql:1: regression")
        .says("It affects 1 other file: models/b.sql");
    edit("models/up.sql", &format!("{visits} LIMIT 9"))
        .exits(1)
        .says("models/up.sql:1: regression")
        .says("It affects 2 other files: models/a.sql, models/b.sql");
    edit("models/a.sql", "SELECT * FROM {{ ref('up') }} WHERE day > 2").exits(0);
    edit("models/a.sql", "SELECT * FROM {{ ref('up') }} WHERE {{ kit.lately() }}").exits(0).says("the macro");
}

#[test]
fn a_table_that_becomes_a_view_may_stop_a_bound() {
    let ranked = "SELECT day, rank() OVER (ORDER BY day) AS n FROM {{ source('web', 'visits') }}";
    let stored = format!("{{{{ config(materialized='table') }}}} {ranked}");
    let files = [
        ("dbt_project.yml", "name: shop"),
        ("models/up.sql", stored.as_str()),
        ("models/a.sql", "SELECT * FROM {{ ref('up') }} WHERE day > 1"),
    ];
    after(&files, |project| project.write("models/up.sql", ranked)).exits(1).says("which is now read through");
}
