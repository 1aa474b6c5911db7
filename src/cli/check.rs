//! `explain check`.

use std::collections::BTreeSet;

use anyhow::anyhow;

use super::actions::{self, Annotation};
use super::args::{CheckArgs, CheckFormat};
use super::console::{Console, Status};
use crate::gate::{self, ALLOW_CODE, Examined, Finding, Planner, Purpose, Verdict};
use crate::project::{Problem, Project, shown};
use crate::render::{self, Block, Format, View, counted};
use crate::snapshot::Standing;

/// A finding names this many of the other files that it harms.
const MOST_NAMED: usize = 20;

/// A file whose plans are not those on record.
struct Change {
    file: String,
    what: String,
    texts: Vec<[String; 2]>,
    fails: bool,
}

#[derive(Default)]
struct Outcome {
    checked: usize,
    errors: Vec<Annotation>,
    findings: Vec<Finding>,
    changes: Vec<Change>,
    notices: Vec<String>,
    /// Orphans, when they fail the check.
    needs_pruning: bool,
}

pub fn run(args: &CheckArgs, console: &mut Console) -> Result<(), Problem> {
    let mut outcome = Outcome::default();
    if let Err(problem) = outcome.gather(args, console) {
        outcome.report(problem, console);
    }
    if outcome.has_failed() {
        console.note(Status::Difference);
    }
    match args.format {
        CheckFormat::Text => outcome.print(args, console),
        CheckFormat::Markdown => {
            let view = View { format: Format::Markdown, ..View::default() };
            console.print(&view.lay_out(&outcome.summary(args)));
        }
    }
    actions::publish(console, &outcome.annotations(), args.format == CheckFormat::Text, || outcome.summary(args));
    Ok(())
}

/// Plans made from a schema with errors would differ for that cause alone.
pub fn open_planner<'a>(project: &'a Project, report: &mut dyn FnMut(Problem)) -> Result<Planner<'a>, Problem> {
    let (planner, problems) = Planner::new(project)?;
    let problems: Vec<Problem> = problems.into_iter().map(Problem::At).collect();
    let has_error = problems.iter().any(Problem::is_error);
    problems.into_iter().for_each(report);
    if has_error {
        return Err(anyhow!("no plan was compared, since the schema has errors").into());
    }
    Ok(planner)
}

impl Outcome {
    fn report(&mut self, problem: Problem, console: &mut Console) {
        self.errors.extend(Annotation::of(&problem));
        console.report(problem);
    }

    fn gather(&mut self, args: &CheckArgs, console: &mut Console) -> Result<(), Problem> {
        let mut project = Project::open(&args.gate.reading.overrides())?;
        if args.base.is_some() && project.settings.manifest.take().is_some() {
            self.notices.push("the manifest is not used, since it describes only one of the two revisions".into());
        }
        let planner = open_planner(&project, &mut |problem| self.report(problem, console))?;
        let paths = &args.gate.paths;
        let mut orphans = Vec::new();
        let examined = match &args.base {
            Some(revision) => gate::examine_with_base(&planner, paths, revision)?,
            None => {
                let store = project.store(paths, args.gate.snapshot_dir.as_deref())?;
                orphans = store.orphans();
                gate::examine_with_snapshots(&planner, &store, Purpose::Check)
            }
        };
        self.findings = gate::findings(&project, &examined);
        let has_old_format = examined.iter().any(|file| file.has_old_format);
        for file in examined {
            self.add(file, args, console);
        }
        self.needs_pruning = !orphans.is_empty() && !args.regressions_only;
        self.notices
            .extend(orphans.iter().map(|own| format!("{} is an orphan: it has no query file", shown(&own.path))));
        if has_old_format {
            let notice = "some snapshots are of format 1, which shows only that a column has a filter; `explain \
                          snapshot` adds their bounds, and what dbt's macros and views hold";
            self.notices.push(notice.into());
        }
        Ok(())
    }

