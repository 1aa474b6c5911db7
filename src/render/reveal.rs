//! The parts of a trace that bear on one question, for a quiz to show with its answer.

use super::document::Block;
use super::findings::Findings;
use super::label::Labels;
use super::trace::{self, LastPlan};
use super::view::View;
use super::words::step_reason;
use super::{evidence, steps, tree};
use crate::optimize::{Outcome, Step};
use crate::plan::Plan;
use crate::report::Report;

pub struct Reveal<'a> {
    report: &'a Report,
    labels: Labels,
    findings: Findings<'a>,
}

impl<'a> Reveal<'a> {
    pub fn new(report: &'a Report, view: &View) -> Self {
        Self { report, labels: trace::labels(report, view), findings: Findings::new(report, view) }
    }

    pub fn step(&self, at: usize) -> Block {
        let step = &self.report.trace.steps[at];
        let body = vec![Block::Paragraph(step_reason(self.report, step)), steps::step_diff(step, &self.labels)];
        Block::section(format!("Step {}  {}", at + 1, step.rule.name), body)
    }

    /// Why it stops, or else the last step that takes it anywhere.
    pub fn condition(&self, outcome: &Outcome) -> Vec<Block> {
        if let Some(cause) = self.findings.what_holds(outcome) {
            return vec![cause];
        }
        let all = &self.report.trace.steps;
        let is_about_it =
            |step: &Step| step.firing.subjects.iter().any(|subject| subject.sources.contains(&outcome.id));
        let telling = all.iter().rposition(|step| is_about_it(step) && steps::moves_conditions(step));
        match telling.or_else(|| all.iter().rposition(is_about_it)) {
            Some(at) => vec![self.step(at)],
            None => vec![Block::Paragraph("No step moves it.".into())],
        }
    }

    /// The note on why a join keeps its kind.
    pub fn notes_on_join(&self, join: &Plan) -> Option<Block> {
        self.findings.note_on_join(join)
    }

    /// The last plan, and the query's rows.
    pub fn ending(&self) -> Vec<Block> {
        let last = tree::whole(&self.report.trace.after, &self.labels, &LastPlan(self.report));
        let mut blocks = vec![Block::section("The last plan", vec![Block::Tree(last)])];
        blocks.extend(evidence::result(self.report));
        blocks
    }
}
