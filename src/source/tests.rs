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
