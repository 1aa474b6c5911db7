//! `--format dot`: the first and the last plan side by side, and with `--steps` each plan between.

use std::fmt::Write;

use super::diff::Context;
use super::trace::{self, Annotations, LastPlan};
use super::view::{Detail, View};
use super::{steps, tree};
use crate::draw::wrap;
use crate::draw::{Branch, Diff, Role, Sign, harmless};
use crate::report::Report;

const LABEL_WIDTH: usize = 36;

fn quoted(lines: &[&str]) -> String {
    // Graphviz reads entities even in a quoted label.
    let escaped = |line: &&str| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}

pub fn graph(report: &Report, view: &View) -> String {
    let trace = &report.trace;
    let labels = trace::labels(report, view);
    let first = tree::whole(&trace.query.plan, &labels, &Annotations { report, findings: None });
    let mut trees = vec![("Before".to_owned(), first)];
    if matches!(view.detail, Detail::Steps | Detail::Full) {
        for ((step, plan), number) in trace.steps.iter().zip(trace.plans()).zip(1..) {
            let (Diff::Merged(after) | Diff::Sides([_, after])) =
                steps::drawn(step, &step.change(), [&step.before, &plan], &labels, Context::Whole);
            trees.push((format!("Step {number}: {}", step.rule.name), after));
        }
    }
    trees.push(("After".into(), tree::whole(&trace.after, &labels, &LastPlan(report))));
    let mut dot = format!(
        "digraph {} {{\n",
        quoted(&[&harmless(&format!("{}:{}", report.span().file.name, report.span().line()))])
    );
    dot += "  graph [fontname=Helvetica, ordering=out, color=gray];\n  node [fontname=Helvetica, shape=box, \
         style=rounded];\n  edge [dir=back];\n";
    let mut nodes = 0;
    for (at, (title, tree)) in trees.iter().enumerate() {
        writeln!(dot, "  subgraph cluster_{at} {{\n    label={};", quoted(&[title])).unwrap_or_default();
        draw(tree, &mut nodes, &mut dot);
        dot += "  }\n";
    }
    dot + "}\n"
}

fn draw(branch: &Branch, nodes: &mut usize, dot: &mut String) -> usize {
    let own = *nodes;
    *nodes += 1;
    let mut texts = vec![branch.title.to_string(), branch.detail.clone()];
    for line in &branch.conditions {
        let words = [line.sign.symbol().trim(), line.connective, &line.text];
        texts.push(words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
    }
    texts.extend([branch.remark.clone(), branch.note.clone()]);
    let texts: Vec<_> = texts.iter().map(|text| harmless(text)).collect();
    let lines: Vec<&str> =
        texts.iter().flat_map(|text| wrap(text, LABEL_WIDTH)).filter(|line| !line.is_empty()).collect();
    let look = match branch.role {
        _ if branch.sign == Sign::Gone => ", style=\"rounded,dashed\", fontcolor=gray40",
        _ if branch.is_marked() => ", style=\"rounded,filled,bold\", fillcolor=\"#fff1b8\"",
        Role::Filter => ", style=\"rounded,filled\", fillcolor=\"#dcecff\"",
        Role::Scan => ", style=filled, fillcolor=\"#eeeeee\"",
        _ => "",
    };
    writeln!(dot, "    n{own} [label={}{look}];", quoted(&lines)).unwrap_or_default();
    for child in &branch.children {
        let child = draw(child, nodes, dot);
        writeln!(dot, "    n{own} -> n{child};").unwrap_or_default();
    }
    own
}
