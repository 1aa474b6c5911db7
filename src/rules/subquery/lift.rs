//! The simple way to decorrelate: lift the correlated conditions out of the right input, into the join.
//!
//! ```text
//! Semi join, dependent                            Semi join ON o.customer = c.id
//! ├─ customers c                            =>    ├─ customers c
//! └─ Filter o.customer = c.id AND o.paid          └─ Filter o.paid
//!    └─ orders o                                     └─ orders o
//! ```

use super::per_key::{limit_each, partitioned, passing_on, rebuilt, without_order};
use crate::rules::Options;
use crate::rules::prelude::*;
use crate::source::Span;

/// A join made of a subquery, and what became of its correlation.
pub struct SubqueryJoin {
    pub plan: Plan,
    /// Columns of the right input that are now to be computed above the join.
    pub deferred: Vec<Item>,
    /// The correlated conditions that joined ON.
    pub lifted: Vec<Conjunct>,
    /// Operators that ran once for each outer row, and now run once for each value of the key.
    regrouped: Vec<Plan>,
}

impl SubqueryJoin {
    /// A join from which nothing could be lifted.
    pub fn dependent(plan: Plan) -> Self {
        Self { plan, deferred: Vec::new(), lifted: Vec::new(), regrouped: Vec::new() }
    }

    /// What became of the correlation, as a sentence to append to a reason.
    pub fn correlation_note(&self) -> String {
        if self.plan.is_dependent() {
            return " Its right side still reads the outer row, so for now it is a dependent join, run once for each \
                    such row."
                .into();
        }
        if self.lifted.is_empty() {
            return String::new();
        }
        let lifted = Subject(&self.lifted);
        let moved = format!(
            " {} the outer row, so {} part of the join's condition",
            lifted.reads(),
            lifted.pick("it becomes", "they become")
        );
        if self.regrouped.is_empty() {
            return format!("{moved}.");
        }
        let operators = and_list(self.regrouped.iter().map(Plan::mention));
        format!("{moved}, and {operators} now works separately for each value compared.")
    }
}

/// Makes an ordinary join of `left` and `right`, if lifting conditions is enough.
pub fn into_join(
    mut join: Join,
    left: &Plan,
    right: &Plan,
    span: Option<Span>,
    options: &Options,
) -> Option<SubqueryJoin> {
    let mut lifter = Lifter::new(left.outputs(), options);
    let (right, deferred) = lifter.trim_top(&mut join, right);
    let Lifted { plan: right, conditions } = lifter.lift(right)?;
    add_conjuncts(&mut join.on, conditions.iter().cloned());
    let plan = Plan::join(join, left.clone(), right, span);
    Some(SubqueryJoin { plan, deferred, lifted: conditions, regrouped: lifter.regrouped })
}

/// A plan that no longer reads the outer row, and the conditions that must now be tested above it.
pub struct Lifted {
    pub plan: Plan,
    /// They read outer columns, and columns that `plan` outputs.
    pub conditions: Vec<Conjunct>,
}

pub struct Lifter<'a> {
    outer: &'a ColumnSet,
    options: &'a Options,
    regrouped: Vec<Plan>,
}

impl<'a> Lifter<'a> {
    pub fn new(outer: &'a ColumnSet, options: &'a Options) -> Self {
        Self { outer, options, regrouped: Vec::new() }
    }

    /// Whether the top operator itself reads the outer row.
    fn operator_reads_outer(&self, plan: &Plan) -> bool {
        let mut reads = false;
        plan.operator().for_each_expr(|expr| reads |= expr.columns().overlaps(self.outer));
        reads
    }

