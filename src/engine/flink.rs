//! Flink in batch mode.

use super::{
    DECORRELATE, DEFAULT, INTO_SCANS, PREPARE, PRUNE, PUSH, Phase, Profile, RUNTIME, Rules, SIMPLIFY, UNNEST, Walk,
    down,
};
use crate::rules::each::*;
use crate::rules::{DirectJoins, Options, Stage};

const REPAIRED: &str = "Flink 2.3 loses rows for some subqueries of this shape. This step gives a sound plan.";

pub const FLINK: Profile = Profile {
    name: "flink",
    title: "Flink",
    about: "Flink 2.3 in batch mode. Its five semi-join rules run first, on subqueries that are conjuncts of a filter. \
        Any other subquery falls back to Calcite's subquery removal and decorrelation.",
    rules: Rules::CommonAnd(&[
        &factor_or,
        &find_contradiction,
        &false_condition,
        &propagate_empty,
        &count_to_exists,
        &in_to_semi_join,
        &exists_to_semi_join,
        &not_exists_to_anti_join,
        &not_in_to_anti_join,
        &subquery_to_inner_join,
        &exists_to_left_join,
        &in_to_null_counts,
        &narrow_outer_join,
        &reorder_comma_joins,
        &cast_join_keys,
        &project_join_keys,
        &infer_from_or,
        &constant_join_key,
    ]),
    options: Options {
        narrow_by_folding: false,
        narrow_by_join_keys: false,
        infer_from_inside: false,
        infer_across_expressions: false,
        infer_across_semi_joins: false,
        infer_from_outer_on: false,
        infer_from_padded_side: false,
        zero_count_to_not_exists: false,
        direct_joins: DirectJoins::OnlyPlainFilters,
        ..Options::DEFAULT
    },
    phases: &[
        SIMPLIFY,
        UNNEST,
        DECORRELATE,
        PREPARE,
        Phase { stages: &[Stage::Simplify, Stage::Push, Stage::Infer], walk: Walk::Sweep },
        PUSH,
        PRUNE,
        down(&[Stage::Reshape]),
        PREPARE,
        INTO_SCANS,
        RUNTIME,
    ],
    names: &[
        (&[&simplify_condition, &factor_or], "SimplifyFilterConditionRule"),
        (&[&count_to_exists], "FlinkRewriteSubQueryRule"),
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &not_in_to_anti_join],
            "FlinkSubQueryRemoveRule",
        ),
        (&[&cast_join_keys], "JoinConditionTypeCoerceRule"),
        (&[&project_join_keys], "JOIN_PUSH_EXPRESSIONS"),
        (
            &[&subquery_to_inner_join, &exists_to_left_join, &in_to_null_counts, &scalar_subquery_to_join],
            "SubQueryRemoveRule",
        ),
        (&[&lift_correlation, &decorrelate_aggregate, &decorrelate_by_outer_values], "RelDecorrelator"),
        (&[&filter_below_project], "FlinkFilterProjectTransposeRule"),
        (&[&filter_below_aggregate, &filter_below_distinct], "FILTER_AGGREGATE_TRANSPOSE"),
        (&[&filter_below_set_operation], "FILTER_SET_OP_TRANSPOSE"),
        (&[&filter_into_scan], "PushFilterIntoTableSourceScanRule"),
        (
            &[
                &filter_into_join,
                &filter_below_inner_join,
                &filter_below_left_join,
                &filter_below_right_join,
                &filter_below_semi_join,
                &cross_join_to_inner,
            ],
            "FlinkFilterJoinRule.FILTER_INTO_JOIN",
        ),
        (&[&on_below_join], "FlinkFilterJoinRule.JOIN_CONDITION_PUSH"),
        (&[&narrow_outer_join, &infer_across_join], "FlinkFilterJoinRule"),
        (&[&infer_from_or], "JoinDependentConditionDerivationRule"),
    ],
    departures: &[(&[&decorrelate_aggregate, &decorrelate_by_outer_values], REPAIRED)],
    ..DEFAULT
};
