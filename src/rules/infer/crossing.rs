//! Carrying what is known of one side's key across a join's condition, to the other side's.

use rustc_hash::FxHashSet;

use super::implied::{implied_by_terms, reads_only};
use super::join_conditions::{JoinConditions, with_inferred};
use crate::rules::prelude::*;

/// With `a + 1 = b AND b + 1 = a`, each copy would be larger than the last for ever.
pub const MAX_GROWTH: u8 = 2;

/// A comparison between the two inputs of a join, read in one direction.
#[derive(Clone, Copy)]
pub struct Crossing<'a> {
    /// The join's condition that makes the comparison.
    pub link: &'a Conjunct,
    pub from: &'a Expr,
    pub to: &'a Expr,
    /// The side that `to` reads.
    pub receiver: Side,
    pub null_never_matches: bool,
}

/// A condition on the source key, and the same condition on the receiving key.
pub struct Copied {
    pub original: Conjunct,
    pub copy: Conjunct,
}

impl<'a> Crossing<'a> {
    pub fn both_ways(link: &'a Conjunct, [left, right]: [&'a Expr; 2], null_never_matches: bool) -> [Self; 2] {
        [
            Self { link, from: left, to: right, receiver: Side::Right, null_never_matches },
            Self { link, from: right, to: left, receiver: Side::Left, null_never_matches },
        ]
    }

    /// Where the keys are equal and the receiver is not preserved: copies all that is wanted and can be copied.
    pub fn copy(&self, site: &Site, join: &Join, is_wanted: impl Fn(&Conjunct) -> bool) -> Option<Firing> {
        let node = site.node;
        let mut originals = Vec::new();
        let mut copies = Vec::new();
        for Copied { original, copy } in self.new_copies(site, join) {
            if !is_wanted(&original) {
                continue;
            }
            match self.obstacle_to_copying(&original.expr) {
                Some(obstacle) => site.note(|| {
                    let wrong = with_inferred(node, join, self.receiver, vec![copy]);
                    obstacle.stops(&original, node).verdict("Not copied").wrong(wrong)
                }),
                None => {
                    originals.push(original);
                    copies.push(copy);
                }
            }
        }
        if copies.is_empty() {
            return None;
        }
        let plan = with_inferred(node, join, self.receiver, copies.clone());
        Some(self.firing(node, plan, originals, &copies).taking_as_plain([self.from]))
    }

    pub fn firing(&self, node: &Plan, plan: Plan, originals: Vec<Conjunct>, inferred: &[Conjunct]) -> Firing {
        let source = node.side(self.receiver.other()).tables_holding(Some(self.from.columns()));
        let receiver = node.side(self.receiver).tables_holding(Some(self.to.columns()));
        let why = format!(
            "Every row of {source} that can match has {}, and a match needs {}. So only rows of {receiver} with {} \
             can match.",
            Subject(&originals),
            self.link,
            Subject(inferred),
        );
        let mut firing = Firing::new(plan, originals, format!("copied to {receiver} as {}", Subject(inferred)), why);
        if let [link] = self.link.sources.as_slice() {
            firing.by_hand =
                inferred.iter().map(|copy| Remedy::WriteCopy { link: *link, copy: copy.expr.clone() }).collect();
        }
        firing
    }

    /// The copies that the receiving side does not have yet.
    pub fn new_copies(&self, site: &Site, join: &Join) -> Vec<Copied> {
        let originals = self.known_of_source(site, join);
        if originals.is_empty() {
            return Vec::new();
        }
        let mut known: FxHashSet<Expr> = self.known_of_receiver(site, join).into_iter().collect();
        let mut copies = Vec::new();
        for original in originals {
            let Some(expr) = original.expr.restated(self.from, self.to) else { continue };
            let is_new = known.insert(expr.clone());
            let growth = original.growth.after_copying(&original.expr, &expr);
            if is_new && growth.times <= MAX_GROWTH {
                let copy = Conjunct { growth, ..original.implying(expr) };
                copies.push(Copied { original, copy });
            }
        }
        copies
    }

    /// What the receiving key is tested for already, or has been given before.
    pub fn known_of_receiver(&self, site: &Site, join: &Join) -> Vec<Expr> {
        let facts = site.node.side(self.receiver).facts_about(self.to).into_iter().map(|fact| fact.conjunct.expr);
        facts.chain(join.inferred.iter().cloned()).chain(join.on.iter().map(|stated| stated.expr.clone())).collect()
    }

    /// What holds of the source key in every pair that matches.
    pub fn known_of_source(&self, site: &Site, join: &Join) -> Vec<Conjunct> {
        let options = site.options;
        let source = self.receiver.other();
        let is_inside_subquery = source == Side::Right && matches!(join.source, JoinSource::Subquery { .. });
        if is_inside_subquery && options.infer.from_depth == Depth::Stated {
            return Vec::new();
        }
        let mut known = Vec::new();
        for fact in site.node.side(source).facts_about(self.from) {
            let holds_of_matches = !fact.unless_null || (self.null_never_matches && options.infer.from_padded_side);
            if holds_of_matches && fact.depth <= options.infer.from_depth {
                known.push(fact.conjunct);
            }
        }
        if options.infer.from_outer_on {
            let is_about_key = |stated: &&Conjunct| stated.expr.restated(self.from, self.from).is_some();
            known.extend(join.on.iter().filter(is_about_key).cloned());
        }
        // The equality itself says that the key is not NULL, so copying that adds nothing.
        let not_null = Op::Is { test: Test::Null, negated: true };
        known.retain(|fact| fact.origin == Origin::Written || *fact.expr.op() != not_null);
        known
    }

    /// Why `condition`, which reads the source key, must not be put to the receiving key.
    pub fn obstacle_to_copying(&self, condition: &Expr) -> Option<Obstacle> {
        if let Some(doubt) = condition.doubt_for_equal(self.from, self.to.ty()) {
            return Some(Obstacle { kind: ObstacleKind::Unknown, ..Obstacle::doubt(doubt, self.from, self.to) });
        }
        // A comparison with constants fails on no row, or on all.
        let copied = if condition.only_compares(self.from) {
            self.to.clone()
        } else {
            condition.restated(self.from, self.to)?
        };
        if let Some(call) = copied.unlisted_call() {
            let why = format!(
                "We do not know whether {call} can raise an error, and a copy would meet rows that the original never \
                 sees, so we do not make one."
            );
            return Some(Obstacle::unknown("unlisted-function", why));
        }
        let fallible = copied.fallible_part()?;
        let why = format!(
            "{fallible} can raise an error, and a copy would meet rows that the original never sees, so we do not \
             make one."
        );
        Some(Obstacle::unsupported("can-fail", why))
    }
}

/// What `condition` implies for one side, if its terms on the other side's keys are put to this side's.
pub fn implied_across_keys(site: &Site, conditions: &JoinConditions, condition: &Expr, side: Side) -> Option<Expr> {
    let JoinConditions { node, join, .. } = *conditions;
    let mut crossings = Vec::new();
    for link in &join.on {
        let Some(keys) = node.key_pair(&link.expr) else { continue };
        let both_ways = Crossing::both_ways(link, keys, link.expr.as_equality().is_some());
        crossings.extend(both_ways.into_iter().filter(|crossing| crossing.receiver == side));
    }
    // Above an outer join, a row with no match has keys that differ.
    let may_have_no_match = !site.node.is(node) && join.kind.pads(side.other());
    implied_by_terms(condition, &|term| {
        if reads_only(term, node.side(side).outputs()) {
            return Some(term.clone());
        }
        let needs_a_match = || term.rejects_nulls(node.side(side.other()).outputs());
        if may_have_no_match && !(site.options.infer.from_or_across_outer_keys && needs_a_match()) {
            return None;
        }
        let mut usable = crossings.iter().filter(|crossing| crossing.obstacle_to_copying(term).is_none());
        usable.find_map(|crossing| term.restated(crossing.from, crossing.to))
    })
}
