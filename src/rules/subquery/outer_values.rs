//! The general way to decorrelate: run the right input once for each distinct value of the outer columns it reads.
//!
//! This is the top-down algorithm of Neumann and Kemper's "Unnesting Arbitrary Queries", who call those values the
//! domain. They are carried down the right input, as extra keys, to where nothing reads the outer row any more.
//!
//! ```text
//! Left join, dependent                       Left join ON c.since IS NOT DISTINCT FROM v.since
//! ├─ customers c                             ├─ customers c
//! └─ Aggregate by o.shop: sum(o.total)  =>   └─ Aggregate by o.shop, v.since: sum(o.total)
//!    └─ Filter o.day > c.since                  └─ Filter o.day > v.since
//!       └─ orders o                                └─ Cross join
//!                                                     ├─ v: the distinct values of customers.since
//!                                                     └─ orders o
//! ```

use std::rc::Rc;

use super::errors::fallible_parts;
use super::made_names::MadeNames;
use super::per_key::{limit_each, partitioned, rebuilt, without_order};
use super::restoration::Restoration;
use crate::catalog::Name;
use crate::rules::prelude::*;

/// The distinct values of those columns of a dependent join's left input that its right input reads.
pub struct OuterValues<'a> {
    names: &'a MadeNames,
    /// The left input, perhaps now read from a shared CTE.
    pub left: Plan,
    pub columns: Vec<Column>,
    /// The plan that the values are taken from.
    source: Plan,
    /// The CTE and its definition, if the left input must not be run twice.
    shared_left: Option<(With, Plan)>,
}

/// The rows of all the runs of a correlated plan, one run for each of the outer values.
pub struct AllRuns {
    pub plan: Plan,
    /// The columns that say which run a row belongs to, in the order of [`OuterValues::columns`].
    pub values: Vec<Column>,
}

impl<'a> OuterValues<'a> {
    pub fn new(left: &Plan, right: &Plan, names: &'a MadeNames) -> Self {
        let read = right.outer_columns().intersection(left.outputs());
        // Values that no left row has do no harm, unless working on them can raise an error.
        let source = if can_fail(right) { left } else { smallest_supplier(left, &read) };
        if source.is_repeatable() {
            return Self {
                names,
                left: left.clone(),
                columns: read.to_vec(),
                source: source.clone(),
                shared_left: None,
            };
        }
        let (definition, renaming) = left.duplicate();
        let cte =
            Cte { id: MentionId::fresh(), name: Name::new(&names.next("outer_rows")), sharing: Sharing::Unrepeatable };
        let defined_columns = left.outputs().iter().map(|column| renaming.column(column)).collect();
        let with = With::new(cte.clone(), defined_columns);
        let reference = CteRef { alias: cte.name.clone(), cte, columns: left.outputs().to_vec() };
        let left = Plan::new(Operator::CteRef(reference), Vec::new(), None);
        Self { names, left: left.clone(), columns: read.to_vec(), source: left, shared_left: Some((with, definition)) }
    }

    /// Stacks the left input's definition on `plan`, if it had to be shared.
    pub fn with_shared_left(&self, plan: Plan) -> Plan {
        match &self.shared_left {
            Some((with, definition)) => Plan::new(Operator::With(with.clone()), vec![definition.clone(), plan], None),
            None => plan,
        }
    }

    /// The condition that gives each left row the run for its own values.
    pub fn join_back(&self, runs: &AllRuns) -> Vec<Conjunct> {
        let mut on = Vec::new();
        for (column, value) in self.columns.iter().zip(&runs.values) {
            let matches = if self.left.is_never_null(column) {
                Expr::from(column).equals(value.into())
            } else {
                Expr::from(column).same_as(value.into())
            };
            on.push(Conjunct::made(matches));
        }
        on
    }

    /// What the step tells the reader.
    pub fn explanation(&self) -> String {
        let shared = match self.shared_left {
            Some(_) => " The outer rows are computed only once, since two runs could differ.",
            None => "",
        };
        format!(
            "So we take the distinct values of {} ({}), join them in to work out the answer once for each, \
             and join the outer rows back to the answer for their own values. NULL counts as a value there.{shared}",
            and_list(&self.columns),
            self.names.first("outer_values"),
        )
    }

