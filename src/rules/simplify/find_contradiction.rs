use rustc_hash::FxHashMap;

use crate::catalog::{Family, Type};
use crate::rules::prelude::*;

rule! {
    /// Replaces two conditions on one value that no row can meet together, such as `x > 5 AND x < 3`, with FALSE.
    ///
    /// # Sound when
    /// The constants are ordered in the same way in every dialect and collation.
    ///
    /// # Otherwise
    /// `name = 'Ann' AND name = 'ANN'` is true for some rows where text is compared without regard to case.
    "find-contradiction", Simplify
}

/// A conjunct that compares a value with a literal.
#[derive(Clone, Copy)]
struct Limit<'a> {
    conjunct: &'a Conjunct,
    comparison: Comparison,
    literal: &'a Literal,
}

/// What the conjuncts so far demand of one value.
#[derive(Default)]
struct Range<'a> {
    lower: Option<Limit<'a>>,
    upper: Option<Limit<'a>>,
    equal: Option<Limit<'a>>,
    null: Option<&'a Conjunct>,
    not_null: Option<&'a Conjunct>,
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = super::conjuncts_of(site.node).filter(|conjuncts| conjuncts.len() > 1)?;
    let mut ranges: FxHashMap<&Expr, Range> = FxHashMap::default();
    let (first, second) = conjuncts.iter().filter(|conjunct| !conjunct.expr.is_volatile()).find_map(|conjunct| {
        let earlier = match (conjunct.expr.op(), conjunct.expr.args()) {
            (Op::Is { test: Test::Null, negated }, [value]) if *value.op() != Op::Row => {
                ranges.entry(value).or_default().nullness(conjunct, !negated)
            }
            (Op::Compare(comparison), [left, right]) => match (left.as_literal(), right.as_literal()) {
                (None, Some(literal)) => limit(&mut ranges, left, Limit { conjunct, comparison: *comparison, literal }),
                (Some(literal), None) => {
                    limit(&mut ranges, right, Limit { conjunct, comparison: comparison.mirrored(), literal })
                }
                _ => None,
            },
            (Op::Between { negated: false }, [value, low, high]) => {
                [(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)].into_iter().find_map(
                    |(comparison, bound)| {
                        limit(&mut ranges, value, Limit { conjunct, comparison, literal: bound.as_literal()? })
                    },
                )
            }
            _ => None,
        };
        Some((earlier?, conjunct))
    })?;
    let mut subjects = vec![first.clone()];
    add_conjuncts(&mut subjects, [second.clone()]);
    let mut remaining = without(&without(conjuncts, first), second);
    add_conjuncts(&mut remaining, subjects.iter().map(|conjunct| conjunct.reworded(Expr::boolean(false))));
    let why =
        format!("No value meets {}{}, so no row can pass.", Subject(&subjects).pick("", "both "), Subject(&subjects));
    Some(Firing::new(super::with_conjuncts(site.node, remaining), subjects, "never true".into(), why))
}

/// Adds a limit on `value`, and returns an earlier conjunct that it contradicts.
fn limit<'a>(ranges: &mut FxHashMap<&'a Expr, Range<'a>>, value: &'a Expr, new: Limit<'a>) -> Option<&'a Conjunct> {
    let is_text = matches!(new.literal, Literal::Text(_));
    // MySQL reads both 'a' and 'b' as the number 0.
    if is_text && !matches!(value.ty().family(), None | Some(Family::Text)) || value.ty() == Type::Other {
        return None;
    }
    let range = ranges.entry(value).or_default();
    let holds = |a: &Limit, comparison, b: &Limit| compare_literals(a.literal, comparison, b.literal);
    let clashes = |old: &Limit| match (old.comparison, new.comparison) {
        (Comparison::Equal, comparison) => holds(old, comparison, &new) == Some(false),
        (comparison, Comparison::Equal) => holds(&new, comparison, old) == Some(false),
        // Opposite bounds leave room only if each admits the other's constant.
        (ours, theirs) => {
            is_lower(ours) != is_lower(theirs)
                && theirs != Comparison::NotEqual
                && (holds(&new, ours, old) == Some(false) || holds(old, theirs, &new) == Some(false))
        }
    };
    let clash = [range.equal, range.lower, range.upper].into_iter().flatten().find(clashes).map(|old| old.conjunct);
    let slot = match new.comparison {
        Comparison::NotEqual => return clash.or(range.nullness(new.conjunct, false)),
        Comparison::Equal => &mut range.equal,
        comparison if is_lower(comparison) => &mut range.lower,
        _ => &mut range.upper,
    };
    if slot.is_none_or(|old| holds(&new, old.comparison, &old) == Some(true)) {
        *slot = Some(new);
    }
    clash.or(range.nullness(new.conjunct, false))
}

fn is_lower(comparison: Comparison) -> bool {
    matches!(comparison, Comparison::Greater | Comparison::GreaterOrEqual)
}

impl<'a> Range<'a> {
    fn nullness(&mut self, conjunct: &'a Conjunct, is_null: bool) -> Option<&'a Conjunct> {
        let (own, opposite) = if is_null { (&mut self.null, self.not_null) } else { (&mut self.not_null, self.null) };
        *own = Some(conjunct);
        opposite
    }
}
