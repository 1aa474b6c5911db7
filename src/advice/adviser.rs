//! Tries each remedy: edits the statement, binds and plans it, and looks whether that helped.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::sync::Arc;

use super::fix::Fix;
use super::proposal::{Goal, Proposal, Subject};
use super::{by_hand, inside, joins, not_exists, unwrap};
use crate::catalog::Catalog;
use crate::engine::RuleSet;
use crate::optimize::{self, Ending, Outcome, Place, Trace};
use crate::plan::{Column, ConditionId, Expr, JoinKind};
use crate::pruning::wrapped_columns;
use crate::rules::{Effect, Recast, Remedy};
use crate::source::{Change, ParsedQuery, Span};

/// Each trial plans the query anew, so all of one query's trials together may take about so many steps.
const MOST_STEPS: usize = 6_000;
const FEWEST_TRIALS: usize = 2;
/// Even a remedy that comes to no edit costs a walk over the plan.
const MOST_REMEDIES: usize = 200;

pub struct Adviser {
    query: Arc<ParsedQuery>,
    catalog: Arc<Catalog>,
    rule_set: RuleSet,
    trials_left: Cell<usize>,
    remedies_left: Cell<usize>,
}

/// The statement after an edit.
struct Trial<'a> {
    source: Arc<ParsedQuery>,
    trace: Trace,
    changes: &'a [Change],
    /// Where the statement starts in its file. The edited one starts at 0.
    old_start: usize,
}

impl Adviser {
    pub fn new(query: &Arc<ParsedQuery>, catalog: &Arc<Catalog>, rule_set: &RuleSet, trace: &Trace) -> Self {
        let cost = trace.steps.len() + trace.query.plan.size();
        let trials = if trace.ending == Ending::Settled { (MOST_STEPS / cost).max(FEWEST_TRIALS) } else { 0 };
        Self {
            query: Arc::clone(query),
            catalog: Arc::clone(catalog),
            rule_set: rule_set.clone(),
            trials_left: Cell::new(trials),
            remedies_left: Cell::new(MOST_REMEDIES),
        }
    }

    /// The remedy as an edit, if there is one that helps this condition.
    pub fn fix(&self, trace: &Trace, id: ConditionId, remedy: &Remedy) -> Option<Fix> {
        if self.trials_left.get() == 0 || self.remedies_left.get() == 0 {
            return None;
        }
        self.remedies_left.set(self.remedies_left.get() - 1);
        let Proposal { title, rows, editor, goal } = propose(Subject { query: &self.query, trace, id }, remedy)?;
        let edits = editor.written_edits()?;
        let changes = editor.changes()?;
        self.trials_left.set(self.trials_left.get() - 1);

        let source = self.query.changed(&changes)?;
        let query = crate::bind::bind_inlining(&source, &self.catalog, self.rule_set.profile().inlining).ok()?.query;
        let old_start = self.query.tokens.span.range().start;
        let trial =
            Trial { source, trace: optimize::optimize(query, &self.rule_set, None), changes: &changes, old_start };
        let has_same_columns = trial.trace.query.columns.len() == trace.query.columns.len();
        if !has_same_columns || !self.is_met(&goal, &trial) {
            return None;
        }
        let file = Arc::clone(self.query.tokens.span.file.written());
        Some(Fix { title, rows, edits, file, edited: trial.source, check: OnceCell::new() })
    }

