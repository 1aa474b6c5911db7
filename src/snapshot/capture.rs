//! Takes a snapshot of a file's final plans.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::format::{Options, Snapshot, StoredBounds, StoredQuery, StoredScan, Version};
use super::forms::{Form, is_correlated, is_cross_join, is_written_semi_join, subquery_tests};
use super::join_bounds::{self, Partner};
use super::seal::Digest;
use crate::catalog::Name;
use crate::dialect::Role;
use crate::plan::{Bounds, Conjunct, Expr, Op, Origin, Plan, Scan, Test, shorten};
use crate::planner::{Job, MICROBATCH};
use crate::pruning::{Keys, column_wrapper};
use crate::report::Report;
use crate::source::SourceFile;

const LONGEST_CONDITION: usize = 200;

pub struct PlannedQuery {
    /// Of its text and its schema's.
    pub digest: Digest,
    pub job: Job,
    pub report: Report,
}

impl Snapshot {
    pub fn new(version: Version, options: Options, queries: &[PlannedQuery]) -> Self {
        let stored = queries.iter().map(|own| query(version, own));
        Self::of(version, options, stored.collect())
    }
}

fn query(version: Version, PlannedQuery { digest, job, report }: &PlannedQuery) -> StoredQuery {
    let after = &report.trace.after;
    let count = |test: fn(&Plan) -> bool| after.nodes().filter(|node| test(node)).count();
    let plan = crate::draw::plain_tree(after);
    let tests = subquery_tests(after);
    let with_form = |wanted: Form| tests.values().filter(|(form, _)| *form == wanted).count();
    StoredQuery {
        seal: digest.seal(&plan),
        plan,
        semi_and_anti_joins: with_form(Form::SemiOrAnti) + count(is_written_semi_join),
        null_aware_joins: with_form(Form::NullAware),
        other_subqueries: with_form(Form::Other),
        cross_joins: count(is_cross_join),
        correlated_subqueries: count(is_correlated),
        unseen: if version == Version::First { BTreeSet::new() } else { unseen_parts(job, after) },
        scans: stored_scans(version, job, after),
    }
}

/// The unexpanded macros of the query and of its views, and dbt's own filters.
fn unseen_parts(job: &Job, plan: &Plan) -> BTreeSet<String> {
    let mut files: Vec<&Arc<SourceFile>> = plan.nodes().filter_map(Plan::span).map(|span| &span.file).collect();
    files.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let macros = files.iter().flat_map(|file| &file.unexpanded).map(|own| format!("macro {}", own.name()));
    let batches = job.materialized.iter().filter(|how| *how == MICROBATCH).map(|how| format!("strategy {how}"));
    macros.chain(batches).collect()
}

fn stored_scans(version: Version, job: &Job, after: &Plan) -> Vec<StoredScan> {
    let joined = join_bounds::by_scan(after);
    let schema_of = |scan: &Scan| scan.path.iter().nth_back(1).map(Name::key).unwrap_or_default();
    let mut schemas: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for scan in after.scans() {
        schemas.entry(scan.table.name().key()).or_default().insert(schema_of(scan));
    }
    let stored = |scan: &Scan| {
        let mut stored = stored_scan(version, job, scan, joined.get(&scan.id).map_or(&[], Vec::as_slice));
        if version != Version::First && schemas[&stored.table].len() > 1 {
            stored.schema = schema_of(scan);
        }
        stored
    };
    after.scans().map(stored).collect()
}

