use std::rc::Rc;

use super::host::Host;
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Answers IN or NOT IN in any position without a mark join. One join counts the subquery's rows and its non-NULL
    /// values, a left join looks for a match, and CASE works out true, false or unknown. Several columns, ANY and ALL
    /// become two EXISTS: one for a match, and one for an unknown comparison.
    ///
    /// # Sound when
    /// The subquery gives the same rows both times that it runs, and a missing count is read as 0.
    ///
    /// # Otherwise
    /// With the left join alone, NOT IN would return rows although the subquery holds a NULL.
    "in-to-null-counts", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let host = Host::find(site, |host| host.is_quantified() && host.subquery.plan.is_repeatable())?;
    if host.expr.args().len() > 1 || !host.matches_one_value() {
        return Some(as_two_exists(&host));
    }
    let (ours, theirs, number) = (&host.expr.args()[0], &host.subquery.columns[0], host.subquery.number);
    let (copy, renaming) = host.subquery.plan.duplicate();
    let count = |name: &str, args| {
        Item::new(Column::named(&format!("{name}{number}"), Type::BIGINT), Expr::call("count", args))
    };
    let (rows, values) = (count("rows", Vec::new()), count("values", vec![Expr::from(&renaming.column(theirs))]));
    let counts = copy.under(Operator::Aggregate(Aggregate::new(Vec::new(), vec![rows.clone(), values.clone()])));
    let counted = host.joined_to(host.input(), host.join(JoinKind::Inner, Vec::new()), &counts).plan;
    let on = vec![Conjunct::made(ours.clone().equals(theirs.into()))];
    let flat =
        host.joined_to(&counted, host.join(JoinKind::Left, on), &host.subquery.plan.distinct(vec![Item::pass(theirs)]));
    let [rows, values] = [rows, values].map(|count| Expr::from(&count.column));
    let branches = [
        [rows.clone().equals(Expr::integer(0)), Expr::boolean(false)],
        [Expr::from(theirs).test_not(Test::Null), Expr::boolean(true)],
        [Expr::or([ours.clone().test(Test::Null), values.compare(Comparison::Less, rows)]), Expr::null()],
    ];
    let answer = Expr::new(Op::Case, branches.into_iter().flatten().chain([Expr::boolean(false)]).collect());
    let why = format!(
        "{} has three possible answers. One join counts the subquery's rows and non-NULL values, and a left join \
         looks for a match. No rows gives false, a match gives true, a NULL on either side gives unknown, and \
         anything else false.{}",
        host.expr,
        flat.account(),
    );
    Some(host.firing(host.replaced(flat.plan, &answer), Recast::CountsAndLeftJoin, why))
}

fn as_two_exists(host: &Host) -> Firing {
    let test = Expr::and(host.comparisons().into_iter().map(|test| test.expr));
    let exists = |condition: Expr| {
        let rows = Subquery {
            kind: SubqueryKind::Exists,
            plan: host.subquery.plan.filtered(vec![Conjunct::made(condition)]),
            columns: Vec::new(),
            ..Subquery::clone(host.subquery)
        };
        Expr::new(Op::Subquery(Rc::new(rows)), Vec::new())
    };
    let answer = Expr::new(
        Op::Case,
        vec![
            exists(test.clone()),
            Expr::boolean(true),
            exists(test.clone().test(Test::Null)).duplicate(),
            Expr::null(),
            Expr::boolean(false),
        ],
    );
    let why = format!(
        "{} depends on whether some row makes {test} true, and failing that on whether some row makes it unknown. \
         Each is an EXISTS.",
        host.expr
    );
    host.firing(
        host.replaced(host.input().clone(), &if host.is_all() { answer.negation() } else { answer }),
        Recast::TwoExists,
        why,
    )
}