    fn add(&mut self, file: Examined, args: &CheckArgs, console: &mut Console) {
        let name = shown(&file.source);
        let has_error = file.has_error();
        file.problems.into_iter().for_each(|problem| self.report(problem, console));
        self.checked += usize::from(!matches!(file.verdict, Verdict::Nothing | Verdict::BrokenAtBase));
        let fails = !args.regressions_only;
        let mut change = |what: String, texts| self.changes.push(Change { file: name.clone(), what, texts, fails });
        let moved = file.moved_from.map(|from| format!("it has moved from {}", shown(&from)));
        match (file.verdict, moved, &args.base) {
            (Verdict::Unreadable { cause, .. } | Verdict::OtherOptions(cause), ..) => {
                self.report(cause.into(), console)
            }
            _ if has_error => {}
            (Verdict::Nothing, ..) => {}
            (Verdict::BrokenAtBase, _, base) => {
                let base = base.as_deref().unwrap_or_default();
                self.notices.push(format!("{name}: it is not checked, since it has errors both now and at {base}"));
            }
            (Verdict::New, _, Some(base)) => self.notices.push(format!("{name}: it has no plan at {base}")),
            (Verdict::New, _, None) => change("it has no snapshot".into(), Vec::new()),
            (Verdict::Compared(comparison), moved, base) => match (comparison.standing, moved) {
                (Standing::Changed, None) if comparison.changes.is_empty() => {
                    change("its queries are in another order".into(), Vec::new());
                }
                (Standing::Changed, None) => change("its plan has changed".into(), comparison.changes),
                (Standing::Changed, Some(moved)) => {
                    change(format!("{moved}, and its plan has changed"), comparison.changes)
                }
                (_, Some(moved)) if base.is_some() => self.notices.push(format!("{name}: {moved}")),
                (_, Some(moved)) => change(format!("{moved}, so it has no snapshot"), Vec::new()),
                (Standing::Replanned, None) => self.notices.push(format!(
                    "{name}: the query and schema are unchanged, but this version of explain plans it differently"
                )),
                (Standing::Same, None) => {}
            },
        }
    }

