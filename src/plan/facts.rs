//! Facts about a plan's rows, found on demand by following a column down the tree.

use super::operator::*;
use super::{Column, ColumnSet, Conjunct, Expr, Literal, Op, Plan, SubqueryKind, Substitution};
use crate::dialect::{Function, OnEmpty, Role};

/// Substitution stops here, so that projections that each use a value twice cannot make expressions explode.
const LARGEST_KEY: usize = 200;

/// A condition that holds of one expression on every row of a plan.
#[derive(Clone, Debug)]
pub struct Fact {
    /// In terms of the expression that was asked about.
    pub conjunct: Conjunct,
    /// It holds only where the expression is not NULL, because an outer join may have padded it.
    pub unless_null: bool,
    /// It was found inside a derived table, CTE or view, or is stated of another column that equals this one.
    pub is_indirect: bool,
}

impl Expr {
    /// This expression with `to` in place of `from`, if it reads columns only through `from`.
    pub fn restated(&self, from: &Expr, to: &Expr) -> Option<Expr> {
        fn only_through(expr: &Expr, from: &Expr) -> bool {
            expr == from || expr.as_column().is_none() && expr.args().iter().all(|arg| only_through(arg, from))
        }
        let qualifies =
            !self.is_volatile() && !self.has_subquery() && self.columns() == from.columns() && only_through(self, from);
        qualifies.then(|| self.replace(&mut |part| (part == from).then(|| to.clone())))
    }

    /// Whether the condition only compares `value` with constants, so that it holds of anything equal to it.
    pub fn only_compares(&self, value: &Expr) -> bool {
        let plain = |operand: &Expr| operand == value || operand.is_constant();
        match self.op() {
            Op::And | Op::Or | Op::Not => {
                self.args().iter().all(|term| term.is_constant() || term.only_compares(value))
            }
            Op::Compare(_) | Op::Same { .. } | Op::In { .. } | Op::Between { .. } | Op::Is { .. } => {
                self.args().iter().all(plain)
            }
            _ => false,
        }
    }

    /// Whether the expression cannot be NULL, given which columns cannot.
    pub fn is_never_null(&self, never_null: &impl Fn(&Column) -> bool) -> bool {
        let all = |args: &[Expr]| args.iter().all(|arg| arg.is_never_null(never_null));
        match self.op() {
            Op::Column(column) => never_null(column),
            Op::Literal(literal) => *literal != Literal::Null,
            Op::Is { .. } | Op::Same { .. } => true,
            Op::Subquery(subquery) => subquery.kind == SubqueryKind::Exists,
            Op::Arithmetic(_) => self.fallible_part().is_none() && all(self.args()),
            Op::And | Op::Or | Op::Not | Op::Compare(_) | Op::In { .. } | Op::Between { .. } | Op::Like { .. } => {
                all(self.args())
            }
            Op::Negate | Op::Concat => all(self.args()),
            Op::Case => {
                self.args().len() % 2 == 1 && self.args().chunks(2).all(|branch| all(&branch[branch.len() - 1..]))
            }
            _ if self.has_role(Role::Coalesce) => self.args().iter().any(|arg| arg.is_never_null(never_null)),
            _ => {
                self.on_empty() == Some(OnEmpty::Zero)
                    || matches!(self.role(), Some(Role::RowNumber | Role::Rank | Role::DenseRank))
            }
        }
    }
}

impl Plan {
    /// The side of a join whose columns `expr` reads, if it reads that side alone.
    pub fn side_read_by(&self, expr: &Expr) -> Option<Side> {
        match Side::BOTH.map(|side| expr.columns().overlaps(self.side(side).outputs())) {
            [true, false] => Some(Side::Left),
            [false, true] => Some(Side::Right),
            _ => None,
        }
    }

