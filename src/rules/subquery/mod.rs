//! Rules that turn subqueries into joins, and dependent joins into ordinary ones.

mod errors;
mod grand_total;
mod lift;
mod made_names;
mod null_hazard;
mod occurrence;
mod outer_values;
mod per_key;
mod restoration;
mod shared_runs;

family![
    count_to_exists,
    scalar_subquery_to_value,
    subquery_out_of_on,
    in_to_semi_join,
    exists_to_semi_join,
    not_exists_to_anti_join,
    not_in_to_anti_join,
    exists_to_count,
    subquery_to_match_counts,
    not_in_to_left_join,
    subquery_to_inner_join,
    exists_to_left_join,
    in_to_null_counts,
    subquery_to_mark_join,
    mark_join_to_inner_join,
    scalar_subquery_to_join,
    lift_correlation,
    decorrelate_aggregate,
    decorrelate_by_outer_values,
    in_comparison_into_subquery,
    semi_join_with_outer_keys,
];
