//! Conditions that hold of a plan's rows, found on demand by following an expression down the tree.

use super::operator::*;
use super::{Column, Conjunct, Expr, Op, Plan, Substitution};
use crate::dialect::Function;

/// Substitution stops here, so that projections that each use a value twice cannot make expressions explode.
const LARGEST_KEY: usize = 200;
/// Of the columns that a filter equates with one key, only this many are followed.
const MOST_EQUAL_COLUMNS: usize = 20;

/// The conditions of more branches than this are not joined by OR.
const MOST_ALTERNATIVES: usize = 8;

/// A condition that holds of one expression on every row of a plan.
#[derive(Clone, Debug)]
pub struct Fact {
    /// In terms of the expression that was asked about.
    pub conjunct: Conjunct,
    /// It holds only where the expression is not NULL, because an outer join may have padded it.
    pub unless_null: bool,
    pub depth: Depth,
}

/// How far a planner must look to find a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Stated,
    /// It is inside a derived table, CTE or view, or is stated of another column that equals this one.
    DerivedTable,
    /// It is below a grouping, a window, a LIMIT or a set operation.
    Block,
    /// It is the OR of what holds in each branch of a UNION.
    Alternatives,
}

fn at_least(depth: Depth, mut facts: Vec<Fact>) -> Vec<Fact> {
    for fact in &mut facts {
        fact.depth = fact.depth.max(depth);
    }
    facts
}

impl Expr {
    /// This expression with `to` in place of `from`, if it reads columns only through `from`.
    pub fn restated(&self, from: &Expr, to: &Expr) -> Option<Expr> {
        if !self.is_only_about(from) {
            return None;
        }
        Some(self.replace(&mut |part| (part == from).then(|| to.clone())))
    }

    /// Whether its value is decided by that of `value`, which it reads.
    fn is_only_about(&self, value: &Expr) -> bool {
        self.can_be_copied() && self.columns() == value.columns() && self.reads_columns_only_through(value)
    }

    fn reads_columns_only_through(&self, value: &Expr) -> bool {
        self == value
            || self.as_column().is_none() && self.args().iter().all(|arg| arg.reads_columns_only_through(value))
    }

    /// Whether the condition only compares `value` with constants, so that it holds of anything equal to it.
    pub fn only_compares(&self, value: &Expr) -> bool {
        match self.op() {
            Op::And | Op::Or | Op::Not => {
                self.args().iter().all(|term| term.is_one_value() || term.only_compares(value))
            }
            Op::Compare(_) | Op::Same { .. } | Op::In { .. } | Op::Between { .. } | Op::Is { .. } => {
                self.args().iter().all(|operand| operand == value || operand.is_one_value())
            }
            _ => false,
        }
    }
}

impl Plan {
    /// Whether two runs on the same data must give the same rows.
    pub fn is_repeatable(&self) -> bool {
        let is_arbitrary = |call: &Item| call.expr.function().is_some_and(Function::depends_on_row_order);
        !self.is_volatile()
            && self.nodes().all(|node| match node.operator() {
                Operator::Limit(_) | Operator::DistinctOn(_) | Operator::RowId(_) | Operator::Opaque(_) => false,
                // Of two right rows that are equally near, it may take either.
                Operator::AsOf(_) => false,
                Operator::Window(calls) => !calls.iter().any(WindowCall::depends_on_ties),
                Operator::Aggregate(aggregate) => !aggregate.calls.iter().any(is_arbitrary),
                _ => true,
            })
    }

    pub(super) fn find_facts(&self, key: &Expr) -> Vec<Fact> {
        if key.columns().is_empty() || !key.columns().is_subset(self.outputs()) {
            return Vec::new();
        }
        match self.operator() {
            Operator::Scan(scan) => [stated(&scan.filters, key), through_equalities(&scan.filters, key)].concat(),
            Operator::Filter(conjuncts) => {
                let mut facts = stated(conjuncts, key);
                facts.append(&mut through_equalities(conjuncts, key));
                facts.append(&mut self.input().facts_in_passing(key));
                facts
            }
            Operator::Project(project) => {
                let depth = if project.boundary.is_some() { Depth::DerivedTable } else { Depth::Stated };
                at_least(depth, self.input().facts_through(key, project.items.iter()))
            }
            Operator::Aggregate(aggregate) => {
                let is_key = |column: &Column| aggregate.keys_in_every_set().any(|item| item.column == *column);
                if !key.columns().iter().all(is_key) {
                    return Vec::new();
                }
                at_least(Depth::Block, self.input().facts_through(key, aggregate.keys_in_every_set()))
            }
            Operator::Join(join) => self.facts_of_join(join, key),
            Operator::RowId(_) | Operator::Sort(_) => self.input().facts_about(key),
            Operator::Window(_) | Operator::AsOf(_) | Operator::DistinctOn(_) | Operator::Limit(_) => {
                at_least(Depth::Block, self.input().facts_about(key))
            }
            Operator::SetOperation(set) if set.is_paired() => at_least(Depth::Block, self.facts_of_branches(set, key)),
            Operator::With(_) => self.inputs()[1].facts_about(key),
            _ => Vec::new(),
        }
    }

