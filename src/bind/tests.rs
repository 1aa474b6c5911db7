use crate::catalog::Catalog;
use crate::dialect::Dialect::{self, *};
use crate::plan::Plan;
use crate::source::{self, ReadOptions, Role, Statement};

use super::{Binding, Result};

/// Binds the last query of a script, after its definitions.
fn try_bind(dialect: Dialect, script: &str) -> Result<Binding> {
    let options = ReadOptions { dialect: Some(dialect), ..ReadOptions::default() };
    let mut catalog = Catalog::default();
    let mut last = None;
    for statement in source::read("test.sql", script, Role::Queries, &options).statements {
        match statement {
            Statement::Definition(tokens) => drop(catalog.apply(&tokens, dialect)),
            Statement::Query { query, .. } => last = Some(query),
            Statement::Invalid(problem) => return Err(problem),
            _ => {}
        }
    }
    super::bind(&last.expect("the script has a query"), &catalog)
}

fn bind(dialect: Dialect, script: &str) -> Binding {
    try_bind(dialect, script).unwrap_or_else(|problem| panic!("{script}: {}", problem.message))
}

fn condition_spans(script: &str) -> Vec<String> {
    bind(Dialect::Postgres, script).query.conditions.iter().map(|written| written.span.text().to_owned()).collect()
}

#[test]
fn a_condition_runs_from_its_first_token_to_its_last() {
    for condition in [
        "x > now() - INTERVAL '5' SECOND",
        "x = 'é' COLLATE \"C\"",
        "x > y::timestamp with time zone",
        "x::numeric(10, 2)[] IS NOT NULL",
        "NOT NOT x",
        "(x) IS NULL",
        "(x + 1) * (y - 1) > (2)",
        "-x < DATE '2024-01-01' AT TIME ZONE 'UTC'",
        "x BETWEEN 1 AND 2",
        "CASE WHEN x AND y THEN 1 END = 1",
        "s.f(x) = t.tags[1]",
        "NOT EXISTS (SELECT FROM_DATE FROM u LIMIT 1)",
        "x = ANY (ARRAY[]::int[])",
    ] {
        assert_eq!(condition_spans(&format!("SELECT 1 FROM t WHERE {condition} ORDER BY 1")), [condition]);
        let among_others = format!("SELECT 1 FROM t WHERE a AND ({condition} AND b) AND ({condition})");
        assert_eq!(condition_spans(&among_others), ["a", condition, "b", &format!("({condition})")]);
    }
}

#[test]
fn the_parts_of_a_condition_have_places() {
    let script = "SELECT 1 FROM t WHERE a = 1 OR b = 2 OR extract(year FROM t.d + 1) = (2024)";
    let binding = bind(Dialect::Postgres, script);
    let written = &binding.query.conditions[0];
    let mut places = Vec::new();
    written.expr.args()[2].visit(&mut |part| places.push(written.span_of(part).map(|span| span.text())));
    let expected = ["extract(year FROM t.d + 1) = (2024)", "extract(year FROM t.d + 1)", "t.d + 1", "t.d", "1", "2024"];
    assert_eq!(places, expected.map(Some));
}

/// The first plan, one operator to a line, parents first.
fn plan(dialect: Dialect, script: &str) -> Vec<String> {
    bind(dialect, script).query.plan.nodes().map(Plan::label).collect()
}

fn conditions(dialect: Dialect, script: &str) -> Vec<String> {
    bind(dialect, script).query.conditions.iter().map(|written| written.expr.text().to_owned()).collect()
}

fn assumes(dialect: Dialect, script: &str, words: &str) -> bool {
    bind(dialect, script).assumptions.iter().any(|assumption| assumption.contains(words))
}

fn error(dialect: Dialect, script: &str) -> String {
    try_bind(dialect, script).err().unwrap_or_else(|| panic!("{script} binds")).message
}

const TRIP: &str = "CREATE TABLE trip (car INT, km INT, fee INT);";

#[test]
fn having_reads_a_grouped_column_then_the_alias() {
    let having = |dialect, query: &str| conditions(dialect, &format!("{TRIP} {query}")).remove(0);
    for dialect in [Postgres, DuckDb, MySql, Sqlite, Spark] {
        assert_eq!(having(dialect, "SELECT sum(fee) AS km FROM trip GROUP BY km HAVING km > 1"), "trip.km > 1");
    }
    let ungrouped = "SELECT sum(fee) AS km FROM trip GROUP BY car HAVING km > 1";
    assert_eq!(having(DuckDb, ungrouped), "sum(trip.fee) > 1");
    assert_eq!(having(Sqlite, ungrouped), "trip.km > 1");
    assert_eq!(having(MySql, "SELECT -km AS km FROM trip HAVING km > 1"), "-trip.km > 1");
}

