//! Calcite, and Dremio, which is built on it.

use super::{DEFAULT, Profile, Rules};
use crate::rules::Options;
use crate::rules::each::*;

pub const CALCITE: Profile = Profile {
    name: "calcite",
    title: "Calcite",
    about: "Calcite 1.32. It has no one default list of rules. This one removes subqueries, decorrelates, pushes and \
        infers, and then turns joins into semi joins.",
    rules: Rules::CommonAnd(&[
        &find_contradiction,
        &false_condition,
        &subquery_to_inner_join,
        &exists_to_left_join,
        &in_to_null_counts,
        &narrow_outer_join,
        &inner_join_to_semi_join,
    ]),
    options: Options {
        narrow_by_folding: false,
        narrow_by_join_keys: false,
        infer_from_outer_on: false,
        infer_from_padded_side: false,
        lift_any_correlation: false,
        semi_join_needs_grouping: true,
        drop_join_to_empty: false,
        ..Options::DEFAULT
    },
    names: &[
        (&[&filter_below_project], "FilterProjectTransposeRule"),
        (&[&filter_below_aggregate, &filter_below_distinct], "FilterAggregateTransposeRule"),
        (&[&filter_below_set_operation], "FilterSetOpTransposeRule"),
        (&[&filter_into_scan], "FilterTableScanRule"),
        (
            &[
                &filter_into_join,
                &filter_below_inner_join,
                &filter_below_left_join,
                &filter_below_right_join,
                &filter_below_semi_join,
                &cross_join_to_inner,
            ],
            "FilterJoinRule.FILTER_INTO_JOIN",
        ),
        (&[&on_below_join], "FilterJoinRule.JOIN_CONDITION_PUSH"),
        (&[&narrow_outer_join], "RelOptUtil.simplifyJoin"),
        (&[&infer_across_join], "JoinPushTransitivePredicatesRule"),
        (
            &[&subquery_to_inner_join, &exists_to_left_join, &in_to_null_counts, &scalar_subquery_to_join],
            "SubQueryRemoveRule",
        ),
        (&[&lift_correlation, &decorrelate_aggregate, &decorrelate_by_outer_values], "RelDecorrelator"),
        (&[&inner_join_to_semi_join], "SemiJoinRule"),
    ],
    ..DEFAULT
};

pub const DREMIO: Profile = Profile {
    name: "dremio",
    title: "Dremio",
    about: "Dremio OSS 25.2. It cannot execute a semi or anti join, so subqueries end as inner and left joins over \
        aggregates. This profile comes from reading Dremio's sources, and was not measured.",
    rules: Rules::CommonAnd(&[
        &factor_or,
        &find_contradiction,
        &false_condition,
        &propagate_empty,
        &subquery_to_inner_join,
        &exists_to_left_join,
        &in_to_null_counts,
        &narrow_outer_join,
        &reorder_comma_joins,
        &infer_from_or,
        &dynamic_filter,
    ]),
    names: &[
        (&[&filter_below_project], "FILTER_PROJECT_TRANSPOSE"),
        (&[&filter_below_aggregate, &filter_below_distinct], "FILTER_AGGREGATE_TRANSPOSE"),
        (&[&filter_below_set_operation], "FILTER_SET_OP_TRANSPOSE"),
        (
            &[
                &filter_into_join,
                &filter_below_inner_join,
                &filter_below_left_join,
                &filter_below_right_join,
                &filter_below_semi_join,
                &cross_join_to_inner,
                &on_below_join,
                &narrow_outer_join,
                &infer_from_or,
            ],
            "EnhancedFilterJoinRule",
        ),
        (&[&infer_across_join], "DremioJoinPushTransitivePredicatesRule"),
        (
            &[&subquery_to_inner_join, &exists_to_left_join, &in_to_null_counts, &scalar_subquery_to_join],
            "DremioArraySubQueryRemoveRule",
        ),
        (&[&lift_correlation, &decorrelate_aggregate, &decorrelate_by_outer_values], "DremioRelDecorrelator"),
        (&[&dynamic_filter], "RuntimeFilterDecorator"),
    ],
    ..CALCITE
};
