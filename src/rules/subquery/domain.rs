//! The general way to decorrelate: run the right input once for each distinct value of the outer columns it reads.
//!
//! This is the top-down algorithm of Neumann and Kemper's "Unnesting Arbitrary Queries".

use std::rc::Rc;

use super::lift::{limit_each, partitioned, rebuilt, without_order};
use super::restoration::Restoration;
use crate::catalog::Name;
use crate::rules::prelude::*;

/// Why the outer values cannot be carried through `right`, if there is a reason.
pub fn obstacle(right: &Plan, left: &ColumnSet) -> Option<Obstacle> {
    let reads_outer = |plan: &Plan| plan.outer_columns().overlaps(left);
    if right.is_volatile() && reads_outer(right) {
        return Some(Obstacle::unsound(
            "volatile",
            "It is volatile, and outer rows with equal values would come to share one run of it.".into(),
        ));
    }
    if let Some(rest) = right.outer_columns().intersection(left).iter().find(|column| column.is_rest()) {
        let why = format!(
            "It reads a column that may or may not belong to {}.",
            rest.qualifier.as_ref().unwrap_or(&rest.name)
        );
        return Some(
            Obstacle::new(ObstacleKind::Unknown, "unowned-column", why)
                .help("Qualify the subquery's columns, or give --schema."),
        );
    }
    let blocker = right.nodes().filter(|node| reads_outer(node)).find(|node| match node.operator() {
        Operator::Opaque(_) => true,
        Operator::With(_) => reads_outer(node.input()),
        Operator::Aggregate(aggregate) => aggregate.sets.iter().flatten().filter(|set| set.is_empty()).count() > 1,
        Operator::Limit(_) => node.is_correlated(),
        Operator::SetOperation(set) => !set.is_paired(),
        _ => false,
    })?;
    Some(Obstacle::unsupported(
        "operator",
        format!("We have no rule that carries the outer row's values through {}.", blocker.mention()),
    ))
}

/// The distinct values of some columns of a dependent join's left input.
pub struct Domain {
    /// The left input, perhaps now read from a shared CTE.
    pub left: Plan,
    pub columns: Vec<Column>,
    source: Plan,
    shared: Option<(With, Plan)>,
}

/// A plan that holds one run for each value of the domain, and its columns that say which.
pub struct Bound {
    pub plan: Plan,
    pub values: Vec<Column>,
}

impl Domain {
    pub fn new(left: &Plan, right: &Plan) -> Self {
        let read = right.outer_columns().intersection(left.outputs());
        // Values that no left row has do no harm, unless working on them can raise an error.
        let source = if can_fail(right) { left } else { smallest_supplier(left, &read) };
        if source.is_repeatable() {
            return Self { left: left.clone(), columns: read.to_vec(), source: source.clone(), shared: None };
        }
        let (definition, renaming) = left.duplicate();
        let cte = Cte { id: MentionId::fresh(), name: Name::new("outer_rows"), sharing: Sharing::Unrepeatable };
        let with =
            With { cte: cte.clone(), columns: left.outputs().iter().map(|column| renaming.column(column)).collect() };
        let reference = Plan::new(
            Operator::CteRef(CteRef { alias: cte.name.clone(), cte, columns: left.outputs().to_vec() }),
            Vec::new(),
            None,
        );
        Self { left: reference.clone(), columns: read.to_vec(), source: reference, shared: Some((with, definition)) }
    }

    /// Stacks the left input's definition on `plan`, if it had to be shared.
    pub fn finish(&self, plan: Plan) -> Plan {
        match &self.shared {
            Some((with, definition)) => Plan::new(Operator::With(with.clone()), vec![definition.clone(), plan], None),
            None => plan,
        }
    }

    /// The condition that gives each left row the run for its own values.
    pub fn join_back(&self, values: &[Column]) -> Vec<Conjunct> {
        let matches = |(ours, theirs): (&Column, &Column)| match self.left.is_never_null(ours) {
            true => Expr::from(ours).equals(theirs.into()),
            false => Expr::from(ours).same_as(theirs.into()),
        };
        self.columns.iter().zip(values).map(matches).map(Conjunct::made).collect()
    }

    /// What the step tells the reader.
    pub fn account(&self) -> String {
        let shared = if self.shared.is_some() {
            " The outer rows are computed only once, since two runs could differ."
        } else {
            ""
        };
        format!(
            "So we take the distinct values of {} (outer_values), join them in to work out the answer once for each, \
             and join the outer rows back to the answer for their own values. NULL counts as a value there.{shared}",
            and_list(&self.columns),
        )
    }

