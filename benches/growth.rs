//! Shapes of input whose cost once grew faster than their size. Each is timed at one size and at ten times that.

use std::path::Path;
use std::process::Command;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

struct Shape {
    name: &'static str,
    size: usize,
    sql: fn(usize) -> String,
    flags: &'static [&'static str],
}

const SHAPES: [Shape; 10] = [
    Shape { name: "CTEs that reuse an expression", size: 4, sql: reusing_ctes, flags: &[] },
    Shape { name: "aliases that reuse aliases", size: 4, sql: reusing_aliases, flags: &[] },
    Shape { name: "nested CASE operands", size: 3, sql: nested_cases, flags: &[] },
    Shape { name: "nested recursive CTEs", size: 3, sql: nested_recursion, flags: &[] },
    Shape { name: "tables in a script", size: 500, sql: script_of_tables, flags: &[] },
    Shape { name: "bare columns", size: 1000, sql: bare_columns, flags: &[] },
    Shape { name: "CTEs with filters", size: 50, sql: filtering_ctes, flags: &["--summary"] },
    Shape { name: "left joins on a page", size: 30, sql: left_joins, flags: &["--format", "html"] },
    Shape { name: "NOT INs under every engine", size: 20, sql: not_ins, flags: &["--compare"] },
    Shape { name: "derived tables as SQL", size: 10, sql: derived_tables, flags: &["--format", "sql"] },
];

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (1..=count).map(part).collect()
}

fn nested(count: usize, innermost: &str, wrap: impl Fn(String, usize) -> String) -> String {
    (1..=count).fold(innermost.to_owned(), wrap)
}

fn halved_above(limit: usize, value: &str) -> String {
    format!("CASE WHEN {value} > {limit} THEN {value} / 2 ELSE {value} END")
}

fn reusing_ctes(count: usize) -> String {
    let ctes = repeated(count, |n| format!(", c{n} AS (SELECT {} AS a FROM c{})", halved_above(n, "a"), n - 1));
    format!("WITH c0 AS (SELECT a FROM t){ctes} SELECT * FROM c{count} WHERE a = 1")
}

fn reusing_aliases(count: usize) -> String {
    let items = repeated(count, |n| format!(", {} AS a{n}", halved_above(n, &format!("a{}", n - 1))));
    format!("SELECT b AS a0{items} FROM (SELECT b FROM t) d WHERE b = 1")
}

fn nested_cases(count: usize) -> String {
    let value = nested(count, "a", |inner, n| format!("CASE {inner} WHEN {n} THEN 0 WHEN 0 THEN {n} END"));
    format!("SELECT * FROM t WHERE {value} = 0")
}

fn nested_recursion(count: usize) -> String {
    nested(count, "SELECT 0 AS a", |inner, n| {
        let step = format!("SELECT a + 1 FROM r{n} WHERE a < 9");
        format!("WITH RECURSIVE r{n} AS (SELECT a FROM ({inner}) d UNION ALL {step}) SELECT a FROM r{n}")
    })
}

fn script_of_tables(count: usize) -> String {
    repeated(count, |n| format!("CREATE TABLE t{n} (a INT);\nINSERT INTO t{n} VALUES ({n});\nFROM t{n} WHERE a = 1;\n"))
}

fn bare_columns(count: usize) -> String {
    format!("SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE TRUE{}", repeated(count, |n| format!(" AND a{n} > 0")))
}

fn filtering_ctes(count: usize) -> String {
    let ctes = repeated(count, |n| format!(", c{n} AS (SELECT * FROM c{} WHERE a{n} = {n})", n - 1));
    format!("WITH c0 AS (SELECT * FROM t){ctes} SELECT * FROM c{count}")
}

fn left_joins(count: usize) -> String {
    let joins = repeated(count, |n| format!(" LEFT JOIN t{n} ON t{n}.parent = t{}.k", n - 1));
    format!("SELECT * FROM t0{joins} WHERE t{count}.a = 1")
}

fn not_ins(count: usize) -> String {
    format!("SELECT * FROM t WHERE TRUE{}", repeated(count, |n| format!(" AND t.a{n} NOT IN (SELECT u.a FROM u{n} u)")))
}

fn derived_tables(count: usize) -> String {
    nested(count, "SELECT a, b FROM t", |inner, n| format!("SELECT a, b FROM ({inner}) d{n} WHERE b <> {n}"))
}

fn explain(folder: &Path, args: &[&str]) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_explain"));
    let output = command.current_dir(folder).args(args).arg("--isolated").output().expect("it runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn growth(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("growth");
    group.sampling_mode(SamplingMode::Flat);
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |sql: String| std::fs::write(folder.path().join("q.sql"), sql).expect("it is written");
    for shape in SHAPES {
        for size in [shape.size, 10 * shape.size] {
            write((shape.sql)(size));
            let args = [&["q.sql"], shape.flags].concat();
            group.bench_function(format!("{}/{size}", shape.name), |bencher| {
                bencher.iter(|| explain(folder.path(), &args))
            });
        }
    }
    // Every query is edited, so each must be paired with its old self.
    for size in [300, 3000] {
        let queries = |least: usize| repeated(size, |n| format!("SELECT a{n} FROM t WHERE b > {least};\n"));
        write(queries(1));
        explain(folder.path(), &["snapshot"]);
        write(queries(2));
        let check = || explain(folder.path(), &["check", "--regressions-only"]);
        group.bench_function(format!("edited queries in a check/{size}"), |bencher| bencher.iter(check));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = growth
}
criterion_main!(benches);
