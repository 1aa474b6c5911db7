//! `explain snapshot` and `explain check`.

use crate::support::{Project, Run, command, finish, repository_file};

const REPORT: &str = "SELECT c.name, o.total
FROM customers c
LEFT JOIN orders o ON o.customer_id = c.id
WHERE c.region = 'north'
  AND NOT EXISTS (SELECT 1 FROM bans b WHERE b.customer_id = c.id)";
const STORED: &str = "explain-snapshots/q/report.sql.toml";

fn snapshotted(sql: &str) -> Project {
    let project = Project::new(&[("q/report.sql", sql)]);
    project.run(&["snapshot"]).exits(0).says("1 written");
    project
}

fn after_edit(old: &str, new: &str) -> Project {
    assert!(REPORT.contains(old), "{old}");
    let project = snapshotted(REPORT);
    project.write("q/report.sql", REPORT.replace(old, new));
    project
}

fn regressions(project: &Project) -> Run {
    project.run(&["check", "--regressions-only"])
}

#[test]
fn comments_layout_and_line_endings_change_nothing() {
    let project = snapshotted(REPORT);
    let stored = project.read(STORED);
    project.write("q/report.sql", format!("-- A note.\r\n\r\n{};", REPORT.replace('\n', "\r\n\t").to_lowercase()));
    project.run(&["snapshot"]).says("0 written, 1 unchanged");
    project.write(STORED, stored.replace('\n', "\r\n"));
    project.run(&["check"]).exits(0);
}

#[test]
fn a_harmless_edit_is_a_change_but_no_regression() {
    let edits = [
        ("'north'", "'south'"),
        ("orders o ON o.customer_id = c.id", "orders x ON x.customer_id = c.id CROSS JOIN (SELECT 1 AS total) o"),
        ("c.name, o.total", "c.name AS who, o.total, o.day"),
        ("customers c\nLEFT JOIN orders o", "orders o\nRIGHT JOIN customers c"),
        ("SELECT c.name, o.total\nFROM customers", "WITH k AS (SELECT * FROM customers) SELECT c.name, o.total FROM k"),
    ];
    for (old, new) in edits {
        let project = after_edit(old, new);
        let stored = project.read(STORED);
        project.run(&["check", "q"]).exits(1).says("its plan has changed").says("explain snapshot q");
        regressions(&project).exits(0).says("1 changed with no loss");
        assert_eq!(project.read(STORED), stored, "check wrote");
    }
}

#[test]
fn a_loss_names_the_condition_the_table_and_the_blocker() {
    let deduplicated = "(SELECT * FROM customers\nQUALIFY row_number() OVER (PARTITION BY id ORDER BY loaded) = 1) c";
    let not_exists = "NOT EXISTS (SELECT 1 FROM bans b WHERE b.customer_id = c.id)";
    let cases = [
        (
            "\nWHERE c.region = 'north'\n  AND",
            " AND c.region = 'north'\nWHERE",
            3,
            "the preserved side of the left join",
        ),
        ("customers c", deduplicated, 3, "c.region = 'north' no longer reaches the scan of customers"),
        ("c.region =", "CAST(c.region AS TEXT) =", 4, "wraps region in CAST(c.region AS TEXT)"),
        (not_exists, "c.id NOT IN (SELECT b.customer_id FROM bans b)", 5, "with bans b has turned null-aware"),
        (not_exists, &format!("(c.vip OR {not_exists})"), 5, "no longer a semi or anti join"),
        ("LEFT JOIN orders o ON o.customer_id = c.id", "CROSS JOIN orders o", 3, "A new cross join"),
        ("o.total\n", "(SELECT random() FROM rates r WHERE r.day = o.day)\n", 1, "A new correlated subquery"),
    ];
    for (old, new, line, cause) in cases {
        let project = after_edit(old, new);
        regressions(&project).exits(1).says(&format!("q/report.sql:{line}: regression")).says(cause);
        let in_actions = finish(command(project.path()).arg("check").env("GITHUB_ACTIONS", "true"), b"");
        in_actions.exits(1).says(&format!("::error file=q/report.sql,line={line},"));
        project.run(&["snapshot"]).exits(0).says("accepted a loss");
        regressions(&project).exits(0);
    }
}

#[test]
fn missing_snapshots_fail_and_orphans_go_only_with_prune() {
    let project = snapshotted(REPORT);
    project.write("q/other.sql", "SELECT 1");
    project.run(&["check"]).exits(1).says("q/other.sql: it has no snapshot");
    std::fs::remove_file(project.path().join("q/report.sql")).expect("it is there");
    project.run(&["snapshot"]).exits(0).says("--prune deletes it");
    assert!(!project.run(&["check", "q/other.sql"]).exits(0).has("orphan"));
    project.run(&["check"]).exits(1).says("is an orphan").says("explain snapshot --prune");
    project.write("explain-snapshots/notes.toml", "mine = true");
    project.run(&["snapshot", "--prune"]).exits(0);
    assert!(!project.has(STORED) && project.has("explain-snapshots/notes.toml"));
}

#[test]
fn a_snapshot_that_cannot_be_compared_exits_2_and_is_kept() {
    let project = snapshotted(REPORT);
    let stored = project.read(STORED);
    project.run(&["check", "--engine", "hive"]).exits(2).says("the engine was default and is now hive");
    project.write(STORED, format!("<<<<<<< HEAD\n{stored}"));
    project.run(&["check"]).exits(2).says("merge conflict");
    project.write(STORED, stored.replace("version = 2", "version = 99"));
    project.run(&["snapshot"]).exits(2).says("upgrade explain");
    project.write(STORED, &stored);
    project.write("q/report.sql", format!("{REPORT}; SELECT FROM"));
    project.run(&["snapshot"]).exits(2);
    assert_eq!(project.read(STORED), stored);
}

/// The files in `tests/stored` were written by format version 1, and must never be written again.
#[test]
fn version_1_snapshots_still_open_whole() {
    let stored = |name: &str| {
        let [sql, snapshot] =
            ["", ".toml"].map(|ending| repository_file(&format!("tests/stored/v1/{name}.sql{ending}")));
        Project::new(&[("q/report.sql", &sql), (STORED, &snapshot)])
    };
    let project = stored("report");
    project.run(&["check"]).exits(0).says("1 file checked, none failed");
    project.write("q/report.sql", project.read("q/report.sql").replace("c.region = 'north'", "TRUE"));
    regressions(&project).exits(1).says("c.region = 'north' no longer reaches the scan of customers");

    // Its seal covers every type, NOT NULL, keys and a view, and its tree is worded as no release words it.
    stored("declared").run(&["check"]).exits(0).says("plans it differently");

    // This one was planned with no inference, as an earlier release might have.
    stored("replanned").run(&["check"]).exits(0).says("this version of explain plans it differently");
}
