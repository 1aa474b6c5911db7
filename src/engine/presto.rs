//! PrestoDB and Trino, which share most of their planner.

use super::profile::{DECORRELATION, DEFAULT, PUSHDOWN, Profile, Rules, SIMPLIFICATION};
use crate::plan::Depth;
use crate::rules::Rule;
use crate::rules::each::*;
use crate::rules::options::*;

const REFUSED: &str = "The engine's own decorrelation covers only simple shapes, and fails the query where none fits. \
    This step gives a sound plan in its place.";

const PREDICATE_PUSHDOWN: &[&Rule] = &[
    &filter_into_join,
    &filter_below_semi_join,
    &filter_below_project,
    &filter_below_aggregate,
    &filter_below_distinct,
    &filter_below_window,
    &filter_below_sort,
    &filter_below_set_operation,
    &filter_below_with,
    &on_below_join,
    &nested_loop_under_filter,
    &project_join_keys,
];

pub const PRESTO: Profile = Profile {
    name: "presto",
    title: "Presto",
    about: "PrestoDB 0.284. Only an uncorrelated IN becomes a SemiJoin, which is a mark join with a Filter and a \
         Project above it. Dynamic filtering is off unless enable_dynamic_filtering is set: add --enable \
         dynamic-filter.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        SIMPLIFICATION,
        &[
            &exists_to_count,
            &subquery_to_match_counts,
            &exists_to_left_join,
            &subquery_to_mark_join,
            &narrow_outer_join,
            &reorder_comma_joins,
            &left_join_to_mark_join,
            &nested_loop_under_filter,
            &project_join_keys,
            &filter_below_window,
            &constant_join_key,
            &infer_from_or,
            &infer_from_or_on_join_keys,
            &infer_from_or_on_groups,
            &infer_across_join,
            &infer_on_several_keys,
            &constant_into_join_condition,
        ],
    ]),
    options: Options {
        narrow: NarrowOptions { by_join_conditions: false, ..NarrowOptions::ALL },
        infer: InferOptions {
            expression_keys: ExpressionKeys::OnlyReceive,
            from_depth: Depth::Block,
            from_or_of_any_size: false,
            from_or_across_outer_keys: false,
            ..InferOptions::ALL
        },
        unnest: UnnestOptions { direct_joins: DirectJoins::OnlyUncorrelatedIn, ..UnnestOptions::ALL },
        joins_without_equality: false,
        ..Options::DEFAULT
    },
    names: &[
        (&[&narrow_outer_join], "PredicatePushDown.tryNormalizeToOuterToInnerJoin"),
        (&[&filter_below_inner_join, &cross_join_to_inner], "PredicatePushDown.processInnerJoin"),
        (&[&filter_below_left_join, &filter_below_right_join], "PredicatePushDown.processLimitedOuterJoin"),
        (&[&filter_into_scan], "PickTableLayout"),
        (PREDICATE_PUSHDOWN, "PredicatePushDown"),
        (&[&infer_across_join, &infer_on_several_keys], "EqualityInference, EffectivePredicateExtractor"),
        (&[&constant_join_key, &constant_into_join_condition], "EqualityInference"),
        (
            &[&factor_or, &infer_from_or, &infer_from_or_on_join_keys, &infer_from_or_on_groups],
            "ExtractCommonPredicatesExpressionRewriter",
        ),
        (&[&subquery_to_mark_join], "TransformUncorrelatedInPredicateSubqueryToSemiJoin"),
        (&[&left_join_to_mark_join], "LeftJoinNullFilterToSemiJoin"),
        (&[&subquery_to_match_counts], "TransformCorrelatedInPredicateToJoin"),
        (&[&exists_to_count, &exists_to_left_join], "TransformExistsApplyToLateralNode"),
        (&[&scalar_subquery_to_join], "TransformCorrelatedScalarSubquery"),
        (&[&decorrelate_aggregate], "TransformCorrelatedScalarAggregationToJoin"),
        (&[&lift_correlation], "PlanNodeDecorrelator"),
    ],
    remarks: &[(&[&decorrelate_by_outer_values], REFUSED)],
    limits: &[
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &not_in_to_anti_join],
            "Presto and Trino have no semi or anti join, but only a mark join for an uncorrelated IN.",
        ),
        (
            &[&infer_from_or],
            "Presto and Trino take a filter from an OR only if multiplying it out no more than doubles it.",
        ),
        (&[&filter_below_full_join], "Presto and Trino push nothing through a join that is still full."),
        (
            &[&infer_across_join],
            "Presto and Trino copy nothing from a key that is an expression, nor the OR of the branches of a UNION.",
        ),
    ],
    hashes_null_aware_key: true,
    ..DEFAULT
};

pub const TRINO: Profile = Profile {
    name: "trino",
    title: "Trino",
    about: "Trino 434. Only an uncorrelated IN becomes a SemiJoin, which is a mark join with a Filter and a Project \
        above it; one that only filters then becomes an inner join. Dynamic filtering is on by default.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        SIMPLIFICATION,
        &[
            &exists_to_count,
            &subquery_to_match_counts,
            &exists_to_left_join,
            &subquery_to_mark_join,
            &mark_join_to_inner_join,
            &narrow_outer_join,
            &reorder_comma_joins,
            &nested_loop_under_filter,
            &project_join_keys,
            &filter_below_window,
            &constant_join_key,
            &infer_from_or,
            &infer_from_or_on_join_keys,
            &infer_from_or_on_groups,
            &dynamic_filter,
            &infer_across_join,
            &infer_on_several_keys,
            &constant_into_join_condition,
        ],
    ]),
    options: Options {
        narrow: NarrowOptions::ALL,
        infer: InferOptions { constants_into_inequalities: false, ..PRESTO.options.infer },
        unnest: UnnestOptions {
            count_matches_by_inner_join: true,
            join_empty_group_row: true,
            ..PRESTO.options.unnest
        },
        drop_join_to_empty: false,
        ..PRESTO.options
    },
    names: &[
        (&[&narrow_outer_join], "PredicatePushDown.tryNormalizeToOuterToInnerJoin"),
        (&[&filter_below_inner_join, &cross_join_to_inner], "PredicatePushDown.processInnerJoin"),
        (&[&filter_below_left_join, &filter_below_right_join], "PredicatePushDown.processLimitedOuterJoin"),
        (&[&filter_into_scan], "PushPredicateIntoTableScan"),
        (PREDICATE_PUSHDOWN, "PredicatePushDown"),
        (&[&infer_across_join, &infer_on_several_keys], "EqualityInference, EffectivePredicateExtractor"),
        (&[&constant_join_key, &constant_into_join_condition], "EqualityInference"),
        (
            &[&factor_or, &infer_from_or, &infer_from_or_on_join_keys, &infer_from_or_on_groups],
            "ExtractCommonPredicatesExpressionRewriter",
        ),
        (&[&dynamic_filter], "PredicatePushDown.createDynamicFilters"),
        (&[&subquery_to_mark_join], "TransformUncorrelatedInPredicateSubqueryToSemiJoin"),
        (&[&mark_join_to_inner_join], "TransformFilteringSemiJoinToInnerJoin"),
        (&[&subquery_to_match_counts], "TransformCorrelatedInPredicateToJoin"),
        (&[&exists_to_count, &exists_to_left_join], "TransformExistsApplyToCorrelatedJoin"),
        (&[&scalar_subquery_to_join], "TransformCorrelatedScalarSubquery"),
        (&[&decorrelate_aggregate], "TransformCorrelatedGlobalAggregation*"),
        (&[&lift_correlation], "PlanNodeDecorrelator"),
    ],
    ..PRESTO
};
