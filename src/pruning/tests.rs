use crate::dialect::Dialect::{self, *};
use crate::planner::Workspace;
use crate::report::{Report, Request};
use crate::storage::Data;

/// What is said of each column that prunes, and then "wrapped" if that is warned of.
fn said(dialect: Dialect, layout: &str, condition: &str) -> String {
    let mut workspace = Workspace::default();
    workspace.options.dialect = Some(dialect);
    let script = format!("CREATE TABLE t (k int, s text, ts timestamp) {layout}; SELECT k FROM t WHERE {condition}");
    let job = workspace.jobs("test", &script).pop().expect("there is a query");
    let report = job.and_then(|job| Report::new(&job, &Request::default(), &Data::default())).expect("it binds");
    let keys = report.pruning.iter().flat_map(|(_, keys)| keys).map(|key| format!("{} {key}", key.column));
    keys.chain(report.warnings.iter().map(|_| "wrapped".into())).collect::<Vec<_>>().join("; ")
}

#[test]
#[rustfmt::skip]
fn pruning_follows_the_declaration_and_the_engine() {
    let by_day = "PARTITION BY DATE(ts)";
    let mut wrong = Vec::new();
    for (dialect, layout, condition, expected) in [
        (Postgres, "PARTITION BY RANGE (ts)", "k = 1", "ts not bounded"),
        (Postgres, "PARTITION BY RANGE (ts)", "ts >= '2024-01-01'", "ts bounded from below"),
        (Postgres, "PARTITION BY RANGE (ts)", "ts::date = '2024-01-01'", "ts filtered, but not bounded; wrapped"),
        (Postgres, "PARTITION BY HASH (k)", "k > 1", "k filtered, but not bounded"),
        (Postgres, "PARTITION BY HASH (k)", "k IN (1, 2)", "k bounded to a set of values"),
        (Postgres, "; CREATE INDEX ON t (lower((s)::text))", "lower(s) = 'x'", "s bounded through lower(t.s)"),
        (Postgres, "; CREATE INDEX ON t (lower(s))", "s = 'x'", "s filtered, but not bounded"),
        (Postgres, "; CREATE INDEX ON t (date(ts))", "ts::date = '2024-01-01'", "ts bounded through CAST(t.ts AS DATE)"),
        // No index is on s, so the bare column would do no better.
        (Postgres, "; CREATE INDEX ON t (k)", "lower(s) = 'x'", "k not bounded"),
        (Postgres, "", "lower(s) = 'x'", "wrapped"),
        (MySql, "PARTITION BY RANGE (year(ts))", "ts < '2024-01-01'", "ts bounded from above"),
        (BigQuery, by_day, "DATE(ts) = @day", "ts bounded through date(t.ts)"),
        (BigQuery, by_day, "ts BETWEEN '2024-01-01' AND '2024-02-01'", "ts bounded on both sides"),
        (BigQuery, by_day, "TIMESTAMP_TRUNC(ts, MONTH) > '2024-01-01'", "ts bounded through TIMESTAMP_TRUNC(t.ts, MONTH)"),
        (BigQuery, by_day, "EXTRACT(MONTH FROM ts) = 1", "ts filtered, but not bounded; wrapped"),
        (BigQuery, "PARTITION BY DATE(_PARTITIONTIME)", "_PARTITIONDATE > '2024-01-01'", "_PARTITIONTIME bounded from below"),
        (BigQuery, "CLUSTER BY k", "CAST(k AS STRING) = '1'", "k filtered, but not bounded; wrapped"),
        (BigQuery, "", "DATE(ts) = @day", ""),
        (Snowflake, "", "to_date(ts) = '2024-01-01'", ""),
        (Snowflake, "CLUSTER BY (s)", "upper(s) = 'X'", "s filtered, but not bounded; wrapped"),
        (Hive, "PARTITIONED BY (ds string)", "substr(ds, 1, 4) = '2024'", "ds bounded through substring(t.ds, 1, 4)"),
        (Spark, "USING iceberg PARTITIONED BY (days(ts))", "hour(ts) = 1", "ts filtered, but not bounded; wrapped"),
        (Trino, "", "year(ts) = 2024", ""),
        (Redshift, "SORTKEY (ts, k)", "ts > (SELECT max(ts) FROM u)",
            "ts bounded from below, but only at run time, which not every engine prunes on"),
        // The range does the pruning, whatever else is asked of the column.
        (DuckDb, "", "ts >= '2024-01-01' AND ts < '2025-01-01' AND month(ts) = 2", ""),
    ] {
        let found = said(dialect, layout, condition);
        if found != expected {
            wrong.push(format!("{dialect:?} {layout} WHERE {condition}\n  gives {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
