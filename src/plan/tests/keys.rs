use super::{bound, output};
use crate::plan::{Conjunct, Expr, Join, JoinKind, JoinSource, Plan, Side};

/// Whether the result is unique on the columns that it names `x` and `y`.
fn is_key(sql: &str) -> bool {
    let query = bound(sql);
    let columns = query.columns.iter().filter(|column| column.name.is("x") || column.name.is("y"));
    query.plan.is_unique_on(&columns.cloned().collect())
}

#[test]
fn these_are_keys() {
    for sql in [
        "SELECT id AS x FROM l",
        "SELECT u AS x FROM r",
        "SELECT a AS x, b AS y FROM pair",
        "SELECT a AS x FROM pair WHERE b = 3",
        "SELECT k AS x FROM l WHERE id = 3",
        "SELECT k AS x FROM l GROUP BY k",
        "SELECT DISTINCT k AS x FROM l",
        "SELECT DISTINCT ON (k) k AS x, n FROM l",
        "SELECT k AS x FROM l LIMIT 1",
        "SELECT max(k) AS x FROM l",
        "SELECT k AS x FROM l UNION SELECT k FROM r",
        "SELECT id AS x, rank() OVER (ORDER BY k) FROM l ORDER BY k",
        "SELECT l.id AS x FROM l JOIN r ON r.id = l.k",
        "SELECT r.id AS x FROM l JOIN r ON r.k = l.id",
        "SELECT l.id AS x FROM l LEFT JOIN r ON r.u = l.k",
    ] {
        assert!(is_key(sql), "{sql}");
    }
}

#[test]
fn these_are_not_keys() {
    for sql in [
        "SELECT k AS x FROM l",
        "SELECT a AS x FROM pair",
        "SELECT a AS x FROM pair WHERE b > 3",
        "SELECT a AS x FROM pair WHERE b = c",
        "SELECT a AS x FROM pair WHERE b = random()",
        "SELECT a AS x FROM pair WHERE b = 1 OR b = 2",
        "SELECT k AS x FROM r WHERE code = 1",
        "SELECT id % 2 AS x FROM l",
        "SELECT k AS x FROM l GROUP BY k, n",
        "SELECT k AS x FROM l GROUP BY GROUPING SETS ((k), (k))",
        "SELECT k AS x FROM l LIMIT 2",
        "SELECT id AS x FROM l UNION ALL SELECT id FROM r",
        "SELECT id AS x, generate_series(1, 2) FROM l",
        "SELECT l.id AS x FROM l JOIN r ON r.k = l.k",
        "SELECT r.id AS x FROM l JOIN r ON r.id = l.k",
        "SELECT l.id AS x FROM l JOIN r ON r.id >= l.k",
        "SELECT l.id AS x FROM l CROSS JOIN r",
    ] {
        assert!(!is_key(sql), "{sql}");
    }
}

#[test]
fn null_matches_one_group_but_many_rows_of_a_unique_column() {
    let matches_once = |right: &str| {
        let query = bound(&format!("SELECT 1 FROM l JOIN {right} ON l.k IS NOT DISTINCT FROM t.u"));
        let join = query.plan.nodes().find(|node| node.as_join().is_some()).expect("there is a join");
        join.has_at_most_one_match_in(Side::Right)
    };
    assert!(!matches_once("r AS t"));

    let groups = bound("SELECT k FROM r GROUP BY k").plan.input().clone();
    let left = bound("SELECT k FROM l");
    let same = Expr::from(&output(&left, "k")).same_as((&groups.outputs()[0]).into());
    let on = vec![Conjunct::made(same)];
    let join = Join::new(JoinKind::Inner, on, JoinSource::Made);
    assert!(Plan::join(join, left.plan, groups, None).has_at_most_one_match_in(Side::Right));
}

#[test]
fn exactly_one_row() {
    for (sql, expected) in [
        ("SELECT count(*) FROM l", true),
        ("SELECT 1", true),
        ("SELECT count(*) FROM l GROUP BY k", false),
        ("SELECT count(*) FROM l HAVING count(*) > 1", false),
        ("SELECT k FROM l LIMIT 1", false),
        ("SELECT generate_series(1, count(*)) FROM l", false),
    ] {
        assert_eq!(bound(sql).plan.has_one_row(), expected, "{sql}");
    }
}
