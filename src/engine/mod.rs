//! Engine profiles. A profile is data: which rules run in which phases, with which options, under which names.

mod calcite;
mod duckdb;
mod flink;
mod hive;
mod method;
mod mysql;
mod phases;
mod postgres;
mod presto;
mod profile;
mod spark;

pub use method::{join_method, subquery_methods};
pub use phases::{Phase, Walk};
pub use profile::Profile;

use anyhow::{Result, bail};

use crate::dialect::Dialect;
use crate::rules::{self, Rule};
use crate::source::closest;

/// Whose planner to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Default,
    Presto,
    Trino,
    Hive,
    HiveCbo,
    Spark,
    Flink,
    Calcite,
    Dremio,
    Postgres,
    MySql,
    DuckDb,
}

impl Engine {
    pub fn all() -> &'static [Engine] {
        &[
            Self::Default,
            Self::Presto,
            Self::Trino,
            Self::Hive,
            Self::HiveCbo,
            Self::Spark,
            Self::Flink,
            Self::Calcite,
            Self::Dremio,
            Self::Postgres,
            Self::MySql,
            Self::DuckDb,
        ]
    }

    /// A name that it goes by besides its profile's.
    pub fn alias(self) -> Option<&'static str> {
        (self == Self::Postgres).then_some("postgresql")
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        Self::all().iter().copied().find(|engine| engine.profile().name == name || engine.alias() == Some(&name))
    }

    pub fn profile(self) -> &'static Profile {
        match self {
            Self::Default => &profile::DEFAULT,
            Self::Presto => &presto::PRESTO,
            Self::Trino => &presto::TRINO,
            Self::Hive => &hive::CLASSIC,
            Self::HiveCbo => &hive::COST_BASED,
            Self::Spark => &spark::SPARK,
            Self::Flink => &flink::FLINK,
            Self::Calcite => &calcite::CALCITE,
            Self::Dremio => &calcite::DREMIO,
            Self::Postgres => &postgres::POSTGRES,
            Self::MySql => &mysql::MYSQL,
            Self::DuckDb => &duckdb::DUCKDB,
        }
    }

    /// The engine that runs a dialect, if we have measured a profile of it as it is installed.
    pub fn running(dialect: Dialect) -> Option<Engine> {
        match dialect {
            Dialect::Postgres => Some(Self::Postgres),
            Dialect::MySql => Some(Self::MySql),
            Dialect::DuckDb => Some(Self::DuckDb),
            Dialect::Spark => Some(Self::Spark),
            Dialect::Presto => Some(Self::Presto),
            Dialect::Trino => Some(Self::Trino),
            _ => None,
        }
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

    /// Why a rule was not applied where it would be sound, as a sentence.
    pub fn why_not(&self, rule: &'static Rule) -> String {
        let profile = self.profile();
        match profile.limit(rule) {
            _ if self.disabled.contains(&rule) => format!("The rule {} is disabled.", rule.name),
            Some(limit) => limit.into(),
            None if self.runs(rule) => format!("{} does not apply {} here.", rules::capital(profile.title), rule.name),
            None => format!("We know of nothing like {} in {}.", rule.name, profile.title),
        }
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
        let new = Rule::planted(rules::Stage::Push, |_| None);
        let credited: Vec<&Engine> = Engine::all().iter().filter(|engine| engine.profile().runs(new)).collect();
        assert_eq!(credited, [&Engine::Default]);
    }
}