#[test]
fn group_by_and_order_by_follow_the_dialect() {
    let grouped = format!("{TRIP} SELECT km / 10 AS km FROM trip GROUP BY km");
    assert_eq!(plan(Postgres, &grouped)[1], "Aggregate by trip.km");
    assert_eq!(plan(BigQuery, &grouped)[1], "Aggregate by trip.km / 10");
    let sorted = format!("{TRIP} SELECT -km AS km FROM trip ORDER BY km + 1");
    assert_eq!(plan(Postgres, &sorted)[1], "Sort trip.km + 1");
    assert_eq!(plan(Trino, &sorted)[1], "Sort -trip.km + 1");
    assert_eq!(plan(Postgres, &format!("{TRIP} SELECT -km AS km FROM trip ORDER BY (km)"))[0], "Sort km");
}

#[test]
fn with_no_schema_an_alias_is_tried_where_the_dialect_has_one_and_the_guess_is_stated() {
    let query = "SELECT km * 2 AS far FROM trip WHERE far > 9";
    assert_eq!(conditions(Snowflake, query), ["trip.km * 2 > 9"]);
    assert!(assumes(Snowflake, query, "far means the select list's alias"));
    assert_eq!(conditions(Postgres, query), ["trip.far > 9"]);
    assert!(!assumes(Postgres, query, "far"));
    assert!(assumes(Postgres, &format!("{TRIP} {query}"), "which PostgreSQL does not allow"));
    assert_eq!(conditions(DuckDb, "SELECT sum(km) AS fee FROM trip WHERE fee > 9"), ["trip.fee > 9"]);
    assert_eq!(conditions(DuckDb, "SELECT abs(km) AS km FROM trip, car WHERE km > 9"), ["km > 9"]);
}

#[test]
fn a_bare_name_in_a_subquery_is_its_own_tables() {
    let query = "SELECT 1 FROM drivers WHERE id IN (SELECT driver_id FROM trips)";
    assert!(plan(Postgres, query).contains(&"Project trips.driver_id".to_owned()));
    assert!(assumes(Postgres, query, "driver_id belongs to trips, not to an enclosing query"));
    let conventional = "SELECT d_name FROM driver WHERE EXISTS (SELECT 1 FROM trip WHERE t_driver = d_number)";
    assert_eq!(conditions(Postgres, conventional)[0], "trip.t_driver = driver.d_number");
    assert!(assumes(Postgres, conventional, "going by the prefix"));
}

