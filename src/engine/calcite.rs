//! Calcite, and Dremio, which is built on it.

use super::{DEFAULT, Profile};
use crate::rules::Options;

pub const CALCITE: Profile = Profile {
    name: "calcite",
    title: "Calcite",
    about: "Calcite 1.32. It has no one default list of rules. This one removes subqueries, decorrelates, pushes and \
        infers, and then turns joins into semi joins.",
    adds: &["subquery-to-inner-join", "exists-to-left-join", "in-to-null-counts"],
    omits: &[
        "count-to-exists",
        "in-to-semi-join",
        "exists-to-semi-join",
        "not-exists-to-anti-join",
        "not-in-to-anti-join",
        "subquery-to-mark-join",
        "reorder-comma-joins",
        "filter-below-full-join",
        "filter-below-window",
        "infer-from-or",
        "factor-or",
        "propagate-empty",
        "left-join-to-anti-join",
        "drop-left-join",
    ],
    options: Options {
        narrow_by_folding: false,
        narrow_by_join_keys: false,
        infer_from_outer_on: false,
        infer_from_padded_side: false,
        lift_any_correlation: false,
        semi_join_needs_grouping: true,
        drop_join_to_empty: false,
        ..Options::DEFAULT
    },
    names: &[
        ("filter-below-project", "FilterProjectTransposeRule"),
        ("filter-below-aggregate", "FilterAggregateTransposeRule"),
        ("filter-below-distinct", "FilterAggregateTransposeRule"),
        ("filter-below-set-operation", "FilterSetOpTransposeRule"),
        ("filter-below-sort", ""),
        ("filter-below-with", ""),
        ("filter-into-scan", "FilterTableScanRule"),
        ("filter-*", "FilterJoinRule.FILTER_INTO_JOIN"),
        ("cross-join-to-inner", "FilterJoinRule.FILTER_INTO_JOIN"),
        ("on-below-join", "FilterJoinRule.JOIN_CONDITION_PUSH"),
        ("narrow-outer-join", "RelOptUtil.simplifyJoin"),
        ("infer-across-join", "JoinPushTransitivePredicatesRule"),
        ("subquery-to-inner-join", "SubQueryRemoveRule"),
        ("exists-to-left-join", "SubQueryRemoveRule"),
        ("in-to-null-counts", "SubQueryRemoveRule"),
        ("scalar-subquery-to-join", "SubQueryRemoveRule"),
        ("lift-correlation", "RelDecorrelator"),
        ("decorrelate-*", "RelDecorrelator"),
        ("inner-join-to-semi-join", "SemiJoinRule"),
    ],
    ..DEFAULT
};

pub const DREMIO: Profile = Profile {
    name: "dremio",
    title: "Dremio",
    about: "Dremio OSS 25.2. It cannot execute a semi or anti join, so subqueries end as inner and left joins over \
        aggregates. This profile comes from reading Dremio's sources, and was not measured.",
    adds: &["subquery-to-inner-join", "exists-to-left-join", "in-to-null-counts", "dynamic-filter"],
    omits: &[
        "count-to-exists",
        "in-to-semi-join",
        "exists-to-semi-join",
        "not-exists-to-anti-join",
        "not-in-to-anti-join",
        "subquery-to-mark-join",
        "filter-below-full-join",
        "filter-below-window",
        "left-join-to-anti-join",
        "drop-left-join",
        "inner-join-to-semi-join",
    ],
    names: &[
        ("filter-below-project", "FILTER_PROJECT_TRANSPOSE"),
        ("filter-below-aggregate", "FILTER_AGGREGATE_TRANSPOSE"),
        ("filter-below-distinct", "FILTER_AGGREGATE_TRANSPOSE"),
        ("filter-below-set-operation", "FILTER_SET_OP_TRANSPOSE"),
        ("filter-below-sort", ""),
        ("filter-below-with", ""),
        ("filter-into-scan", ""),
        ("filter-*", "EnhancedFilterJoinRule"),
        ("cross-join-to-inner", "EnhancedFilterJoinRule"),
        ("on-below-join", "EnhancedFilterJoinRule"),
        ("narrow-outer-join", "EnhancedFilterJoinRule"),
        ("infer-from-or", "EnhancedFilterJoinRule"),
        ("infer-across-join", "DremioJoinPushTransitivePredicatesRule"),
        ("subquery-to-inner-join", "DremioArraySubQueryRemoveRule"),
        ("exists-to-left-join", "DremioArraySubQueryRemoveRule"),
        ("in-to-null-counts", "DremioArraySubQueryRemoveRule"),
        ("scalar-subquery-to-join", "DremioArraySubQueryRemoveRule"),
        ("lift-correlation", "DremioRelDecorrelator"),
        ("decorrelate-*", "DremioRelDecorrelator"),
        ("dynamic-filter", "RuntimeFilterDecorator"),
    ],
    ..CALCITE
};