fn stored_scan(version: Version, job: &Job, scan: &Scan, joined: &[(Partner, Conjunct)]) -> StoredScan {
    let mut stored = StoredScan { table: scan.table.name().key(), ..StoredScan::default() };
    let mut by_key: BTreeMap<String, Vec<&Conjunct>> = BTreeMap::new();
    for filter in scan.filters.iter().filter(|filter| filter.origin != Origin::NotNull) {
        // It keeps nearly every row, so its loss costs nothing.
        if version != Version::First && *filter.expr.op() == (Op::Is { test: Test::Null, negated: true }) {
            continue;
        }
        let list = if column_wrapper(&filter.expr).is_some() { &mut stored.wrapped } else { &mut stored.filters };
        for column in tested_columns(scan, filter) {
            let text = shorten(filter.expr.text(), LONGEST_CONDITION);
            list.entry(column).and_modify(|all| *all += &format!(" AND {text}")).or_insert_with(|| text.to_string());
        }
        for key in keys_in(scan, &filter.expr) {
            by_key.entry(key).or_default().push(filter);
        }
    }
    stored.wrapped.retain(|column, _| !stored.filters.contains_key(column));
    if version == Version::First {
        return stored;
    }
    for (partner, condition) in joined {
        for key in keys_in(scan, &condition.expr) {
            match partner {
                Partner::Constants => by_key.entry(key).or_default().push(condition),
                Partner::Subquery if is_held_to_values(scan, condition, &key) => {
                    stored.in_subquery.insert(key, shorten(condition.expr.text(), LONGEST_CONDITION).to_string());
                }
                Partner::Subquery | Partner::Table => {}
            }
        }
    }
    let layout = Keys::of(scan, &job.catalog, job.query.dialect);
    for (key, filters) in by_key {
        let is_wrapper = |operand: &Expr| wraps(scan, operand, &key);
        let prunes =
            |operand: &Expr| is_bare(scan, operand, &key) || is_wrapper(operand) && layout.pruned_by(operand).is_some();
        let bare = stored_bounds(scan, &filters, &prunes);
        let wrapped = stored_bounds(scan, &filters, &|operand| is_wrapper(operand) && !prunes(operand));
        stored.bounds.extend(bare.map(|bounds| (key.clone(), bounds)));
        stored.wrapped_bounds.extend(wrapped.map(|bounds| (key, bounds)));
    }
    stored
}

pub fn is_held_to_values(scan: &Scan, condition: &Conjunct, key: &str) -> bool {
    scan.bounds_by(&condition.expr, &|operand| is_bare(scan, operand, key)).listed
}

fn stored_bounds(scan: &Scan, filters: &[&Conjunct], is_key: &dyn Fn(&Expr) -> bool) -> Option<StoredBounds> {
    let each: Vec<Bounds> = filters.iter().map(|filter| scan.bounds_by(&filter.expr, is_key)).collect();
    let condition = |has_it: fn(&Bounds) -> bool| {
        let at = each.iter().position(has_it)?;
        Some(shorten(filters[at].expr.text(), LONGEST_CONDITION).to_string())
    };
    let all = each.iter().copied().fold(Bounds::default(), Bounds::and);
    if !all.is_bounded() {
        return None;
    }
    let mut stored = StoredBounds { at_run_time: all.at_run_time, or_null: all.or_null, ..StoredBounds::default() };
    if all.listed {
        stored.listed = condition(|bounds| bounds.listed);
    } else {
        stored.below = condition(|bounds| bounds.below);
        stored.above = condition(|bounds| bounds.above);
    }
    Some(stored)
}

pub fn tested_columns(scan: &Scan, filter: &Conjunct) -> Vec<String> {
    scan.columns_tested(filter).into_iter().map(str::to_lowercase).collect()
}

/// The name of a scan's column, or the path of a field of one, as in `address.city`.
fn key_of(scan: &Scan, expr: &Expr) -> Option<String> {
    match expr.op() {
        Op::Column(column) if !column.is_rest() => Some(scan.table.columns[scan.position(column)?].name.key()),
        Op::Syntax(syntax) if expr.has_role(Role::Field) => {
            Some(key_of(scan, expr.args().first()?)? + &syntax.pieces[1].to_lowercase())
        }
        _ => None,
    }
}

pub fn keys_in(scan: &Scan, expr: &Expr) -> BTreeSet<String> {
    match key_of(scan, expr) {
        Some(key) => BTreeSet::from([key]),
        None => expr.args().iter().flat_map(|arg| keys_in(scan, arg)).collect(),
    }
}

fn is_bare(scan: &Scan, operand: &Expr, key: &str) -> bool {
    key_of(scan, operand).is_some_and(|own| own == key)
}

/// Whether the operand is a function of the key alone.
pub fn wraps(scan: &Scan, operand: &Expr, key: &str) -> bool {
    !is_bare(scan, operand, key) && keys_in(scan, operand).iter().eq([key])
}
