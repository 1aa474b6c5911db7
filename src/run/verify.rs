//! Runs a query and each step on small databases, and compares the rows.

use super::Inserts;
use super::schema::Schema;
use super::search::{Check, Contender, Goal, Question, search};
use crate::optimize::Trace;
use crate::plan::Plan;
use crate::source::{Dialect, ParsedQuery};

pub struct Verification {
    /// Whether the reference is the user's own text, and not the first plan.
    pub against_text: bool,
    pub first_plan: Check,
    pub steps: Vec<Check>,
    pub stand_ins: Vec<String>,
    /// Whether the file's INSERTs made one of the databases, or why they could not.
    pub used_inserts: Result<bool, String>,
}

impl Verification {
    pub fn differs(&self) -> bool {
        self.steps.iter().chain([&self.first_plan]).any(|check| matches!(check, Check::Differs(_)))
    }
}

pub fn verify(trace: &Trace, parsed: &ParsedQuery, inserts: &Inserts) -> Verification {
    let query = &trace.query;
    let schema = Schema::of(query);
    let own_rows = inserts.dataset(&schema);
    let plans: Vec<Plan> = std::iter::once(query.plan.clone()).chain(trace.plans()).collect();
    let rivals: Vec<Contender> = plans.iter().map(|plan| Contender { plan, columns: &query.columns }).collect();
    let mut findings = search(&Question {
        goal: Goal::Confirm,
        schema: &schema,
        dialect: parsed.dialect,
        reference: rivals[0],
        text: Some(parsed.tokens.span.text()).filter(|text| means_the_same_in_sqlite(text, parsed.dialect)),
        rivals: &rivals,
        own_rows: own_rows.as_ref().ok().and_then(Option::as_ref),
    });
    Verification {
        against_text: findings.against_text,
        first_plan: findings.checks.remove(0),
        steps: findings.checks,
        stand_ins: findings.stand_ins,
        used_inserts: own_rows.map(|dataset| dataset.is_some()),
    }
}

/// False if the text may hold something that SQLite accepts and reads in its own way. Erring so costs nothing.
fn means_the_same_in_sqlite(text: &str, dialect: Dialect) -> bool {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let traps = [
        has(&["semi", "anti", "minus", "only", "rowid"]),
        has(&["intersect"]) && has(&["union", "except"]),
        has(&["right", "full"]) && text.contains(','),
        has(&["using", "natural"]),
        has(&["order"]) && has(&["limit", "over"]),
        has(&["with"]) && has(&["union"]) && !has(&["recursive"]),
        text.contains("||") || text.contains('\\'),
        dialect.has_c_strings() && text.contains('"'),
    ];
    dialect == Dialect::Sqlite || !traps.contains(&true)
}
