//! The simple way to decorrelate: lift the correlated conditions out of the right input, into the join.

use crate::catalog::Type;
use crate::rules::Options;
use crate::rules::prelude::*;

/// A join made of a subquery.
pub struct Flat {
    pub plan: Plan,
    /// Columns of the right input that are now to be computed above the join.
    pub deferred: Vec<Item>,
    pub lifted: Vec<Conjunct>,
    /// Operators that ran once for each outer row, and now run once for each value of the key.
    regrouped: Vec<String>,
}

impl Flat {
    pub fn unchanged(plan: Plan) -> Self {
        Self { plan, deferred: Vec::new(), lifted: Vec::new(), regrouped: Vec::new() }
    }

    /// What became of the correlation, as sentences to add to a reason.
    pub fn account(&self) -> String {
        let lifted = Subject(&self.lifted);
        match (self.lifted.is_empty(), self.regrouped.is_empty()) {
            _ if self.plan.is_dependent() => {
                " Its right side still reads the outer row, so for now it is a dependent join, run once for each \
                 such row."
                    .into()
            }
            (true, _) => String::new(),
            (false, true) => format!(
                " {} the outer row, so {} part of the join's condition.",
                lifted.reads(),
                lifted.pick("it becomes", "they become")
            ),
            (false, false) => format!(
                " {} the outer row, so {} part of the join's condition, and {} now works separately for each value \
                 compared.",
                lifted.reads(),
                lifted.pick("it becomes", "they become"),
                and_list(&self.regrouped),
            ),
        }
    }
}

/// Makes an ordinary join of `left` and `right`, if lifting conditions is enough.
pub fn flatten(
    mut join: Join,
    left: &Plan,
    right: &Plan,
    span: Option<crate::source::Span>,
    options: &Options,
) -> Option<Flat> {
    let mut lifter = Lifter::new(left.outputs(), options);
    let (right, deferred) = lifter.peel(&mut join, right);
    let (right, lifted) = lifter.lift(&right)?;
    add_conjuncts(&mut join.on, lifted.iter().cloned());
    Some(Flat { plan: Plan::join(join, left.clone(), right, span), deferred, lifted, regrouped: lifter.regrouped })
}

pub struct Lifter<'a> {
    outer: &'a ColumnSet,
    options: &'a Options,
    regrouped: Vec<String>,
}

impl<'a> Lifter<'a> {
    pub fn new(outer: &'a ColumnSet, options: &'a Options) -> Self {
        Self { outer, options, regrouped: Vec::new() }
    }

    fn reads_outer(&self, plan: &Plan) -> bool {
        let mut reads = false;
        plan.operator().for_each_expr(|expr| reads |= expr.columns().overlaps(self.outer));
        reads
    }

    /// Removes from the top of `right` what the join does not need, and moves its select list out.
    fn peel(&self, join: &mut Join, mut right: &Plan) -> (Plan, Vec<Item>) {
        let only_tests = !join.kind.outputs(Side::Right);
        loop {
            let is_correlated = right.outer_columns().overlaps(self.outer);
            let items = match right.operator() {
                Operator::Project(project) if right.subqueries().is_empty() && !right.is_volatile() => {
                    let survives_padding =
                        || project.items.iter().all(|item| item.expr.is_null_when(right.input().outputs()));
                    let can_move = only_tests || join.kind == JoinKind::Inner || survives_padding();
                    let is_plain =
                        || project.boundary.is_none() && (only_tests || project.items.iter().all(Item::passes));
                    if !can_move || !self.reads_outer(right) && !is_plain() {
                        break;
                    }
                    &project.items[..]
                }
                Operator::Sort(_) if only_tests => &[],
                Operator::Aggregate(Aggregate { distinct: true, keys, .. }) if only_tests && is_correlated => &keys[..],
                Operator::Limit(Limit { count: Some(count), offset: None })
                    if only_tests
                        && join.on.is_empty()
                        && join.null_aware.is_empty()
                        && count.as_integer().is_some_and(|count| count > 0) =>
                {
                    &[]
                }
                _ => break,
            };
            let definitions = Substitution::of_items(items);
            join.on
                .iter_mut()
                .chain(&mut join.null_aware)
                .for_each(|conjunct| *conjunct = definitions.conjunct(conjunct));
            right = right.input();
            if !only_tests {
                return (right.clone(), items.iter().filter(|item| !item.passes()).cloned().collect());
            }
        }
        (right.clone(), Vec::new())
    }

