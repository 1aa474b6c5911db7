//! Makes a forbidden move anyway, and searches for rows on which it changes the result.

use super::Inserts;
use super::results::Discrepancy;
use super::schema::Schema;
use super::script::{create_script, insert_script};
use super::search::{Check, Contender, Goal, Question, search};
use crate::plan::{Plan, Query};
use crate::source::Dialect;

pub enum Search {
    Found(Box<Counterexample>),
    NotFound { databases: usize },
    NotRun(String),
}

pub struct Counterexample {
    pub difference: Discrepancy,
    /// The scripts that make its tables on another database.
    pub creates: String,
    pub inserts: String,
    pub wrong: Plan,
}

pub fn find_counterexample(query: &Query, wrong: Plan, dialect: Dialect, inserts: &Inserts) -> Search {
    let schema = Schema::of(query);
    let own_rows = inserts.dataset(&schema).unwrap_or_default();
    let mut findings = search(&Question {
        goal: Goal::Refute,
        schema: &schema,
        dialect,
        reference: Contender { plan: &query.plan, columns: &query.columns },
        text: None,
        rivals: &[Contender { plan: &wrong, columns: &query.columns }],
        own_rows: own_rows.as_ref(),
    });
    match findings.checks.remove(0) {
        Check::Same { databases, .. } => Search::NotFound { databases },
        Check::Unchecked(reason) => Search::NotRun(reason),
        Check::Differs(found) => {
            let filled = schema.tables.iter().zip(&found.tables);
            Search::Found(Box::new(Counterexample {
                creates: schema.tables.iter().map(create_script).collect(),
                inserts: filled.map(|(table, shown)| insert_script(table, &shown.rows)).collect(),
                difference: *found,
                wrong,
            }))
        }
    }
}
