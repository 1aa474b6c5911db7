//! Calcite, and Dremio, which is built on it.

use super::profile::{DECORRELATION, DEFAULT, FILTER_AT_JOIN, PUSHDOWN, Profile, Rules, SIMPLIFICATION};
use crate::rules::each::*;
use crate::rules::options::*;

pub const CALCITE: Profile = Profile {
    name: "calcite",
    title: "Calcite",
    about: "Calcite 1.32. It has no one default list of rules. This one removes subqueries, decorrelates, pushes and \
        infers, and then turns joins into semi joins.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        &[
            &find_contradiction,
            &false_condition,
            &subquery_to_inner_join,
            &exists_to_left_join,
            &in_to_null_counts,
            &narrow_outer_join,
            &inner_join_to_semi_join,
            &drop_left_join,
            &infer_across_join,
            &infer_on_several_keys,
        ],
    ]),
    options: Options {
        narrow: NarrowOptions {
            by_folding: false,
            by_join_conditions: false,
            by_functions: false,
            by_ranges_and_lists: RangesAndLists::Written,
            ..NarrowOptions::ALL
        },
        infer: InferOptions {
            expression_keys: ExpressionKeys::OnlyReceive,
            from_outer_on: false,
            from_padded_side: false,
            ..InferOptions::ALL
        },
        unnest: UnnestOptions {
            lift_any_correlation: false,
            uncorrelated_scalars: UncorrelatedScalars::LeftJoin,
            ..UnnestOptions::ALL
        },
        semi_join_only_to_grouping: true,
        drop_join_to_empty: false,
        ..Options::DEFAULT
    },
    names: &[
        (&[&filter_below_project], "FilterProjectTransposeRule"),
        (&[&filter_below_aggregate, &filter_below_distinct], "FilterAggregateTransposeRule"),
        (&[&filter_below_set_operation], "FilterSetOpTransposeRule"),
        (&[&filter_into_scan], "FilterTableScanRule"),
        (FILTER_AT_JOIN, "CoreRules.FILTER_INTO_JOIN"),
        (&[&on_below_join], "CoreRules.JOIN_CONDITION_PUSH"),
        (&[&narrow_outer_join], "RelOptUtil.simplifyJoin"),
        (&[&infer_across_join, &infer_on_several_keys], "JoinPushTransitivePredicatesRule"),
        (
            &[&subquery_to_inner_join, &exists_to_left_join, &in_to_null_counts, &scalar_subquery_to_join],
            "SubQueryRemoveRule",
        ),
        (&[&lift_correlation, &decorrelate_aggregate, &decorrelate_by_outer_values], "RelDecorrelator"),
        (&[&inner_join_to_semi_join, &drop_left_join], "SemiJoinRule"),
    ],
    limits: &[
        (
            &[&narrow_outer_join],
            "Calcite narrows only by a filter, and not by a function, or by a list or a range that it has inferred.",
        ),
        (
            &[&infer_across_join],
            "Calcite copies only what is known of a plain column of an input, and nothing from the ON of an outer join.",
        ),
    ],
    ..DEFAULT
};

pub const DREMIO: Profile = Profile {
    name: "dremio",
    title: "Dremio",
    about: "Dremio OSS 25.2. It cannot execute a semi or anti join, so subqueries end as inner and left joins over \
        aggregates.",
    is_measured: false,
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        SIMPLIFICATION,
        &[
            &subquery_to_inner_join,
            &exists_to_left_join,
            &in_to_null_counts,
            &narrow_outer_join,
            &reorder_comma_joins,
            &infer_from_or,
            &dynamic_filter,
            &infer_across_join,
            &infer_on_several_keys,
        ],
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
    limits: &[],
    ..CALCITE
};
