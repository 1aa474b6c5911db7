use rustc_hash::FxHashMap;

use crate::catalog::{Candidates, Family, Type};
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
struct Restriction<'a> {
    conjunct: &'a Conjunct,
    comparison: Comparison,
    literal: &'a Literal,
}

/// What the conjuncts so far demand of one value.
#[derive(Default)]
struct Demands<'a> {
    lower: Option<Restriction<'a>>,
    upper: Option<Restriction<'a>>,
    equal: Option<Restriction<'a>>,
    null: Option<&'a Conjunct>,
    not_null: Option<&'a Conjunct>,
}

type DemandsByValue<'a> = FxHashMap<&'a Expr, Demands<'a>>;

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = super::conjuncts_of(site.node)?;
    if conjuncts.len() < 2 {
        return None;
    }
    let mut demands = DemandsByValue::default();
    let mut repeatable = conjuncts.iter().filter(|conjunct| !conjunct.expr.is_volatile());
    let (first, second) = repeatable.find_map(|conjunct| Some((record(&mut demands, conjunct)?, conjunct)))?;

    let mut subjects = vec![first.clone()];
    add_conjuncts(&mut subjects, [second.clone()]);
    let mut remaining = without(&without(conjuncts, first), second);
    add_conjuncts(&mut remaining, subjects.iter().map(|conjunct| conjunct.reworded(Expr::boolean(false))));
    let why =
        format!("No value meets {}{}, so no row can pass.", Subject(&subjects).pick("", "both "), Subject(&subjects));
    let firing = Firing::new(super::with_conjuncts(site.node, remaining), subjects, "never true".into(), why);
    let compares_constants = [first, second].iter().all(|conjunct| !matches!(conjunct.expr.op(), Op::Is { .. }));
    let undeclared = second.expr.args().iter().filter(|value| compares_constants && value.ty() == Type::Unknown);
    Some(Firing { guesses: undeclared.cloned().map(Guess::TypeOfConstants).collect(), ..firing })
}

/// Records what the conjunct demands, and returns an earlier one that it contradicts.
fn record<'a>(demands: &mut DemandsByValue<'a>, conjunct: &'a Conjunct) -> Option<&'a Conjunct> {
    let mut restrict = |value: &'a Expr, comparison, bound: &'a Expr| {
        let literal = bound.as_literal()?;
        if value.as_literal().is_some() || !compares_as_written(value, literal) {
            return None;
        }
        demands.entry(value).or_default().restrict(Restriction { conjunct, comparison, literal })
    };
    match (conjunct.expr.op(), conjunct.expr.args()) {
        (Op::Compare(comparison), [left, right]) => {
            restrict(left, *comparison, right).or_else(|| restrict(right, comparison.mirrored(), left))
        }
        (Op::Between { negated: false }, [value, low, high]) => {
            restrict(value, Comparison::GreaterOrEqual, low).or_else(|| restrict(value, Comparison::LessOrEqual, high))
        }
        (Op::Is { test: Test::Null, negated }, [value]) if !value.ty().may_be_row() => {
            demands.entry(value).or_default().demand_null(conjunct, !negated)
        }
        _ => None,
    }
}

/// Whether literals keep their order, and stay different, when they are compared with this value.
fn compares_as_written(value: &Expr, literal: &Literal) -> bool {
    match (literal, value.ty()) {
        (_, Type::Unknown) | (Literal::Null, _) => true,
        // A collation may ignore more than case, and to MySQL both 'a' and 'b' are the number 0.
        (Literal::Text(text), Type::Collated(_)) => text.chars().all(|letter| letter.is_ascii_alphabetic()),
        (Literal::Text(_), ty) => matches!(ty, Type::Text | Type::Char { .. }),
        // Longer numbers can round to one REAL.
        (Literal::Number(digits), ty) if ty.numeric_candidates() == Some(Candidates::Numbers) => digits.len() <= 6,
        // SQLite compares a TEXT column with numbers as text.
        (Literal::Number(_), ty) => ty.family() == Some(Family::Number),
        (Literal::Boolean(_), ty) => ty == Type::Boolean,
        (Literal::Typed(..), ty) => ty.family() == Some(Family::Time),
    }
}

impl Restriction<'_> {
    fn is_lower_bound(&self) -> bool {
        matches!(self.comparison, Comparison::Greater | Comparison::GreaterOrEqual)
    }

    /// Whether the other's literal meets this restriction.
    fn admits(&self, other: &Restriction) -> Option<bool> {
        compare_literals(other.literal, self.comparison, self.literal)
    }

    fn contradicts(&self, earlier: &Restriction) -> bool {
        match (earlier.comparison, self.comparison) {
            (Comparison::Equal, _) => self.admits(earlier) == Some(false),
            (_, Comparison::Equal) => earlier.admits(self) == Some(false),
            (_, Comparison::NotEqual) => false,
            // Opposite bounds leave room only if each admits the other's constant.
            _ => {
                self.is_lower_bound() != earlier.is_lower_bound()
                    && (earlier.admits(self) == Some(false) || self.admits(earlier) == Some(false))
            }
        }
    }
}

impl<'a> Demands<'a> {
    /// Returns an earlier conjunct that the new restriction contradicts.
    fn restrict(&mut self, new: Restriction<'a>) -> Option<&'a Conjunct> {
        let clash = [self.equal, self.lower, self.upper].into_iter().flatten().find(|old| new.contradicts(old));
        let slot = match new.comparison {
            Comparison::NotEqual => None,
            Comparison::Equal => Some(&mut self.equal),
            _ if new.is_lower_bound() => Some(&mut self.lower),
            _ => Some(&mut self.upper),
        };
        // Only the tightest of each kind is kept.
        if let Some(slot) = slot
            && slot.is_none_or(|old| old.admits(&new) == Some(true))
        {
            *slot = Some(new);
        }
        let demands_null = self.demand_null(new.conjunct, false);
        clash.map(|old| old.conjunct).or(demands_null)
    }

    /// Returns an earlier conjunct that demands the opposite.
    fn demand_null(&mut self, conjunct: &'a Conjunct, is_null: bool) -> Option<&'a Conjunct> {
        if is_null {
            self.null = Some(conjunct);
            self.not_null
        } else {
            self.not_null = Some(conjunct);
            self.null
        }
    }
}
