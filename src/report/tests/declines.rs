//! A query for each reason for which a rule declines.

use std::path::Path;

use super::job;
use crate::report::{Report, Request};
use crate::rules::ObstacleKind;
use crate::run::Search;
use crate::storage::Data;

/// `x` and `y` are left undeclared.
const SCHEMA: &str = "CREATE TABLE l (a INT, b INT, c INT); CREATE TABLE r (a INT, b INT, c INT); \
    CREATE TABLE typed (d DECIMAL(5, 1), t TEXT, f DOUBLE);";

/// The rule, its reason's code, and the query.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str)] = &[
    ("false-condition", "full-join",
        "SELECT * FROM l FULL JOIN r ON 1 = 0"),
    ("filter-below-set-operation", "unknown-columns",
        "SELECT * FROM (SELECT * FROM x UNION SELECT * FROM y) u WHERE u.a = 1"),
    ("filter-below-set-operation", "subquery",
        "SELECT * FROM (SELECT a FROM l UNION SELECT a FROM r) u WHERE a IN (SELECT * FROM x)"),
    ("filter-below-set-operation", "different-types",
        "SELECT * FROM (SELECT a FROM l UNION SELECT d FROM typed) u WHERE CAST(a AS TEXT) = '5'"),
    ("filter-below-set-operation", "inexact-type",
        "SELECT * FROM (SELECT f FROM typed EXCEPT SELECT f FROM typed) u WHERE CAST(f AS TEXT) = '0'"),
    ("propagate-empty", "decides-type",
        "SELECT a FROM l UNION ALL SELECT sum(b) FROM r WHERE 1 = 0 GROUP BY a"),
    ("filter-below-asof-join", "nearest-row",
        "SELECT * FROM l ASOF JOIN r ON l.a = r.a AND l.b >= r.b WHERE r.c = 1"),
    ("filter-below-asof-join", "reads-both-sides",
        "SELECT * FROM l ASOF JOIN r ON l.a = r.a AND l.b >= r.b WHERE l.c = r.c"),
    ("filter-into-scan", "reads-element",
        "SELECT * FROM l, unnest(ARRAY[l.a, l.b]) AS u(v) WHERE v = 1"),
    ("filter-below-aggregate", "reads-aggregate",
        "SELECT a FROM l GROUP BY a HAVING sum(b) > 1"),
    ("filter-below-aggregate", "uncopied-key",
        "SELECT random() AS k FROM l GROUP BY k HAVING k > 0"),
    ("filter-below-aggregate", "not-in-every-set",
        "SELECT a, sum(b) FROM l GROUP BY ROLLUP (a) HAVING a = 1"),
    ("filter-below-aggregate", "empty-grouping-set",
        "SELECT a, (SELECT count(*) FROM r WHERE random() > 0 HAVING l.a > 1) FROM l"),
    ("filter-below-project", "volatile-column",
        "SELECT * FROM (SELECT random() AS n FROM l) d WHERE n < 0.5"),
    ("filter-below-project", "reads-element",
        "SELECT * FROM (SELECT unnest(ARRAY[a, b]) AS v FROM l) d WHERE v = 1"),
    ("filter-below-project", "compared-otherwise",
        "SELECT * FROM (SELECT 'a ' AS s, CAST(t AS CHAR(2)) AS c FROM typed) d WHERE s = c"),
    ("filter-into-scan", "set-returning",
        "SELECT * FROM l WHERE a IN (SELECT unnest(ARRAY[a, b]) FROM r)"),
    ("in-to-semi-join", "set-returning",
        "SELECT * FROM l WHERE a IN (SELECT unnest(ARRAY[a, b]) FROM r)"),
    ("filter-below-project", "running-variable",
        "SELECT * FROM (SELECT `a`, @n := @n + 1 AS n FROM l) d WHERE a = 1"),
    ("filter-below-project", "subquery-column",
        "SELECT * FROM (SELECT a IN (SELECT * FROM x) AS n FROM l) d WHERE n"),
    ("filter-below-project", "too-large",
        "SELECT * FROM \
         (SELECT a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a \
         AS a FROM l) d WHERE a * a * a * a * a * a * a * a * a * a > 0"),
    ("filter-below-limit", "limit",
        "SELECT * FROM (SELECT a, b FROM l ORDER BY c LIMIT 1) d WHERE b = 2"),
    ("filter-below-limit", "one-answer",
        "SELECT * FROM (SELECT a, count(*) OVER () AS n FROM l LIMIT 2) d WHERE n > 5"),
    ("filter-below-limit", "null-order",
        "SELECT * FROM (SELECT a FROM l ORDER BY a LIMIT 1) d WHERE a < 2"),
    ("filter-below-limit", "perhaps-prefix",
        "SELECT * FROM (SELECT a FROM l ORDER BY a LIMIT 1) d WHERE a + 1 < 2"),
    ("filter-below-window", "null-order",
        "SELECT * FROM (SELECT b, rank() OVER (ORDER BY b) FROM l) d WHERE b < 1"),
    ("filter-below-window", "inside-key",
        "SELECT * FROM (SELECT b, sum(c) OVER (PARTITION BY b / 10) FROM l) d WHERE b < 10"),
    ("filter-below-window", "inexact-type",
        "SELECT * FROM (SELECT f, sum(d) OVER (PARTITION BY f) FROM typed) d WHERE CAST(f AS TEXT) = '0'"),
    ("filter-below-aggregate", "inexact-type",
        "SELECT f FROM typed GROUP BY f HAVING CAST(f AS TEXT) = '0'"),
    ("filter-below-with", "shared-cte",
        "WITH w AS MATERIALIZED (SELECT a FROM l) SELECT * FROM w WHERE a = 1"),
    ("filter-below-window", "reads-window",
        "SELECT a FROM l QUALIFY rank() OVER (ORDER BY b) = 1"),
    ("filter-below-window", "not-a-partition-key",
        "SELECT * FROM (SELECT b, sum(c) OVER (PARTITION BY a) FROM l) d WHERE b = 1"),
    ("filter-below-distinct", "not-a-key",
        "SELECT * FROM (SELECT DISTINCT ON (a) a, b FROM l ORDER BY a, c) d WHERE b = 1"),
    ("filter-below-left-join", "null-supplying-side",
        "SELECT l.a FROM l LEFT JOIN r ON l.a = r.a WHERE r.b IS NULL"),
    ("filter-below-right-join", "null-supplying-side",
        "SELECT r.a FROM l RIGHT JOIN r ON l.a = r.a WHERE l.b IS NULL"),
    ("filter-below-full-join", "null-supplying-side",
        "SELECT r.a FROM l FULL JOIN r ON l.a = r.a WHERE l.b IS NULL"),
    ("filter-below-semi-join", "reads-answer",
        "SELECT a FROM l WHERE b = 1 OR a IN (SELECT a FROM r)"),
    ("filter-into-scan", "macro",
        "SELECT * FROM l WHERE {{ recent(1) }}"),
    ("filter-into-scan", "behind-macro",
        "SELECT * FROM (SELECT a, {{ total(1) }} AS n FROM l) s WHERE a = 1"),
    ("filter-into-scan", "opaque",
        "SELECT * FROM l TABLESAMPLE BERNOULLI (10) WHERE a = 1"),
    ("filter-into-scan", "volatile",
        "SELECT * FROM l JOIN r ON l.a = r.a WHERE l.b < random()"),
    ("on-below-join", "volatile",
        "SELECT * FROM l JOIN r ON l.a = r.a AND l.b < random()"),
    ("on-below-join", "preserved-side",
        "SELECT * FROM l LEFT JOIN r ON l.a = r.a AND l.b = 1"),
    ("infer-across-join", "preserved-side",
        "SELECT * FROM l LEFT JOIN r ON l.a = r.a AND r.a > 1"),
    ("infer-across-join", "different-types",
        "SELECT * FROM l JOIN typed t ON l.a = t.t WHERE t.t > '10'"),
    ("infer-across-join", "inexact-type",
        "SELECT * FROM typed t JOIN typed u ON t.f = u.f WHERE CAST(t.f AS TEXT) = '0'"),
    ("infer-across-join", "unlisted-function",
        "SELECT * FROM l JOIN r ON l.a = r.a WHERE weight_of(l.a) > 1"),
    ("infer-across-join", "can-fail",
        "SELECT * FROM l JOIN r ON l.a = r.a WHERE 10 / l.a > 1"),
    ("infer-from-or", "silent-branch",
        "SELECT * FROM l JOIN r ON l.a = r.a WHERE l.b = 1 OR r.b = 2"),
    ("infer-from-or", "mixed-branch",
        "SELECT * FROM l JOIN r ON l.a = r.a WHERE l.b = 1 OR r.b < l.c"),
    ("infer-through-inequality", "different-types",
        "SELECT * FROM typed t JOIN l ON l.a > t.t WHERE t.t > '10'"),
    ("infer-from-min-max", "other-aggregate",
        "SELECT a, count(*) FROM l GROUP BY a HAVING max(b) > 1"),
    ("infer-from-min-max", "collation",
        "SELECT a FROM l GROUP BY a HAVING max(CAST(b AS TEXT) COLLATE nocase) > 'a'"),
    ("filter-below-window", "perhaps-unread",
        "SELECT * FROM (SELECT b, max(b) OVER (PARTITION BY a) AS m FROM l) d WHERE b > 1"),
    ("narrow-outer-join", "never-padded",
        "CREATE TABLE p (id INT PRIMARY KEY, a INT); CREATE TABLE k (p INT NOT NULL REFERENCES p (id)); \
         SELECT * FROM k LEFT JOIN p ON p.id = k.p WHERE p.a IS NULL"),
    ("infer-from-min-max", "not-a-number",
        "SELECT t FROM typed GROUP BY t HAVING max(f) > 1"),
    ("split-comparison", "null-fields",
        "SELECT * FROM l JOIN r ON (l.a, l.b) = (r.a, r.b)"),
    ("semi-join-below-aggregate", "reads-result",
        "SELECT a FROM l GROUP BY a HAVING sum(b) IN (SELECT a FROM r)"),
    ("semi-join-below-window", "not-on-keys",
        "SELECT * FROM (SELECT b, sum(c) OVER (PARTITION BY a) FROM l) d WHERE b IN (SELECT a FROM r)"),
    ("right-join-to-anti-join", "nullable-column",
        "SELECT r.a FROM l RIGHT JOIN r ON l.a = r.a WHERE l.b IS NULL"),
    ("scalar-subquery-to-join", "inexact-type",
        "SELECT (SELECT count(*) FROM r WHERE r.a < length(CAST(t.f AS TEXT))) FROM typed t"),
    ("drop-join-by-foreign-key", "filtered-parent",
        "CREATE TABLE p (a INT PRIMARY KEY, b INT); CREATE TABLE c (a INT REFERENCES p (a)); \
         SELECT c.a FROM c JOIN p ON p.a = c.a WHERE p.b = 1"),
    ("drop-left-join", "no-key",
        "SELECT l.a FROM l LEFT JOIN r ON l.a = r.a"),
    ("inner-join-to-semi-join", "no-key",
        "SELECT l.a FROM l JOIN r ON l.a = r.a"),
    ("left-join-to-anti-join", "nullable-column",
        "SELECT l.a FROM l LEFT JOIN r ON l.a = r.a WHERE r.b IS NULL"),
    ("narrow-outer-join", "unowned-column",
        "SELECT * FROM x LEFT JOIN y ON x.a = y.a WHERE b = 1"),
    ("narrow-outer-join", "unknown-function",
        "SELECT * FROM l LEFT JOIN r ON l.a = r.a WHERE is_big(r.b)"),
    ("narrow-outer-join", "accepts-null",
        "SELECT * FROM l LEFT JOIN r ON l.a = r.a WHERE coalesce(r.b, 0) < 5"),
    ("filter-into-join", "outer-join",
        "SELECT * FROM l LEFT JOIN r ON l.a = r.a WHERE l.b = 1 OR r.b = 2"),
    ("in-to-semi-join", "inner-join",
        "SELECT a FROM l WHERE a IN (SELECT a FROM r)"),
    ("in-to-semi-join", "volatile",
        "SELECT a FROM l WHERE a IN (SELECT a FROM r WHERE b < random())"),
    ("exists-to-semi-join", "unowned-column",
        "SELECT * FROM x, y WHERE EXISTS (SELECT sum(r.a) FROM r WHERE r.b < z GROUP BY r.c)"),
    ("exists-to-semi-join", "operator",
        "SELECT a FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.a < l.a GROUP BY GROUPING SETS ((r.b), (), ()))"),
    ("not-in-to-anti-join", "plain-anti-join",
        "SELECT a FROM l WHERE a NOT IN (SELECT a FROM r)"),
    ("subquery-to-mark-join", "semi-join",
        "SELECT a FROM l WHERE b = 1 OR a IN (SELECT a FROM r)"),
    ("subquery-to-mark-join", "reads-both-sides",
        "SELECT * FROM l LEFT JOIN r ON l.a + r.a IN (SELECT a FROM l)"),
    ("scalar-subquery-to-join", "no-input",
        "SELECT a FROM l LIMIT (SELECT max(a) FROM r)"),
    ("scalar-subquery-to-join", "collection",
        "SELECT ARRAY(SELECT a FROM r) FROM l"),
    ("scalar-subquery-to-join", "guarded",
        "SELECT CASE WHEN random() > 0 THEN (SELECT r.b FROM r WHERE r.a = l.a) END FROM l"),
    ("decorrelate-aggregate", "count-bug",
        "SELECT a, (SELECT count(*) FROM r WHERE r.a = l.a) FROM l"),
    ("decorrelate-by-outer-values", "volatile",
        "SELECT * FROM l, LATERAL (SELECT random() FROM r WHERE r.a < l.a) d"),
    ("decorrelate-by-outer-values", "operator",
        "SELECT * FROM l, LATERAL (SELECT b FROM r LIMIT l.a) d"),
];

