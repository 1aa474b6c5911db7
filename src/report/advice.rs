//! A report's warnings, and the fixes for them and for its blocked moves. A fix is tried when it is first asked for.

use std::cell::OnceCell;

use super::{Report, exposure};
use crate::advice::{Adviser, Fix, TextEdit};
use crate::bind::bind_together;
use crate::engine::RuleSet;
use crate::optimize::{Outcome, Trace};
use crate::plan::ConditionId;
use crate::planner::Job;
use crate::pruning::Wrapped;
use crate::rules::{Obstacle, Remedy, Warning, WarningCode};
use crate::run::{Check, Setting, compare_queries};
use crate::source::FileEdit;

pub struct Fixes {
    adviser: Adviser,
    of_blocked: Vec<OnceCell<Vec<Fix>>>,
    of_warnings: Vec<OnceCell<Option<Fix>>>,
}

impl Fixes {
    pub(super) fn new(job: &Job, rule_set: &RuleSet, trace: &Trace, warnings: &[Warning]) -> Self {
        Self {
            adviser: Adviser::new(&job.query, &job.catalog, rule_set, trace),
            of_blocked: trace.blocked.iter().map(|_| OnceCell::new()).collect(),
            of_warnings: warnings.iter().map(|_| OnceCell::new()).collect(),
        }
    }
}

impl Report {
    /// The edits that get the condition of a blocked move through, best first.
    pub fn fixes(&self, blocked: usize) -> &[Fix] {
        self.fixes.of_blocked[blocked].get_or_init(|| {
            let blocked = &self.trace.blocked[blocked];
            let [id] = blocked.sources() else { return Vec::new() };
            blocked.obstacle.remedies.iter().filter_map(|remedy| self.tried(*id, remedy)).collect()
        })
    }

    /// The edit that does away with a warning.
    pub fn fix_for_warning(&self, warning: usize) -> Option<&Fix> {
        let Warning { condition, remedy, .. } = &self.warnings[warning];
        self.fixes.of_warnings[warning].get_or_init(|| self.tried((*condition)?, remedy.as_ref()?)).as_ref()
    }

    /// A fix's edits, in bytes of the file as it is saved. `None` if its encoding cannot hold them.
    pub fn file_edits(&self, fix: &Fix) -> Option<Vec<FileEdit>> {
        let in_file = |edit: &TextEdit| match &self.saved {
            Some(saved) => saved.edit(edit.range.clone(), &edit.text),
            None => Some(FileEdit { range: edit.range.clone(), text: edit.text.clone() }),
        };
        fix.edits.iter().map(in_file).collect()
    }

    /// Looks for rows on which each fix changes the result.
    pub(super) fn run_fixes(&self, setting: &Setting) {
        let of_warnings = (0..self.warnings.len()).filter_map(|index| self.fix_for_warning(index));
        let fixes: Vec<&Fix> =
            of_warnings.chain((0..self.trace.blocked.len()).flat_map(|index| self.fixes(index))).collect();
        for (done, fix) in fixes.iter().enumerate() {
            let share = Setting { deadline: setting.deadline.shared_among(fixes.len() - done), ..*setting };
            let check = match bind_together([(&self.source, setting.catalog), (&fix.edited, setting.catalog)]) {
                Ok([written, edited]) => compare_queries([&written.query, &edited.query], &share, true).check,
                Err(problem) => Check::Unchecked(problem.message),
            };
            fix.check.get_or_init(|| check);
        }
    }

    fn tried(&self, id: ConditionId, remedy: &Remedy) -> Option<Fix> {
        self.fixes.adviser.fix(&self.trace, id, remedy)
    }

    /// All the advice on a blocked move in words: what would settle it, and what to write instead.
    pub fn help(&self, blocked: usize) -> Option<String> {
        let to_settle = self.trace.blocked[blocked].obstacle.help.clone();
        let sentences: Vec<String> =
            to_settle.into_iter().chain(self.fixes(blocked).iter().map(Fix::sentences)).collect();
        if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
    }

    /// As `help`, for an obstacle that `outcome`'s condition meets on its way to a scan. Only the first is a blocked move.
    pub fn help_on_route(&self, outcome: &Outcome, obstacle: &Obstacle) -> Option<String> {
        let is_same = |index: &&usize| {
            let own = &self.trace.blocked[**index].obstacle;
            own.code == obstacle.code && own.is_at(obstacle)
        };
        outcome.blocked.iter().find(is_same).map_or_else(|| obstacle.help.clone(), |&index| self.help(index))
    }
}

pub(super) fn warnings(trace: &Trace, wrapped: &[Wrapped], job: &Job) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = trace.steps.iter().filter_map(|step| step.firing.warning.clone()).collect();
    warnings.extend(exposure::warnings(trace, job.query.dialect));
    for one in wrapped {
        let condition = one.filter.sources.first().copied();
        warnings.push(Warning {
            code: WarningCode::WrappedColumn(one.layout),
            text: one.to_string(),
            span: condition.map(|id| trace.query.conditions[id.0].span.clone()),
            condition,
            remedy: Some(Remedy::UnwrapColumn),
        });
    }
    // Copies of a CTE give the same warning again.
    let mut seen = rustc_hash::FxHashSet::default();
    warnings.retain(|warning| seen.insert(warning.text.clone()));
    warnings
}
