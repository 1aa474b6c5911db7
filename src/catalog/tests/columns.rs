use super::{catalog, check, names, table};
use crate::catalog::{Name, Type};
use crate::dialect::Dialect::{self, *};

/// The columns that `*` gives.
fn columns(dialect: Dialect, script: &str) -> String {
    let Some(table) = table(dialect, script) else { return "undeclared".into() };
    names(&table, &(0..table.columns.len()).filter(|at| !table.hidden.contains(at)).collect::<Vec<_>>())
}

#[test]
#[rustfmt::skip]
fn a_definition_neither_loses_nor_gains_columns() {
    check(&[
        (Postgres, "CREATE TABLE t (index int, key varchar(8), period daterange, exclude bool, vector vector(3))",
            "index key period exclude vector"),
        (Postgres, "CREATE TABLE t (id int, key int REFERENCES o (id), spatial geometry(Point, 4326))", "id key spatial"),
        (Postgres, "CREATE TABLE t (a int[] DEFAULT ARRAY[1, 2], b bool DEFAULT 1 < 2, c int)", "a b c"),
        (Postgres, "CREATE TABLE t (a int, r int4range, EXCLUDE USING gist (r WITH &&), CHECK (a IN (1, 2)))", "a r"),
        (Postgres, "CREATE TABLE p (a int); CREATE TABLE t (b int, a int NOT NULL) INHERITS (p)", "a b"),
        (Postgres, "CREATE TABLE p (a int); CREATE TABLE t (z int, LIKE p INCLUDING ALL, b int)", "z a b"),
        (Postgres, "CREATE TABLE p (a int) PARTITION BY LIST (a); CREATE TABLE t PARTITION OF p FOR VALUES IN (1)", "a"),
        (Postgres, "CREATE TABLE t (b int) INHERITS (elsewhere)", "undeclared"),
        (MySql, "CREATE TABLE t (`key` int, b text, KEY `text` (`key`), FULLTEXT KEY f (b), INDEX ((b + 1)))", "key b"),
        (MySql, "CREATE TABLE t (a enum('x,y','z'), b int INVISIBLE, KEY USING BTREE (a), UNIQUE u (b))", "a"),
        (Sqlite, "CREATE TABLE t (a, key, \"b c\", [d] TEXT, UNIQUE (a, key) ON CONFLICT REPLACE)", "a key b c d"),
        (TSql, "CREATE TABLE [dbo].[t] ([a] [int], b AS (a * 2), s datetime2 HIDDEN, PERIOD FOR SYSTEM_TIME (s, s), \
            INDEX c CLUSTERED COLUMNSTORE) ON [PRIMARY]", "a b"),
        (Hive, "CREATE TABLE t (a map<string,array<struct<x:int,y:int>>>, b int) PARTITIONED BY (ds string)", "a b ds"),
        (Spark, "CREATE TABLE t (a int, ts timestamp) USING iceberg PARTITIONED BY (a, days(ts))", "a ts"),
        (BigQuery, "CREATE TABLE my-project-1.d.t (a ARRAY<STRUCT<x INT64 NOT NULL, y STRING>>, b INT64)", "a b"),
        (Snowflake, "create or replace TRANSIENT TABLE T cluster by LINEAR(A)(A NUMBER(38,0), B VARIANT)", "A B"),
        (DuckDb, "CREATE TABLE t (a STRUCT(x INT, y INT) DEFAULT {'x': 1, 'y': 2}, b INT[] DEFAULT [1, 2])", "a b"),
    ], columns);
}

