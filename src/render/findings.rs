//! Where each condition ends up, the notes on the moves that were not made, and the closing answer.

use rustc_hash::FxHashMap;

use super::advice;
use super::document::{Block, RowAction, Table};
use super::evidence;
use super::label::within_reason;
use super::quote::Quote;
use super::view::{Detail, View};
use super::words::{counted, kind_words};
use crate::optimize::{Blocked, Ending, Outcome, Place};
use crate::plan::{ConditionId, Conjunct, Origin, Plan, Written, and_list};
use crate::report::Report;
use crate::rules::{ObstacleKind, RuleFamily};
use crate::source::Span;

/// A longer condition is not repeated where its lines are quoted or cited.
const LONGEST_NAME: usize = 80;
const MOST_FIXES: usize = 3;
const MOST_QUOTED_CONDITIONS: usize = 6;

pub struct Findings<'a> {
    report: &'a Report,
    /// Each is the indexes of the blocked moves that stop for the very same reason.
    notes: Vec<Vec<usize>>,
    /// The number of the note on each blocked move that has one.
    note_numbers: FxHashMap<usize, usize>,
    /// The notes on the conjuncts of the last plan, by the address of their operator and their first source.
    notes_in_tree: FxHashMap<(usize, ConditionId), Vec<usize>>,
}

/// What a row of the table or a note is about.
pub struct Selection {
    pub conditions: Vec<ConditionId>,
    /// Operators of the last plan.
    pub blockers: Vec<Plan>,
    pub blocker_spans: Vec<Span>,
}

/// How far a filter gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Table,
    /// In at least one of the places where it is tested, it is not at a scan.
    HeldBack,
}

impl<'a> Findings<'a> {
    pub fn new(report: &'a Report, view: &View) -> Self {
        let trace = &report.trace;
        let shows_all = view.detail == Detail::Full || report.searches.is_some();
        let mut findings =
            Self { report, notes: Vec::new(), note_numbers: FxHashMap::default(), notes_in_tree: FxHashMap::default() };
        let mut by_reason = FxHashMap::default();
        for (index, blocked) in trace.blocked.iter().enumerate() {
            if !blocked.is_move() || blocked.obstacle.only_on_request && !shows_all {
                continue;
            }
            // A move with a counterexample of its own shares no note.
            let reason = (&blocked.obstacle.why, &blocked.obstacle.help, report.search(index).map(|_| index));
            let at = *by_reason.entry(reason).or_insert(findings.notes.len());
            if at == findings.notes.len() {
                findings.notes.push(Vec::new());
            }
            findings.notes[at].push(index);
            findings.note_numbers.insert(index, at + 1);
            if let (Some(site), Some(&source)) = (findings.site_of(blocked), blocked.sources().first()) {
                findings.notes_in_tree.entry((site.address(), source)).or_default().push(at + 1);
            }
        }
        findings
    }

    /// The numbers of the notes on a conjunct of the last plan.
    pub fn notes_on(&self, holder: &Plan, conjunct: &Conjunct) -> &[usize] {
        let notes = conjunct.sources.first().and_then(|&source| self.notes_in_tree.get(&(holder.address(), source)));
        notes.map_or(&[], Vec::as_slice)
    }

