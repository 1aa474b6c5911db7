use super::domain::{self, Domain};
use super::lift::Lifter;
use super::restoration::Restoration;
use crate::rules::prelude::*;

rule! {
    /// Decorrelates an aggregate without GROUP BY: computes it once for each value of the correlation, and left joins
    /// the outer rows to those groups.
    ///
    /// # Sound when
    /// An outer row with no group gets the aggregate's value for no rows: 0 for COUNT, NULL for SUM. That value is
    /// restored before any HAVING or expression reads it.
    ///
    /// # Otherwise
    /// This is the COUNT bug. A customer with no orders has no group, so after a plain join
    /// `(SELECT COUNT(*) ...) < 2` loses just the customers with the fewest orders.
    "decorrelate-aggregate", Decorrelate
}

/// The right input as expressions over the one row of its aggregate.
struct OneRow<'a> {
    node: &'a Plan,
    aggregate: &'a Aggregate,
    /// The input's output columns.
    items: Vec<Item>,
    having: Vec<Conjunct>,
}

fn apply(site: &Site) -> Option<Firing> {
    let (node, join) = (site.node, site.node.as_join()?);
    let (left, right) = (node.side(Side::Left), node.side(Side::Right));
    (node.is_dependent() && !right.is_volatile()).then_some(())?;
    let row = one_row(right).filter(|row| row.node.outer_columns().overlaps(left.outputs()))?;
    let (grouped, on, domain) =
        match Lifter::new(left.outputs(), site.options).through_aggregate(row.node, row.aggregate) {
            Some((grouped, on)) => (grouped, on, None),
            None if domain::obstacle(row.node, left.outputs()).is_some() => return None,
            None => {
                let domain = Domain::new(left, row.node);
                let bound = domain.group(row.node);
                (bound.plan, domain.join_back(&bound.values), Some(domain))
            }
        };
    let only_counts_rows = row.aggregate.calls.iter().all(|call| call.expr.is_count_star());
    let (restored, restoration) =
        Restoration::new(grouped.clone(), row.aggregate, site.options.join_empty_group_row && !only_counts_rows);
    let joined = |kind, groups: Plan| {
        Plan::join(
            Join::new(kind, on.clone(), join.source),
            domain.as_ref().map_or(left, |domain| &domain.left).clone(),
            groups,
            node.span().cloned(),
        )
    };
    let finish = |plan| domain.iter().fold(plan, |plan, domain| domain.finish(plan));
    let plan = finish(outcome(
        join,
        &row,
        restoration.over(joined(JoinKind::Left, restored)),
        &Substitution::of_items(&restoration.items),
    ));

    let (calls, outer) = (and_list(row.aggregate.calls.iter().map(|call| &call.column)), left.tables());
    let how = match &domain {
        Some(domain) => {
            format!("The correlation is not a plain equality that could become a grouping key. {}", domain.account())
        }
        None => format!("It can be computed once for each group instead, and joined on {}.", Subject(&on)),
    };
    let empty = match restoration.items.as_slice() {
        [] => "NULL, which is also what the aggregate gives for no rows".into(),
        items => {
            format!("NULL, so {} is given back its value for no rows", and_list(items.iter().map(|item| &item.column)))
        }
    };
    let why = format!(
        "{} is computed again for each row of {outer}. {how} A row with no group gets {empty}.",
        if calls.is_empty() { "The aggregate" } else { &calls }
    );
    let subjects = on
        .iter()
        .filter(|conjunct| !conjunct.sources.is_empty())
        .chain(&row.having)
        .chain(node.conjuncts())
        .cloned()
        .collect();
    let mut firing = Firing::new(plan, subjects, format!("{calls} computed once for each group"), why)
        .fate_of(&row.having, Fate::Recast(Recast::TestOfJoinedAggregate));
    if let Some(count) = restoration.items.iter().find(|item| item.expr.has_role(Role::Coalesce)) {
        let why = format!(
            "A row of {outer} with no partner has no group. Unless {} is set back to 0, it comes out NULL: the COUNT \
             bug.",
            count.column
        );
        let wrong = finish(outcome(join, &row, joined(JoinKind::Left, grouped), &Substitution::default()));
        firing.alternatives.push(
            Obstacle::unsound("count-bug", why)
                .about(Topic::Value(Expr::from(&count.column)), row.node.span())
                .verdict("Not just joined")
                .wrong(wrong),
        );
    }
    Some(firing)
}

