//! Finds which new query, or file, is which old one. They may have been added, removed, moved and edited.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Snapshot, StoredQuery};

/// An edited item is compared with this many on each side of its likely place, which keeps the work linear.
const REACH: usize = 16;
/// Likeness is counted in thousandths.
const ALIKE: usize = 1000;
/// An edit in place is likelier than an edit and a move.
const BONUS_FOR_PLACE: usize = ALIKE / 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub new: usize,
    pub old: usize,
}

/// What likeness is judged by.
struct Outline<'a> {
    index: usize,
    tables: BTreeSet<&'a str>,
    words: BTreeSet<&'a str>,
}

impl<'a> Outline<'a> {
    fn new(index: usize, queries: &'a [StoredQuery]) -> Self {
        let tables = queries.iter().flat_map(|query| &query.scans).map(|scan| scan.table.as_str()).collect();
        Self { index, tables, words: queries.iter().flat_map(|query| query.plan.split_whitespace()).collect() }
    }
}

fn likeness(ours: &BTreeSet<&str>, theirs: &BTreeSet<&str>) -> usize {
    ALIKE * ours.intersection(theirs).count() / ours.union(theirs).count().max(1)
}

/// In the order of the new queries. `is_unedited` says whether a pair is known to be one query.
pub fn queries(old: &[StoredQuery], new: &[StoredQuery], is_unedited: impl Fn(Pair) -> bool) -> Vec<Pair> {
    let in_place = (0..old.len().min(new.len())).map(|at| Pair { new: at, old: at });
    let mut pairs: Vec<Pair> =
        in_place.filter(|&pair| old[pair.old].has_plan_of(&new[pair.new]) || is_unedited(pair)).collect();

    let mut by_plan: FxHashMap<&str, VecDeque<usize>> = FxHashMap::default();
    for at in unpaired(old.len(), &pairs, |pair| pair.old) {
        by_plan.entry(&old[at].plan).or_default().push_back(at);
    }
    for at in unpaired(new.len(), &pairs, |pair| pair.new) {
        let same_plan = by_plan.get_mut(new[at].plan.as_str()).and_then(VecDeque::pop_front);
        pairs.extend(same_plan.map(|old| Pair { new: at, old }));
    }

    let old_left = unpaired(old.len(), &pairs, |pair| pair.old);
    let new_left = unpaired(new.len(), &pairs, |pair| pair.new);
    let old_left: Vec<Outline> = old_left.into_iter().map(|at| Outline::new(at, &old[at..=at])).collect();
    let new_left: Vec<Outline> = new_left.into_iter().map(|at| Outline::new(at, &new[at..=at])).collect();
    let are_all_edited = old_left.len() == new_left.len();
    pairs.extend(likeliest(&old_left, &new_left, |tables, _| tables > 0 || are_all_edited));
    pairs.sort_unstable();
    pairs
}

/// Which of the files that have appeared are ones that have gone: by name, and else by their plans.
pub fn moved_files(gone: &[(&Path, &Snapshot)], appeared: &[(&Path, &Snapshot)]) -> Vec<Pair> {
    let mut by_name: FxHashMap<Option<&OsStr>, (Vec<Outline>, Vec<Outline>)> = FxHashMap::default();
    for (at, (path, snapshot)) in gone.iter().enumerate() {
        by_name.entry(path.file_name()).or_default().0.push(Outline::new(at, &snapshot.queries));
    }
    for (at, (path, snapshot)) in appeared.iter().enumerate() {
        by_name.entry(path.file_name()).or_default().1.push(Outline::new(at, &snapshot.queries));
    }
    // In some projects every file is named query.sql, so a name alone proves nothing.
    let namesakes = by_name.values().flat_map(|(old, new)| likeliest(old, new, |tables, _| tables >= ALIKE / 2));
    let mut pairs: Vec<Pair> = namesakes.collect();

    let old_left = unpaired(gone.len(), &pairs, |pair| pair.old);
    let new_left = unpaired(appeared.len(), &pairs, |pair| pair.new);
    let old_left: Vec<Outline> = old_left.into_iter().map(|at| Outline::new(at, &gone[at].1.queries)).collect();
    let new_left: Vec<Outline> = new_left.into_iter().map(|at| Outline::new(at, &appeared[at].1.queries)).collect();
    pairs.extend(likeliest(&old_left, &new_left, |tables, words| tables >= ALIKE / 2 && words >= ALIKE / 3));
    pairs.sort_unstable();
    pairs
}

fn unpaired(count: usize, pairs: &[Pair], side: fn(&Pair) -> usize) -> Vec<usize> {
    let paired: FxHashSet<usize> = pairs.iter().map(side).collect();
    (0..count).filter(|at| !paired.contains(at)).collect()
}

/// Pairs the most alike first. `is_alike` is given the likeness of their tables, and of their words.
fn likeliest(old: &[Outline], new: &[Outline], is_alike: impl Fn(usize, usize) -> bool) -> Vec<Pair> {
    let mut by_tables: FxHashMap<&BTreeSet<&str>, Vec<&Outline>> = FxHashMap::default();
    for outline in old {
        by_tables.entry(&outline.tables).or_default().push(outline);
    }
    let mut ranks: FxHashMap<&BTreeSet<&str>, usize> = FxHashMap::default();
    let mut candidates = Vec::new();
    for (place, ours) in new.iter().enumerate() {
        let rank = ranks.entry(&ours.tables).or_default();
        let on_same_tables = by_tables.get(&ours.tables).map_or(&[][..], |all| around(all, *rank));
        *rank += 1;
        for theirs in around(old, place * old.len() / new.len()).iter().chain(on_same_tables.iter().copied()) {
            let tables = likeness(&ours.tables, &theirs.tables);
            let words = likeness(&ours.words, &theirs.words);
            if is_alike(tables, words) {
                let pair = Pair { new: ours.index, old: theirs.index };
                let bonus = if pair.new == pair.old && tables > 0 { BONUS_FOR_PLACE } else { 0 };
                candidates.push((Reverse(tables + words + bonus), pair.new.abs_diff(pair.old), pair));
            }
        }
    }
    candidates.sort_unstable();
    let mut taken_old = FxHashSet::default();
    let mut taken_new = FxHashSet::default();
    let mut pairs = Vec::new();
    for (_, _, pair) in candidates {
        if !taken_old.contains(&pair.old) && taken_new.insert(pair.new) {
            taken_old.insert(pair.old);
            pairs.push(pair);
        }
    }
    pairs
}

fn around<T>(items: &[T], place: usize) -> &[T] {
    let end = items.len().min(place + REACH + 1);
    &items[end.saturating_sub(2 * REACH + 1)..end]
}
