use super::host::{Demand, Host};
use crate::rules::prelude::*;

rule! {
    /// Answers an uncorrelated NOT IN without an anti join: a semi join requires that the subquery holds no NULL, and
    /// a left join with IS NULL keeps the rows that have no match.
    ///
    /// # Sound when
    /// The left join also matches an outer NULL with every row. Such a row then survives only if the subquery is
    /// empty, as SQL requires.
    ///
    /// # Otherwise
    /// Joined on the equality alone, a row with a NULL key finds no match and is returned.
    "not-in-to-left-join", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let is_simple =
        |host: &Host| !host.is_correlated() && host.expr.args().len() == 1 && host.subquery.plan.is_repeatable();
    let host = Host::find(site, |host| {
        host.subquery.kind == SubqueryKind::IN && host.demand() == Some(Demand::NoMatch) && is_simple(host)
    })?;
    let (ours, theirs) = (&host.expr.args()[0], &host.subquery.columns[0]);
    let (copy, renaming) = host.subquery.plan.duplicate();
    let count = Item::new(
        Column::named(&format!("nulls{}", host.subquery.number), crate::catalog::Type::BIGINT),
        Expr::call("count", Vec::new()),
    );
    let no_nulls = copy
        .filtered(vec![Conjunct::made(Expr::from(&renaming.column(theirs)).test(Test::Null))])
        .under(Operator::Aggregate(Aggregate::new(Vec::new(), vec![count.clone()])))
        .filtered(vec![Conjunct::made(Expr::from(&count.column).equals(Expr::integer(0)))]);
    let checked = host.joined_to(host.input(), host.join(JoinKind::Semi, Vec::new()), &no_nulls).plan;
    let on = vec![Conjunct::made(Expr::or([ours.clone().equals(theirs.into()), ours.clone().test(Test::Null)]))];
    let joined = Plan::join(
        host.join(JoinKind::Left, on),
        checked,
        host.subquery.plan.clone(),
        Some(host.subquery.span.clone()),
    );
    let why = format!(
        "There is no anti join here. One NULL in {theirs} would fail every row, so a semi join first requires that \
         there is none. A left join then looks for a match, and the rows where {theirs} IS NULL found none."
    );
    let plan = host.replaced(joined, &Expr::from(theirs).test_not(Test::Null));
    Some(host.firing(plan, Recast::LeftJoinAndNullCount, why))
}
