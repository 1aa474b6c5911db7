//! `explain lint`: what is likely a mistake or a cost in a query, with no trace.

mod code;
mod finding;
mod fixing;
mod joins;
mod json;
mod not_in;
mod page;
mod sarif;
mod scans;
mod text;

pub use code::{Code, Selection};
pub use finding::Finding;
pub use fixing::row_keeping_edits;
pub use json::json;
pub use page::{list, page};
pub use sarif::sarif;
pub use text::{diff, finding_text, suggestion};

use crate::planner::Job;
use crate::report::Report;
use crate::source::{Role, Saved, SourceFile, allows};
use finding::Observation;

/// What one query shows, before it is placed in the file.
pub struct Observed(Vec<Observation>);

impl Observed {
    pub fn in_query(job: &Job, report: &Report, selection: &Selection) -> Self {
        let mut all = joins::made_inner(report);
        all.extend(joins::unrelated(report));
        all.extend(not_in::nullable(report));
        all.extend(scans::wrapped(report, selection));
        all.extend(scans::unbounded(job, report, selection));
        // What stands in a view or an upstream model is reported where that is linted.
        all.retain(|own| selection.codes.contains(&own.code) && job.query.tokens.span.contains(&own.span));
        Self(all)
    }
}

/// The findings of one file, in its own order, each once and without those that a comment allows.
pub fn findings(name: &str, saved: &Saved, queries: Vec<Observed>) -> Vec<Finding> {
    let observations: Vec<Observation> = queries.into_iter().flat_map(|query| query.0).collect();
    if observations.is_empty() {
        return Vec::new();
    }
    let file = std::sync::Arc::new(SourceFile::new(name, saved.text.clone(), Role::Queries));
    let lines: Vec<&str> = saved.text.lines().collect();
    let mut found: Vec<Finding> = observations.into_iter().map(|own| own.placed(&file, saved)).collect();
    found.retain(|finding| !allows(&lines, finding.span.line(), finding.code.name()));
    found.sort_by_key(|finding| (finding.span.range().start, finding.code));
    found.dedup_by(|a, b| a.span.range() == b.span.range() && a.message == b.message);
    found
}