    /// If `expr` equates an expression of this join's left input with one of its right: those two, in that order.
    pub fn key_pair<'a>(&self, expr: &'a Expr) -> Option<[&'a Expr; 2]> {
        let ([first, second], Op::Compare(super::Comparison::Equal) | Op::Same { negated: false }) =
            (expr.args(), expr.op())
        else {
            return None;
        };
        let reads_only = |operand: &Expr, side: Side| {
            !operand.columns().is_empty() && operand.columns().is_subset(self.side(side).outputs())
        };
        let usable = !expr.is_volatile() && !expr.has_subquery() && *first.op() != Op::Row;
        [[first, second], [second, first]]
            .into_iter()
            .find(|[left, right]| usable && reads_only(left, Side::Left) && reads_only(right, Side::Right))
    }

    /// Whether an output column is known to hold no NULL.
    pub fn is_never_null(&self, column: &Column) -> bool {
        let only: ColumnSet = std::iter::once(column.clone()).collect();
        let rejected_by = |conjuncts: &[Conjunct]| {
            conjuncts.iter().any(|one| one.columns().contains(column) && one.expr.rejects_nulls(&only))
        };
        let in_input = |column: &Column| self.input().outputs().contains(column) && self.input().is_never_null(column);
        let defined_by = |item: &Item| item.column == *column && item.expr.is_never_null(&in_input);
        match self.operator() {
            Operator::Scan(scan) => {
                scan.position(column).is_some_and(|at| scan.table.columns[at].not_null) || rejected_by(&scan.filters)
            }
            Operator::Filter(conjuncts) => rejected_by(conjuncts) || in_input(column),
            Operator::Project(project) => project.items.iter().any(defined_by),
            Operator::Join(join) if join.mark.as_ref() == Some(column) => join.null_aware.is_empty(),
            Operator::Join(join) => Side::BOTH.into_iter().any(|side| {
                self.side(side).outputs().contains(column)
                    && !join.kind.pads(side)
                    && (!join.kind.preserves(side) && rejected_by(&join.on) || self.side(side).is_never_null(column))
            }),
            Operator::Aggregate(aggregate) => aggregate.steady_keys().chain(&aggregate.calls).any(defined_by),
            Operator::Window(calls) => {
                calls.iter().any(|call| call.column == *column && call.function.is_never_null(&|_| false))
                    || in_input(column)
            }
            Operator::RowId(id) => id == column || in_input(column),
            Operator::DistinctOn(_) | Operator::Sort(_) | Operator::Limit(_) => in_input(column),
            Operator::SetOperation(set) => set.columns.iter().position(|own| own == column).is_some_and(|at| {
                set.is_paired()
                    && self
                        .inputs()
                        .iter()
                        .zip(set.branches.iter())
                        .all(|(input, branch)| input.is_never_null(&branch[at]))
            }),
            Operator::Values(values) => values
                .columns
                .iter()
                .position(|own| own == column)
                .is_some_and(|at| values.rows.iter().all(|row| row[at].is_never_null(&|_| false))),
            Operator::With(_) => self.inputs()[1].is_never_null(column),
            Operator::CteRef(_) | Operator::Opaque(_) => false,
        }
    }

    /// Whether at most one row has any given non-NULL values in these columns. For no columns: at most one row at all.
    pub fn is_unique_on(&self, columns: &ColumnSet) -> bool {
        let covers = |column: &Column| columns.contains(column);
        match self.operator() {
            Operator::Scan(scan) => {
                let fixed = with_fixed_columns(columns, &scan.filters, self.outputs());
                scan.table.keys.iter().any(|key| {
                    key.iter().all(|at| scan.columns.iter().any(|(own, column)| own == at && fixed.contains(column)))
                })
            }
            Operator::Filter(conjuncts) => {
                self.input().is_unique_on(&with_fixed_columns(columns, conjuncts, self.outputs()))
            }
            Operator::Project(project) => {
                let sources =
                    project.items.iter().filter(|item| covers(&item.column)).filter_map(|item| item.expr.as_column());
                !project.items.iter().any(|item| item.expr.set_returning_part().is_some())
                    && self.input().is_unique_on(&sources.cloned().collect())
            }
            Operator::Join(join) if !matches!(join.kind, JoinKind::Inner | JoinKind::Left) => {
                !matches!(join.kind, JoinKind::Right | JoinKind::Full) && self.input().is_unique_on(columns)
            }
            Operator::Join(join) => Side::BOTH.into_iter().any(|side| {
                (side == Side::Left || join.kind == JoinKind::Inner && !self.is_dependent())
                    && self.has_at_most_one_match_in(side.other())
                    && self.side(side).is_unique_on(columns)
            }),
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
            Operator::Window(_) | Operator::Sort(_) => self.input().is_unique_on(columns),
            Operator::SetOperation(set) => !set.all && set.columns.iter().all(covers),
            Operator::Values(values) => values.rows.len() <= 1,
            Operator::With(_) => self.inputs()[1].is_unique_on(columns),
            Operator::CteRef(_) | Operator::Opaque(_) => false,
        }
    }

    /// For a join: whether a row of the other input can match at most one row of `side`.
    pub fn has_at_most_one_match_in(&self, side: Side) -> bool {
        let input = self.side(side);
        let on = self.as_join().map_or(&[][..], |join| &join.on);
        let fixed = with_fixed_columns(&ColumnSet::default(), on, input.outputs());
        // Unlike a UNIQUE key, grouping leaves one row for NULL too, so a match of NULL with NULL is also the only one.
        let is_matched = |key: &Item| {
            let mut pairs = on.iter().filter_map(|equality| self.key_pair(&equality.expr));
            pairs.any(|pair| pair[side as usize].as_column() == Some(&key.column) && pair[0].ty() == pair[1].ty())
        };
        let is_covered = |own: &Aggregate| own.sets.is_none() && own.keys.iter().all(is_matched);
        input.is_unique_on(&fixed) || matches!(input.operator(), Operator::Aggregate(own) if is_covered(own))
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

    /// Whether two runs on the same data must give the same rows.
    pub fn is_repeatable(&self) -> bool {
        let is_arbitrary = |call: &Item| call.expr.function().is_some_and(Function::depends_on_row_order);
        !self.is_volatile()
            && self.nodes().all(|node| match node.operator() {
                Operator::Limit(_) | Operator::DistinctOn(_) | Operator::RowId(_) | Operator::Opaque(_) => false,
                Operator::Window(calls) => !calls.iter().any(WindowCall::depends_on_ties),
                Operator::Aggregate(aggregate) => !aggregate.calls.iter().any(is_arbitrary),
                _ => true,
            })
    }

    pub(super) fn find_facts(&self, key: &Expr) -> Vec<Fact> {
        if key.columns().is_empty() || !key.columns().is_subset(self.outputs()) {
            return Vec::new();
        }
        let stated = |conjuncts: &[Conjunct]| -> Vec<Fact> {
            let about_key = conjuncts.iter().filter(|conjunct| conjunct.expr.restated(key, key).is_some());
            about_key
                .map(|conjunct| Fact { conjunct: conjunct.clone(), unless_null: false, is_indirect: false })
                .collect()
        };
        match self.operator() {
            Operator::Scan(scan) => [stated(&scan.filters), through_equalities(&scan.filters, key)].concat(),
            Operator::Filter(conjuncts) => {
                [stated(conjuncts), through_equalities(conjuncts, key), self.input().facts_about(key)].concat()
            }
            Operator::Project(project) => {
                let mut facts = self.input().facts_through(key, project.items.iter());
                facts.iter_mut().for_each(|fact| fact.is_indirect |= project.boundary.is_some());
                facts
            }
            Operator::Aggregate(aggregate) => {
                let on_keys =
                    key.columns().iter().all(|column| aggregate.steady_keys().any(|item| item.column == *column));
                if on_keys { self.input().facts_through(key, aggregate.steady_keys()) } else { Vec::new() }
            }
            Operator::Join(join) => {
                let Some(side) = self.side_read_by(key) else { return Vec::new() };
                let mut facts = self.side(side).facts_about(key);
                if !join.kind.preserves(side) {
                    facts.extend(stated(&join.on));
                }
                if join.kind.pads(side) {
                    facts.retain(|_| key.is_null_when(self.side(side).outputs()));
                    facts.iter_mut().for_each(|fact| fact.unless_null = true);
                }
                facts
            }
            Operator::Window(_)
            | Operator::RowId(_)
            | Operator::DistinctOn(_)
            | Operator::Sort(_)
            | Operator::Limit(_) => self.input().facts_about(key),
            Operator::SetOperation(set) if set.is_paired() => self.facts_of_branches(set, key),
            Operator::With(_) => self.inputs()[1].facts_about(key),
            _ => Vec::new(),
        }
    }

    fn facts_through<'a>(&self, key: &Expr, items: impl Iterator<Item = &'a Item>) -> Vec<Fact> {
        let below = Substitution::of_items(items.filter(|item| key.columns().contains(&item.column))).expr(key);
        if below.is_volatile() || below.size() > LARGEST_KEY {
            return Vec::new();
        }
        restate_all(self.facts_about(&below), &below, key)
    }

    /// What holds in every branch that can supply a row.
    fn facts_of_branches(&self, set: &SetOperation, key: &Expr) -> Vec<Fact> {
        let suppliers = if set.kind == SetKind::Union { self.inputs().len() } else { 1 };
        let mut common: Option<Vec<Fact>> = None;
        for (input, branch) in self.inputs().iter().zip(set.branches.iter()).take(suppliers) {
            let below = Substitution::renaming(&set.columns, branch).expr(key);
            let mut facts = restate_all(input.facts_about(&below), &below, key);
            facts.retain(|fact| below.ty() == key.ty() && !fact.unless_null);
            facts.retain(|fact| {
                common.as_ref().is_none_or(|common| common.iter().any(|old| old.conjunct.expr == fact.conjunct.expr))
            });
            facts.iter_mut().for_each(|fact| fact.is_indirect = true);
            if facts.is_empty() {
                return facts;
            }
            common = Some(facts);
        }
        common.unwrap_or_default()
    }
}

