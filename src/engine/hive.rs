//! Hive, with its cost-based optimizer off and on.

use super::{DEFAULT, Profile};
use crate::rules::Options;

const REFUSED: &str = "Classic Hive refuses a subquery of this shape. This step gives a sound plan in its place.";

pub const CLASSIC: Profile = Profile {
    name: "hive",
    title: "Hive",
    about: "Hive 2.3 with the cost-based optimizer off (hive.cbo.enable=false), which is not Hive's default; for that, \
        see --engine hive-cbo. A join never changes its type here, and a full join lets nothing through.",
    adds: &["not-in-to-left-join", "exists-to-left-join", "in-to-null-counts", "nested-loop-under-filter"],
    omits: &[
        "count-to-exists",
        "not-exists-to-anti-join",
        "not-in-to-anti-join",
        "subquery-to-mark-join",
        "narrow-outer-join",
        "reorder-comma-joins",
        "filter-below-full-join",
        "filter-below-window",
        "infer-from-or",
        "factor-or",
        "propagate-empty",
        "false-condition",
        "find-contradiction",
        "left-join-to-anti-join",
        "drop-left-join",
        "inner-join-to-semi-join",
    ],
    options: Options {
        hive_terms: true,
        volatile_holds_whole_filter: true,
        push_through_computed_columns: false,
        joins_without_equality: false,
        infer_from_inside: false,
        infer_from_outer_on: false,
        ..Options::DEFAULT
    },
    names: &[
        ("filter-below-project", "OpProcFactory"),
        ("filter-below-aggregate", "OpProcFactory"),
        ("filter-below-distinct", "OpProcFactory"),
        ("filter-below-set-operation", "OpProcFactory"),
        ("filter-below-sort", "OpProcFactory"),
        ("filter-below-with", ""),
        ("filter-below-*", "JoinPPD"),
        ("on-below-join", "parseJoinCondition"),
        ("infer-across-join", "PredicateTransitivePropagate"),
        ("filter-into-scan", "TableScanPPD"),
        ("in-to-semi-join", "QBSubQuery"),
        ("exists-to-*", "QBSubQuery"),
        ("not-in-to-left-join", "QBSubQuery"),
    ],
    departures: &[
        (
            "not-in-to-left-join",
            "Hive's own plan wrongly keeps a row whose key is NULL. Here a NULL key counts as a match, which is sound.",
        ),
        ("in-to-null-counts", REFUSED),
        ("scalar-subquery-to-join", REFUSED),
        ("decorrelate-*", REFUSED),
    ],
    ..DEFAULT
};

pub const COST_BASED: Profile = Profile {
    name: "hive-cbo",
    title: "Hive's cost-based optimizer",
    about: "Hive with its cost-based optimizer, which is the default. It narrows outer joins and then pushes. This \
        profile comes from reading Hive's sources, and was not measured.",
    adds: &["exists-to-left-join", "in-to-null-counts", "infer-not-null"],
    omits: &[
        "count-to-exists",
        "not-exists-to-anti-join",
        "not-in-to-anti-join",
        "subquery-to-mark-join",
        "filter-below-full-join",
        "drop-left-join",
    ],
    options: Options { hive_terms: true, narrow_by_folding: false, infer_from_outer_on: false, ..Options::DEFAULT },
    names: &[
        ("filter-below-project", "HiveFilterProjectTransposeRule"),
        ("filter-below-aggregate", "HiveFilterAggregateTransposeRule"),
        ("filter-below-distinct", "HiveFilterAggregateTransposeRule"),
        ("filter-below-set-operation", "HiveFilterSetOpTransposeRule"),
        ("filter-below-sort", ""),
        ("filter-below-window", ""),
        ("filter-below-with", ""),
        ("filter-into-scan", "HivePartitionPruneRule"),
        ("filter-*", "HiveFilterJoinRule.FILTER_ON_JOIN"),
        ("cross-join-to-inner", "HiveFilterJoinRule.FILTER_ON_JOIN"),
        ("narrow-outer-join", "HiveFilterJoinRule"),
        ("on-below-join", "HiveFilterJoinRule.JOIN"),
        ("infer-across-join", "HiveJoinPushTransitivePredicatesRule"),
        ("infer-not-null", "HiveJoinAddNotNullRule"),
        ("infer-from-or", "HivePreFilteringRule"),
        ("in-to-*", "HiveSubQueryRemoveRule"),
        ("exists-to-*", "HiveSubQueryRemoveRule"),
        ("scalar-subquery-to-join", "HiveSubQueryRemoveRule"),
        ("left-join-to-anti-join", "HiveAntiSemiJoinRule"),
        ("inner-join-to-semi-join", "HiveSemiJoinRule"),
        ("lift-correlation", "HiveRelDecorrelator"),
        ("decorrelate-*", "HiveRelDecorrelator"),
    ],
    ..DEFAULT
};
