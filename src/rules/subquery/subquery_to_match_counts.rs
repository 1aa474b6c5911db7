use super::host::{Demand, Host};
use super::lift;
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Answers a correlated IN, or an EXISTS correlated by more than equalities, without a semi join: numbers the
    /// outer rows, left joins the subquery, and counts the matches of each number.
    ///
    /// # Sound when
    /// Grouping by the number brings each outer row back to one row, even if two of them are alike. For IN, the join
    /// also admits the pairs whose comparison is unknown, and they are counted apart.
    ///
    /// # Otherwise
    /// Grouped by their columns alone, duplicate outer rows would merge.
    "subquery-to-match-counts", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let host = Host::find(site, |host| {
        host.is_correlated() && (host.is_quantified() || host.is_exists() && !has_only_equalities(host))
    })?;
    let number = host.subquery.number;
    let (id, found) =
        (Column::named(&format!("row{number}"), Type::BIGINT), Column::named(&format!("found{number}"), Type::Boolean));
    let test = Expr::and(host.comparisons().into_iter().map(|test| test.expr));
    let on = host.is_quantified().then(|| Conjunct::made(test.clone().test_not(Test::False))).into_iter().collect();
    let only_matches = site.options.count_matches_by_inner_join && host.demand() == Some(Demand::Match);
    let join = host.join(if only_matches { JoinKind::Inner } else { JoinKind::Left }, on);
    let rows = if host.is_exists() { host.found_flag().0.input().clone() } else { host.subquery.plan.clone() };
    let flagged = rows.projected(
        host.subquery.columns.iter().map(Item::pass).chain([Item::new(found.clone(), Expr::boolean(true))]).collect(),
    );
    let flat = host.joined_to(&host.input().under(Operator::RowId(id.clone())), join, &flagged);

    let count = |name: &str, value: Expr| {
        Item::new(Column::named(&format!("{name}{number}"), Type::BIGINT), Expr::call("count", vec![value]))
    };
    let pairs = count("pairs", Expr::from(&found));
    let matches = count("matches", Expr::new(Op::Case, vec![Expr::and([Expr::from(&found), test]), Expr::integer(1)]));
    let some = |count: &Item| Expr::from(&count.column).compare(Comparison::Greater, Expr::integer(0));
    let (answer, calls) = match host.is_exists() {
        true => (some(&pairs), vec![pairs]),
        false => (
            Expr::new(
                Op::Case,
                vec![some(&matches), Expr::boolean(true), some(&pairs), Expr::null(), Expr::boolean(false)],
            ),
            vec![matches, pairs],
        ),
    };
    let keys = std::iter::once(&id).chain(host.input().outputs().iter()).map(Item::pass).collect();
    let grouped = flat.plan.extended(flat.deferred.clone()).under(Operator::Aggregate(Aggregate::new(keys, calls)));
    let why = format!(
        "There is no semi join for {} here. The rows of {} are numbered and joined to the subquery, and the matches \
         of each number are counted.{}{}",
        host.expr,
        host.input().tables(),
        if only_matches { " Only rows with a match pass, so the join is inner." } else { "" },
        flat.account(),
    );
    Some(host.firing(
        host.replaced(grouped, &if host.is_all() { answer.negation() } else { answer }),
        Recast::JoinAndCount,
        why,
    ))
}

fn has_only_equalities(host: &Host) -> bool {
    lift::flatten(host.join(JoinKind::Left, Vec::new()), host.input(), &host.found_flag().0, None, host.site.options)
        .is_some()
}
