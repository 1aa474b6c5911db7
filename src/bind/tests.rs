use crate::catalog::Catalog;
use crate::dialect::Dialect;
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
