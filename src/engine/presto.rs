//! PrestoDB and Trino, which share most of their planner.

use super::{DEFAULT, Profile};
use crate::rules::{DirectJoins, Options};

const REFUSED: &str = "The engine's own decorrelation covers only simple shapes, and fails the query where none fits. \
    This step gives a sound plan in its place.";

pub const PRESTO: Profile = Profile {
    name: "presto",
    title: "Presto",
    about: "PrestoDB 0.284. Only an uncorrelated IN becomes a SemiJoin, which is a mark join with a Filter and a \
         Project above it. Dynamic filtering is off unless enable_dynamic_filtering is set: add --enable \
         dynamic-filter.",
    adds: &[
        "exists-to-count",
        "subquery-to-match-counts",
        "exists-to-left-join",
        "left-join-to-mark-join",
        "constant-join-key",
        "nested-loop-under-filter",
        "project-join-keys",
    ],
    omits: &[
        "count-to-exists",
        "in-to-semi-join",
        "exists-to-semi-join",
        "not-exists-to-anti-join",
        "not-in-to-anti-join",
        "infer-from-or",
        "left-join-to-anti-join",
        "drop-left-join",
        "inner-join-to-semi-join",
    ],
    options: Options {
        direct_joins: DirectJoins::OnlyUncorrelatedIn,
        joins_without_equality: false,
        narrow_by_join_keys: false,
        ..Options::DEFAULT
    },
    names: &[
        ("narrow-outer-join", "PredicatePushDown.tryNormalizeToOuterToInnerJoin"),
        ("filter-below-inner-join", "PredicatePushDown.processInnerJoin"),
        ("filter-below-left-join", "PredicatePushDown.processLimitedOuterJoin"),
        ("filter-below-right-join", "PredicatePushDown.processLimitedOuterJoin"),
        ("filter-into-scan", "PickTableLayout"),
        ("filter-*", "PredicatePushDown"),
        ("on-below-join", "PredicatePushDown"),
        ("cross-join-to-inner", "PredicatePushDown.processInnerJoin"),
        ("nested-loop-under-filter", "PredicatePushDown"),
        ("project-join-keys", "PredicatePushDown"),
        ("infer-across-join", "EqualityInference, EffectivePredicateExtractor"),
        ("constant-join-key", "EqualityInference"),
        ("dynamic-filter", "PredicatePushDown.createDynamicFilters"),
        ("subquery-to-mark-join", "TransformUncorrelatedInPredicateSubqueryToSemiJoin"),
        ("left-join-to-mark-join", "LeftJoinNullFilterToSemiJoin"),
        ("subquery-to-match-counts", "TransformCorrelatedInPredicateToJoin"),
        ("exists-to-*", "TransformExistsApplyToLateralNode"),
        ("scalar-subquery-to-join", "TransformCorrelatedScalarSubquery"),
        ("decorrelate-aggregate", "TransformCorrelatedScalarAggregationToJoin"),
        ("lift-correlation", "PlanNodeDecorrelator"),
    ],
    departures: &[("decorrelate-by-outer-values", REFUSED)],
    hashes_null_aware_key: true,
    ..DEFAULT
};

pub const TRINO: Profile = Profile {
    name: "trino",
    title: "Trino",
    about: "Trino 434. Only an uncorrelated IN becomes a SemiJoin, which is a mark join with a Filter and a Project \
        above it; one that only filters then becomes an inner join. Dynamic filtering is on by default.",
    adds: &[
        "exists-to-count",
        "subquery-to-match-counts",
        "exists-to-left-join",
        "mark-join-to-inner-join",
        "constant-join-key",
        "nested-loop-under-filter",
        "project-join-keys",
        "dynamic-filter",
    ],
    options: Options {
        narrow_by_join_keys: true,
        count_matches_by_inner_join: true,
        join_empty_group_row: true,
        drop_join_to_empty: false,
        ..PRESTO.options
    },
    names: &[
        ("narrow-outer-join", "PredicatePushDown.tryNormalizeToOuterToInnerJoin"),
        ("filter-below-inner-join", "PredicatePushDown.processInnerJoin"),
        ("filter-below-left-join", "PredicatePushDown.processLimitedOuterJoin"),
        ("filter-below-right-join", "PredicatePushDown.processLimitedOuterJoin"),
        ("filter-into-scan", "PushPredicateIntoTableScan"),
        ("filter-*", "PredicatePushDown"),
        ("on-below-join", "PredicatePushDown"),
        ("cross-join-to-inner", "PredicatePushDown.processInnerJoin"),
        ("nested-loop-under-filter", "PredicatePushDown"),
        ("project-join-keys", "PredicatePushDown"),
        ("infer-across-join", "EqualityInference, EffectivePredicateExtractor"),
        ("constant-join-key", "EqualityInference"),
        ("dynamic-filter", "PredicatePushDown.createDynamicFilters"),
        ("subquery-to-mark-join", "TransformUncorrelatedInPredicateSubqueryToSemiJoin"),
        ("mark-join-to-inner-join", "TransformFilteringSemiJoinToInnerJoin"),
        ("subquery-to-match-counts", "TransformCorrelatedInPredicateToJoin"),
        ("exists-to-*", "TransformExistsApplyToCorrelatedJoin"),
        ("scalar-subquery-to-join", "TransformCorrelatedScalarSubquery"),
        ("decorrelate-aggregate", "TransformCorrelatedGlobalAggregation*"),
        ("lift-correlation", "PlanNodeDecorrelator"),
    ],
    ..PRESTO
};
