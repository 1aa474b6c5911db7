//! A trace as the frames of a page. A step carries only the nodes that it makes, so the data grows as the trace does.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::label::Labels;
use super::stepper_data::{Condition, Frame, Mark, Node, RelativePath, Selection, SqlLine, Stepper};
use super::view::{Detail, Lists, View};
use super::words::{last_plan_title, note, sql_text, step_aside, step_reason};
use super::{findings, quote, tree};
use crate::draw::harmless;
use crate::optimize::{Ending, Located, Step, Vacancy};
use crate::plan::{Path, Plan};
use crate::report::Report;
use crate::source::Span;

pub fn build(report: &Report, view: &View, labels: &Labels, selections: &[findings::Selection]) -> Stepper {
    let trace = &report.trace;
    let sql_of = |plan: &Plan| {
        let text = sql_text(report, plan, view.dialect?).unwrap_or_else(|problem| problem);
        Some(text.lines().map(harmless).collect::<Vec<_>>().join("\n"))
    };
    let mut nodes = Nodes { report, labels, list: Vec::new(), numbers: FxHashMap::default(), is_last: false };
    let mut frames = vec![Frame {
        title: "Before".into(),
        why: "The plan mirrors the query's text. Rows flow up, from the scans to the top.".into(),
        node: nodes.add(&trace.query.plan),
        sql: sql_of(&trace.query.plan),
        ..Frame::default()
    }];
    if view.detail != Detail::Summary {
        let mut whole_plans = trace.plans();
        let mut previous_path = &Path::new();
        for (at, step) in trace.steps.iter().enumerate() {
            let whole = if view.dialect.is_some() { whole_plans.next() } else { None };
            let shared = step.path.iter().zip(previous_path).take_while(|(own, other)| own == other).count();
            previous_path = &step.path;
            frames.push(Frame {
                title: format!("Step {}: {}", at + 1, step.rule.name),
                aside: step_aside(report, at),
                why: harmless(&step_reason(report, step)).into_owned(),
                path: Some(RelativePath { shared, rest: step.path[shared..].to_vec() }),
                sql: whole.as_ref().and_then(sql_of),
                ..nodes.step(step)
            });
        }
    }
    let is_settled = trace.ending == Ending::Settled;
    let first_shown = match view.detail {
        Detail::Summary => frames.len(),
        _ if is_settled => 0,
        _ => frames.len() - 1,
    };

    // The last plan has notes of its own, so it shares no node.
    nodes.is_last = true;
    nodes.numbers.clear();
    frames.push(Frame {
        title: last_plan_title(trace),
        why: "Choose a row of the table below, or a note, to see its condition and what is in its way.".into(),
        node: nodes.add(&trace.after),
        sql: sql_of(&trace.after),
        ..Frame::default()
    });

    let mut spans: Vec<Span> = trace.query.conditions.iter().map(|written| written.span.clone()).collect();
    let selections = selections.iter().map(|selection| nodes.selection(selection, &mut spans)).collect();
    Stepper { sql: sql_lines(&spans, report.span()), nodes: nodes.list, frames, first_shown, selections }
}

fn sql_lines(spans: &[Span], whole: &Span) -> Vec<SqlLine> {
    let mut lines = Vec::new();
    for excerpt in quote::excerpts(spans, Some(whole)) {
        let mut file = excerpt.file.map(|name| harmless(&name).into_owned());
        for line in excerpt.lines {
            lines.push(SqlLine {
                file: file.take(),
                number: line.number,
                follows_gap: line.follows_gap,
                pieces: line.pieces,
            });
        }
    }
    lines
}

struct Nodes<'a> {
    report: &'a Report,
    labels: &'a Labels,
    list: Vec<Node>,
    /// By address. The trace keeps every such node alive.
    numbers: FxHashMap<usize, usize>,
    is_last: bool,
}

impl Nodes<'_> {
    fn add(&mut self, plan: &Plan) -> usize {
        if let Some(&number) = self.numbers.get(&plan.address()) {
            return number;
        }
        let children = plan.children().map(|child| self.add(child)).collect();
        let head = tree::head(plan, self.labels, self.labels.lists);
        let branch = tree::with_conditions(head, tree::condition_lines(plan, self.labels), self.labels);
        let mut conjuncts = plan.conjuncts();
        let conditions = branch.conditions.iter().map(|line| Condition {
            connective: line.connective,
            text: harmless(&line.text).into_owned(),
            sources: conjuncts.next().iter().flat_map(|conjunct| &conjunct.sources).map(|id| id.0).collect(),
        });
        let whole = self.labels.detail(plan, Lists::Whole);
        self.list.push(Node {
            role: branch.role.name(),
            title: branch.title.to_string(),
            detail: harmless(&branch.detail).into_owned(),
            whole: (whole != branch.detail).then(|| harmless(&whole).into_owned()),
            passes: self.labels.lists == Lists::Short && self.labels.only_passes_columns(plan),
            note: harmless(&note(self.report, plan, self.is_last)).into_owned(),
            conditions: conditions.collect(),
            children,
            subqueries: plan.subqueries().iter().map(|subquery| subquery.number).collect(),
        });
        self.numbers.insert(plan.address(), self.list.len() - 1);
        self.list.len() - 1
    }

    /// The parts of a frame that say what the step changes.
    fn step(&mut self, step: &Step) -> Frame {
        let node = self.add(&step.firing.plan);
        let change = step.change();
        let mut marks = Marks { numbers: &self.numbers, by_node: BTreeMap::new() };
        for added in &change.added {
            marks.at(added).added = true;
        }
        for altered in &change.altered {
            let former = self.labels.title(&altered.before.node);
            let mark = marks.at(&altered.after);
            mark.altered = true;
            mark.was = (former != self.labels.title(&altered.after.node)).then(|| former.into_owned());
        }
        for spot in change.arrivals() {
            marks.at(&spot.holder).arrived.push(spot.position);
        }
        for (spot, vacancy) in change.departures() {
            let text = harmless(&self.labels.conditions(&spot.holder.node)(&spot.conjunct)).into_owned();
            match vacancy {
                Vacancy::In(holder) => marks.at(holder).left.push(text),
                Vacancy::Above(below) => marks.at(below).left_above.push(text),
            }
        }
        let label = |removed: &Located| {
            let head = tree::head(&removed.node, self.labels, Lists::Short);
            harmless(format!("{} {}", head.title, head.detail).trim()).into_owned()
        };
        Frame {
            node,
            conditions: step.firing.subjects.iter().flat_map(|subject| &subject.sources).map(|id| id.0).collect(),
            marks: marks.by_node.into_values().collect(),
            removed: change.removed.iter().map(label).collect(),
            ..Frame::default()
        }
    }

    fn selection(&self, selection: &findings::Selection, spans: &mut Vec<Span>) -> Selection {
        let first_span = spans.len();
        spans.extend(selection.blocker_spans.iter().map(quote::operator_words));
        Selection {
            conditions: selection.conditions.iter().map(|id| id.0).collect(),
            blockers: selection.blockers.iter().map(|blocker| self.numbers[&blocker.address()]).collect(),
            blocker_spans: (first_span..spans.len()).collect(),
        }
    }
}

struct Marks<'a> {
    numbers: &'a FxHashMap<usize, usize>,
    by_node: BTreeMap<usize, Mark>,
}

impl Marks<'_> {
    fn at(&mut self, place: &Located) -> &mut Mark {
        let node = self.numbers[&place.node.address()];
        self.by_node.entry(node).or_insert_with(|| Mark { node, ..Mark::default() })
    }
}
