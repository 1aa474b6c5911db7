use super::{catalog, check, names, table};
use crate::catalog::{Constraint, Name, Unenforced};
use crate::dialect::Dialect::{self, *};

fn keys(dialect: Dialect, script: &str) -> String {
    let table = table(dialect, script).expect("it is declared");
    table.keys.iter().map(|key| names(&table, key)).collect::<Vec<_>>().join(", ")
}

fn not_null(dialect: Dialect, script: &str) -> String {
    let table = table(dialect, script).expect("it is declared");
    names(&table, &(0..table.columns.len()).filter(|&at| table.columns[at].not_null).collect::<Vec<_>>())
}

/// The enforced foreign keys of `t` that still lead somewhere.
fn references(dialect: Dialect, script: &str) -> String {
    let catalog = catalog(dialect, script);
    let table = catalog.table(&[Name::new("t")]).expect("it is declared");
    let described = table.foreign_keys().filter_map(|key| {
        let parent = catalog.table(&key.parent)?;
        let columns = parent.columns_referred_to_by(key)?;
        Some(format!("{} > {}.{}", names(table, &key.columns), parent.name(), names(parent, &columns)))
    });
    described.collect::<Vec<_>>().join(", ")
}

#[test]
#[rustfmt::skip]
fn only_enforced_keys_count() {
    check(&[
        (Postgres, "CREATE TABLE t (a int PRIMARY KEY, b int, c int, UNIQUE NULLS NOT DISTINCT (b, c))", "a, b c"),
        (Postgres, "CREATE TABLE t (a int UNIQUE DEFERRABLE, b int UNIQUE NOT DEFERRABLE)", "b"),
        (Postgres, "CREATE TABLE t (a int PRIMARY KEY REFERENCES p DEFERRABLE)", "a"),
        (Postgres, "CREATE TABLE t (a int); CREATE TABLE c () INHERITS (t); ALTER TABLE ONLY t ADD UNIQUE (a)", ""),
        (Postgres, "CREATE TABLE t (a int UNIQUE) PARTITION BY HASH (a); CREATE TABLE c PARTITION OF t DEFAULT", "a"),
        (Postgres, "CREATE TABLE t (a text); CREATE UNIQUE INDEX ON t (lower(a))", ""),
        (Postgres, "CREATE TABLE t (a text, b int); CREATE UNIQUE INDEX ON t (a text_pattern_ops DESC) INCLUDE (b)", "a"),
        (Postgres, "CREATE TABLE t (a int, b int); CREATE UNIQUE INDEX ON t (a) WHERE b IS NOT NULL", ""),
        (Postgres, "CREATE TABLE t (a int); CREATE UNIQUE INDEX ON t (a) WHERE (a IS NOT NULL)", "a"),
        (Postgres, "CREATE TABLE t (a int); CREATE INDEX i ON t (a); CREATE UNIQUE INDEX IF NOT EXISTS i ON t (a)", ""),
        (Postgres, "CREATE TABLE t (\"A\" int, a int, UNIQUE (a))", "a"),
        (Postgres, "CREATE TABLE p (a int PRIMARY KEY); CREATE TABLE t (LIKE p)", ""),
        (Postgres, "CREATE FOREIGN TABLE t (a int PRIMARY KEY) SERVER s", ""),
        (Sqlite, "CREATE TABLE t (a TEXT COLLATE NOCASE); CREATE UNIQUE INDEX i ON t (a COLLATE BINARY)", ""),
        (MySql, "CREATE TABLE t (a text, b int, UNIQUE KEY u (a(10)), KEY k (b))", "a"),
        (Snowflake, "CREATE TABLE t (a int PRIMARY KEY RELY)", ""),
        (Snowflake, "CREATE HYBRID TABLE t (a int PRIMARY KEY)", "a"),
        (Redshift, "CREATE TABLE t (a int PRIMARY KEY)", ""),
        (Spark, "CREATE TABLE t (a int PRIMARY KEY) USING delta", ""),
        (Generic, "CREATE TABLE t (a int, PRIMARY KEY (a) NOT ENFORCED)", ""),
    ], keys);
}

