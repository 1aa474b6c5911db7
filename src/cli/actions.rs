//! GitHub Actions: annotations, which show on the lines of a pull request, and the step's summary.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

use super::console::Console;
use crate::draw::harmless;
use crate::project::{Problem, absolute, shown};
use crate::render::{Block, Format, View};
use crate::source::Severity;

/// GitHub shows no more errors of one step.
const MOST_ANNOTATIONS: usize = 10;
/// GitHub drops a summary of more than 1 MiB.
const MOST_SUMMARY_BYTES: usize = 900_000;

#[derive(Clone)]
pub struct Annotation {
    /// A file and a line.
    pub place: Option<(String, u32)>,
    pub title: String,
    pub message: String,
}

impl Annotation {
    pub fn new(file: &str, line: u32, title: &str, message: &str) -> Self {
        Self { place: Some((file.to_owned(), line)), title: title.to_owned(), message: message.to_owned() }
    }

    /// `None` if it is no error.
    pub fn of(problem: &Problem) -> Option<Self> {
        const TITLE: &str = "Not explained";
        match problem {
            Problem::At(own) if own.severity == Severity::Error => {
                Some(Self::new(&own.span.file.name, own.span.line(), TITLE, &own.message))
            }
            Problem::Whole(error) => Some(Self { place: None, title: TITLE.into(), message: format!("{error:#}") }),
            Problem::At(_) | Problem::Warning(_) => None,
        }
    }

    /// `file:line: message`, for a list.
    pub fn entry(&self) -> String {
        match &self.place {
            Some((file, line)) => format!("{file}:{line}: {}", self.message),
            None => self.message.clone(),
        }
    }

    fn command(&self) -> String {
        let escaped = |text: &str| harmless(text).replace('%', "%25");
        let place = self.place.as_ref().map_or_else(String::new, |(file, line)| {
            // GitHub wants the path from the top of the repository, wherever the job runs.
            let whole = absolute(Path::new(file));
            let top = std::env::var_os("GITHUB_WORKSPACE");
            let file = top.and_then(|top| whole.strip_prefix(top).ok()).map_or_else(|| file.clone(), shown);
            format!("file={},line={line},", escaped(&file).replace(':', "%3A").replace(',', "%2C"))
        });
        format!("::error {place}title={}::{}\n", self.title, escaped(&self.message))
    }
}

/// Does nothing outside Actions. Annotations go to standard error unless standard output is a log.
pub fn publish(console: &mut Console, annotations: &[Annotation], is_log: bool, summary: impl FnOnce() -> Vec<Block>) {
    if annotations.is_empty() || std::env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    let commands: String = annotations.iter().take(MOST_ANNOTATIONS).map(Annotation::command).collect();
    if is_log {
        console.print(&commands);
    } else {
        console.print_aside(&commands);
    }
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return };
    let mut text = View { format: Format::Markdown, ..View::default() }.lay_out(&summary());
    if text.len() > MOST_SUMMARY_BYTES {
        let line_end = text.as_bytes()[..MOST_SUMMARY_BYTES].iter().rposition(|&byte| byte == b'\n');
        text.truncate(line_end.unwrap_or(0));
        text += "\n\nThe rest is in the step's log.\n";
    }
    let file = std::fs::OpenOptions::new().create(true).append(true).open(path);
    if let Err(error) =
        file.and_then(|mut file| file.write_all(text.as_bytes())).context("cannot write the step's summary")
    {
        console.report(Problem::Warning(format!("{error:#}")));
    }
}
