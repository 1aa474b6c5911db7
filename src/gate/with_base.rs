//! Compares with the plans of a git revision.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::examined::{Examined, Verdict};
use super::planner::{Planned, Planner};
use crate::project::{Problem, shown};
use crate::report::map_in_parallel;
use crate::snapshot::{self, Comparison, Snapshot};

/// The revision is read with today's settings and flags, so that only the SQL differs.
pub fn examine(planner: &Planner, given: &[PathBuf], revision: &str) -> Result<Vec<Examined>> {
    let project = planner.project;
    let base_project = project.at_revision(revision, given)?;
    let (base, _) = Planner::new(&base_project).with_context(|| format!("cannot read the project at {revision}"))?;
    let mut sources = project.files_to_check(given)?;
    // A .gitignore does not take a file out of git, so neither does it hide an edit to one.
    let walked: BTreeSet<PathBuf> = sources.iter().cloned().collect();
    let is_hidden_edit = |path: &PathBuf| {
        !walked.contains(path) && path.is_file() && project.read(path).ok() != base_project.read(path).ok()
    };
    sources.extend(base_project.files_to_check(given)?.into_iter().filter(is_hidden_edit));

    let mut all = map_in_parallel(sources.iter().collect(), |source| {
        if base_project.is_file(source) {
            compare(planner, source, &Earlier::of(base.plan(source)))
        } else {
            planner.plan(source).without_earlier_plans(source)
        }
    });
    if all.is_empty() && given.iter().all(|path| path.is_dir()) {
        bail!("{} holds no .sql file", given.first().map_or_else(|| "the project".into(), |path| shown(path)));
    }

    let new: Vec<usize> = (0..all.len()).filter(|&at| matches!(all[at].verdict, Verdict::New)).collect();
    if new.is_empty() {
        return Ok(all);
    }
    let mut vanished = base_project.files_to_check(&[])?;
    vanished.extend(base_project.files_to_check(given)?);
    vanished.sort();
    vanished.dedup();
    vanished.retain(|path| !path.exists() && base_project.is_file(path));
    let earlier = map_in_parallel(vanished.iter().collect(), |path| Earlier::of(base.plan(path)));
    let gone: Vec<_> = vanished.iter().zip(&earlier).map(|(path, own)| (path.as_path(), &own.snapshot)).collect();
    let appeared: Vec<_> = new.iter().map(|&at| (all[at].source.as_path(), &all[at].snapshot)).collect();
    let followed = map_in_parallel(snapshot::moved_files(&gone, &appeared), |pair| {
        let at = new[pair.new];
        let examined = compare(planner, &sources[at], &earlier[pair.old]);
        (at, Examined { moved_from: Some(vanished[pair.old].clone()), ..examined })
    });
    for (at, examined) in followed {
        all[at] = examined;
    }
    Ok(all)
}

struct Earlier {
    snapshot: Snapshot,
    errors: usize,
}

impl Earlier {
    fn of(planned: Planned) -> Self {
        Self { errors: errors_in(&planned.problems), snapshot: planned.snapshot }
    }
}

fn errors_in(problems: &[Problem]) -> usize {
    problems.iter().filter(|problem| problem.is_error()).count()
}

/// An error that the base had too is not this change's doing, and must not stop every change after it.
fn compare(planner: &Planner, source: &Path, earlier: &Earlier) -> Examined {
    let mut planned = planner.plan(source);
    let is_as_broken = planned.has_error() && errors_in(&planned.problems) <= earlier.errors;
    if is_as_broken {
        planned.problems.clear();
    }
    let verdict = match (earlier.snapshot.queries.is_empty(), planned.queries.is_empty()) {
        (true, true) if is_as_broken => Verdict::BrokenAtBase,
        (true, true) => Verdict::Nothing,
        (true, false) => Verdict::New,
        (false, _) => Verdict::Compared(Comparison::with_fresh(&earlier.snapshot, &planned.snapshot, &planned.queries)),
    };
    planned.judged(source, verdict)
}
