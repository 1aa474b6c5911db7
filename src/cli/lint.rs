//! `explain lint`.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::actions::{self, Annotation};
use super::args::{LintArgs, LintFormat};
use super::console::{Console, Status};
use crate::lint::{self, Finding, Observed, Selection};
use crate::planner::{Job, Workspace, contained};
use crate::project::{Input, Problem, Project, replace_file};
use crate::render::{Block, counted};
use crate::report::{self, FileAccount, FileStatus, Report, Request};
use crate::source::{Diagnostic, Saved};
use crate::storage::Data;

/// Fixes that overlap are made in later rounds.
const MOST_ROUNDS: usize = 20;

struct Linter<'a> {
    project: &'a Project,
    workspace: Workspace,
    request: Request,
    selection: Selection,
}

/// What one text of an input shows.
struct Linted {
    saved: Arc<Saved>,
    findings: Vec<Finding>,
    problems: Vec<Problem>,
    queries: usize,
}

/// The text after every fix that keeps the rows, and the number of those.
struct Fixed {
    linted: Linted,
    count: usize,
}

pub fn run(args: &LintArgs, console: &mut Console) -> Result<(), Problem> {
    let project = Project::open(&args.reading.overrides())?;
    let mut errors = Vec::new();
    let mut report = |problem: Problem, console: &mut Console| {
        errors.extend(Annotation::of(&problem));
        console.report(problem);
    };
    let mut inputs = Vec::new();
    for found in project.inputs_to_lint(&args.paths) {
        found.map_or_else(|error| report(error.into(), console), |input| inputs.push(input));
    }
    if args.fix && inputs.iter().any(|input| !matches!(input, Input::File(_))) {
        return Err(anyhow!("--fix changes files, and standard input is none; --diff shows its fixes").into());
    }
    let (linter, problems) = Linter::new(&project, args)?;
    console.protect_inputs(&project, &inputs, &Data::default())?;
    problems.into_iter().for_each(|problem| report(problem.into(), console));

    let results = report::map_in_parallel(inputs.iter().collect(), |input| -> Result<_> {
        let linted = linter.lint(input, Arc::new(project.read_input(input)?));
        let fixed = if args.fix || args.diff { linter.fix(input, &linted) } else { None };
        Ok((linted, fixed))
    });
    console.protect_inputs(&project, &inputs, &Data::default())?;
    let mut findings = Vec::new();
    let mut files = Vec::new();
    let mut fix_count = 0;
    for (input, result) in inputs.iter().zip(results) {
        let mut account = FileAccount::new(input.name());
        let (mut linted, fixed) = match result {
            Ok(both) => both,
            Err(error) => {
                account.add_failure(format!("{error:#}"));
                files.push(account);
                report(error.into(), console);
                continue;
            }
        };
        if args.diff {
            show_fixes(input, &linted, fixed.as_ref(), console);
        } else if let Some(fixed) = fixed {
            match write(&project, input, &linted.saved, &fixed.linted.saved) {
                Ok(()) => {
                    fix_count += fixed.count;
                    linted = fixed.linted;
                }
                Err(error) => report(error.into(), console),
            }
        }
        if linted.queries > 0 {
            account.add_planned_query();
        }
        linted.problems.iter().for_each(|problem| problem.enter_in(&mut account));
        files.push(account);
        linted.problems.into_iter().for_each(|problem| report(problem, console));
        findings.extend(linted.findings);
    }

    if !findings.is_empty() {
        console.note(Status::Difference);
    }
    match args.format {
        LintFormat::Json => console.print(&lint::json(&findings, &files)),
        LintFormat::Sarif => {
            console.print(&lint::sarif(&findings, &errors.iter().map(Annotation::entry).collect::<Vec<_>>()))
        }
        LintFormat::Text if args.diff => console.print_aside(&format!("{}\n", total(&findings, &files, 0))),
        LintFormat::Text => {
            findings.iter().for_each(|finding| console.print_prose(&lint::finding_text(finding, &console.style)));
            console.say(&total(&findings, &files, fix_count));
            annotate(errors, &findings, console);
        }
    }
    Ok(())
}