#[test]
fn quotes_keep_case_only_where_the_dialect_does() {
    let count =
        |dialect| bind(dialect, r#"SELECT t."Km", t.km, t."KM", t."km" FROM t"#).query.plan.input().outputs().len();
    // The rest of the table counts as one more.
    assert_eq!([count(Postgres), count(Snowflake), count(DuckDb)], [4, 4, 2]);
    let pair = r#"SELECT * FROM (SELECT 1 AS "K", 2 AS "k") d WHERE k = 0"#;
    assert_eq!(conditions(Postgres, pair), ["d.k = 0"]);
    assert_eq!(conditions(Snowflake, pair), ["d.K = 0"]);
}

#[test]
fn one_name_in_two_schemas_is_two_tables() {
    assert_eq!(
        conditions(Postgres, "SELECT 1 FROM hot.log JOIN cold.log ON hot.log.k = cold.log.k"),
        ["log.k = cold_log.k"]
    );
    let ambiguous = "SELECT hot.log.k, cold.log.k, log.k FROM hot.log, cold.log";
    assert_eq!(error(Postgres, ambiguous), "two tables are named `log`");
}

#[test]
fn a_whole_row_is_made_below_the_join_that_pads_it() {
    let query = format!("{TRIP} SELECT count(b) FROM trip a LEFT JOIN trip b ON a.car = b.km");
    assert!(plan(Postgres, &query)[4].ends_with("ROW(b.car, b.km, b.fee) AS b"));
    assert_eq!(plan(DuckDb, &query)[1], "Aggregate count(ROW(b.car, b.km, b.fee))");
    assert_eq!(plan(Spark, &format!("{TRIP} SELECT hash(t.*) FROM trip t"))[0], "Project hash(t.car, t.km, t.fee)");
    assert_eq!(
        conditions(Postgres, "SELECT 1 FROM t WHERE (a, b) IS NOT NULL"),
        ["t.a IS NOT NULL AND t.b IS NOT NULL"]
    );
}

#[test]
fn a_pattern_of_columns_repeats_its_expression() {
    let query = format!("{TRIP} SELECT 1 FROM trip WHERE COLUMNS('^(km|fee)$') > 0");
    assert_eq!(conditions(DuckDb, &query), ["trip.km > 0 AND trip.fee > 0"]);
    assert!(assumes(DuckDb, "SELECT COLUMNS('k') FROM t", "is not expanded"));
}

#[test]
fn a_pseudo_column_can_be_read_but_is_not_in_star() {
    let binding = bind(BigQuery, &format!("{TRIP} SELECT * FROM trip WHERE _PARTITIONDATE > '2024-01-01'"));
    assert_eq!(binding.query.columns.len(), 3);
    assert_eq!(binding.query.conditions[0].expr.text(), "trip._PARTITIONDATE > '2024-01-01'");
    assert_eq!(error(Postgres, &format!("{TRIP} SELECT _PARTITIONDATE FROM trip")), "unknown column `_PARTITIONDATE`");
}

#[test]
fn operators_bind_as_in_the_dialect() {
    let read = |dialect, text: &str| {
        conditions(dialect, &format!("SELECT 1 FROM t WHERE {text}")).join("; ").replace("t.", "")
    };
    assert_eq!(read(MySql, "a = 1 || b = 2 && c"), "a = 1 OR (b = 2 AND c)");
    assert_eq!(read(MySql, "a AND b XOR c"), "(a AND b) XOR c");
    assert_eq!(read(MySql, "!a = b"), "(NOT a) = b");
    assert_eq!(read(MySql, "a = 3--1"), "a = 3 - -1");
    assert_eq!(read(Postgres, "a + b || c"), "(a + b) || c");
    assert_eq!(read(Sqlite, "a + b || c"), "a + (b || c)");
    assert_eq!(read(Sqlite, "a = b < c"), "a = (b < c)");
    assert_eq!(read(Postgres, "a BETWEEN SYMMETRIC 9 AND b"), "a BETWEEN 9 AND b OR a BETWEEN b AND 9");
}

#[test]
fn a_backslash_means_what_it_does_in_the_dialect() {
    let value = |dialect| conditions(dialect, r"SELECT 1 FROM t WHERE 'a\\b\u0041\_'").remove(0);
    assert_eq!(value(Postgres), r"'a\\b\u0041\_'");
    assert_eq!(value(MySql), r"'a\bu0041\_'");
    assert_eq!(value(Spark), r"'a\bA\_'");
    assert_eq!(value(Snowflake), r"'a\bA_'");
}

#[test]
fn an_arrow_is_a_lambda_or_reads_json() {
    let columns = |dialect, text: &str| {
        let binding = bind(dialect, &format!("SELECT 1 FROM t WHERE {text}"));
        binding.query.conditions[0].expr.columns().iter().map(|column| column.name.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(columns(Trino, "all_match(tags, v -> 1 = 1)"), ["tags"]);
    assert_eq!(columns(Spark, "NOT exists(tags, v -> v > k)"), ["tags", "k"]);
    assert_eq!(columns(DuckDb, "f(tags, v -> 'x' || v)"), ["tags"]);
    assert_eq!(columns(DuckDb, "coalesce(tags, doc -> 'x')"), ["tags", "doc"]);
    assert_eq!(columns(Generic, "coalesce(doc:\"x\"::int, doc:y) = 1"), ["doc"]);
    assert_eq!(columns(MySql, "MATCH (title) AGAINST ('x')"), ["title"]);
    assert_eq!(columns(DuckDb, "tags[low:high] = []"), ["tags", "low", "high"]);
}

#[test]
fn sqlite_groups_commas_and_set_operators_from_the_left() {
    let top = |dialect, query| plan(dialect, query).into_iter().find(|label| !label.starts_with("Project")).unwrap();
    let joins = "SELECT 1 FROM a, b FULL JOIN c ON b.k = c.k";
    assert_eq!([top(Sqlite, joins), top(Postgres, joins)], ["FullJoin b.k = c.k", "CrossJoin"]);
    let sets = "SELECT 1 EXCEPT SELECT 2 INTERSECT SELECT 3";
    assert_eq!([top(Sqlite, sets), top(Postgres, sets)], ["Intersect", "Except"]);
}

#[test]
fn update_and_delete_are_planned_as_the_rows_that_they_touch() {
    let scans = |dialect, statement| {
        plan(dialect, statement).into_iter().filter(|label| label.starts_with("Scan")).collect::<Vec<_>>()
    };
    assert_eq!(scans(Postgres, "UPDATE ONLY t SET a = b IS DISTINCT FROM c WHERE d"), ["Scan t"]);
    assert_eq!(scans(Postgres, "UPDATE t SET a = 1 FROM t AS old WHERE old.k = t.k"), ["Scan t", "Scan t old"]);
    assert_eq!(
        scans(Postgres, "WITH w AS (SELECT k FROM u) DELETE FROM t USING w WHERE w.k = t.k"),
        ["Scan t", "Scan u"]
    );
    assert_eq!(scans(TSql, "UPDATE TOP (5) x SET a = 1 OUTPUT inserted.a FROM dbo.t x WHERE x.k = 1"), ["Scan t x"]);
    assert_eq!(scans(MySql, "DELETE x FROM t x JOIN u USING (k) WHERE u.v = 1"), ["Scan t x", "Scan u"]);
    assert_eq!(scans(MySql, "UPDATE IGNORE t JOIN u ON t.k = u.k SET t.a = u.a"), ["Scan t", "Scan u"]);
    assert_eq!(scans(BigQuery, "DELETE d.t WHERE k = 1"), ["Scan t"]);
}

#[test]
fn warehouse_names_reach_into_structs_and_arrays() {
    assert_eq!(plan(BigQuery, "SELECT parts[0]._rev FROM t")[0], "Project t.parts[0]._rev AS _rev");
    assert_eq!(plan(BigQuery, "SELECT tag FROM t, UNNEST(t.tag) AS tag")[0], "Project tag.tag");
    assert_eq!(plan(BigQuery, "SELECT device.os.name FROM t GROUP BY device.os")[1], "Aggregate by t.device.os");
    assert_eq!(plan(BigQuery, "SELECT device.os FROM t GROUP BY os")[1], "Aggregate by t.device.os");
    assert!(assumes(BigQuery, "SELECT sku FROM (SELECT * FROM UNNEST([1]) AS line)", "are structs"));
    assert!(assumes(BigQuery, "SELECT sku FROM t, UNNEST(t.lines) AS line", "not to the elements"));
}

#[test]
fn unnest_and_asof_are_operators() {
    let numbered = plan(BigQuery, "SELECT 1 FROM t, UNNEST(t.tags) AS tag WITH OFFSET AS place");
    assert_eq!(numbered[3], "Unnest unnest(t.tags) tag, numbered from 0 as place");
    assert_eq!(plan(Hive, "SELECT 1 FROM t LATERAL VIEW OUTER explode(m) e AS k, v")[3], "Unnest explode(t.m) e(k, v)");
    assert_eq!(plan(DuckDb, "SELECT 1 FROM a ASOF JOIN b USING (k, ts)")[1], "AsOfJoin a.ts >= b.ts AND a.k = b.k");
    let snowflake = "SELECT 1 FROM a ASOF JOIN b MATCH_CONDITION (a.ts < b.ts) ON a.k = b.k";
    assert_eq!(plan(Snowflake, snowflake)[1], "AsOfLeftJoin a.ts < b.ts AND a.k = b.k");
}

#[test]
fn repeated_operands_do_not_multiply() {
    let checks = std::thread::Builder::new().stack_size(256 << 20).spawn(check_growth);
    checks.unwrap().join().unwrap();
}

fn check_growth() {
    let size = |script: String| {
        let mut size = 0;
        for node in bind(DuckDb, &script).query.plan.nodes() {
            node.operator().for_each_expr(|expr| size += expr.size());
        }
        size
    };
    let aliases: String = (0..50).map(|at| format!(", if(a{at} > 0, a{at}, -a{at}) AS a{}", at + 1)).collect();
    assert!(size(format!("SELECT k AS a0 {aliases} FROM t")) < 20_000);
    let cases = format!("SELECT {} k {} FROM t", "CASE ".repeat(50), "WHEN 1 THEN 2 WHEN 2 THEN 1 END ".repeat(50));
    assert!(size(cases) < 1_000);
    let wrap = |inner: String, at: usize| {
        format!("WITH RECURSIVE r{at} AS (SELECT n FROM ({inner}) d UNION SELECT n FROM r{at}) SELECT n FROM r{at}")
    };
    assert!(size((0..30).fold("SELECT 1 AS n".to_owned(), wrap)) < 1_000);
}

#[test]
fn no_vendors_form_hides_a_column_or_invents_one() {
    let read = |dialect, query: &str| conditions(dialect, query).join("; ");
    assert_eq!(read(MySql, "SELECT 1 FROM t WHERE BINARY a = 'x' AND b"), "CAST(t.a AS BINARY) = 'x'; t.b");
    assert_eq!(read(TSql, "SELECT 1 FROM t WHERE t.doc.exist('/a') = 1"), "exist(t.doc, '/a') = 1");
    assert_eq!(read(DuckDb, "SELECT 1 FROM t WHERE a.lower() = 'x'"), "lower(t.a) = 'x'");
    assert_eq!(read(DuckDb, "SELECT more: a + 1, {k: b} FROM t WHERE more > 2"), "t.a + 1 > 2");
    assert_eq!(read(Snowflake, &format!("{TRIP} SELECT 1 FROM trip WHERE $2 > 2")), "trip.km > 2");
    assert_eq!(read(Spark, r"SELECT 1 FROM t WHERE a = r'\d'"), r"t.a = '\d'");
    assert_eq!(read(Sqlite, "SELECT 1 FROM t, json_each(t.doc) j WHERE key = a"), "j.key = t.a");
    assert_eq!(
        read(Trino, "SELECT 1 FROM t WHERE CAST(a AS MAP(INT, ARRAY(INT))) = b"),
        "CAST(t.a AS MAP(INT, ARRAY(INT))) = t.b"
    );
    assert_eq!(read(MySql, "SELECT 1 FROM t LEFT JOIN (u, v) ON u.k = v.k"), "u.k = v.k");
    let weekly = bind(BigQuery, "SELECT 1 FROM t WHERE DATE_TRUNC(d, WEEK(MONDAY)) = e");
    assert_eq!(weekly.query.conditions[0].expr.columns().len(), 2);
    assert_eq!(plan(BigQuery, "SELECT x FROM t x WHERE a = 1")[0], "Project ROW(x.*) AS x");
}

#[test]
fn a_column_named_like_a_unit_of_time_is_still_read() {
    let read = |dialect, call: &str| {
        let binding = bind(dialect, &format!("SELECT 1 FROM t WHERE {call} IS NULL"));
        let names: Vec<_> = binding.query.conditions[0].expr.columns().iter().map(|one| one.name.to_string()).collect();
        names.join(" ")
    };
    assert_eq!(read(Postgres, "date_trunc('month', day)"), "day");
    assert_eq!(read(Snowflake, "date_trunc(month, day)"), "day");
    assert_eq!(read(BigQuery, "DATE_TRUNC(day, MONTH)"), "day");
    assert_eq!(read(BigQuery, "DATE_DIFF(d, month, DAY)"), "d month");
    assert_eq!(read(TSql, "DATEADD(d, n, day)"), "n day");
    assert_eq!(read(Hive, "datediff(ds, day)"), "ds day");
    assert_eq!(read(Trino, "date_add('day', n, d)"), "n d");
    assert_eq!(read(Snowflake, "date_part(epoch_second, ts)"), "ts");
}

#[test]
fn snowflake_takes_names_that_others_refuse() {
    let alias_in_on = format!("{TRIP} SELECT a.km + 1 AS next FROM trip a JOIN trip b ON next = b.km");
    assert_eq!(conditions(Snowflake, &alias_in_on), ["a.km + 1 = b.km"]);
    assert_eq!(error(Postgres, &alias_in_on), "unknown column `next`");
    let on_both_sides = format!("{TRIP} SELECT km FROM trip a JOIN trip b USING (car)");
    assert!(assumes(Snowflake, &on_both_sides, "is taken as a.km"));
    assert!(error(Postgres, &on_both_sides).contains("is ambiguous"));
}

#[test]
fn a_sort_by_an_operator_has_that_operators_direction() {
    assert_eq!(plan(Postgres, "SELECT a, b FROM t ORDER BY a USING >, b USING <")[0], "Sort t.a DESC, t.b");
    assert!(error(Postgres, "SELECT a FROM t ORDER BY a USING >=").contains("is not supported"));
    assert_eq!(plan(DuckDb, "SELECT a.sum() FROM t")[1], "Aggregate sum(t.a)");
}
