//! Engine profiles. A profile is data: which rules run in which phases, with which options, under which names.

mod calcite;
mod flink;
mod hive;
mod join_method;
mod presto;
mod spark;

pub use join_method::join_method;

use anyhow::{Result, bail};

use crate::rules::each::*;
use crate::rules::{self, Options, Rule, Stage};
use crate::source::closest;

/// Whose planner to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Engine {
    /// Every sound move that we know
    #[default]
    Default,
    /// PrestoDB
    Presto,
    /// Trino
    Trino,
    /// Hive with its cost-based optimizer off
    Hive,
    /// Hive with its cost-based optimizer
    HiveCbo,
    /// Spark SQL
    Spark,
    /// Flink in batch mode
    Flink,
    /// Calcite with a common list of rules
    Calcite,
    /// Dremio
    Dremio,
}

impl Engine {
    pub(crate) fn all() -> &'static [Engine] {
        <Self as clap::ValueEnum>::value_variants()
    }

    pub(crate) fn profile(self) -> &'static Profile {
        match self {
            Self::Default => &DEFAULT,
            Self::Presto => &presto::PRESTO,
            Self::Trino => &presto::TRINO,
            Self::Hive => &hive::CLASSIC,
            Self::HiveCbo => &hive::COST_BASED,
            Self::Spark => &spark::SPARK,
            Self::Flink => &flink::FLINK,
            Self::Calcite => &calcite::CALCITE,
            Self::Dremio => &calcite::DREMIO,
        }
    }
}

/// Groups of rules, with a text for each group.
type ByRule = &'static [(&'static [&'static Rule], &'static str)];

/// The rules that a profile runs.
enum Rules {
    /// Every rule that is not marked `off_by_default`.
    Default,
    /// An engine opts in to each rule, so that a new rule is credited to no engine by accident.
    CommonAnd(&'static [&'static Rule]),
}

/// What every engine's profile runs.
static COMMON: &[&Rule] = &[
    &merge_filters,
    &simplify_condition,
    &prune_columns,
    &subquery_out_of_on,
    &scalar_subquery_to_join,
    &lift_correlation,
    &decorrelate_aggregate,
    &decorrelate_by_outer_values,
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
    &infer_across_join,
];

pub struct Profile {
    /// As given to `--engine`.
    pub name: &'static str,
    /// In a sentence.
    pub title: &'static str,
    /// What a reader of its traces should know.
    pub about: &'static str,
    rules: Rules,
    pub options: Options,
    pub phases: &'static [Phase],
    /// The engine's own names for our rules.
    names: ByRule,
    /// Rules that give a sound plan where the engine refuses the query or gets it wrong.
    departures: ByRule,
    /// It can hash the one comparison of a null-aware join.
    hashes_null_aware_key: bool,
}

/// Rules that run together until none fires.
pub struct Phase {
    pub stages: &'static [Stage],
    pub walk: Walk,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    /// An operator before its inputs, and again whenever they change.
    Down,
    /// An operator after its inputs.
    Up,
    /// As `Down`, but inference runs only on the way down.
    Sweep,
    RootOnly,
}

const fn down(stages: &'static [Stage]) -> Phase {
    Phase { stages, walk: Walk::Down }
}

const SIMPLIFY: Phase = down(&[Stage::Simplify]);
const UNNEST: Phase = Phase { stages: &[Stage::Unnest, Stage::UnnestScalar], walk: Walk::Up };
const DECORRELATE: Phase = down(&[Stage::Decorrelate]);
const PUSH: Phase = down(&[Stage::Simplify, Stage::Push]);
const INFER: Phase = down(&[Stage::Simplify, Stage::Push, Stage::Infer]);
const PRUNE: Phase = Phase { stages: &[Stage::Prune], walk: Walk::RootOnly };
const RESHAPE: Phase = down(&[Stage::Reshape, Stage::Simplify, Stage::Push, Stage::Infer]);
const PREPARE: Phase = down(&[Stage::Prepare]);
const INTO_SCANS: Phase = down(&[Stage::IntoScan]);
const RUNTIME: Phase = down(&[Stage::Runtime]);

const DEFAULT: Profile = Profile {
    name: "default",
    title: "the default profile",
    about: "",
    rules: Rules::Default,
    options: Options::DEFAULT,
    phases: &[SIMPLIFY, UNNEST, DECORRELATE, PUSH, INFER, PRUNE, RESHAPE, PRUNE, PREPARE, INTO_SCANS, RUNTIME],
    names: &[],
    departures: &[],
    hashes_null_aware_key: false,
};

fn look_up(table: ByRule, rule: &Rule) -> Option<&'static str> {
    table.iter().find(|(rules, _)| rules.contains(&rule)).map(|&(_, text)| text)
}

impl Profile {
    pub fn runs(&self, rule: &Rule) -> bool {
        match self.rules {
            Rules::Default => rule.by_default,
            Rules::CommonAnd(own) => COMMON.contains(&rule) || own.contains(&rule),
        }
    }

    pub fn name_for(&self, rule: &Rule) -> Option<&'static str> {
        look_up(self.names, rule)
    }

    pub fn departure(&self, rule: &Rule) -> Option<&'static str> {
        look_up(self.departures, rule)
    }
}

/// A profile with the user's changes to it.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    pub engine: Engine,
    pub enabled: Vec<&'static Rule>,
    pub disabled: Vec<&'static Rule>,
}

impl RuleSet {
    pub fn new(engine: Engine, enable: &[String], disable: &[String]) -> Result<Self> {
        let find = |names: &[String]| names.iter().map(|name| rule_named(name)).collect::<Result<Vec<_>>>();
        let enabled = find(enable)?;
        let disabled = find(disable)?;
        if let Some(both) = enabled.iter().find(|rule| disabled.contains(rule)) {
            bail!("the rule {} is both enabled and disabled", both.name);
        }
        Ok(Self { engine, enabled, disabled })
    }

    pub fn profile(&self) -> &'static Profile {
        self.engine.profile()
    }

    pub fn runs(&self, rule: &'static Rule) -> bool {
        !self.disabled.contains(&rule) && (self.enabled.contains(&rule) || self.profile().runs(rule))
    }
}

pub fn rule_named(name: &str) -> Result<&'static Rule> {
    match (rules::named(name), closest(name, rules::all().map(|rule| rule.name))) {
        (Some(rule), _) => Ok(rule),
        (None, Some(near)) => bail!("no rule is named `{name}`; did you mean `{near}`?"),
        (None, None) => bail!("no rule is named `{name}`; `explain rules` lists them"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_names_only_rules_that_it_runs_and_each_once() {
        for profile in Engine::all().iter().map(|engine| engine.profile()) {
            let named: Vec<&Rule> = profile.names.iter().flat_map(|(rules, _)| rules.iter().copied()).collect();
            for (at, rule) in named.iter().enumerate() {
                assert!(profile.runs(rule), "{} names {rule:?}, and does not run it", profile.name);
                assert!(!named[..at].contains(rule), "{} names {rule:?} twice", profile.name);
            }
        }
    }

    #[test]
    fn a_new_rule_is_credited_to_no_engine() {
        let new = Rule::planted(Stage::Push, |_| None);
        let credited: Vec<&Engine> = Engine::all().iter().filter(|engine| engine.profile().runs(new)).collect();
        assert_eq!(credited, [&Engine::Default]);
    }
}
