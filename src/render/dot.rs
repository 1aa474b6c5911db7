//! `--format dot`: the first and the last plan side by side, and with `--steps` each plan between.

use std::fmt::Write;

use super::escape::harmless;
use super::text::wrap;
use super::tree::{Branch, Role};
use super::view::{Detail, View};
use super::words::note;
use crate::plan::shorten;
use crate::report::Report;

const LABEL_WIDTH: usize = 36;

fn quoted(lines: &[&str]) -> String {
    // Graphviz reads entities even in a quoted label.
    let escaped = |line: &&str| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}

pub fn graph(report: &Report, view: &View) -> String {
    let trace = &report.trace;
    let mut trees = vec![("Before".to_owned(), Branch::of(&trace.query.plan, &|node| note(report, node, false)))];
    if matches!(view.detail, Detail::Steps | Detail::Full) {
        let mut previous = trace.query.plan.clone();
        for ((step, plan), number) in trace.steps.iter().zip(trace.plans()).zip(1..) {
            let [_, after] = Branch::diff(&std::mem::replace(&mut previous, plan.clone()), &plan, false);
            trees.push((format!("Step {number}: {}", step.rule.name), after));
        }
    }
    trees.push(("After".into(), Branch::of(&trace.after, &|node| note(report, node, true))));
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
    let (own, detail, note) = (*nodes, harmless(&shorten(&branch.detail, 240)).into_owned(), harmless(&branch.note));
    *nodes += 1;
    let lines: Vec<&str> = [&*branch.title]
        .into_iter()
        .chain(wrap(&detail, LABEL_WIDTH))
        .chain(wrap(&note, LABEL_WIDTH))
        .filter(|line| !line.is_empty())
        .collect();
    let look = match branch.role {
        _ if branch.changed => ", style=\"rounded,filled,bold\", fillcolor=\"#fff1b8\"",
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
