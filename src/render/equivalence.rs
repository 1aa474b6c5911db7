//! What `explain diff` prints.

mod json;
mod words;

use super::document::{Block, Table};
use super::evidence::{CUT_SHORT, legend, rows_table};
use super::view::{Format, View};
use super::words::counted;
use crate::plan::and_list;
use crate::report::{Diff, Verdict};
use crate::run::Discrepancy;
pub use words::Compared;
use words::{change_sentence, left_out, sentence, symptom};

/// Longer lists of changes and of files are folded.
const MOST_CHANGES: usize = 12;
const MOST_NAMES: usize = 8;

impl View {
    /// `groups` holds the positions in `others` of the queries that differ in one way.
    pub fn diff(&self, reference: &str, others: &[Compared], groups: &[Vec<usize>]) -> String {
        match others {
            _ if self.format == Format::Json => json::comparisons(reference, others, groups),
            [Compared { name, diff: Ok(diff) }] => self.lay_out(&one(diff, [reference, name])),
            [_] => String::new(),
            _ => self.lay_out(&many(reference, others, groups)),
        }
    }
}

fn one(diff: &Diff, names: [&str; 2]) -> Vec<Block> {
    let [first, second] = names;
    let mut blocks = Vec::new();
    match &diff.verdict {
        Verdict::Same { with_rows, is_cut_short } => {
            blocks.push(Block::Heading(format!("Same: no rows were found on which {first} and {second} differ")));
            blocks.push(Block::Paragraph(evidence(diff, *with_rows, *is_cut_short)));
            blocks.extend(left_out(diff, names).into_iter().map(Block::Paragraph));
        }
        Verdict::Differs(found) => {
            blocks.push(Block::Heading(format!("Different: {second} {}", symptom(found, first))));
            blocks.extend(counterexample(diff, found, names));
        }
        Verdict::Unchecked(reason, found) => {
            blocks.push(Block::Heading(format!("Unchecked: we cannot tell whether {first} and {second} differ")));
            blocks.push(Block::Paragraph(sentence(reason)));
            blocks.extend(found.iter().flat_map(|found| counterexample(diff, found, names)));
        }
    }
    blocks.extend(plans(diff, names));
    blocks.extend(assumed(diff.assumptions.clone()));
    blocks
}

fn evidence(diff: &Diff, with_rows: usize, is_cut_short: bool) -> String {
    let databases = counted(diff.databases as u64, "small database");
    let end = if is_cut_short { CUT_SHORT } else { "" };
    let mut text = match with_rows {
        0 => format!("Both ran on {databases}, and none gave them a row that depends on the data{end}."),
        _ => format!("Both ran on {databases}, of which {with_rows} gave them rows{end}."),
    };
    if !diff.stand_ins.is_empty() {
        text += &format!(" Stand-ins took the place of {}.", and_list(&diff.stand_ins));
    }
    if !diff.parameters.is_empty() {
        text += &format!(" They ran with {}.", parameters(diff));
    }
    text + " Agreement is evidence, not proof."
}

fn parameters(diff: &Diff) -> String {
    and_list(diff.parameters.iter().map(|(name, value)| format!("{name} as {value}")))
}

fn counterexample(diff: &Diff, found: &Discrepancy, names: [&str; 2]) -> Vec<Block> {
    let with = if diff.parameters.is_empty() { String::new() } else { format!(", with {}", parameters(diff)) };
    let mut blocks = Vec::new();
    if !found.tables.is_empty() {
        blocks.push(Block::Paragraph(format!("On these rows{with}:")));
        blocks.push(Block::Tables(found.tables.iter().map(|table| rows_table(&table.title, table)).collect()));
    }
    blocks.push(Block::Tables(vec![rows_table(names[0], &found.expected), rows_table(names[1], &found.actual)]));
    blocks.push(Block::Paragraph(legend(found)));
    blocks
}

