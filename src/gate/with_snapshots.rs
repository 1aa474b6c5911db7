//! Compares with stored snapshots.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::anyhow;

use super::examined::{Examined, Verdict};
use super::planner::Planner;
use crate::project::{Store, TrackedFile, shown};
use crate::report::map_in_parallel;
use crate::snapshot::{self, Comparison, Snapshot, Version};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    /// Each file's present snapshot is wanted in the present format, whatever it was compared in.
    Write,
}

struct Examiner<'a> {
    planner: &'a Planner<'a>,
    first_version: OnceLock<Option<Planner<'a>>>,
    purpose: Purpose,
}

/// One for each of the store's files.
pub fn examine(planner: &Planner, store: &Store, purpose: Purpose) -> Vec<Examined> {
    let examiner = Examiner { planner, first_version: OnceLock::new(), purpose };
    let mut all = map_in_parallel(store.files.iter().collect(), |tracked| examiner.examine(tracked));

    let lacks_snapshot = |at: &usize| matches!(all[*at].verdict, Verdict::New | Verdict::Nothing);
    let unstored: Vec<usize> = (0..all.len()).filter(lacks_snapshot).collect();
    let is_of_interest = |file: &Examined| file.has_error() || matches!(file.verdict, Verdict::New);
    if !unstored.iter().any(|&at| is_of_interest(&all[at])) {
        return all;
    }
    // The first release stored nothing of a file in which it saw no query, such as a model that is one macro.
    if purpose == Purpose::Check && store.has_first_version() {
        let planner = examiner.planner_for(Version::First);
        for &at in &unstored {
            let source = &store.files[at].source;
            all[at] = Examined { has_old_format: true, ..planner.plan(source).without_earlier_plans(source) };
        }
    }
    examiner.follow_moves(store, &mut all);
    all
}

impl<'a> Examiner<'a> {
    fn planner_for(&self, version: Version) -> &Planner<'a> {
        if version == Version::Second {
            return self.planner;
        }
        // It reads a subset of what has been read already, so it can fail only if a file changes meanwhile.
        let first = self.first_version.get_or_init(|| Planner::of_first_version(self.planner.project).ok());
        first.as_ref().unwrap_or(self.planner)
    }

    fn examine(&self, tracked: &TrackedFile) -> Examined {
        let source = &tracked.source;
        if !tracked.snapshot.exists() {
            return self.planner.plan(source).without_earlier_plans(source);
        }
        match self.open(&tracked.snapshot) {
            Ok(old) => self.compare(source, &old),
            Err(verdict) => self.planner.plan(source).judged(source, verdict),
        }
    }

    fn open(&self, path: &Path) -> Result<Snapshot, Verdict> {
        let text = self.planner.project.read(path).map_err(|cause| Verdict::Unreadable { cause, is_newer: false })?;
        let old = Snapshot::parse(&text).map_err(|cause| {
            let is_newer = Snapshot::is_newer(&text);
            let remedy = if is_newer { "" } else { "; `explain snapshot` writes it again" };
            Verdict::Unreadable { cause: anyhow!("cannot read {}: {cause:#}{remedy}", shown(path)), is_newer }
        })?;
        if old.options != self.planner.options {
            let differences = old.options.differences(&self.planner.options).join("; ");
            return Err(Verdict::OtherOptions(anyhow!("{} was made with other options: {differences}", shown(path))));
        }
        Ok(old)
    }

    fn compare(&self, source: &Path, old: &Snapshot) -> Examined {
        let has_old_format = old.version() == Version::First;
        let mut planned = self.planner_for(old.version()).plan(source);
        let comparison = Comparison::with_stored(old, &planned.snapshot, &planned.queries);
        if has_old_format && self.purpose == Purpose::Write {
            planned = self.planner.plan(source);
        }
        Examined { has_old_format, ..planned.judged(source, Verdict::Compared(comparison)) }
    }

    fn follow_moves(&self, store: &Store, all: &mut [Examined]) {
        let mut orphans = store.all_orphans();
        orphans.retain(|orphan| orphan.snapshot.options == self.planner.options);
        let new: Vec<usize> = (0..all.len()).filter(|&at| matches!(all[at].verdict, Verdict::New)).collect();
        let gone: Vec<_> = orphans.iter().map(|orphan| (orphan.source.as_path(), &orphan.snapshot)).collect();
        let appeared: Vec<_> = new.iter().map(|&at| (all[at].source.as_path(), &all[at].snapshot)).collect();
        let moves = snapshot::moved_files(&gone, &appeared);
        let followed = map_in_parallel(moves, |pair| {
            let at = new[pair.new];
            let orphan = &orphans[pair.old];
            let examined = self.compare(&store.files[at].source, &orphan.snapshot);
            (at, Examined { moved_from: Some(orphan.source.clone()), ..examined })
        });
        for (at, examined) in followed {
            all[at] = examined;
        }
    }
}
