//! What a lesson's directives show: tables, results, traces and comparisons.

use anyhow::Context;

use super::directive::{Directive, Flag, Kind};
use super::lesson::Lesson;
use crate::engine::{Engine, RuleSet};
use crate::plan::{Clause, Plan};
use crate::planner::{Job, Workspace, contained};
use crate::render::{Block, Detail, Lists, Table, View, rows_table};
use crate::report::{Report, Request};
use crate::source::{Diagnostic, ReadOptions};
use crate::storage::Data;

const SAMPLE: [(&str, &[u8]); 2] = [
    ("orders.parquet", include_bytes!("../../queries/lake/orders.parquet")),
    ("lineitem.parquet", include_bytes!("../../queries/lake/lineitem.parquet")),
];

/// What a lesson is given with.
pub struct Setting<'a> {
    pub view: &'a View,
    pub data: &'a Data,
    /// The user named files of data, so there are rows to count even with no INSERT.
    pub has_data: bool,
}

impl Setting<'_> {
    pub(super) fn exhibit(
        &self,
        lesson: &Lesson,
        directive: &Directive,
        queries: &[usize],
    ) -> Result<Vec<Block>, Diagnostic> {
        let jobs = queries.iter().map(|&at| lesson.job(at));
        let lists = if directive.has(Flag::Columns) { Lists::Whole } else { self.view.lists };
        let view = |detail| View { detail, lists, ..self.view.clone() };
        let mut blocks = Vec::new();
        match directive.kind {
            Kind::Tables => blocks.push(self.tables(lesson, directive)?),
            Kind::Grid => blocks.push(self.grid(jobs, directive)?),
            Kind::Exercise => blocks.extend(jobs.map(code)),
            Kind::Quiz | Kind::Solution => {}
            Kind::Rows => {
                for job in jobs {
                    blocks.extend([code(job), Block::Table(self.result("Result", text_of(job), job, directive)?)]);
                }
            }
            Kind::Compare => {
                for job in jobs {
                    let reports =
                        Engine::all().iter().map(|&engine| self.run(text_of(job), job, &under(engine), directive));
                    blocks.extend(view(Detail::Usual).blocks(&reports.collect::<Result<Vec<_>, _>>()?));
                }
            }
            Kind::Trace | Kind::Steps | Kind::Summary => {
                let detail = match directive.kind {
                    Kind::Steps => Detail::Steps,
                    Kind::Summary => Detail::Summary,
                    _ => Detail::Usual,
                };
                for job in jobs {
                    let report = self.report(job, directive, directive.has(Flag::Counterexamples))?;
                    blocks.extend(view(detail).blocks(&[report]));
                }
            }
        }
        Ok(blocks)
    }

    /// A query's report, with its rows if the lesson has any.
    pub(super) fn report(&self, job: &Job, directive: &Directive, counterexamples: bool) -> Result<Report, Diagnostic> {
        let has_rows = !job.inserts.is_empty() || self.has_data || directive.has(Flag::Sample);
        let rows = has_rows && !directive.has(Flag::NoRows);
        self.run(text_of(job), job, &Request { rows, counterexamples, ..under(directive.engine) }, directive)
    }

    fn result(&self, caption: &str, sql: &str, job: &Job, directive: &Directive) -> Result<Table, Diagnostic> {
        let report = self.run(sql, job, &Request { rows: true, ..Request::default() }, directive)?;
        match report.counts {
            Some(counts) => Ok(rows_table(caption, &counts.first_rows)),
            None => Err(Diagnostic::error(directive.span.clone(), "this query gave no result")),
        }
    }

    fn tables(&self, lesson: &Lesson, directive: &Directive) -> Result<Block, Diagnostic> {
        let at_directive = |message: String| Diagnostic::error(directive.span.clone(), message);
        let job =
            lesson.job_after(directive).ok_or_else(|| at_directive("the SQL after this cannot be read".into()))?;
        let table = |name: &String| {
            let result = self.result(name, &format!("SELECT * FROM {name}"), job, directive);
            result.map_err(|problem| at_directive(format!("cannot show {name}: {}", problem.message)))
        };
        Ok(Block::Tables(directive.words.iter().map(table).collect::<Result<_, _>>()?))
    }

    fn grid<'j>(&self, jobs: impl Iterator<Item = &'j Job>, directive: &Directive) -> Result<Block, Diagnostic> {
        let mut engines = vec![Engine::Default, directive.engine];
        engines.dedup();
        let mut rows = Vec::new();
        for job in jobs {
            let reports = engines.iter().map(|&engine| self.run(text_of(job), job, &under(engine), directive));
            let row = grid_row(&reports.collect::<Result<Vec<_>, _>>()?);
            rows.push(row.ok_or_else(|| job.error("a query of a @grid needs a join and a condition".into()))?);
        }
        let header: Vec<&str> =
            ["Join", "Condition"].into_iter().chain(engines.iter().map(|engine| engine.profile().name)).collect();
        Ok(Block::Table(Table::new(&header, rows)))
    }

    /// Runs `sql` on the tables that `job` knows.
    fn run(&self, sql: &str, job: &Job, request: &Request, directive: &Directive) -> Result<Report, Diagnostic> {
        if !directive.has(Flag::Sample) {
            return read_alone(sql, job, request, self.data);
        }
        let write_sample = || -> anyhow::Result<(tempfile::TempDir, Data)> {
            let folder = tempfile::tempdir().context("cannot make a folder for the sample files")?;
            for (name, bytes) in SAMPLE {
                std::fs::write(folder.path().join(name), bytes).context("cannot write the sample files")?;
            }
            let data = Data::open(&[folder.path().into()])?;
            Ok((folder, data))
        };
        let (_folder, data) = write_sample().map_err(|error| job.error(format!("{error:#}")))?;
        let mut report = read_alone(sql, job, request, &data)?;
        for reading in &mut report.readings {
            reading.path = reading.path.file_name().unwrap_or_default().into();
        }
        Ok(report)
    }
}

