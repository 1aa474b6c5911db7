//! How a file's plans stand to earlier ones.

use rustc_hash::FxHashSet;

use super::capture::PlannedQuery;
use super::format::{Snapshot, StoredQuery};
use super::loss::Loss;
use super::pairing::{self, Pair};
use super::{filters, joins};
use crate::planner::MICROBATCH;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Same,
    /// The queries and their schema are as they were, so it is `explain` that changed.
    Replanned,
    Changed,
}

pub struct Comparison {
    pub standing: Standing,
    pub losses: Vec<Loss>,
    /// The old and the new text of each query that differs. One is empty if it was added or removed.
    pub changes: Vec<[String; 2]>,
}

impl Comparison {
    /// With a stored snapshot, which another release may have written. `queries` are those that `new` was made from.
    pub fn with_stored(old: &Snapshot, new: &Snapshot, queries: &[PlannedQuery]) -> Self {
        Self::new(old, new, queries, |pair| {
            let stored = &old.queries[pair.old];
            stored.seal == queries[pair.new].digest.seal(&stored.plan)
        })
    }

    /// With plans that this very run has made, so that any difference is the user's.
    pub fn with_fresh(old: &Snapshot, new: &Snapshot, queries: &[PlannedQuery]) -> Self {
        Self::new(old, new, queries, |_| false)
    }

    fn new(old: &Snapshot, new: &Snapshot, queries: &[PlannedQuery], is_unedited: impl Fn(Pair) -> bool) -> Self {
        let pairs = pairing::queries(&old.queries, &new.queries, &is_unedited);
        let mut losses = Vec::new();
        let mut changes = Vec::new();
        let mut is_replanned = false;
        for &pair in &pairs {
            let before = &old.queries[pair.old];
            let after = &new.queries[pair.new];
            if before.has_plan_of(after) {
                continue;
            }
            if is_unedited(pair) {
                is_replanned = true;
                continue;
            }
            let report = &queries[pair.new].report;
            let mut lost = filters::lost(old.version(), before, after, report);
            lost.extend(joins::worse_joins(before, after, report));
            // dbt's own bounds on a batch may have made a written one needless.
            let batches = after.unseen.get(&format!("strategy {MICROBATCH}"));
            let newly_unseen = after.unseen.difference(&before.unseen).next().or(batches);
            losses.extend(lost.into_iter().map(|loss| loss.in_view_of(newly_unseen)));
            changes.push([before.text_to_compare(), after.text_to_compare()]);
        }
        changes.extend(left_out(&old.queries, pairs.iter().map(|pair| pair.old)).map(|text| [text, String::new()]));
        changes.extend(left_out(&new.queries, pairs.iter().map(|pair| pair.new)).map(|text| [String::new(), text]));
        let standing = if !changes.is_empty() || pairs.iter().any(|pair| pair.old != pair.new) {
            Standing::Changed
        } else if is_replanned {
            Standing::Replanned
        } else {
            Standing::Same
        };
        Self { standing, losses, changes }
    }
}

fn left_out(queries: &[StoredQuery], paired: impl Iterator<Item = usize>) -> impl Iterator<Item = String> {
    let paired: FxHashSet<usize> = paired.collect();
    queries.iter().enumerate().filter(move |(at, _)| !paired.contains(at)).map(|(_, query)| query.text_to_compare())
}
