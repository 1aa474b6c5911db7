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
    let (node, join) = (site.node, site.node.as_join()?);
    if join.kind.preserves(Side::Left) || node.is_dependent() {
        return None;
    }
    join.on.iter().find_map(|conjunct| {
        let is_ordering = matches!(conjunct.expr.op(), Op::Compare(comparison) if *comparison != Comparison::NotEqual);
        let [first, second] = conjunct.expr.args() else { return None };
        let [probe, build] =
            node.key_pair(&first.clone().equals(second.clone())).filter(|_| is_ordering)?.map(Expr::clone);
        let (left, table) = attach(node.input(), probe.as_column()?, &build)?;
        let why = format!(
            "The join first reads {}, its build side. The values of {build} found there are then sent to the scan of \
             {table}, which skips rows whose {probe} cannot match.",
            node.side(Side::Right).tables(),
        );
        Some(Firing::new(
            node.with_side(Side::Left, left),
            vec![conjunct.clone()],
            format!("filters the scan of {table} at run time"),
            why,
        ))
    })
}

/// Follows a column down to its scan, and adds the filter unless it is there already.
fn attach(plan: &Plan, column: &Column, build: &Expr) -> Option<(Plan, String)> {
    let below = |side: Side, column: &Column| {
        attach(plan.side(side), column, build).map(|(input, table)| (plan.with_side(side, input), table))
    };
    match plan.operator() {
        Operator::Scan(scan) => {
            let (mut scan, filter) = (scan.clone(), (column.clone(), build.clone()));
            (!scan.dynamic_filters.contains(&filter)).then(|| scan.dynamic_filters.push(filter))?;
            let table = scan.title();
            Some((plan.with_operator(Operator::Scan(scan)), table))
        }
        Operator::Filter(_) | Operator::Sort(_) | Operator::RowId(_) if plan.input().outputs().contains(column) => {
            below(Side::Left, column)
        }
        Operator::Project(project) => {
            below(Side::Left, project.items.iter().find(|item| item.column == *column)?.expr.as_column()?)
        }
        Operator::Aggregate(aggregate) => {
            below(Side::Left, aggregate.keys_in_every_set().find(|key| key.column == *column)?.expr.as_column()?)
        }
        Operator::Join(join) => below(plan.side_read_by(&column.into()).filter(|&side| !join.kind.pads(side))?, column),
        _ => None,
    }
}
