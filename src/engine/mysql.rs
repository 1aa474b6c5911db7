//! MySQL.

use super::phases::*;
use super::profile::{DEFAULT, PUSHDOWN, Profile, Rules, SubqueryNames};
use crate::plan::{CteInlining, Depth};
use crate::rules::Stage;
use crate::rules::each::*;
use crate::rules::options::*;

const FIRST_TABLE: &str = "MySQL chooses by cost which table it reads first. This step takes the order written.";

pub const MYSQL: Profile = Profile {
    name: "mysql",
    title: "MySQL",
    about: "MySQL 9.6. A filter on a join key goes to the table that is read first, and is not copied. It chooses that \
        table by cost, and also whether to materialize a subquery. It has no full join, and refuses a query with one.",
    rules: Rules::Listed(&[
        PUSHDOWN,
        &[
            &false_condition,
            &propagate_empty,
            &scalar_subquery_to_value,
            &in_to_semi_join,
            &exists_to_semi_join,
            &not_exists_to_anti_join,
            &in_comparison_into_subquery,
            &narrow_outer_join,
            &reorder_comma_joins,
            &filter_below_window,
            &infer_constant,
            &constant_into_join_condition,
            &constant_join_key,
            &key_filter_to_first_table,
            &infer_from_or,
            &infer_from_or_on_join_keys,
        ],
    ]),
    options: Options {
        push: PushOptions { only_written_filters_into_blocks: true, ..PushOptions::ALL },
        narrow: NarrowOptions { by_folding: false, ..NarrowOptions::ALL },
        infer: InferOptions {
            from_depth: Depth::DerivedTable,
            from_padded_side: false,
            text_constants: false,
            from_or_for_both_inputs: false,
            from_or_across_outer_keys: false,
            ..InferOptions::ALL
        },
        unnest: UnnestOptions { direct_joins: DirectJoins::OnlySimpleSubqueries, ..UnnestOptions::ALL },
        ..Options::DEFAULT
    },
    inlining: CteInlining::IfReadOnceOrSimple,
    phases: &[
        SIMPLIFY,
        UNNEST,
        LOWER,
        sweep(&[Stage::Simplify, Stage::Push, Stage::Constants]),
        INFER,
        PRUNE,
        INTO_SCANS,
    ],
    names: &[
        (&[&simplify_condition, &false_condition], "remove_eq_conds"),
        (&[&in_to_semi_join, &exists_to_semi_join], "semijoin"),
        (&[&not_exists_to_anti_join], "antijoin"),
        (&[&in_comparison_into_subquery], "IN-to-EXISTS"),
        (&[&narrow_outer_join], "simplify_joins"),
        (
            &[&filter_below_aggregate, &filter_below_distinct, &filter_below_window, &filter_below_set_operation],
            "derived_condition_pushdown",
        ),
        (&[&infer_constant, &constant_join_key, &constant_into_join_condition], "equality_propagation"),
        (&[&key_filter_to_first_table], "substitute_for_best_equal_field"),
        (&[&infer_from_or, &infer_from_or_on_join_keys], "make_cond_for_table"),
    ],
    remarks: &[
        (&[&key_filter_to_first_table, &infer_from_or, &infer_from_or_on_join_keys], FIRST_TABLE),
        (&[&in_comparison_into_subquery], "MySQL may choose by cost to materialize the subquery instead."),
    ],
    limits: &[
        (
            &[&infer_across_join, &infer_through_inequality],
            "MySQL copies only an equality with a constant, and not one of texts.",
        ),
        (
            &[&infer_from_or, &infer_from_or_on_join_keys],
            "Only the table that MySQL reads first gets a filter from an OR.",
        ),
        (&[&not_in_to_anti_join], "MySQL leaves NOT IN as a subquery where a column may be NULL."),
        (
            &[&in_to_semi_join, &exists_to_semi_join, &not_exists_to_anti_join, &subquery_to_mark_join],
            "MySQL joins only a whole conjunct of WHERE or ON, whose subquery has no grouping, set operation or LIMIT.",
        ),
        (&[&scalar_subquery_to_join], "MySQL leaves a scalar subquery as it is, unless subquery_to_derived is set."),
        (
            &[&filter_below_aggregate, &filter_below_distinct, &filter_below_window, &filter_below_set_operation],
            "MySQL pushes only what the query writes in WHERE, and neither HAVING nor what it has inferred.",
        ),
        (&[&narrow_outer_join], "MySQL follows NULL only through strict operators, and not COALESCE or CASE."),
    ],
    subquery_names: Some(SubqueryNames { per_row: "a dependent subquery", once: "a subquery that runs only once" }),
    ..DEFAULT
};
