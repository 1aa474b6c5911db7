use super::errors::conditions_to_reach;
use super::occurrence::Occurrence;
use crate::rules::options::UncorrelatedScalars;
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
    for subquery in site.node.subqueries().iter().filter(|subquery| subquery.kind == SubqueryKind::Collection) {
        site.note(|| no_join_for_collection(subquery));
    }
    let scalar = Occurrence::find(site, |found| is_wanted(found) && join_for(found).is_some())?;
    let join = join_for(&scalar)?;
    let kind = join.kind;

    let joined = scalar.joined(join);
    let value = Substitution::of_items(&joined.deferred).expr(&Expr::from(&scalar.subquery.columns[0]));
    let plan = scalar.with_value(joined.plan.clone(), &value);

    let why = reason(&scalar, kind) + &joined.correlation_note();
    let becomes = if kind == JoinKind::Inner { Recast::CrossJoin } else { Recast::Join(kind) };
    Some(scalar.firing(plan, becomes, why))
}

fn is_wanted(found: &Occurrence) -> bool {
    found.subquery.kind == SubqueryKind::Scalar
        && (found.is_correlated() || found.site.options.unnest.uncorrelated_scalars != UncorrelatedScalars::Stay)
}

/// The simplest join that gives each outer row the subquery's value.
fn join_for(scalar: &Occurrence) -> Option<Join> {
    let rows = &scalar.subquery.plan;
    let may_cross_join = scalar.site.options.unnest.uncorrelated_scalars == UncorrelatedScalars::CrossJoin;
    if rows.has_one_row() && !scalar.is_correlated() && may_cross_join {
        return Some(scalar.join(JoinKind::Inner, Vec::new()));
    }
    if rows.is_unique_on(&ColumnSet::default()) {
        return Some(scalar.join(JoinKind::Left, Vec::new()));
    }
    let conditions = conditions_to_reach(scalar.enclosing, scalar.expr);
    if !conditions.iter().all(|condition| join_can_test(scalar, condition)) {
        return scalar.site.decline(|| {
            let why = format!(
                "CASE or COALESCE decides whether subquery {} runs at all, by a test that a join cannot repeat.",
                scalar.subquery.number
            );
            scalar.attributed(Obstacle::unsupported("guarded", why).verdict("Not unnested"))
        });
    }
    Some(scalar.join(JoinKind::Single, conditions.into_iter().map(Conjunct::made).collect()))
}

fn join_can_test(scalar: &Occurrence, condition: &Expr) -> bool {
    let is_of_other_input =
        |column: &Column| scalar.site.node.supplies(column) && !scalar.input().outputs().contains(column);
    !condition.is_volatile() && !condition.has_subquery() && !condition.columns().iter().any(is_of_other_input)
}

fn reason(scalar: &Occurrence, kind: JoinKind) -> String {
    let number = scalar.subquery.number;
    let outer = scalar.input().tables();
    match kind {
        JoinKind::Inner => format!(
            "Subquery {number} always returns exactly one row, so a cross join adds its value to each row of {outer}."
        ),
        JoinKind::Left => format!(
            "Subquery {number} returns at most one row, so a left join adds its value, or NULL, to each row of {outer}."
        ),
        _ => format!(
            "Subquery {number} must return at most one row, but nothing guarantees it. A single join adds its value, \
             or NULL, to each row of {outer}, and raises an error on a second match."
        ),
    }
}

fn no_join_for_collection(subquery: &Subquery) -> Obstacle {
    let why = format!(
        "Subquery {} returns a whole row or list, or columns that we cannot name, and we have no join for that.",
        subquery.number
    );
    Obstacle::unsupported("collection", why)
        .about(Topic::Subquery(subquery.number), Some(&subquery.span))
        .verdict("Not unnested")
}
