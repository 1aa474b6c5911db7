use super::occurrence::{KeptRows, Occurrence};
use crate::rules::prelude::*;

rule! {
    /// Turns `x IN (subquery)`, or `x > ANY (subquery)`, into a semi join: one that returns each left row that has a
    /// match, once.
    ///
    /// # Sound when
    /// The test is a whole conjunct of WHERE or HAVING. False and unknown then both remove the row, so NULLs need no
    /// special care.
    ///
    /// # Otherwise
    /// An inner join is not the same. It returns a customer once for each matching order.
    "in-to-semi-join", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let test = Occurrence::find(site, |found| {
        found.is_quantified() && found.keeps(KeptRows::Matched) && found.joins_directly()
    })?;

    let joined = test.joined(test.join(JoinKind::Semi, test.comparisons()));
    let plan = test.without_conjunct(joined.plan.clone());

    let why = format!(
        "{} keeps a row of {} if some row of {} matches, however many do.{}",
        test.enclosing,
        joined.plan.side(Side::Left).tables(),
        joined.plan.side(Side::Right).tables(),
        joined.correlation_note(),
    );
    let mut firing = test.firing(plan, Recast::Join(JoinKind::Semi), why);
    firing.alternatives.extend(why_not_inner_join(&test, &joined.plan));
    Some(firing.by_principle("A semi join returns each matching left row once."))
}

fn why_not_inner_join(test: &Occurrence, semi_join: &Plan) -> Option<Obstacle> {
    if semi_join.has_at_most_one_match_in(Side::Right) || test.site.repeats_hidden_by().is_some() {
        return None;
    }
    let inner_join = Join { kind: JoinKind::Inner, ..semi_join.as_join()?.clone() };
    let wrong = test.without_conjunct(semi_join.with_operator(Operator::Join(inner_join)));
    let subquery_rows = semi_join.side(Side::Right);
    let why = format!(
        "An inner join would repeat a row of {} once for each row of {} that it matches.",
        semi_join.side(Side::Left).tables(),
        subquery_rows.tables(),
    );
    let obstacle = match may_prevent_repeats(subquery_rows) {
        Some(operator) => {
            let doubt = format!("We cannot tell whether {} leaves at most one such row.", operator.mention());
            Obstacle::unknown("inner-join", format!("{why} {doubt}"))
                .help("SELECT DISTINCT on just the compared columns would settle it.")
        }
        None => Obstacle::unsound("inner-join", why),
    };
    Some(test.attributed(obstacle.verdict("Not an inner join").wrong(wrong)))
}

/// An operator that merges or picks rows, so that there may be fewer repeats than we can prove.
fn may_prevent_repeats(rows: &Plan) -> Option<&Plan> {
    match rows.operator() {
        Operator::Aggregate(_) | Operator::DistinctOn(_) | Operator::Window(_) | Operator::CteRef(_) => Some(rows),
        Operator::SetOperation(set) if !set.all => Some(rows),
        Operator::SetOperation(_) => None,
        Operator::Join(join) if !join.kind.outputs(Side::Right) => may_prevent_repeats(rows.input()),
        _ => rows.inputs().iter().find_map(may_prevent_repeats),
    }
}
