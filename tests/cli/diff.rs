//! `explain diff`.

use serde_json::Value;

use crate::support::{Project, Run, list, text};

const SCHEMA: &str = "
CREATE TABLE towns (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL UNIQUE);
CREATE TABLE clubs (id INT PRIMARY KEY, town INT NOT NULL REFERENCES towns (id), fee INT CHECK (fee BETWEEN 10 AND 90),
    founded DATE, kind VARCHAR(9));
CREATE TABLE members (id INT PRIMARY KEY, club INT REFERENCES clubs (id), mentor INT REFERENCES members (id), age INT);";

fn diff(first: &str, second: &str, flags: &[&str]) -> Run {
    let project = Project::new(&[("a.sql", first), ("b.sql", second), ("schema.sql", SCHEMA)]);
    project.run(&[&["diff", "a.sql", "b.sql", "--time-limit", "600"], flags].concat())
}

fn comparisons(run: &Run) -> Vec<Value> {
    let whole: Value = serde_json::from_str(&run.out).unwrap_or_else(|error| panic!("{error}: {}", run.err));
    list(&whole["comparisons"]).to_vec()
}

fn with_schema(first: &str, second: &str) -> Value {
    comparisons(&diff(first, second, &["--schema", "schema.sql", "--format", "json"])).remove(0)
}

/// The rows must keep every constraint, and show the difference on a database of our own making.
#[track_caller]
fn assert_refuted(first: &str, second: &str) -> usize {
    let found = with_schema(first, second);
    assert_eq!(found["verdict"], "differs", "{second}: {found}");
    let database = rusqlite::Connection::open_in_memory().expect("it opens");
    let inserts = text(&found["counterexample"]["inserts"]);
    database.execute_batch(&format!("PRAGMA foreign_keys = ON; {SCHEMA} {inserts}")).expect(inserts);
    let result = |sql: &str| {
        let mut statement = database.prepare(sql).expect(sql);
        let width = statement.column_count();
        let row = |row: &rusqlite::Row| Ok(format!("{:?}", (0..width).map(|at| row.get_ref(at)).collect::<Vec<_>>()));
        let mut rows: Vec<String> = statement.query_map([], row).expect(sql).flatten().collect();
        rows.sort();
        rows
    };
    assert_ne!(result(first), result(second), "{inserts}");
    database.total_changes() as usize
}

#[test]
fn a_boundary_behind_joins_and_filters_is_found_with_the_fewest_rows() {
    let query = "SELECT m.id FROM members m JOIN clubs c ON c.id = m.club JOIN towns t ON t.id = c.town
        WHERE t.name = 'Ulm' AND c.kind LIKE 'ro%ing' AND c.founded > '1999-04-02' AND m.age * 3 + c.fee >= 251";
    assert_eq!(assert_refuted(query, &query.replace(">= 251", "> 251")), 3);
    assert_eq!(assert_refuted(query, &query.replace("founded >", "founded >=")), 3);
}

#[test]
fn counts_ranks_and_limits_get_as_many_rows_as_they_need() {
    let counted = "SELECT club FROM members GROUP BY club HAVING count(*) > 11";
    assert_refuted(counted, &counted.replace('>', ">="));
    let ranked = "SELECT id FROM (SELECT id, rank() OVER (ORDER BY age) AS r FROM members WHERE age > 0) d WHERE r < 8";
    assert_eq!(assert_refuted(ranked, &ranked.replace("r < 8", "r <= 8")), 8);
    let limited = "SELECT id FROM members ORDER BY id LIMIT 20";
    assert_eq!(assert_refuted(limited, &limited.replace("20", "21")), 21);
}

#[test]
fn scalar_subqueries_that_look_up_one_row_share_it() {
    let fee = "(SELECT fee FROM clubs WHERE kind = 'chess')";
    let query = format!("SELECT id FROM members WHERE age >= {fee} AND age - 9 < {fee} AND club > {fee}");
    assert_refuted(&query, &query.replace(">=", ">"));
}

#[test]
fn recursion_is_followed_for_several_generations() {
    let below = |limit: &str| {
        format!(
            "WITH RECURSIVE line AS (SELECT id, 0 AS depth FROM members WHERE age = 70 UNION ALL
                SELECT m.id, l.depth + 1 FROM members m JOIN line l ON m.mentor = l.id) SELECT id FROM line {limit}"
        )
    };
    assert_eq!(assert_refuted(&below(""), &below("WHERE depth < 3")), 4);
}

#[test]
fn rows_keep_foreign_keys_and_checks() {
    assert_refuted("SELECT m.id FROM members m JOIN members o ON o.id = m.mentor", "SELECT id FROM members");
    assert_refuted("SELECT id FROM clubs WHERE fee < 11", "SELECT id FROM clubs WHERE fee < 10");
    for (first, second) in [
        ("SELECT c.id FROM clubs c JOIN towns t ON t.id = c.town", "SELECT id FROM clubs"),
        ("SELECT id FROM clubs WHERE fee > 0", "SELECT id FROM clubs WHERE fee IS NOT NULL"),
        ("SELECT DISTINCT name FROM towns", "SELECT name FROM towns"),
    ] {
        assert_eq!(with_schema(first, second)["verdict"], "same", "{first}");
        diff(first, second, &[]).exits(1);
    }
}