fn one_row(plan: &Plan) -> Option<OneRow<'_>> {
    if let Operator::Aggregate(aggregate) = plan.operator() {
        let items = aggregate.calls.iter().map(|call| Item::pass(&call.column)).collect();
        return aggregate.is_global().then_some(OneRow { node: plan, aggregate, items, having: Vec::new() });
    }
    let is_transparent = matches!(plan.operator(), Operator::Project(_) | Operator::Filter(_) | Operator::Sort(_))
        && plan.subqueries().is_empty();
    let mut row = is_transparent.then(|| one_row(plan.input()))??;
    let definitions = Substitution::of_items(&row.items);
    match plan.operator() {
        Operator::Project(project) => {
            row.items =
                project.items.iter().map(|item| Item::new(item.column.clone(), definitions.expr(&item.expr))).collect()
        }
        Operator::Filter(conjuncts) => {
            row.having.extend(conjuncts.iter().map(|conjunct| definitions.conjunct(conjunct)))
        }
        _ => {}
    }
    Some(row)
}

/// What the join would return, given that each row of `paired` holds the one right row that could match it.
fn outcome(join: &Join, row: &OneRow, paired: Plan, restored: &Substitution) -> Plan {
    let values: Vec<Item> =
        row.items.iter().map(|item| Item::new(item.column.clone(), restored.expr(&item.expr))).collect();
    let definitions = Substitution::of_items(&values);
    let on = join.on.iter().map(|conjunct| definitions.conjunct(conjunct));
    let present: Vec<Conjunct> = row.having.iter().map(|conjunct| restored.conjunct(conjunct)).chain(on).collect();
    let is_present = || Expr::and(present.iter().map(|conjunct| conjunct.expr.clone()));
    let test = Expr::and(join.null_aware.iter().map(|test| definitions.expr(&test.expr)));
    let when_present = |value: Expr, otherwise: Option<Expr>| match present.is_empty() {
        true => value,
        false => Expr::new(Op::Case, [is_present(), value].into_iter().chain(otherwise).collect()),
    };
    match (join.kind, &join.mark) {
        (_, Some(mark)) => {
            paired.extended(vec![Item::new(mark.clone(), when_present(test, Some(Expr::boolean(false))))])
        }
        (JoinKind::Semi, _) => paired.filtered(present),
        (JoinKind::Anti, _) => {
            paired.filtered(vec![Conjunct::made(when_present(test, Some(Expr::boolean(false))).negation())])
        }
        (JoinKind::Inner, _) => {
            paired.filtered(present).extended(values.into_iter().filter(|item| !item.passes()).collect())
        }
        _ => {
            let padded = values.into_iter().map(|item| Item::new(item.column, when_present(item.expr, None)));
            redefined(&paired, padded.filter(|item| !item.passes()).collect())
        }
    }
}

/// `plan.extended(items)`, where an item may redefine a column of `plan` in terms of its old value.
fn redefined(plan: &Plan, items: Vec<Item>) -> Plan {
    let (old, new): (Vec<Column>, Vec<Column>) = items
        .iter()
        .filter(|item| plan.outputs().contains(&item.column))
        .map(|item| (item.column.clone(), item.column.twin()))
        .unzip();
    let renaming = Substitution::renaming(&old, &new);
    fn rename(plan: &Plan, renaming: &Substitution) -> Plan {
        let mut operator = plan.operator().clone();
        if plan.as_join().is_some() {
            return plan.with_inputs(plan.inputs().iter().map(|input| rename(input, renaming)).collect());
        }
        operator.rename_columns(&mut |column| renaming.column(column));
        plan.with_operator(operator)
    }
    let input = if old.is_empty() { plan.clone() } else { rename(plan, &renaming) };
    input.extended(items.into_iter().map(|item| Item::new(item.column, renaming.expr(&item.expr))).collect())
}
