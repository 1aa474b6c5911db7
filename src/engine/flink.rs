//! Flink in batch mode.

use super::{
    DECORRELATE, DEFAULT, INTO_SCANS, PREPARE, PRUNE, PUSH, Phase, Profile, RUNTIME, SIMPLIFY, UNNEST, Walk, down,
};
use crate::rules::{DirectJoins, Options, Stage};

const REPAIRED: &str = "Flink 2.3 loses rows for some subqueries of this shape. This step gives a sound plan.";

pub const FLINK: Profile = Profile {
    name: "flink",
    title: "Flink",
    about: "Flink 2.3 in batch mode. Its five semi-join rules run first, on subqueries that are conjuncts of a filter. \
        Any other subquery falls back to Calcite's subquery removal and decorrelation.",
    adds: &[
        "subquery-to-inner-join",
        "exists-to-left-join",
        "in-to-null-counts",
        "constant-join-key",
        "cast-join-keys",
        "project-join-keys",
    ],
    omits: &[
        "subquery-to-mark-join",
        "filter-below-full-join",
        "filter-below-window",
        "left-join-to-anti-join",
        "drop-left-join",
        "inner-join-to-semi-join",
    ],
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
        ("simplify-condition", "SimplifyFilterConditionRule"),
        ("factor-or", "SimplifyFilterConditionRule"),
        ("count-to-exists", "FlinkRewriteSubQueryRule"),
        ("in-to-semi-join", "FlinkSubQueryRemoveRule"),
        ("exists-to-semi-join", "FlinkSubQueryRemoveRule"),
        ("not-*", "FlinkSubQueryRemoveRule"),
        ("cast-join-keys", "JoinConditionTypeCoerceRule"),
        ("project-join-keys", "JOIN_PUSH_EXPRESSIONS"),
        ("subquery-to-inner-join", "SubQueryRemoveRule"),
        ("exists-to-left-join", "SubQueryRemoveRule"),
        ("in-to-null-counts", "SubQueryRemoveRule"),
        ("scalar-subquery-to-join", "SubQueryRemoveRule"),
        ("lift-correlation", "RelDecorrelator"),
        ("decorrelate-*", "RelDecorrelator"),
        ("filter-below-project", "FlinkFilterProjectTransposeRule"),
        ("filter-below-aggregate", "FILTER_AGGREGATE_TRANSPOSE"),
        ("filter-below-distinct", "FILTER_AGGREGATE_TRANSPOSE"),
        ("filter-below-set-operation", "FILTER_SET_OP_TRANSPOSE"),
        ("filter-below-sort", ""),
        ("filter-below-with", ""),
        ("filter-into-scan", "PushFilterIntoTableSourceScanRule"),
        ("filter-*", "FlinkFilterJoinRule.FILTER_INTO_JOIN"),
        ("cross-join-to-inner", "FlinkFilterJoinRule.FILTER_INTO_JOIN"),
        ("on-below-join", "FlinkFilterJoinRule.JOIN_CONDITION_PUSH"),
        ("narrow-outer-join", "FlinkFilterJoinRule"),
        ("infer-across-join", "FlinkFilterJoinRule"),
        ("infer-from-or", "JoinDependentConditionDerivationRule"),
    ],
    departures: &[("decorrelate-*", REPAIRED)],
    ..DEFAULT
};
