//! Huge and damaged input gets a result or a refusal, never a crash.

use std::process::Command;

use crate::support::{Project, Run, filtered, finish, repository_file, sql_files};

/// Runs with 2 GB of address space, where a shell can set that.
fn capped(sql: &str, flags: &[&str]) -> Run {
    let (project, binary) = (Project::new(&[("q.sql", sql)]), env!("CARGO_BIN_EXE_explain"));
    let mut command = Command::new(if cfg!(target_os = "linux") { "sh" } else { binary });
    if cfg!(target_os = "linux") {
        command.args(["-c", "ulimit -v 2000000 && exec \"$0\" \"$@\"", binary]);
    }
    finish(command.current_dir(project.path()).env_remove("RUST_BACKTRACE").arg("q.sql").args(flags), b"")
}

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (1..=count).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn two_hundred_nested_subqueries() {
    let nested = |around: fn(String, usize) -> String| (0..200).fold("SELECT a FROM t".to_owned(), around);
    capped(&nested(|inner, n| format!("SELECT a FROM ({inner}) d WHERE a > {n}")), &[]).exits(0).says("scan of t");
    capped(&nested(|inner, n| format!("SELECT a FROM t{n} WHERE a IN ({inner})")), &[]).exits(0).says("SemiJoin");
}

#[test]
fn long_conditions() {
    let from = "SELECT * FROM l JOIN r ON l.k = r.k WHERE";
    let conditions = [
        joined(5_000, " AND ", |n| format!("l.k <> {n}")),
        joined(5_000, " OR ", |n| format!("l.k = {n}")),
        format!("l.k IN ({})", joined(50_000, ", ", |n| n.to_string())),
    ];
    for condition in conditions {
        let query = capped(&format!("{from} {condition}"), &["--format", "json"]).exits(0).queries().remove(0);
        assert_eq!(filtered(&query), ["l.k", "r.k"]);
    }
}

#[test]
fn two_thousand_union_branches() {
    let union = joined(2_000, " UNION ALL ", |n| format!("SELECT a FROM t{n}"));
    let query = capped(&format!("SELECT * FROM ({union}) u WHERE a = 1"), &["--format", "json"]).exits(0).queries();
    assert_eq!(filtered(&query[0]).len(), 2_000);
}

#[test]
fn forty_ctes_that_each_read_the_last_twice() {
    let ctes = joined(40, ", ", |n| format!("c{n} AS (SELECT x.a FROM c{0} x JOIN c{0} y ON x.a = y.a)", n - 1));
    let sql = format!("WITH c0 AS (SELECT a FROM t), {ctes} SELECT * FROM c40 WHERE a = 1");
    capped(&sql, &[]).exits(0).says("inlining it would make hundreds of scans");
}

#[test]
fn past_a_limit_comes_a_refusal() {
    let cases = [
        format!("SELECT {}1{}", "(".repeat(100_000), ")".repeat(100_000)),
        format!("SELECT {}", joined(20_000, " + ", |n| n.to_string())),
        format!("SELECT 1 IN ({})", joined(300_000, ",", |n| n.to_string())),
        format!("SELECT 1 FROM {}", joined(6_000, ", ", |n| format!("t{n}"))),
        format!("SELECT 1 FROM t GROUP BY CUBE ({})", joined(30, ", ", |n| format!("c{n}"))),
        "{% for a in range(9999) %}{% for b in range(9999) %}1{% endfor %}{% endfor %}".into(),
        "{% macro again() %}{{ again() }}{% endmacro %}SELECT {{ again() }}".into(),
        "{% set n = namespace(s='x') %}{% for a in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}{{ n.s }}".into(),
        "{% set n = namespace(s=[1]) %}{% for a in range(60) %}{% set n.s = (n.s + n.s)|list %}{% endfor %}".into(),
        "{% set s = 'x' * 5000000 %}{% for a in range(9999) %}{{ s }}{% endfor %}".into(),
    ];
    for sql in cases {
        capped(&sql, &[]).exits(2).says("q.sql:1:").says("limit");
    }
}

#[test]
fn mutated_queries_and_templates_meet_no_bug() {
    const PIECES: &str = "( ) , ; . * ' \" ` [ ] -- /* $$ \\ {{ }} {% %} {# ${ é 表 \u{202e} \u{f0001} \u{100001} 0 -1 \
        1e999 NULL NOT IN AS ON BY ALL OVER CASE END JOIN LEFT FULL USING UNION WITH SELECT FROM GROUP LIMIT \
        LATERAL VALUES";
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let mut seeds: Vec<String> = sql_files("queries/rules").iter().map(|file| repository_file(file)).collect();
    seeds.extend((0..60).map(crate::generated::writer::query));
    seeds.extend(std::iter::repeat_n(crate::templates::MODEL.to_owned(), 30));

    let (project, mut rng) =
        (Project::new(&[]), fastrand::Rng::with_seed(crate::generated::setting("EXPLAIN_SEED", 0)));
    for number in 0..crate::generated::setting("EXPLAIN_QUERIES", 2_000) {
        let mut words: Vec<&str> = seeds[rng.usize(..seeds.len())].split_inclusive([' ', '(', ',']).collect();
        for _ in 0..rng.usize(1..=3) {
            let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
            match rng.u8(..5) {
                0 => words[at] = "",
                1 => words.swap(at, other),
                2 => words[at] = words[other],
                3 => words.truncate(at + 1),
                _ => drop(words.splice(at..at, [pieces[rng.usize(..pieces.len())], " "])),
            }
        }
        project.write(&format!("{number}.sql"), words.concat());
    }
    let outcome = project.run(&[".", "--output-dialect", "postgres", "--summary"]).exits(2);
    let bugs: Vec<&str> = outcome.err.split("error: ").filter(|error| error.contains("a bug")).collect();
    assert!(bugs.is_empty(), "{}", bugs.concat());
    assert!(outcome.out.matches("Before").count() > 100, "too few mutants were valid to test the rules");
}
