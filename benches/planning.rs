//! Planning speed, through the library, and the whole command where rows are run.

use std::process::Command;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use sql_explain::{Options, explain};

const TWO_TABLES: &str = include_str!("../queries/late-refunds.sql");

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (1..=count).map(part).collect::<Vec<_>>().join(separator)
}

fn conjuncts(count: usize) -> String {
    let conditions = joined(count, " AND ", |n| format!("{}.c{n} > {n}", ["l", "r"][n % 2]));
    format!("SELECT * FROM l JOIN r ON l.k = r.k WHERE {conditions}")
}

fn union_branches(count: usize) -> String {
    format!("SELECT * FROM ({}) u WHERE a > 1", joined(count, " UNION ALL ", |n| format!("SELECT a, b FROM t{n}")))
}

fn chained_ctes(count: usize) -> String {
    let ctes = joined(count, ", ", |n| format!("c{n} AS (SELECT a, b FROM c{} WHERE b <> {n})", n - 1));
    format!("WITH c0 AS (SELECT a, b FROM t), {ctes} SELECT * FROM c{count} WHERE a = 1")
}

fn joined_tables(count: usize) -> String {
    let joins = joined(count - 1, " ", |n| format!("JOIN t{n} ON t{n}.k = t{}.k AND t{n}.v > {n}", n - 1));
    format!("SELECT * FROM t0 {joins} WHERE t0.k = 1")
}

/// Times the command from start to exit.
fn command(criterion: &mut Criterion, name: &str, sql: &str, flag: &str) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, sql).expect("it is written");
    let mut command = Command::new(env!("CARGO_BIN_EXE_explain"));
    command.args(["--isolated", flag]).arg(file.path());
    criterion
        .bench_function(name, |bencher| bencher.iter(|| assert!(command.output().expect("it runs").status.success())));
}

fn whole_command(criterion: &mut Criterion) {
    command(criterion, "command/two tables", TWO_TABLES, "--steps");
    command(criterion, "command/counterexample", TWO_TABLES, "--counterexamples");
    command(criterion, "command/verify", TWO_TABLES, "--verify");
    command(criterion, "command/100 tables", &joined_tables(100), "--summary");
}

const THREE_TABLES: &str = "SELECT c.name, sum(i.price) FROM customers c JOIN orders o ON o.customer = c.id
    LEFT JOIN items i ON i.order_id = o.id AND i.price > 5 WHERE c.region = 'north' AND o.total >= 100 GROUP BY c.name";

/// A class's answers: half are right, and the others have one of five mistakes, or a bound of their own.
fn submission(number: usize) -> String {
    let mistakes = [(">=", ">"), ("LEFT JOIN", "JOIN"), ("sum", "max"), ("AND o.total", "OR o.total"), ("> 5", ">= 5")];
    let edited = match number % 10 {
        0..5 => THREE_TABLES.replace("o.total >= 100", &format!("o.total + {number} >= {}", 100 + number)),
        9 => THREE_TABLES.replace("100", &(100 + number).to_string()),
        _ => THREE_TABLES.replace(mistakes[number / 10 % 5].0, mistakes[number / 10 % 5].1),
    };
    edited.replace("c.", &format!("c{number}.")).replace("customers c", &format!("customers c{number}"))
}

fn diff(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name: &str, sql: &str| std::fs::write(folder.path().join(name), sql).expect("it is written");
    std::fs::create_dir(folder.path().join("class")).expect("it is made");
    write("key.sql", THREE_TABLES);
    (0..200).for_each(|number| write(&format!("class/{number}.sql"), &submission(number)));
    let mut group = criterion.benchmark_group("diff");
    group.sample_size(10);
    for (name, other, status) in [("same", "class/1.sql", 0), ("differs", "class/5.sql", 1), ("200 files", "class", 1)]
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_explain"));
        command.args(["diff", "--isolated", "key.sql", other]).current_dir(&folder);
        let mut run = || assert_eq!(command.output().expect("it runs").status.code(), Some(status));
        group.bench_function(name, |bencher| bencher.iter(&mut run));
    }
}

fn scaling(criterion: &mut Criterion) {
    for times in [1, 10] {
        for (name, count, query) in [
            ("conjuncts", 500, conjuncts as fn(usize) -> String),
            ("union branches", 200, union_branches),
            ("chained CTEs", 30, chained_ctes),
        ] {
            command(criterion, &format!("scaling/{name}/{}", count * times), &query(count * times), "--summary");
        }
    }
}

fn library(criterion: &mut Criterion) {
    for (name, sql) in [("two tables", TWO_TABLES.to_owned()), ("20 tables", joined_tables(20))] {
        criterion.bench_with_input(BenchmarkId::new("library", name), &sql, |bencher, sql| {
            bencher.iter(|| explain(sql, &Options::default()).remove(0).expect("it is valid"));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20);
    targets = whole_command, diff, scaling, library
}
criterion_main!(benches);
