//! The main job: explains every query of every input, on all cores and in a stable order.

use anyhow::anyhow;
use indicatif::ProgressBar;

use super::args::ExplainArgs;
use super::console::{Console, Status};
use crate::draw::TextStyle;
use crate::engine::{Engine, RuleSet};
use crate::planner::{Job, contained};
use crate::project::{Input, Problem, Project, Settings};
use crate::render::{Format, Totals, View};
use crate::report::{self, FileAccount, FileStatus, Focus, Report, Request};
use crate::source::Diagnostic;
use crate::storage::Data;

/// Files are read, and queries explained, this many at a time. It bounds the output that waits in memory.
const BATCH: usize = 32;

/// What came of one query.
#[derive(Default)]
struct Explained {
    /// Absent if the query failed, or `--why` and `--table` match nothing in it.
    part: Option<String>,
    problems: Vec<Problem>,
    differs: bool,
    is_planned: bool,
    totals: Totals,
}

impl Explained {
    fn enter_in(&self, account: &mut FileAccount) {
        if self.is_planned {
            account.add_planned_query();
        } else {
            self.problems.iter().for_each(|problem| problem.enter_in(account));
        }
    }

    fn failed(problem: Problem) -> Self {
        Self { totals: Totals::failures(usize::from(problem.is_error())), problems: vec![problem], ..Self::default() }
    }
}

enum Work {
    Done(Explained),
    /// One of a file's several queries, which can share the cores.
    Waiting(Job),
}

struct Task {
    requests: Vec<Request>,
    view: View,
    data: Data,
    /// Counts the queries found and finished, even when it is not shown.
    progress: ProgressBar,
}

pub fn run(args: &ExplainArgs, console: &mut Console) -> Result<(), Problem> {
    let project = Project::open(&args.reading.overrides())?;
    let inputs = gather(args, &project, console)?;
    let data = Data::open(&args.data)?;
    let (workspace, problems) = project.workspace(&data)?;
    console.protect_inputs(&project, &inputs, &data)?;
    problems.into_iter().for_each(|problem| console.report(problem.into()));
    let is_slow = args.verify || args.counterexamples || args.rows;
    let progress = if is_slow { console.show_progress("Running on SQLite") } else { ProgressBar::hidden() };
    progress.set_length(0);
    let task = Task { requests: requests(args, &project.settings), view: view(args, &console.style), data, progress };
    let [head, separator, _] = task.view.frame(&inputs.first().map(Input::name).unwrap_or_default());
    let mut parts = 0_usize;
    let mut totals = Totals::default();
    // A page names the queries that failed, but is not written for their sake alone.
    let mut failures = Vec::new();
    let mut accounts: Vec<FileAccount> = inputs.iter().map(|input| FileAccount::new(input.name())).collect();
    for (batch, accounts) in inputs.chunks(BATCH).zip(accounts.chunks_mut(BATCH)) {
        let begun = report::map_in_parallel(batch.iter().collect(), |input| {
            task.begin(project.jobs(input, &workspace), inputs.len() > 1)
        });
        let numbered = |(file, work): (usize, Vec<Work>)| work.into_iter().map(move |work| (file, work));
        let mut work = begun.into_iter().enumerate().flat_map(numbered).peekable();
        while work.peek().is_some() && !console.is_closed() {
            let some = work.by_ref().take(BATCH).collect();
            for (file, explained) in report::map_in_parallel(some, |(file, work)| (file, task.finish(work))) {
                explained.enter_in(&mut accounts[file]);
                if let Some(part) = explained.part {
                    console.print(if parts == 0 { &head } else { &separator });
                    failures.drain(..).for_each(|failure: String| console.print(&(failure + &separator)));
                    if args.output.format == Format::Text {
                        console.print_prose(&part);
                    } else {
                        console.print(&part);
                    }
                    parts += 1;
                }
                totals.add(explained.totals);
                failures.extend(explained.problems.iter().filter_map(|problem| failure(problem, &task.view)));
                console.note(if explained.differs { Status::Difference } else { Status::Success });
                explained.problems.into_iter().for_each(|problem| console.report(problem));
            }
        }
        if console.is_closed() {
            return Ok(());
        }
    }
    if args.verify && inputs.len() == 2 && parts == 2 {
        console
            .print_aside("note: --verify checks each query against its own steps; `explain diff` compares the two\n");
    }
    // Some files are read only once a query needs them.
    console.protect_inputs(&project, &inputs, &task.data)?;
    task.data.warnings().into_iter().for_each(|cause| console.report(Problem::Warning(cause)));
    let foot = task.view.foot(&accounts);
    totals.count_files(&accounts);
    // A script that reads our JSON gets some even when no query could be explained.
    if parts == 0 && args.output.format == Format::Json && args.output.file.is_none() {
        console.print(&head);
        console.print(&foot);
    }
    if parts > 0 {
        failures.iter().for_each(|failure| console.print(&format!("{separator}{failure}")));
        if inputs.len() > 1
            && let Some(part) = task.view.totals(&totals)
        {
            console.print(&separator);
            if args.output.format == Format::Text { console.print_prose(&part) } else { console.print(&part) }
        }
    }
    match parts {
        1.. => console.print(&foot),
        0 if console.status() == Status::BadInput => {}
        0 if task.progress.length() == Some(0) => return Err(no_query(&accounts)),
        0 => return Err(no_match(&task.view.focus)),
    }
    Ok(())
}