    /// What holds of `key`, whose columns `items` compute from this plan's.
    fn facts_through<'a>(&self, key: &Expr, items: impl Iterator<Item = &'a Item>) -> Vec<Fact> {
        let below = Substitution::of_items(items.filter(|item| key.columns().contains(&item.column))).expr(key);
        if below.is_volatile() || below.size() > LARGEST_KEY {
            return Vec::new();
        }
        restate_all(self.facts_about(&below), &below, key)
    }

    fn facts_of_join(&self, join: &Join, key: &Expr) -> Vec<Fact> {
        let Some(side) = self.side_read_by(key) else { return Vec::new() };
        let is_padded = join.kind.pads(side);
        // On a padded row, `coalesce(r.k, 0)` has a value of which the input says nothing.
        if is_padded && !key.is_null_when(self.side(side).outputs()) {
            return Vec::new();
        }
        let mut facts = self.side(side).facts_in_passing(key);
        if !join.kind.preserves(side) {
            facts.extend(stated(&join.on, key));
        }
        for fact in &mut facts {
            fact.unless_null |= is_padded;
        }
        facts
    }

    /// What holds in every branch that can supply a row, or else that one of the branches' conditions does.
    fn facts_of_branches(&self, set: &SetOperation, key: &Expr) -> Vec<Fact> {
        let suppliers = if set.kind == SetKind::Union { self.inputs().len() } else { 1 };
        let mut of_each: Vec<Vec<Fact>> = Vec::new();
        for (input, columns) in self.inputs().iter().zip(set.branches.iter()).take(suppliers) {
            let below = Substitution::renaming(&set.columns, columns).expr(key);
            let mut facts = restate_all(input.facts_about(&below), &below, key);
            facts.retain(|fact| !fact.unless_null);
            if below.ty() != key.ty() || facts.is_empty() {
                return Vec::new();
            }
            of_each.push(facts);
        }
        let is_in_all =
            |fact: &&Fact| of_each.iter().all(|own| own.iter().any(|one| one.conjunct.expr == fact.conjunct.expr));
        let common: Vec<Fact> = of_each[0].iter().filter(is_in_all).cloned().collect();
        if !common.is_empty() || of_each.len() > MOST_ALTERNATIVES {
            return common;
        }
        let alternatives = of_each.iter().map(|own| Expr::and(own.iter().map(|fact| fact.conjunct.expr.clone())));
        let mut conjunct = Conjunct::made(Expr::or(alternatives));
        conjunct.sources = of_each.iter().flatten().flat_map(|fact| fact.conjunct.sources.iter().copied()).collect();
        if conjunct.expr.size() > LARGEST_KEY {
            Vec::new()
        } else {
            vec![Fact { conjunct, unless_null: false, depth: Depth::Alternatives }]
        }
    }
}

/// The conjuncts that are about `key` alone.
fn stated(conjuncts: &[Conjunct], key: &Expr) -> Vec<Fact> {
    let about_key = conjuncts.iter().filter(|conjunct| conjunct.expr.is_only_about(key));
    about_key.map(|conjunct| Fact { conjunct: conjunct.clone(), unless_null: false, depth: Depth::Stated }).collect()
}

/// From `key = other AND other > 1`, that `key > 1`.
fn through_equalities(conjuncts: &[Conjunct], key: &Expr) -> Vec<Fact> {
    let mut equal_columns = Vec::new();
    for (left, right) in conjuncts.iter().filter_map(|conjunct| conjunct.expr.as_equality()) {
        for (own, other) in [(left, right), (right, left)] {
            let is_another_column = other != key && other.as_column().is_some();
            if own == key && is_another_column {
                equal_columns.push(other);
            }
        }
    }
    let mut facts = Vec::new();
    for other in equal_columns.into_iter().take(MOST_EQUAL_COLUMNS) {
        for comparison in conjuncts.iter().filter(|conjunct| conjunct.expr.only_compares(other)) {
            if comparison.expr.doubt_for_equal(other, key.ty()).is_some() {
                continue;
            }
            if let Some(restated) = comparison.expr.restated(other, key) {
                facts.push(Fact {
                    conjunct: comparison.implying(restated),
                    unless_null: false,
                    depth: Depth::DerivedTable,
                });
            }
        }
    }
    facts
}

fn restate_all(facts: Vec<Fact>, from: &Expr, to: &Expr) -> Vec<Fact> {
    let restate = |fact: Fact| {
        let restated = fact.conjunct.expr.restated(from, to)?;
        Some(Fact { conjunct: fact.conjunct.reworded(restated), ..fact })
    };
    facts.into_iter().filter_map(restate).collect()
}
