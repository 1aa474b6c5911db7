//! The main document: before, the steps, after, and where each condition ends up.

use rustc_hash::FxHashMap;

use super::document::{Block, Table};
use super::evidence;
use super::stepper::Stepper;
use super::tree::Branch;
use super::view::{Detail, Format, View};
use super::words::{counted, kind_words, note, step_aside, step_reason};
use crate::optimize::{Blocked, Ending, Step};
use crate::plan::{Plan, and_list, shorten};
use crate::report::Report;
use crate::rules::Stage;
use crate::sql::{self, Target};

/// A longer query is not echoed.
const MOST_ECHOED_LINES: usize = 24;
/// With more steps than this, each is by default one line.
const MOST_DRAWN_STEPS: usize = 12;
/// In a larger diff, every subtree without a change is folded.
const LARGEST_PLAIN_DIFF: usize = 14;

pub fn blocks(report: &Report, view: &View) -> Vec<Block> {
    let trace = &report.trace;
    let mut blocks = Vec::new();
    if view.format == Format::Html {
        blocks.push(Block::Stepper(Stepper::new(report)));
        blocks.extend(preamble(report));
    } else {
        blocks.extend(echo(report).into_iter().chain(preamble(report)));
        blocks.push(Block::section("Before", vec![whole_tree(report, &trace.query.plan, false)]));
        blocks.extend(steps(report, view));
        let heading = if trace.ending == Ending::Settled {
            "After".into()
        } else {
            format!("After step {}, where the trace is stopped", trace.steps.len())
        };
        let sql = sql_of(report, &trace.after, view);
        blocks.push(Block::section(heading, [whole_tree(report, &trace.after, true)].into_iter().chain(sql).collect()));
    }
    blocks.extend(evidence::storage(report));
    blocks.extend(evidence::result(report));
    blocks.extend(outcomes(report, view));
    let warnings = report
        .warnings
        .iter()
        .map(|warning| (warning.span.as_ref().map_or("-".into(), ToString::to_string), warning.text.clone()));
    blocks.extend(
        (!report.warnings.is_empty()).then(|| Block::section("Watch out", vec![Block::List(warnings.collect())])),
    );
    blocks.extend(evidence::verification(report));
    blocks
}

/// The query, under the line numbers that the reasons cite.
pub fn echo(report: &Report) -> Option<Block> {
    let is_short = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).nth(MOST_ECHOED_LINES).is_none();
    let span = Some(report.span()).filter(|span| span.text().len() < 2_000 && is_short(span.text()))?;
    let (mut offset, last) = (span.range().start, span.last_line());
    let numbered = |line: &str| {
        let number = span.file.line_at(offset + line.len() - line.trim_start().len());
        offset += line.len() + 1;
        let gutter = if last > 1 { format!("{number:0$}  ", last.to_string().len()) } else { String::new() };
        (!line.trim().is_empty()).then(|| gutter + line)
    };
    Some(Block::Code(span.text().split('\n').filter_map(numbered).collect::<Vec<_>>().join("\n")))
}

fn preamble(report: &Report) -> Vec<Block> {
    let profile = report.rule_set.profile();
    let engine = (!profile.about.is_empty())
        .then(|| Block::section(format!("Engine: {}", profile.name), vec![Block::Paragraph(profile.about.into())]));
    engine.into_iter().chain(assumptions(report)).collect()
}

pub fn assumptions(report: &Report) -> Option<Block> {
    (!report.assumptions.is_empty())
        .then(|| Block::section("Assumed", vec![Block::bullets(report.assumptions.iter().cloned())]))
}

pub fn whole_tree(report: &Report, plan: &Plan, is_final: bool) -> Block {
    Block::Tree(Branch::of(plan, &|node| note(report, node, is_final)))
}

fn sql_of(report: &Report, plan: &Plan, view: &View) -> Option<Block> {
    Some(match sql::generate(plan, &report.trace.query.columns, Target::User(view.dialect?)) {
        Ok(generated) => Block::Code(generated.sql),
        Err(problem) => Block::Paragraph(format!("This plan cannot be written as SQL: {}.", problem.0)),
    })
}

pub fn step_diff(step: &Step) -> Block {
    let mut sides = Branch::diff(&step.before, &step.firing.plan, true);
    if sides.iter().any(|side| side.size() > LARGEST_PLAIN_DIFF) {
        sides.iter_mut().for_each(Branch::fold_unchanged);
    }
    Block::Diff(Box::new(sides))
}