/// From `key = other AND other > 1`, that `key > 1`.
fn through_equalities(conjuncts: &[Conjunct], key: &Expr) -> Vec<Fact> {
    let pairs = conjuncts.iter().filter_map(|one| one.expr.as_equality()).flat_map(|(a, b)| [(a, b), (b, a)]);
    let is_twin =
        |other: &Expr| other != key && other.as_column().is_some() && other.ty().compares_directly_with(key.ty());
    let restated = |(_, other): (&Expr, &Expr)| {
        let comparisons = conjuncts.iter().filter(|one| one.expr.only_compares(other));
        comparisons.filter_map(|one| Some(one.implying(one.expr.restated(other, key)?))).collect::<Vec<_>>()
    };
    let facts = pairs.filter(|(own, other)| *own == key && is_twin(other)).take(20).flat_map(restated);
    facts.map(|conjunct| Fact { conjunct, unless_null: false, is_indirect: true }).collect()
}

fn restate_all(facts: Vec<Fact>, from: &Expr, to: &Expr) -> Vec<Fact> {
    let restate =
        |fact: Fact| Some(Fact { conjunct: fact.conjunct.reworded(fact.conjunct.expr.restated(from, to)?), ..fact });
    facts.into_iter().filter_map(restate).collect()
}

/// `columns`, and those of `own` that a conjunct equates with a value from elsewhere.
fn with_fixed_columns(columns: &ColumnSet, conjuncts: &[Conjunct], own: &ColumnSet) -> ColumnSet {
    let equalities = conjuncts.iter().filter_map(|conjunct| conjunct.expr.as_equality());
    let fixed = equalities.flat_map(|(a, b)| [(a, b), (b, a)]).filter_map(|(column, value)| {
        // The texts '1' and '01' both equal the number 1.
        let is_one_value =
            !value.is_volatile() && !value.columns().overlaps(own) && column.ty().compares_directly_with(value.ty());
        column.as_column().filter(|_| is_one_value)
    });
    columns.iter().chain(fixed).cloned().collect()
}