fn under(engine: Engine) -> Request {
    Request { rule_set: RuleSet { engine, ..RuleSet::default() }, ..Request::default() }
}

fn text_of(job: &Job) -> &str {
    job.query.tokens.span.text()
}

fn code(job: &Job) -> Block {
    Block::Code(text_of(job).into())
}

/// The query is read by itself, so that its lines count from 1, as the student sees them.
fn read_alone(sql: &str, job: &Job, request: &Request, data: &Data) -> Result<Report, Diagnostic> {
    let mut catalog = (*job.catalog).clone();
    data.declare(&mut catalog);
    let options = ReadOptions { dialect: Some(job.query.dialect), ..ReadOptions::default() };
    let workspace = Workspace { options, catalog: catalog.into(), ..Workspace::default() };
    let explain = || {
        let alone = workspace.jobs("query", sql).pop().unwrap_or_else(|| Err(job.error("this is no query".into())))?;
        let mut report = Report::new(&Job { inserts: job.inserts.clone(), ..alone }, request, data)?;
        report.problems.pop().map_or(Ok(report), Err)
    };
    let in_the_lesson = |problem: Diagnostic| {
        // A fault in the query is cited where the lesson has it, and one in an INSERT is there already.
        let written = &job.query.tokens.span;
        let range = problem.span.range();
        if problem.span.file.text != written.text() {
            return problem;
        }
        let start = written.range().start;
        Diagnostic { span: written.file.span(start + range.start..start + range.end), ..problem }
    };
    contained(explain).unwrap_or_else(|bug| Err(job.error(bug))).map_err(in_the_lesson)
}

/// The join as written, its last condition, and that condition's fate in each report.
fn grid_row(reports: &[Report]) -> Option<Vec<String>> {
    let query = &reports[0].trace.query;
    let kind = |plan: &Plan| plan.nodes().find_map(Plan::as_join).map(|join| join.kind);
    let written_kind = kind(&query.plan)?;
    let last = reports[0].trace.outcomes.len().checked_sub(1)?;
    let written = &query.conditions[reports[0].trace.outcomes[last].id.0];
    let fate = |report: &Report| {
        let place = if report.trace.outcomes[last].reaches().is_empty() { "stays" } else { "pushed" };
        match kind(&report.trace.after) {
            Some(now) if now != written_kind => format!("{place}; join turns {}", now.name()),
            _ => place.to_owned(),
        }
    };
    let in_where: Vec<&str> =
        query.conditions.iter().filter(|own| own.clause == Clause::Where).map(|own| own.text.as_str()).collect();
    let condition = match written.clause {
        Clause::On => format!("ON {}", written.text),
        Clause::Where => format!("WHERE {}", in_where.join(" AND ")),
        _ => written.text.clone(),
    };
    Some([written_kind.name().into(), condition].into_iter().chain(reports.iter().map(fate)).collect())
}