fn failure(problem: &Problem, view: &View) -> Option<String> {
    match problem {
        Problem::At(diagnostic) if problem.is_error() => view.failure_at(diagnostic),
        Problem::Whole(error) => view.failure("An input", &format!("{error:#}")),
        _ => None,
    }
}

fn no_query(accounts: &[FileAccount]) -> Problem {
    let is_any_unread = accounts.iter().any(|account| account.status == FileStatus::Unread);
    match accounts {
        [only] if is_any_unread => anyhow!("{} has no query that can be read", only.path).into(),
        [only] => anyhow!("{} holds no query", only.path).into(),
        _ if is_any_unread => anyhow!("none of the {} files has a query that can be read", accounts.len()).into(),
        _ => anyhow!("none of the {} files holds a query", accounts.len()).into(),
    }
}

fn no_match(focus: &Focus) -> Problem {
    let condition = focus.condition.as_ref().map(|wanted| match wanted.parse::<u32>() {
        Ok(line) => format!("a condition on line {line}"),
        Err(_) => format!("a condition that holds `{wanted}`"),
    });
    let wanted: Vec<String> =
        condition.into_iter().chain(focus.table.iter().map(|name| format!("a table named `{name}`"))).collect();
    anyhow!("no query has {}", wanted.join(" and ")).into()
}

fn gather(args: &ExplainArgs, project: &Project, console: &mut Console) -> Result<Vec<Input>, Problem> {
    let settings = &project.settings;
    let paths = if args.paths.is_empty() && args.sql.is_empty() { &settings.paths } else { &args.paths };
    if paths.is_empty() && args.sql.is_empty() {
        return Err(anyhow!(
            "give a SQL file, a folder, - for standard input, or -c 'SELECT ...'; --help has examples"
        )
        .into());
    }
    let mut found: Vec<Input> = args.sql.iter().cloned().map(Input::Command).collect();
    for path in paths {
        match project.inputs_at(path) {
            Ok(inputs) => found.extend(inputs),
            Err(error) => console.report(error.into()),
        }
    }
    Ok(found)
}

fn requests(args: &ExplainArgs, settings: &Settings) -> Vec<Request> {
    let mut rule_sets = settings.rule_sets.clone();
    if args.compare && rule_sets.len() == 1 {
        // The engine that was named comes first, since the others are described by how they differ from it.
        let first = rule_sets[0].clone();
        let others = Engine::all().iter().filter(|&&engine| engine != first.engine);
        rule_sets.extend(others.map(|&engine| RuleSet { engine, ..first.clone() }));
    }
    let ExplainArgs { step: last_step, verify, counterexamples, rows, time_limit, .. } = *args;
    let is_for_a_reader = matches!(args.output.format, Format::Text | Format::Markdown | Format::Html);
    let asks_own_engine = is_for_a_reader && !settings.names_an_engine && !args.compare;
    rule_sets
        .into_iter()
        .map(|rule_set| Request { rule_set, last_step, verify, counterexamples, rows, time_limit, asks_own_engine })
        .collect()
}

fn view(args: &ExplainArgs, style: &TextStyle) -> View {
    View {
        format: args.output.format,
        detail: args.detail(),
        focus: Focus { condition: args.why.clone(), table: args.table.clone() },
        dialect: args.output_dialect,
        lists: args.lists(),
        notation: args.output.notation,
        style: style.clone(),
    }
}

impl Task {
    /// A file's only query is explained at once: on another core, its syntax tree costs half as much again.
    fn begin(&self, jobs: Vec<Result<Job, Problem>>, among_files: bool) -> Vec<Work> {
        let queries = jobs.iter().flatten().count();
        self.progress.inc_length(queries as u64);
        let begin = |job| match job {
            Ok(job) if queries == 1 => Work::Done(self.explain(&job, among_files)),
            Ok(job) => Work::Waiting(job),
            Err(problem) => Work::Done(Explained::failed(problem)),
        };
        jobs.into_iter().map(begin).collect()
    }

    fn finish(&self, work: Work) -> Explained {
        match work {
            Work::Done(explained) => explained,
            Work::Waiting(job) => self.explain(&job, true),
        }
    }

    fn explain(&self, job: &Job, titled: bool) -> Explained {
        let explain = || -> Result<Explained, Diagnostic> {
            let reports = self.requests.iter().map(|request| Report::new(job, request, &self.data));
            let mut reports = reports.collect::<Result<Vec<Report>, _>>()?;
            let explained = Explained {
                part: self.view.part(&reports, titled).map_err(|cause| job.error(cause))?,
                totals: if titled { Totals::of(&reports[0], &self.view) } else { Totals::default() },
                is_planned: true,
                differs: reports.iter().flat_map(|report| &report.verification).any(|checks| checks.differs()),
                problems: reports[0].problems.drain(..).map(Problem::At).collect(),
            };
            // The run's only query is the last thing it does, and a large one is slow to free.
            if !titled {
                std::mem::forget(reports);
            }
            Ok(explained)
        };
        let explained = contained(explain).unwrap_or_else(|bug| Err(job.error(bug)));
        self.progress.inc(1);
        explained.unwrap_or_else(|problem| Explained::failed(problem.into()))
    }
}
