//! What a run over many queries adds up to.

use super::document::Block;
use super::findings::{Findings, Reach, reach_sentence, short_name};
use super::view::View;
use super::words::counted;
use crate::optimize::Ending;
use crate::plan::and_list;
use crate::report::{FileAccount, FileStatus, Report};

/// The rest are only counted, so that the totals stay on one screen.
const MOST_LISTED: usize = 12;

#[derive(Default)]
pub struct Totals {
    queries: usize,
    failures: usize,
    filters: usize,
    held: usize,
    warnings: usize,
    /// The first filters that are held back: where each is written, and why.
    listed: Vec<(String, String)>,
    files: Vec<FileStatus>,
}

impl Totals {
    pub fn of(report: &Report, view: &View) -> Self {
        let trace = &report.trace;
        let mut totals = Self { queries: 1, warnings: report.warnings.len(), ..Self::default() };
        if trace.ending != Ending::Settled {
            return totals;
        }
        let findings = Findings::new(report, view);
        for outcome in &trace.outcomes {
            let Some(reach) = findings.reach(outcome) else { continue };
            totals.filters += 1;
            totals.held += usize::from(reach == Reach::HeldBack);
            if reach == Reach::HeldBack && totals.listed.len() < MOST_LISTED {
                let written = &trace.query.conditions[outcome.id.0];
                let place = format!("{}:{}", written.span.file.name, written.span.line());
                totals.listed.push((place, format!("{}: {}", short_name(written), findings.held_because(outcome))));
            }
        }
        totals
    }

    pub fn failures(failures: usize) -> Self {
        Self { failures, ..Self::default() }
    }

    pub fn add(&mut self, other: Totals) {
        self.queries += other.queries;
        self.failures += other.failures;
        self.filters += other.filters;
        self.held += other.held;
        self.warnings += other.warnings;
        self.listed.extend(other.listed);
        self.listed.truncate(MOST_LISTED);
    }

    pub fn count_files(&mut self, accounts: &[FileAccount]) {
        self.files = accounts.iter().map(|account| account.status).collect();
    }

    fn files_sentence(&self) -> Option<String> {
        let parts = [
            (FileStatus::Planned, "planned"),
            (FileStatus::Failed, "failed"),
            (FileStatus::Unread, "unread behind a macro"),
            (FileStatus::NoQuery, "with no query"),
        ];
        let part = |(status, words): (FileStatus, &str)| match self.files.iter().filter(|&&own| own == status).count() {
            0 => None,
            count => Some(format!("{count} {words}")),
        };
        let parts: Vec<String> = parts.into_iter().filter_map(part).collect();
        (!parts.is_empty()).then(|| format!("{}: {}.", counted(self.files.len() as u64, "file"), and_list(&parts)))
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let queries = if self.queries == 1 { "1 query was".into() } else { format!("{} queries were", self.queries) };
        let mut sentences = vec![match self.failures {
            0 => format!("{queries} explained."),
            failures => format!("{queries} explained, and {failures} could not be."),
        }];
        sentences.splice(0..0, self.files_sentence());
        if self.warnings > 0 {
            sentences.push(format!(
                "There {} to watch out for.",
                match self.warnings {
                    1 => "is 1 thing".into(),
                    count => format!("are {}", counted(count as u64, "thing")),
                }
            ));
        }
        if self.filters > 0 {
            sentences.push(reach_sentence(self.filters, self.held) + if self.held > 0 { ":" } else { "." });
        }
        let mut blocks = vec![Block::Title("Totals".into()), Block::Paragraph(sentences.join(" "))];
        let listed = self.listed.iter().map(|(place, why)| format!("{place}  {why}"));
        let unlisted = self.held - self.listed.len();
        let more = (unlisted > 0).then(|| format!("and {unlisted} more, each at the end of its query's part"));
        if self.held > 0 {
            blocks.push(Block::bullets(listed.chain(more)));
        }
        blocks
    }
}
