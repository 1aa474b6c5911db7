//! Runs a query and each step on small databases, and compares the rows.

use super::judge::Goal;
use super::schema::{Contender, Keeping, Schema};
use super::search::{Check, Question, search};
use super::setting::Setting;
use crate::optimize::Trace;
use crate::plan::Plan;
use crate::source::{Dialect, ParsedQuery};
use crate::sql::Needs;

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

pub fn verify(trace: &Trace, parsed: &ParsedQuery, setting: &Setting) -> Verification {
    let query = &trace.query;
    let plans: Vec<Plan> = std::iter::once(query.plan.clone()).chain(trace.plans()).collect();
    let rivals: Vec<Contender> = plans.iter().map(|plan| Contender { plan, columns: &query.columns }).collect();
    let schema = Schema::of(&rivals[..1], Keeping::Enforced(setting.catalog), setting.dialect);
    let own_rows = setting.inserts.dataset(&schema);
    let mut findings = search(&Question {
        goal: Goal::Confirm,
        schema: &schema,
        reference: rivals[0],
        text: if means_the_same_in_sqlite(parsed) { Some(parsed.tokens.span.text()) } else { None },
        guides: &rivals[..1],
        deadline: setting.deadline,
        shrinks: true,
        rivals: &rivals,
        own_rows: own_rows.as_ref().ok().and_then(Option::as_ref),
    });
    Verification {
        against_text: findings.against_text,
        first_plan: findings.checks.remove(0),
        steps: findings.checks,
        stand_ins: findings.needs.first().map(Needs::unknowns).unwrap_or_default(),
        used_inserts: findings.objection_to_own_rows.map_or_else(|| own_rows.map(|dataset| dataset.is_some()), Err),
    }
}

/// False if the text may hold something that SQLite accepts and reads in its own way. Erring so costs nothing.
fn means_the_same_in_sqlite(parsed: &ParsedQuery) -> bool {
    let text = parsed.tokens.span.text();
    let dialect = parsed.dialect;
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
        text.contains(['"', '`', '[', '#', '@', '^', '!']) || !parsed.tokens.span.file.text.is_ascii(),
        // Dialects differ on whether a name there is the column or the select list's alias.
        has(&["group", "having"]) && !matches!(dialect, Dialect::Generic | Dialect::Postgres),
        has(&["isnull", "notnull", "glob", "match", "regexp", "collate", "any_value", "arbitrary"]),
    ];
    if dialect == Dialect::Sqlite { !has(&["like", "rowid"]) } else { !traps.contains(&true) }
}
