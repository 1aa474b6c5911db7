//! Flink in batch mode.

use super::phases::*;
use super::profile::{DECORRELATION, DEFAULT, FILTER_AT_JOIN, PUSHDOWN, Profile, Rules, SIMPLIFICATION};
use crate::plan::Depth;
use crate::rules::Stage;
use crate::rules::each::*;
use crate::rules::options::*;

const REPAIRED: &str = "Flink 2.3 loses rows for some subqueries of this shape. This step gives a sound plan.";

pub const FLINK: Profile = Profile {
    name: "flink",
    title: "Flink",
    about: "Flink 2.3 in batch mode. Its five semi-join rules run first, on subqueries that are conjuncts of a filter. \
        Any other subquery falls back to Calcite's subquery removal and decorrelation.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        SIMPLIFICATION,
        &[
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
            &infer_constant,
            &constant_into_join_condition,
            &infer_on_several_keys,
            &case_to_conditions,
            &set_operation_to_join,
            &drop_left_join,
            &drop_repeating_join,
            &infer_across_join,
        ],
    ]),
    options: Options {
        narrow: NarrowOptions {
            by_folding: false,
            by_join_conditions: false,
            by_functions: false,
            by_ranges_and_lists: RangesAndLists::Never,
            ..NarrowOptions::ALL
        },
        infer: InferOptions {
            across_outer_joins: Copyable::OneComparison,
            across_subquery_joins: false,
            expression_keys: ExpressionKeys::Never,
            from_depth: Depth::Stated,
            from_outer_on: false,
            from_padded_side: false,
            from_or_above_outer_joins: false,
            from_or_in_outer_on: false,
            constants_into_subqueries: SubqueryConstants::ExceptAntiJoins,
            ..InferOptions::ALL
        },
        unnest: UnnestOptions {
            direct_joins: DirectJoins::OnlyPlainFilters,
            uncorrelated_scalars: UncorrelatedScalars::LeftJoin,
            zero_count_to_not_exists: false,
            ..UnnestOptions::ALL
        },
        ..Options::DEFAULT
    },
    phases: &[
        SIMPLIFY,
        UNNEST,
        DECORRELATE,
        PREPARE,
        sweep(&[Stage::Simplify, Stage::Push, Stage::Infer]),
        CONSTANTS,
        LOWER,
        PRUNE,
        down(&[Stage::Reshape]),
        PREPARE,
        INTO_SCANS,
        RUNTIME,
    ],
    names: &[
        (&[&simplify_condition, &factor_or, &case_to_conditions], "SimplifyFilterConditionRule"),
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
        (FILTER_AT_JOIN, "FlinkFilterJoinRule.FILTER_INTO_JOIN"),
        (&[&on_below_join], "FlinkFilterJoinRule.JOIN_CONDITION_PUSH"),
        (&[&narrow_outer_join, &infer_across_join, &infer_on_several_keys], "FlinkFilterJoinRule"),
        (&[&set_operation_to_join], "ReplaceIntersectWithSemiJoinRule, ReplaceMinusWithAntiJoinRule"),
        (&[&drop_left_join], "FlinkProjectJoinRemoveRule"),
        (&[&drop_repeating_join], "FlinkAggregateJoinRemoveRule"),
        (&[&infer_constant, &constant_join_key, &constant_into_join_condition], "JOIN_REDUCE_EXPRESSIONS"),
        (&[&infer_from_or], "JoinDependentConditionDerivationRule"),
    ],
    remarks: &[(&[&decorrelate_aggregate, &decorrelate_by_outer_values], REPAIRED)],
    limits: &[
        (
            &[&infer_across_join],
            "Flink copies a filter only while it pushes it through that join, across an outer join only one comparison with a constant, and into a subquery only an equality.",
        ),
        (&[&infer_from_or], "Flink takes a filter from an OR only at an inner join."),
        (&[&narrow_outer_join], "Flink narrows only by a filter, and not by a function, an IN list or a range."),
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &not_in_to_anti_join],
            "Flink makes semi and anti joins only if every IN and EXISTS of the filter is a whole conjunct, with no OR in its correlation.",
        ),
    ],
    ..DEFAULT
};
