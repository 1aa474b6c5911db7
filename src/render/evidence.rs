//! What was found by running plans and reading data files.

use indicatif::HumanBytes;

use super::document::{Block, Table};
use super::words::{counted, grouped};
use crate::dialect::Dialect;
use crate::plan::{Origin, Plan, and_list};
use crate::report::{Report, ScanReading};
use crate::run::{Check, Count, Discrepancy, Rows, Search};
use crate::storage::{Pruning, Reading, Share};

/// Longer lists of rows and of skipped row groups are folded.
const MOST_ROWS: usize = 12;
const MOST_EVIDENCE: usize = 5;

pub const CUT_SHORT: &str = "; then the time limit came, which --time-limit sets";

pub fn rows_table(caption: &str, rows: &Rows) -> Table {
    let has_marks = rows.unmatched.contains(&true);
    let size = match rows.rows.len() {
        0 => ": no rows".into(),
        size if size > MOST_ROWS => format!(": {MOST_ROWS} of {size} rows"),
        size if rows.columns.is_empty() => format!(": {}", counted(size as u64, "row")),
        _ => String::new(),
    };
    let mut table = Table { caption: format!("{caption}{size}"), ..Table::default() };
    if has_marks {
        table.header.push(String::new());
    }
    table.header.extend(rows.columns.iter().map(|(name, _)| name.clone()));

    // Where some rows are left out, the marked ones come first.
    let mut shown: Vec<usize> = (0..rows.rows.len()).collect();
    if shown.len() > MOST_ROWS && has_marks {
        shown.sort_by_key(|&at| !rows.unmatched[at]);
    }
    for &at in shown.iter().take(MOST_ROWS) {
        let mut cells = Vec::new();
        if has_marks && rows.unmatched[at] {
            table.marked_rows.push(table.rows.len());
            cells.push("*".to_owned());
        } else if has_marks {
            cells.push(String::new());
        }
        cells.extend(rows.rows[at].iter().zip(&rows.columns).map(|(value, (_, ty))| value.shown(*ty)));
        table.rows.push(cells);
    }
    table
}

pub fn copies_against(ours: usize, theirs: usize) -> String {
    format!("{ours} {} against {theirs}", if ours == 1 { "copy" } else { "copies" })
}

/// What to look at in two results that differ.
pub fn legend(difference: &Discrepancy) -> String {
    let is_marked = [&difference.expected, &difference.actual].iter().any(|rows| rows.unmatched.contains(&true));
    match difference.copies() {
        Some([ours, theirs]) => {
            format!("Both results hold the row that * marks: {}.", copies_against(ours.max(theirs), ours.min(theirs)))
        }
        None if is_marked => "* marks a row that the other result lacks.".into(),
        None => "The rows are the same, but their order is not.".into(),
    }
}

fn difference(difference: &Discrepancy, other: &str) -> Vec<Block> {
    vec![
        Block::Tables(difference.tables.iter().map(|table| rows_table(&table.title, table)).collect()),
        Block::Tables(vec![rows_table("As written", &difference.expected), rows_table(other, &difference.actual)]),
        Block::Paragraph(legend(difference)),
    ]
}

pub fn counterexample(search: &Search) -> Vec<Block> {
    match search {
        Search::Found(found) => [Block::Paragraph("Run both ways on these rows, the results differ:".into())]
            .into_iter()
            .chain(difference(&found.difference, "Done anyway"))
            .collect(),
        Search::NotFound { databases, is_cut_short } => vec![Block::Paragraph(format!(
            "No counterexample was found in {}{}.",
            counted(*databases as u64, "small database"),
            if *is_cut_short { CUT_SHORT } else { "" }
        ))],
        Search::NotRun(reason) => vec![Block::Paragraph(format!("No counterexample was sought: {reason}."))],
    }
}

fn is_same_verdict(one: &Check, other: &Check) -> bool {
    match (one, other) {
        (
            Check::Same { databases, with_rows, .. },
            Check::Same { databases: other_databases, with_rows: other_with_rows, .. },
        ) => databases == other_databases && with_rows == other_with_rows,
        (Check::Differs(_), Check::Differs(_)) => true,
        (Check::Unchecked(reason), Check::Unchecked(other_reason)) => reason == other_reason,
        _ => false,
    }
}

