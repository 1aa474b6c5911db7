//! Conditions, as lists of conjuncts that remember where they came from.

use std::fmt;
use std::num::NonZeroU32;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{ColumnSet, Expr};
use crate::source::Span;

/// Substitution may not make an expression larger than this, or chained select lists could make it explode.
pub const LARGEST_REWORDING: usize = 400;

/// A conjunct that the user wrote: its index in the query's list of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConditionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause {
    Where,
    On,
    Having,
    Qualify,
}

/// One conjunct as the user wrote it.
#[derive(Clone, Debug)]
pub struct Written {
    pub expr: Expr,
    pub span: Span,
    pub clause: Clause,
    /// The source text on one line.
    pub text: String,
    /// The expressions in it that stand in the text, operands first.
    pub parts: Vec<(Expr, Span)>,
}

impl Written {
    /// Where a part of `expr` stands, without the parentheses around it.
    pub fn span_of(&self, part: &Expr) -> Option<&Span> {
        self.parts.iter().find(|(own, _)| own == part).map(|(_, span)| span)
    }
}

/// In order of precedence: of two equal conjuncts, the one with the earlier origin is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A written condition, perhaps moved or reworded.
    Written,
    /// Made by a rule.
    Inferred,
    /// An IS NOT NULL that the query did not write.
    NotNull,
}

#[derive(Debug)]
pub struct Conjunct {
    pub expr: Expr,
    pub origin: Origin,
    /// The written conditions that this is, or follows from.
    pub sources: SmallVec<[ConditionId; 2]>,
    pub growth: Growth,
    /// Its size before any rule reworded it.
    pub first_size: u32,
    /// It stays above an operator whose input has been given what follows from it.
    pub has_filtered_below: bool,
}

/// How a condition has grown while inference copied it. Bounding that ends inference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Growth {
    /// How many copies were larger than the one before.
    pub times: u8,
    size_of_last_copy: Option<NonZeroU32>,
}

impl Growth {
    /// A copy can also grow between two joins, as a select list's definitions are written into it.
    pub fn after_copying(self, original: &Expr, copy: &Expr) -> Self {
        let grew = copy.size() > self.size_of_last_copy.map_or(original.size(), |size| size.get() as usize);
        Self { times: self.times + u8::from(grew), size_of_last_copy: NonZeroU32::new(copy.size() as u32) }
    }
}

impl Conjunct {
    pub fn written(expr: Expr, id: ConditionId) -> Self {
        Self { origin: Origin::Written, sources: SmallVec::from_slice(&[id]), ..Self::made(expr) }
    }

    /// A condition that a rule needs for its own construction.
    pub fn made(expr: Expr) -> Self {
        Self {
            first_size: expr.size() as u32,
            expr,
            origin: Origin::Inferred,
            sources: SmallVec::new(),
            growth: Growth::default(),
            has_filtered_below: false,
        }
    }

    /// The same condition in other words.
    pub fn reworded(&self, expr: Expr) -> Self {
        Self { expr, sources: SmallVec::from_slice(&self.sources), ..*self }
    }

    /// A condition that follows from this one.
    pub fn implying(&self, expr: Expr) -> Self {
        Self { origin: self.origin.max(Origin::Inferred), has_filtered_below: false, ..self.reworded(expr) }
    }

    /// Whether substitution has made it too large. One that was written large may grow fourfold.
    pub fn is_overgrown(&self) -> bool {
        self.expr.size() > LARGEST_REWORDING.max(4 * self.first_size as usize)
    }

    pub fn columns(&self) -> &ColumnSet {
        self.expr.columns()
    }
}

/// The derived one would copy the sources one at a time, and a step copies every conjunct of its Filter.
impl Clone for Conjunct {
    fn clone(&self) -> Self {
        self.reworded(self.expr.clone())
    }
}

impl fmt::Display for Conjunct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expr.fmt(f)
    }
}

/// Appends conjuncts to a list. One that is there already only adds its lineage.
pub fn add_conjuncts(list: &mut Vec<Conjunct>, more: impl IntoIterator<Item = Conjunct>) {
    let more = more.into_iter();
    list.reserve(more.size_hint().0);
    let mut places: FxHashMap<Expr, usize> = FxHashMap::with_capacity_and_hasher(list.capacity(), FxBuildHasher);
    places.extend(list.iter().enumerate().map(|(at, old)| (old.expr.clone(), at)));
    for new in more {
        // Two calls of random() are two different conditions.
        let place = if new.expr.is_volatile() { None } else { places.get(&new.expr) };
        match place.map(|&at| &mut list[at]) {
            None => {
                places.insert(new.expr.clone(), list.len());
                list.push(new);
            }
            Some(old) if new.origin < old.origin => *old = new,
            Some(old) if new.origin == old.origin => {
                let unseen: Vec<_> = new.sources.into_iter().filter(|source| !old.sources.contains(source)).collect();
                old.sources.extend(unseen);
            }
            Some(_) => {}
        }
    }
}

pub fn without(conjuncts: &[Conjunct], dropped: &Conjunct) -> Vec<Conjunct> {
    conjuncts.iter().filter(|conjunct| conjunct.expr != dropped.expr).cloned().collect()
}
