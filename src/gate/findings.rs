//! Gathers the losses of all files by their cause.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::examined::Examined;
use crate::project::{Project, absolute, shown};
use crate::snapshot::{Cause, Loss};
use crate::source::allows;

/// `-- explain: allow regression` accepts a loss that is reported on its line.
pub const ALLOW_CODE: &str = "regression";

/// One cause, and the files whose plans it harms.
pub struct Finding {
    pub file: String,
    pub line: u32,
    pub text: String,
    /// Each once. The text is of the first.
    pub harmed: Vec<String>,
    /// If not, it is a notice.
    pub fails: bool,
}

impl Finding {
    /// The harmed files, but for the one that it is reported in.
    pub fn others(&self) -> Vec<&str> {
        self.harmed.iter().map(String::as_str).filter(|name| *name != self.file).collect()
    }
}

pub fn findings(project: &Project, examined: &[Examined]) -> Vec<Finding> {
    let mut places: FxHashMap<(&Cause, bool), usize> = FxHashMap::default();
    let mut groups: Vec<Vec<(&Examined, &Loss)>> = Vec::new();
    for file in examined {
        for loss in file.losses() {
            let place = *places.entry((&loss.cause, loss.is_certain)).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Vec::new());
            }
            groups[place].push((file, loss));
        }
    }
    let mut found: Vec<Finding> = groups.into_iter().map(finding).collect();
    found.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    for in_one_file in found.chunk_by_mut(|a, b| a.file == b.file) {
        let text = project.read(Path::new(&in_one_file[0].file)).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        for finding in in_one_file.iter_mut().filter(|finding| allows(&lines, finding.line, ALLOW_CODE)) {
            finding.fails = false;
            finding.text += " A comment allows this.";
        }
    }
    found
}

fn finding(mut group: Vec<(&Examined, &Loss)>) -> Finding {
    let is_own = |file: &Examined, loss: &Loss| absolute(Path::new(&loss.span.file.name)) == absolute(&file.source);
    // The smallest plan is the one furthest upstream, and so nearest to the edit.
    let size = |file: &Examined| file.snapshot.queries.iter().map(|query| query.plan.lines().count()).sum::<usize>();
    group.sort_by_cached_key(|(file, loss)| (!is_own(file, loss), size(file)));
    let (first, loss) = group[0];
    let mut harmed: Vec<String> = group.iter().map(|(file, _)| shown(&file.source)).collect();
    harmed.dedup();
    // A filter that was deleted is blamed on the scan, which may stand in a file that has lost nothing.
    let is_elsewhere = loss.is_at_scan && !is_own(first, loss);
    let (file, line) =
        if is_elsewhere { (shown(&first.source), 1) } else { (loss.span.file.name.clone(), loss.span.line()) };
    Finding { file, line, text: loss.text.clone(), harmed, fails: loss.is_certain }
}
