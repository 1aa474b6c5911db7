//! The planner's own choices as values of a flag, kept here so that the planner builds without clap.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::dialect::Dialect;
use crate::engine::Engine;

impl ValueEnum for Dialect {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, aliases) = self.names().split_first()?;
        let value = PossibleValue::new(name).aliases(aliases);
        Some(match self {
            Self::Generic => value.help("Standard SQL and the extensions that do not conflict with it"),
            _ => value,
        })
    }
}

impl ValueEnum for Engine {
    fn value_variants<'a>() -> &'a [Self] {
        Self::all()
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let help = match self {
            Self::Default => "Every sound move that we know",
            Self::Presto => "PrestoDB",
            Self::Hive => "Hive with its cost-based optimizer off",
            Self::HiveCbo => "Hive with its cost-based optimizer",
            Self::Spark => "Spark SQL",
            Self::Flink => "Flink in batch mode",
            Self::Calcite => "Calcite with a common list of rules",
            _ => self.profile().title,
        };
        Some(PossibleValue::new(self.profile().name).aliases(self.alias()).help(help))
    }
}
