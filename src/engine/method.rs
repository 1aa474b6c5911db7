//! How a join or a subquery can run. Which valid method an engine picks depends on statistics, which we do not have.

use super::profile::Profile;
use crate::plan::{Conjunct, Plan, SubqueryKind, and_list};

/// How this join can be run, and why.
pub fn join_method(node: &Plan, profile: &Profile) -> Option<String> {
    let join = node.as_join()?;
    let is_key = |conjunct: &&Conjunct| node.key_pair(&conjunct.expr).is_some();
    let (keys, others): (Vec<&Conjunct>, Vec<&Conjunct>) = join.on.iter().partition(is_key);
    Some(match join.null_aware.as_slice() {
        _ if node.is_dependent() => "nested loop: its right side runs once for each left row".into(),
        tests if !keys.is_empty() && others.is_empty() && tests.is_empty() => format!("can hash on {}", and_list(keys)),
        tests if !keys.is_empty() => {
            format!("can hash on {}, then test {}", and_list(keys), and_list(others.into_iter().chain(tests)))
        }
        [test] if others.is_empty() && is_key(&test) && profile.hashes_null_aware_key => {
            format!("can hash on {test}, keeping track of NULLs")
        }
        [] if others.is_empty() => "nested loop: it has no condition, so every pair is made".into(),
        [] => "nested loop: no condition equates a value of the left with one of the right".into(),
        _ => "nested loop: a NULL counts as matching any value, so it has no one hash bucket".into(),
    })
}

/// For each subquery that this operator still holds: what the engine calls it.
pub fn subquery_methods(node: &Plan, profile: &Profile) -> Vec<String> {
    let Some(names) = profile.subquery_names else { return Vec::new() };
    let mut methods = Vec::new();
    for subquery in node.subqueries() {
        let tests_outer_value = matches!(subquery.kind, SubqueryKind::Quantified(..));
        let runs_once = subquery.plan.outer_columns().is_empty() && !tests_outer_value;
        methods.push(format!("subquery {} is {}", subquery.number, if runs_once { names.once } else { names.per_row }));
    }
    methods
}