    fn fresh(&self) -> Bound {
        let (copy, renaming) = self.source.duplicate();
        let alias = Name::new("outer_values");
        let item = |column: &Column| {
            Item::new(
                Column::new(column.name.clone(), Some(alias.clone()), column.ty, ColumnKind::Named),
                Expr::from(&renaming.column(column)),
            )
        };
        let items: Vec<Item> = self.columns.iter().map(item).collect();
        let values: Vec<Column> = items.iter().map(|item| item.column.clone()).collect();
        let named = copy
            .under(Operator::Project(Project { items, boundary: Some(Rc::new(Boundary { alias, definition: None })) }));
        Bound { plan: named.distinct(values.iter().map(Item::pass).collect()), values }
    }

    fn is_read_by(&self, plan: &Plan) -> bool {
        self.columns.iter().any(|column| plan.outer_columns().contains(column))
    }

    /// The operator reading `values` in place of the outer columns.
    fn reworded(&self, plan: &Plan, values: &[Column]) -> Operator {
        let renaming = Substitution::renaming(&self.columns, values);
        plan.operator().map_exprs(|expr| renaming.expr(expr))
    }

    /// Carries the domain down `plan`, which `obstacle` must have passed.
    pub fn push(&self, plan: &Plan) -> Bound {
        if !self.is_read_by(plan) {
            let Bound { plan: domain, values } = self.fresh();
            let has_nothing =
                matches!(plan.operator(), Operator::Values(_)) && plan.outputs().is_empty() && plan.has_one_row();
            return Bound {
                plan: if has_nothing { domain } else { made_join(JoinKind::Inner, Vec::new(), domain, plan.clone()) },
                values,
            };
        }
        match plan.operator() {
            Operator::Join(join) => self.through_join(plan, join),
            Operator::Aggregate(aggregate) if aggregate.has_empty_set() => {
                let (Bound { plan: grouped, values: keys }, Bound { plan: domain, values }) =
                    (self.group(plan), self.fresh());
                let (grouped, restoration) = Restoration::new(grouped, aggregate, false);
                Bound {
                    plan: restoration
                        .over(made_join(JoinKind::Left, same_values(&values, &keys), domain, grouped))
                        .extended(restoration.items),
                    values,
                }
            }
            Operator::Aggregate(_) => self.group(plan),
            Operator::Limit(limit) => {
                let (rows, order) = without_order(plan.input());
                let Bound { plan, values } = self.push(&rows);
                let renaming = Substitution::renaming(&self.columns, &values);
                let order = order.into_iter().map(|key| SortKey { expr: renaming.expr(&key.expr), ..key }).collect();
                Bound { plan: limit_each(&plan, values.iter().map(Expr::from).collect(), order, limit), values }
            }
            Operator::SetOperation(set) => self.through_branches(set, plan.inputs(), plan),
            Operator::Values(literal) => {
                let one_row = Plan::new(
                    Operator::Values(Values { columns: Vec::new(), rows: vec![Vec::new()] }),
                    Vec::new(),
                    None,
                );
                let items = |row: &Vec<Expr>| {
                    literal
                        .columns
                        .iter()
                        .zip(row)
                        .map(|(column, expr)| Item::new(column.twin(), expr.clone()))
                        .collect()
                };
                let rows: Vec<Plan> = literal.rows.iter().map(|row| one_row.projected(items(row))).collect();
                let branches = Rc::new(
                    rows.iter().map(|row| row.operator().own_columns().into_iter().cloned().collect()).collect(),
                );
                self.through_branches(
                    &SetOperation {
                        kind: SetKind::Union,
                        all: true,
                        columns: literal.columns.clone(),
                        branches,
                        boundary: None,
                    },
                    &rows,
                    plan,
                )
            }
            Operator::With(_) => {
                let Bound { plan: body, values } = self.push(plan.side(Side::Right));
                Bound { plan: plan.with_side(Side::Right, body), values }
            }
            _ => {
                let Bound { plan: input, values } = self.push(plan.input());
                let mut operator =
                    partitioned(&self.reworded(plan, &values), &values.iter().map(Expr::from).collect::<Vec<_>>());
                if let Operator::Project(project) = &mut operator {
                    project.items.extend(values.iter().map(Item::pass));
                }
                Bound { plan: rebuilt(plan, operator, input), values }
            }
        }
    }

