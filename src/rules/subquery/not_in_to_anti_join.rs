use super::host::{Demand, Host};
use crate::rules::prelude::*;

rule! {
    /// Turns `x NOT IN (subquery)`, or `x > ALL (subquery)`, into a null-aware anti join: one in which an unknown
    /// comparison also counts as a match. If neither side can be NULL, it makes a plain anti join.
    ///
    /// # Sound when
    /// The test is a whole conjunct of WHERE or HAVING. Only the test's own comparisons are null-aware, each column
    /// by itself. The subquery's conditions on the outer row are ordinary ones.
    ///
    /// # Otherwise
    /// `1 NOT IN (2, NULL)` is unknown, so the row is removed. A plain anti join finds no match and returns it.
    "not-in-to-anti-join", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let host = Host::find(site, |host| {
        host.is_quantified() && host.demand() == Some(Demand::NoMatch) && host.joins_directly()
    })?;
    let (comparisons, nullable) = (host.comparisons(), host.nullable_operands());
    let plain = host.joined(host.join(JoinKind::Anti, comparisons.clone()));
    let opening = format!(
        "{} keeps a row of {} only if {} is false for every row of the subquery",
        host.within,
        host.input().tables(),
        Expr::and(comparisons.iter().map(|test| test.expr.clone()))
    );
    if nullable.is_empty() {
        let why = format!("{opening}. Neither side can be NULL, so that is a plain anti join.{}", plain.account());
        return Some(host.firing(host.consumed(plain.plan), Recast::Join(JoinKind::Anti), why));
    }
    let flat = host.joined(Join { null_aware: comparisons, ..host.join(JoinKind::Anti, Vec::new()) });
    let why = format!(
        "{opening}. With a NULL it is unknown, not false, so the anti join is null-aware: unknown counts as a match.{}",
        flat.account()
    );
    let mut firing = host.firing(host.consumed(flat.plan), Recast::NullAwareAntiJoin, why);
    firing.alternatives.push(host.subject_of(null_hazard(&host, &nullable).wrong(host.consumed(plain.plan))));
    Some(firing)
}

/// What one NULL does, and the declarations that would rule it out.
fn null_hazard(host: &Host, nullable: &[Expr]) -> Obstacle {
    let (theirs, ours): (Vec<&Expr>, Vec<&Expr>) = nullable
        .iter()
        .partition(|operand| operand.as_column().is_some_and(|column| host.subquery.columns.contains(column)));
    let reach = match (host.expr.args().len(), host.is_correlated()) {
        (1, false) => "every row",
        (1, true) => "every outer row whose subquery returns it",
        _ => "every row that the other columns do not tell apart from it",
    };
    let too = if theirs.is_empty() { "" } else { " too" };
    let effects = [
        (!theirs.is_empty()).then(|| {
            format!(
                "One NULL in {} makes the test unknown, or false, for {reach}, so none of them is returned.",
                and_list(&theirs)
            )
        }),
        (!ours.is_empty()).then(|| format!("A NULL in {} makes its comparisons unknown{too}.", and_list(&ours))),
    ];
    let why = format!(
        "{} A plain anti join would return those rows.",
        effects.into_iter().flatten().collect::<Vec<_>>().join(" ")
    );
    let roots = [host.input(), &host.subquery.plan];
    let stored: Vec<_> = nullable
        .iter()
        .map(|operand| roots.iter().find_map(|root| stored_column(root, operand.as_column()?)))
        .collect();
    let is_declared = stored.iter().flatten().any(|(_, declared)| *declared) || stored.contains(&None);
    let declarations = stored.iter().map(|column| column.as_ref().map(|(name, _)| name)).collect::<Option<Vec<_>>>();
    let help = match declarations {
        Some(names) => format!(
            "NOT NULL on {} would make it a plain anti join. If NULLs should be ignored, write NOT EXISTS.",
            and_list(names)
        ),
        None => "If NULLs should be ignored, write NOT EXISTS.".into(),
    };
    let kind = if is_declared { ObstacleKind::Unsound } else { ObstacleKind::Unknown };
    Obstacle::new(kind, "plain-anti-join", why).verdict("Not a plain anti join").help(help)
}

/// The `table.column` that a column is read from with no outer join on the way, and whether the table is declared.
fn stored_column(plan: &Plan, column: &Column) -> Option<(String, bool)> {
    let below = |items: &mut dyn Iterator<Item = &Item>| {
        stored_column(plan.input(), Iterator::find(&mut &mut *items, |item| item.column == *column)?.expr.as_column()?)
    };
    match plan.operator() {
        Operator::Scan(scan) => Some((
            format!("{}.{}", scan.table.name(), scan.table.columns[scan.position(column)?].name),
            scan.table.declared,
        )),
        Operator::Project(project) => below(&mut project.items.iter()),
        Operator::Aggregate(aggregate) => below(&mut aggregate.keys_in_every_set()),
        Operator::Join(join) => {
            stored_column(plan.side(plan.side_read_by(&column.into()).filter(|&side| !join.kind.pads(side))?), column)
        }
        Operator::Filter(_) | Operator::Sort(_) | Operator::Limit(_) | Operator::Window(_) => {
            stored_column(plan.input(), column)
        }
        _ => None,
    }
}
