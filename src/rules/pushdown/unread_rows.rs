//! Conditions that may remove only rows which a window function would not have used, so that we claim no harm.

use super::order_prefix::{Prefix, keeps_prefix};
use crate::dialect::Role;
use crate::rules::prelude::*;

/// `input` has the rows that the window sees. True is no proof that the condition can run first.
pub fn may_remove_only_unread_rows(condition: &Expr, call: &WindowCall, input: &Plan) -> bool {
    let partition = call.partition.iter().fold(ColumnSet::default(), |all, key| all.union(key.columns()));
    let reads_only = |expr: &Expr| condition.columns().is_subset(&partition.union(expr.columns()));
    let function = &call.function;
    let is_filtered = matches!(function.op(), Op::Call(call) if call.filtered);
    if is_filtered && function.args().last().is_some_and(reads_only) {
        return true;
    }
    if function.function().is_some_and(|own| own.is_aggregate())
        && let Some(value) = function.args().first()
    {
        let keeps_the_extreme = |descending| {
            let key =
                SortKey { expr: value.clone(), descending, nulls_first: Some(false), nulls_first_by_default: None };
            keeps_prefix(condition, &key, input) != Prefix::No
        };
        let skips_the_same = match function.role() {
            Some(Role::Max) => keeps_the_extreme(true),
            Some(Role::Min) => keeps_the_extreme(false),
            _ => false,
        };
        if skips_the_same || *condition == value.clone().test_not(Test::Null) {
            return true;
        }
    }

    let may_look_ahead = call.looks_ahead() != Some(false);
    let sees_only_its_row = !may_look_ahead && !call.may_look_back() && call.depends_on_ties();
    let Some(key) = call.order.first().filter(|key| reads_only(&key.expr)) else { return sees_only_its_row };
    let sets_a_bound_for_each_partition = condition.columns().overlaps(&partition);
    let reversed = SortKey { descending: !key.descending, nulls_first: Some(false), ..key.clone() };
    match (call.may_look_back(), may_look_ahead) {
        (true, true) => false,
        (false, false) => true,
        (true, false) => sets_a_bound_for_each_partition,
        (false, true) => sets_a_bound_for_each_partition || keeps_prefix(condition, &reversed, input) != Prefix::No,
    }
}