#[test]
#[rustfmt::skip]
fn a_dropped_key_goes_and_the_others_stay() {
    let start = "CREATE TABLE t (a int PRIMARY KEY, b int UNIQUE, c int CONSTRAINT u UNIQUE, d int); \
        CREATE UNIQUE INDEX i ON t (d)";
    check(&[
        (Postgres, "ALTER TABLE t DROP CONSTRAINT u", "a, b, d"),
        (Postgres, "ALTER TABLE t DROP CONSTRAINT IF EXISTS t_pkey CASCADE", "b, c, d"),
        (Postgres, "ALTER TABLE t DROP CONSTRAINT t_b_key", "a, c, d"),
        (Postgres, "ALTER TABLE t DROP CONSTRAINT t_d_fkey", "a, b, c, d"),
        (Generic, "ALTER TABLE t DROP CONSTRAINT who_knows", "c, d"),
        (Postgres, "ALTER TABLE t RENAME b TO z; ALTER TABLE t RENAME a TO b; ALTER TABLE t DROP CONSTRAINT t_b_key", "b, c, d"),
        (Postgres, "ALTER TABLE t RENAME CONSTRAINT u TO v; ALTER TABLE t DROP CONSTRAINT v", "a, b, d"),
        (Postgres, "ALTER TABLE t DROP COLUMN b", "a, c, d"),
        (Postgres, "DROP INDEX CONCURRENTLY IF EXISTS public.i", "a, b, c"),
        (Postgres, "ALTER INDEX i RENAME TO j; DROP INDEX j", "a, b, c"),
        (Postgres, "ALTER TABLE t RENAME TO s; DROP INDEX i; ALTER TABLE s RENAME TO t", "a, b, c"),
        (Postgres, "ALTER TABLE t ADD CONSTRAINT k UNIQUE USING INDEX i; ALTER TABLE t DROP CONSTRAINT k", "a, b, c"),
        (Postgres, "CREATE UNIQUE INDEX ON t (a, d); DROP INDEX t_a_d_idx", "a, b, c, d"),
        (MySql, "ALTER TABLE t DROP PRIMARY KEY, DROP KEY b", "c, d"),
        (MySql, "DROP INDEX i ON t", "a, b, c"),
        (TSql, "DROP INDEX t.i", "a, b, c"),
        (TSql, "ALTER INDEX i ON t DISABLE", "a, b, c"),
    ], |dialect, change| keys(dialect, &format!("{start}; {change}")));
}

#[test]
#[rustfmt::skip]
fn only_enforced_not_null_counts() {
    check(&[
        (Postgres, "CREATE TABLE t (a serial, b int NOT NULL DEFAULT 0, c int NULL, d int, PRIMARY KEY (d))", "a b d"),
        (Postgres, "CREATE TABLE t (a bool DEFAULT 1 IS NOT NULL, b int REFERENCES p ON DELETE SET NULL NOT NULL)", "b"),
        (Postgres, "CREATE TABLE t (a int NOT NULL, b int); ALTER TABLE t ALTER a DROP NOT NULL, ALTER b SET NOT NULL", "b"),
        (Postgres, "CREATE TABLE t (a int NOT NULL); ALTER TABLE t ALTER a TYPE bigint, ALTER a SET DEFAULT 1", "a"),
        (Postgres, "CREATE FOREIGN TABLE t (a int NOT NULL) SERVER s", ""),
        (Postgres, "CREATE TYPE two AS (x int, y int); CREATE TABLE t (a two NOT NULL)", ""),
        (MySql, "CREATE TABLE t (a int NOT NULL, b int); ALTER TABLE t MODIFY a int DEFAULT 1, MODIFY b int NOT NULL", "b"),
        (MySql, "CREATE TABLE t (a int NOT NULL); ALTER TABLE t CHANGE COLUMN a b int", ""),
        (TSql, "CREATE TABLE t (a int NOT NULL); ALTER TABLE t ALTER COLUMN a bigint", ""),
        (Sqlite, "CREATE TABLE t (a INT PRIMARY KEY)", ""),
        (Sqlite, "CREATE TABLE t (a INTEGER, PRIMARY KEY (a))", "a"),
        (Sqlite, "CREATE TABLE t (a INTEGER PRIMARY KEY DESC)", ""),
        (Sqlite, "CREATE TABLE t (a INTEGER, b INTEGER, PRIMARY KEY (a, b))", ""),
        (Sqlite, "CREATE TABLE t (a TEXT PRIMARY KEY) WITHOUT ROWID", "a"),
        (Hive, "CREATE TABLE t (a int NOT NULL DISABLE, b int NOT NULL ENABLE)", "b"),
        (BigQuery, "CREATE TABLE t (a STRUCT<x INT64 NOT NULL>, b INT64 NOT NULL)", "b"),
    ], not_null);
}