    /// The plan without its correlated conditions, and those conditions, over columns that it now outputs.
    pub fn lift(&mut self, plan: &Plan) -> Option<(Plan, Vec<Conjunct>)> {
        if !plan.outer_columns().overlaps(self.outer) {
            return Some((plan.clone(), Vec::new()));
        }
        match plan.operator() {
            Operator::Filter(conjuncts) => {
                let (input, below) = self.lift(plan.input())?;
                let (own, kept) = self.split(conjuncts)?;
                Some((plan.with_remainder(kept, input), [own, below].concat()))
            }
            Operator::Join(join) => self.through_join(plan, join),
            _ if self.reads_outer(plan) => None,
            Operator::Project(project) => {
                let (input, lifted) = self.lift(plan.input())?;
                let read: ColumnSet = lifted.iter().flat_map(|conjunct| conjunct.columns().iter().cloned()).collect();
                let missing =
                    read.iter().filter(|column| input.outputs().contains(column) && !plan.outputs().contains(column));
                let items = project.items.iter().cloned().chain(missing.map(Item::pass)).collect();
                Some((
                    rebuilt(plan, Operator::Project(Project { items, boundary: project.boundary.clone() }), input),
                    lifted,
                ))
            }
            Operator::Sort(_) => self.lift(plan.input()).map(|(input, lifted)| (plan.with_input(input), lifted)),
            Operator::Aggregate(aggregate) if !aggregate.has_empty_set() && aggregate.sets.is_none() => {
                self.through_aggregate(plan, aggregate)
            }
            Operator::Window(_) | Operator::DistinctOn(_) => {
                let (input, lifted) = self.lift(plan.input())?;
                let keys = self.keys_of(&lifted, &input, plan)?;
                Some((rebuilt(plan, partitioned(plan.operator(), &keys), input), lifted))
            }
            Operator::Limit(limit) => {
                let (rows, order) = without_order(plan.input());
                let (input, lifted) =
                    self.lift(&rows).filter(|_| order.iter().all(|key| !key.expr.columns().overlaps(self.outer)))?;
                let keys = self.keys_of(&lifted, &input, plan)?;
                Some((limit_each(&input, keys, order, limit), lifted))
            }
            _ => None,
        }
    }

    /// Groups by the compared values too. An aggregate without keys then loses its row for no input.
    pub fn through_aggregate(&mut self, plan: &Plan, aggregate: &Aggregate) -> Option<(Plan, Vec<Conjunct>)> {
        let (input, lifted) = self.lift(plan.input()).filter(|_| !self.reads_outer(plan))?;
        let passed: ColumnSet =
            aggregate.keys.iter().filter(|key| key.passes()).map(|key| key.column.clone()).collect();
        let (mut lifted, others): (Vec<_>, Vec<_>) = lifted
            .into_iter()
            .partition(|conjunct| !conjunct.columns().intersection(input.outputs()).is_subset(&passed));
        let mut aggregate = aggregate.clone();
        for key in self.keys_of(&lifted, &input, plan)? {
            let item = aggregate.keys.iter().find(|item| item.expr == key).cloned().unwrap_or_else(|| {
                aggregate.keys.push(Item::of(&key));
                aggregate.keys[aggregate.keys.len() - 1].clone()
            });
            lifted.iter_mut().for_each(|conjunct| {
                conjunct.expr =
                    conjunct.expr.map_args(|arg| if *arg == key { Expr::from(&item.column) } else { arg.clone() })
            });
        }
        Some((rebuilt(plan, Operator::Aggregate(aggregate), input), [lifted, others].concat()))
    }

    fn through_join(&mut self, plan: &Plan, join: &Join) -> Option<(Plan, Vec<Conjunct>)> {
        let (mut lifted, kept) =
            self.split(&join.on).filter(|(own, _)| own.is_empty() || join.kind == JoinKind::Inner)?;
        // A single join must not meet rows that the lifted conditions kept from it: it could raise its error on them.
        if join.kind == JoinKind::Single || join.null_aware.iter().any(|test| test.columns().overlaps(self.outer)) {
            return None;
        }
        let mut inputs = Vec::new();
        for side in Side::BOTH {
            let (input, below) = self
                .lift(plan.side(side))
                .filter(|(_, below)| below.is_empty() || join.kind.outputs(side) && !join.kind.pads(side))?;
            inputs.push(input);
            lifted.extend(below);
        }
        Some((Plan::new(Operator::Join(Join { on: kept, ..join.clone() }), inputs, plan.span().cloned()), lifted))
    }

