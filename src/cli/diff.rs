//! `explain diff`: compares one query with each of the others.

use anyhow::anyhow;

use super::args::{DiffArgs, DiffFormat};
use super::console::{Console, Status};
use crate::planner::{Job, Workspace};
use crate::project::{Input, Problem, Project};
use crate::render::{Compared, Format, View};
use crate::report::{self, Diff, Differ, Verdict};
use crate::storage::Data;

/// What came of one of the other files.
struct Outcome {
    name: String,
    compared: Result<(Job, Diff), String>,
    problems: Vec<Problem>,
}

pub fn run(args: &DiffArgs, console: &mut Console) -> Result<(), Problem> {
    let project = Project::open(&args.reading.overrides())?;
    let data = Data::open(&[])?;
    let (workspace, problems) = project.workspace(&data)?;
    if args.query.is_dir() {
        return Err(anyhow!("{} is a folder; the first query must be a file", args.query.display()).into());
    }
    let mut inputs = project.inputs_at(&args.query)?;
    let mut missing = Vec::new();
    for path in &args.others {
        match project.inputs_at(path) {
            // A folder may hold the first query too.
            Ok(found) if path.is_dir() => inputs.extend(found.into_iter().filter(|input| !is_file(input, &args.query))),
            Ok(found) => inputs.extend(found),
            Err(error) => missing.push(Outcome::failed(path.display().to_string(), vec![error.into()])),
        }
    }
    console.protect_inputs(&project, &inputs, &data)?;
    problems.into_iter().for_each(|problem| console.report(problem.into()));
    if inputs.len() + missing.len() < 2 {
        return Err(anyhow!("there is no other query to compare {} with", inputs[0].name()).into());
    }

    let mut problems = Vec::new();
    let reference = last_query(&project, &inputs[0], &workspace, &mut problems);
    problems.into_iter().for_each(|problem| console.report(problem));
    let Some(reference) = reference else { return Ok(()) };
    report::check_binds(&reference)?;
    // The tables that the first file declares hold for all.
    let workspace = Workspace { catalog: reference.catalog.clone(), ..workspace };
    let differ = Differ { rule_set: project.settings.rule_sets[0].clone(), time_limit: args.time_limit };
    let progress = console.show_progress("Running on SQLite");
    progress.set_length(inputs.len() as u64 - 1);
    let mut outcomes = report::map_in_parallel(inputs[1..].iter().collect(), |input| {
        let mut problems = Vec::new();
        let job = last_query(&project, input, &workspace, &mut problems);
        let outcome = match job.map(|job| differ.diff(&reference, &job).map(|diff| (job, diff))) {
            Some(Ok(compared)) => Outcome { name: input.name(), compared: Ok(compared), problems },
            Some(Err(problem)) => Outcome::failed(input.name(), vec![problem.into()]),
            None => Outcome::failed(input.name(), problems),
        };
        progress.inc(1);
        outcome
    });
    outcomes.extend(missing);
    let groups = groups(&differ, &outcomes);
    let others = note_all(outcomes, console);
    let format = match args.format {
        DiffFormat::Text => Format::Text,
        DiffFormat::Json => Format::Json,
        DiffFormat::Markdown => Format::Markdown,
    };
    let text =
        View { format, style: console.style.clone(), ..View::default() }.diff(&inputs[0].name(), &others, &groups);
    if format == Format::Text {
        console.print_prose(&text);
    } else {
        console.print(&text);
    }
    Ok(())
}

impl Outcome {
    fn failed(name: String, problems: Vec<Problem>) -> Self {
        let cause = problems.iter().find_map(|problem| match problem {
            Problem::At(at) if problem.is_error() => Some(format!("line {}: {}", at.span.line(), at.message)),
            Problem::Whole(error) => Some(format!("{error:#}")),
            _ => None,
        });
        Self { name, compared: Err(cause.unwrap_or_default()), problems }
    }
}

fn is_file(input: &Input, path: &std::path::Path) -> bool {
    matches!(input, Input::File(own) if own.canonicalize().ok() == path.canonicalize().ok())
}

/// `None` if the file has an error or no query, which is then among the problems.
fn last_query(project: &Project, input: &Input, workspace: &Workspace, problems: &mut Vec<Problem>) -> Option<Job> {
    let mut jobs = Vec::new();
    for job in project.jobs(input, workspace) {
        match job {
            Ok(job) => jobs.push(job),
            Err(problem) => problems.push(problem),
        }
    }
    if problems.iter().any(Problem::is_error) {
        return None;
    }
    let count = jobs.len();
    let Some(mut last) = jobs.pop() else {
        problems.push(anyhow!("{} holds no query", input.name()).into());
        return None;
    };
    if count > 1 {
        last.choices.push(format!("{} holds {count} queries, and the last is the one meant", input.name()));
    }
    Some(last)
}

/// The positions of the outcomes that differ in one way.
fn groups(differ: &Differ, outcomes: &[Outcome]) -> Vec<Vec<usize>> {
    let mut positions = Vec::new();
    let mut failures = Vec::new();
    for (at, outcome) in outcomes.iter().enumerate() {
        if let Ok((job, diff @ Diff { verdict: Verdict::Differs(_), .. })) = &outcome.compared {
            positions.push(at);
            failures.push((job, diff));
        }
    }
    differ.grouped(&failures).into_iter().map(|group| group.into_iter().map(|at| positions[at]).collect()).collect()
}

/// Reports the problems, and settles the exit status.
fn note_all(outcomes: Vec<Outcome>, console: &mut Console) -> Vec<Compared> {
    let mut others: Vec<Compared> = Vec::new();
    for Outcome { name, compared, mut problems } in outcomes {
        let mut diff = compared.map(|(_, diff)| diff);
        // Those of the first file's INSERTs would come again with every other file.
        if let (Ok(diff), true) = (&mut diff, others.is_empty()) {
            problems.extend(diff.problems.drain(..).map(Problem::At));
        }
        problems.into_iter().for_each(|problem| console.report(problem));
        others.push(Compared { name, diff });
    }
    let verdicts = || others.iter().filter_map(|other| Some(&other.diff.as_ref().ok()?.verdict));
    if verdicts().any(|verdict| matches!(verdict, Verdict::Differs(_))) {
        console.note(Status::Difference);
    }
    if console.status() == Status::Success && verdicts().any(|verdict| matches!(verdict, Verdict::Unchecked(..))) {
        console.note(Status::Unchecked);
    }
    others
}
