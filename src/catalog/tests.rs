//! What scripts leave in the catalog.

mod columns;
mod constraints;
mod functions;
mod layouts;

use std::sync::Arc;

use super::{Catalog, Name, Table};
use crate::dialect::Dialect;
use crate::planner::Workspace;

fn catalog(dialect: Dialect, script: &str) -> Arc<Catalog> {
    let mut workspace = Workspace::default();
    workspace.options.dialect = Some(dialect);
    let problems = workspace.add_schema("schema.sql", script);
    assert!(problems.is_empty(), "{script}: {}", problems[0].message);
    workspace.catalog
}

/// The table `t`, if the script leaves it declared.
fn table(dialect: Dialect, script: &str) -> Option<Arc<Table>> {
    catalog(dialect, script).table(&[Name::new("t")]).cloned()
}

fn names(table: &Table, positions: &[usize]) -> String {
    positions.iter().map(|&at| table.columns[at].name.as_str()).collect::<Vec<_>>().join(" ")
}

/// Checks each row, and reports all that differ.
fn check(rows: &[(Dialect, &str, &str)], describe: impl Fn(Dialect, &str) -> String) {
    let mut wrong = Vec::new();
    for &(dialect, script, expected) in rows {
        let found = describe(dialect, script);
        if found != expected {
            wrong.push(format!("{script}\n  gives {found:?}, not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
