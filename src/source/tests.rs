use std::sync::Arc;

use super::outline::ClauseText;
use super::*;

fn statements(text: &str, dialect: Option<Dialect>) -> Vec<Statement> {
    read("test.sql", text, Role::Queries, &ReadOptions { dialect, ..ReadOptions::default() }).statements
}

fn queries(text: &str, dialect: Option<Dialect>) -> Vec<Arc<ParsedQuery>> {
    let query = |statement| match statement {
        Statement::Query { query, .. } => Some(query),
        Statement::Invalid(problem) => panic!("{text}: {}", problem.message),
        _ => None,
    };
    statements(text, dialect).into_iter().filter_map(query).collect()
}

fn query_texts(text: &str) -> Vec<String> {
    queries(text, None).iter().map(|query| query.tokens.span.text().to_owned()).collect()
}

fn clause(text: &Option<ClauseText>) -> (&str, &str) {
    text.as_ref().map_or(("", ""), |text| (text.keyword.text(), text.body.text()))
}

#[test]
fn a_semicolon_in_a_string_or_comment_ends_nothing() {
    assert_eq!(query_texts("SELECT ';' -- ;\n, 2; /* ; */ SELECT 3"), ["SELECT ';' -- ;\n, 2", "SELECT 3"]);
}

#[test]
fn a_statement_that_starts_a_line_ends_the_one_before() {
    assert_eq!(query_texts("SELECT 1\nSELECT 2 UNION\nSELECT 3"), ["SELECT 1", "SELECT 2 UNION\nSELECT 3"]);
}

#[test]
fn a_dialect_is_detected_from_code_and_not_from_comments() {
    assert_eq!(Dialect::detect("SELECT TOP 3 a FROM dbo.t"), Dialect::TSql);
    assert_eq!(Dialect::detect("SELECT a FROM `p.d.t`"), Dialect::BigQuery);
    assert_eq!(Dialect::detect("CREATE TABLE t (doc VARIANT)"), Dialect::Snowflake);
    assert_eq!(Dialect::detect("SELECT variant, 1 AS serial FROM variant WHERE a = serial_number"), Dialect::Generic);
    assert_eq!(Dialect::detect("SELECT 'a::b' FROM t -- select top "), Dialect::Generic);
}

#[test]
fn an_outline_places_each_clause_and_join() {
    let text = "SELECT extract(year FROM d), left(s, 1) FROM a LEFT OUTER JOIN (SELECT k FROM b WHERE k > 0) x \
        ON left(s, 2) = x.k AND TRUE, c JOIN e USING (k) WHERE (p IS DISTINCT FROM q) GROUP BY 1, 2 UNION SELECT 1, 2";
    let query = &queries(text, None)[0];
    let outline = query.outline_at(text.find("p IS").unwrap()).unwrap();
    assert_eq!(clause(&outline.select), ("SELECT", "extract(year FROM d), left(s, 1)"));
    assert_eq!(clause(&outline.filter), ("WHERE", "(p IS DISTINCT FROM q)"));
    assert_eq!(clause(&outline.group_by), ("GROUP BY", "1, 2"));
    assert!(clause(&outline.from).1.ends_with("USING (k)"));
    assert!(outline.having.is_none() && outline.qualify.is_none() && outline.order_by.is_none());
    let joins: Vec<_> = outline.joins.iter().map(|join| (join.keyword.text(), clause(&join.on).1)).collect();
    let derived = ("LEFT OUTER JOIN", "left(s, 2) = x.k AND TRUE");
    assert_eq!(joins, [derived, (",", ""), ("JOIN", "")]);

    let inner = query.outline_at(text.find("k > 0").unwrap()).unwrap();
    assert_eq!(clause(&inner.filter), ("WHERE", "k > 0"));
}

#[test]
fn a_span_maps_to_the_users_text_unless_a_template_wrote_it() {
    let text = "{% set n = 5 %}\nSELECT a FROM {{ ref('t') }} WHERE b = 1\n  AND c = {{ n }}";
    let file = Arc::clone(&queries(text, None)[0].tokens.span.file);
    let written = |part: &str| {
        let start = file.text.find(part).unwrap();
        file.span(start..start + part.len()).written_range().map(|range| &text[range])
    };
    assert_eq!(written("SELECT a"), Some("SELECT a"));
    assert_eq!(written("b = 1\n  AND c"), Some("b = 1\n  AND c"));
    assert_eq!(written("c = 5"), None);
}

