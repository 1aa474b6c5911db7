//! How many rows a plan can have for given values: its keys, and the keys of its joins.

use rustc_hash::FxHashSet;

use super::operator::*;
use super::{Column, ColumnSet, Comparison, Conjunct, Expr, Op, Plan, Role};

impl Plan {
    /// The side of a join whose columns `expr` reads, if it reads that side alone.
    pub fn side_read_by(&self, expr: &Expr) -> Option<Side> {
        self.only_side_that(|outputs| expr.columns().overlaps(outputs))
    }

    pub fn side_holding(&self, column: &Column) -> Option<Side> {
        self.only_side_that(|outputs| outputs.contains(column))
    }

    fn only_side_that(&self, test: impl Fn(&ColumnSet) -> bool) -> Option<Side> {
        match (test(self.side(Side::Left).outputs()), test(self.side(Side::Right).outputs())) {
            (true, false) => Some(Side::Left),
            (false, true) => Some(Side::Right),
            _ => None,
        }
    }

    /// If `expr` equates an expression of this join's left input with one of its right: those two, in that order.
    pub fn key_pair<'a>(&self, expr: &'a Expr) -> Option<[&'a Expr; 2]> {
        let is_equality = matches!(expr.op(), Op::Compare(Comparison::Equal) | Op::Same { negated: false });
        let [first, second] = expr.args() else { return None };
        if !is_equality || expr.is_volatile() || expr.has_subquery() || *first.op() == Op::Row {
            return None;
        }
        let reads_only = |operand: &Expr, side: Side| {
            !operand.columns().is_empty() && operand.columns().is_subset(self.side(side).outputs())
        };
        let orders = [[first, second], [second, first]];
        orders.into_iter().find(|[left, right]| reads_only(left, Side::Left) && reads_only(right, Side::Right))
    }

    /// Whether at most one row has any given non-NULL values in these columns. For no columns: at most one row at all.
    pub fn is_unique_on(&self, columns: &ColumnSet) -> bool {
        let covers = |column: &Column| columns.contains(column);
        match self.operator() {
            Operator::Scan(scan) => {
                let fixed = with_fixed_columns(columns, &scan.filters, self.outputs());
                let is_fixed =
                    |at: &usize| scan.columns.iter().any(|(own, column)| own == at && fixed.contains(column));
                scan.table.keys.iter().any(|key| key.iter().all(is_fixed))
            }
            Operator::Filter(conjuncts) => {
                self.input().is_unique_on(&with_fixed_columns(columns, conjuncts, self.outputs()))
            }
            Operator::Project(project) => {
                if project.items.iter().any(|item| item.expr.set_returning_part().is_some()) {
                    return false;
                }
                let covered = project.items.iter().filter(|item| covers(&item.column));
                let sources = covered.filter_map(|item| item.expr.as_column()).cloned().collect();
                self.input().is_unique_on(&sources)
            }
            Operator::Join(join) => self.join_is_unique_on(join, columns),
            Operator::Aggregate(aggregate) => {
                aggregate.sets.is_none() && aggregate.keys.iter().all(|key| covers(&key.column))
            }
            Operator::DistinctOn(distinct) => {
                distinct.keys.iter().all(|key| key.as_column().is_some_and(covers))
                    || self.input().is_unique_on(columns)
            }
            Operator::Limit(limit) => {
                matches!(limit.count.as_ref().and_then(Expr::as_integer), Some(0 | 1))
                    || self.input().is_unique_on(columns)
            }
            Operator::RowId(id) => covers(id) || self.input().is_unique_on(columns),
            Operator::Window(calls) => {
                let numbers_its_partition = |call: &WindowCall| {
                    call.function.has_role(Role::RowNumber)
                        && covers(&call.column)
                        && call.partition.iter().all(|key| key.as_column().is_some_and(covers))
                };
                calls.iter().any(numbers_its_partition) || self.input().is_unique_on(columns)
            }
            Operator::Sort(_) => self.input().is_unique_on(columns),
            Operator::SetOperation(set) => !set.all && set.columns.iter().all(covers),
            Operator::Values(values) => {
                let has_distinct_integers = |at: usize| {
                    let mut seen = FxHashSet::default();
                    values.rows.iter().all(|row| row[at].as_integer().is_some_and(|number| seen.insert(number)))
                };
                let mut covered = (0..values.columns.len()).filter(|&at| covers(&values.columns[at]));
                values.rows.len() <= 1 || covered.any(has_distinct_integers)
            }
            Operator::With(_) => self.inputs()[1].is_unique_on(columns),
            Operator::Unnest(unnest) => unnest.first_position.is_some() && unnest.columns.last().is_some_and(covers),
            Operator::AsOf(_) => self.input().is_unique_on(columns),
            Operator::CteRef(_) | Operator::Opaque(_) => false,
        }
    }

    fn join_is_unique_on(&self, join: &Join, columns: &ColumnSet) -> bool {
        // A side's key is still a key if the join repeats none of that side's rows.
        let keeps_key_of =
            |side: Side| self.has_at_most_one_match_in(side.other()) && self.side(side).is_unique_on(columns);
        match join.kind {
            JoinKind::Inner => keeps_key_of(Side::Left) || !self.is_dependent() && keeps_key_of(Side::Right),
            JoinKind::Left => keeps_key_of(Side::Left),
            JoinKind::Right | JoinKind::Full => false,
            JoinKind::Semi | JoinKind::Anti | JoinKind::Mark | JoinKind::Single => self.input().is_unique_on(columns),
        }
    }

    /// For a join: whether a row of the other input can match at most one row of `side`.
    pub fn has_at_most_one_match_in(&self, side: Side) -> bool {
        let input = self.side(side);
        let on = self.as_join().map_or(&[][..], |join| &join.on);
        if input.is_unique_on(&with_fixed_columns(&ColumnSet::default(), on, input.outputs())) {
            return true;
        }
        // Unlike a UNIQUE key, grouping leaves one row for NULL too, so a match of NULL with NULL is also the only one.
        let Operator::Aggregate(aggregate) = input.operator() else { return false };
        let is_matched = |key: &Item| {
            let mut pairs = on.iter().filter_map(|equality| self.key_pair(&equality.expr));
            pairs.any(|pair| {
                pair[side as usize].as_column() == Some(&key.column)
                    && pair[0].ty().compares_losslessly_with(pair[1].ty()).is_enough()
            })
        };
        aggregate.sets.is_none() && aggregate.keys.iter().all(is_matched)
    }

    /// Whether there is always exactly one row.
    pub fn has_one_row(&self) -> bool {
        match self.operator() {
            Operator::Aggregate(aggregate) => aggregate.is_global(),
            Operator::Values(values) => values.rows.len() == 1,
            Operator::Project(_) | Operator::Sort(_) | Operator::Window(_) => {
                !self.is_volatile() && self.input().has_one_row()
            }
            _ => false,
        }
    }
}

/// `columns`, and those of `own` that a conjunct equates with a value from elsewhere.
fn with_fixed_columns(columns: &ColumnSet, conjuncts: &[Conjunct], own: &ColumnSet) -> ColumnSet {
    let mut fixed = columns.to_vec();
    for (left, right) in conjuncts.iter().filter_map(|conjunct| conjunct.expr.as_equality()) {
        for (operand, value) in [(left, right), (right, left)] {
            let Some(column) = operand.as_column() else { continue };
            let is_one_value = !value.is_volatile() && !value.columns().overlaps(own);
            // The texts '1' and '01' both equal the number 1.
            if is_one_value && value.singles_out(operand).is_enough() {
                fixed.push(column.clone());
            }
        }
    }
    fixed.into()
}
