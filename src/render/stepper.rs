//! The data with which a page steps through a trace. Frames share the nodes that a step leaves alone.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::escape::harmless;
use super::words::{note, step_aside, step_reason};
use crate::plan::{Plan, shorten};
use crate::report::Report;

#[derive(Serialize)]
pub struct Stepper {
    first_line: u32,
    sql: Vec<Piece>,
    nodes: Vec<Node>,
    frames: Vec<Frame>,
}

/// A stretch of the query's text, and the conditions that it is part of.
#[derive(Serialize)]
struct Piece {
    text: String,
    conditions: Vec<usize>,
}

#[derive(Serialize)]
struct Node {
    title: String,
    detail: String,
    note: String,
    conjuncts: Vec<Piece>,
    children: Vec<usize>,
}

#[derive(Serialize)]
struct Frame {
    title: String,
    aside: String,
    why: String,
    root: usize,
    /// The written conditions that the step acts on.
    conditions: Vec<usize>,
}

impl Stepper {
    pub fn new(report: &Report) -> Self {
        let trace = &report.trace;
        // Nodes are known by address, so the plans must outlive the numbering.
        let plans: Vec<Plan> = trace.plans().collect();
        let mut nodes = Nodes { report, list: Vec::new(), numbers: FxHashMap::default(), is_final: false };
        let bookend = |title: &str, why: &str, root| Frame {
            title: title.into(),
            aside: String::new(),
            why: why.into(),
            root,
            conditions: Vec::new(),
        };
        let mut frames = vec![bookend(
            "Before",
            "The plan mirrors the query's text. Rows flow up, from the scans to the top.",
            nodes.add(&trace.query.plan),
        )];
        for (at, (step, plan)) in trace.steps.iter().zip(&plans).enumerate() {
            frames.push(Frame {
                title: format!("Step {}: {}", at + 1, step.rule.name),
                aside: step_aside(report, at),
                why: harmless(&step_reason(report, step)).into_owned(),
                root: nodes.add(plan),
                conditions: step.firing.subjects.iter().flat_map(|subject| &subject.sources).map(|id| id.0).collect(),
            });
        }
        nodes.is_final = true;
        nodes.numbers.clear();
        frames.push(bookend(
            "After",
            "Where each condition ends up, and why it goes no further, is set out below.",
            nodes.add(&trace.after),
        ));
        Self { first_line: report.span().line(), sql: pieces(report), nodes: nodes.list, frames }
    }
}

fn pieces(report: &Report) -> Vec<Piece> {
    let whole = report.span();
    let conditions =
        report.trace.query.conditions.iter().enumerate().filter(|(_, written)| whole.contains(&written.span));
    let ranges: Vec<_> = conditions.map(|(id, written)| (id, written.span.range())).collect();
    let mut cuts: Vec<usize> = ranges
        .iter()
        .map(|(_, range)| range)
        .chain([&whole.range()])
        .flat_map(|range| [range.start, range.end])
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let piece = |pair: &[usize]| Piece {
        text: whole.file.text[pair[0]..pair[1]]
            .replace('\t', "    ")
            .split('\n')
            .map(harmless)
            .collect::<Vec<_>>()
            .join("\n"),
        conditions: ranges.iter().filter(|(_, range)| range.contains(&pair[0])).map(|(id, _)| *id).collect(),
    };
    cuts.windows(2).map(piece).collect()
}

struct Nodes<'a> {
    report: &'a Report,
    list: Vec<Node>,
    numbers: FxHashMap<usize, usize>,
    is_final: bool,
}

impl Nodes<'_> {
    fn push(&mut self, node: Node) -> usize {
        self.list.push(node);
        self.list.len() - 1
    }

    fn add(&mut self, plan: &Plan) -> usize {
        if let Some(&number) = self.numbers.get(&plan.address()) {
            return number;
        }
        let mut children: Vec<usize> = plan.inputs().iter().map(|input| self.add(input)).collect();
        for subquery in plan.subqueries() {
            let inner = vec![self.add(&subquery.plan)];
            children.push(self.push(Node {
                title: "Subquery".into(),
                detail: subquery.number.to_string(),
                note: String::new(),
                conjuncts: Vec::new(),
                children: inner,
            }));
        }
        let conjunct = |conjunct: &crate::plan::Conjunct| Piece {
            text: harmless(conjunct.expr.text()).into_owned(),
            conditions: conjunct.sources.iter().map(|id| id.0).collect(),
        };
        let number = self.push(Node {
            title: plan.title().into(),
            detail: harmless(&shorten(&plan.detail(), if plan.conjuncts().next().is_some() { 4_000 } else { 200 }))
                .into_owned(),
            note: harmless(&note(self.report, plan, self.is_final)).into_owned(),
            conjuncts: plan.conjuncts().take(100).map(conjunct).collect(),
            children,
        });
        self.numbers.insert(plan.address(), number);
        number
    }
}
