//! The main document: before, the steps, after, and where each condition ends up.

use super::advice;
use super::document::Block;
use super::findings::Findings;
use super::label::Labels;
use super::names::Names;
use super::tree::{self, Annotate};
use super::view::{Detail, Format, View};
use super::words::{last_plan_title, note, origin_remark};
use super::{evidence, stepper, steps};
use crate::plan::{Conjunct, Plan};
use crate::report::Report;

/// A longer query is not echoed.
const MOST_ECHOED_LINES: usize = 24;
const MOST_ECHOED_BYTES: usize = 2_000;

pub fn blocks(report: &Report, view: &View) -> Vec<Block> {
    let trace = &report.trace;
    let labels = labels(report, view);
    let findings = Findings::new(report, view);
    if view.format == Format::Html {
        let stepper = stepper::build(report, view, &labels, &findings.selections());
        let mut said = conclusions(report, &findings);
        said.extend(preamble(report));
        return vec![Block::Stepper(Box::new(stepper), said)];
    }
    let mut blocks = Vec::from_iter(echo(report));
    blocks.extend(preamble(report));
    let first = tree::whole(&trace.query.plan, &labels, &Annotations { report, findings: None });
    blocks.push(Block::section("Before", vec![Block::Tree(first)]));
    blocks.extend(steps::blocks(report, view, &labels));
    let mut last = vec![last_tree(report, &labels, &findings)];
    last.extend(steps::sql_block(report, &trace.after, view));
    blocks.push(Block::section(last_plan_title(trace), last));
    blocks.extend(conclusions(report, &findings));
    blocks
}

pub fn labels(report: &Report, view: &View) -> Labels {
    let trace = &report.trace;
    let shown_steps = if view.detail == Detail::Summary { &[] } else { trace.steps.as_slice() };
    let others = shown_steps.iter().map(|step| &step.firing.plan).chain([&trace.after]);
    Labels::new(Names::new(&trace.query.plan, others), view.lists, view.notation)
}

/// All that follows the last plan. It ends with the answer that most readers came for.
fn conclusions(report: &Report, findings: &Findings) -> Vec<Block> {
    let mut blocks = evidence::storage(report);
    blocks.extend(evidence::result(report));
    blocks.extend(findings.table());
    blocks.extend(findings.notes());
    blocks.extend(advice::pruning(report));
    blocks.extend(advice::warnings(report));
    blocks.extend(evidence::verification(report));
    blocks.extend(findings.answer());
    blocks.extend(report.own_engine.clone().map(Block::Paragraph));
    blocks
}

/// The query, if it is short.
pub fn echo(report: &Report) -> Option<Block> {
    let text = report.span().text();
    if text.len() >= MOST_ECHOED_BYTES
        || text.lines().filter(|line| !line.trim().is_empty()).count() > MOST_ECHOED_LINES
    {
        return None;
    }
    Some(numbered_query(report))
}

/// The query, under the line numbers that the reasons cite.
pub fn numbered_query(report: &Report) -> Block {
    let span = report.span();
    let last = span.last_line();
    let digits = last.to_string().len();
    let mut offset = span.range().start;
    let mut lines = Vec::new();
    for line in span.text().split('\n') {
        let number = span.file.line_at(offset + line.len() - line.trim_start().len());
        offset += line.len() + 1;
        if !line.trim().is_empty() {
            lines.push(if last > 1 { format!("{number:digits$}  {line}") } else { line.to_owned() });
        }
    }
    Block::Code(lines.join("\n"))
}

fn preamble(report: &Report) -> Vec<Block> {
    let profile = report.rule_set.profile();
    let unmeasured = " This profile comes from reading the engine's sources, and was never measured.";
    let about = format!("{}{}", profile.about, if profile.is_measured { "" } else { unmeasured });
    let engine =
        (!about.is_empty()).then(|| Block::section(format!("Engine: {}", profile.name), vec![Block::Paragraph(about)]));
    engine.into_iter().chain(assumptions(report)).collect()
}

pub fn assumptions(report: &Report) -> Option<Block> {
    (!report.assumptions.is_empty())
        .then(|| Block::section("Assumed", vec![Block::bullets(report.assumptions.iter().cloned())]))
}

fn last_tree(report: &Report, labels: &Labels, findings: &Findings) -> Block {
    Block::Tree(tree::whole(&report.trace.after, labels, &Annotations { report, findings: Some(findings) }))
}

pub struct Annotations<'a> {
    pub report: &'a Report,
    /// Given for the last plan of a document that has notes.
    pub findings: Option<&'a Findings<'a>>,
}

impl Annotate for Annotations<'_> {
    fn note(&self, node: &Plan) -> String {
        note(self.report, node, self.findings.is_some())
    }

    fn remark(&self, node: &Plan, conjunct: &Conjunct) -> String {
        let mut notes = self.findings.map(|findings| findings.notes_on(node, conjunct).to_vec()).unwrap_or_default();
        notes.dedup();
        match notes.as_slice() {
            [] => origin_remark(conjunct).into(),
            [only] => format!("note {only}"),
            several => format!("notes {}", crate::plan::and_list(several)),
        }
    }
}

/// The last plan, for a document that has no notes to cite.
pub struct LastPlan<'a>(pub &'a Report);

impl Annotate for LastPlan<'_> {
    fn note(&self, node: &Plan) -> String {
        note(self.0, node, true)
    }

    fn remark(&self, _: &Plan, conjunct: &Conjunct) -> String {
        origin_remark(conjunct).into()
    }
}