    fn regressions(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.fails)
    }

    fn harmed_files(&self) -> BTreeSet<&str> {
        self.regressions().flat_map(|finding| &finding.harmed).map(String::as_str).collect()
    }

    fn failed_files(&self) -> usize {
        let mut failed = self.harmed_files();
        failed.extend(self.changes.iter().filter(|change| change.fails).map(|change| change.file.as_str()));
        failed.len()
    }

    fn has_failed(&self) -> bool {
        self.failed_files() > 0 || self.needs_pruning
    }

    /// The worst first, since only the first few are shown.
    fn annotations(&self) -> Vec<Annotation> {
        let lost = self.regressions().map(|finding| {
            let message = [finding.text.clone()].into_iter().chain(also_harms(finding)).collect::<Vec<_>>().join(" ");
            Annotation::new(&finding.file, finding.line, "Lost pushdown", &message)
        });
        let harmed = self.harmed_files();
        let changed = self.changes.iter().filter(|change| change.fails && !harmed.contains(change.file.as_str()));
        let changed = changed.map(|change| Annotation::new(&change.file, 1, "Plan changed", &change.what));
        self.errors.iter().cloned().chain(lost).chain(changed).collect()
    }

    fn total(&self) -> String {
        let files = counted(self.checked as u64, "file");
        match self.changes.len() {
            _ if self.has_failed() => format!("{files} checked, {} failed.", self.failed_files()),
            _ if !self.errors.is_empty() => {
                format!("{files} checked, with {}", counted(self.errors.len() as u64, "error"))
            }
            0 => format!("{files} checked, none failed"),
            changed => format!("{files} checked, none failed, {changed} changed with no loss"),
        }
    }

    /// What to do about a failure: a sentence, and a line to copy.
    fn remedy(&self, args: &CheckArgs) -> Option<[String; 2]> {
        match args.base {
            _ if !self.has_failed() => None,
            None => Some(["To accept the new plans, run:".into(), accepting_command(args, self.needs_pruning)]),
            Some(_) if self.regressions().next().is_none() => {
                Some(["Nothing is lost. To fail only on a loss, add:".into(), "--regressions-only".into()])
            }
            Some(_) => Some([
                "To accept a loss, put this on its line or the line above:".into(),
                format!("-- explain: allow {ALLOW_CODE}"),
            ]),
        }
    }

    fn print(&self, args: &CheckArgs, console: &mut Console) {
        for change in self.changes.iter().filter(|change| change.fails || change.texts.is_empty()) {
            console.say(&format!("{}: {}", change.file, change.what));
            for [old, new] in &change.texts {
                console.print_prose(&render::line_diff(old, new, console.style.color));
            }
        }
        self.notices.iter().for_each(|notice| console.say(notice));
        self.findings
            .iter()
            .filter(|finding| !finding.fails)
            .for_each(|finding| show_finding(console, "notice", finding));
        self.regressions().for_each(|finding| show_finding(console, "regression", finding));
        if let Some([sentence, line]) = self.remedy(args) {
            console.say("");
            console.say(&format!("{} {sentence}", self.total()));
            console.say(&format!("  {line}"));
        } else if self.errors.is_empty() {
            console.say(&self.total());
        }
    }

    /// For a pull request. It has no diffs of plans, which would bury the rest.
    fn summary(&self, args: &CheckArgs) -> Vec<Block> {
        let mut blocks = vec![Block::Heading("explain check".into()), Block::Paragraph(self.total())];
        blocks.extend(self.regressions().map(|finding| finding_block("regression", finding)));
        let doubts = self.findings.iter().filter(|finding| !finding.fails);
        let doubts = doubts.map(|finding| format!("{}:{}: {}", finding.file, finding.line, finding.text));
        let lists: [(&str, Vec<String>); 3] = [
            ("Errors", self.errors.iter().map(Annotation::entry).collect()),
            ("Changes", self.changes.iter().map(|change| format!("{}: {}", change.file, change.what)).collect()),
            ("Notices", doubts.chain(self.notices.iter().cloned()).collect()),
        ];
        for (heading, entries) in lists.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            blocks.push(Block::section(heading, vec![Block::bullets(entries)]));
        }
        if let Some([sentence, line]) = self.remedy(args) {
            blocks.extend([Block::Paragraph(sentence), Block::Code(line)]);
        }
        blocks
    }
}

fn also_harms(finding: &Finding) -> Option<String> {
    let others = finding.others();
    let more = match others.len() {
        0 => return None,
        1..=MOST_NAMED => String::new(),
        count => format!(", and {} more", count - MOST_NAMED),
    };
    let named = others[..others.len().min(MOST_NAMED)].join(", ");
    Some(format!("It affects {}: {named}{more}.", counted(others.len() as u64, "other file")))
}

fn finding_block(label: &str, finding: &Finding) -> Block {
    let paragraphs = [finding.text.clone()].into_iter().chain(also_harms(finding)).map(Block::Paragraph);
    Block::section(format!("{}:{}: {label}", finding.file, finding.line), paragraphs.collect())
}

pub fn show_finding(console: &mut Console, label: &str, finding: &Finding) {
    let view = View { style: console.style.clone(), ..View::default() };
    console.print_prose(&view.lay_out(&[finding_block(label, finding)]));
}

/// This very command line, as `snapshot`.
fn accepting_command(args: &CheckArgs, prune: bool) -> String {
    let mut words = vec!["explain".to_owned(), "snapshot".to_owned()];
    let mut given = args.words.iter();
    while let Some(word) = given.next() {
        if word == "--format" {
            given.next();
        } else if word != "--regressions-only" && !word.starts_with("--format=") {
            words.push(word.clone());
        }
    }
    if prune {
        words.insert(2, "--prune".into());
    }
    shell_words::join(words)
}
