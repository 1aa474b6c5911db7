//! Says where a trace rests on a function that we do not know being an ordinary scalar.

use std::collections::{BTreeMap, BTreeSet};

use crate::optimize::Trace;
use crate::plan::{Clause, ConditionId, Expr, Op, Operator, Plan, and_list};

/// Where a plan calls one function. Had it been an aggregate, a generator or volatile, no step could change this.
#[derive(Default)]
struct Calls {
    in_select_lists: usize,
    in_select_lists_of_subqueries: usize,
    elsewhere: usize,
    /// The written conditions that are tested before one of those select lists is computed.
    tested_first: BTreeSet<ConditionId>,
}

pub fn assumption(trace: &Trace) -> Option<String> {
    let mut before = BTreeMap::new();
    tally(&trace.query.plan, false, &mut before);
    if before.is_empty() {
        return None;
    }
    let mut after = BTreeMap::new();
    tally(&trace.after, false, &mut after);
    let counts = |calls: &Calls| (calls.in_select_lists, calls.in_select_lists_of_subqueries, calls.elsewhere);
    let mut names = moved_out_of_having(trace);
    for (name, old) in &before {
        let is_untouched = |new: &Calls| counts(new) == counts(old) && new.tested_first.is_subset(&old.tested_first);
        if !after.get(name).is_some_and(is_untouched) {
            names.insert(name);
        }
    }
    let list = and_list(names.iter().map(|name| format!("{name}()")));
    let what = "one value for each row, the same each time, unlike an aggregate, a generator or a volatile function";
    match names.len() {
        0 => None,
        1 => Some(format!("{list}, which we do not know, gives {what} (CREATE FUNCTION would say)")),
        _ => Some(format!("{list}, which we do not know, each give {what} (CREATE FUNCTION would say)")),
    }
}

fn unlisted_names(expr: &Expr) -> Vec<&str> {
    let mut names = Vec::new();
    expr.visit(&mut |part| {
        if let Op::Call(call) = part.op()
            && !call.function.is_known()
        {
            names.push(call.name.as_str());
        }
    });
    names
}

fn tally<'a>(node: &'a Plan, is_in_subquery: bool, found: &mut BTreeMap<&'a str, Calls>) {
    let mut names = Vec::new();
    // The call of a table function, or one with OVER, shows what it is by its place.
    if !matches!(node.operator(), Operator::Opaque(_) | Operator::Unnest(_) | Operator::Window(_)) {
        node.operator().for_each_expr(|expr| names.extend(unlisted_names(expr)));
    }
    let is_select_list = matches!(node.operator(), Operator::Project(_));
    let mut tested_first = BTreeSet::new();
    if is_select_list && !names.is_empty() {
        let conjuncts = node.input().nodes().flat_map(Plan::conjuncts);
        tested_first.extend(conjuncts.flat_map(|conjunct| conjunct.sources.iter().copied()));
    }
    for name in names {
        let calls = found.entry(name).or_default();
        calls.tested_first.extend(&tested_first);
        match (is_select_list, is_in_subquery) {
            (true, true) => calls.in_select_lists_of_subqueries += 1,
            (true, false) => calls.in_select_lists += 1,
            (false, _) => calls.elsewhere += 1,
        }
    }
    for input in node.inputs() {
        tally(input, is_in_subquery, found);
    }
    for subquery in node.subqueries() {
        tally(&subquery.plan, true, found);
    }
}

/// In HAVING, a call that reads only grouping keys could as well be an aggregate of them.
fn moved_out_of_having(trace: &Trace) -> BTreeSet<&str> {
    let moved = trace.steps.iter().flat_map(|step| &step.firing.subjects).flat_map(|subject| &subject.sources);
    let written = moved.map(|id| &trace.query.conditions[id.0]).filter(|written| written.clause == Clause::Having);
    written.flat_map(|written| unlisted_names(&written.expr)).collect()
}