#[test]
#[rustfmt::skip]
fn later_statements_are_followed() {
    let altered = |dialect, change: &str| columns(dialect, &format!("CREATE TABLE t (a int, b int); {change}"));
    check(&[
        (Postgres, "ALTER TABLE t ADD c int, ADD COLUMN IF NOT EXISTS a int, DROP COLUMN b", "a c"),
        (Postgres, "ALTER TABLE t ADD tag text, ADD period date, ADD key uuid, ADD partition mine", "a b tag period key partition"),
        (Postgres, "ALTER TABLE t RENAME a TO z", "z b"),
        (Postgres, "ALTER TABLE t RENAME TO u", "undeclared"),
        (Postgres, "ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME TO t", "a b"),
        (Postgres, "ALTER TABLE ONLY public.t OWNER TO me; ALTER TABLE t ALTER a SET STATISTICS 100", "a b"),
        (Postgres, "CREATE TABLE IF NOT EXISTS t (z int)", "a b"),
        (Postgres, "CREATE TABLE IF NOT EXISTS t AS SELECT 1", "a b"),
        (Postgres, "DROP TABLE IF EXISTS u, t CASCADE", "undeclared"),
        (Postgres, "DROP SCHEMA public CASCADE", "undeclared"),
        (Postgres, "CREATE TABLE p (a int); ALTER TABLE t INHERIT p; ALTER TABLE p ADD c int", "a b c"),
        (MySql, "ALTER TABLE t ADD c int FIRST, ADD d int AFTER a, ADD KEY k (b)", "c a d b"),
        (MySql, "ALTER TABLE t CHANGE a z bigint AFTER b", "b z"),
        (MySql, "ALTER TABLE t DISABLE KEYS; ALTER TABLE t ADD PARTITION (PARTITION p VALUES IN (1))", "a b"),
        (TSql, "ALTER TABLE t ADD c int, d int; ALTER TABLE t DROP COLUMN a, b", "c d"),
        (TSql, "ALTER TABLE t ADD DEFAULT (0) FOR a; ALTER TABLE t ADD CONSTRAINT df DEFAULT 0 FOR b", "a b"),
        (Hive, "ALTER TABLE t ADD COLUMNS (c int, d int); ALTER TABLE t DROP IF EXISTS PARTITION (ds='1')", "a b c d"),
        (Hive, "ALTER TABLE t ADD IF NOT EXISTS PARTITION (ds='1'); ALTER TABLE t REPLACE COLUMNS (z int)", "z"),
        (Snowflake, "ALTER TABLE t ADD ROW ACCESS POLICY p ON (a); ALTER TABLE t ADD SEARCH OPTIMIZATION", "a b"),
        (Snowflake, "ALTER TABLE t SWAP WITH u", "undeclared"),
    ], altered);
}

#[test]
fn a_bare_name_means_the_default_schema() {
    let script = "CREATE TABLE a.t (x int); CREATE TABLE public.t (y int); CREATE TABLE b.t (z int)";
    assert_eq!(columns(Postgres, script), "y");
    let undecided = catalog(Postgres, "CREATE TABLE a.t (x int); CREATE TABLE b.t (z int)");
    assert_eq!(undecided.candidates(&[Name::new("t")]).len(), 2);
    assert_eq!(columns(Postgres, "CREATE TABLE t (x int); CREATE TABLE \"T\" (y int)"), "x");
    assert_eq!(columns(DuckDb, "CREATE TABLE t (x int); CREATE OR REPLACE TABLE \"T\" (y int)"), "y");
}

#[test]
fn text_has_its_own_collation_or_the_table_s() {
    let script = "CREATE TABLE t (a text COLLATE utf8mb4_bin NOT NULL, b text, c int) COLLATE=utf8mb4_general_ci";
    let table = table(MySql, script).expect("it is declared");
    let types: Vec<Type> = table.columns.iter().map(|column| column.ty).collect();
    assert_eq!(types, [Type::Collated("utf8mb4_bin"), Type::Collated("utf8mb4_general_ci"), Type::INT]);
}

#[test]
fn a_domain_has_its_base_type() {
    let script = "CREATE DOMAIN public.day AS date NOT NULL; CREATE TABLE t (a public.day, b int)";
    let table = table(Postgres, script).expect("it is declared");
    assert_eq!(table.columns[0].ty, Type::Date);
    assert!(!table.columns[0].not_null, "an outer join can put NULL in a column of such a domain");
}
