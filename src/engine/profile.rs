//! What a profile holds, and the default one.

use super::phases::*;
use crate::plan::CteInlining;
use crate::rules::each::*;
use crate::rules::{Options, Rule};

/// Groups of rules, with a text for each group.
type ByRule = &'static [(&'static [&'static Rule], &'static str)];

pub struct Profile {
    /// As given to `--engine`.
    pub name: &'static str,
    /// In a sentence.
    pub title: &'static str,
    /// What a reader of its traces should know.
    pub about: &'static str,
    /// Whether it was compared with the real engine's plans.
    pub is_measured: bool,
    pub(super) rules: Rules,
    pub options: Options,
    pub inlining: CteInlining,
    pub phases: &'static [Phase],
    /// The engine's own names for our rules.
    pub(super) names: ByRule,
    /// Said with a step: that the engine refuses it, gets it wrong, or chooses it by cost.
    pub(super) remarks: ByRule,
    /// Said where a rule would be sound and the engine does not apply it: how far the engine goes.
    pub(super) limits: ByRule,
    pub(super) subquery_names: Option<SubqueryNames>,
    /// It can hash the one comparison of a null-aware join.
    pub(super) hashes_null_aware_key: bool,
}

/// The rules that a profile runs.
pub(super) enum Rules {
    /// Every rule that is not marked `off_by_default`.
    Default,
    /// An engine opts in to each rule, so that a new rule is credited to no engine by accident.
    Listed(&'static [&'static [&'static Rule]]),
}

/// What the engine's plans call a subquery that stays one.
#[derive(Clone, Copy)]
pub(super) struct SubqueryNames {
    pub per_row: &'static str,
    pub once: &'static str,
}

/// What every engine does.
pub(super) const PUSHDOWN: &[&Rule] = &[
    &merge_filters,
    &simplify_condition,
    &prune_columns,
    &subquery_out_of_on,
    &cross_join_to_inner,
    &filter_into_join,
    &filter_below_inner_join,
    &filter_below_left_join,
    &filter_below_right_join,
    &filter_below_semi_join,
    &on_below_join,
    &filter_below_project,
    &filter_below_aggregate,
    &filter_below_distinct,
    &filter_below_sort,
    &filter_below_set_operation,
    &filter_below_with,
    &filter_into_scan,
];

/// For an engine that cannot run a subquery once for each row.
pub(super) const SIMPLIFICATION: &[&Rule] = &[&factor_or, &find_contradiction, &false_condition, &propagate_empty];

pub(super) const DECORRELATION: &[&Rule] =
    &[&scalar_subquery_to_join, &lift_correlation, &decorrelate_aggregate, &decorrelate_by_outer_values];

pub(super) const DEFAULT: Profile = Profile {
    name: "default",
    title: "the default profile",
    about: "",
    is_measured: true,
    rules: Rules::Default,
    options: Options::DEFAULT,
    inlining: CteInlining::Always,
    phases: &[SIMPLIFY, UNNEST, DECORRELATE, LOWER, PUSH, INFER, PRUNE, RESHAPE, PRUNE, PREPARE, INTO_SCANS, RUNTIME],
    names: &[],
    remarks: &[],
    limits: &[],
    subquery_names: None,
    hashes_null_aware_key: false,
};

fn look_up(table: ByRule, rule: &Rule) -> Option<&'static str> {
    table.iter().find(|(rules, _)| rules.contains(&rule)).map(|&(_, text)| text)
}

impl Profile {
    pub fn runs(&self, rule: &Rule) -> bool {
        match self.rules {
            Rules::Default => rule.by_default,
            Rules::Listed(groups) => groups.iter().any(|group| group.contains(&rule)),
        }
    }

    pub fn name_for(&self, rule: &Rule) -> Option<&'static str> {
        look_up(self.names, rule)
    }

    pub fn remark(&self, rule: &Rule) -> Option<&'static str> {
        look_up(self.remarks, rule)
    }

    pub fn limit(&self, rule: &Rule) -> Option<&'static str> {
        look_up(self.limits, rule)
    }
}

/// What becomes of a filter just above a join. Calcite, and the engines built on it, do all of it in one rule.
pub(super) const FILTER_AT_JOIN: &[&Rule] = &[
    &filter_into_join,
    &filter_below_inner_join,
    &filter_below_left_join,
    &filter_below_right_join,
    &filter_below_semi_join,
    &cross_join_to_inner,
];
