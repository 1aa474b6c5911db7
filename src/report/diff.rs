//! `explain diff`: whether two queries return the same rows, and how their plans differ.

mod changes;
mod likeness;

pub use changes::{PlanChange, Which};

use std::time::Duration;

use super::parallel::map_in_parallel;
use crate::bind::bind_together;
use crate::catalog::Type;
use crate::dialect::Dialect;
use crate::engine::RuleSet;
use crate::optimize::optimize;
use crate::plan::{Query, and_list};
use crate::planner::{Job, contained};
use crate::run::{self, Check, Deadline, Discrepancy, Equivalence, Inserts, LeftOut, Setting, Shows, USUAL_TIME_LIMIT};
use crate::source::Diagnostic;

/// Queries with different plans are run against each other to group them, up to this many plans.
const MOST_PLANS_TO_GROUP: usize = 48;

pub struct Differ {
    pub rule_set: RuleSet,
    pub time_limit: Option<Duration>,
}

pub struct Diff {
    pub verdict: Verdict,
    /// How many databases were tried.
    pub databases: usize,
    pub left_out: LeftOut,
    pub has_one_plan: bool,
    pub changes: Vec<PlanChange>,
    pub assumptions: Vec<String>,
    /// Each parameter, with the literal that took its place.
    pub parameters: Vec<(String, String)>,
    pub stand_ins: Vec<String>,
    pub problems: Vec<Diagnostic>,
    /// Equal for second queries with one final plan.
    plan_likeness: Option<u64>,
}

pub enum Verdict {
    /// With `is_cut_short`, the time limit ended the search.
    Same {
        with_rows: usize,
        is_cut_short: bool,
    },
    Differs(Box<Discrepancy>),
    /// It may have rows on which they differ in some readings.
    Unchecked(String, Option<Box<Discrepancy>>),
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Same { .. } => "same",
            Verdict::Differs(_) => "differs",
            Verdict::Unchecked(..) => "unchecked",
        }
    }
}

/// A fault in the first query is told once, and not with each of the others.
pub fn check_binds(job: &Job) -> Result<(), Diagnostic> {
    contained(|| crate::bind::bind(&job.query, &job.catalog).map(drop)).unwrap_or_else(|bug| Err(job.error(bug)))
}

impl Differ {
    pub fn diff(&self, first: &Job, second: &Job) -> Result<Diff, Diagnostic> {
        contained(|| self.uncontained(first, second)).unwrap_or_else(|bug| Err(second.error(bug)))
    }

    fn uncontained(&self, first: &Job, second: &Job) -> Result<Diff, Diagnostic> {
        let [ours, theirs] = bind_together([first, second].map(|job| (&job.query, &*job.catalog)))?;
        let mut problems = Vec::new();
        let equivalence = self.run([first, second], [&ours.query, &theirs.query], true, &mut problems);
        let traces = [ours.query, theirs.query].map(|query| optimize(query, &self.rule_set, None));
        let finals = [0, 1].map(|at| (&traces[at].after, traces[at].query.columns.as_slice()));
        let likenesses = finals.map(|(plan, columns)| likeness::of_query(plan, columns));
        let has_one_plan = likenesses[0].is_some() && likenesses[0] == likenesses[1];
        let mut assumptions: Vec<String> = Vec::new();
        for assumption in
            [&first.choices, &second.choices, &ours.assumptions, &theirs.assumptions].into_iter().flatten()
        {
            if !assumptions.contains(assumption) {
                assumptions.push(assumption.clone());
            }
        }
        let dialect = dialect_of(first, second);
        if dialect != Dialect::Generic && !first.query.dialect_was_named {
            assumptions.push(format!("both are {}, going by their words; --dialect names another", dialect.title()));
        }
        assumptions.extend(guessed_types(&equivalence.guessed_types));
        if !equivalence.unkept_checks.is_empty() {
            let tables = and_list(&equivalence.unkept_checks);
            assumptions.push(format!("a CHECK of {tables} cannot be computed here, so the rows may break it"));
        }
        Ok(Diff {
            verdict: verdict(&equivalence, has_one_plan),
            databases: match equivalence.check {
                Check::Same { databases, .. } => databases,
                _ => equivalence.databases,
            },
            left_out: equivalence.left_out,
            has_one_plan,
            changes: if has_one_plan { Vec::new() } else { changes::between(finals) },
            assumptions,
            parameters: equivalence.parameters,
            stand_ins: equivalence.stand_ins,
            problems,
            plan_likeness: likenesses[1],
        })
    }

