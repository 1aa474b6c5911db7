//! Operators that work on each group of rows by itself, so that a group can be removed before them or after.

use crate::plan::{Expr, Op, Operator, Plan, Substitution};

/// The groups of an Aggregate, or the partitions of a Window or DistinctOn.
pub struct Groups<'a> {
    node: &'a Plan,
    /// What all the rows of one group agree on, as the operator's output has it.
    keys: Vec<Expr>,
    /// The output's columns in terms of the input.
    definitions: Substitution,
}

impl<'a> Groups<'a> {
    pub fn of(node: &'a Plan) -> Option<Self> {
        let mut definitions = Substitution::default();
        let keys = match node.operator() {
            Operator::Aggregate(aggregate) if !aggregate.has_empty_set() => {
                definitions = Substitution::of_items(&aggregate.keys);
                let keys = aggregate.keys_in_every_set().filter(|key| is_repeatable(&key.expr));
                keys.map(|key| Expr::from(&key.column)).collect()
            }
            Operator::Window(calls) => {
                let each: Vec<Vec<Expr>> =
                    calls.iter().map(|call| with_determined(&call.partition, node.input())).collect();
                each.first()?.iter().filter(|key| each.iter().all(|keys| keys.contains(key))).cloned().collect()
            }
            Operator::DistinctOn(distinct) => with_determined(&distinct.keys, node.input()),
            _ => return None,
        };
        Some(Self { node, keys, definitions })
    }

    /// The condition in terms of the input's rows, if all the rows of a group must give it the same answer.
    pub fn on_rows(&self, condition: &Expr) -> Option<Expr> {
        match self.stray_part(condition) {
            None => Some(self.definitions.expr(condition)),
            Some(_) => None,
        }
    }

    /// A part of the condition that can differ between the rows of a group, or exists only for the group.
    pub fn stray_part<'e>(&self, condition: &'e Expr) -> Option<&'e Expr> {
        // Keys such as 5.5 and 5.50 fall in one group, and some conditions can tell them apart.
        let is_told_apart =
            |part: &Expr| self.keys.contains(part) && condition.doubt_for_equal(part, part.ty()).is_some();
        self.part_outside_keys(condition).or_else(|| condition.find(&is_told_apart))
    }

    fn part_outside_keys<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        if self.keys.contains(expr) || !expr.columns().overlaps(self.node.outputs()) {
            return None;
        }
        match expr.op() {
            Op::Column(_) | Op::Unowned(_) | Op::Subquery(_) => Some(expr),
            _ => expr.args().iter().find_map(|arg| self.part_outside_keys(arg)),
        }
    }

    pub fn keys(&self) -> &[Expr] {
        &self.keys
    }

    pub fn plural_noun(&self) -> &'static str {
        if matches!(self.node.operator(), Operator::Window(_)) { "partitions" } else { "groups" }
    }
}

fn is_repeatable(key: &Expr) -> bool {
    !key.is_volatile() && !key.has_subquery()
}

/// The keys, and the columns of `input` that have one value wherever the keys do.
fn with_determined(keys: &[Expr], input: &Plan) -> Vec<Expr> {
    let mut keys: Vec<Expr> = keys.iter().filter(|key| is_repeatable(key)).cloned().collect();
    keys.extend(input.determined_by(&keys).iter().map(Expr::from));
    keys
}
