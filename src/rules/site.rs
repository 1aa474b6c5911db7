//! What a rule is shown.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::wrong_move::WrongMove;
use super::{Obstacle, Options};
use crate::plan::{Clause, Column, ColumnSet, Conjunct, Join, Origin, Plan, Subquery, Written};

/// A node of the plan, and the way to it from the root.
pub struct Site<'a> {
    pub node: &'a Plan,
    pub above: Above<'a>,
    pub options: &'a Options,
    /// The query's written conditions, by their ids.
    pub conditions: &'a [Written],
    /// Present only in the last pass, so that reasons for declining cost nothing while rules are firing.
    pub declines: Option<&'a RefCell<Vec<Obstacle>>>,
}

/// What reads a node's rows.
#[derive(Clone, Copy)]
pub enum Above<'a> {
    Operator {
        node: &'a Plan,
        above: &'a Above<'a>,
    },
    /// The node is the root of the query, which returns these columns.
    Result(&'a [Column]),
    /// The node is the root of this subquery.
    Subquery(&'a Subquery),
}

impl<'a> Above<'a> {
    /// What reads child `index` of `parent`.
    pub fn child(&'a self, parent: &'a Plan, index: usize) -> Above<'a> {
        match index.checked_sub(parent.inputs().len()) {
            Some(subquery) => Above::Subquery(&parent.subqueries()[subquery]),
            None => Above::Operator { node: parent, above: self },
        }
    }
}

impl Site<'_> {
    /// Records why a move was not made.
    pub fn note(&self, obstacle: impl FnOnce() -> Obstacle) {
        if let Some(declines) = self.declines {
            declines.borrow_mut().push(obstacle());
        }
    }

    /// As `note`, for a rule that gives up here.
    pub fn decline<T>(&self, obstacle: impl FnOnce() -> Obstacle) -> Option<T> {
        self.note(obstacle);
        None
    }

    /// If this is a Filter on a join: its conjuncts, the join's node, and the join.
    pub fn filter_on_join(&self) -> Option<(&[Conjunct], &Plan, &Join)> {
        let conjuncts = self.node.as_filter()?;
        let node = self.node.input();
        Some((conjuncts, node, node.as_join()?))
    }

    pub fn is_from_having(&self, conjunct: &Conjunct) -> bool {
        conjunct.sources.iter().any(|id| self.conditions[id.0].clause == Clause::Having)
    }

    /// Whether anything above this node reads one of the columns.
    pub fn is_read_above(&self, columns: &ColumnSet) -> bool {
        let mut above = &self.above;
        loop {
            match above {
                Above::Result(returned) => return returned.iter().any(|column| columns.contains(column)),
                Above::Subquery(subquery) => return subquery.columns.iter().any(|column| columns.contains(column)),
                Above::Operator { node, above: next } => {
                    let mut is_read = false;
                    node.for_each_column_read(|column| is_read |= columns.contains(column));
                    if is_read || !node.outputs().overlaps(columns) {
                        return is_read;
                    }
                    above = next;
                }
            }
        }
    }

    /// Offers each conjunct of this Filter or ON to `judge`, which returns what to do with those that move.
    /// A conjunct that is volatile, or holds an unexpanded macro, is never offered.
    pub fn sift<T>(&self, conjuncts: &[Conjunct], mut judge: impl FnMut(&Conjunct) -> Option<T>) -> Option<Sifted<T>> {
        if self.options.push.volatile_holds_whole_filter && conjuncts.iter().any(|conjunct| conjunct.expr.is_volatile())
        {
            return None;
        }
        let guards_block = self.options.push.only_written_filters_into_blocks
            && self.node.as_filter().is_some()
            && self.node.input().is_block();
        let is_held = |one: &Conjunct| {
            one.expr.is_volatile()
                || one.expr.macro_part().is_some()
                || !self.options.push.correlated_conditions
                    && !one.columns().iter().all(|column| self.node.supplies(column))
                || guards_block && (one.origin != Origin::Written || self.is_from_having(one))
        };
        let verdicts: SmallVec<[Option<T>; 8]> =
            conjuncts.iter().map(|one| if is_held(one) { None } else { judge(one) }).collect();
        let moving = verdicts.iter().flatten().count();
        if moving == 0 {
            return None;
        }
        let mut sifted = Sifted {
            moved: Vec::with_capacity(moving),
            results: Vec::with_capacity(moving),
            kept: Vec::with_capacity(conjuncts.len() - moving),
        };
        for (conjunct, verdict) in conjuncts.iter().zip(verdicts) {
            match verdict {
                Some(result) => {
                    sifted.moved.push(conjunct.clone());
                    sifted.results.push(result);
                }
                None => sifted.kept.push(conjunct.clone()),
            }
        }
        Some(sifted)
    }

    /// As `sift`, where all that there is to know of a conjunct is whether it moves.
    pub fn select(&self, conjuncts: &[Conjunct], mut moves: impl FnMut(&Conjunct) -> bool) -> Option<Sifted<()>> {
        self.sift(conjuncts, |conjunct| if moves(conjunct) { Some(()) } else { None })
    }

    /// This Filter without one conjunct, over another input: how a forbidden move is built.
    pub fn filter_without(&self, conjunct: &Conjunct, input: Plan) -> WrongMove {
        WrongMove::OutOfFilter { filter: self.node.clone(), moved: conjunct.clone(), input }
    }
}

pub struct Sifted<T> {
    pub moved: Vec<Conjunct>,
    /// One for each of `moved`.
    pub results: Vec<T>,
    pub kept: Vec<Conjunct>,
}
