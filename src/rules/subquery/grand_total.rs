//! A subquery that is an aggregate without GROUP BY, and so has exactly one row before its HAVING.

use crate::rules::Above;
use crate::rules::prelude::*;

/// The right input of a join, as expressions over the one row of its aggregate.
pub struct GrandTotal<'a> {
    pub node: &'a Plan,
    pub aggregate: &'a Aggregate,
    /// The input's output columns.
    items: Vec<Item>,
    pub having: Vec<Conjunct>,
}

impl<'a> GrandTotal<'a> {
    /// Looks through select lists, filters and sorts for the aggregate.
    pub fn of(plan: &'a Plan) -> Option<Self> {
        match plan.operator() {
            Operator::Aggregate(aggregate) if aggregate.is_global() => {
                let items = aggregate.calls.iter().map(|call| Item::pass(&call.column)).collect();
                Some(Self { node: plan, aggregate, items, having: Vec::new() })
            }
            _ if !plan.subqueries().is_empty() => None,
            Operator::Project(project) => {
                let below = Self::of(plan.input())?;
                Some(Self { items: defined(&project.items, &Substitution::of_items(&below.items)), ..below })
            }
            Operator::Filter(conjuncts) => {
                let mut total = Self::of(plan.input())?;
                let definitions = Substitution::of_items(&total.items);
                total.having.extend(conjuncts.iter().map(|conjunct| definitions.conjunct(conjunct)));
                Some(total)
            }
            Operator::Sort(_) => Self::of(plan.input()),
            _ => None,
        }
    }

    /// What `join` would return, given that each row of `paired` is a left row beside its own aggregate's row.
    /// `restored` gives the aggregate's columns their values in `paired`.
    pub fn result_of(&self, join: &Join, paired: Plan, restored: &Substitution) -> Plan {
        let values = defined(&self.items, restored);
        let definitions = Substitution::of_items(&values);

        // The one right row is a match if it passes its own HAVING and the join's ON.
        let having = self.having.iter().map(|conjunct| restored.conjunct(conjunct));
        let is_match: Vec<Conjunct> = having.chain(join.on.iter().map(|on| definitions.conjunct(on))).collect();
        let null_aware = Expr::and(join.null_aware.iter().map(|test| definitions.expr(&test.expr)));
        let mark_value = if_all(&is_match, null_aware, Some(Expr::boolean(false)));

        if let Some(mark) = &join.mark {
            return paired.extended(vec![Item::new(mark.clone(), mark_value)]);
        }
        match join.kind {
            JoinKind::Semi => paired.filtered(is_match),
            JoinKind::Anti => paired.filtered(vec![Conjunct::made(mark_value.negation())]),
            JoinKind::Inner => {
                paired.filtered(is_match).extended(values.into_iter().filter(|item| !item.passes()).collect())
            }
            _ => {
                let padded = values.into_iter().map(|item| Item::new(item.column, if_all(&is_match, item.expr, None)));
                redefined(&paired, padded.filter(|item| !item.passes()).collect())
            }
        }
    }

    /// Whether it could matter that `count` is NULL where it should be 0. `site` is at the dependent join.
    pub fn can_tell_zero_from_null(&self, site: &Site, count: &Column) -> bool {
        let Some(join) = site.node.as_join() else { return false };
        if self.node.input().has_one_row() {
            return false;
        }
        let definitions = Substitution::of_items(&self.items);
        let mut tests: Vec<Expr> = self.having.iter().map(|having| having.expr.clone()).collect();
        tests.extend(join.on.iter().map(|on| definitions.expr(&on.expr)));
        if let Above::Operator { node: parent, .. } = site.above {
            tests.extend(parent.as_filter().unwrap_or_default().iter().map(|test| definitions.expr(&test.expr)));
        }
        tests.retain(|test| tells_zero_from_null(test, count));

        let as_null = ColumnSet::of(count);
        let as_zero: Substitution = [(count.clone(), Expr::integer(0))].into_iter().collect();
        let fails_both =
            |test: &Expr| test.rejects_nulls(&as_null) && as_zero.expr(test).rejects_nulls(&ColumnSet::default());
        if tests.iter().any(fails_both) {
            return false;
        }
        let holders = self.items.iter().filter(|item| item.expr.columns().contains(count));
        let holders: ColumnSet = holders.map(|item| item.column.clone()).collect();
        let is_told_above = match site.above {
            Above::Operator { node: parent, .. } if matches!(parent.operator(), Operator::Project(_)) => {
                let values = parent.operator().definitions();
                let is_passed = parent.outputs().overlaps(&holders);
                let is_told =
                    is_passed || values.iter().any(|(_, value)| tells_zero_from_null(&definitions.expr(value), count));
                is_told && site.is_read_above(&holders.intersection(site.node.outputs()))
            }
            Above::Operator { node: parent, above } if parent.as_filter().is_some() => {
                Site { node: parent, above: *above, ..*site }.is_read_above(&holders.intersection(site.node.outputs()))
            }
            _ => site.is_read_above(&holders.intersection(site.node.outputs())),
        };
        !tests.is_empty() || join.null_aware.iter().any(|test| test.columns().overlaps(&holders)) || is_told_above
    }
}

fn defined(items: &[Item], definitions: &Substitution) -> Vec<Item> {
    items.iter().map(|item| Item::new(item.column.clone(), definitions.expr(&item.expr))).collect()
}

/// `CASE WHEN conditions THEN value ELSE otherwise END`, or with no conditions just the value.
fn if_all(conditions: &[Conjunct], value: Expr, otherwise: Option<Expr>) -> Expr {
    if conditions.is_empty() {
        return value;
    }
    let mut args = vec![Expr::and(conditions.iter().map(|condition| condition.expr.clone())), value];
    args.extend(otherwise);
    Expr::new(Op::Case, args)
}

/// `plan.extended(items)`, where an item may redefine a column of `plan` in terms of its old value.
fn redefined(plan: &Plan, items: Vec<Item>) -> Plan {
    let columns = items.iter().map(|item| item.column.clone());
    let old: Vec<Column> = columns.filter(|column| plan.outputs().contains(column)).collect();
    if old.is_empty() {
        return plan.extended(items);
    }
    let new: Vec<Column> = old.iter().map(Column::twin).collect();
    let renaming = Substitution::renaming(&old, &new);
    with_renamed_outputs(plan, &renaming).extended(defined(&items, &renaming))
}

/// Renames columns where the inputs of these joins define them.
fn with_renamed_outputs(plan: &Plan, renaming: &Substitution) -> Plan {
    if plan.as_join().is_some() {
        return plan.with_inputs(plan.inputs().iter().map(|input| with_renamed_outputs(input, renaming)).collect());
    }
    let mut operator = plan.operator().clone();
    operator.rename_columns(&mut |column| renaming.column(column));
    plan.with_operator(operator)
}

/// False where the count is read only through something like `coalesce(n, 0)`, which gives one value for both.
fn tells_zero_from_null(expr: &Expr, count: &Column) -> bool {
    if !expr.columns().contains(count) {
        return false;
    }
    let [for_zero, for_null] = [Expr::integer(0), Expr::null()].map(|value| {
        let substitution: Substitution = [(count.clone(), value)].into_iter().collect();
        substitution.expr(expr).constant_value()
    });
    if for_zero.is_some() && for_zero == for_null {
        return false;
    }
    expr.args().is_empty() || expr.has_subquery() || expr.args().iter().any(|arg| tells_zero_from_null(arg, count))
}
