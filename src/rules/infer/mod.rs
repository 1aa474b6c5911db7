//! Rules that add conditions which the query implies but does not state.

mod below_operator;
mod column_source;
mod crossing;
mod implied;
mod join_conditions;
mod parts;
mod range;
mod shift;

family![
    split_comparison,
    infer_across_join,
    infer_on_several_keys,
    infer_through_inequality,
    infer_from_or,
    infer_from_or_on_join_keys,
    infer_from_parts,
    infer_on_join_key,
    infer_from_constant_column,
    infer_from_or_on_groups,
    infer_from_min_max,
    infer_into_shared_cte,
    infer_constant,
    constant_into_join_condition,
    key_filter_to_first_table,
    infer_not_null,
    constant_join_key,
    dynamic_filter,
];
