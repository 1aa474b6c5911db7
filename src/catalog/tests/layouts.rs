use super::{catalog, check};
use crate::catalog::{Layout, LayoutPart, Name};
use crate::dialect::Dialect::{self, *};

/// `#` marks a hashed part, and `f(column)` an expression.
fn layouts(dialect: Dialect, script: &str) -> String {
    let part = |part: &LayoutPart| {
        let column = if part.expression.is_some() { format!("f({})", part.column) } else { part.column.to_string() };
        if part.hashed { format!("#{column}") } else { column }
    };
    let layout = |layout: &Layout| {
        format!("{} {}", layout.kind.name(), layout.parts.iter().map(part).collect::<Vec<_>>().join(" "))
    };
    catalog(dialect, script).layouts(&[Name::new("t")]).into_iter().map(layout).collect::<Vec<_>>().join(", ")
}

#[test]
#[rustfmt::skip]
fn each_dialect_declares_them_in_its_own_way() {
    check(&[
        (Postgres, "PARTITION BY RANGE (ts, a)", "partition ts a"),
        (Postgres, "PARTITION BY HASH (a)", "partition #a"),
        (Postgres, "; CREATE INDEX ON t USING btree (lower(s) text_pattern_ops, a DESC NULLS LAST)", "index f(s) a"),
        (Postgres, "; CREATE INDEX i ON t (((ts)::date)); CREATE INDEX j ON t (a); DROP INDEX j", "index f(ts)"),
        (Postgres, "; ALTER TABLE t ADD PRIMARY KEY (a); ALTER TABLE t RENAME a TO z", "index z"),
        (MySql, "PARTITION BY RANGE (year(ts)) (PARTITION p VALUES LESS THAN (2020))", "partition f(ts)"),
        (MySql, "PARTITION BY RANGE COLUMNS (ts); CREATE INDEX i ON t (s(10))", "partition ts, index s"),
        (BigQuery, "PARTITION BY TIMESTAMP_TRUNC(ts, DAY) CLUSTER BY a, s OPTIONS (x = 1)", "partition f(ts), cluster a s"),
        (BigQuery, "PARTITION BY DATE(_PARTITIONTIME)", "partition f(_PARTITIONTIME)"),
        (Snowflake, "CLUSTER BY (to_date(ts), a); ALTER TABLE t ADD PRIMARY KEY (a)", "cluster f(ts) a"),
        (Snowflake, "CLUSTER BY (a); ALTER TABLE t DROP CLUSTERING KEY", ""),
        (Redshift, "DISTKEY (a) COMPOUND SORTKEY (ts, a)", "sort ts a"),
        (Hive, "PARTITIONED BY (ds string COMMENT 'x') CLUSTERED BY (a) SORTED BY (s DESC) INTO 4 BUCKETS",
            "partition ds, cluster #a, sort s"),
        (Spark, "USING iceberg PARTITIONED BY (days(ts), bucket(16, a))", "partition f(ts) #f(a)"),
        (Trino, "WITH (format = 'ORC', partitioning = ARRAY['day(ts)', 's'])", "partition f(ts) s"),
        (TSql, "ON by_month (ts)", "partition ts"),
    ], |dialect, rest| layouts(dialect, &format!("CREATE TABLE t (a int, s text, ts timestamp) {rest}")));
}

#[test]
#[rustfmt::skip]
fn a_table_with_undeclared_columns_has_them_too() {
    check(&[
        (BigQuery, "CREATE TABLE d.t PARTITION BY DATE(ts) CLUSTER BY a AS SELECT * FROM s", "partition f(ts), cluster a"),
        (Postgres, "CREATE MATERIALIZED VIEW t AS SELECT * FROM s; CREATE INDEX ON t (a)", "index a"),
        (Postgres, "CREATE INDEX ON t (a); DROP TABLE t", ""),
    ], layouts);
}
