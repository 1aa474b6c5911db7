//! PostgreSQL.

use super::phases::*;
use super::profile::{DEFAULT, PUSHDOWN, Profile, Rules, SubqueryNames};
use crate::plan::{CteInlining, Depth};
use crate::rules::Stage;
use crate::rules::each::*;
use crate::rules::options::*;

pub const POSTGRES: Profile = Profile {
    name: "postgres",
    title: "PostgreSQL",
    about: "PostgreSQL 18. It copies only equalities with a constant across a join, and leaves many subqueries as a \
        SubPlan or an InitPlan. It chooses by cost the order of joins, whether a SubPlan is hashed, and whether a semi \
        join removes duplicates and then joins.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        &[
            &factor_or,
            &false_condition,
            &propagate_empty,
            &scalar_subquery_to_value,
            &in_to_semi_join,
            &exists_to_semi_join,
            &not_exists_to_anti_join,
            &narrow_outer_join,
            &reorder_comma_joins,
            &left_join_to_anti_join,
            &right_join_to_anti_join,
            &drop_left_join,
            &semi_join_to_inner_join,
            &filter_below_window,
            &infer_constant,
            &constant_join_key,
            &infer_from_or,
        ],
    ]),
    options: Options {
        push: PushOptions { into_except: false, ..PushOptions::ALL },
        narrow: NarrowOptions { by_folding: false, ..NarrowOptions::ALL },
        infer: InferOptions {
            from_depth: Depth::DerivedTable,
            from_outer_on: false,
            from_padded_side: false,
            ..InferOptions::ALL
        },
        unnest: UnnestOptions { direct_joins: DirectJoins::OnlySublinks, ..UnnestOptions::ALL },
        drop_join_to_empty: false,
        ..Options::DEFAULT
    },
    inlining: CteInlining::IfReadOnce,
    phases: &[
        SIMPLIFY,
        UNNEST,
        sweep(&[Stage::Simplify, Stage::Push, Stage::Constants]),
        INFER,
        PRUNE,
        RESHAPE,
        PRUNE,
        PREPARE,
        INTO_SCANS,
    ],
    names: &[
        (&[&simplify_condition, &false_condition], "eval_const_expressions"),
        (&[&factor_or], "canonicalize_qual"),
        (&[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &subquery_out_of_on], "pull_up_sublinks"),
        (&[&scalar_subquery_to_value], "make_subplan"),
        (&[&narrow_outer_join, &left_join_to_anti_join, &right_join_to_anti_join], "reduce_outer_joins"),
        (&[&drop_left_join], "remove_useless_joins"),
        (&[&semi_join_to_inner_join], "reduce_unique_semijoins"),
        (
            &[
                &filter_into_join,
                &cross_join_to_inner,
                &filter_below_inner_join,
                &filter_below_left_join,
                &filter_below_right_join,
                &filter_below_semi_join,
                &on_below_join,
            ],
            "distribute_qual_to_rels",
        ),
        (&[&filter_below_distinct, &filter_below_window, &filter_below_set_operation], "subquery_push_qual"),
        (&[&infer_constant, &constant_join_key], "generate_base_implied_equalities"),
        (&[&infer_from_or], "extract_restriction_or_clauses"),
    ],
    remarks: &[(
        &[&infer_from_or],
        "PostgreSQL keeps such a filter only if its statistics say that it removes enough rows.",
    )],
    limits: &[
        (&[&infer_across_join, &infer_through_inequality], "PostgreSQL copies only an equality with a constant."),
        (&[&not_in_to_anti_join], "PostgreSQL never makes NOT IN an anti join. It stays a SubPlan."),
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &subquery_to_mark_join],
            "PostgreSQL joins only an IN, or a correlated EXISTS with no grouping, that is a whole conjunct of WHERE or ON.",
        ),
        (&[&scalar_subquery_to_join], "PostgreSQL leaves every scalar subquery as a SubPlan or an InitPlan."),
        (&[&narrow_outer_join], "PostgreSQL follows NULL only through strict operators, and not COALESCE or CASE."),
        (&[&filter_below_set_operation], "PostgreSQL pushes no filter into EXCEPT."),
    ],
    subquery_names: Some(SubqueryNames { per_row: "a SubPlan", once: "an InitPlan" }),
    ..DEFAULT
};
