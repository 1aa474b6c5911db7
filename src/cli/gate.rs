//! `explain snapshot` and `explain check`.

mod annotation;

use std::path::Path;

use anyhow::{Context, anyhow};

use super::args::GateArgs;
use super::console::{Console, Status};
use crate::project::{Input, Problem, Project, Store, TrackedFile, name_of, replace_file, shown};
use crate::render::{self, Block};
use crate::report::{self, Job, Report, Request, Workspace};
use crate::snapshot::{self, Loss, Options, Snapshot, Standing};
use crate::storage::Data;

/// What the stored snapshot says of a file's present plans.
enum Verdict {
    /// The file holds no query, and never did.
    Nothing,
    Missing,
    Unreadable {
        cause: anyhow::Error,
        is_newer: bool,
    },
    OtherOptions(Vec<String>),
    Compared {
        standing: Standing,
        old_text: String,
        diff: String,
    },
}

struct Examined {
    problems: Vec<Problem>,
    text: String,
    verdict: Verdict,
    losses: Vec<Loss>,
}

impl Examined {
    /// If so, its snapshot would lack a query.
    fn has_error(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }
}

pub fn snapshot(args: &GateArgs, prune: bool, console: &mut Console) -> Result<(), Problem> {
    let (store, examined) = examine_all(args, console)?;
    let (mut written, mut unchanged) = (0, 0);
    for (tracked, file) in store.files.iter().zip(examined) {
        let has_error = file.has_error();
        file.problems.into_iter().for_each(|problem| console.report(problem));
        match file.verdict {
            _ if has_error => continue,
            Verdict::Nothing => continue,
            Verdict::Unreadable { cause, is_newer: true } => {
                console.report(cause.into());
                continue;
            }
            Verdict::Compared { old_text, .. } if old_text == file.text => {
                unchanged += 1;
                continue;
            }
            _ => {}
        }
        let folder = tracked.snapshot.parent().unwrap_or(Path::new(""));
        let made = std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", shown(folder)));
        if let Err(error) = made.and_then(|()| replace_file(&tracked.snapshot, &file.text)) {
            console.report(error.into());
            continue;
        }
        written += 1;
        say(console, &format!("wrote {}", shown(&tracked.snapshot)));
        file.losses.iter().for_each(|loss| show_loss(console, "accepted a loss", loss));
    }
    for orphan in &store.orphans {
        match prune.then(|| std::fs::remove_file(orphan).with_context(|| format!("cannot delete {}", shown(orphan)))) {
            None => say(console, &format!("{} has no query file; --prune deletes it", shown(orphan))),
            Some(Ok(())) => say(console, &format!("deleted {}", shown(orphan))),
            Some(Err(error)) => console.report(error.into()),
        }
    }
    say(console, &format!("{written} written, {unchanged} unchanged"));
    Ok(())
}

pub fn check(args: &GateArgs, regressions_only: bool, console: &mut Console) -> Result<(), Problem> {
    let (store, examined) = examine_all(args, console)?;
    let (mut checked, mut failed, mut changed) = (0, 0, 0);
    for (tracked, file) in store.files.iter().zip(examined) {
        let (name, has_error) = (shown(&tracked.source), file.has_error());
        file.problems.into_iter().for_each(|problem| {
            annotation::problem(console, &problem);
            console.report(problem);
        });
        checked += usize::from(!matches!(file.verdict, Verdict::Nothing));
        let change = match file.verdict {
            Verdict::Unreadable { cause, .. } => {
                console.report(cause.into());
                None
            }
            Verdict::OtherOptions(differences) => {
                let stored = shown(&tracked.snapshot);
                console.report(anyhow!("{stored} was made with other options: {}", differences.join("; ")).into());
                None
            }
            _ if has_error => None,
            Verdict::Nothing | Verdict::Compared { standing: Standing::Same, .. } => None,
            Verdict::Compared { standing: Standing::Replanned, .. } => {
                say(
                    console,
                    &format!(
                        "{name}: the query and schema are unchanged, but this version of explain plans it differently"
                    ),
                );
                None
            }
            Verdict::Missing => Some(("it has no snapshot", String::new())),
            Verdict::Compared { diff, .. } => Some(("its plan has changed", diff)),
        };
        changed += usize::from(change.is_some());
        failed += usize::from(!file.losses.is_empty() || change.is_some() && !regressions_only);
        if let Some((what, diff)) = change.filter(|(_, diff)| !regressions_only || diff.is_empty()) {
            say(console, &format!("{name}: {what}"));
            console.print(&diff);
            if file.losses.is_empty() && !regressions_only {
                annotation::error(console, &name, 1, "Plan changed", what);
            }
        }
        for loss in &file.losses {
            show_loss(console, "regression", loss);
            annotation::error(console, &loss.span.file.name, loss.span.line(), "Lost pushdown", &loss.text);
        }
    }
    store
        .orphans
        .iter()
        .for_each(|orphan| say(console, &format!("{} is an orphan: it has no query file", shown(orphan))));
    let has_orphans = !store.orphans.is_empty() && !regressions_only;
    let files = render::counted(checked as u64, "file");
    if failed > 0 || has_orphans {
        console.note(Status::Difference);
        console.say("");
        console.say(&format!("{files} checked, {failed} failed. To accept the new plans, run:"));
        console.say(&format!("  {}", accepting_command(has_orphans)));
    } else if console.status() == Status::Success {
        let harmless = if changed > 0 { format!(", {changed} changed with no loss") } else { String::new() };
        say(console, &format!("{files} checked, none failed{harmless}"));
    }
    Ok(())
}

