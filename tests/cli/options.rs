//! Inputs, flags, settings and exit statuses.

use std::io::Read;
use std::process::Stdio;

use crate::support::{Project, command, explain, filtered, finish, json, list, run, text};

const QUERY: &str = "SELECT * FROM l JOIN r ON l.k = r.k WHERE l.k = 1";

#[test]
fn a_folder_is_walked_in_order_and_a_bad_file_stops_no_other() {
    let project =
        Project::new(&[(".gitignore", "built/"), ("built/x.sql", "nonsense FROM"), ("q/05.sql", "SELECT FROM")]);
    (10..80).for_each(|number| project.write(&format!("q/{number}.SQL"), QUERY));
    let outcome = project.run(&[".", "--format", "json"]).exits(2).says("q/05.sql:1:");
    let files: Vec<String> = outcome.queries().iter().map(|query| text(&query["file"]).into()).collect();
    assert_eq!(files, (10..80).map(|number| format!("q/{number}.SQL")).collect::<Vec<_>>());
    assert!(!outcome.has("built"));
}

#[test]
fn bad_usage_exits_2_with_the_cause() {
    let cases: [(&[&str], &str); 8] = [
        (&["--isolated"], "give a SQL file"),
        (&["queries/exist.sql"], "did you mean `queries/exists.sql`?"),
        (&["chekc"], "did you mean `explain check`?"),
        (&["-c", "SET x = 1"], "holds no query"),
        (&["-c", QUERY, "--disable", "infer-accross-join"], "did you mean `infer-across-join`?"),
        (&["-c", QUERY, "--schema", "absent.sql"], "cannot read absent.sql"),
        (&["queries/lake/orders.parquet"], "not a text file"),
        (&["queries/exists.sql", "-o", "queries/exists.sql"], "cannot also be the output"),
    ];
    for (args, cause) in cases {
        run(args).exits(2).says(cause);
    }
}

#[test]
fn flags_choose_the_detail() {
    let lines = |flag: &str| explain(QUERY, &[flag]).exits(0).out.lines().count();
    assert!(lines("--summary") < lines("--steps") && lines("--steps") < lines("--full"));
    assert_eq!(list(&json(QUERY, &["--step", "1"])["steps"]).len(), 1);
    let without = json(QUERY, &["--disable", "infer-across-join"]);
    assert_eq!((filtered(&without), text(&without["blocked"][0]["kind"])), (vec!["l.k".into()], "engine"));
    assert!(explain(QUERY, &["--ascii", "--verify"]).out.is_ascii());
}

#[test]
fn colour_only_adds_emphasis() {
    let coloured = explain(QUERY, &["--color", "always"]).out;
    assert!(coloured.contains('\u{1b}'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), explain(QUERY, &[]).out);
    let forced = |name| {
        let mut command = command(Project::new(&[]).path().parent().expect("it has one"));
        finish(command.args(["--isolated", "-c", QUERY]).env("CLICOLOR_FORCE", "1").env(name, "1"), b"").out
    };
    assert!(forced("UNRELATED").contains('\u{1b}') && !forced("NO_COLOR").contains('\u{1b}'));
}

#[test]
fn an_output_file_is_replaced_only_by_a_result() {
    let project = Project::new(&[("out.txt", "old")]);
    project.run(&["-c", "SELECT FROM", "-o", "out.txt"]).exits(2);
    assert_eq!(project.read("out.txt"), "old");
    assert_eq!(project.run(&["-c", QUERY, "-o", "out.txt"]).exits(0).out, "");
    assert_eq!(project.read("out.txt"), project.run(&["-c", QUERY]).out);
    project.run(&["-c", QUERY, "--output", "absent/out.txt"]).exits(2).says("cannot write absent/out.txt");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::new(&[("many.sql", &format!("{QUERY};\n").repeat(400))]);
    let mut child = command(project.path())
        .arg("many.sql")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("it starts");
    child.stdout.take().expect("it is piped").read_exact(&mut [0; 10]).expect("it prints");
    let output = child.wait_with_output().expect("it ends");
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_nearest_settings_apply_and_flags_override_them() {
    let settings =
        "paths = ['models']\nexclude = ['old_*']\nschema = 'schema.sql'\nengine = 'hive'\n[variables]\nn = 7\n";
    let project = Project::new(&[
        ("explain.toml", settings),
        ("schema.sql", "CREATE TABLE t (a INT);"),
        ("models/q.sql", "SELECT * FROM t WHERE a = {{ var('n') }}"),
        ("models/old_q.sql", "SELECT FROM"),
    ]);
    let from_below = |args: &[&str]| finish(command(&project.path().join("models")).args(args), b"").exits(0);
    assert!(!from_below(&[]).says("Engine: hive").says("t.a = 7").has("no schema"));
    from_below(&["q.sql", "--engine", "spark", "--var", "n=8"]).says("Engine: spark").says("t.a = 8");
    from_below(&["q.sql", "--isolated"]).says("no schema for t");
    project.write("explain.toml", "engine = 'hive'\nshema = 'x'\n");
    project.run(&[]).exits(2).says("explain.toml:2:").says("unknown field `shema`");
}

#[test]
fn help_opens_with_examples_and_completions_know_the_flags() {
    assert!(run(&["--help"]).exits(0).out.starts_with("Examples:"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        run(&["completions", shell]).exits(0).says("counterexamples");
    }
}

#[test]
fn the_library_gives_a_trace_or_an_error_for_each_query() {
    let mut options = sql_explain::Options::default();
    options.schema = "CREATE TABLE l (k INT); CREATE TABLE r (k INT)".into();
    let results = sql_explain::explain(&format!("SELECT nothing FROM l;\n{QUERY}"), &options);
    assert_eq!(results[0].as_ref().expect_err("the column is unknown").line, Some(1));
    assert_eq!(results[1].as_ref().expect("it is valid").conditions[1].reaches, ["l", "r"]);
    options.engine = Some("oracle".into());
    assert!(sql_explain::explain(QUERY, &options)[0].is_err());
}
