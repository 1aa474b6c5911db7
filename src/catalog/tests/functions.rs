use super::{catalog, check};
use crate::catalog::Name;
use crate::dialect::Dialect::{self, *};
use crate::dialect::{Nulls, OnEmpty};

/// What is known of `f(x)`.
fn call(dialect: Dialect, script: &str) -> String {
    let function = catalog(dialect, script).function(&[Name::new("f")], 1, dialect);
    let properties = [
        (!function.is_known(), "unknown"),
        (function.is_aggregate(), "aggregate"),
        (function.on_empty() == Some(OnEmpty::Null), "null-on-empty"),
        (function.returns_set(), "set"),
        (function.is_volatile(), "volatile"),
        (function.nulls() == Nulls::Strict, "strict"),
    ];
    properties.iter().filter(|(holds, _)| *holds).map(|(_, name)| *name).collect::<Vec<_>>().join(" ")
}

#[test]
#[rustfmt::skip]
fn a_declaration_says_how_a_function_behaves() {
    let opaque = "CREATE FUNCTION public.f(a int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN 1; END $$";
    check(&[
        (Postgres, opaque, "volatile"),
        (Postgres, &format!("{opaque} STABLE STRICT"), "strict"),
        (Postgres, &format!("{opaque} IMMUTABLE; ALTER FUNCTION f(int) VOLATILE"), "volatile"),
        (Postgres, &format!("{opaque}; DROP FUNCTION f"), "unknown"),
        (Postgres, "CREATE FUNCTION f(a int) RETURNS int LANGUAGE sql AS 'SELECT abs(a)'", ""),
        (Postgres, "CREATE FUNCTION f(a int) RETURNS int LANGUAGE sql RETURN a * random()", "volatile"),
        (Postgres, "CREATE FUNCTION f(a int, b int) RETURNS int LANGUAGE sql RETURN 1", "unknown"),
        (Postgres, "CREATE FUNCTION f(a int, b int = 0) RETURNS TABLE (x int) LANGUAGE sql AS 'SELECT 1'", "set"),
        (Postgres, "CREATE FUNCTION f(int) RETURNS int STRICT RETURN 1; CREATE FUNCTION f(text) RETURNS int RETURN 1", ""),
        (Postgres, "CREATE AGGREGATE f(int) (sfunc = int4pl, stype = int)", "aggregate null-on-empty"),
        (Postgres, "CREATE AGGREGATE f(int) (SFUNC = int4pl, STYPE = int, INITCOND = '0')", "aggregate"),
        (DuckDb, "CREATE MACRO f(x) AS sum(x) / 2", "aggregate"),
        (DuckDb, "CREATE MACRO f(x) AS unnest(x)", "set"),
        (DuckDb, "CREATE MACRO g() AS random(); CREATE MACRO f(x) AS x + g()", "volatile"),
        (DuckDb, "CREATE MACRO f(x) AS (SELECT max(a) FROM t WHERE b = x)", ""),
        (BigQuery, "CREATE TEMP FUNCTION f(x INT64) AS (x + 1)", ""),
        (BigQuery, "CREATE TEMP AGGREGATE FUNCTION f(x INT64) AS (sum(x))", "aggregate"),
        (Hive, "CREATE TEMPORARY FUNCTION f AS 'org.example.F'", "unknown"),
    ], call);
}