#[test]
fn same_gives_its_evidence_and_says_when_there_is_one_plan() {
    let joined = "SELECT c.id FROM clubs c JOIN towns t ON t.id = c.town WHERE t.name = 'Ulm'";
    diff(joined, "SELECT x.id FROM towns y, clubs x WHERE 'Ulm' = y.name AND x.town = y.id", &[])
        .exits(0)
        .says("small databases, of which")
        .says("evidence, not proof")
        .says("Both reach one final plan")
        .says("tried as INTEGER, but towns.name as VARCHAR");
    let ours = "SELECT a.x FROM t a JOIN t b ON a.k < b.k";
    assert!(!diff(ours, &ours.replace("a.x", "b.x"), &[]).exits(1).has("one final plan"));
}

#[test]
fn plans_are_compared_whatever_the_verdict() {
    let first = "SELECT c.id FROM clubs c LEFT JOIN members m ON m.club = c.id AND m.age > 17";
    diff(first, &first.replace("AND", "WHERE c.fee = 20 AND"), &[])
        .exits(1)
        .says("In b.sql, the scan of clubs c gains the filter c.fee = 20")
        .says("The join of clubs and members is left in a.sql, and inner in b.sql");
}

#[test]
fn repeats_are_counted() {
    let second = "SELECT c.id FROM clubs c JOIN members m ON m.club = c.id";
    diff("SELECT id FROM clubs WHERE id IN (SELECT club FROM members)", second, &[])
        .exits(1)
        .says("2 copies against 1");
}

#[test]
fn order_counts_only_where_both_fix_it() {
    let by = |keys: &str| format!("SELECT a, b FROM t {keys}");
    diff(&by("ORDER BY a"), &by("ORDER BY a DESC"), &[]).exits(1).says("orders its rows differently");
    diff(&by("ORDER BY a"), &by("ORDER BY b"), &[]).exits(1);
    diff(&by("ORDER BY a"), &by(""), &[]).exits(0);
    diff(&by("ORDER BY a"), &by("ORDER BY a, b DESC"), &[]).exits(0);
    diff(&by("ORDER BY a LIMIT 1"), &by("ORDER BY a, b DESC LIMIT 1"), &[]).exits(0);
}

#[test]
fn every_key_of_an_order_counts_even_if_it_is_computed_or_not_selected() {
    let by = |keys: &str| format!("SELECT kind FROM clubs ORDER BY {keys}");
    for (first, second) in [("fee DESC, kind", "fee DESC, kind DESC"), ("fee + id", "fee - id"), ("fee", "-fee")] {
        diff(&by(first), &by(second), &["--schema", "schema.sql"]).exits(1).says("orders its rows differently");
    }
    diff(&by("fee + 1"), &by("fee"), &["--schema", "schema.sql"]).exits(0);
    let inside = |keys: &str| format!("SELECT kind FROM ({}) c", by(keys));
    diff(&inside("fee"), &inside("fee DESC"), &["--schema", "schema.sql"]).exits(0);
}

#[test]
fn rank_keeps_more_of_the_rows_that_tie_than_row_number() {
    let first_by = |function: &str, order: &str| {
        format!(
            "SELECT id FROM (SELECT id, {function}() OVER (PARTITION BY club ORDER BY {order}) AS n FROM members) m WHERE n = 1"
        )
    };
    assert_refuted(&first_by("rank", "age"), &first_by("row_number", "age"));
    assert_eq!(with_schema(&first_by("row_number", "age"), &first_by("row_number", "age, id DESC"))["verdict"], "same");
}

#[test]
fn same_says_which_rows_it_left_out() {
    let [guarded, bare] = ["SELECT a / nullif(b, 0) FROM t", "SELECT a / b FROM t"];
    diff(guarded, bare, &[]).exits(0).says("only b.sql raised an error were left out: division by zero");
    diff(bare, guarded, &[]).exits(0).says("only a.sql raised an error");
    diff("SELECT a FROM t ORDER BY a LIMIT 3", "SELECT a FROM t LIMIT 3", &[]).says("where rows tie");
    assert!(!diff(bare, bare, &[]).exits(0).has("left out"));
}

#[test]
fn rounding_and_cutting_get_values_that_they_change() {
    let selected = [
        ("floor(v)", "round(v)"),
        ("round(sum(v))", "sum(round(v))"),
        ("substring(v, 1, 3)", "substring(v, 1, 4)"),
        ("left(v, 5)", "v"),
        ("replace(v, ' ', '')", "trim(v)"),
        ("v LIKE '%a%b%'", "v LIKE '%a%' AND v LIKE '%b%'"),
        ("lower(v) = 'kimi'", "v IN ('kimi', 'Kimi', 'KIMI')"),
    ];
    for (first, second) in selected {
        diff(&format!("SELECT {first} FROM t"), &format!("SELECT {second} FROM t"), &[]).exits(1);
    }
    diff("CREATE TABLE t (v VARCHAR(5)); SELECT left(v, 5) FROM t", "SELECT v FROM t", &[]).exits(0);
}

