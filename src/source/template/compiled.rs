//! SQL that dbt itself has compiled, tied back to the lines of the model that it came from.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::source::origin::{Expanded, Mention, Reference, TracedText};

/// Past this, the lines are matched more roughly.
const LONGEST_DIFF: Duration = Duration::from_secs(2);

pub struct Compiled {
    pub sql: String,
    /// The name in the SQL of each relation that the model depends on.
    pub relations: Vec<(String, Reference)>,
}

impl Compiled {
    pub(in crate::source) fn traced_to(&self, written: &str) -> Expanded {
        Expanded { sql: trace(&self.sql, written), mentions: self.mentions(), unexpanded: Vec::new() }
    }

    fn mentions(&self) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for (name, reference) in self.relations.iter().filter(|(name, _)| !name.is_empty()) {
            for (start, _) in self.sql.match_indices(name) {
                let end = start + name.len();
                if !self.sql[end..].starts_with(|c: char| c.is_alphanumeric() || c == '_') {
                    mentions.push(Mention { reference: reference.clone(), range: start..end });
                }
            }
        }
        mentions.sort_by_key(|mention| mention.range.start);
        mentions
    }
}

/// Each line with its offset, and then an empty one at the end.
fn lines(text: &str) -> Vec<(usize, &str)> {
    let mut start = 0;
    let placed = |line| {
        start += str::len(line);
        (start - str::len(line), line)
    };
    text.split_inclusive('\n').chain([""]).map(placed).collect()
}

/// A line that the model also has is a copy of it. Any other came from one of the lines that the model has in its
/// place.
fn trace(sql: &str, written: &str) -> TracedText {
    let old = lines(written);
    let new = lines(sql);
    let [old_keys, new_keys] = [&old, &new].map(|lines| lines.iter().map(|(_, line)| line.trim()).collect::<Vec<_>>());
    let mut traced = TracedText::default();
    let deadline = Some(Instant::now() + LONGEST_DIFF);
    for change in capture_diff_slices_deadline(Algorithm::Patience, &old_keys, &new_keys, deadline) {
        let (tag, old_range, new_range) = change.as_tag_tuple();
        let mut candidates = &old[old_range.clone()];
        for (index, &(_, line)) in new[new_range].iter().enumerate() {
            let (start, source) = match tag {
                DiffTag::Equal => candidates[index],
                _ if candidates.is_empty() => nearest_tag(&old, old_range.start),
                _ => {
                    // Lines come out in order, so the search goes on from the last match.
                    candidates = &candidates[most_alike(candidates, line)..];
                    candidates[0]
                }
            };
            if source == line {
                traced.push_copy(line, start);
            } else {
                traced.push_output(line, start..start + source.len());
            }
        }
    }
    traced
}

/// Text that replaces no line is the output of a loop or macro above it, or a CTE that dbt put in front.
fn nearest_tag<'a>(lines: &[(usize, &'a str)], before: usize) -> (usize, &'a str) {
    let has_tag = |(_, line): &&(usize, &str)| line.contains("{{") || line.contains("{%");
    let before = before.min(lines.len() - 1);
    *lines[..before].iter().rfind(has_tag).or(lines.iter().find(has_tag)).unwrap_or(&lines[before])
}

/// The position of the line that shares the most words with `line`, or else of the first that prints something.
fn most_alike(candidates: &[(usize, &str)], line: &str) -> usize {
    const MOST_TRIED: usize = 50;
    let words: Vec<&str> =
        line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return 0;
    }
    let likeness = |(at, (_, candidate)): &(usize, &(usize, &str))| {
        let shared = words.iter().filter(|word| candidate.contains(*word)).count();
        let prints = candidate.contains("{{") && !candidate.contains("config");
        (shared, prints, std::cmp::Reverse(*at))
    };
    candidates.iter().enumerate().take(MOST_TRIED).max_by_key(likeness).map_or(0, |(at, _)| at)
}
