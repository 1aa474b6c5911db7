//! Rules that add conditions which the query implies but does not state.

mod implied;
mod join_conditions;

family![infer_across_join, infer_from_or, infer_not_null, constant_join_key, dynamic_filter];
