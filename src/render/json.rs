//! The JSON output. Its names are a promise, so it has types of its own.

use serde::Serialize;

use super::escape::escape_controls;
use super::view::View;
use crate::advice;
use crate::catalog::Value;
use crate::engine::{Engine, join_method};
use crate::optimize::{self, Arrival};
use crate::plan::{self, Bounds, Operator, Origin, Plan};
use crate::pruning::KeyBounds;
use crate::report::{FileAccount, Report};
use crate::run::{Check, Count, Rows, Search};
use crate::sql::{self, OutputDialect};
use crate::storage::Reading;

/// Leaves out each field that is `None`.
macro_rules! object {
    ($name:ident { $($field:ident: $ty:ty),* $(,)? } $(optional { $($optional:ident: $inner:ty),* $(,)? })?) => {
        #[derive(Serialize)]
        struct $name {
            $($field: $ty,)*
            $($(#[serde(skip_serializing_if = "Option::is_none")] $optional: Option<$inner>,)*)?
        }
    };
}

object!(Query {
    file: String, line: u32, engine: &'static str, assumptions: Vec<String>, before: Stage, steps: Vec<Step>,
    after: Stage,
    conditions: Vec<Written>, blocked: Vec<Blocked>, warnings: Vec<Warning>,
} optional { result: Vec<Vec<serde_json::Value>> });
object!(Stage { plan: Node } optional { sql: String, no_sql: String, check: &'static str });
object!(Step { rule: &'static str, why: String, path: Vec<u32>, before: Node, after: Node, moves: Vec<Move> } optional {
    engine_rule: &'static str, sql: String, check: &'static str, databases: usize, unchecked_because: String,
    stopped_by_time_limit: bool,
});
object!(Move { sql: String, from: Option<Vec<u32>>, to: Vec<Vec<u32>> });
object!(Written { sql: String, line: u32, ends_up: String, reaches: Vec<String> } optional { scans: Vec<Route> });
object!(Route { scan: String, arrives: bool, blockers: Vec<String> });
object!(Blocked {
    rule: &'static str, condition: String, line: Option<u32>, kind: &'static str, why: String, help: Option<String>,
    blocker_line: Option<u32>,
} optional { counterexample: Counterexample, no_counterexample: String, fix: Fix });
object!(Counterexample {
    tables: String, inserts: String, wrong_sql: Option<String>, rows: Vec<Vec<serde_json::Value>>,
    wrong_rows: Vec<Vec<serde_json::Value>>,
});
object!(Warning { line: Option<u32>, text: String, code: &'static str } optional { fix: Fix });
object!(Fix { title: String, keeps_rows: bool, edits: Vec<Edit> } optional { changed_rows: ChangedRows });
object!(Edit { start: usize, end: usize, text: String });
object!(ChangedRows {
    tables: String, inserts: String, rows: Vec<Vec<serde_json::Value>>, edited_rows: Vec<Vec<serde_json::Value>>,
});
object!(Pruning { column: String, kind: &'static str, bounded: bool, below: bool, above: bool, listed: bool, at_run_time: bool });
object!(Node { op: &'static str, label: String, correlated: bool } optional {
    table: String, columns: Vec<String>, kind: &'static str, null_aware: bool, method: String,
    conditions: Vec<Condition>,
    dynamic_filters: Vec<String>, rows: u128, storage: Storage, pruning: Vec<Pruning>, inputs: Vec<Node>, subqueries: Vec<Node>,
});
object!(Condition { sql: String, columns: Vec<String>, origin: &'static str });
object!(Storage { row_groups: u64, row_groups_read: u64, bytes: u64, bytes_read: u64, files: Vec<File> });
object!(File { path: String, read: Vec<usize> });

pub fn query(report: &Report, view: &View) -> String {
    let trace = &report.trace;
    let writer = Writer { report, dialect: view.dialect };
    let answers = view.focus.is_set().then(|| view.focus.answers(report)).flatten();
    let conditions = match &answers {
        None => trace.outcomes.iter().map(|outcome| writer.written(outcome, None)).collect(),
        Some(answers) => answers
            .conditions
            .iter()
            .map(|(outcome, routes)| writer.written(outcome, Some(routes_of(&answers.scans, routes))))
            .collect(),
    };
    let is_chosen = |index: &usize| {
        answers
            .as_ref()
            .is_none_or(|answers| answers.conditions.iter().any(|(outcome, _)| outcome.blocked.contains(index)))
    };
    let mut plans = trace.plans();
    let query = Query {
        file: report.span().file.name.clone(),
        line: report.span().line(),
        engine: report.rule_set.profile().name,
        assumptions: report.assumptions.clone(),
        before: Stage {
            check: report.verification.as_ref().map(|own| own.first_plan.name()),
            ..writer.stage(&trace.query.plan, Moment::First)
        },
        steps: (0..trace.steps.len()).map(|at| writer.step(at, view.dialect.and_then(|_| plans.next()))).collect(),
        after: writer.stage(&trace.after, Moment::Last),
        conditions,
        blocked: (0..trace.blocked.len()).filter(is_chosen).filter_map(|index| writer.blocked(index)).collect(),
        warnings: (0..report.warnings.len()).map(|index| writer.warning(index)).collect(),
        result: report.counts.as_ref().map(|counts| values(&counts.first_rows)),
    };
    escape_controls(serde_json::to_string(&query).expect("these types always serialize"))
}

fn moved(one: &optimize::Move) -> Option<Move> {
    let from = one.from.as_ref().map(|(spot, _)| spot);
    Some(Move {
        sql: from.or(one.to.first())?.conjunct.expr.text().into(),
        from: from.map(|spot| spot.holder.path.to_vec()),
        to: one.to.iter().map(|spot| spot.holder.path.to_vec()).collect(),
    })
}

fn routes_of(scans: &[optimize::ScanSite], routes: &[Option<optimize::Route>]) -> Vec<Route> {
    let route = |(site, route): (&optimize::ScanSite, &Option<optimize::Route>)| {
        let route = route.as_ref()?;
        let blockers = route.blockers.iter().map(|obstacle| obstacle.why.clone()).collect();
        Some(Route { scan: super::focus::describe(site), arrives: route.arrival != Arrival::Stopped, blockers })
    };
    scans.iter().zip(routes).filter_map(route).collect()
}

pub(super) fn values(rows: &Rows) -> Vec<Vec<serde_json::Value>> {
    let value = |(value, (_, ty)): (&Value, &(String, crate::catalog::Type))| match value {
        Value::Null => serde_json::Value::Null,
        Value::Integer(flag) if *ty == crate::catalog::Type::Boolean => (*flag != 0).into(),
        Value::Integer(number) => (*number).into(),
        Value::Real(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
    };
    rows.rows.iter().map(|row| row.iter().zip(&rows.columns).map(value).collect()).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    First,
    Between,
    Last,
}

struct Writer<'a> {
    report: &'a Report,
    dialect: Option<OutputDialect>,
}

impl Writer<'_> {
    fn sql(&self, plan: &Plan, dialect: OutputDialect) -> Result<String, String> {
        sql::for_user(&self.report.trace, plan, self.report.source.trusted_dialect(), dialect)
            .map_err(|problem| problem.0)
    }

    fn stage(&self, plan: &Plan, moment: Moment) -> Stage {
        let sql = self.dialect.map(|dialect| self.sql(plan, dialect));
        Stage {
            plan: self.node(plan, moment),
            no_sql: sql.clone().and_then(Result::err),
            sql: sql.and_then(Result::ok),
            check: None,
        }
    }

    fn step(&self, at: usize, whole: Option<Plan>) -> Step {
        let step = &self.report.trace.steps[at];
        let check = self.report.verification.as_ref().map(|own| &own.steps[at]);
        Step {
            rule: step.rule.name,
            why: super::words::step_reason(self.report, step),
            path: step.path.to_vec(),
            moves: step.change().moves.iter().filter_map(moved).collect(),
            before: self.node(&step.before, Moment::Between),
            after: self.node(&step.firing.plan, Moment::Between),
            engine_rule: self.report.rule_set.profile().name_for(step.rule),
            sql: whole.zip(self.dialect).and_then(|(plan, dialect)| self.sql(&plan, dialect).ok()),
            check: check.map(Check::name),
            databases: if let Some(Check::Same { databases, .. }) = check { Some(*databases) } else { None },
            stopped_by_time_limit: if let Some(Check::Same { is_cut_short: true, .. }) = check {
                Some(true)
            } else {
                None
            },
            unchecked_because: if let Some(Check::Unchecked(reason)) = check { Some(reason.clone()) } else { None },
        }
    }

    fn written(&self, outcome: &optimize::Outcome, scans: Option<Vec<Route>>) -> Written {
        let written = &self.report.trace.query.conditions[outcome.id.0];
        Written {
            sql: written.text.clone(),
            line: written.span.line(),
            ends_up: outcome.ends_up(),
            reaches: outcome.reaches(),
            scans,
        }
    }

    fn warning(&self, index: usize) -> Warning {
        let warning = &self.report.warnings[index];
        let fix = self.report.fix_for_warning(index);
        let advice = fix.map(|fix| format!(" {}", fix.sentences())).unwrap_or_default();
        Warning {
            line: warning.span.as_ref().map(|span| span.line()),
            text: warning.text.clone() + &advice,
            code: warning.code.name(),
            fix: fix.and_then(|fix| self.fix(fix)),
        }
    }

    fn fix(&self, fix: &advice::Fix) -> Option<Fix> {
        let edits = self.report.file_edits(fix)?.into_iter();
        let edits = edits.map(|edit| Edit { start: edit.range.start, end: edit.range.end, text: edit.text });
        let changed_rows = match fix.check.get() {
            Some(Check::Differs(found)) => Some(ChangedRows {
                tables: found.creates.clone(),
                inserts: found.inserts.clone(),
                rows: values(&found.expected),
                edited_rows: values(&found.actual),
            }),
            _ => None,
        };
        Some(Fix { title: fix.title.clone(), keeps_rows: fix.keeps_rows(), edits: edits.collect(), changed_rows })
    }

    fn pruning(&self, node: &Plan) -> Option<Vec<Pruning>> {
        let (_, keys) = self.report.pruning.iter().find(|(own, _)| own.is(node))?;
        let of_key = |key: &KeyBounds| {
            let Bounds { below, above, listed, at_run_time, .. } = key.bounds;
            let column = key.column.as_str().into();
            Pruning {
                column,
                kind: key.kind.name(),
                bounded: key.bounds.is_bounded(),
                below,
                above,
                listed,
                at_run_time,
            }
        };
        Some(keys.iter().map(of_key).collect())
    }

    fn blocked(&self, index: usize) -> Option<Blocked> {
        let blocked = &self.report.trace.blocked[index];
        let search = self.report.search(index);
        Some(Blocked {
            rule: blocked.rule.name,
            condition: blocked.subject().into_owned(),
            line: blocked.span(&self.report.trace).map(|span| span.line()),
            kind: blocked.obstacle.kind.name()?,
            why: blocked.obstacle.why.clone(),
            help: self.report.help(index),
            fix: self.report.fixes(index).first().and_then(|fix| self.fix(fix)),
            blocker_line: blocked.obstacle.blocker.as_ref().map(|span| span.line()),
            counterexample: search.and_then(|search| match search {
                Search::Found(found) => Some(Counterexample {
                    tables: found.difference.creates.clone(),
                    inserts: found.difference.inserts.clone(),
                    wrong_sql: self.sql(&found.wrong, self.dialect.unwrap_or(OutputDialect::DuckDb)).ok(),
                    rows: values(&found.difference.expected),
                    wrong_rows: values(&found.difference.actual),
                }),
                _ => None,
            }),
            no_counterexample: search.and_then(|search| match search {
                Search::Found(_) => None,
                Search::NotFound { databases, is_cut_short } => {
                    let when = if *is_cut_short { ", by the time limit" } else { "" };
                    Some(format!("none was found in {databases} databases{when}"))
                }
                Search::NotRun(reason) => Some(reason.clone()),
            }),
        })
    }

    fn node(&self, node: &Plan, moment: Moment) -> Node {
        let report = self.report;
        let scan = node.as_scan();
        let join = node.as_join();
        let has_conditions = scan.is_some() || join.is_some() || node.as_filter().is_some();
        let is_whole_plan = moment != Moment::Between;
        let count = if is_whole_plan { report.counts.as_ref().and_then(|counts| counts.of(node)) } else { None };
        Node {
            op: op_name(node),
            label: node.label(),
            correlated: node.is_correlated(),
            table: scan.map(|scan| scan.table.name().as_str().into()),
            columns: scan
                .map(|scan| scan.columns.iter().map(|(at, _)| scan.table.columns[*at].name.as_str().into()).collect()),
            kind: join.map(plan::Join::kind_name),
            null_aware: join
                .filter(|join| matches!(join.kind, plan::JoinKind::Anti | plan::JoinKind::Mark))
                .map(|join| !join.null_aware.is_empty()),
            method: (moment == Moment::Last && report.rule_set.engine != Engine::Default)
                .then(|| join_method(node, report.rule_set.profile()))
                .flatten(),
            conditions: has_conditions.then(|| node.conjuncts().map(|conjunct| condition(node, conjunct)).collect()),
            dynamic_filters: scan
                .map(|scan| scan.dynamic_filters.iter().map(|(column, key)| format!("{column} from {key}")).collect())
                .filter(|list: &Vec<_>| !list.is_empty()),
            rows: if let Some(Count::Rows(rows)) = count { Some(rows) } else { None },
            pruning: if moment == Moment::Last { self.pruning(node) } else { None },
            storage: if is_whole_plan { scan.and_then(|scan| self.storage(scan, moment)) } else { None },
            inputs: Some(node.inputs().iter().map(|input| self.node(input, moment)).collect()),
            subqueries: Some(node.subqueries().iter().map(|subquery| self.node(&subquery.plan, moment)).collect()),
        }
    }

    fn storage(&self, scan: &plan::Scan, moment: Moment) -> Option<Storage> {
        let is_it = |own: &plan::Scan| {
            if moment == Moment::Last { own.id == scan.id } else { own.table.name() == scan.table.name() }
        };
        let found = self.report.readings.iter().find(|reading| reading.node.as_scan().is_some_and(is_it))?;
        let Reading::Parquet(pruning) = &found.reading else { return None };
        // Before any rewrite, a scan has no filter and reads every column.
        let read = |share: crate::storage::Share| if moment == Moment::Last { share.read } else { share.total };
        let file = |file: &crate::storage::FileReading| File {
            path: file.path.display().to_string(),
            read: if moment == Moment::Last { file.read.clone() } else { (0..file.row_groups).collect() },
        };
        Some(Storage {
            row_groups: pruning.row_groups.total,
            row_groups_read: read(pruning.row_groups),
            bytes: pruning.bytes.total,
            bytes_read: read(pruning.bytes),
            files: pruning.read.iter().map(file).collect(),
        })
    }
}

fn condition(node: &Plan, conjunct: &plan::Conjunct) -> Condition {
    let scan = node.as_scan().or_else(|| node.as_filter().and_then(|_| node.input().as_scan()));
    let mut columns: Vec<String> =
        scan.iter().flat_map(|scan| scan.columns_tested(conjunct)).map(str::to_owned).collect();
    if scan.is_none() {
        columns.extend(
            conjunct.columns().iter().filter(|column| !column.is_rest()).map(|column| column.name.as_str().to_owned()),
        );
    }
    let origin = match conjunct.origin {
        Origin::Written => "written",
        Origin::Inferred => "inferred",
        Origin::NotNull => "not-null",
    };
    Condition { sql: conjunct.expr.text().into(), columns, origin }
}

fn op_name(node: &Plan) -> &'static str {
    match node.operator() {
        Operator::Scan(_) => "scan",
        Operator::Filter(_) => "filter",
        Operator::Project(_) => "project",
        Operator::Join(_) => "join",
        Operator::Aggregate(_) => "aggregate",
        Operator::Window(_) => "window",
        Operator::RowId(_) => "row_id",
        Operator::DistinctOn(_) => "distinct_on",
        Operator::Sort(_) => "sort",
        Operator::Limit(_) => "limit",
        Operator::SetOperation(set) => match set.kind {
            plan::SetKind::Union => "union",
            plan::SetKind::Intersect => "intersect",
            plan::SetKind::Except => "except",
        },
        Operator::Values(values) if values.rows.is_empty() => "empty",
        Operator::Values(_) => "values",
        Operator::With(_) => "with",
        Operator::CteRef(_) => "cte_ref",
        Operator::Unnest(_) => "unnest",
        Operator::AsOf(_) => "asof_join",
        Operator::Opaque(_) => "opaque",
    }
}

/// What became of each file, one to a line.
pub fn files(accounts: &[FileAccount]) -> String {
    let line = |account: &FileAccount| {
        serde_json::json!({"path": account.path, "status": account.status.name(), "why": account.why}).to_string()
    };
    format!("[\n{}\n]", accounts.iter().map(line).collect::<Vec<_>>().join(",\n"))
}
