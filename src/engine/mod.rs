//! Engine profiles. A profile is data: which rules run in which phases, with which options, under which names.

mod calcite;
mod flink;
mod hive;
mod join_method;
mod presto;
mod spark;

pub use join_method::join_method;

use anyhow::{Result, bail};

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

/// Rule names with a text for each. A name that ends in `*` stands for all that start so; the first match counts.
type ByRule = &'static [(&'static str, &'static str)];

pub struct Profile {
    /// As given to `--engine`.
    pub name: &'static str,
    /// In a sentence.
    pub title: &'static str,
    /// What a reader of its traces should know.
    pub about: &'static str,
    /// Rules that it runs and the default profile does not.
    adds: &'static [&'static str],
    /// Rules of the default profile that it lacks.
    omits: &'static [&'static str],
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
    adds: &[],
    omits: &[],
    options: Options::DEFAULT,
    phases: &[SIMPLIFY, UNNEST, DECORRELATE, PUSH, INFER, PRUNE, RESHAPE, PRUNE, PREPARE, INTO_SCANS, RUNTIME],
    names: &[],
    departures: &[],
    hashes_null_aware_key: false,
};

fn look_up(table: ByRule, rule: &Rule) -> Option<&'static str> {
    let covers = |name: &str| name.strip_suffix('*').map_or(name == rule.name, |start| rule.name.starts_with(start));
    table.iter().find(|(name, _)| covers(name)).map(|&(_, text)| text).filter(|text| !text.is_empty())
}

impl Profile {
    pub fn runs(&self, rule: &Rule) -> bool {
        self.adds.contains(&rule.name) || rule.by_default && !self.omits.contains(&rule.name)
    }

    pub fn name_for(&self, rule: &Rule) -> Option<&'static str> {
        look_up(self.names, rule).filter(|_| self.runs(rule))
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
        let (enabled, disabled) = (find(enable)?, find(disable)?);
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
    fn profiles_name_only_rules_that_exist() {
        for profile in Engine::all().iter().map(|engine| engine.profile()) {
            let described = profile.names.iter().chain(profile.departures).map(|(name, _)| name);
            for name in profile.adds.iter().chain(profile.omits).chain(described) {
                assert!(rules::all().any(|rule| rule.name.starts_with(name.trim_end_matches('*'))), "{name}");
            }
        }
    }
}
