//! The user's files are never harmed, and nothing in them speaks to a CI runner.

use crate::support::{Project, Run, command, explain, finish, repository_file, run};

const QUERY: &str = "SELECT o.id FROM orders o LEFT JOIN {{ ref('r') }} r ON r.oid = o.id WHERE o.id > 1";

fn run_in(project: &Project, folder: &str, args: &[&str]) -> Run {
    finish(command(&project.path().join(folder)).args(args), b"")
}

#[test]
fn the_output_never_replaces_an_input() {
    let files = [
        ("q.sql", QUERY),
        ("data/orders.csv", "id\n1\n"),
        ("data/unused.csv", ""),
        ("schema/s.sql", "CREATE TABLE orders (id INT);"),
        ("models/r.sql", "SELECT 1 AS oid"),
        ("explain.toml", "engine = 'spark'"),
    ];
    let project = Project::new(&files);
    let write_to =
        |target| project.run(&["q.sql", "--data", "data", "--schema", "schema", "--views", "models", "-o", target]);
    for (name, content) in files {
        write_to(name).exits(2).says("is an input");
        assert_eq!(project.read(name), content);
    }
    write_to("data/../explain.toml").exits(2);
    write_to("data/report.txt").exits(0);
    write_to("data/report.txt").exits(0);
}

#[test]
fn prune_keeps_every_snapshot_whose_query_exists() {
    let project = Project::new(&[("p/models/a.sql", QUERY), ("p/more/b.sql", QUERY), ("other/models/c.sql", QUERY)]);
    let runs: [(&str, &[&str]); 4] = [
        ("p", &[]),
        ("p", &["../other/models"]),
        ("p/more", &["--snapshot-dir", "../explain-snapshots"]),
        ("p", &["--engine", "spark", "--snapshot-dir", "explain-snapshots/spark"]),
    ];
    for (folder, args) in runs.iter().chain(&runs) {
        assert!(!run_in(&project, folder, &[&["snapshot", "--prune"], *args].concat()).exits(0).has("deleted"));
    }
    project.remove("other/models/c.sql");
    run_in(&project, "p", &["snapshot", "--prune"]).says("deleted explain-snapshots/models/c.sql.toml");
}

#[test]
fn prune_keeps_a_format_1_snapshot_in_a_nested_store() {
    let stored = repository_file("tests/stored/v1/report.sql.toml");
    let nested = "explain-snapshots/spark/q/a.sql.toml";
    let project =
        Project::new(&[("q/a.sql", QUERY), (nested, &stored), ("explain-snapshots/q/gone.sql.toml", &stored)]);
    project.run(&["snapshot", "--prune"]).exits(0).says("deleted explain-snapshots/q/gone.sql.toml");
    assert!(project.has(nested));
}

#[cfg(unix)]
#[test]
fn no_snapshot_is_written_through_a_link() {
    let project =
        Project::new(&[("a.sql", QUERY), ("q/b.sql", QUERY), ("mine/notes", "notes"), ("explain-snapshots/x", "")]);
    for (link, target) in [("explain-snapshots/a.sql.toml", "../mine/notes"), ("explain-snapshots/q", "../mine")] {
        std::os::unix::fs::symlink(target, project.path().join(link)).expect("it is made");
    }
    project.run(&["snapshot"]).exits(2).says("a.sql.toml is a symbolic link").says("q is a symbolic link");
    assert!(project.read("mine/notes") == "notes" && !project.has("mine/b.sql.toml"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_draft() {
    use std::io::BufRead;

    let project = Project::new(&[]);
    (0..1500).for_each(|n| project.write(&format!("{n:060}.sql"), "SELECT 1"));
    let mut child =
        command(project.path()).arg("snapshot").stdout(std::process::Stdio::piped()).spawn().expect("it starts");
    // Its output is more than a pipe holds, so it cannot end before the signal comes.
    let mut output = std::io::BufReader::new(child.stdout.take().expect("it is piped"));
    output.read_line(&mut String::new()).expect("it has begun to write");
    let kill = format!("kill -TERM {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().expect("it runs").success());
    assert_eq!(child.wait().expect("it ends").code(), None);
    let written = std::fs::read_dir(project.path().join("explain-snapshots")).expect("it is there").flatten();
    assert!(written.map(|entry| entry.file_name()).all(|name| name.to_string_lossy().ends_with(".sql.toml")));
}

#[cfg(unix)]
#[test]
fn no_name_starts_a_workflow_command() {
    let project =
        Project::new(&[("a\n::error::b.sql", QUERY), ("::error::c.sql", QUERY), ("##[error]d.sql", "SELECT (")]);
    for args in [&["check"][..], &["snapshot"], &["."]] {
        let outcome = project.run(args);
        let all = outcome.out + &outcome.err;
        assert!(all.contains("error::c.sql"), "{all}");
        assert!(!all.contains("##[") && !all.lines().any(|line| line.trim_start().starts_with("::")), "{all}");
    }
}

#[test]
fn a_wal_database_is_read_whole_and_nothing_is_left_beside_it() {
    let project = Project::new(&[("copy/x", "")]);
    let writer = rusqlite::Connection::open(project.path().join("a.db")).expect("it is made");
    writer
        .execute_batch("PRAGMA journal_mode = wal; CREATE TABLE t (id INT); INSERT INTO t VALUES (7)")
        .expect("it runs");
    let reads_it = |folder: &str| {
        let listing = || std::fs::read_dir(project.path().join(folder)).expect("it is there").count();
        let before = listing();
        let args = ["-c", "SELECT id FROM t", "--data", "a.db", "--rows", "--format", "json"];
        assert_eq!(run_in(&project, folder, &args).exits(0).queries()[0]["result"], serde_json::json!([[7]]));
        assert_eq!(listing(), before);
    };
    // While a program has it open, then as a backup holds it, and then closed.
    reads_it(".");
    for name in ["a.db", "a.db-wal"] {
        std::fs::copy(project.path().join(name), project.path().join("copy").join(name)).expect("it is copied");
    }
    reads_it("copy");
    drop(writer);
    reads_it(".");
}

#[test]
fn why_takes_a_number_that_is_no_line_as_text() {
    explain("SELECT * FROM t WHERE d >= '2025-01-01' AND e = 1", &["--why", "2025"]).exits(0).says("2025-01-01");
    explain("SELECT *\nFROM t\nWHERE d = 2", &["--why", "2"]).exits(2).says("a condition on line 2");
}

#[test]
fn a_command_may_follow_its_flags_unless_it_is_a_path() {
    assert_eq!(run(&["--width", "60", "rules"]).exits(0).out, run(&["rules", "--width", "60"]).out);
    let project = Project::new(&[("rules/a.sql", "SELECT * FROM t"), ("lint/a.sql", "SELECT * FROM u")]);
    project.run(&["--width", "60", "rules"]).exits(0).says("Scan t");
    project.run(&["lint"]).exits(0).says("Scan u").says("explain lint-queries");
}
