//! Truth tables for what the rules ask of a plan. Each row is SQL, bound and left as it is written.

mod column_sets;
mod keys;
mod not_null;
mod null_rejection;

use super::{Column, Query};
use crate::planner::Workspace;

const SCHEMA: &str = "
    CREATE TABLE l (id INT PRIMARY KEY, k INT, n INT NOT NULL, s TEXT);
    CREATE TABLE r (id INT PRIMARY KEY, k INT, n INT NOT NULL, s TEXT, u INT UNIQUE, code TEXT UNIQUE, d DATE,
        flag BOOLEAN, rate REAL, tags INT[]);
    CREATE TABLE pair (a INT, b INT, c INT, PRIMARY KEY (a, b));";

fn bound(sql: &str) -> Query {
    let job = Workspace::default().jobs("test", &format!("{SCHEMA}\n{sql}")).pop().expect("there is a query");
    let job = job.unwrap_or_else(|problem| panic!("{sql}: {}", problem.message));
    crate::bind::bind(&job.query, &job.catalog).unwrap_or_else(|problem| panic!("{sql}: {}", problem.message)).query
}

/// The result's column of this name.
fn output(query: &Query, name: &str) -> Column {
    query.columns.iter().find(|column| column.name.is(name)).expect("the query selects it").clone()
}