    fn written(&self, id: ConditionId) -> &'a Written {
        &self.report.trace.query.conditions[id.0]
    }

    fn blocked(&self, index: usize) -> &'a Blocked {
        &self.report.trace.blocked[index]
    }

    /// The operator of the last plan at which a move was declined.
    fn site_of(&self, blocked: &Blocked) -> Option<&'a Plan> {
        if blocked.instead_of.is_some() {
            return None;
        }
        self.report.trace.after.at(&blocked.path)
    }

    fn blocker_of(&self, blocked: &Blocked) -> Option<&'a Plan> {
        let site = self.site_of(blocked)?;
        let is_written_there = |node: &&Plan| match (node.span(), &blocked.obstacle.blocker) {
            (Some(own), Some(span)) => node.as_filter().is_none() && own.contains(span) && span.contains(own),
            _ => false,
        };
        Some(site.nodes().find(is_written_there).unwrap_or(site.below_filters()))
    }

    /// One for each row of the table, and then one for each note.
    pub fn selections(&self) -> Vec<Selection> {
        let of_moves = |conditions: Vec<ConditionId>, indexes: &[usize]| {
            let moves = indexes.iter().map(|&index| self.blocked(index));
            Selection {
                conditions,
                blockers: moves.clone().filter_map(|blocked| self.blocker_of(blocked)).cloned().collect(),
                blocker_spans: moves.filter_map(|blocked| blocked.obstacle.blocker.clone()).collect(),
            }
        };
        let rows = self.report.trace.outcomes.iter().map(|outcome| {
            let is_told = |index: &usize| self.note_numbers.contains_key(index) || !self.blocked(*index).is_move();
            let told: Vec<usize> = outcome.blocked.iter().copied().filter(is_told).collect();
            of_moves(vec![outcome.id], &told)
        });
        rows.chain(self.notes.iter().map(|indexes| of_moves(self.conditions_of(indexes), indexes))).collect()
    }

    fn conditions_of(&self, indexes: &[usize]) -> Vec<ConditionId> {
        let mut ids: Vec<_> = indexes.iter().flat_map(|&index| self.blocked(index).sources()).copied().collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn cited(&self, outcome: &Outcome) -> String {
        let mut numbers: Vec<usize> =
            outcome.blocked.iter().filter_map(|at| self.note_numbers.get(at).copied()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers.iter().map(|number| format!(" ({number})")).collect()
    }

    /// Where it ends up, and the cause if that needs no note.
    fn ends_up(&self, outcome: &Outcome) -> String {
        // What stops a conjunct that was inferred from several conditions need not be true of this one.
        let is_pooled = |stopped: &Conjunct| stopped.origin == Origin::Inferred && stopped.sources.len() > 1;
        let is_cause =
            |blocked: &&Blocked| !blocked.is_move() && !blocked.obstacle.condition.as_ref().is_some_and(is_pooled);
        let inherent = outcome.blocked.iter().map(|&index| self.blocked(index)).find(is_cause);
        let cause = match inherent {
            Some(blocked) if outcome.stays_above_one_operator() && !blocked.obstacle.is_redundant => {
                ", whose result it reads".into()
            }
            Some(blocked) => format!(". {}", blocked.obstacle.why),
            None => String::new(),
        };
        outcome.ends_up() + &cause
    }

    pub fn table(&self) -> Option<Block> {
        let trace = &self.report.trace;
        let row = |outcome: &Outcome| {
            let written = self.written(outcome.id);
            let line = written.span.to_string().replacen("line ", "", 1);
            vec![line, within_reason(condition_text(written).into()), self.ends_up(outcome) + &self.cited(outcome)]
        };
        let rows: Vec<_> = trace.outcomes.iter().map(row).collect();
        if rows.is_empty() {
            return None;
        }
        let last = if trace.ending == Ending::Settled { "Ends up" } else { "So far" };
        Some(Block::Table(Table { row_action: RowAction::Selects, ..Table::new(&["Line", "Condition", last], rows) }))
    }

    pub fn notes(&self) -> Vec<Block> {
        let first_selection = self.report.trace.outcomes.len();
        let note = |at: usize| Block::Selects(first_selection + at, Box::new(self.note(at + 1, &self.notes[at])));
        (0..self.notes.len()).map(note).collect()
    }

    /// What keeps a filter from its table: the note on it, or the cause that needs none.
    pub fn what_holds(&self, outcome: &Outcome) -> Option<Block> {
        if self.reach(outcome) != Some(Reach::HeldBack) {
            return None;
        }
        let moves = outcome.blocked.iter().map(|&index| (index, self.blocked(index)));
        let (index, blocked) =
            moves.min_by_key(|(_, blocked)| (blocked.obstacle.only_on_request, !blocked.is_move()))?;
        Some(match self.note_numbers.get(&index) {
            Some(&number) => self.note(number, &self.notes[number - 1]),
            None => Block::Paragraph(blocked.obstacle.why.clone()),
        })
    }

    /// The first note on why a join keeps its kind.
    pub fn note_on_join(&self, join: &Plan) -> Option<Block> {
        let place = join.span().map(Span::range);
        let is_about_it = |blocked: &Blocked| {
            blocked.rule.family() == RuleFamily::Join && blocked.obstacle.blocker.as_ref().map(Span::range) == place
        };
        let at = self.notes.iter().position(|indexes| is_about_it(self.blocked(indexes[0])))?;
        Some(self.note(at + 1, &self.notes[at]))
    }

    fn note(&self, number: usize, indexes: &[usize]) -> Block {
        let obstacle = &self.blocked(indexes[0]).obstacle;
        let mut subjects: Vec<String> = indexes.iter().map(|&index| self.subject(self.blocked(index))).collect();
        subjects.dedup();

        let conditions = self.conditions_of(indexes).into_iter().take(MOST_QUOTED_CONDITIONS);
        let quote =
            Quote::new(conditions.map(|id| self.written(id).span.clone()).collect(), obstacle.blocker.as_slice());
        let mut body = Vec::new();
        if !quote.excerpts.is_empty() {
            body.push(Block::Quote(quote));
        }
        body.push(Block::Paragraph(obstacle.why.clone()));
        body.extend(obstacle.help.clone().map(Block::Paragraph));
        match self.report.search(indexes[0]) {
            Some(search) => body.extend(evidence::counterexample(search)),
            None if self.first_that_can_be_tried() == Some(number) => {
                body.push(Block::Paragraph("--counterexamples looks for rows that show it.".into()));
            }
            None => {}
        }
        body.extend(indexes.iter().flat_map(|&index| self.report.fixes(index)).take(MOST_FIXES).flat_map(advice::fix));
        Block::Section {
            heading: format!("({number}) {}: {}", obstacle.verdict, and_list(subjects)),
            aside: kind_words(obstacle).into(),
            body,
        }
    }

    fn first_that_can_be_tried(&self) -> Option<usize> {
        self.notes.iter().position(|indexes| self.blocked(indexes[0]).obstacle.wrong.is_some()).map(|at| at + 1)
    }

    fn subject(&self, blocked: &Blocked) -> String {
        let subject = blocked.subject();
        match (blocked.sources().first(), blocked.span(&self.report.trace)) {
            _ if subject.chars().count() <= LONGEST_NAME => subject.into_owned(),
            (Some(&id), _) => short_name(self.written(id)),
            (None, Some(span)) => format!("what is written on {span}"),
            (None, None) => within_reason(subject.into_owned()),
        }
    }

    /// `None` for a condition that is not a filter in the end, such as a join's key.
    pub fn reach(&self, outcome: &Outcome) -> Option<Reach> {
        let has_note = outcome.blocked.iter().any(|index| self.note_numbers.contains_key(index));
        let is_held = |place: &Place| match place {
            Place::Above(_) | Place::StillInOn(_) => true,
            Place::JoinCondition(_) => has_note,
            _ => false,
        };
        if outcome.places.iter().any(is_held) {
            return Some(Reach::HeldBack);
        }
        outcome.places.iter().any(|place| matches!(place, Place::Scan(_))).then_some(Reach::Table)
    }

    /// Why a filter is held back, in a line.
    pub fn held_because(&self, outcome: &Outcome) -> String {
        let noted = outcome.blocked.iter().find(|index| self.note_numbers.contains_key(index));
        match noted.map(|&index| &self.blocked(index).obstacle) {
            Some(obstacle) if obstacle.kind == ObstacleKind::Unsound => {
                format!("{}; moving it {}", outcome.ends_up(), kind_words(obstacle))
            }
            Some(obstacle) => format!("{}; {}", outcome.ends_up(), kind_words(obstacle)),
            None => self.ends_up(outcome),
        }
    }

    /// Which filters did not reach a table, and why.
    pub fn answer(&self) -> Option<Block> {
        let trace = &self.report.trace;
        let filters = trace.outcomes.iter().filter(|outcome| self.reach(outcome).is_some()).count();
        if trace.ending != Ending::Settled || filters == 0 {
            return None;
        }
        let held = trace.outcomes.iter().filter(|outcome| self.reach(outcome) == Some(Reach::HeldBack));
        let entry = |outcome: &Outcome| {
            let written = self.written(outcome.id);
            let why = self.held_because(outcome) + &self.cited(outcome);
            (written.span.to_string(), format!("{}: {why}", short_name(written)))
        };
        let entries: Vec<_> = held.map(entry).collect();
        Some(Block::section(reach_sentence(filters, entries.len()), Vec::from_iter(Block::list(entries))))
    }
}

/// "All 3 filters reach a table", "1 of 3 filters is held back".
pub fn reach_sentence(filters: usize, held: usize) -> String {
    let all = counted(filters as u64, "filter");
    match (filters, held) {
        (1, 0) => "The one filter reaches its table".into(),
        (2, 0) => "Both filters reach their tables".into(),
        (_, 0) => format!("All {all} reach their tables"),
        (1, _) => "The one filter is held back".into(),
        (_, 1) => format!("1 of {all} is held back"),
        _ => format!("{held} of {all} are held back"),
    }
}

/// As written, but for the body of a long subquery, whose own conditions have rows of their own.
pub fn condition_text(written: &Written) -> &str {
    if written.expr.has_subquery() && written.text.len() > LONGEST_NAME { written.expr.text() } else { &written.text }
}

/// The condition, or if it is long, a description.
pub fn short_name(written: &Written) -> String {
    match condition_text(written) {
        text if text.chars().count() <= 2 * LONGEST_NAME => text.to_owned(),
        _ => written.expr.to_string(),
    }
}