    /// A new scan of the values themselves: one row for each run.
    fn distinct_values(&self) -> AllRuns {
        let (copy, renaming) = self.source.duplicate();
        let alias = Name::new(&self.names.next("outer_values"));
        let mut items = Vec::new();
        for column in &self.columns {
            let value = Column::new(self.name_of_value(column), Some(alias.clone()), column.ty, ColumnKind::Named);
            items.push(Item::new(value, Expr::from(&renaming.column(column))));
        }
        let values: Vec<Column> = items.iter().map(|item| item.column.clone()).collect();
        let boundary = Some(Rc::new(Boundary { alias, definition: None }));
        let named = copy.under(Operator::Project(Project { items, boundary }));
        AllRuns { plan: named.distinct(values.iter().map(Item::pass).collect()), values }
    }

    /// The column's own name, unless another of the outer columns has it too: then `a.id` gives `a_id`.
    fn name_of_value(&self, column: &Column) -> Name {
        let has_namesake = self.columns.iter().any(|other| other != column && other.name == column.name);
        match &column.qualifier {
            Some(qualifier) if has_namesake => Name::new(&format!("{}_{}", qualifier.as_str(), column.name.as_str())),
            _ => column.name.clone(),
        }
    }

    fn are_read_by(&self, plan: &Plan) -> bool {
        self.columns.iter().any(|column| plan.outer_columns().contains(column))
    }

    /// The top operator of `plan`, reading `values` in place of the outer columns.
    fn operator_reading(&self, plan: &Plan, values: &[Column]) -> Operator {
        let renaming = Substitution::renaming(&self.columns, values);
        plan.operator().map_exprs(|expr| renaming.expr(expr))
    }

    /// Carries the values down `plan`, in which [`obstacle`] must have found nothing.
    pub fn carry_down(&self, plan: &Plan) -> AllRuns {
        if !self.are_read_by(plan) {
            return self.crossed_with(plan);
        }
        match plan.operator() {
            Operator::Scan(scan) => {
                let unfiltered = plan.with_operator(Operator::Scan(Scan { filters: Vec::new(), ..scan.clone() }));
                self.carry_down(&unfiltered.filtered(scan.filters.clone()))
            }
            Operator::Join(join) => self.through_join(plan, join),
            Operator::Aggregate(aggregate) if aggregate.has_empty_set() => self.through_grand_total(plan, aggregate),
            Operator::Aggregate(_) => self.through_grouping(plan),
            Operator::Limit(limit) => self.through_limit(plan, limit),
            Operator::SetOperation(set) => self.through_branches(plan, set, plan.inputs()),
            Operator::Values(literal) => self.through_literal_rows(plan, literal),
            Operator::With(_) => {
                let AllRuns { plan: body, values } = self.carry_down(plan.side(Side::Right));
                AllRuns { plan: plan.with_side(Side::Right, body), values }
            }
            _ => {
                let AllRuns { plan: input, values } = self.carry_down(plan.input());
                let keys: Vec<Expr> = values.iter().map(Expr::from).collect();
                let mut operator = partitioned(&self.operator_reading(plan, &values), &keys);
                if let Operator::Project(project) = &mut operator {
                    project.items.extend(values.iter().map(Item::pass));
                }
                AllRuns { plan: rebuilt(plan, operator, input), values }
            }
        }
    }

    /// A plan that does not read the outer row gives the same rows in each run.
    fn crossed_with(&self, plan: &Plan) -> AllRuns {
        let runs = self.distinct_values();
        let is_select_without_from =
            matches!(plan.operator(), Operator::Values(_)) && plan.outputs().is_empty() && plan.has_one_row();
        if is_select_without_from {
            return runs;
        }
        AllRuns { plan: made_join(JoinKind::Inner, Vec::new(), runs.plan, plan.clone()), values: runs.values }
    }