fn steps(report: &Report, view: &View) -> Vec<Block> {
    let trace = &report.trace;
    match view.detail {
        Detail::Summary => return Vec::new(),
        _ if trace.steps.is_empty() && trace.ending == Ending::Settled => {
            return vec![Block::Paragraph("No rule changes this plan.".into())];
        }
        Detail::Usual if trace.steps.len() > MOST_DRAWN_STEPS && view.dialect.is_none() => {
            return vec![step_lines(report)];
        }
        _ => {}
    }
    let (mut plans, mut previous) = (trace.plans(), trace.query.plan.clone());
    let section = |(at, step): (usize, &Step)| {
        let mut body = vec![Block::Paragraph(step_reason(report, step))];
        let whole = (view.detail == Detail::Full || view.dialect.is_some()).then(|| plans.next()).flatten();
        match &whole {
            Some(plan) if view.detail == Detail::Full => body.push(Block::Diff(Box::new(Branch::diff(
                &std::mem::replace(&mut previous, plan.clone()),
                plan,
                false,
            )))),
            // The final tree shows what these do, and their reasons say it.
            _ if view.detail == Detail::Usual && matches!(step.rule.stage, Stage::Prune | Stage::IntoScan) => {}
            _ => body.push(step_diff(step)),
        }
        body.extend(whole.and_then(|plan| sql_of(report, &plan, view)));
        Block::Section { heading: format!("Step {}  {}", at + 1, step.rule.name), aside: step_aside(report, at), body }
    };
    trace.steps.iter().enumerate().map(section).collect()
}

fn step_lines(report: &Report) -> Block {
    let steps = &report.trace.steps;
    let digits = steps.len().to_string().len();
    let line = |(at, step): (usize, &Step)| {
        let subjects = match step.firing.subjects.as_slice() {
            [] => String::new(),
            [only] => format!("{}: ", shorten(only.expr.text(), 48)),
            [first, rest @ ..] => format!("{} and {} more: ", shorten(first.expr.text(), 36), rest.len()),
        };
        let aside = Some(step_aside(report, at)).filter(|aside| !aside.is_empty()).map(|aside| format!(" ({aside})"));
        let departs = report.rule_set.profile().departure(step.rule).map(|departure| format!(". {departure}"));
        (
            format!("{:digits$} {}", at + 1, step.rule.name),
            format!("{subjects}{}{}{}", step.firing.action, aside.unwrap_or_default(), departs.unwrap_or_default()),
        )
    };
    let lines = Block::List(steps.iter().enumerate().map(line).collect());
    Block::Section {
        heading: counted(steps.len() as u64, "step"),
        aside: "--steps draws each, with its reason".into(),
        body: vec![lines],
    }
}

fn outcomes(report: &Report, view: &View) -> Vec<Block> {
    let trace = &report.trace;
    let shows_asides = view.detail == Detail::Full || report.searches.is_some();
    let is_shown = |blocked: &Blocked| blocked.is_move() && (shows_asides || !blocked.obstacle.only_on_request);
    // Conditions that stop for the very same reason share a note.
    let mut notes: Vec<Vec<usize>> = Vec::new();
    let (mut by_reason, mut numbers) = (FxHashMap::default(), FxHashMap::default());
    for (index, blocked) in trace.blocked.iter().enumerate().filter(|(_, blocked)| is_shown(blocked)) {
        let at = *by_reason.entry((&blocked.obstacle.why, report.search(index).map(|_| index))).or_insert(notes.len());
        notes.resize_with(notes.len().max(at + 1), Vec::new);
        notes[at].push(index);
        numbers.insert(index, at + 1);
    }
    let rows = trace.outcomes.iter().map(|outcome| {
        let written = &trace.query.conditions[outcome.id.0];
        let mut cited: Vec<usize> = outcome.blocked.iter().filter_map(|index| numbers.get(index).copied()).collect();
        cited.sort_unstable();
        cited.dedup();
        let inherent = outcome.blocked.iter().map(|&index| &trace.blocked[index]).find(|blocked| !blocked.is_move());
        let cause = match inherent {
            Some(_) if outcome.stays_above_one_operator() => ", whose result it reads".into(),
            Some(blocked) => format!(". {}", blocked.obstacle.why),
            None => String::new(),
        };
        let cited: String = cited.iter().map(|number| format!(" ({number})")).collect();
        vec![
            written.span.to_string().replacen("line ", "", 1),
            shorten(&written.text, 100).into_owned(),
            format!("{}{cause}{cited}", outcome.ends_up()),
        ]
    });
    let last = if trace.ending == Ending::Settled { "Ends up" } else { "So far" };
    let mut blocks = Vec::from_iter(
        (!trace.outcomes.is_empty()).then(|| Block::Table(Table::new(&["Line", "Condition", last], rows.collect()))),
    );
    blocks.extend(notes.iter().zip(1..).map(|(indexes, number)| blocked_note(report, number, indexes)));
    blocks
}

fn blocked_note(report: &Report, number: usize, indexes: &[usize]) -> Block {
    let Blocked { obstacle, .. } = &report.trace.blocked[indexes[0]];
    let mut subjects: Vec<_> =
        indexes.iter().map(|&index| shorten(&report.trace.blocked[index].subject(), 72).into_owned()).collect();
    subjects.dedup();
    let mut body = vec![Block::Paragraph(obstacle.why.clone())];
    body.extend(obstacle.help.clone().map(Block::Paragraph));
    match report.search(indexes[0]) {
        Some(search) => body.extend(evidence::counterexample(search)),
        None if obstacle.wrong.is_some() => {
            body.push(Block::Paragraph("--counterexamples looks for rows that show it.".into()))
        }
        None => {}
    }
    Block::Section {
        heading: format!("({number}) {}: {}", obstacle.verdict, and_list(subjects)),
        aside: kind_words(obstacle).into(),
        body,
    }
}
