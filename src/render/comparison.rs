//! The document for `--compare`.

use super::document::{Block, Table};
use super::trace::LastPlan;
use super::view::{Detail, View};
use super::{evidence, trace, tree};
use crate::plan::shorten;
use crate::report::{Report, compare};

pub fn blocks(reports: &[Report], view: &View) -> Vec<Block> {
    let (mut rows, mut causes) = (Vec::new(), Vec::<(String, String)>::new());
    for fates in compare(reports) {
        for (at, group) in fates.groups.iter().enumerate() {
            let engines = if fates.groups.len() == 1 { "all".into() } else { group.engines.join(", ") };
            let cited = group.cause.as_ref().map(|cause| {
                let known = causes.iter().position(|(_, own)| own == cause).unwrap_or(causes.len());
                causes.extend((known == causes.len()).then(|| (format!("({})", known + 1), cause.clone())));
                format!(" ({})", known + 1)
            });
            let [line, subject] = [fates.line.to_string(), shorten(&fates.subject, 60).into_owned()]
                .map(|cell| if at == 0 { cell } else { String::new() });
            rows.push(vec![line, subject, engines, format!("{}{}", group.fate, cited.unwrap_or_default())]);
        }
    }
    let mut blocks: Vec<Block> = trace::echo(&reports[0]).into_iter().chain(trace::assumptions(&reports[0])).collect();
    blocks.push(match rows.is_empty() {
        true => Block::Paragraph("The query has no condition and no subquery, so there is nothing to compare.".into()),
        false => Block::Table(Table::new(&["Line", "Condition", "Engines", "Ends up"], rows)),
    });
    blocks.extend((!causes.is_empty()).then_some(Block::List(causes)));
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
