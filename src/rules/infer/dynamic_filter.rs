use super::column_source::source_below;
use crate::rules::prelude::*;

rule! {
    /// Lets a join's right input, which is read first, filter a scan of its left input at run time. The scan is
    /// told which key values were found, or their range.
    ///
    /// # Sound when
    /// The left input is not preserved, so that its rows matter only if they match, and nothing between the join and
    /// the scan depends on the rows removed.
    ///
    /// # Otherwise
    /// A left join must return the left rows whose key the right input does not have.
    "dynamic-filter", Runtime, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if join.kind.preserves(Side::Left) || node.is_dependent() {
        return None;
    }
    join.on.iter().find_map(|conjunct| filter_by(node, conjunct))
}

fn filter_by(node: &Plan, conjunct: &Conjunct) -> Option<Firing> {
    let [probe, build] = compared_keys(node, &conjunct.expr)?;

    let Attached { plan: left, table } = attach(node.input(), probe.as_column()?, &build)?;
    let plan = node.with_side(Side::Left, left);

    let why = format!(
        "The join first reads {}, its build side. The values of {build} found there are then sent to the scan of \
         {table}, which skips rows whose {probe} cannot match.",
        node.side(Side::Right).tables(),
    );
    Some(Firing::new(plan, vec![conjunct.clone()], format!("filters the scan of {table} at run time"), why))
}

/// The left and the right key, if `condition` compares them in a way that bounds the left one.
fn compared_keys(join: &Plan, condition: &Expr) -> Option<[Expr; 2]> {
    let Op::Compare(comparison) = condition.op() else { return None };
    if *comparison == Comparison::NotEqual {
        return None;
    }
    let as_equality = condition.args()[0].clone().equals(condition.args()[1].clone());
    Some(join.key_pair(&as_equality)?.map(Expr::clone))
}

/// A plan in which one scan has gained a filter.
struct Attached {
    plan: Plan,
    /// That scan's title.
    table: String,
}

/// Follows a column down to its scan, and adds the filter unless it is there already.
fn attach(plan: &Plan, column: &Column, build: &Expr) -> Option<Attached> {
    if let Some(scan) = plan.as_scan() {
        let filter = (column.clone(), build.clone());
        if scan.dynamic_filters.contains(&filter) {
            return None;
        }
        let mut scan = scan.clone();
        scan.dynamic_filters.push(filter);
        return Some(Attached { table: scan.title(), plan: plan.with_operator(Operator::Scan(scan)) });
    }
    let (side, source) = source_below(plan, column)?;
    let below = attach(plan.side(side), source, build)?;
    Some(Attached { plan: plan.with_side(side, below.plan), table: below.table })
}
