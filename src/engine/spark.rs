//! Spark SQL.

use super::{
    DECORRELATE, INFER, INTO_SCANS, PREPARE, PRUNE, PUSH, Phase, Profile, RUNTIME, Rules, SIMPLIFY, Walk, down,
};
use crate::rules::each::*;
use crate::rules::{DirectJoins, Options, Stage};

pub const SPARK: Profile = Profile {
    name: "spark",
    title: "Spark",
    about: "Spark 4.3. Predicate pushdown is on by default, in the optimizer and into files. The settings are \
        spark.sql.parquet.filterPushdown and spark.sql.orc.filterPushdown (true), \
        spark.sql.constraintPropagation.enabled (true, for inferred filters) and spark.sql.optimizer.excludedRules \
        (unset). A mark join is Spark's ExistenceJoin.",
    rules: Rules::CommonAnd(&[
        &factor_or,
        &find_contradiction,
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
    ]),
    options: Options {
        narrow_by_join_keys: false,
        narrow_by_two_sided_conditions: false,
        infer_across_expressions: false,
        infer_from_padded_side: false,
        join_uncorrelated_scalars: false,
        direct_joins: DirectJoins::ExceptUncorrelatedExists,
        ..Options::DEFAULT
    },
    // IN and EXISTS become joins only after inference, so nothing is inferred across those joins.
    phases: &[
        SIMPLIFY,
        Phase { stages: &[Stage::UnnestScalar], walk: Walk::Up },
        DECORRELATE,
        PUSH,
        INFER,
        Phase { stages: &[Stage::Unnest, Stage::UnnestScalar], walk: Walk::Up },
        DECORRELATE,
        PUSH,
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
        (&[&merge_filters], "PushDownPredicates"),
        (&[&filter_into_scan], "V2ScanRelationPushDown"),
        (&[&narrow_outer_join], "EliminateOuterJoin"),
        (&[&infer_from_or], "PushExtraPredicateThroughJoin"),
        (&[&infer_across_join, &infer_not_null], "InferFiltersFromConstraints"),
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &not_in_to_anti_join],
            "RewritePredicateSubquery",
        ),
        (&[&subquery_to_mark_join], "RewritePredicateSubquery, ExistenceJoin"),
        (&[&scalar_subquery_to_join], "RewriteCorrelatedScalarSubquery"),
        (&[&lift_correlation], "PullupCorrelatedPredicates"),
        (&[&decorrelate_aggregate, &decorrelate_by_outer_values], "DecorrelateInnerQuery"),
    ],
    departures: &[(
        &[&subquery_to_mark_join],
        "Spark's own mark is never NULL, so in a select list its IN gives false where SQL says unknown. This one \
         follows SQL.",
    )],
    hashes_null_aware_key: true,
};