    /// The correlated conjuncts and the others.
    fn split(&self, conjuncts: &[Conjunct]) -> Option<(Vec<Conjunct>, Vec<Conjunct>)> {
        let (own, kept): (Vec<_>, Vec<_>) =
            conjuncts.iter().cloned().partition(|conjunct| conjunct.columns().overlaps(self.outer));
        let is_key =
            |conjunct: &Conjunct| conjunct.expr.as_equality().is_some() && !conjunct.columns().is_subset(self.outer);
        let can_lift = |conjunct: &Conjunct| {
            !conjunct.expr.is_volatile()
                && !conjunct.expr.has_subquery()
                && (self.options.lift_any_correlation || is_key(conjunct))
        };
        own.iter().all(can_lift).then_some((own, kept))
    }

    /// The values of `input` that the conjuncts equate with outer ones. `None` if they select its rows in another way.
    fn keys_of(&mut self, lifted: &[Conjunct], input: &Plan, operator: &Plan) -> Option<Vec<Expr>> {
        let local = lifted.iter().filter(|conjunct| conjunct.columns().overlaps(input.outputs()));
        let keys: Vec<Expr> = local.map(|conjunct| local_key(&conjunct.expr, input)).collect::<Option<_>>()?;
        if !keys.is_empty() && operator.span().is_some() {
            self.regrouped.push(operator.mention());
        }
        Some(keys)
    }
}

/// In `local = outer`, the local side.
pub fn local_key(condition: &Expr, input: &Plan) -> Option<Expr> {
    let (first, second) =
        condition.as_equality().filter(|(a, b)| a.ty().compares_directly_with(b.ty()) && *a.op() != Op::Row)?;
    let splits = |(local, outer): &(&Expr, &Expr)| {
        local.columns().is_subset(input.outputs()) && !outer.columns().overlaps(input.outputs())
    };
    [(first, second), (second, first)].into_iter().find(splits).map(|(local, _)| local.clone())
}

pub fn rebuilt(plan: &Plan, operator: Operator, input: Plan) -> Plan {
    Plan::new(operator, vec![input], plan.span().cloned())
}

/// A Window or DistinctOn that also keeps apart the rows that differ in `keys`.
pub fn partitioned(operator: &Operator, keys: &[Expr]) -> Operator {
    let extend =
        |own: &mut Vec<Expr>| *own = keys.iter().filter(|key| !own.contains(key)).chain(own.iter()).cloned().collect();
    let mut operator = operator.clone();
    match &mut operator {
        Operator::Window(calls) => calls.iter_mut().for_each(|call| extend(&mut call.partition)),
        Operator::DistinctOn(distinct) => extend(&mut distinct.keys),
        _ => {}
    }
    operator
}

/// The input of a Limit without its ORDER BY, and that order.
pub fn without_order(plan: &Plan) -> (Plan, Vec<SortKey>) {
    match plan.operator() {
        Operator::Sort(keys) => (plan.input().clone(), keys.clone()),
        Operator::Project(project) if matches!(plan.input().operator(), Operator::Sort(_)) => {
            let (rows, order) = without_order(plan.input());
            let read: ColumnSet = order.iter().flat_map(|key| key.expr.columns().iter().cloned()).collect();
            let hidden = read
                .iter()
                .filter(|column| rows.outputs().contains(column) && !plan.outputs().contains(column))
                .map(Item::pass);
            let items = project.items.iter().cloned().chain(hidden).collect();
            (rebuilt(plan, Operator::Project(Project { items, boundary: project.boundary.clone() }), rows), order)
        }
        _ => (plan.clone(), Vec::new()),
    }
}

/// LIMIT applied separately to each set of rows that agree on `keys`.
pub fn limit_each(input: &Plan, keys: Vec<Expr>, order: Vec<SortKey>, limit: &Limit) -> Plan {
    let position = Column::named("position", Type::BIGINT);
    let numbered = input.under(Operator::Window(vec![WindowCall::new(
        position.clone(),
        Expr::call("row_number", Vec::new()),
        keys,
        order,
    )]));
    let after = limit.offset.iter().map(|offset| Expr::from(&position).compare(Comparison::Greater, offset.clone()));
    let up_to = limit.count.iter().filter(|count| count.as_literal() != Some(&Literal::Null)).map(|count| {
        let last = limit.offset.iter().fold(count.clone(), |count, offset| {
            Expr::new(Op::Arithmetic(Arithmetic::Add), vec![offset.clone(), count])
        });
        Expr::from(&position).compare(Comparison::LessOrEqual, last)
    });
    numbered.filtered(after.chain(up_to).map(Conjunct::made).collect())
}