pub fn verification(report: &Report) -> Option<Block> {
    let verification = report.verification.as_ref()?;
    let first = (verification.against_text || verification.steps.is_empty()).then_some((0, &verification.first_plan));
    let checks: Vec<(usize, &Check)> = first.into_iter().chain((1..).zip(&verification.steps)).collect();
    let words = |check: &Check| match check {
        Check::Same { databases, with_rows, is_cut_short } => {
            let end = if *is_cut_short { CUT_SHORT } else { "" };
            format!("same on {}, of which {with_rows} gave the query rows{end}", counted(*databases as u64, "database"))
        }
        Check::Differs(_) => "differs".into(),
        Check::Unchecked(reason) => format!("unchecked: {reason}"),
    };
    let name = |at: usize| if at == 0 { "first plan".into() } else { format!("step {at}") };
    let verdicts = checks.chunk_by(|a, b| is_same_verdict(a.1, b.1)).map(|run| {
        let first = run[0].0;
        let last = run[run.len() - 1].0;
        (if first == last { name(first) } else { format!("{} to {}", name(first), name(last)) }, words(run[0].1))
    });
    let mut method = format!(
        "Each plan ran on SQLite, on small generated databases{}, and was compared with {}. Agreement is evidence, \
         not proof.",
        if verification.used_inserts == Ok(true) { " and the file's own rows" } else { "" },
        if verification.against_text { "the query's own text" } else { "the first plan" },
    );
    if report.source.dialect != Dialect::Generic {
        method += &format!(" Values were computed as in {}.", report.source.dialect.title());
    }
    if !verification.stand_ins.is_empty() {
        method += &format!(" Stand-ins took the place of {}.", and_list(&verification.stand_ins));
    }
    if let Err(problem) = &verification.used_inserts {
        method += &format!(" The file's own rows were not used: {problem}.");
    }
    let ran = checks.iter().any(|(_, check)| !matches!(check, Check::Unchecked(_)));
    let mut body = Vec::from_iter(ran.then_some(Block::Paragraph(method)));
    body.push(Block::List(verdicts.collect()));
    if let Some((at, Check::Differs(found))) = checks.iter().find(|(_, check)| matches!(check, Check::Differs(_))) {
        body.push(Block::section(format!("The first to differ: {}", name(*at)), difference(found, "By that plan")));
    }
    Some(Block::section("Checked by running", body))
}

pub fn result(report: &Report) -> Option<Block> {
    let counts = report.counts.as_ref()?;
    let caption = match counts.of(&report.trace.after) {
        Some(Count::Rows(total)) if total > counts.first_rows.rows.len() as u128 => {
            format!("Result: the first {} of {}", counts.first_rows.rows.len(), counted(total, "row"))
        }
        _ => "Result".into(),
    };
    Some(Block::Table(rows_table(&caption, &counts.first_rows)))
}

pub fn storage(report: &Report) -> Vec<Block> {
    let section = |ScanReading { node, path, reading }: &ScanReading| {
        let body = match reading {
            Reading::RowStore(account) => vec![Block::Paragraph(account.clone())],
            Reading::Parquet(pruning) => parquet(node, pruning),
        };
        Block::Section {
            heading: format!("Reading {}", node.as_scan().map(|scan| scan.title()).unwrap_or_default()),
            aside: path.display().to_string(),
            body,
        }
    };
    report.readings.iter().map(section).collect()
}

fn parquet(node: &Plan, pruning: &Pruning) -> Vec<Block> {
    let row = |name: &str, share: Share| vec![name.into(), grouped(share.total), grouped(share.read)];
    let mut rows = Vec::from_iter((pruning.partitions.total > 0).then(|| row("Partitions", pruning.partitions)));
    rows.extend([row("Files", pruning.files), row("Row groups", pruning.row_groups)]);
    rows.push(vec![
        "Bytes".into(),
        HumanBytes(pruning.bytes.total).to_string(),
        HumanBytes(pruning.bytes.read).to_string(),
    ]);
    let mut body = vec![Block::Table(Table::new(&["To read", "Before", "After"], rows))];
    if let Some(groups) = pruning.without_inference {
        let inferred = node.conjuncts().filter(|filter| filter.origin != Origin::Written);
        body.push(Block::Paragraph(format!(
            "This is owed to inference: without {}, {} would be read.",
            and_list(inferred),
            counted(groups, "row group")
        )));
    }
    if !pruning.evidence.is_empty() {
        let shown = if pruning.evidence.len() > MOST_EVIDENCE { MOST_EVIDENCE - 2 } else { MOST_EVIDENCE };
        let more = (pruning.evidence.len() > shown)
            .then(|| format!("and {} more", grouped((pruning.evidence.len() - shown) as u64)));
        body.extend([
            Block::Paragraph("Skipped:".into()),
            Block::bullets(pruning.evidence.iter().take(shown).cloned().chain(more)),
        ]);
    }
    if !pruning.why_none.is_empty() {
        body.push(Block::Paragraph(format!("No row group is skipped: {}.", pruning.why_none.join("; "))));
    }
    body
}

/// How the rows of an edited query compare with those of the query as written.
pub fn edit_check(check: &Check) -> Vec<Block> {
    match check {
        Check::Differs(found) => {
            let mut blocks = vec![Block::Paragraph("On these rows, the edit changes the result:".into())];
            blocks.extend(difference(found, "Edited"));
            blocks
        }
        Check::Same { databases, .. } => {
            let tried = counted(*databases as u64, "small database");
            vec![Block::Paragraph(format!("The edit changed no row in {tried}."))]
        }
        Check::Unchecked(reason) => vec![Block::Paragraph(format!("The edit was not run: {reason}."))],
    }
}
