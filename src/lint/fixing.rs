//! Chooses the fixes that can be made together.

use super::finding::Finding;
use crate::source::FileEdit;

/// The edits of each fix that keeps the rows and touches no earlier one, and the number of those fixes.
pub fn row_keeping_edits(findings: &[Finding]) -> (Vec<FileEdit>, usize) {
    let mut fixes: Vec<&[FileEdit]> =
        findings.iter().filter(|finding| finding.is_fixable()).map(|finding| finding.fix.edits.as_slice()).collect();
    let start = |edits: &[FileEdit]| edits.iter().map(|edit| edit.range.start).min();
    fixes.sort_by_key(|edits| start(edits));
    let mut chosen: Vec<FileEdit> = Vec::new();
    let mut count = 0;
    let mut last_end = None;
    for edits in fixes {
        if start(edits) > last_end {
            last_end = edits.iter().map(|edit| edit.range.end).max();
            chosen.extend_from_slice(edits);
            count += 1;
        }
    }
    (chosen, count)
}
