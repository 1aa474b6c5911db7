//! Spark SQL.

use super::{DECORRELATE, INFER, INTO_SCANS, PREPARE, PRUNE, PUSH, Phase, Profile, RUNTIME, SIMPLIFY, Walk, down};
use crate::rules::{DirectJoins, Options, Stage};

pub const SPARK: Profile = Profile {
    name: "spark",
    title: "Spark",
    about: "Spark 4.3. Predicate pushdown is on by default, in the optimizer and into files. The settings are \
        spark.sql.parquet.filterPushdown and spark.sql.orc.filterPushdown (true), \
        spark.sql.constraintPropagation.enabled (true, for inferred filters) and spark.sql.optimizer.excludedRules \
        (unset). A mark join is Spark's ExistenceJoin.",
    adds: &["infer-not-null"],
    omits: &["count-to-exists", "filter-below-full-join", "left-join-to-anti-join", "inner-join-to-semi-join"],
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
        ("filter-below-inner-join", "PushPredicateThroughJoin"),
        ("filter-below-left-join", "PushPredicateThroughJoin"),
        ("filter-below-right-join", "PushPredicateThroughJoin"),
        ("filter-below-semi-join", "PushPredicateThroughJoin"),
        ("filter-into-join", "PushPredicateThroughJoin"),
        ("cross-join-to-inner", "PushPredicateThroughJoin"),
        ("on-below-join", "PushPredicateThroughJoin"),
        ("filter-below-*", "PushPredicateThroughNonJoin"),
        ("merge-filters", "PushDownPredicates"),
        ("filter-into-scan", "V2ScanRelationPushDown"),
        ("narrow-outer-join", "EliminateOuterJoin"),
        ("infer-from-or", "PushExtraPredicateThroughJoin"),
        ("infer-*", "InferFiltersFromConstraints"),
        ("in-to-semi-join", "RewritePredicateSubquery"),
        ("exists-to-semi-join", "RewritePredicateSubquery"),
        ("not-*", "RewritePredicateSubquery"),
        ("subquery-to-mark-join", "RewritePredicateSubquery, ExistenceJoin"),
        ("scalar-subquery-to-join", "RewriteCorrelatedScalarSubquery"),
        ("lift-correlation", "PullupCorrelatedPredicates"),
        ("decorrelate-*", "DecorrelateInnerQuery"),
    ],
    departures: &[(
        "subquery-to-mark-join",
        "Spark's own mark is never NULL, so in a select list its IN gives false where SQL says unknown. This one \
         follows SQL.",
    )],
    hashes_null_aware_key: true,
};
