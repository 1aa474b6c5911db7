//! Whether two queries return the same rows.

use super::judge::Goal;
use super::schema::{Contender, Keeping, Schema, UsedColumn};
use super::search::{Check, LeftOut, Question, search};
use super::setting::Setting;
use crate::catalog::{Name, Table, Type};
use crate::plan::Query;
use crate::sql::embedded_name;

pub struct Equivalence {
    pub check: Check,
    /// How many databases the first query ran on.
    pub databases: usize,
    /// Both ran on all of those, and neither gave a row that depends on the data.
    pub are_both_empty: bool,
    pub left_out: LeftOut,
    pub stand_ins: Vec<String>,
    /// Each parameter, with the literal that took its place.
    pub parameters: Vec<(String, String)>,
    /// The tables with a CHECK that the rows may break.
    pub unkept_checks: Vec<Name>,
    /// The columns whose type is not declared, as `table.column`, each with the type that its use suggests.
    pub guessed_types: Vec<(String, Type)>,
}

/// Without `shrinks`, a difference comes on whatever rows first showed it.
pub fn compare_queries(queries: [&Query; 2], setting: &Setting, shrinks: bool) -> Equivalence {
    let mut equivalence = Equivalence {
        check: Check::Unchecked(String::new()),
        databases: 0,
        are_both_empty: false,
        left_out: LeftOut::default(),
        stand_ins: Vec::new(),
        parameters: Vec::new(),
        unkept_checks: Vec::new(),
        guessed_types: Vec::new(),
    };
    if let Some(reason) = objection(queries) {
        return Equivalence { check: Check::Unchecked(reason), ..equivalence };
    }
    let both = queries.map(|query| Contender { plan: &query.plan, columns: &query.columns });
    let schema = Schema::of(&both, Keeping::Declared(setting.catalog), setting.dialect);
    let own_rows = setting.inserts.dataset(&schema).unwrap_or_default();
    let mut findings = search(&Question {
        goal: Goal::Compare,
        schema: &schema,
        reference: both[0],
        text: None,
        rivals: &both[1..],
        guides: &both,
        own_rows: own_rows.as_ref(),
        deadline: setting.deadline,
        shrinks,
    });
    for needs in findings.needs {
        equivalence.stand_ins.extend(needs.stand_ins);
        equivalence.parameters.extend(needs.parameters);
    }
    equivalence.stand_ins.sort();
    equivalence.stand_ins.dedup();
    equivalence.parameters.sort();
    equivalence.parameters.dedup();
    for used in &schema.tables {
        let is_guessed = |column: &&UsedColumn| used.table.columns[column.position].ty == Type::Unknown;
        let named = |column: &UsedColumn| (format!("{}.{}", used.table.name(), column.name), column.ty);
        equivalence.guessed_types.extend(used.columns.iter().filter(is_guessed).map(named));
    }
    Equivalence {
        check: findings.checks.remove(0),
        databases: findings.databases,
        are_both_empty: findings.agree_on_no_rows,
        left_out: findings.left_out.remove(0),
        unkept_checks: schema.unkept_checks,
        ..equivalence
    }
}

/// Why the two cannot be run on one database and compared, if they cannot.
fn objection([first, second]: [&Query; 2]) -> Option<String> {
    let stars = |query: &Query| query.columns.iter().filter(|column| column.is_rest()).count();
    if stars(first) != stars(second) {
        return Some("one of them selects `*` from a table whose columns we do not know; give --schema".into());
    }
    let layout = |table: &Table| table.columns.iter().map(|own| (own.name.key(), own.ty)).collect::<Vec<_>>();
    for ours in first.plan.scans().map(|scan| &scan.table) {
        let mut namesakes = second.plan.scans().map(|scan| &scan.table).filter(|theirs| theirs.name() == ours.name());
        if namesakes.any(|theirs| embedded_name(theirs) == embedded_name(ours) && layout(theirs) != layout(ours)) {
            return Some(format!("the two files do not declare {} in the same way", ours.name()));
        }
    }
    None
}
