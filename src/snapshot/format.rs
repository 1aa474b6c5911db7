//! The stored format. Every later release must open it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    /// It has no bounds and no source, and its plans were made with no dbt project loaded.
    First = 1,
    Second = 2,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    version: i64,
    /// The query file, from the snapshot's own folder. It is how `--prune` knows that the file is gone.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub source: Option<String>,
    pub options: Options,
    #[serde(rename = "query", default, skip_serializing_if = "Vec::is_empty")]
    pub queries: Vec<StoredQuery>,
}

/// What a plan depends on besides the SQL.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub engine: String,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub dialect: Option<String>,
    /// Whether one was given. Its path is the machine's, and its content is part of each query's seal.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub schema: bool,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub views: bool,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub enable: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub disable: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredQuery {
    /// A digest of the query, its schema and `plan`.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub seal: String,
    pub plan: String,
    /// Subqueries that became plain semi or anti joins, and such joins that the query wrote.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub semi_and_anti_joins: usize,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub null_aware_joins: usize,
    /// IN and EXISTS in any other form.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub other_subqueries: usize,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub cross_joins: usize,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub correlated_subqueries: usize,
    /// What may add filters that we do not see, such as a macro that could not be expanded.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub unseen: BTreeSet<String>,
    #[serde(rename = "scan", default, skip_serializing_if = "Vec::is_empty")]
    pub scans: Vec<StoredScan>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredScan {
    pub table: String,
    /// What comes before that name, if the query reads two tables that have it.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub schema: String,
    /// By each column that they test as it is.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub filters: BTreeMap<String, String>,
    /// By each column that they test only inside a cast, a function or arithmetic.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub wrapped: BTreeMap<String, String>,
    /// By each column, or field of a struct, that is bounded in a form that can prune.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub bounds: BTreeMap<String, StoredBounds>,
    /// By each column of which only some function is bounded.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub wrapped_bounds: BTreeMap<String, StoredBounds>,
    /// By each column that an IN or an EXISTS holds to the values of a subquery.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub in_subquery: BTreeMap<String, String>,
}

/// Each side holds the condition that bounds it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredBounds {
    #[serde(default, skip_serializing_if = "is_unset")]
    pub below: Option<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub above: Option<String>,
    /// It is held to a set of values, which bounds both sides.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub listed: Option<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub at_run_time: bool,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub or_null: bool,
}

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Snapshot {
    pub(super) fn of(version: Version, options: Options, queries: Vec<StoredQuery>) -> Self {
        Self { version: version as i64, source: None, options, queries }
    }

    pub fn version(&self) -> Version {
        if self.version == Version::First as i64 { Version::First } else { Version::Second }
    }

    /// Whether the text is a snapshot in a format that only a later release knows.
    pub fn is_newer(text: &str) -> bool {
        version_of(text).is_ok_and(|version| version > Version::Second as i64)
    }

    pub fn parse(text: &str) -> Result<Self> {
        match version_of(text)? {
            1 | 2 => toml::from_str(text).map_err(|error| located(text, &error)),
            other => bail!("it has format version {other}, and this explain reads versions 1 and 2; upgrade explain"),
        }
    }

    pub fn text(&self) -> String {
        toml::to_string_pretty(self).expect("these types always serialize")
    }
}

impl StoredQuery {
    /// Whether all but the seal is the same.
    pub fn has_plan_of(&self, other: &StoredQuery) -> bool {
        self.plan == other.plan && self.scans == other.scans && self.counts() == other.counts()
    }

    fn counts(&self) -> [usize; 5] {
        [
            self.semi_and_anti_joins,
            self.null_aware_joins,
            self.other_subqueries,
            self.cross_joins,
            self.correlated_subqueries,
        ]
    }

    /// As it is stored, without the seal, which says nothing to a reader of a diff.
    pub fn text_to_compare(&self) -> String {
        let unsealed = [StoredQuery { seal: String::new(), ..self.clone() }];
        toml::to_string_pretty(&BTreeMap::from([("query", unsealed)])).expect("these types always serialize")
    }
}

fn version_of(text: &str) -> Result<i64> {
    let table: toml::Table = toml::from_str(text).map_err(|error| located(text, &error))?;
    table.get("version").and_then(toml::Value::as_integer).context("it has no format version")
}

fn located(text: &str, error: &toml::de::Error) -> anyhow::Error {
    let line = 1 + text.bytes().take(error.span().unwrap_or_default().start).filter(|&byte| byte == b'\n').count();
    let is_conflict = text.lines().any(|line| line.starts_with("<<<<<<<"));
    anyhow::anyhow!("line {line}: {}", if is_conflict { "it holds a merge conflict" } else { error.message() })
}

impl Options {
    /// Each option that differs, in words.
    pub fn differences(&self, now: &Options) -> Vec<String> {
        let described = |options: &Options| {
            let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
            let given = |is_given| if is_given { "given" } else { "not given" }.to_owned();
            [
                ("the engine", options.engine.clone()),
                ("the dialect", options.dialect.clone().unwrap_or_else(|| "detected".into())),
                ("a schema", given(options.schema)),
                ("a folder of views", given(options.views)),
                ("the list of enabled rules", list(options.enable.iter().cloned().collect())),
                ("the list of disabled rules", list(options.disable.iter().cloned().collect())),
                (
                    "the list of variables",
                    list(options.variables.iter().map(|(name, value)| format!("{name}={value}")).collect()),
                ),
            ]
        };
        let pairs = described(self).into_iter().zip(described(now)).filter(|(old, new)| old != new);
        pairs.map(|((what, old), (_, new))| format!("{what} was {old} and is now {new}")).collect()
    }
}