    /// Groups by the values too. A grand total then loses its row for no input.
    pub fn through_grouping(&self, plan: &Plan) -> AllRuns {
        let AllRuns { plan: input, values } = self.carry_down(plan.input());
        let mut operator = self.operator_reading(plan, &values);
        if let Operator::Aggregate(aggregate) = &mut operator {
            let new_positions = aggregate.keys.len()..aggregate.keys.len() + values.len();
            for set in aggregate.sets.iter_mut().flatten() {
                set.extend(new_positions.clone());
            }
            aggregate.keys.extend(values.iter().map(Item::pass));
        }
        AllRuns { plan: rebuilt(plan, operator, input), values }
    }

    /// Each run has a row, even one whose input has none.
    ///
    /// ```text
    ///                             Project n = coalesce(n, 0)
    /// Aggregate n = count(*)      └─ Left join ON v IS NOT DISTINCT FROM v'
    /// └─ input               =>      ├─ v: the distinct values
    ///                                └─ Aggregate by v': n = count(*)
    ///                                   └─ all runs of input
    /// ```
    fn through_grand_total(&self, plan: &Plan, aggregate: &Aggregate) -> AllRuns {
        let groups = self.through_grouping(plan);
        let runs = self.distinct_values();
        let (grouped, restoration) = Restoration::new(groups.plan, aggregate, false, self.names);
        let joined = made_join(JoinKind::Left, same_run(&runs.values, &groups.values), runs.plan, grouped);
        AllRuns { plan: restoration.with_empty_row(joined).extended(restoration.items), values: runs.values }
    }

    fn through_limit(&self, plan: &Plan, limit: &Limit) -> AllRuns {
        let (rows, order) = without_order(plan.input());
        let AllRuns { plan: input, values } = self.carry_down(&rows);
        let renaming = Substitution::renaming(&self.columns, &values);
        let order = order.into_iter().map(|key| SortKey { expr: renaming.expr(&key.expr), ..key }).collect();
        let keys = values.iter().map(Expr::from).collect();
        AllRuns { plan: limit_each(&input, keys, order, limit), values }
    }

    /// `VALUES (c.id), (c.id + 1)` is treated as `SELECT c.id UNION ALL SELECT c.id + 1`.
    fn through_literal_rows(&self, plan: &Plan, literal: &Values) -> AllRuns {
        let no_columns = Values::new(Vec::new(), vec![Vec::new()]);
        let one_row = Plan::new(Operator::Values(no_columns), Vec::new(), None);
        let mut selects = Vec::new();
        let mut branches = Vec::new();
        for row in &literal.rows {
            let columns: Vec<Column> = literal.columns.iter().map(Column::twin).collect();
            let items = columns.iter().zip(row).map(|(column, expr)| Item::new(column.clone(), expr.clone()));
            selects.push(one_row.projected(items.collect()));
            branches.push(columns);
        }
        let union = SetOperation {
            kind: SetKind::Union,
            by_name: false,
            all: true,
            columns: literal.columns.clone(),
            branches: Rc::new(branches),
            boundary: None,
        };
        self.through_branches(plan, &union, &selects)
    }

    /// With the values as extra columns, rows of different runs are never equal.
    fn through_branches(&self, plan: &Plan, set: &SetOperation, inputs: &[Plan]) -> AllRuns {
        let runs: Vec<AllRuns> = inputs.iter().map(|input| self.carry_down(input)).collect();
        let values: Vec<Column> = runs[0].values.iter().map(Column::twin).collect();
        let branches = set.branches.iter().zip(&runs).map(|(branch, runs)| [&branch[..], &runs.values].concat());
        let columns = [&set.columns[..], &values].concat();
        let set = SetOperation { columns, branches: Rc::new(branches.collect()), ..set.clone() };
        let inputs = runs.into_iter().map(|runs| runs.plan).collect();
        AllRuns { plan: Plan::new(Operator::SetOperation(set), inputs, plan.span().cloned()), values }
    }

