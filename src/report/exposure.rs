//! The warning on a step after which a condition can raise an error that the query as written would not.

use crate::dialect::Dialect;
use crate::optimize::{Exposure, Guard, Trace};
use crate::plan::{Expr, Op};
use crate::rules::Warning;

pub fn warnings(trace: &Trace, dialect: Dialect) -> Vec<Warning> {
    let of_subqueries = trace.steps.iter().filter_map(|step| step.firing.new_error.as_ref());
    let of_subqueries = of_subqueries.filter(|error| can_fail(&error.fallible, dialect));
    let of_conditions = trace.exposures().into_iter().filter_map(|exposure| warning(trace, exposure, dialect));
    of_subqueries.map(|error| error.warning.clone()).chain(of_conditions).collect()
}

fn can_fail(fallible: &Expr, dialect: Dialect) -> bool {
    match fallible.op() {
        Op::Arithmetic(_) => dialect.division_can_fail(),
        _ => dialect.conversion_can_fail(),
    }
}

fn warning(trace: &Trace, exposure: Exposure, dialect: Dialect) -> Option<Warning> {
    let Exposure { step, condition, fallible, guard } = exposure;
    if !can_fail(&fallible, dialect) {
        return None;
    }
    let cure = if matches!(fallible.op(), Op::Arithmetic(_)) { "NULLIF(divisor, 0)" } else { "CASE" };
    let guard = match guard {
        Guard::Condition(conjunct) => conjunct.to_string(),
        Guard::Operator(node) => node.mention(),
    };
    let text = format!(
        "{fallible} can raise an error, and after step {} it may meet rows that {guard} would have removed. If it \
         would fail on those, guard it with {cure}.",
        step + 1,
    );
    Some(Warning::may_fail(text, Some(trace.query.conditions[condition.0].span.clone())))
}
