//! `--data` and `--rows`.

use serde_json::{Value, json};

use crate::support::{Project, ROOT, explain, operators, run};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{ROOT}/queries/lake/{name}.parquet")).expect("it ships")
}

fn result(project: &Project, data: &str, sql: &str) -> Value {
    project.run(&["-c", sql, "--data", data, "--rows", "--format", "json"]).exits(0).queries().remove(0)
}

#[test]
fn the_sample_join_reads_one_group_of_each_and_credits_inference() {
    let args = ["queries/row-groups.sql", "--data", "queries/lake", "--rows"];
    run(&args).exits(0).says("owed to inference: without o.orderkey = 2").says("[40,000 rows]").says("[4 rows]");
    let query = run(&[&args[..], &["--format", "json"]].concat()).queries().remove(0);
    let read = operators(&query).into_iter().filter_map(|node| node.get("storage"));
    let read: Vec<_> = read.map(|storage| json!([storage["row_groups"], storage["files"][0]["read"]])).collect();
    assert_eq!(read, [json!([10, [0]]), json!([10, [0]])]);
}

#[test]
fn when_nothing_is_skipped_it_says_why() {
    for (condition, why) in [
        ("quantity = 7", "not sorted on it"),
        ("abs(orderkey) = 7", "wrapped in abs("),
        ("orderkey = :key", "we do not know the value of :key"),
    ] {
        run(&["-c", &format!("SELECT * FROM lineitem WHERE {condition}"), "--data", "queries/lake"]).says(why);
    }
}

#[test]
fn partitions_are_pruned_and_their_keys_are_columns() {
    let project = Project::new(&[("lake/orders/_SUCCESS", "")]);
    for key in ["2024-01-01", "2024-01-02", "__HIVE_DEFAULT_PARTITION__"] {
        project.write(&format!("lake/orders/day={key}/part-0.parquet"), sample("orders"));
    }
    let sql = "SELECT day, count(*) FROM orders WHERE day > DATE '2024-01-01' AND orderkey <= 1500 GROUP BY day";
    project.run(&["-c", sql, "--data", "lake"]).says("Partitions │ 3 │ 1").says("Row groups │ 30 │ 2");
    assert_eq!(result(&project, "lake/orders", sql)["result"], json!([["2024-01-02", 1500]]));
    project.run(&["-c", "SELECT * FROM orders WHERE year(day) = 2020", "--data", "lake"]).says("most engines would");
}

#[test]
fn a_damaged_file_is_named() {
    let (project, whole) = (Project::new(&[]), sample("orders"));
    let mut scrambled = whole.clone();
    scrambled[4..600].fill(0xFF);
    for bytes in [&whole[..whole.len() / 2], &whole[whole.len() / 2..], &scrambled, &[]] {
        project.write("orders.parquet", bytes);
        let outcome = project.run(&["-c", "SELECT * FROM orders", "--data", "orders.parquet", "--rows"]);
        outcome.exits(2).says("cannot read orders.parquet as Parquet");
    }
}

#[test]
fn a_csv_file_gives_the_same_rows_however_it_is_saved() {
    let saved = [
        "id,city,total\n1,Oslo,2.5\n2,\"Lima, PE\",\n3,Oslo,10\n",
        "\u{feff}id;city;total\r\n1;Oslo;2,5\r\n2;Lima, PE;\r\n3;Oslo;10",
        "id\tcity\ttotal\n\n1\tOslo\t2.5\n\t\n2\tLima, PE\t\n3\tOslo\t10\n",
        "Sales by city,,\n,,\nID, City, Total\n1, Oslo, 2.5\n2,\"Lima, PE\",NULL\n3, Oslo, 10\n",
        "sep=;\nid;city;total;\n1;Oslo;2.5;\n2;Lima, PE;;\n3;Oslo;10;\n",
    ];
    let sql = "SELECT city, sum(total) FROM sales WHERE id > 0 GROUP BY city ORDER BY city";
    for text in saved {
        let rows = &result(&Project::new(&[("sales.csv", text)]), "sales.csv", sql)["result"];
        assert_eq!(*rows, json!([["Lima, PE", null], ["Oslo", 12.5]]), "{text}");
    }
}

#[test]
fn a_csv_value_that_is_not_understood_is_named() {
    let cases = [
        ("day,total\n2024-01-02,2\n2024-01-02\n", "line 3 has 1 fields"),
        ("day,total\n2024-01-02,\"1,200.75\"\n", "`1,200.75` in the column total, where the query needs a number"),
        ("day\ttotal\n2024-01-02\t1,200\n", "`1,200` in the column total"),
        ("day,total\n02/01/2024,1\n", "`02/01/2024` in the column day, where the query needs a date"),
        ("day,total,note\n2024-01-02,1,\"a\\\"b\"\n", "a quote on line 2 is not closed"),
        ("day,total\n45293,1\n", "`45293` in the column day"),
    ];
    for (text, cause) in cases {
        let args = ["-c", "SELECT sum(total) FROM sales WHERE day > '2024-01-01'", "--data", "sales.csv", "--rows"];
        Project::new(&[("sales.csv", text)]).run(&args).exits(2).says("sales.csv").says(cause);
    }
}

