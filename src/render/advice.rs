//! Fixes as short diffs, the warnings, and what each scan can prune on.

use similar::{ChangeTag, TextDiff};

use super::document::Block;
use super::evidence;
use crate::advice::Fix;
use crate::catalog::LayoutKind;
use crate::draw::Sign;
use crate::report::Report;

/// Of a longer line, only so much is shown on either side of what changes.
const MOST_CONTEXT: usize = 48;
const LONGEST_WHOLE_LINE: usize = 160;

pub fn fix(fix: &Fix) -> Vec<Block> {
    let mut blocks = vec![Block::Paragraph(fix.sentences()), diff(fix)];
    blocks.extend(fix.check.get().map(evidence::edit_check).unwrap_or_default());
    blocks
}

/// The lines that an edit changes.
pub fn diff(fix: &Fix) -> Block {
    let [mut before, mut after] = fix.lines();
    if !before.contains('\n') && !after.contains('\n') && before.len() > LONGEST_WHOLE_LINE {
        [before, after] = around_the_change(&before, &after);
    }
    before.push('\n');
    after.push('\n');
    let diff = TextDiff::from_lines(&before, &after);
    let mut lines: Vec<(Sign, &str)> = Vec::new();
    for change in diff.iter_all_changes() {
        let line = change.value().trim_end();
        match change.tag() {
            ChangeTag::Delete => lines.push((Sign::Gone, line)),
            ChangeTag::Insert => lines.push((Sign::New, line)),
            ChangeTag::Equal => lines.push((Sign::Same, line)),
        }
    }
    let margin =
        lines.iter().filter(|(_, line)| !line.is_empty()).map(|(_, line)| indentation(line)).min().unwrap_or(0);
    let mut shown = Vec::new();
    for run in lines.chunk_by(|a, b| a.0 == b.0) {
        if run[0].0 == Sign::Same && run.len() > 1 {
            shown.push((Sign::Same, "...".into()));
        } else {
            shown.extend(run.iter().map(|(sign, line)| (*sign, line.get(margin..).unwrap_or_default().to_owned())));
        }
    }
    Block::Edit(shown)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Two forms of one long line, without most of what they start and end with alike.
fn around_the_change(before: &str, after: &str) -> [String; 2] {
    let [before, after] = [before, after].map(|line| line.chars().collect::<Vec<char>>());
    let alike_at_start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let rests = before[alike_at_start..].iter().rev().zip(after[alike_at_start..].iter().rev());
    let alike_at_end = rests.take_while(|(a, b)| a == b).count();
    let cut_from_start = alike_at_start.saturating_sub(MOST_CONTEXT);
    let cut_from_end = alike_at_end.saturating_sub(MOST_CONTEXT);
    let mark = |cut: usize| if cut > 0 { "..." } else { "" };
    [before, after].map(|line| {
        let kept: String = line[cut_from_start..line.len() - cut_from_end].iter().collect();
        format!("{}{kept}{}", mark(cut_from_start), mark(cut_from_end))
    })
}

pub fn warnings(report: &Report) -> Option<Block> {
    let mut body = Vec::new();
    let mut entries = Vec::new();
    let mut shown: Vec<&Fix> = Vec::new();
    for (index, warning) in report.warnings.iter().enumerate() {
        let place = warning.span.as_ref().map_or("-".into(), ToString::to_string);
        let is_new = |new: &&Fix| shown.iter().all(|old| old.edits != new.edits);
        let Some(found) = report.fix_for_warning(index).filter(is_new) else {
            entries.push((place, warning.text.clone()));
            continue;
        };
        body.extend(Block::list(std::mem::take(&mut entries)));
        body.push(Block::section(
            place,
            std::iter::once(Block::Paragraph(warning.text.clone())).chain(fix(found)).collect(),
        ));
        shown.push(found);
    }
    body.extend(Block::list(entries));
    if body.is_empty() { None } else { Some(Block::section("Watch out", body)) }
}

/// An index is one way in among many, so it is listed only where a filter reads its column.
pub fn pruning(report: &Report) -> Option<Block> {
    let mut entries = Vec::new();
    for (node, keys) in &report.pruning {
        let Some(scan) = node.as_scan() else { continue };
        for key in keys.iter().filter(|key| key.kind != LayoutKind::Index || key.is_filtered) {
            let place = node.span().map_or("-".into(), ToString::to_string);
            let role = if key.kind == LayoutKind::Index { "indexed" } else { key.kind.name() };
            let entry = (place, format!("{}: the {role} column {} is {key}", scan.title(), key.column));
            // Copies of a CTE often say the same.
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
    }
    Some(Block::section("Pruning", vec![Block::list(entries)?]))
}