#[test]
#[rustfmt::skip]
fn only_enforced_foreign_keys_count() {
    let parent = "CREATE TABLE p (x int UNIQUE, id int PRIMARY KEY)";
    let added = "CREATE TABLE t (a int); ALTER TABLE t ADD CONSTRAINT f FOREIGN KEY (a) REFERENCES p (x)";
    let not_valid = format!("{added} NOT VALID");
    check(&[
        (Postgres, "CREATE TABLE t (a int REFERENCES p, b int REFERENCES public.p (x))", "a > p.id, b > p.x"),
        (Postgres, "CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t)", "up > t.id"),
        (Postgres, "CREATE TABLE t (a int REFERENCES p DEFERRABLE INITIALLY DEFERRED)", ""),
        (Postgres, added, "a > p.x"),
        (Postgres, &not_valid, ""),
        (Postgres, &format!("{not_valid}; ALTER TABLE t VALIDATE CONSTRAINT f"), "a > p.x"),
        (Postgres, &format!("{added}; ALTER TABLE t DROP CONSTRAINT f"), ""),
        (Postgres, &format!("{added}; ALTER TABLE t DISABLE TRIGGER ALL"), ""),
        (Postgres, &format!("{added}; DROP TABLE p CASCADE; {parent}"), ""),
        (Postgres, &format!("{added}; ALTER TABLE p DROP x CASCADE, ADD x int UNIQUE"), ""),
        (Postgres, &format!("{added}; ALTER TABLE p RENAME TO q; {parent}"), "a > q.x"),
        (MySql, "CREATE TABLE t (a int, FOREIGN KEY (a) REFERENCES q (x)); DROP TABLE IF EXISTS q; \
            CREATE TABLE q (x int PRIMARY KEY)", "a > q.x"),
        (MySql, "CREATE TABLE t (a int REFERENCES p (x))", ""),
        (MySql, "CREATE TABLE t (a int, FOREIGN KEY (a) REFERENCES p (x)) ENGINE=MyISAM", ""),
        (TSql, "CREATE TABLE t (a int); ALTER TABLE t WITH NOCHECK ADD FOREIGN KEY (a) REFERENCES p", ""),
        (TSql, &format!("{added}; ALTER TABLE t CHECK CONSTRAINT f"), "a > p.x"),
        (TSql, &format!("{added}; ALTER TABLE t NOCHECK CONSTRAINT ALL; ALTER TABLE t CHECK CONSTRAINT f"), ""),
        (Sqlite, "CREATE TABLE t (a int REFERENCES p)", ""),
        (Snowflake, added, ""),
    ], |dialect, script| references(dialect, &format!("{parent}; {script}")));
}

#[test]
fn a_check_follows_its_column() {
    let script = "CREATE TABLE t (a int CHECK (a > 0), b int, CHECK (b < 9)); ALTER TABLE t RENAME a TO z; \
        ALTER TABLE t DROP b; SELECT * FROM t";
    let job = crate::planner::Workspace::default().jobs("test", script).pop().and_then(Result::ok).expect("it parses");
    let query = crate::bind::bind(&job.query, &job.catalog).expect("it binds").query;
    let scan = query.plan.scans().next().expect("there is a scan");
    let checks = scan.table.constraints.iter().filter_map(Constraint::check);
    let bound: Vec<_> = checks.map(|check| crate::bind::declared_expression(check, scan, &job.catalog)).collect();
    assert_eq!(format!("{bound:?}"), "[Some(t.z > 0)]");
}

#[test]
fn the_reason_for_distrust_is_kept() {
    let table = table(Snowflake, "CREATE TABLE t (a int PRIMARY KEY, b int)").expect("it is declared");
    assert_eq!(table.why_no_key_within(&[0, 1]), Some(Unenforced::ByEngine(Snowflake)));
    assert_eq!(table.why_no_key_within(&[1]), None);
}