fn say(console: &mut Console, text: &str) {
    console.say(text);
}

fn show_loss(console: &mut Console, label: &str, loss: &Loss) {
    let heading = format!("{}:{}: {label}", loss.span.file.name, loss.span.line());
    let view = render::View { style: console.style.clone(), ..render::View::default() };
    console.print(&view.lay_out(&[Block::section(heading, vec![Block::Paragraph(loss.text.clone())])]));
}

/// This very command line, as `snapshot`.
fn accepting_command(prune: bool) -> String {
    let given = std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned());
    let words = given.filter(|word| word != "--regressions-only").chain(prune.then(|| "--prune".into()));
    shell_words::join(["explain".into(), "snapshot".into()].into_iter().chain(words))
}

fn examine_all(args: &GateArgs, console: &mut Console) -> Result<(Store, Vec<Examined>), Problem> {
    let project = Project::open(&args.reading.overrides())?;
    let settings = &project.settings;
    let [rule_set] = settings.rule_sets.as_slice() else {
        return Err(anyhow!("a snapshot is of one engine; give each its own --snapshot-dir").into());
    };
    let store = project.store(&args.paths, args.snapshot_dir.as_deref())?;
    let (workspace, problems) = project.workspace(&Data::default())?;
    problems.into_iter().for_each(|problem| console.report(problem.into()));
    if console.status() == Status::BadInput {
        return Err(anyhow!("no plan was compared, since the schema has errors").into());
    }
    let names = |rules: &[&crate::rules::Rule]| rules.iter().map(|rule| rule.name.to_owned()).collect();
    let options = Options {
        engine: name_of(&rule_set.engine),
        dialect: settings.dialect.as_ref().map(name_of),
        schema: !settings.schema.is_empty(),
        views: settings.views.is_some(),
        enable: names(&rule_set.enabled),
        disable: names(&rule_set.disabled),
        variables: settings.variables.clone(),
    };
    let (request, color) = (Request { rule_set: rule_set.clone(), ..Request::default() }, console.style.color);
    let each = |tracked| examine(tracked, &project, &workspace, &request, &options, color);
    let examined = report::map_in_parallel(store.files.iter().collect(), each);
    Ok((store, examined))
}

fn examine(
    tracked: &TrackedFile,
    project: &Project,
    workspace: &Workspace,
    request: &Request,
    options: &Options,
    color: bool,
) -> Examined {
    let (mut jobs, mut problems) = (Vec::new(), Vec::new());
    for job in project.jobs(&Input::File(tracked.source.clone()), workspace) {
        job.map_or_else(|problem| problems.push(problem), |job| jobs.push(job));
    }
    let mut queries: Vec<(&Job, Report)> = Vec::new();
    for job in &jobs {
        match report::contained(|| Report::new(job, request, &Data::default()))
            .unwrap_or_else(|bug| Err(job.error(bug)))
        {
            Ok(report) => queries.push((job, report)),
            Err(problem) => problems.push(problem.into()),
        }
    }
    let (new, mut losses) = (Snapshot::new(options.clone(), &queries), Vec::new());
    let unreadable = |cause: anyhow::Error, is_newer| {
        let remedy = if is_newer { "" } else { "; `explain snapshot` writes it again" };
        Verdict::Unreadable { cause: anyhow!("cannot read {}: {cause:#}{remedy}", shown(&tracked.snapshot)), is_newer }
    };
    let verdict = match tracked.snapshot.exists().then(|| project.read(&tracked.snapshot)) {
        None if jobs.is_empty() => Verdict::Nothing,
        None => Verdict::Missing,
        Some(Err(cause)) => Verdict::Unreadable { cause, is_newer: false },
        Some(Ok(old_text)) => match Snapshot::parse(&old_text) {
            Err(cause) => unreadable(cause, Snapshot::is_newer(&old_text)),
            Ok(old) if old.options != *options => Verdict::OtherOptions(old.options.differences(options)),
            Ok(old) => {
                losses = snapshot::losses(&old, &new, &queries);
                let standing = old.standing(&new, &queries.iter().map(|(job, _)| *job).collect::<Vec<_>>());
                Verdict::Compared {
                    standing,
                    diff: render::line_diff(&old.text_to_compare(), &new.text_to_compare(), color),
                    old_text,
                }
            }
        },
    };
    Examined { problems, text: new.text(), verdict, losses }
}
