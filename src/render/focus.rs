//! The answer to `--why` and `--table`.

use super::document::Block;
use super::findings::short_name;
use super::quote::Quote;
use super::trace::assumptions;
use super::words::kind_words;
use crate::optimize::{Arrival, Outcome, Route, ScanSite};
use crate::plan::and_list;
use crate::report::{Answers, Focus, Report};
use crate::rules::Obstacle;
use crate::source::Span;

pub fn blocks(report: &Report, focus: &Focus) -> Vec<Block> {
    let Some(Answers { scans, conditions }) = focus.answers(report) else { return Vec::new() };
    let is_relevant = |at: &usize| focus.table.is_some() || conditions.iter().any(|(_, routes)| routes[*at].is_some());
    let shown: Vec<usize> = (0..scans.len()).filter(is_relevant).collect();
    let mut blocks = Vec::new();
    if !shown.is_empty() {
        let lines = shown.iter().zip(1..).map(|(&at, number)| (format!("scan {number}"), describe(&scans[at])));
        blocks.push(Block::section("Scans", vec![Block::List(lines.collect())]));
    } else if let Some(table) = &focus.table {
        blocks.push(Block::Paragraph(format!("The final plan has no scan of {table}: the rewrites removed it.")));
    }
    blocks.extend(conditions.iter().map(|(outcome, routes)| {
        let routes: Vec<Option<&Route>> = shown.iter().map(|&at| routes[at].as_ref()).collect();
        condition(report, outcome, &routes, focus.table.is_some())
    }));
    if conditions.is_empty() && !shown.is_empty() {
        blocks.push(Block::Paragraph("No condition of the query tests this table's columns alone.".into()));
    }
    blocks.extend(assumptions(report));
    blocks
}

pub fn describe(site: &ScanSite) -> String {
    let place = site.node.span().map(|span| format!(" on {span}")).unwrap_or_default();
    let via = Some(site.via())
        .filter(|via| !via.is_empty())
        .map(|via| format!(", through {}", via.join(" > ")))
        .unwrap_or_default();
    format!("{}{place}{via}", site.scan().title())
}

fn reason(report: &Report, outcome: &Outcome, obstacle: &Obstacle) -> String {
    format!(
        "{} ({}){}",
        obstacle.why,
        kind_words(obstacle),
        report.help_on_route(outcome, obstacle).map(|help| format!(" {help}")).unwrap_or_default()
    )
}

/// The verdict at a scan, and the reason of each blocker.
type Answer = (String, Vec<String>);

fn condition(report: &Report, outcome: &Outcome, routes: &[Option<&Route>], names_others: bool) -> Block {
    let written = &report.trace.query.conditions[outcome.id.0];
    // Scans with the same answer share it.
    let mut answers: Vec<(Answer, Vec<usize>)> = Vec::new();
    for (route, number) in routes.iter().zip(1..).filter(|(route, _)| names_others || route.is_some()) {
        let verdict = match route.map(|route| &route.arrival) {
            Some(Arrival::Tested(_)) => "arrives.".into(),
            Some(Arrival::Copied(copy)) => format!("arrives by inference, as {copy}."),
            Some(Arrival::Stopped) => "does not arrive. In its way:".into(),
            None => "gives no filter that we can find.".into(),
        };
        let answer = (
            verdict,
            route.iter().flat_map(|route| &route.blockers).map(|obstacle| reason(report, outcome, obstacle)).collect(),
        );
        match answers.iter_mut().find(|(own, _)| *own == answer) {
            Some((_, numbers)) => numbers.push(number),
            None => answers.push((answer, vec![number])),
        }
    }
    let obstacles = routes.iter().flatten().flat_map(|route| &route.blockers);
    let blockers: Vec<Span> = obstacles.filter_map(|obstacle| obstacle.blocker.clone()).collect();
    let mut body = Vec::new();
    if !blockers.is_empty() {
        body.push(Block::Quote(Quote::new(vec![written.span.clone()], &blockers)));
    }
    body.push(Block::Paragraph(format!("Ends up: {}.", outcome.ends_up())));
    let is_unexplained = answers.iter().all(|((_, blockers), _)| blockers.is_empty());
    for ((verdict, blockers), numbers) in answers {
        body.push(Block::Paragraph(format!(
            "At scan{} {}, it {verdict}",
            if numbers.len() > 1 { "s" } else { "" },
            and_list(numbers)
        )));
        body.extend((!blockers.is_empty()).then(|| Block::bullets(blockers)));
    }
    if is_unexplained && !outcome.blocked.is_empty() && routes.iter().all(|route| route.is_none() || !names_others) {
        let obstacles = outcome.blocked.iter().map(|&index| &report.trace.blocked[index].obstacle);
        body.push(Block::bullets(
            obstacles.map(|obstacle| format!("{}: {}", obstacle.verdict, reason(report, outcome, obstacle))),
        ));
    }
    Block::Section { heading: short_name(written), aside: written.span.to_string(), body }
}
