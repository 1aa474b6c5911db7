use crate::catalog::Name;
use crate::rules::prelude::*;

rule! {
    /// Limits a decorrelated subquery to the keys that the filtered outer rows have, by a semi join with those rows.
    /// They are computed once, and read twice.
    ///
    /// # Sound when
    /// The subquery's rows matter only if they match an outer row on those keys. Below a grouping, the keys are among
    /// its own, so that whole groups go.
    ///
    /// # Otherwise
    /// Removing only some rows of a group would change what is added up for it.
    "semi-join-with-outer-keys", Prepare, off_by_default
}

/// ```text
///                                         With outer_rows = Filter c.vip over customers c
/// Left join ON o.customer = c.id          Left join ON o.customer = c.id
/// ├─ Filter c.vip                   =>    ├─ outer_rows
/// │  └─ customers c                       └─ Aggregate by o.customer
/// └─ Aggregate by o.customer                 └─ Semi join ON o.customer = id
///    └─ orders o                                ├─ orders o
///                                               └─ outer_rows
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    let JoinSource::Subquery { number, kind } = join.source else { return None };
    let left = node.side(Side::Left);
    let right = node.side(Side::Right);
    let is_filtered = has_filter(left);
    let is_grouped = right.nodes().any(|below| matches!(below.operator(), Operator::Aggregate(_)));
    let is_wanted = match kind {
        SubqueryKind::Scalar => is_grouped,
        SubqueryKind::Exists => join.kind == JoinKind::Mark && (is_grouped || !is_whole_conjunct(site, join)),
        _ => false,
    };
    let can_be_shared = left.outer_columns().is_empty() && !left.outputs().iter().any(Column::is_rest);
    if !is_wanted || !is_filtered || !can_be_shared || node.is_dependent() || right.is_volatile() {
        return None;
    }
    let keys = correlation_keys(node, join);
    if keys.is_empty() {
        return None;
    }

    let cte =
        Cte { id: MentionId::fresh(), name: Name::new(&format!("outer_rows{number}")), sharing: Sharing::ReadTwice };
    let read = |columns: Vec<Column>| {
        Plan::new(Operator::CteRef(CteRef { cte: cte.clone(), alias: cte.name.clone(), columns }), Vec::new(), None)
    };
    let second_read: Vec<Column> =
        left.outputs().iter().map(|column| column.requalified(Some(cte.name.clone()))).collect();
    let to_second_read = Substitution::renaming(left.outputs(), &second_read);
    let on = keys.iter().map(|[outer, inner]| Conjunct::made((*inner).clone().equals(to_second_read.expr(outer))));
    let semi_join = Join::new(JoinKind::Semi, on.collect(), JoinSource::Made);
    let inner_keys: ColumnSet = keys.iter().flat_map(|[_, inner]| inner.columns().iter().cloned()).collect();
    let limited = below_groupings(right, &inner_keys, &|rows| {
        Plan::join(semi_join.clone(), rows.clone(), read(second_read.clone()), None)
    });
    let (definition, renaming) = left.duplicate();
    let with = With::new(cte.clone(), left.outputs().iter().map(|column| renaming.column(column)).collect());
    let joined = node.with_inputs(vec![read(left.outputs().to_vec()), limited]);
    let plan = Plan::new(Operator::With(with), vec![definition, joined], None);

    let why = format!(
        "The rows of {} are filtered, so subquery {number} is needed only for the values of {} that they have.",
        left.tables(),
        and_list(keys.iter().map(|[outer, _]| outer)),
    );
    Some(Firing::new(plan, Vec::new(), format!("subquery {number} reads only the keys that are needed"), why))
}

/// One inside an earlier subquery does not count, since it removes none of these rows.
fn has_filter(rows: &Plan) -> bool {
    match rows.as_join() {
        Some(join) if join.kind == JoinKind::Mark => has_filter(rows.input()),
        _ => rows.as_filter().is_some() || rows.inputs().iter().any(has_filter),
    }
}

/// Whether the join's mark, or its negation, is a conjunct of the filter just above.
fn is_whole_conjunct(site: &Site, join: &Join) -> bool {
    let crate::rules::Above::Operator { node: parent, .. } = site.above else { return false };
    let is_mark = |test: &Expr| test.as_column() == join.mark.as_ref();
    parent.conjuncts().any(|conjunct| is_mark(&conjunct.expr) || is_mark(&conjunct.expr.clone().negation()))
}

/// The equalities of the join whose right operand comes unchanged from a table of the subquery.
fn correlation_keys<'a>(node: &'a Plan, join: &'a Join) -> Vec<[&'a Expr; 2]> {
    let is_scanned = |column: &Column| node.side(Side::Right).scans().any(|scan| scan.position(column).is_some());
    let equalities = join.on.iter().filter(|conjunct| conjunct.expr.as_equality().is_some());
    let mut keys: Vec<[&Expr; 2]> = equalities.filter_map(|conjunct| node.key_pair(&conjunct.expr)).collect();
    keys.retain(|[outer, inner]| {
        inner.as_column().is_some_and(is_scanned) && outer.ty().compares_losslessly_with(inner.ty()).is_enough()
    });
    keys
}

/// Applies `limit` as far down as `keys` are passed on unchanged and decide whole groups.
fn below_groupings(plan: &Plan, keys: &ColumnSet, limit: &impl Fn(&Plan) -> Plan) -> Plan {
    let passes_keys =
        |items: &[Item]| keys.iter().all(|key| items.iter().any(|item| item.column == *key && item.passes()));
    let goes_lower = match plan.operator() {
        Operator::Filter(_) => plan.input().as_scan().is_none(),
        Operator::Project(project) => passes_keys(&project.items),
        Operator::Aggregate(aggregate) => aggregate.sets.is_none() && passes_keys(&aggregate.keys),
        _ => false,
    };
    if goes_lower { plan.with_input(below_groupings(plan.input(), keys, limit)) } else { limit(plan) }
}