impl<'a> Linter<'a> {
    fn new(project: &'a Project, args: &LintArgs) -> Result<(Self, Vec<Diagnostic>)> {
        let [rule_set] = project.settings.rule_sets.as_slice() else { bail!("lint follows one engine; name only one") };
        let (workspace, problems) = project.workspace(&Data::default())?;
        let mut selection = project.settings.lint.clone();
        selection.change(args.select.clone(), &args.ignore);
        selection.all_columns |= args.all_columns;
        let request = Request { rule_set: rule_set.clone(), ..Request::default() };
        Ok((Self { project, workspace, request, selection }, problems))
    }

    fn lint(&self, input: &Input, saved: Arc<Saved>) -> Linted {
        let mut problems = Vec::new();
        let mut observed = Vec::new();
        for job in self.project.jobs_in(input, &saved, &self.workspace) {
            match job.and_then(|job| Ok(self.observe(&job)?)) {
                Ok(own) => observed.push(own),
                Err(problem) => problems.push(problem),
            }
        }
        Linted { queries: observed.len(), findings: lint::findings(&input.name(), &saved, observed), problems, saved }
    }

    fn observe(&self, job: &Job) -> Result<Observed, Diagnostic> {
        let observe = || {
            let report = Report::new(job, &self.request, &Data::default())?;
            Ok(Observed::in_query(job, &report, &self.selection))
        };
        contained(observe).unwrap_or_else(|bug| Err(job.error(bug)))
    }

    /// `None` if nothing can be fixed. A round after which a query no longer plans is not kept.
    fn fix(&self, input: &Input, original: &Linted) -> Option<Fixed> {
        let mut fixed: Option<Fixed> = None;
        for _ in 0..MOST_ROUNDS {
            let last = fixed.as_ref().map_or(original, |fixed| &fixed.linted);
            let (edits, count) = lint::row_keeping_edits(&last.findings);
            if edits.is_empty() {
                break;
            }
            let Ok(edited) = last.saved.edited(&edits) else { break };
            let linted = self.lint(input, Arc::new(edited));
            if linted.queries != original.queries || linted.problems.len() > original.problems.len() {
                break;
            }
            fixed = Some(Fixed { linted, count: count + fixed.map_or(0, |fixed| fixed.count) });
        }
        fixed
    }
}

fn write(project: &Project, input: &Input, old: &Saved, new: &Saved) -> Result<()> {
    let Input::File(path) = input else { bail!("{} is no file", input.name()) };
    if project.read_input(input)?.bytes != old.bytes {
        bail!("{} has changed since it was read, so it is not fixed", input.name());
    }
    if path.metadata()?.permissions().readonly() {
        bail!("{} is read-only, so it is not fixed", input.name());
    }
    replace_file(path, &new.bytes)
}

fn show_fixes(input: &Input, linted: &Linted, fixed: Option<&Fixed>, console: &mut Console) {
    let color = console.style.color;
    if let Some(fixed) = fixed {
        console.print_prose(&lint::diff(&input.name(), &linted.saved, &fixed.linted.saved, color));
    }
    for finding in linted.findings.iter().filter(|finding| !finding.is_fixable()) {
        console.print_prose(&lint::suggestion(finding, &linted.saved, color));
    }
}

fn total(findings: &[Finding], files: &[FileAccount], fix_count: usize) -> String {
    let not_read = files.iter().filter(|file| matches!(file.status, FileStatus::Failed | FileStatus::Unread)).count();
    let mut files = counted(files.len() as u64, "file");
    if not_read > 0 {
        files += &format!(", of which {not_read} could not be read whole");
    }
    let mut text = match findings.len() {
        0 => format!("No finding in {files}"),
        count => format!("{} in {files}", counted(count as u64, "finding")),
    };
    if fix_count > 0 {
        text += &format!(", after {fix_count} fixed");
    }
    match findings.iter().filter(|finding| finding.is_fixable()).count() {
        0 => text + ".",
        fixable => format!("{text}; --fix mends {fixable}."),
    }
}

fn annotate(mut annotations: Vec<Annotation>, findings: &[Finding], console: &mut Console) {
    annotations.extend(findings.iter().map(|finding| {
        let message = format!("{} {}.", finding.message, finding.fix.title);
        Annotation::new(&finding.span.file.name, finding.span.line(), finding.code.name(), &message)
    }));
    let summary =
        || vec![Block::Heading("explain lint".into()), Block::bullets(annotations.iter().map(Annotation::entry))];
    actions::publish(console, &annotations, true, summary);
}
