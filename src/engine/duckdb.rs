//! DuckDB.

use super::phases::*;
use super::profile::{DECORRELATION, DEFAULT, PUSHDOWN, Profile, Rules, SIMPLIFICATION};
use crate::plan::{CteInlining, Depth};
use crate::rules::Stage;
use crate::rules::each::*;
use crate::rules::options::*;

pub const DUCKDB: Profile = Profile {
    name: "duckdb",
    title: "DuckDB",
    about: "DuckDB 2.0, without the passes that use statistics, which often add or remove a scan's filters. Every \
        subquery becomes a join. It chooses the order of joins by cost.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        DECORRELATION,
        SIMPLIFICATION,
        &[
            &in_to_semi_join,
            &exists_to_semi_join,
            &not_exists_to_anti_join,
            &exists_to_count,
            &subquery_to_mark_join,
            &semi_join_with_outer_keys,
            &narrow_outer_join,
            &narrow_full_join_late,
            &reorder_comma_joins,
            &left_join_to_anti_join,
            &right_join_to_anti_join,
            &drop_left_join,
            &drop_repeating_join,
            &window_to_self_join,
            &filter_below_full_join,
            &filter_below_window,
            &infer_across_join,
            &infer_from_or,
            &infer_from_or_on_groups,
            &infer_into_shared_cte,
        ],
    ]),
    options: Options {
        narrow: NarrowOptions { by_outer_on: false, full_joins: false, ..NarrowOptions::ALL },
        infer: InferOptions {
            across_inner_joins: Copyable::Ranges,
            across_outer_joins: Copyable::Ranges,
            across_subquery_joins: false,
            from_depth: Depth::DerivedTable,
            from_padded_side: false,
            from_or_in_outer_on: false,
            ..InferOptions::ALL
        },
        unnest: UnnestOptions {
            direct_joins: DirectJoins::OnlyEqualities,
            lift_any_correlation: false,
            ..UnnestOptions::ALL
        },
        drop_joins_below_joins: false,
        ..Options::DEFAULT
    },
    inlining: CteInlining::IfReadOnce,
    phases: &[
        SIMPLIFY,
        UNNEST,
        DECORRELATE,
        LOWER,
        sweep(&[Stage::Simplify, Stage::Push, Stage::Infer]),
        INFER,
        PRUNE,
        down(&[Stage::Reshape]),
        PRUNE,
        PREPARE,
        INTO_SCANS,
    ],
    names: &[
        (&[&simplify_condition, &factor_or], "expression_rewriter"),
        (&[&propagate_empty], "empty_result_pullup"),
        (
            &[
                &narrow_outer_join,
                &filter_into_join,
                &cross_join_to_inner,
                &filter_below_inner_join,
                &filter_below_left_join,
                &filter_below_right_join,
                &filter_below_full_join,
                &filter_below_semi_join,
                &on_below_join,
                &filter_below_project,
                &filter_below_aggregate,
                &filter_below_distinct,
                &filter_below_window,
                &filter_below_set_operation,
                &filter_into_scan,
                &find_contradiction,
                &infer_across_join,
                &infer_from_or,
                &infer_from_or_on_groups,
            ],
            "filter_pushdown",
        ),
        (&[&lift_correlation, &semi_join_with_outer_keys], "deliminator"),
        (&[&decorrelate_aggregate, &decorrelate_by_outer_values], "FlattenDependentJoins"),
        (&[&left_join_to_anti_join, &right_join_to_anti_join, &narrow_full_join_late], "outer_join_simplification"),
        (&[&drop_left_join, &drop_repeating_join], "join_elimination"),
        (&[&reorder_comma_joins], "join_order"),
        (&[&window_to_self_join], "window_self_join"),
        (&[&infer_into_shared_cte], "cte_filter_pusher"),
    ],
    remarks: &[(&[&decorrelate_aggregate], "For a COUNT, DuckDB's own plan takes two more joins than this one.")],
    limits: &[
        (
            &[&infer_across_join],
            "DuckDB copies only comparisons with a constant: no IN list or LIKE, nothing out of a grouping, and nothing \
             into a subquery.",
        ),
        (&[&infer_from_or], "DuckDB takes no filter from an OR in the ON of an outer join."),
        (
            &[&narrow_outer_join],
            "DuckDB narrows a full join only after pushdown, and no join by the ON of an outer join.",
        ),
        (&[&not_in_to_anti_join], "DuckDB answers NOT IN with a mark join."),
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join],
            "DuckDB keeps its mark join unless the correlation is by equalities alone, and for NOT EXISTS beside \
             another condition.",
        ),
    ],
    hashes_null_aware_key: true,
    ..DEFAULT
};
