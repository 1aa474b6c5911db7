use super::errors::exposed_by_lifting;
use super::grand_total::GrandTotal;
use super::lift::Lifter;
use super::made_names::MadeNames;
use super::outer_values::OuterValues;
use super::restoration::Restoration;
use super::shared_runs;
use crate::dialect::Role;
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

/// ```text
/// Semi join ON n < 2, dependent              Filter coalesce(n, 0) < 2
/// ├─ customers c                             └─ Left join ON o.customer = c.id
/// └─ Aggregate n = count(*)            =>       ├─ customers c
///    └─ Filter o.customer = c.id                └─ Aggregate by o.customer: n = count(*)
///       └─ orders o                                └─ orders o
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    let left = node.side(Side::Left);
    let right = node.side(Side::Right);
    if !node.is_dependent() || right.is_volatile() {
        return None;
    }
    let total = GrandTotal::of(right)?;
    if !total.node.outer_columns().overlaps(left.outputs()) {
        return None;
    }
    let names = MadeNames::for_join(node);
    let groups = GroupedTotal::new(site, &total, &names)?;

    let prefer_empty_row = site.options.unnest.join_empty_group_row;
    let (grouped, restoration) = Restoration::new(groups.plan.clone(), total.aggregate, prefer_empty_row, &names);
    let paired = restoration.with_empty_row(groups.left_join(node, join, grouped));
    let plan = groups.finished(total.result_of(join, paired, &Substitution::of_items(&restoration.items)));

    let written_keys = groups.on.iter().filter(|conjunct| !conjunct.sources.is_empty());
    let subjects = written_keys.chain(&total.having).chain(node.conjuncts()).cloned().collect();
    let calls = and_list(total.aggregate.calls.iter().map(|call| &call.column));
    let why = reason(&calls, left, &groups, &restoration);
    let mut firing = Firing::new(plan, subjects, format!("{calls} computed once for each group"), why)
        .fate_of(&total.having, Fate::Recast(Recast::TestOfJoinedAggregate));
    match &groups.outer_values {
        Some(values) => firing.guesses = shared_runs::guesses(total.node, &values.columns),
        None => firing.new_error = exposed_by_lifting(total.node, &groups.plan),
    }
    let mut counts = restoration.items.iter().filter(|item| item.expr.has_role(Role::Coalesce));
    if let Some(count) = counts.find(|count| total.can_tell_zero_from_null(site, &count.column)) {
        let unrestored = groups.left_join(node, join, groups.plan.clone());
        let wrong = groups.finished(total.result_of(join, unrestored, &Substitution::default()));
        firing.alternatives.push(count_bug(&count.column, left, &total).wrong(wrong));
    }
    Some(firing)
}

/// The aggregate, computed for all the outer rows at once.
struct GroupedTotal<'a> {
    plan: Plan,
    /// Finds an outer row's group.
    on: Vec<Conjunct>,
    /// What it is grouped by, if the correlation could not be lifted.
    outer_values: Option<OuterValues<'a>>,
}

impl<'a> GroupedTotal<'a> {
    fn new(site: &Site, total: &GrandTotal, names: &'a MadeNames) -> Option<Self> {
        let left = site.node.side(Side::Left);
        let mut lifter = Lifter::new(left.outputs(), site.options);
        if let Some(lifted) = lifter.through_aggregate(total.node, total.aggregate) {
            return Some(Self { plan: lifted.plan, on: lifted.conditions, outer_values: None });
        }
        if shared_runs::obstacle(total.node, left.outputs()).is_some() {
            return None;
        }
        let outer_values = OuterValues::new(left, total.node, names);
        let runs = outer_values.through_grouping(total.node);
        Some(Self { on: outer_values.join_back(&runs), plan: runs.plan, outer_values: Some(outer_values) })
    }

    /// The outer rows of the dependent join `node`, each beside its group in `grouped` or NULLs.
    fn left_join(&self, node: &Plan, join: &Join, grouped: Plan) -> Plan {
        let left = match &self.outer_values {
            Some(outer_values) => &outer_values.left,
            None => node.side(Side::Left),
        };
        // Whatever join the user wrote before LATERAL, it is not this one.
        let source = if matches!(join.source, JoinSource::Subquery { .. }) { join.source } else { JoinSource::Made };
        Plan::join(Join::new(JoinKind::Left, self.on.clone(), source), left.clone(), grouped, node.span().cloned())
    }

    fn finished(&self, plan: Plan) -> Plan {
        match &self.outer_values {
            Some(outer_values) => outer_values.with_shared_left(plan),
            None => plan,
        }
    }
}

fn reason(calls: &str, left: &Plan, groups: &GroupedTotal, restoration: &Restoration) -> String {
    let subject = if calls.is_empty() { "The aggregate" } else { calls };
    let how = match &groups.outer_values {
        Some(outer_values) => format!(
            "The correlation is not a plain equality that could become a grouping key. {}",
            outer_values.explanation()
        ),
        None => format!("It can be computed once for each group instead, and joined on {}.", Subject(&groups.on)),
    };
    let without_group = if restoration.items.is_empty() {
        "NULL, which is also what the aggregate gives for no rows".into()
    } else {
        let restored = and_list(restoration.items.iter().map(|item| &item.column));
        format!("NULL, so {restored} is given back its value for no rows")
    };
    format!(
        "{subject} is computed again for each row of {}. {how} A row with no group gets {without_group}.",
        left.tables()
    )
}

fn count_bug(count: &Column, left: &Plan, total: &GrandTotal) -> Obstacle {
    let why = format!(
        "A row of {} with no partner has no group. Unless {count} is set back to 0, it comes out NULL: the COUNT bug.",
        left.tables()
    );
    Obstacle::unsound("count-bug", why).about(Topic::Value(count.into()), total.node.span()).verdict("Not just joined")
}