#[test]
fn a_sqlite_database_gives_keys_rows_and_indexes_and_is_not_written() {
    let project = Project::new(&[]);
    let path = project.path().join("shop.db");
    let script =
        "CREATE TABLE shops (id INTEGER PRIMARY KEY, city TEXT); INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima')";
    rusqlite::Connection::open(&path).and_then(|database| database.execute_batch(script)).expect("it is made");
    let before = std::fs::read(&path).expect("it is there");
    let with = |condition: &str| project.run(&["-c", &format!("FROM shops WHERE {condition}"), "--data", "shop.db"]);
    with("id = 2").says("Its index on id can serve");
    with("city = 'Oslo'").says("no index serves the filter");
    assert_eq!(result(&project, ".", "SELECT city FROM shops WHERE id = 2")["result"], json!([["Lima"]]));
    assert_eq!(std::fs::read(&path).expect("it is there"), before);
}

#[test]
fn a_view_in_a_sqlite_database_is_read_through_and_a_bad_one_fails_only_its_readers() {
    let project = Project::new(&[]);
    let script = "CREATE TABLE t (a int, b text); INSERT INTO t VALUES (1, 'y'), (2, 'y'), (3, 'n');
        CREATE VIEW late AS SELECT a, b FROM t WHERE a > 1; CREATE VIEW again (n) AS SELECT a FROM late WHERE b = 'y';
        CREATE VIEW plain AS SELECT 'Hi {{name}}' AS s; CREATE VIEW broken AS SELECT missing FROM t";
    let database = rusqlite::Connection::open(project.path().join("a.db"));
    database.and_then(|database| database.execute_batch(script)).expect("it is made");
    assert_eq!(result(&project, "a.db", "SELECT n FROM again")["result"], json!([[2]]));
    project.run(&["-c", "FROM again WHERE n < 9", "--data", "a.db"]).exits(0).says("All 3 filters reach their tables");
    assert_eq!(result(&project, "a.db", "FROM plain")["result"], json!([["Hi {{name}}"]]));
    project.run(&["-c", "FROM late", "--data", "a.db"]).says("late is written for SQLite");
    assert!(!project.run(&["-c", "FROM late", "--data", "a.db", "--dialect", "sqlite"]).has("written for SQLite"));
    project.run(&["-c", "FROM broken", "--data", "a.db"]).exits(2).says("broken in a.db").says("missing");
}

#[test]
fn sqlite_compares_its_times_and_flags_as_they_are_stored() {
    let project = Project::new(&[]);
    let script =
        "CREATE TABLE e (id int, ts datetime, f boolean); INSERT INTO e VALUES (1, '2024-02-01T09:00:00', 'true')";
    let database = rusqlite::Connection::open(project.path().join("a.db"));
    database.and_then(|database| database.execute_batch(script)).expect("it is made");
    for (condition, rows) in [("ts = '2024-02-01T09:00:00' AND f = 'true'", json!([[1]])), ("f", json!([]))] {
        let sql = format!("SELECT id FROM e WHERE {condition}");
        let run = project.run(&["-c", &sql, "--data", "a.db", "--rows", "--dialect", "sqlite", "--format", "json"]);
        assert_eq!(run.exits(0).queries()[0]["result"], rows, "{condition}");
    }
}

#[test]
fn csv_times_with_offsets_are_instants() {
    let text = "id,at\n1,2024-01-01 10:00:00+02:00\n2,2024-01-01 09:00:00+00\n3,2024-01-01T08:30:00.5Z\n\
        4,2024-01-01 08:45:00 UTC\n5,2024-01-01 03:10-0600\n";
    let project = Project::new(&[("events.csv", text)]);
    let sql = "SELECT id FROM events e WHERE e.at < TIMESTAMP '2024-01-01 09:05:00' ORDER BY e.at";
    assert_eq!(result(&project, "events.csv", sql)["result"], json!([[1], [3], [4], [2]]));
    let sql = "SELECT id FROM events e WHERE e.at = '2024-01-01T11:00:00+02:00'";
    assert_eq!(result(&project, "events.csv", sql)["result"], json!([[2]]));
    let sql = "SELECT id FROM events e WHERE nullif(e.at, '2024-01-01T09:00:00Z') IS NULL";
    assert_eq!(result(&project, "events.csv", sql)["result"], json!([[2]]));
}

#[test]
fn a_sqlite_column_with_no_type_keeps_each_value_as_it_is() {
    let project = Project::new(&[]);
    let script = "CREATE TABLE t (v); INSERT INTO t VALUES (1), ('1'), (2.5)";
    let database = rusqlite::Connection::open(project.path().join("a.db"));
    database.and_then(|database| database.execute_batch(script)).expect("it is made");
    assert_eq!(result(&project, "a.db", "SELECT count(DISTINCT v) FROM t")["result"], json!([[3]]));
}

#[test]
fn a_cross_join_is_multiplied_and_too_many_rows_are_refused() {
    let sql = "SELECT 1 FROM orders o, lineitem l WHERE o.orderkey = l.orderkey";
    run(&["-c", sql, "--data", "queries/lake", "--rows"]).exits(0).says("CrossJoin [400,000,000 rows]");
    let project = Project::new(&[]);
    (0..51).for_each(|part| project.write(&format!("lineitem/{part}.parquet"), sample("lineitem")));
    let outcome = project.run(&["-c", "SELECT * FROM lineitem", "--data", "lineitem", "--rows"]);
    outcome.exits(2).says("which is the limit").says("Row groups │ 510");
    explain("SELECT * FROM t", &["--rows"]).exits(2).says("there are no rows for t");
}
