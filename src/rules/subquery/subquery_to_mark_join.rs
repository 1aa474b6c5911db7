use super::occurrence::Occurrence;
use crate::catalog::Type;
use crate::rules::Above;
use crate::rules::prelude::*;

rule! {
    /// Turns an IN, ANY, ALL or EXISTS whose answer is needed as a value into a mark join. That returns every left row
    /// once, with a new column, the mark: true, false or, for IN, unknown.
    ///
    /// # Sound when
    /// The subquery gives the same rows each time. It may stand under OR, CASE or IS NULL, or in a select list or ON.
    ///
    /// # Otherwise
    /// A semi join drops the rows with no match. Under OR they may still pass, and in a select list they must all be
    /// shown.
    "subquery-to-mark-join", Unnest
}

/// ```text
/// Filter c.vip OR c.id IN (SELECT o.customer          Filter c.vip OR in_mark1
/// │                        FROM orders o)       =>    └─ Mark join, in_mark1: c.id = o.customer
/// └─ customers c                                         ├─ customers c
///                                                        └─ orders o
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let test = Occurrence::find(site, |found| (found.is_exists() || found.is_quantified()) && found.joins_with_mark())?;

    let mark = test.numbered_column(mark_name(test.subquery.kind), Type::Boolean);
    let can_be_unknown = !test.nullable_operands().is_empty();
    // The written condition lives on above the join, so the comparisons do not stand for it.
    let comparisons = test.comparisons().into_iter().map(|comparison| Conjunct::made(comparison.expr)).collect();
    let join = if can_be_unknown {
        Join { null_aware: comparisons, ..test.join(JoinKind::Mark, Vec::new()) }
    } else {
        test.join(JoinKind::Mark, comparisons)
    };
    let joined = test.joined(Join { mark: Some(mark.clone()), ..join });
    let plan = test.with_value(joined.plan.clone(), &test.answer(Expr::from(&mark)));

    let why = reason(&test, &mark, can_be_unknown) + &joined.correlation_note();
    let mut firing = test.firing(plan, Recast::Join(JoinKind::Mark), why);
    firing.alternatives.extend(why_not_semi_join(&test));
    Some(firing)
}

/// The mark of EXISTS is never unknown, and the others may be, so a reader must be able to tell them apart.
fn mark_name(kind: SubqueryKind) -> &'static str {
    match kind {
        SubqueryKind::Exists => "exists_mark",
        SubqueryKind::IN => "in_mark",
        _ => "any_mark",
    }
}

fn reason(test: &Occurrence, mark: &Column, can_be_unknown: bool) -> String {
    let opening = match position(test) {
        Some(position) => format!(
            "{} stands {position}, so a row with no match is still needed, and a semi join would drop it.",
            test.expr
        ),
        None => format!("{} is answered first and filtered on afterwards.", test.expr),
    };
    let values = if can_be_unknown {
        "true if a row matches, else unknown if a comparison met a NULL, else false"
    } else {
        "true if a row matches, else false"
    };
    format!("{opening} A mark join keeps every row of {} and adds {mark}: {values}.", test.input().tables())
}

fn why_not_semi_join(test: &Occurrence) -> Option<Obstacle> {
    let position = position(test)?;
    let always_matches = test.is_exists() && test.subquery.plan.has_one_row();
    if always_matches || drops_rows_with_no_match(test) {
        return None;
    }
    let semi_join = test.joined(test.join(JoinKind::Semi, test.comparisons()));
    let wrong = test.with_value(semi_join.plan, &test.answer(Expr::boolean(true)));
    let why = format!(
        "The subquery stands {position}. A semi join would drop the rows of {} that have no match.",
        test.input().tables()
    );
    let obstacle = match test.site.node.operator() {
        Operator::Aggregate(_) => Obstacle::unknown(
            "semi-join",
            format!("{why} That is safe only if they add nothing to any aggregate there, and we cannot tell."),
        ),
        _ => Obstacle::unsound("semi-join", why),
    };
    Some(test.attributed(obstacle.verdict("Not a semi join").wrong(wrong).only_on_request()))
}

/// Whether the condition around the subquery fails without a match, and such rows are then of no use.
fn drops_rows_with_no_match(test: &Occurrence) -> bool {
    let node = test.site.node;
    let only_passing_rows_count = match node.operator() {
        Operator::Filter(_) => true,
        Operator::Join(join) => !join.kind.preserves(test.side()),
        _ => false,
    };
    let fails_if = |has_match: Expr| {
        let answer = test.answer(has_match);
        let condition = test.enclosing.replace(&mut |part| if part == test.expr { Some(answer.clone()) } else { None });
        condition.rejects_nulls(&ColumnSet::default())
    };
    only_passing_rows_count && fails_if(Expr::boolean(false)) && (test.is_exists() || fails_if(Expr::null()))
}

/// Whether a select list names the answer, and the filter just above keeps only the rows for which it is true.
fn is_filtered_on_above(test: &Occurrence) -> bool {
    let (Operator::Project(project), Above::Operator { node: parent, .. }) =
        (test.site.node.operator(), test.site.above)
    else {
        return false;
    };
    let Some(item) = project.items.iter().find(|item| item.expr == *test.expr) else { return false };
    let rejects = |conjunct: &Conjunct, answer: Expr| {
        let substitution: Substitution = [(item.column.clone(), answer)].into_iter().collect();
        substitution.expr(&conjunct.expr).rejects_nulls(&ColumnSet::default())
    };
    let conjuncts = parent.as_filter().unwrap_or_default();
    conjuncts.iter().any(|conjunct| rejects(conjunct, Expr::boolean(false)) && rejects(conjunct, Expr::null()))
}

/// Where the subquery stands, unless it is a whole conjunct of a filter.
fn position(test: &Occurrence) -> Option<String> {
    if test.kept_rows().is_some() || is_filtered_on_above(test) {
        return None;
    }
    let node = test.site.node;
    Some(match node.operator() {
        Operator::Filter(_) if *test.enclosing.op() == Op::Or => "under OR".into(),
        Operator::Filter(_) => "inside a larger condition".into(),
        Operator::Join(_) => format!("in the ON of {}", node.mention()),
        _ => format!("in {}", node.mention()),
    })
}
