//! `--format sql`: the whole query at each step, as a script.

use super::view::{Detail, View};
use crate::draw::harmless;
use crate::plan::Plan;
use crate::report::Report;
use crate::sql::{self, OutputDialect};

pub fn steps(report: &Report, view: &View) -> Result<String, String> {
    let trace = &report.trace;
    let span = report.span();
    let statement = |comment: String, plan: &Plan| {
        let sql = sql::for_user(
            trace,
            plan,
            report.source.trusted_dialect(),
            view.dialect.unwrap_or(OutputDialect::Postgres),
        )
        .map_err(|problem| format!("this query cannot be written as SQL: {}", problem.0))?;
        if sql.contains(|c: char| c.is_control() && c != '\n') {
            return Err("this query cannot be written as SQL: a name in it holds a control character".into());
        }
        Ok(format!("-- {}\n{sql};\n", harmless(&comment)))
    };
    let place = format!("{}:{}", span.file.name, span.line());
    if view.detail == Detail::Summary {
        return statement(format!("{place}, after every step"), &trace.after);
    }
    let steps = trace.steps.iter().zip(trace.plans()).zip(1..).map(|((step, plan), number)| {
        statement(format!("Step {number}, {}: {}", step.rule.name, step.firing.action), &plan)
    });
    Ok(std::iter::once(statement(format!("{place}, before any step"), &trace.query.plan))
        .chain(steps)
        .collect::<Result<Vec<_>, String>>()?
        .join("\n"))
}
