//! Whether a join can be hashed. Which valid method an engine picks depends on statistics, which we do not have.

use super::Profile;
use crate::plan::{Conjunct, Plan, and_list};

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
