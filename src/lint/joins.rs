//! Joins that do not do what their text suggests.

use super::code::Code;
use super::finding::Observation;
use crate::plan::{
    Clause, ColumnSet, ConditionId, Expr, Join, JoinKind, JoinSource, Op, Operator, Plan, Side, Test, shorten,
};
use crate::report::Report;
use crate::rules::{Effect, Warning, WarningCode, a_join};

pub fn made_inner(report: &Report) -> Vec<Observation> {
    let trace = &report.trace;
    let mut found = Vec::new();
    for outcome in &trace.outcomes {
        let written = &trace.query.conditions[outcome.id.0];
        if *written.expr.op() == (Op::Is { test: Test::Null, negated: true }) {
            continue;
        }
        for effect in &outcome.effects {
            let Effect::Narrowed { join, to } = effect;
            let Some(as_written) = join_in_same_from(&trace.query.plan, outcome.id, join) else { continue };
            // LEFT JOIN UNNEST is how many people write every UNNEST.
            if !reads_table(as_written.side(Side::Right)) {
                continue;
            }
            // A condition on both sides of a full join narrows it twice.
            let last_kind = |Effect::Narrowed { join: other, to }: &Effect| (other.id() == join.id()).then_some(*to);
            let to = &outcome.effects.iter().rev().find_map(last_kind).unwrap_or(*to);
            let condition = shorten(&written.text, 60);
            let message = format!(
                "{condition} rejects the NULLs that {} pads with, so that is {}.",
                as_written.mention(),
                a_join(*to)
            );
            let fits_in_on = as_written.as_join().is_some_and(|own| own.kind != JoinKind::Full)
                && written.expr.columns().is_subset(as_written.outputs());
            let title = match written.clause {
                Clause::Where if fits_in_on => "Move it to that join's ON, or write an inner join".to_owned(),
                Clause::On => format!("Make this join an outer join too, or write that one as {}", a_join(*to)),
                _ => format!("Let it pass those NULLs, or write {}", a_join(*to)),
            };
            let is_about_it = |warning: &Warning| {
                warning.code == WarningCode::OuterJoinMadeInner && warning.condition == Some(outcome.id)
            };
            let fix = report.warnings.iter().position(is_about_it).and_then(|at| report.fix_for_warning(at));
            found.push(Observation::new(Code::OuterJoinMadeInner, &written.span, message, title).fixed_by(fix));
            break;
        }
    }
    found
}

/// The join as it was written, if it is in the FROM of the very SELECT that holds the condition.
fn join_in_same_from<'a>(first_plan: &'a Plan, condition: ConditionId, join: &Plan) -> Option<&'a Plan> {
    let holder = first_plan.nodes().find(|node| node.conjuncts().any(|own| own.sources.contains(&condition)))?;
    // The ON of an outer join drops rows of its preserved side only once something else has made that join inner.
    let mut pending: Vec<&Plan> = match holder.as_join() {
        Some(own) => {
            Side::BOTH.into_iter().filter(|&side| !own.kind.preserves(side)).map(|side| holder.side(side)).collect()
        }
        None => holder.inputs().iter().collect(),
    };
    while let Some(node) = pending.pop() {
        match node.operator() {
            Operator::Join(_) if node.id() == join.id() => return Some(node),
            Operator::Join(_) | Operator::Filter(_) => pending.extend(node.inputs()),
            _ => {}
        }
    }
    None
}

/// Joins between two sides that no condition relates, directly or through other tables.
pub fn unrelated(report: &Report) -> Vec<Observation> {
    let mut found = Vec::new();
    let mut pending = vec![&report.trace.query.plan];
    while let Some(node) = pending.pop() {
        if matches!(node.operator(), Operator::Join(_) | Operator::Filter(_)) {
            let from = FromClause::below(node);
            found.extend(from.unrelated_joins());
            pending.extend(from.items);
            pending.extend(from.operators.iter().flat_map(|own| own.subqueries()).map(|subquery| &subquery.plan));
        } else {
            pending.extend(node.children());
        }
    }
    found
}

/// One FROM clause and its WHERE, as written.
struct FromClause<'a> {
    /// Its joins and filters, innermost first.
    operators: Vec<&'a Plan>,
    /// Its tables, derived tables and the like.
    items: Vec<&'a Plan>,
}

