//! What a lesson's `@` lines show: tables, results, traces and comparisons.

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;

use crate::engine::{Engine, RuleSet};
use crate::plan::{Clause, Plan};
use crate::render::{Block, Detail, Table, View, rows_table};
use crate::report::{Job, Report, Request, Workspace};
use crate::storage::Data;

const SAMPLE: [(&str, &[u8]); 2] = [
    ("orders.parquet", include_bytes!("../../queries/lake/orders.parquet")),
    ("lineitem.parquet", include_bytes!("../../queries/lake/lineitem.parquet")),
];

/// `queries` are those right after the directive, and `setting` is any that knows the lesson's tables.
pub fn blocks(directive: &str, queries: &[&Job], setting: &Job, view: &View) -> Result<Vec<Block>> {
    let words: Vec<&str> = directive.split(' ').collect();
    let engine = words.iter().find_map(|word| Engine::from_str(word, false).ok()).unwrap_or_default();
    let request = |engine| Request { rule_set: RuleSet { engine, ..RuleSet::default() }, ..Request::default() };
    let with_rows = Request {
        rows: !words.contains(&"no-rows"),
        counterexamples: words.contains(&"counterexamples"),
        ..request(engine)
    };
    let run = |sql: &str, request: &Request| report(sql, setting, request, &Data::default());
    let result = |caption: &str, sql: &str| -> Result<Table> {
        Ok(rows_table(caption, &run(sql, &with_rows)?.counts.context("a lesson's query gave no result")?.first_rows))
    };
    let texts: Vec<&str> = queries.iter().map(|job| job.query.tokens.span.text()).collect();
    Ok(match (words[0], texts.as_slice()) {
        ("tables", []) => {
            vec![Block::Tables(
                words[1..].iter().map(|name| result(name, &format!("SELECT * FROM {name}"))).collect::<Result<_>>()?,
            )]
        }
        ("rows", [sql]) => vec![Block::Code((*sql).into()), Block::Table(result("Result", sql)?)],
        (kind @ ("trace" | "summary"), [sql]) => {
            let report =
                if words.contains(&"sample") { on_sample(sql, setting, &with_rows)? } else { run(sql, &with_rows)? };
            let detail = if kind == "trace" { Detail::Steps } else { Detail::Summary };
            View { detail, ..view.clone() }.blocks(&[report])
        }
        ("compare", [sql]) => {
            view.blocks(&Engine::all().iter().map(|&engine| run(sql, &request(engine))).collect::<Result<Vec<_>>>()?)
        }
        ("grid", _) => {
            let row = |sql: &&str| grid_row(&[run(sql, &request(Engine::Default))?, run(sql, &request(engine))?]);
            let header = ["Join", "Condition", "default", engine.profile().name];
            vec![Block::Table(Table::new(&header, texts.iter().map(row).collect::<Result<_>>()?))]
        }
        _ => bail!("a lesson cannot show `@{directive}` of {} queries", texts.len()),
    })
}

/// The query is read by itself, so that its lines count from 1, as the student sees them.
fn report(sql: &str, setting: &Job, request: &Request, data: &Data) -> Result<Report> {
    let job = Workspace::default().jobs("query", sql).pop().context("a lesson's query is empty")?;
    let mut catalog = (*setting.catalog).clone();
    data.declare(&mut catalog);
    let job = job.map(|job| Job { catalog: catalog.into(), inserts: setting.inserts.clone(), ..job });
    let mut report =
        job.and_then(|job| Report::new(&job, request, data)).map_err(|problem| anyhow!(problem.message))?;
    report.problems.pop().map_or(Ok(report), |problem| Err(anyhow!(problem.message)))
}

fn on_sample(sql: &str, setting: &Job, request: &Request) -> Result<Report> {
    let folder = tempfile::tempdir().context("cannot make a folder for the lesson's sample files")?;
    for (name, bytes) in SAMPLE {
        std::fs::write(folder.path().join(name), bytes).context("cannot write the lesson's sample files")?;
    }
    let mut report = report(sql, setting, request, &Data::open(&[folder.path().into()])?)?;
    report.readings.iter_mut().for_each(|reading| reading.path = reading.path.file_name().unwrap_or_default().into());
    Ok(report)
}

/// The join as written, its last condition, and that condition's fate in each report.
fn grid_row(reports: &[Report]) -> Result<Vec<String>> {
    let query = &reports[0].trace.query;
    let kind = |plan: &Plan| plan.nodes().find_map(Plan::as_join).map(|join| join.kind);
    let written_kind = kind(&query.plan).context("a query of the grid has no join")?;
    let last = reports[0].trace.outcomes.len().checked_sub(1).context("a query of the grid has no condition")?;
    let written = &query.conditions[reports[0].trace.outcomes[last].id.0];
    let fate = |report: &Report| {
        let place = if report.trace.outcomes[last].reaches().is_empty() { "stays" } else { "pushed" };
        match kind(&report.trace.after) {
            Some(now) if now != written_kind => format!("{place}; join turns {}", now.name()),
            _ => place.to_owned(),
        }
    };
    let condition = format!("{} {}", if written.clause == Clause::On { "ON" } else { "WHERE" }, written.text);
    Ok([written_kind.name().into(), condition].into_iter().chain(reports.iter().map(fate)).collect())
}