fn choices(text: &str, dialect: Option<Dialect>) -> Vec<String> {
    let script = read("test.sql", text, Role::Queries, &ReadOptions { dialect, ..ReadOptions::default() });
    script.choices.into_iter().map(|choice| choice.text).collect()
}

/// The query as the parser read it.
fn parsed(text: &str) -> Vec<String> {
    queries(text, None).iter().map(|query| query.ast.to_string()).collect()
}

#[test]
fn a_syntax_error_is_placed_where_the_parser_came_furthest() {
    for text in [
        "SELECT a FROM (\nSELECT a FROM t\nWHERE a = = 1\n) d",
        "SELECT a FROM t WHERE EXISTS (\nSELECT *\nFRM u v\n)",
        "SELECT * FROM (SELECT * FROM (\nSELECT a FROM t\nGROUP BYY a\n) d) e",
        "SELECT (CASE a\nWHEN 1 THEN 2\nWHEN 2 THN 3\nEND) FROM t",
        "SELECT f(1,\ng(2,\n3 + / 4)\n) FROM t",
        "SELECT a FROM t\nWHERE a = 1\nAND AND (b = 2)",
    ] {
        let [Statement::Invalid(problem)] = &statements(text, None)[..] else { panic!("{text} parses") };
        assert_eq!(problem.span.line(), 3, "{text}: {}", problem.message);
    }
}

#[test]
fn another_grammar_is_mentioned_only_when_a_dialect_was_named() {
    let text = "SELECT * EXCLUDE (a) FROM t";
    assert!(choices(text, Some(Dialect::Postgres))[0].starts_with("our grammar for PostgreSQL rejects"));
    assert!(choices(text, Some(Dialect::DuckDb)).is_empty() && choices(text, None).is_empty());
}

#[test]
fn with_no_dialect_named_pipes_between_conditions_are_or() {
    assert_eq!(parsed("SELECT 1 FROM `t` WHERE a = 1 || b IS NULL"), ["SELECT 1 FROM `t` WHERE a = 1 OR b IS NULL"]);
    assert_eq!(parsed("SELECT 1 FROM `t` WHERE a = b || c"), ["SELECT 1 FROM `t` WHERE a = b || c"]);
    assert!(choices("SELECT a || b FROM `t`", None)[0].starts_with("|| joins strings"));
}

#[test]
fn one_branch_of_a_psql_conditional_is_read() {
    let text = "SELECT\n\\if false\n a\n\\elif :short\n b\n\\else\n c\n\\endif\nFROM t;";
    assert_eq!(parsed(text), ["SELECT b FROM t"]);
    assert_eq!(choices(text, None), ["\\elif :short is taken to be true"]);
    assert_eq!(parsed("\\if :x\nSELECT 1;\n\\else\nSELECT 2;\n\\endif"), ["SELECT 1", "SELECT 2"]);
}

#[test]
fn the_string_of_execute_immediate_is_a_script() {
    assert_eq!(
        parsed("EXECUTE IMMEDIATE $$ BEGIN SELECT 1; SELECT 2; END $$; SELECT 3"),
        ["SELECT 1", "SELECT 2", "SELECT 3"]
    );
    assert_eq!(parsed("EXECUTE IMMEDIATE 'SELECT ''a'', '''' FROM t' USING (x);"), ["SELECT 'a', '' FROM t"]);
    let [Statement::Invalid(problem)] = &statements("EXECUTE IMMEDIATE 'SELECT * FROM ' || name", None)[..] else {
        panic!("it is not refused")
    };
    assert_eq!(problem.severity, Severity::Warning);
}

#[test]
fn mysql_runs_versioned_comments() {
    assert_eq!(parsed("SELECT a /*!50000 , b */ /* , c */ FROM t"), ["SELECT a, b FROM t"]);
}

#[test]
fn postgres_may_leave_out_a_select_list() {
    assert_eq!(parsed("TABLE t UNION ALL\nTABLE u"), ["SELECT * FROM t UNION ALL SELECT * FROM u"]);
    assert_eq!(parsed("SELECT EXISTS (SELECT FROM t)"), ["SELECT EXISTS (SELECT 1 FROM t)"]);
}
