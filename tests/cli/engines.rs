//! What each profile must show.

use crate::support::{ENGINES, explain, filtered, joins, json, list, operators, text};

#[test]
fn classic_hive_pushes_nothing_and_keeps_the_kind_in_six_cases() {
    let (on_e, on_d) = ("E.eid = 'HZ001'", "D.dept_id = 'D001'");
    let cases = [
        ("left", "AND", on_e),
        ("left", "WHERE", on_d),
        ("full", "AND", on_e),
        ("full", "AND", on_d),
        ("full", "WHERE", on_e),
        ("full", "WHERE", on_d),
    ];
    for (kind, clause, condition) in cases {
        let sql = format!("SELECT * FROM E {kind} JOIN D ON E.dept_id = D.dept_id {clause} {condition}");
        let query = json(&sql, &["--engine", "hive"]);
        assert_eq!((joins(&query), filtered(&query)), (vec![kind], Vec::new()), "{sql}");
    }
}

#[test]
fn hive_speaks_its_own_terms_and_its_cost_based_optimizer_narrows() {
    let sql = "SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE r.v = 1";
    explain(sql, &["--engine", "hive"])
        .says("not Hive's default")
        .says("after-join predicate")
        .says("null supplying table");
    assert!(list(&json(sql, &["--engine", "hive"])["blocked"]).iter().any(|blocked| blocked["kind"] == "engine"));
    assert_eq!(joins(&json(sql, &["--engine", "hive-cbo"])), ["inner"]);
}

#[test]
fn an_uncorrelated_in_gets_each_engines_own_join() {
    let kinds = ["semi", "mark", "inner", "semi", "semi", "semi", "semi", "semi", "inner", "semi", "semi", "semi"];
    for (engine, kind) in ENGINES.into_iter().zip(kinds) {
        let query = json("SELECT l.v FROM l WHERE l.k IN (SELECT r.k FROM r)", &["--engine", engine, "--verify"]);
        assert_eq!(joins(&query), [kind], "{engine}");
    }
}

#[test]
fn flink_takes_its_five_steps_in_order() {
    let sql = "CREATE TABLE l (k INT, v INT); CREATE TABLE r (k BIGINT);
        SELECT * FROM l WHERE 1 = 1 AND (SELECT count(*) FROM r WHERE r.k = l.k) > 0";
    let query = json(sql, &["--engine", "flink", "--verify"]);
    let names: Vec<&str> = list(&query["steps"]).iter().map(|step| text(&step["engine_rule"])).take(5).collect();
    let expected = [
        "SimplifyFilterConditionRule",
        "FlinkRewriteSubQueryRule",
        "FlinkSubQueryRemoveRule",
        "JoinConditionTypeCoerceRule",
        "JOIN_PUSH_EXPRESSIONS",
    ];
    assert_eq!(names, expected);
}

#[test]
fn flink_makes_no_semi_join_in_a_filter_that_does_not_qualify() {
    let conditions = [
        "l.k IN (SELECT r.k FROM r) AND (l.v = 1 OR EXISTS (SELECT 1 FROM s WHERE s.k = l.k))",
        "EXISTS (SELECT 1 FROM r WHERE r.k = l.k OR r.v = l.v)",
        "l.k > ANY (SELECT r.k FROM r)",
    ];
    for condition in conditions {
        let query = json(format!("SELECT l.v FROM l WHERE {condition}"), &["--engine", "flink", "--verify"]);
        assert!(!joins(&query).is_empty() && !joins(&query).contains(&"semi"), "{condition}");
    }
}

#[test]
fn dynamic_filters_are_on_in_trino_and_by_request_in_presto() {
    let has_one = |flags: &[&str]| {
        let query = json("SELECT * FROM l JOIN r ON l.k = r.k", flags);
        operators(&query).iter().any(|node| node["table"] == "l" && node["dynamic_filters"].is_array())
    };
    assert!(has_one(&["--engine", "trino"]));
    assert!(!has_one(&["--engine", "presto"]));
    assert!(has_one(&["--engine", "presto", "--enable", "dynamic-filter"]));
}

#[test]
fn a_join_says_how_it_can_run() {
    explain("SELECT * FROM l JOIN r ON l.k = r.k", &["--engine", "spark"])
        .says("can hash on l.k = r.k")
        .says("l.k IS NOT NULL")
        .says("spark.sql.parquet.filterPushdown");
    let query = json("SELECT * FROM l JOIN r ON l.k < r.k", &["--engine", "presto"]);
    let ops: Vec<&str> = operators(&query).iter().map(|node| text(&node["op"])).collect();
    assert_eq!((ops, joins(&query)), (vec!["project", "filter", "join", "scan", "scan"], vec!["cross"]));
}

#[test]
fn a_comparison_merges_engines_that_agree_and_explains_the_rest() {
    let sql = "SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE r.v = 1";
    explain(sql, &["--compare", "--width", "200"])
        .exits(0)
        .says("l.k = r.k │ all │ join key")
        .says("default and the other 10")
        .says("Hive never changes the type of a join")
        .says("Never measured against the real engine: hive-cbo and dremio");
    assert_eq!(explain(sql, &["--engine", "hive,spark", "--format", "json"]).queries().len(), 2);
}