#[test]
fn each_reason_is_given_and_each_unsound_move_changes_rows() {
    let request = Request { counterexamples: true, time_limit: Some(std::time::Duration::MAX), ..Request::default() };
    let fault = |&(rule, code, sql): &(&str, &str, &str)| {
        let report = Report::new(&job(&format!("{SCHEMA} {sql}")), &request, &Data::default()).expect(sql);
        let given: Vec<_> = report.trace.blocked.iter().map(|one| (one.rule.name, one.obstacle.code)).collect();
        let Some(at) = given.iter().position(|&one| one == (rule, code)) else {
            return Some(format!("{rule} does not say {code}, among {given:?}"));
        };
        let needs_rows =
            matches!(report.trace.blocked[at].obstacle.kind, ObstacleKind::Unsound | ObstacleKind::Unshown)
                && !sql.contains("random()");
        let has_rows = matches!(report.search(at), Some(Search::Found(_)));
        (needs_rows && !has_rows).then(|| format!("{rule} has no counterexample for {code}"))
    };
    let faults: Vec<String> = CASES.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_reason_lacks_a_query() {
    let mut found = 0;
    for entry in ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/rules")).flatten() {
        let source = std::fs::read_to_string(entry.path()).unwrap_or_default();
        let source: String = source.split_whitespace().collect();
        for maker in ["unsound(\"", "unsupported(\"", "inherent(\"", "unknown(\"", "::Unknown,\"", "new(kind,\""] {
            for code in source.split(maker).skip(1).filter_map(|rest| rest.split('"').next()) {
                assert!(CASES.iter().any(|case| case.1 == code), "{code} in {} has no query", entry.path().display());
                found += 1;
            }
        }
    }
    assert!(found >= 40, "the search found only {found} reasons");
}