    fn is_met(&self, goal: &Goal, trial: &Trial) -> bool {
        match goal {
            Goal::Arrives(range) => all_and_any(&trial.outcomes_in(range), arrives),
            Goal::Prunes(range) => {
                let wrapped = wrapped_columns(&trial.trace.after, &self.catalog, self.query.dialect);
                let prunes = |outcome: &Outcome| {
                    let reaches_scan = outcome.places.iter().any(|place| matches!(place, Place::Scan(_)));
                    reaches_scan && wrapped.iter().all(|one| !one.filter.sources.contains(&outcome.id))
                };
                all_and_any(&trial.outcomes_in(range), prunes)
            }
            Goal::AntiJoin { condition, reads } => trial.outcomes_in(condition).into_iter().any(|outcome| {
                let now_read = trial.trace.query.conditions[outcome.id.0].expr.columns();
                let is_namesake = |new: &Column, old: &Column| new.name == old.name && new.qualifier == old.qualifier;
                let is_still_read = |old: &Column| now_read.iter().any(|new| is_namesake(new, old));
                let is_anti_join = |place: &Place| matches!(place, Place::Recast(Recast::Join(JoinKind::Anti)));
                outcome.places.iter().any(is_anti_join) && reads.iter().filter_map(Expr::as_column).all(is_still_read)
            }),
            Goal::StaysOuter(keyword) => {
                let keyword = trial.moved(*keyword..*keyword + 1);
                !trial.trace.steps.iter().any(|step| match &step.firing.effect {
                    Some(Effect::Narrowed { join, .. }) => join.span().is_some_and(|own| trial.overlaps(own, &keyword)),
                    None => false,
                })
            }
        }
    }
}

fn propose<'a>(subject: Subject<'a>, remedy: &Remedy) -> Option<Proposal<'a>> {
    match remedy {
        Remedy::KeepUnmatched { join } => joins::keep_unmatched(subject, join),
        Remedy::MoveToWhere => joins::move_to_where(subject),
        Remedy::TestJoinKey { column, key } => joins::test_join_key(subject, column, key),
        Remedy::FilterFirst(barrier, place) => inside::filter_first(subject, *barrier, place),
        Remedy::AddToPartition(place) => inside::add_to_partition(subject, place),
        Remedy::DropMaterialized(cte) => inside::drop_materialized(subject, cte),
        Remedy::FilterFirstBranch(cte) => inside::filter_first_branch(subject, cte),
        Remedy::WriteCopy { link, copy } => by_hand::write_copy(Subject { id: *link, ..subject }, copy),
        Remedy::WriteInnerJoin(place) => by_hand::write_inner_join(subject, place),
        Remedy::UseNotExists => not_exists::use_not_exists(subject),
        Remedy::UnwrapColumn => unwrap::unwrap_column(subject),
    }
}

fn all_and_any(outcomes: &[&Outcome], test: impl Fn(&Outcome) -> bool) -> bool {
    !outcomes.is_empty() && outcomes.iter().all(|outcome| test(outcome))
}

fn arrives(outcome: &Outcome) -> bool {
    let is_held = |place: &Place| matches!(place, Place::Above(_) | Place::StillInOn(_));
    outcome.places.iter().any(|place| matches!(place, Place::Scan(_))) && !outcome.places.iter().any(is_held)
}

impl Trial<'_> {
    /// Where a range of the old text is now. It takes in what was inserted at its end.
    fn moved(&self, old: Range<usize>) -> Range<usize> {
        let shifted = |offset: usize, is_before: &dyn Fn(&Change) -> bool| {
            let earlier = self.changes.iter().filter(|change| is_before(change));
            earlier.fold(offset - self.old_start, |at, change| at + change.text.len() - change.range.len())
        };
        let start = shifted(old.start, &|change| change.range.start < old.start && change.range.end <= old.start);
        start..shifted(old.end, &|change| change.range.end <= old.end)
    }

    fn overlaps(&self, span: &Span, range: &Range<usize>) -> bool {
        self.source.tokens.span.contains(span) && span.range().start < range.end && range.start < span.range().end
    }

    /// Those of the conditions that start in what was this range.
    fn outcomes_in(&self, old: &Range<usize>) -> Vec<&Outcome> {
        let range = self.moved(old.clone());
        let starts_inside = |outcome: &&Outcome| {
            let span = &self.trace.query.conditions[outcome.id.0].span;
            self.source.tokens.span.contains(span) && range.contains(&span.range().start)
        };
        self.trace.outcomes.iter().filter(starts_inside).collect()
    }
}
