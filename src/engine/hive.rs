//! Hive, with its cost-based optimizer off and on.

use super::phases::*;
use super::profile::{DECORRELATION, DEFAULT, FILTER_AT_JOIN, PUSHDOWN, Profile, Rules, SIMPLIFICATION};
use crate::plan::Depth;
use crate::rules::Stage;
use crate::rules::each::*;
use crate::rules::options::*;

const REFUSED: &str = "Classic Hive refuses a subquery of this shape. This step gives a sound plan in its place.";

pub const CLASSIC: Profile = Profile {
    name: "hive",
    title: "Hive",
    about: "Hive 2.3 with the cost-based optimizer off (hive.cbo.enable=false), which is not Hive's default; for that, \
        see --engine hive-cbo. A join never changes its type here, and a full join lets nothing through.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        &[
            &in_to_semi_join,
            &exists_to_semi_join,
            &not_in_to_left_join,
            &exists_to_left_join,
            &in_to_null_counts,
            &nested_loop_under_filter,
            &infer_across_join,
            &infer_on_several_keys,
        ],
    ]),
    options: Options {
        hive_terms: true,
        push: PushOptions { volatile_holds_whole_filter: true, through_computed_columns: false, ..PushOptions::ALL },
        infer: InferOptions { from_depth: Depth::Stated, from_outer_on: false, ..InferOptions::ALL },
        joins_without_equality: false,
        ..Options::DEFAULT
    },
    phases: &[
        SIMPLIFY,
        UNNEST,
        DECORRELATE,
        LOWER,
        sweep(&[Stage::Simplify, Stage::Push, Stage::Infer]),
        INFER,
        PRUNE,
        RESHAPE,
        PRUNE,
        PREPARE,
        INTO_SCANS,
        RUNTIME,
    ],
    limits: &[
        (&[&narrow_outer_join], "Without its cost-based optimizer, Hive never changes the type of a join."),
        (
            &[&infer_across_join],
            "Hive copies a filter that stands at the join, and none out of a derived table or a subquery.",
        ),
        (&[&filter_below_project, &filter_below_aggregate], "Hive pushes no filter on a computed column."),
    ],
    names: &[
        (
            &[
                &filter_below_project,
                &filter_below_aggregate,
                &filter_below_distinct,
                &filter_below_set_operation,
                &filter_below_sort,
            ],
            "OpProcFactory",
        ),
        (
            &[&filter_below_inner_join, &filter_below_left_join, &filter_below_right_join, &filter_below_semi_join],
            "JoinPPD",
        ),
        (&[&on_below_join], "parseJoinCondition"),
        (&[&infer_across_join, &infer_on_several_keys], "PredicateTransitivePropagate"),
        (&[&filter_into_scan], "TableScanPPD"),
        (&[&in_to_semi_join, &exists_to_semi_join, &exists_to_left_join, &not_in_to_left_join], "QBSubQuery"),
    ],
    remarks: &[
        (
            &[&not_in_to_left_join],
            "Hive's own plan wrongly keeps a row whose key is NULL. Here a NULL key counts as a match, which is sound.",
        ),
        (
            &[&in_to_null_counts, &scalar_subquery_to_join, &decorrelate_aggregate, &decorrelate_by_outer_values],
            REFUSED,
        ),
    ],
    ..DEFAULT
};

pub const COST_BASED: Profile = Profile {
    name: "hive-cbo",
    title: "Hive's cost-based optimizer",
    about: "Hive with its cost-based optimizer, which is the default. It narrows outer joins and then pushes.",
    is_measured: false,
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        SIMPLIFICATION,
        &[
            &in_to_semi_join,
            &exists_to_semi_join,
            &exists_to_left_join,
            &in_to_null_counts,
            &narrow_outer_join,
            &reorder_comma_joins,
            &left_join_to_anti_join,
            &inner_join_to_semi_join,
            &filter_below_window,
            &infer_from_or,
            &infer_not_null,
            &infer_across_join,
            &infer_on_several_keys,
        ],
    ]),
    options: Options {
        hive_terms: true,
        narrow: NarrowOptions { by_folding: false, ..NarrowOptions::ALL },
        infer: InferOptions { from_outer_on: false, ..InferOptions::ALL },
        ..Options::DEFAULT
    },
    names: &[
        (&[&filter_below_project], "HiveFilterProjectTransposeRule"),
        (&[&filter_below_aggregate, &filter_below_distinct], "HiveFilterAggregateTransposeRule"),
        (&[&filter_below_set_operation], "HiveFilterSetOpTransposeRule"),
        (&[&filter_into_scan], "HivePartitionPruneRule"),
        (FILTER_AT_JOIN, "HiveFilterJoinRule.FILTER_ON_JOIN"),
        (&[&narrow_outer_join], "HiveFilterJoinRule"),
        (&[&on_below_join], "HiveFilterJoinRule.JOIN"),
        (&[&infer_across_join], "HiveJoinPushTransitivePredicatesRule"),
        (&[&infer_not_null], "HiveJoinAddNotNullRule"),
        (&[&infer_from_or], "HivePreFilteringRule"),
        (
            &[
                &in_to_semi_join,
                &in_to_null_counts,
                &exists_to_semi_join,
                &exists_to_left_join,
                &scalar_subquery_to_join,
            ],
            "HiveSubQueryRemoveRule",
        ),
        (&[&left_join_to_anti_join], "HiveAntiSemiJoinRule"),
        (&[&inner_join_to_semi_join], "HiveSemiJoinRule"),
        (&[&lift_correlation, &decorrelate_aggregate, &decorrelate_by_outer_values], "HiveRelDecorrelator"),
    ],
    ..DEFAULT
};