    /// Groups by the domain too. A grand total then loses its row for no input.
    pub fn group(&self, plan: &Plan) -> Bound {
        let Bound { plan: input, values } = self.push(plan.input());
        let mut operator = self.reworded(plan, &values);
        if let Operator::Aggregate(aggregate) = &mut operator {
            let added = aggregate.keys.len()..aggregate.keys.len() + values.len();
            aggregate.sets.iter_mut().flatten().for_each(|set| set.extend(added.clone()));
            aggregate.keys.extend(values.iter().map(Item::pass));
        }
        Bound { plan: rebuilt(plan, operator, input), values }
    }

    fn through_branches(&self, set: &SetOperation, inputs: &[Plan], plan: &Plan) -> Bound {
        let bound: Vec<Bound> = inputs.iter().map(|input| self.push(input)).collect();
        let values: Vec<Column> = bound[0].values.iter().map(Column::twin).collect();
        let branches =
            set.branches.iter().zip(&bound).map(|(branch, bound)| [&branch[..], &bound.values].concat()).collect();
        let set =
            SetOperation { columns: [&set.columns[..], &values].concat(), branches: Rc::new(branches), ..set.clone() };
        Bound {
            plan: Plan::new(
                Operator::SetOperation(set),
                bound.into_iter().map(|one| one.plan).collect(),
                plan.span().cloned(),
            ),
            values,
        }
    }

    fn through_join(&self, plan: &Plan, join: &Join) -> Bound {
        let is_read = |side: Side| self.is_read_by(plan.side(side));
        // The side whose rows always come out with their values.
        let only_right =
            join.kind == JoinKind::Inner && !is_read(Side::Left) && is_read(Side::Right) && !plan.is_dependent();
        let main = if join.kind == JoinKind::Right || only_right { Side::Right } else { Side::Left };
        let Bound { plan: first, values } = self.push(plan.side(main));
        let mut operator = self.reworded(plan, &values);
        // A dependent right input can read the values from the left, and is decorrelated in its own turn.
        let other = (join.kind == JoinKind::Full || is_read(main.other()) && !plan.is_dependent())
            .then(|| self.push(plan.side(main.other())));
        let second = other.as_ref().map_or_else(
            || Substitution::renaming(&self.columns, &values).plan(plan.side(main.other())),
            |other| other.plan.clone(),
        );
        if let (Operator::Join(join), Some(other)) = (&mut operator, &other) {
            join.on.extend(same_values(&values, &other.values));
        }
        let joined = Plan::new(
            operator,
            if main == Side::Left { vec![first, second] } else { vec![second, first] },
            plan.span().cloned(),
        );
        let Some(other) = other.filter(|_| join.kind == JoinKind::Full) else { return Bound { plan: joined, values } };
        let merged = |(ours, theirs): (&Column, &Column)| {
            Item::new(ours.twin(), Expr::call("coalesce", vec![ours.into(), theirs.into()]))
        };
        let items: Vec<Item> = values.iter().zip(&other.values).map(merged).collect();
        Bound { values: items.iter().map(|item| item.column.clone()).collect(), plan: joined.extended(items) }
    }
}

fn made_join(kind: JoinKind, on: Vec<Conjunct>, left: Plan, right: Plan) -> Plan {
    Plan::join(Join::new(kind, on, JoinSource::Made), left, right, None)
}

fn same_values(ours: &[Column], theirs: &[Column]) -> Vec<Conjunct> {
    ours.iter().zip(theirs).map(|(ours, theirs)| Conjunct::made(Expr::from(ours).same_as(theirs.into()))).collect()
}

fn can_fail(plan: &Plan) -> bool {
    plan.nodes().any(|node| {
        let mut fallible = node.as_join().is_some_and(|join| join.kind == JoinKind::Single);
        node.operator().for_each_expr(|expr| {
            fallible |= expr.fallible_part().is_some_and(|part| part.columns().overlaps(plan.outer_columns()))
        });
        fallible
    })
}

/// The lowest part of `plan` that has every combination of values that `plan` has in `columns`.
fn smallest_supplier<'a>(plan: &'a Plan, columns: &ColumnSet) -> &'a Plan {
    let supplier = match plan.operator() {
        Operator::Join(join) => Side::BOTH
            .into_iter()
            .filter(|&side| !join.kind.pads(side) && (side == Side::Left || !plan.is_dependent()))
            .map(|side| plan.side(side))
            .find(|input| columns.is_subset(input.outputs())),
        Operator::Project(_) | Operator::Window(_) | Operator::Sort(_) | Operator::RowId(_) => {
            Some(plan.input()).filter(|input| columns.is_subset(input.outputs()))
        }
        _ => None,
    };
    supplier.map_or(plan, |input| smallest_supplier(input, columns))
}