#[test]
fn a_difference_is_blamed_on_its_first_cause_at_the_right_join() {
    let sql =
        "SELECT k FROM a WHERE (SELECT max(x) FROM a t WHERE t.k = a.k) > (SELECT max(x) FROM a t WHERE t.k = a.x)";
    explain(sql, &["--engine", "default,presto"])
        .exits(0)
        .says("has this step: makes the left join for subquery 1 inner");
    assert!(!explain(sql, &["--engine", "default,trino"]).exits(0).has("inner-join-to-semi-join"));

    let sql = "WITH c AS (SELECT k, sum(x) s FROM a GROUP BY k)
        SELECT * FROM c LEFT JOIN c d ON c.k = d.k WHERE c.k > 3 AND d.s > 1";
    let postgres = explain(sql, &["--engine", "default,postgres"]).exits(0).says("c is read more than once");
    assert!(!postgres.has("copies only an equality"));
    let duckdb = explain(sql, &["--engine", "duckdb", "--format", "json"]).queries().remove(0);
    let is_copied = |at: usize| duckdb["conditions"][at]["ends_up"].to_string().contains("copied to a");
    assert_eq!([is_copied(1), is_copied(2)], [true, false]);
}

#[test]
fn a_condition_is_not_given_the_cause_that_stops_an_or_of_several() {
    let sql = "WITH c AS (SELECT k, sum(x) s FROM a GROUP BY k)
        SELECT * FROM c, c d WHERE c.k > 3 AND c.s > 1 AND d.k < 1 AND d.s > 2";
    let run =
        explain(sql, &["--engine", "duckdb", "--summary", "--width", "200"]).exits(0).says("stays above the CTE c");
    assert!(!run.has("It reads sum(a.x)"));
}

#[test]
fn postgres_names_its_subplans_and_says_how_far_it_goes() {
    let postgres = |sql: &str| explain(sql, &["--engine", "postgres", "--summary"]).exits(0);
    postgres("SELECT v FROM l WHERE k NOT IN (SELECT r.k FROM r)")
        .says("subquery 1 is a SubPlan")
        .says("never makes NOT IN an anti join");
    postgres("SELECT v FROM l WHERE v > (SELECT max(r.v) FROM r)").says("subquery 1 is an InitPlan");
    postgres("SELECT 1 FROM l JOIN r ON l.k = r.k WHERE l.k > 5").says("copies only an equality with a constant");
    postgres("WITH w AS (SELECT k, v FROM l) SELECT 1 FROM w a JOIN w b ON a.k = b.k WHERE a.v = 1")
        .says("it is read more than once");
}

#[test]
fn a_step_that_depends_on_cost_says_so() {
    explain("SELECT 1 FROM l JOIN r ON l.k = r.k WHERE r.k > 5", &["--engine", "mysql"])
        .says("chooses by cost which table");
}

#[test]
fn one_line_says_when_the_dialects_own_engine_would_do_less() {
    let range = "SELECT 1 FROM l JOIN r ON l.k = r.k WHERE l.k > 5";
    explain(range, &["--dialect", "postgres"])
        .says("PostgreSQL would filter fewer tables by l.k > 5. See --engine postgres.");
    let silent: [(&str, &[&str]); 4] = [
        (range, &[]),
        (range, &["--dialect", "duckdb"]),
        (range, &["--dialect", "postgres", "--engine", "default"]),
        ("SELECT 1 FROM l JOIN r ON l.k = r.k WHERE l.k = 5", &["--dialect", "postgres"]),
    ];
    for (sql, flags) in silent {
        assert!(!explain(sql, flags).exits(0).has("See --engine"), "{sql} with {flags:?}");
    }
}

#[test]
fn a_move_that_the_engine_lacks_is_offered_as_an_edit() {
    let cases = [
        ("postgres", "SELECT 1 FROM l LEFT JOIN r ON l.k = r.k WHERE l.k > 5", " AND r.k > 5", true),
        ("postgres", "SELECT 1 FROM l, r WHERE l.k = r.k AND (r.k = 1 OR r.k > 7)", " AND (l.k = 1 OR l.k > 7)", true),
        ("postgres", "SELECT 1 FROM l WHERE l.k NOT IN (SELECT r.k FROM r)", "NOT EXISTS ", false),
        ("postgres", "WITH w AS (SELECT k FROM l) SELECT 1 FROM w a, w b WHERE a.k = 1", "NOT MATERIALIZED ", true),
        ("hive", "SELECT 1 FROM l LEFT OUTER JOIN r ON l.k = r.k WHERE r.v = 1", "JOIN", true),
    ];
    for (engine, sql, inserted, keeps_rows) in cases {
        let query = json(sql, &["--engine", engine]);
        let fix = list(&query["blocked"]).iter().find_map(|blocked| blocked.get("fix").filter(|fix| fix.is_object()));
        let fix = fix.unwrap_or_else(|| panic!("no fix for {sql}"));
        assert_eq!((text(&fix["edits"][0]["text"]), &fix["keeps_rows"]), (inserted, &keeps_rows.into()), "{sql}");
    }
    let in_mysql =
        json("WITH w AS (SELECT DISTINCT k FROM l) SELECT 1 FROM w a, w b WHERE a.k = 1", &["--engine", "mysql"]);
    assert!(list(&in_mysql["blocked"]).iter().all(|blocked| !blocked["fix"].is_object()));
}