impl<'a> FromClause<'a> {
    fn below(top: &'a Plan) -> Self {
        let mut from = FromClause { operators: Vec::new(), items: Vec::new() };
        let mut pending = vec![top];
        while let Some(node) = pending.pop() {
            if matches!(node.operator(), Operator::Join(_) | Operator::Filter(_)) {
                from.operators.push(node);
                pending.extend(node.inputs().iter().rev());
            } else {
                from.items.push(node);
            }
        }
        from.operators.reverse();
        from
    }

    fn unrelated_joins(&self) -> Vec<Observation> {
        if !self.operators.iter().any(|node| node.as_join().is_some_and(may_lack_a_condition)) {
            return Vec::new();
        }
        let mut groups = self.related_groups();
        let mut found = Vec::new();
        for &node in &self.operators {
            let (Some(join), Some(span)) = (node.as_join(), node.span()) else { continue };
            let [left, right] = Side::BOTH.map(|side| self.multiplying_items(node.side(side).outputs()));
            let are_related = left.iter().any(|&ours| right.iter().any(|&theirs| groups[ours] == groups[theirs]));
            let (Some(&first), Some(&second)) = (left.last(), right.first()) else { continue };
            if are_related
                || join.on.iter().any(|own| node.side_read_by(&own.expr).is_none() && !own.columns().is_empty())
            {
                continue;
            }
            if may_lack_a_condition(join) {
                let [left, right] = Side::BOTH.map(|side| node.side(side).tables());
                let message = format!("No condition relates {right} to {left}, so every row is paired with every row.");
                let title = "Add the condition that relates them, or write CROSS JOIN".to_owned();
                let span =
                    if join.source == JoinSource::Comma { self.items[second].span().unwrap_or(span) } else { span };
                found.push(Observation::new(Code::CrossJoin, span, message, title));
            }
            merge(&mut groups, first, second);
        }
        found
    }

    /// For each item, a number that it shares with those that conditions relate it to.
    fn related_groups(&self) -> Vec<usize> {
        // In a subquery, the outer row is one more thing through which items can be related.
        let outer_row = self.items.len();
        let mut groups: Vec<usize> = (0..=outer_row).collect();
        let owner = |column| self.items.iter().position(|item| item.outputs().contains(column)).unwrap_or(outer_row);
        for conjunct in self.operators.iter().flat_map(|node| node.conjuncts()) {
            let owners: Vec<usize> = conjunct.columns().iter().map(owner).collect();
            owners.windows(2).for_each(|pair| merge(&mut groups, pair[0], pair[1]));
        }
        for (at, item) in self.items.iter().enumerate() {
            item.outer_columns().iter().for_each(|column| merge(&mut groups, at, owner(column)));
        }
        groups
    }

    /// The items that supply these columns, and can have many rows of a table's.
    fn multiplying_items(&self, columns: &ColumnSet) -> Vec<usize> {
        let has_several_rows = |item: &Plan| !item.is_unique_on(&item.determined_by(&[]));
        let multiplies = |item: &Plan| item.outputs().overlaps(columns) && reads_table(item) && has_several_rows(item);
        (0..self.items.len()).filter(|&at| multiplies(self.items[at])).collect()
    }
}

fn reads_table(item: &Plan) -> bool {
    item.nodes().any(|own| matches!(own.operator(), Operator::Scan(_) | Operator::CteRef(_)))
}

/// CROSS JOIN and ON TRUE say that no condition is meant, and `ON c.code = 48` that one row is looked up.
fn may_lack_a_condition(join: &Join) -> bool {
    let is_lookup = |(left, right): (&Expr, &Expr)| left.columns().is_empty() != right.columns().is_empty();
    match join.source {
        JoinSource::Comma => true,
        JoinSource::Written if join.on.iter().any(|own| own.expr.as_equality().is_some_and(is_lookup)) => false,
        JoinSource::Written => join.kind.outputs(Side::Right) && join.on.iter().any(|own| !own.columns().is_empty()),
        JoinSource::Subquery { .. } | JoinSource::Made => false,
    }
}

fn merge(groups: &mut [usize], first: usize, second: usize) {
    let kept = groups[first];
    let merged = groups[second];
    if kept != merged {
        groups.iter_mut().filter(|group| **group == merged).for_each(|group| *group = kept);
    }
}
