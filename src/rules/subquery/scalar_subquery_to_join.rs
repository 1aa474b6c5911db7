use super::host::Host;
use crate::rules::prelude::*;

rule! {
    /// Turns a subquery used as a value into a single join: a left join in which a second match is an error. When
    /// at most one row is certain it makes a left join, and for exactly one uncorrelated row a cross join.
    ///
    /// # Sound when
    /// The subquery gives the same rows each time. Inside CASE or COALESCE, a single join matches only the rows that
    /// reach that branch, so that it raises no error which the query would not.
    ///
    /// # Otherwise
    /// An inner join would drop the rows for which the subquery finds nothing. They should get NULL.
    "scalar-subquery-to-join", UnnestScalar
}

fn apply(site: &Site) -> Option<Firing> {
    site.node.subqueries().first()?;
    for rows in site.node.subqueries().iter().filter(|subquery| subquery.kind == SubqueryKind::Collection) {
        site.decline::<()>(|| {
            let why = format!(
                "Subquery {} returns a whole row or list, or columns that we cannot name, and we have no join for \
                 that.",
                rows.number
            );
            Obstacle::unsupported("collection", why)
                .about(Topic::Subquery(rows.number), Some(&rows.span))
                .verdict("Not unnested")
        });
    }
    let is_wanted = |host: &Host| {
        host.subquery.kind == SubqueryKind::Scalar && (host.is_correlated() || site.options.join_uncorrelated_scalars)
    };
    let host = Host::find(site, |host| is_wanted(host) && (is_at_most_one_row(host) || guard(host).is_some()))?;
    let (number, outer) = (host.subquery.number, host.input().tables());
    let (kind, on, why) = if host.subquery.plan.has_one_row() && !host.is_correlated() {
        (
            JoinKind::Inner,
            Vec::new(),
            format!(
                "Subquery {number} always returns exactly one row, so a cross join adds its value to each row of \
                 {outer}."
            ),
        )
    } else if is_at_most_one_row(&host) {
        (
            JoinKind::Left,
            Vec::new(),
            format!(
                "Subquery {number} returns at most one row, so a left join adds its value, or NULL, to each row of \
                 {outer}."
            ),
        )
    } else {
        let why = format!(
            "Subquery {number} must return at most one row, but nothing guarantees it. A single join adds its value, \
             or NULL, to each row of {outer}, and raises an error on a second match."
        );
        (JoinKind::Single, guard(&host)?, why)
    };
    let flat = host.joined(host.join(kind, on));
    let value = Substitution::of_items(&flat.deferred).expr(&Expr::from(&host.subquery.columns[0]));
    let becomes = if kind == JoinKind::Inner { Recast::CrossJoin } else { Recast::Join(kind) };
    Some(host.firing(host.replaced(flat.plan.clone(), &value), becomes, why + &flat.account()))
}

fn is_at_most_one_row(host: &Host) -> bool {
    host.subquery.plan.is_unique_on(&ColumnSet::default())
}

/// The conditions under which CASE and COALESCE evaluate the subquery, if a join can test them.
fn guard(host: &Host) -> Option<Vec<Conjunct>> {
    let (mut conditions, mut expr) = (Vec::new(), host.within);
    while expr != host.expr {
        let at = expr.args().iter().position(|arg| arg.find(&|part| part == host.expr).is_some())?;
        let earlier = &expr.args()[..at];
        if *expr.op() == Op::Case {
            conditions.extend(earlier.chunks(2).map(|branch| {
                if branch.len() == 2 { branch[0].clone().test_not(Test::True) } else { branch[0].clone() }
            }));
        } else if expr.has_role(Role::Coalesce) {
            conditions.extend(earlier.iter().map(|value| value.clone().test(Test::Null)));
        }
        expr = &expr.args()[at];
    }
    let is_elsewhere = |column: &Column| host.site.node.supplies(column) && !host.input().outputs().contains(column);
    if conditions.iter().any(|condition| {
        condition.is_volatile() || condition.has_subquery() || condition.columns().iter().any(is_elsewhere)
    }) {
        let why = format!(
            "CASE or COALESCE decides whether subquery {} runs at all, by a test that a join cannot repeat.",
            host.subquery.number
        );
        return host.site.decline(|| host.subject_of(Obstacle::unsupported("guarded", why).verdict("Not unnested")));
    }
    Some(conditions.into_iter().map(Conjunct::made).collect())
}
