//! The warning on a step after which a condition can raise an error that the query as written would not.

use crate::dialect::Dialect;
use crate::optimize::{Exposure, Guard, Trace};
use crate::plan::Op;
use crate::rules::Warning;

pub fn warnings(trace: &Trace, dialect: Dialect) -> Vec<Warning> {
    trace.exposures().into_iter().filter_map(|exposure| warning(trace, exposure, dialect)).collect()
}

fn warning(trace: &Trace, exposure: Exposure, dialect: Dialect) -> Option<Warning> {
    let Exposure { step, condition, fallible, guard } = exposure;
    let (can_fail, cure) = match fallible.op() {
        Op::Arithmetic(_) => (dialect.division_can_fail(), "NULLIF(divisor, 0)"),
        _ => (dialect.conversion_can_fail(), "CASE"),
    };
    if !can_fail {
        return None;
    }
    let guard = match guard {
        Guard::Condition(conjunct) => conjunct.to_string(),
        Guard::Operator(node) => node.mention(),
    };
    let text = format!(
        "{fallible} can raise an error, and after step {} it may meet rows that {guard} would have removed. If it \
         would fail on those, guard it with {cure}.",
        step + 1,
    );
    Some(Warning { text, span: Some(trace.query.conditions[condition.0].span.clone()) })
}
