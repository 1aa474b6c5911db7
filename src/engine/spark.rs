//! Spark SQL.

use super::phases::*;
use super::profile::{DECORRELATION, DEFAULT, PUSHDOWN, Profile, Rules};
use crate::rules::Stage;
use crate::rules::each::*;
use crate::rules::options::*;

pub const SPARK: Profile = Profile {
    name: "spark",
    title: "Spark",
    about: "Spark 4.3. Predicate pushdown is on by default, in the optimizer and into files. The settings are \
        spark.sql.parquet.filterPushdown and spark.sql.orc.filterPushdown (true), \
        spark.sql.constraintPropagation.enabled (true, for inferred filters) and spark.sql.optimizer.excludedRules \
        (unset). A mark join is Spark's ExistenceJoin.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        &[
            &factor_or,
            &scalar_subquery_to_value,
            &set_operation_to_join,
            &drop_repeating_join,
            &infer_from_or_on_join_keys,
            &infer_constant,
            &constant_into_join_condition,
            &false_condition,
            &propagate_empty,
            &in_to_semi_join,
            &exists_to_semi_join,
            &not_exists_to_anti_join,
            &not_in_to_anti_join,
            &subquery_to_mark_join,
            &narrow_outer_join,
            &reorder_comma_joins,
            &drop_left_join,
            &filter_below_window,
            &infer_from_or,
            &infer_not_null,
            &infer_across_join,
        ],
    ]),
    options: Options {
        push: PushOptions {
            volatile_holds_whole_select_list: true,
            through_grouping_sets: false,
            correlated_conditions: false,
            ..PushOptions::ALL
        },
        narrow: NarrowOptions { by_join_conditions: false, by_open_conditions: false, ..NarrowOptions::ALL },
        infer: InferOptions {
            copies_across_outer_joins: false,
            across_null_safe_keys: false,
            expression_keys: ExpressionKeys::Never,
            from_padded_side: false,
            from_or_above_outer_joins: false,
            constants_into_subqueries: SubqueryConstants::IntoExists,
            ..InferOptions::ALL
        },
        unnest: UnnestOptions {
            direct_joins: DirectJoins::ExceptUncorrelatedExists,
            uncorrelated_scalars: UncorrelatedScalars::Stay,
            ..UnnestOptions::ALL
        },
        drop_joins_below_joins: false,
        ..Options::DEFAULT
    },
    // IN and EXISTS become joins only after inference, so only constants cross those joins.
    phases: &[
        SIMPLIFY,
        LOWER,
        Phase { stages: &[Stage::UnnestScalar], walk: Walk::Up },
        DECORRELATE,
        PUSH,
        INFER,
        Phase { stages: &[Stage::Unnest, Stage::UnnestScalar], walk: Walk::Up },
        DECORRELATE,
        CONSTANTS,
        PRUNE,
        down(&[Stage::Reshape]),
        PREPARE,
        INTO_SCANS,
        RUNTIME,
    ],
    names: &[
        (
            &[
                &filter_below_inner_join,
                &filter_below_left_join,
                &filter_below_right_join,
                &filter_below_semi_join,
                &filter_into_join,
                &cross_join_to_inner,
                &on_below_join,
            ],
            "PushPredicateThroughJoin",
        ),
        (
            &[
                &filter_below_project,
                &filter_below_aggregate,
                &filter_below_distinct,
                &filter_below_window,
                &filter_below_sort,
                &filter_below_set_operation,
                &filter_below_with,
            ],
            "PushPredicateThroughNonJoin",
        ),
        (&[&set_operation_to_join], "ReplaceIntersectWithSemiJoin, ReplaceExceptWithAntiJoin"),
        (&[&infer_constant, &constant_into_join_condition], "ConstantPropagation"),
        (&[&merge_filters], "PushDownPredicates"),
        (&[&filter_into_scan], "V2ScanRelationPushDown"),
        (&[&narrow_outer_join, &drop_left_join, &drop_repeating_join], "EliminateOuterJoin"),
        (&[&infer_from_or], "PushExtraPredicateThroughJoin"),
        (&[&infer_across_join, &infer_from_or_on_join_keys, &infer_not_null], "InferFiltersFromConstraints"),
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &not_in_to_anti_join],
            "RewritePredicateSubquery",
        ),
        (&[&subquery_to_mark_join], "RewritePredicateSubquery, ExistenceJoin"),
        (&[&scalar_subquery_to_join], "RewriteCorrelatedScalarSubquery"),
        (&[&lift_correlation], "PullupCorrelatedPredicates"),
        (&[&decorrelate_aggregate, &decorrelate_by_outer_values], "DecorrelateInnerQuery"),
    ],
    remarks: &[(
        &[&subquery_to_mark_join],
        "Spark's own mark is never NULL, so in a select list its IN gives false where SQL says unknown. This one \
         follows SQL.",
    )],
    limits: &[
        (
            &[&infer_across_join],
            "Spark infers in one pass, across equalities of plain columns, before IN and EXISTS are joins.",
        ),
        (&[&infer_from_or], "Spark takes a filter from an OR only in a join's own condition."),
        (&[&narrow_outer_join], "Spark narrows only by a filter that reads nothing but the padded side."),
        (&[&filter_below_project], "Spark pushes nothing through a select list that has a volatile item."),
        (&[&filter_below_aggregate], "Spark pushes nothing through grouping sets."),
        (&[&exists_to_semi_join, &not_exists_to_anti_join], "Spark runs an uncorrelated EXISTS once, as a value."),
    ],
    hashes_null_aware_key: true,
    ..DEFAULT
};