    fn run(&self, jobs: [&Job; 2], queries: [&Query; 2], shrinks: bool, problems: &mut Vec<Diagnostic>) -> Equivalence {
        let [first, second] = jobs;
        let with_rows = if first.inserts.is_empty() { second } else { first };
        let inserts = Inserts::read(&with_rows.inserts.iter().cloned().collect::<Vec<_>>(), problems);
        let setting = Setting {
            dialect: dialect_of(first, second),
            catalog: &second.catalog,
            inserts: &inserts,
            deadline: Deadline::after(self.time_limit.unwrap_or(USUAL_TIME_LIMIT)),
        };
        run::compare_queries(queries, &setting, shrinks)
    }

    fn are_alike(&self, first: &Job, second: &Job) -> bool {
        let compare = || {
            let [ours, theirs] = bind_together([first, second].map(|job| (&job.query, &*job.catalog))).ok()?;
            Some(self.run([first, second], [&ours.query, &theirs.query], false, &mut Vec::new()).check)
        };
        matches!(contained(compare), Ok(Some(Check::Same { .. })))
    }

    /// Sorts queries that differ from one reference into those that fail in the same way: they reach one plan, or no
    /// rows tell them apart. It gives positions in `failures`, with the largest group first.
    pub fn grouped(&self, failures: &[(&Job, &Diff)]) -> Vec<Vec<usize>> {
        let mut by_plan: Vec<Vec<usize>> = Vec::new();
        for (at, (_, diff)) in failures.iter().enumerate() {
            let has_plan = |group: &&mut Vec<usize>| failures[group[0]].1.plan_likeness == diff.plan_likeness;
            match by_plan.iter_mut().find(has_plan) {
                Some(group) if diff.plan_likeness.is_some() => group.push(at),
                _ => by_plan.push(vec![at]),
            }
        }
        by_plan.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (number, group) in by_plan.into_iter().enumerate() {
            let leaders = groups.iter().map(|own| failures[own[0]].0);
            let leaders: Vec<&Job> = if number < MOST_PLANS_TO_GROUP { leaders.collect() } else { Vec::new() };
            let answers = map_in_parallel(leaders, |leader| self.are_alike(leader, failures[group[0]].0));
            match answers.iter().position(|is_alike| *is_alike) {
                Some(at) => groups[at].extend(group),
                None => groups.push(group),
            }
        }
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group[0]));
        groups
    }
}

fn dialect_of(first: &Job, second: &Job) -> Dialect {
    if first.query.dialect == Dialect::Generic { second.query.dialect } else { first.query.dialect }
}

/// `x > 99` is the same as `x >= 100` only for an integer, so the guess must be told.
fn guessed_types(columns: &[(String, Type)]) -> Option<String> {
    if columns.is_empty() {
        return None;
    }
    let others: Vec<String> =
        columns.iter().filter(|(_, ty)| *ty != Type::INT).map(|(name, ty)| format!("{name} as {ty}")).collect();
    let exceptions =
        if others.is_empty() { String::new() } else { format!(", but {}, going by their use", and_list(others)) };
    Some(format!("columns with no declared type are tried as INTEGER{exceptions}"))
}

fn verdict(equivalence: &Equivalence, has_one_plan: bool) -> Verdict {
    match equivalence.check.clone() {
        Check::Same { with_rows, is_cut_short, .. } => Verdict::Same { with_rows, is_cut_short },
        Check::Unchecked(_) if equivalence.are_both_empty && has_one_plan => {
            Verdict::Same { with_rows: 0, is_cut_short: false }
        }
        Check::Unchecked(_) if equivalence.are_both_empty => Verdict::Unchecked(
            "no database was found on which either returns a row that depends on the data".into(),
            None,
        ),
        Check::Unchecked(reason) => Verdict::Unchecked(reason, None),
        Check::Differs(found) => match found.shows {
            Shows::Rows | Shows::Order => Verdict::Differs(found),
            Shows::InSomeDialects => {
                let reason = "they differ as PostgreSQL reads them, and not as DuckDB does; give --dialect";
                Verdict::Unchecked(reason.into(), Some(found))
            }
            Shows::WithStandIns => {
                let unknowns = and_list(&equivalence.stand_ins);
                Verdict::Unchecked(
                    format!("they differ with stand-ins for {unknowns}, which we cannot compute"),
                    Some(found),
                )
            }
        },
    }
}
