//! The document for `--compare`.

use super::document::{Block, Table};
use super::label::within_reason;
use super::trace::LastPlan;
use super::view::{Detail, View};
use super::{evidence, trace, tree};
use crate::plan::and_list;
use crate::report::{Fates, Report, compare};

/// The largest group of engines is not listed if it has more than this many.
const MOST_LISTED: usize = 5;

pub fn blocks(reports: &[Report], view: &View) -> Vec<Block> {
    let mut rows = Vec::new();
    let mut causes: Vec<(String, String)> = Vec::new();
    for fates in compare(reports) {
        for (at, group) in fates.groups.iter().enumerate() {
            let citation = group.cause.as_ref().map(|cause| format!(" {}", cite(&mut causes, cause)));
            let [line, subject] = [fates.line.to_string(), within_reason(fates.subject.clone())]
                .map(|cell| if at == 0 { cell } else { String::new() });
            rows.push(vec![
                line,
                subject,
                engines(&fates, at),
                format!("{}{}", group.fate, citation.unwrap_or_default()),
            ]);
        }
    }
    let mut blocks: Vec<Block> = trace::echo(&reports[0]).into_iter().chain(trace::assumptions(&reports[0])).collect();
    blocks.push(match rows.is_empty() {
        true => Block::Paragraph("The query has no condition and no subquery, so there is nothing to compare.".into()),
        false => Block::Table(Table::new(&["Line", "Condition", "Engines", "Ends up"], rows)),
    });
    blocks.extend((!causes.is_empty()).then_some(Block::List(causes)));
    blocks.extend(unmeasured(reports));
    for report in reports {
        let tree = matches!(view.detail, Detail::Steps | Detail::Full)
            .then(|| Block::Tree(tree::whole(&report.trace.after, &trace::labels(report, view), &LastPlan(report))));
        let body: Vec<Block> = tree.into_iter().chain(evidence::verification(report)).collect();
        blocks.extend(
            (!body.is_empty()).then(|| Block::section(format!("Under {}", report.rule_set.profile().name), body)),
        );
    }
    blocks
}

/// The number of the note that gives this cause, which is added if it is new.
fn cite(causes: &mut Vec<(String, String)>, cause: &str) -> String {
    if let Some((number, _)) = causes.iter().find(|(_, known)| known == cause) {
        return number.clone();
    }
    let number = format!("({})", causes.len() + 1);
    causes.push((number.clone(), cause.to_owned()));
    number
}

fn engines(fates: &Fates, at: usize) -> String {
    let names = &fates.groups[at].engines;
    let is_the_largest =
        fates.groups.iter().enumerate().all(|(other, group)| other == at || group.engines.len() < names.len());
    match names.len() {
        _ if fates.groups.len() == 1 => "all".into(),
        count if count > MOST_LISTED && is_the_largest => format!("{} and the other {}", names[0], count - 1),
        _ => names.join(", "),
    }
}

fn unmeasured(reports: &[Report]) -> Option<Block> {
    let profiles = reports.iter().map(|report| report.rule_set.profile());
    let names: Vec<&str> = profiles.filter(|profile| !profile.is_measured).map(|profile| profile.name).collect();
    if names.is_empty() {
        return None;
    }
    Some(Block::Paragraph(format!("Never measured against the real engine: {}.", and_list(names))))
}