    /// The values go down one side. If they must go down the other too, only rows of the same run may match.
    ///
    /// ```text
    /// Join ON p           Join ON p AND v IS NOT DISTINCT FROM v'
    /// ├─ left       =>    ├─ all runs of left, with v
    /// └─ right            └─ all runs of right, with v'
    /// ```
    fn through_join(&self, plan: &Plan, join: &Join) -> AllRuns {
        let carrier = self.carrying_side(plan, join);
        let AllRuns { plan: carrying_input, values } = self.carry_down(plan.side(carrier));
        let mut operator = self.operator_reading(plan, &values);
        let with_other_input = |operator: Operator, other_input: Plan| {
            let inputs = match carrier {
                Side::Left => vec![carrying_input, other_input],
                Side::Right => vec![other_input, carrying_input],
            };
            Plan::new(operator, inputs, plan.span().cloned())
        };

        // A dependent right input can read the values from the left, and is decorrelated in its own turn.
        let other = plan.side(carrier.other());
        let other_needs_values = join.kind == JoinKind::Full || (self.are_read_by(other) && !plan.is_dependent());
        if !other_needs_values {
            let other = Substitution::renaming(&self.columns, &values).plan(other);
            return AllRuns { plan: with_other_input(operator, other), values };
        }

        let other = self.carry_down(other);
        if let Operator::Join(join) = &mut operator {
            join.on.extend(same_run(&values, &other.values));
        }
        let joined = with_other_input(operator, other.plan);
        if join.kind != JoinKind::Full {
            return AllRuns { plan: joined, values };
        }

        // A full join may pad either side's copy of the values.
        let mut merged = Vec::new();
        for (value, other_value) in values.iter().zip(&other.values) {
            merged.push(Item::new(value.twin(), Expr::call("coalesce", vec![value.into(), other_value.into()])));
        }
        let values = merged.iter().map(|item| item.column.clone()).collect();
        AllRuns { plan: joined.extended(merged), values }
    }

    /// The side of a join whose rows always come out with their values.
    fn carrying_side(&self, plan: &Plan, join: &Join) -> Side {
        let only_right_reads = !self.are_read_by(plan.side(Side::Left)) && self.are_read_by(plan.side(Side::Right));
        match join.kind {
            JoinKind::Right => Side::Right,
            JoinKind::Inner if only_right_reads && !plan.is_dependent() => Side::Right,
            _ => Side::Left,
        }
    }
}

fn made_join(kind: JoinKind, on: Vec<Conjunct>, left: Plan, right: Plan) -> Plan {
    Plan::join(Join::new(kind, on, JoinSource::Made), left, right, None)
}

fn same_run(left: &[Column], right: &[Column]) -> Vec<Conjunct> {
    left.iter().zip(right).map(|(left, right)| Conjunct::made(Expr::from(left).same_as(right.into()))).collect()
}

/// Whether some outer values could make `plan` raise an error, by what they are or by the rows that they select.
fn can_fail(plan: &Plan) -> bool {
    let correlated = plan.nodes().filter(|node| node.outer_columns().overlaps(plan.outer_columns()));
    let is_single_join = |node: &Plan| node.as_join().is_some_and(|join| join.kind == JoinKind::Single);
    !fallible_parts(correlated).is_empty() || plan.nodes().any(is_single_join)
}

/// The lowest part of `plan` that has every combination of values that `plan` has in `columns`.
fn smallest_supplier<'a>(plan: &'a Plan, columns: &ColumnSet) -> &'a Plan {
    let sides: &[Side] = match plan.operator() {
        Operator::Join(_) if !plan.is_dependent() => &Side::BOTH,
        Operator::Join(_) | Operator::Project(_) | Operator::Window(_) | Operator::Sort(_) | Operator::RowId(_) => {
            &[Side::Left]
        }
        _ => &[],
    };
    for &side in sides {
        let gains_nulls = plan.as_join().is_some_and(|join| join.kind.pads(side));
        if !gains_nulls && columns.is_subset(plan.side(side).outputs()) {
            return smallest_supplier(plan.side(side), columns);
        }
    }
    plan
}