    /// Removes from the top of `right` what the join does not need, and writes its definitions into the join's
    /// conditions. Also returns the columns that must now be computed above the join.
    fn trim_top<'p>(&self, join: &mut Join, mut right: &'p Plan) -> (&'p Plan, Vec<Item>) {
        while let Some(items) = self.removable_top(join, right) {
            let definitions = Substitution::of_items(items);
            for conjunct in join.on.iter_mut().chain(&mut join.null_aware) {
                *conjunct = definitions.conjunct(conjunct);
            }
            right = right.input();
            if join.kind.outputs(Side::Right) {
                return (right, items.iter().filter(|item| !item.passes()).cloned().collect());
            }
        }
        (right, Vec::new())
    }

    /// If the join can do without the top operator of `right`: the columns that this operator defines.
    fn removable_top<'p>(&self, join: &Join, right: &'p Plan) -> Option<&'p [Item]> {
        // A semi, anti or mark join asks only whether there is a match, so order and repeats mean nothing to it.
        let only_tests = !join.kind.outputs(Side::Right);
        match right.operator() {
            Operator::Project(project) if self.is_removable_select_list(join, right, project) => Some(&project.items),
            Operator::Sort(_) if only_tests => Some(&[]),
            Operator::Aggregate(Aggregate { distinct: true, keys, .. })
                if only_tests && right.outer_columns().overlaps(self.outer) =>
            {
                Some(keys)
            }
            Operator::Limit(Limit { count: Some(count), offset: None }) if only_tests => {
                let any_row_matches = join.on.is_empty() && join.null_aware.is_empty();
                let leaves_a_row = count.as_integer().is_some_and(|count| count > 0);
                if any_row_matches && leaves_a_row { Some(&[]) } else { None }
            }
            _ => None,
        }
    }

    fn is_removable_select_list(&self, join: &Join, right: &Plan, project: &Project) -> bool {
        if !right.subqueries().is_empty() || right.is_volatile() {
            return false;
        }
        let only_tests = !join.kind.outputs(Side::Right);
        // Above an outer join, each item must still be NULL in the rows that found no match.
        let is_padded = !only_tests && join.kind != JoinKind::Inner;
        if is_padded && !project.items.iter().all(|item| item.expr.is_null_when(right.input().outputs())) {
            return false;
        }
        let says_nothing = project.boundary.is_none() && (only_tests || project.items.iter().all(Item::passes));
        says_nothing || self.operator_reads_outer(right)
    }

    /// `None` if some operator keeps a correlated condition from rising.
    fn lift(&mut self, plan: &Plan) -> Option<Lifted> {
        if !plan.outer_columns().overlaps(self.outer) {
            return Some(Lifted { plan: plan.clone(), conditions: Vec::new() });
        }
        match plan.operator() {
            Operator::Filter(conjuncts) => {
                let below = self.lift(plan.input())?;
                let (correlated, kept) = self.take_correlated(conjuncts)?;
                let conditions = [correlated, below.conditions].concat();
                Some(Lifted { plan: plan.with_remainder(kept, below.plan), conditions })
            }
            Operator::Join(join) => self.through_join(plan, join),
            _ if self.operator_reads_outer(plan) => None,
            Operator::Project(project) => {
                let Lifted { plan: input, conditions } = self.lift(plan.input())?;
                let read: ColumnSet = conditions.iter().flat_map(|one| one.columns().iter().cloned()).collect();
                Some(Lifted { plan: passing_on(plan, project, input, &read), conditions })
            }
            Operator::Sort(_) => {
                let Lifted { plan: input, conditions } = self.lift(plan.input())?;
                Some(Lifted { plan: plan.with_input(input), conditions })
            }
            Operator::Aggregate(aggregate) if !aggregate.has_empty_set() && aggregate.sets.is_none() => {
                self.through_aggregate(plan, aggregate)
            }
            Operator::Window(_) | Operator::DistinctOn(_) => {
                let Lifted { plan: input, conditions } = self.lift(plan.input())?;
                let keys = self.keys_to_regroup(plan, &conditions, &input)?;
                Some(Lifted { plan: rebuilt(plan, partitioned(plan.operator(), &keys), input), conditions })
            }
            Operator::Limit(limit) => {
                let (rows, order) = without_order(plan.input());
                if order.iter().any(|key| key.expr.columns().overlaps(self.outer)) {
                    return None;
                }
                let Lifted { plan: input, conditions } = self.lift(&rows)?;
                let keys = self.keys_to_regroup(plan, &conditions, &input)?;
                Some(Lifted { plan: limit_each(&input, keys, order, limit), conditions })
            }
            _ => None,
        }
    }

    /// Groups by the compared values too. An aggregate without keys then loses its row for no input.
    ///
    /// ```text
    /// Aggregate by o.day: sum(o.total)          o.customer = c.id, to be tested above
    /// └─ Filter o.customer = c.id         =>    Aggregate by o.day, o.customer: sum(o.total)
    ///    └─ orders o                            └─ orders o
    /// ```
    pub fn through_aggregate(&mut self, plan: &Plan, aggregate: &Aggregate) -> Option<Lifted> {
        if self.operator_reads_outer(plan) {
            return None;
        }
        let Lifted { plan: input, conditions } = self.lift(plan.input())?;

        // A condition on grouping keys alone keeps or drops whole groups, so it rises as it is.
        let key_columns: ColumnSet =
            aggregate.keys.iter().filter(|key| key.passes()).map(|key| key.column.clone()).collect();
        let keeps_whole_groups = |condition: &Conjunct| {
            condition.columns().intersection(input.outputs()).iter().all(|column| {
                key_columns.contains(column) && condition.expr.doubt_for_equal(&column.into(), column.ty).is_none()
            })
        };
        let (on_whole_groups, mut within_groups): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(keeps_whole_groups);

        let mut aggregate = aggregate.clone();
        for key in self.keys_to_regroup(plan, &within_groups, &input)? {
            let grouped = Expr::from(&grouping_column(&mut aggregate, &key));
            for condition in &mut within_groups {
                condition.expr = condition.expr.map_args(|arg| if *arg == key { grouped.clone() } else { arg.clone() });
            }
        }
        let conditions = [within_groups, on_whole_groups].concat();
        Some(Lifted { plan: rebuilt(plan, Operator::Aggregate(aggregate), input), conditions })
    }

    fn through_join(&mut self, plan: &Plan, join: &Join) -> Option<Lifted> {
        let (mut conditions, kept) = self.take_correlated(&join.on)?;
        if !conditions.is_empty() && join.kind != JoinKind::Inner {
            return None;
        }
        // A single join must not meet rows that the lifted conditions kept from it: it could raise its error on them.
        if join.kind == JoinKind::Single || join.null_aware.iter().any(|test| test.columns().overlaps(self.outer)) {
            return None;
        }
        let mut inputs = Vec::new();
        for side in Side::BOTH {
            let below = self.lift(plan.side(side))?;
            let comes_out_unchanged = join.kind.outputs(side) && !join.kind.pads(side);
            if !below.conditions.is_empty() && !comes_out_unchanged {
                return None;
            }
            inputs.push(below.plan);
            conditions.extend(below.conditions);
        }
        let join = Operator::Join(Join { on: kept, ..join.clone() });
        Some(Lifted { plan: Plan::new(join, inputs, plan.span().cloned()), conditions })
    }

    /// The correlated conjuncts and the others. `None` if one of the former must stay where it is.
    fn take_correlated(&self, conjuncts: &[Conjunct]) -> Option<(Vec<Conjunct>, Vec<Conjunct>)> {
        let (correlated, others): (Vec<_>, Vec<_>) =
            conjuncts.iter().cloned().partition(|conjunct| conjunct.columns().overlaps(self.outer));
        if !correlated.iter().all(|conjunct| self.can_rise(&conjunct.expr)) {
            return None;
        }
        Some((correlated, others))
    }

    fn can_rise(&self, condition: &Expr) -> bool {
        let is_join_key = condition.as_equality().is_some() && !condition.columns().is_subset(self.outer);
        !condition.is_volatile()
            && !condition.has_per_row_subquery()
            && (self.options.unnest.lift_any_correlation || is_join_key)
    }

    /// The values of `input` that the conditions equate with outer ones, for `operator` to keep apart. `None` if they
    /// select its rows in another way.
    fn keys_to_regroup(&mut self, operator: &Plan, conditions: &[Conjunct], input: &Plan) -> Option<Vec<Expr>> {
        let mut keys = Vec::new();
        for condition in conditions.iter().filter(|condition| condition.columns().overlaps(input.outputs())) {
            keys.push(inner_key(&condition.expr, input)?.clone());
        }
        let is_written = operator.span().is_some();
        if !keys.is_empty() && is_written {
            self.regrouped.push(operator.clone());
        }
        Some(keys)
    }
}

/// The column in which the aggregate returns `key`, which is added to its keys if it is not among them.
fn grouping_column(aggregate: &mut Aggregate, key: &Expr) -> Column {
    if let Some(item) = aggregate.keys.iter().find(|item| item.expr == *key) {
        return item.column.clone();
    }
    let item = Item::of(key);
    aggregate.keys.push(item.clone());
    item.column
}

/// In `inner = outer`, the side that reads `input`.
fn inner_key<'e>(condition: &'e Expr, input: &Plan) -> Option<&'e Expr> {
    let (first, second) = condition.as_equality()?;
    if *first.op() == Op::Row || !first.ty().compares_losslessly_with(second.ty()).is_enough() {
        return None;
    }
    for (inner, outer) in [(first, second), (second, first)] {
        if inner.columns().is_subset(input.outputs()) && !outer.columns().overlaps(input.outputs()) {
            return Some(inner);
        }
    }
    None
}
