//! What lets a filter run before a window function or DISTINCT ON, each of which looks at one partition at a time.

use super::order_prefix::{Prefix, keeps_prefix, unproved};
use crate::rules::prelude::*;

/// Each is a rule of its own. A later one takes more to see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passage {
    /// The condition reads only the keys.
    Keys,
    /// It reads columns that have one value in each partition.
    Determined,
    /// It removes only the last rows of a partition, which the earlier ones do not look at.
    OrderPrefix,
}

pub enum Hindrance {
    /// Rows of one partition can differ in this column, which the condition reads.
    Splits(Expr),
    Unproved(Box<Obstacle>),
}

pub struct Partitioning<'a> {
    pub keys: &'a [Expr],
    pub order: &'a [SortKey],
    /// Whether a row's result can depend on the rows that come after it. `None` if we do not know.
    pub looks_ahead: Option<bool>,
}

impl<'a> Partitioning<'a> {
    /// One for each window call, or the one of a DISTINCT ON.
    pub fn all_of(node: &'a Plan) -> Option<Vec<Self>> {
        match node.operator() {
            Operator::Window(calls) => Some(calls.iter().map(Self::of_call).collect()),
            Operator::DistinctOn(distinct) => {
                Some(vec![Self { keys: &distinct.keys, order: &distinct.order, looks_ahead: Some(false) }])
            }
            _ => None,
        }
    }

    pub fn of_call(call: &'a WindowCall) -> Self {
        Self { keys: &call.partition, order: &call.order, looks_ahead: call.looks_ahead() }
    }

    pub fn passage(&self, condition: &Expr, input: &Plan) -> Result<Passage, Hindrance> {
        let Some(stray) = stray_column(condition, self.keys, input) else {
            return doubt_about(condition, self.keys)
                .map_or(Ok(Passage::Keys), |doubt| Err(Hindrance::Unproved(Box::new(doubt))));
        };
        let mut constants = self.keys.to_vec();
        constants.extend(input.determined_by(self.keys).iter().map(Expr::from));
        if stray_column(condition, &constants, input).is_none() {
            let doubt = doubt_about(condition, &constants);
            return doubt.map_or(Ok(Passage::Determined), |doubt| Err(Hindrance::Unproved(Box::new(doubt))));
        }

        if let Some(key) = self.order.iter().find(|key| !constants.contains(&key.expr)) {
            let prefix = match (keeps_prefix(condition, key, input), self.looks_ahead) {
                (_, Some(true)) | (Prefix::No, _) => Prefix::No,
                (prefix, Some(false)) => prefix,
                (_, None) => Prefix::Perhaps,
            };
            if prefix == Prefix::Yes {
                return Ok(Passage::OrderPrefix);
            }
            if let Some(obstacle) = unproved(prefix, key) {
                return Err(Hindrance::Unproved(Box::new(obstacle)));
            }
        }
        // `day >= DATE '2024-01-01'` keeps whole partitions by year.
        match self.keys.iter().find(|key| key.as_column().is_none() && stray.columns().is_subset(key.columns())) {
            Some(key) => {
                let why = format!(
                    "It reads {stray}, from which the key {key} is computed. It could run first if it never tells \
                     apart two rows that have one key, and we cannot tell whether it does."
                );
                Err(Hindrance::Unproved(Box::new(Obstacle::unknown("inside-key", why))))
            }
            None => Err(Hindrance::Splits(stray)),
        }
    }
}

/// The most that it takes for the condition to pass all the partitionings of `node`.
pub fn passage_through(node: &Plan, condition: &Expr) -> Option<Passage> {
    let reads_a_result = |column: &Column| node.outputs().contains(column) && !node.input().outputs().contains(column);
    let partitionings = Partitioning::all_of(node)?;
    if condition.columns().iter().any(reads_a_result) {
        return None;
    }
    let passages: Option<Vec<Passage>> =
        partitionings.iter().map(|one| one.passage(condition, node.input()).ok()).collect();
    passages?.into_iter().max()
}

/// A column of `input` that the condition reads other than through one of `keys`.
fn stray_column(expr: &Expr, keys: &[Expr], input: &Plan) -> Option<Expr> {
    if keys.contains(expr) && !expr.is_volatile() {
        return None;
    }
    match expr.op() {
        Op::Column(_) | Op::Unowned(_) => expr.columns().overlaps(input.outputs()).then(|| expr.clone()),
        Op::Subquery(subquery) => {
            let outer = subquery.plan.outer_columns().iter().map(Expr::from);
            outer.chain(expr.args().iter().cloned()).find_map(|part| stray_column(&part, keys, input))
        }
        _ => expr.args().iter().find_map(|arg| stray_column(arg, keys, input)),
    }
}

/// Why the condition may tell apart rows that are equal in all of `keys`.
pub fn doubt_about(condition: &Expr, keys: &[Expr]) -> Option<Obstacle> {
    keys.iter().find_map(|key| Some(Obstacle::doubt(condition.doubt_for_equal(key, key.ty())?, key, key)))
}
