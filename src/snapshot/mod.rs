//! The stored format: what `explain snapshot` keeps of one query file. Every later release must open it.

mod loss;
mod seal;

pub use loss::{Loss, losses};

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::plan::{Conjunct, Join, JoinKind, JoinSource, Origin, Plan, Scan, Side, SubqueryKind};
use crate::report::{Job, Report, column_wrapper};

const VERSION: i64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    version: i64,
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
    seal: String,
    plan: String,
    /// Subqueries that became plain semi or anti joins, and such joins that the query wrote.
    #[serde(default, skip_serializing_if = "is_unset")]
    semi_and_anti_joins: usize,
    #[serde(default, skip_serializing_if = "is_unset")]
    null_aware_joins: usize,
    /// IN and EXISTS in any other form.
    #[serde(default, skip_serializing_if = "is_unset")]
    other_subqueries: usize,
    #[serde(default, skip_serializing_if = "is_unset")]
    cross_joins: usize,
    #[serde(default, skip_serializing_if = "is_unset")]
    correlated_subqueries: usize,
    #[serde(rename = "scan", default, skip_serializing_if = "Vec::is_empty")]
    scans: Vec<StoredScan>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct StoredScan {
    table: String,
    /// By each column that they test as it is.
    #[serde(default, skip_serializing_if = "is_unset")]
    filters: BTreeMap<String, String>,
    /// By each column that they test only inside a cast, a function or arithmetic.
    #[serde(default, skip_serializing_if = "is_unset")]
    wrapped: BTreeMap<String, String>,
}

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How a file's plans stand to its snapshot.
#[derive(PartialEq)]
pub enum Standing {
    Same,
    /// The queries and their schema are as they were, so it is `explain` that changed.
    Replanned,
    Changed,
}

impl Snapshot {
    pub fn new(options: Options, queries: &[(&Job, Report)]) -> Self {
        Self {
            version: VERSION,
            options,
            queries: queries.iter().map(|(job, report)| StoredQuery::new(job, report)).collect(),
        }
    }

    /// Whether the text is a snapshot in a format that only a later release knows.
    pub fn is_newer(text: &str) -> bool {
        version_of(text).is_ok_and(|version| version > VERSION)
    }

    pub fn parse(text: &str) -> Result<Self> {
        match version_of(text)? {
            VERSION => toml::from_str(text).map_err(|error| located(text, &error)),
            other => bail!("it has format version {other}, and this explain reads version {VERSION}; upgrade explain"),
        }
    }

    pub fn text(&self) -> String {
        toml::to_string_pretty(self).expect("these types always serialize")
    }

    /// The text without the seals, which say nothing to a reader of a diff.
    pub fn text_to_compare(&self) -> String {
        let queries = self.queries.iter().map(|query| StoredQuery { seal: String::new(), ..query.clone() });
        Self { version: VERSION, options: self.options.clone(), queries: queries.collect() }.text()
    }

    /// `jobs` are the queries that `new` was made from.
    pub fn standing(&self, new: &Snapshot, jobs: &[&Job]) -> Standing {
        let is_explained =
            |((old, new), job): ((&StoredQuery, &StoredQuery), &&Job)| old.has_plan_of(new) || old.is_of(job);
        if self.text_to_compare() == new.text_to_compare() {
            Standing::Same
        } else if self.queries.len() == jobs.len() && self.queries.iter().zip(&new.queries).zip(jobs).all(is_explained)
        {
            Standing::Replanned
        } else {
            Standing::Changed
        }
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

impl StoredQuery {
    fn new(job: &Job, report: &Report) -> Self {
        let after = &report.trace.after;
        let count = |test: fn(&Plan) -> bool| after.nodes().filter(|node| test(node)).count();
        let plan = crate::render::plain_tree(after);
        let tests = subquery_tests(after);
        let with_form = |wanted: Form| tests.values().filter(|(form, _)| *form == wanted).count();
        Self {
            seal: seal::of(job, &plan),
            plan,
            semi_and_anti_joins: with_form(Form::SemiOrAnti) + count(is_written_semi_join),
            null_aware_joins: with_form(Form::NullAware),
            other_subqueries: with_form(Form::Other),
            cross_joins: count(is_cross_join),
            correlated_subqueries: count(is_correlated),
            scans: after.scans().map(StoredScan::new).collect(),
        }
    }

    fn has_plan_of(&self, other: &StoredQuery) -> bool {
        *self == StoredQuery { seal: self.seal.clone(), ..other.clone() }
    }

    /// Whether it was made from this very query and schema.
    fn is_of(&self, job: &Job) -> bool {
        self.seal == seal::of(job, &self.plan)
    }
}

impl StoredScan {
    fn new(scan: &Scan) -> Self {
        let mut stored = Self { table: scan.table.name().key(), filters: BTreeMap::new(), wrapped: BTreeMap::new() };
        for filter in scan.filters.iter().filter(|filter| filter.origin != Origin::NotNull) {
            let list = if column_wrapper(&filter.expr).is_some() { &mut stored.wrapped } else { &mut stored.filters };
            for column in tested_columns(scan, filter) {
                let text = crate::plan::shorten(filter.expr.text(), 200);
                list.entry(column)
                    .and_modify(|all| *all += &format!(" AND {text}"))
                    .or_insert_with(|| text.to_string());
            }
        }
        stored.wrapped.retain(|column, _| !stored.filters.contains_key(column));
        stored
    }
}

fn tested_columns(scan: &Scan, filter: &Conjunct) -> Vec<String> {
    scan.columns_tested(filter).into_iter().map(str::to_lowercase).collect()
}

/// What became of an IN or an EXISTS.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    SemiOrAnti,
    NullAware,
    Other,
}

/// By subquery number, with the operator that stands for it.
fn subquery_tests(plan: &Plan) -> BTreeMap<usize, (Form, &Plan)> {
    let is_test = |kind: SubqueryKind| matches!(kind, SubqueryKind::Exists | SubqueryKind::Quantified(..));
    let mut found = BTreeMap::new();
    for node in plan.nodes() {
        let kept = node.subqueries().iter().filter(|subquery| is_test(subquery.kind));
        found.extend(kept.map(|subquery| (subquery.number, (Form::Other, node))));
        if let Some(join @ Join { source: JoinSource::Subquery { number, kind }, .. }) = node.as_join()
            && is_test(*kind)
        {
            let form = match join.kind {
                JoinKind::Anti if !join.null_aware.is_empty() => Form::NullAware,
                JoinKind::Semi | JoinKind::Anti => Form::SemiOrAnti,
                _ => Form::Other,
            };
            found.entry(*number).or_insert((form, node));
        }
    }
    found
}

fn is_written_semi_join(node: &Plan) -> bool {
    node.as_join().is_some_and(|join| {
        matches!(join.kind, JoinKind::Semi | JoinKind::Anti) && !matches!(join.source, JoinSource::Subquery { .. })
    })
}

/// A join to one row multiplies nothing, and those that decorrelation makes are counted with their subquery.
fn is_cross_join(node: &Plan) -> bool {
    node.as_join().is_some_and(|join| join.is_cross() && matches!(join.source, JoinSource::Comma | JoinSource::Written))
        && !node.is_dependent()
        && Side::BOTH.iter().all(|&side| !node.side(side).has_one_row())
}

/// Whether the operator runs a subquery again for each row.
fn is_correlated(node: &Plan) -> bool {
    let is_table_function = |plan: &Plan| plan.scans().next().is_none();
    node.subqueries().iter().any(|subquery| !subquery.plan.outer_columns().is_empty())
        || node.is_dependent() && !is_table_function(node.side(Side::Right))
}