fn plans(diff: &Diff, names: [&str; 2]) -> Vec<Block> {
    if diff.has_one_plan {
        return vec![Block::Paragraph("Both reach one final plan.".into())];
    }
    if diff.changes.is_empty() {
        let text =
            "The final plans have the same scans, filters and kinds of join, but we cannot show them to be one plan.";
        return vec![Block::Paragraph(text.into())];
    }
    let mut lines: Vec<String> = diff.changes.iter().map(|change| change_sentence(change, names)).collect();
    if lines.len() > MOST_CHANGES + 1 {
        let left_out = lines.split_off(MOST_CHANGES).len();
        lines.push(format!("And {left_out} more, which --format json lists."));
    }
    vec![Block::section("How the final plans differ", vec![Block::bullets(lines)])]
}

fn assumed(assumptions: Vec<String>) -> Option<Block> {
    if assumptions.is_empty() { None } else { Some(Block::section("Assumed", vec![Block::bullets(assumptions)])) }
}

fn many(reference: &str, others: &[Compared], groups: &[Vec<usize>]) -> Vec<Block> {
    let mut rows = Vec::new();
    let mut assumptions: Vec<String> = Vec::new();
    for (at, Compared { name, diff }) in others.iter().enumerate() {
        let detail = match diff {
            Err(problem) => problem.clone(),
            Ok(diff) => {
                let new: Vec<&String> = diff.assumptions.iter().filter(|own| !assumptions.contains(own)).collect();
                assumptions.extend(new.into_iter().cloned());
                detail(diff, reference, groups.iter().position(|group| group.contains(&at)))
            }
        };
        rows.push(vec![name.clone(), diff.as_ref().map_or("error", |diff| diff.verdict.name()).into(), detail]);
    }
    let total = |verdict: &str| rows.iter().filter(|row| row[1] == verdict).count();
    let totals = [("same", "the same"), ("differs", "different"), ("unchecked", "unchecked"), ("error", "not read")];
    let totals: Vec<String> = totals
        .iter()
        .filter(|(verdict, _)| total(verdict) > 0)
        .map(|(verdict, words)| format!("{} {words}", total(verdict)))
        .collect();
    let mut blocks = vec![
        Block::Heading(format!("Compared with {reference}: {}", totals.join(", "))),
        Block::Table(Table::new(&["Query", "Verdict", "Detail"], rows)),
    ];
    for (group, number) in groups.iter().zip(1..) {
        let Compared { name, diff: Ok(diff @ Diff { verdict: Verdict::Differs(found), .. }) } = &others[group[0]]
        else {
            continue;
        };
        let mut names: Vec<String> = group.iter().take(MOST_NAMES).map(|&at| others[at].name.clone()).collect();
        if group.len() > MOST_NAMES {
            names.push(format!("{} more", group.len() - MOST_NAMES));
        }
        blocks.push(Block::Heading(format!("Group {number}: {}", and_list(names))));
        if group.len() > 1 {
            blocks
                .push(Block::Paragraph(format!("No rows were found that tell these apart, so {name} stands for all.")));
        }
        blocks.extend(counterexample(diff, found, [reference, name]));
        blocks.extend(plans(diff, [reference, name]));
    }
    blocks.extend(assumed(assumptions));
    blocks
}

fn detail(diff: &Diff, reference: &str, group: Option<usize>) -> String {
    match &diff.verdict {
        Verdict::Same { is_cut_short, .. } => format!(
            "on {}{}{}{}{}{}",
            counted(diff.databases as u64, "database"),
            if *is_cut_short { ", until the time limit" } else { "" },
            if diff.stand_ins.is_empty() { "" } else { ", with stand-ins" },
            if diff.left_out.ties > 0 { ", but for ties" } else { "" },
            if diff.left_out.errors.iter().any(Option::is_some) { ", but for errors" } else { "" },
            if diff.has_one_plan { "; one final plan" } else { "" }
        ),
        Verdict::Differs(found) => format!("group {}: {}", group.unwrap_or(0) + 1, symptom(found, reference)),
        Verdict::Unchecked(reason, _) => reason.clone(),
    }
}
