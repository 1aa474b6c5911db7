use std::rc::Rc;

use super::occurrence::Occurrence;
use crate::rules::prelude::*;

rule! {
    /// Copies the comparison of an IN that stays a subquery into that subquery. Run for each outer row, it then reads
    /// only the rows that could decide the answer.
    ///
    /// # Sound when
    /// Only rows for which the comparison is false are left out. Those for which it is unknown stay.
    ///
    /// # Otherwise
    /// With a plain `=`, a NULL in the subquery would be left out, and NOT IN would be true where it is unknown.
    "in-comparison-into-subquery", Lower, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let test = Occurrence::all(site).into_iter().find(is_wanted)?;
    let subquery = test.subquery;

    let restricted =
        Subquery { plan: filtered(&subquery.plan, &subquery.columns, test.expr.args()), ..Subquery::clone(subquery) };
    let restricted = Expr::new(Op::Subquery(Rc::new(restricted)), test.expr.args().to_vec());
    let plan = test.with_value(test.input().clone(), &restricted);

    let number = subquery.number;
    let why = format!(
        "Only rows of subquery {number} for which {} is true or unknown can change the answer, so it need not return \
         the others. It now runs once for each outer row.",
        test.match_condition()
    );
    Some(Firing::new(plan, Vec::new(), format!("subquery {number} tests the outer value"), why))
}

fn is_wanted(found: &Occurrence) -> bool {
    let is_plain = |value: &Expr| value.as_column().is_some_and(|column| !column.is_rest());
    let args = found.expr.args();
    found.subquery.kind == SubqueryKind::IN
        && !found.expr.is_volatile()
        && args.iter().all(is_plain)
        && args.len() == found.subquery.columns.len()
        && !found.subquery.columns.iter().any(Column::is_rest)
        && !found.subquery.plan.nodes().flat_map(Plan::conjuncts).any(|conjunct| is_our_test(conjunct, args))
}

fn is_our_test(conjunct: &Conjunct, outer: &[Expr]) -> bool {
    let reads_outer = outer.iter().all(|value| value.columns().is_subset(conjunct.columns()));
    conjunct.sources.is_empty() && *conjunct.expr.op() == (Op::Is { test: Test::False, negated: true }) && reads_outer
}

/// Each branch of a UNION gets the test for itself, if that converts no column.
fn filtered(rows: &Plan, columns: &[Column], outer: &[Expr]) -> Plan {
    if let Operator::SetOperation(set) = rows.operator()
        && set.kind == SetKind::Union
        && set.columns == columns
        && set.branches.iter().all(|branch| branch.iter().zip(columns).all(|(own, merged)| own.ty == merged.ty))
        && columns.iter().all(|column| column.ty.equal_values_are_identical().is_enough())
    {
        let branches = rows.inputs().iter().zip(set.branches.iter());
        return rows.with_inputs(branches.map(|(input, branch)| filtered(input, branch, outer)).collect());
    }
    let matches = Expr::and(Comparison::Equal.between_rows(outer, columns));
    rows.filtered(vec![Conjunct::made(matches.test_not(Test::False))])
}
