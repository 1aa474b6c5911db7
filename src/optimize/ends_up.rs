//! An outcome in words.

use rustc_hash::FxHashSet;

use super::outcome::{Outcome, Place};
use crate::plan::{JoinSource, Plan, Scan, and_list};

/// A condition in many branches can end in many joins.
const MOST_JOINS_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Audience {
    OneTrace,
    /// Step numbers differ even where engines agree, and the kind of a subquery's join is compared by itself.
    SeveralEngines,
}

impl Outcome {
    /// Such as "scan of orders, and copied to lineitem".
    pub fn ends_up(&self) -> String {
        self.words(Audience::OneTrace)
    }

    /// As `ends_up`, in words that hold for every engine that agrees on the outcome.
    pub fn ends_up_for_engines(&self) -> String {
        self.words(Audience::SeveralEngines)
    }

    /// Whether `ends_up` ends by naming the one operator that it stays above.
    pub fn stays_above_one_operator(&self) -> bool {
        let is_said_later = |place: &Place| matches!(place, Place::Removed(_) | Place::CopyAtScan(_));
        self.operators_below().len() == 1 && !self.places.iter().any(is_said_later) && self.effects.is_empty()
    }

    fn words(&self, audience: Audience) -> String {
        let tables = self.scan_titles(|place| matches!(place, Place::Scan(_)));
        let joins = distinct(self.places.iter().filter_map(|place| in_join(place, audience, self.stays())));
        let operators = self.operators_below();
        let recast = self.places.iter().find_map(|place| match place {
            Place::Recast(form) => Some(form.to_string()),
            _ => None,
        });

        let mut parts: Vec<String> = recast.iter().cloned().collect();
        if !tables.is_empty() {
            let when = if self.has_run_time_value { ", by a value known only at run time" } else { "" };
            parts.push(format!("scan of {}{when}", and_list(&tables)));
        }
        if recast.is_none() {
            parts.extend(joins.iter().take(MOST_JOINS_NAMED).cloned());
            if joins.len() > MOST_JOINS_NAMED {
                parts.push(format!("in {} more joins", joins.len() - MOST_JOINS_NAMED));
            }
        }
        if !operators.is_empty() {
            parts.push(format!("{}above {}", self.stays(), and_list(&operators)));
        }
        let is_tested_somewhere = !tables.is_empty() || !joins.is_empty() || !operators.is_empty();
        let removals = distinct(self.places.iter().filter_map(|place| match place {
            Place::Removed(cause) => Some(cause.to_string()),
            _ => None,
        }));
        for (position, cause) in removals.iter().enumerate() {
            parts.push(match position {
                0 if !is_tested_somewhere && removals.len() == 1 => cause.clone(),
                0 if !is_tested_somewhere => format!("in one branch {cause}"),
                _ => format!("elsewhere {cause}"),
            });
        }
        parts.extend(self.places.iter().filter_map(|place| match place {
            Place::Unneeded(Some(step)) if audience == Audience::OneTrace => {
                Some(format!("no longer needed after step {}", step + 1))
            }
            Place::Unneeded(_) => Some("no longer needed".into()),
            _ => None,
        }));

        let mut text = parts.join("; ");
        let copies = self.scan_titles(|place| matches!(place, Place::CopyAtScan(_)));
        if !copies.is_empty() {
            let name = |table: String| if tables.contains(&table) { format!("another scan of {table}") } else { table };
            text += &format!(", and copied to {}", and_list(copies.into_iter().map(name)));
        }
        if let Some(effect) = self.effects.first() {
            text += &format!("; {effect}");
        }
        text
    }

    /// Each scan at the chosen places as the query names it, with its alias.
    fn scan_titles(&self, is_chosen: impl Fn(&Place) -> bool) -> Vec<String> {
        let scans = self.places.iter().filter(|place| is_chosen(place)).filter_map(|place| place.node()?.as_scan());
        distinct(scans.map(Scan::title))
    }

    fn stays(&self) -> &'static str {
        if self.is_final { "stays " } else { "" }
    }

    fn operators_below(&self) -> Vec<String> {
        distinct(self.places.iter().filter_map(|place| match place {
            Place::Above(node) => Some(node.mention()),
            _ => None,
        }))
    }
}

fn in_join(place: &Place, audience: Audience, stays: &str) -> Option<String> {
    let name = |join: &Plan| match subquery_number(join) {
        Some(number) if audience == Audience::SeveralEngines => format!("the join for subquery {number}"),
        _ => join.mention(),
    };
    match place {
        Place::JoinKey(join) if subquery_number(join).is_some() => Some(format!("key of {}", name(join))),
        Place::JoinKey(_) => Some("join key".into()),
        Place::StillInOn(_) => Some(format!("{stays}in ON")),
        Place::JoinCondition(join) => Some(format!("condition of {}", name(join))),
        _ => None,
    }
}

/// The subquery that a join stands for.
pub fn subquery_number(node: &Plan) -> Option<usize> {
    match node.as_join()?.source {
        JoinSource::Subquery { number, .. } => Some(number),
        _ => None,
    }
}

fn distinct(phrases: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    phrases.filter(|phrase| seen.insert(phrase.clone())).collect()
}