#[test]
fn two_spellings_of_midnight_are_one_time() {
    diff("SELECT a FROM t WHERE at >= '2024-03-05'", "SELECT a FROM t WHERE at >= '2024-03-05 00:00:00'", &[]).exits(0);
}

#[test]
fn mistakes_that_need_particular_values_are_found() {
    let filters = [
        ("at BETWEEN '2024-01-01' AND '2024-01-31'", "at >= '2024-01-01' AND at < '2024-02-01'"),
        ("trim(name) = 'kim'", "name = 'kim'"),
        ("upper(name) = 'KIM'", "name = 'KIM'"),
        ("substr(name, 2, 1) = 'i'", "name LIKE '_i'"),
        ("day > current_date - 30", "day >= current_date - 30"),
        ("price > 99", "price >= 100"),
        ("abs(price - 50) <= 10", "price - 50 <= 10"),
    ];
    let table = "CREATE TABLE t (name VARCHAR(9), at TIMESTAMP, day DATE, price DECIMAL(6, 2));";
    for (first, second) in filters {
        diff(&format!("{table} SELECT 1 FROM t WHERE {first}"), &format!("SELECT 1 FROM t WHERE {second}"), &[])
            .exits(1);
    }
    let dearest = "SELECT a FROM t WHERE b IS NOT NULL ORDER BY b DESC LIMIT 1";
    diff(dearest, "SELECT a FROM t WHERE b = (SELECT max(b) FROM t)", &[]).exits(1);
}

#[test]
fn what_cannot_be_compared_says_why() {
    let cases = [
        ("SELECT * FROM t", "SELECT a, b FROM t", "give --schema"),
        ("SELECT a FROM t WHERE a < random()", "SELECT a FROM t", "volatile"),
        ("SELECT blend(a, b) FROM t", "SELECT blend(b, a) FROM t", "stand-ins for blend()"),
        ("SELECT a / 2 FROM t", "SELECT a * 0.5 FROM t", "give --dialect"),
    ];
    for (first, second, reason) in cases {
        diff(first, second, &[]).exits(3).says("Unchecked").says(reason);
    }
    diff("SELECT a / 2 FROM t", "SELECT a * 0.5 FROM t", &["--dialect", "postgres"]).exits(1);
    diff("SELECT a / 2 FROM t", "SELECT a * 0.5 FROM t", &["--dialect", "duckdb"]).exits(0);
    diff("SELECT a FROM t WHERE a > :n", "SELECT a FROM t WHERE a >= :n", &[]).exits(1).says("with :n as 1");
}

#[test]
fn a_folder_is_graded_and_grouped_despite_a_bad_file() {
    let project = Project::new(&[
        ("class/key.sql", &format!("{SCHEMA} SELECT id FROM members WHERE age >= 18")),
        ("class/1.sql", "SELECT m.id FROM members m WHERE NOT m.age < 18"),
        ("class/2.sql", "SELECT id FROM members WHERE age > 18"),
        ("class/3.sql", "SELECT id FROM members WHERE"),
        ("class/4.sql", "SELECT id FROM members WHERE age - 1 >= 18"),
        ("class/5.sql", "SELECT id FROM members"),
        ("class/6.sql", "SELECT years FROM members"),
        ("class/7.sql", "-- to do"),
    ]);
    let args = ["diff", "class/key.sql", "class", "--time-limit", "600"];
    let all = comparisons(&project.run(&[&args[..], &["--format", "json"]].concat()).exits(2));
    let summary: Vec<(&str, Option<u64>)> =
        all.iter().map(|one| (text(&one["verdict"]), one["group"].as_u64())).collect();
    let unread = ("unchecked", None);
    assert_eq!(
        summary,
        [("same", None), ("differs", Some(1)), unread, ("differs", Some(1)), ("differs", Some(2)), unread, unread]
    );
    project.run(&args).says("1 the same, 3 different, 3 not read").says("Group 1: class/2.sql and class/4.sql");
}

#[test]
fn verifying_two_files_does_not_pass_for_a_comparison() {
    let project = Project::new(&[("a.sql", "SELECT a FROM t WHERE a > 1"), ("b.sql", "SELECT a FROM t WHERE a > 2")]);
    project.run(&["a.sql", "b.sql", "--verify"]).exits(0).says("`explain diff` compares the two");
}

#[test]
fn bad_input_is_refused() {
    diff("SELECT FROM", "SELECT 1", &[]).exits(2).says("a.sql");
    diff("SELECT 1", "SELECT 1", &["-o", "b.sql"]).exits(2).says("is an input");
    Project::new(&[("a.sql", "SELECT 1")]).run(&["diff", "a.sql", "gone.sql"]).exits(2).says("gone.sql");
}
