//! Where results and problems go, and the exit status that they add up to.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstream::AutoStream;
use anyhow::Result;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::args::TerminalArgs;
use crate::draw::{TextStyle, harmless};
use crate::project::{Input, Problem, Project, replace_file};
use crate::render::{self};
use crate::storage::Data;

/// The worst thing that has happened so far. Its number is the exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Success = 0,
    Difference = 1,
    BadInput = 2,
    /// Noted only if nothing else has been, since it is not the worst.
    Unchecked = 3,
}

pub struct Console {
    pub style: TextStyle,
    error_style: TextStyle,
    /// With `-o`, the file and what it will hold.
    file: Option<(PathBuf, String)>,
    progress: ProgressBar,
    is_closed: bool,
    /// One fault in a file that many queries read, such as `dbt_project.yml`, is told once.
    last_report: String,
    status: Status,
}

impl Console {
    pub fn new(args: &TerminalArgs, file: Option<&Path>) -> Self {
        let file = file.filter(|path| *path != Path::new("-"));
        let uses_color = |detected: anstream::ColorChoice| match args.color {
            ColorChoice::Auto => detected != anstream::ColorChoice::Never,
            chosen => chosen == ColorChoice::Always,
        };
        let detected = if file.is_some() { None } else { screen_width() };
        let width = args.width.map(usize::from).or(detected).unwrap_or(TextStyle::default().width).clamp(20, 10_000);
        let style = |color| TextStyle { width, color, ascii: args.ascii };
        let to_output = if file.is_some() { anstream::ColorChoice::Never } else { AutoStream::choice(&io::stdout()) };
        Self {
            style: style(uses_color(to_output)),
            error_style: style(uses_color(AutoStream::choice(&io::stderr()))),
            file: file.map(|path| (path.to_owned(), String::new())),
            progress: ProgressBar::hidden(),
            last_report: String::new(),
            is_closed: false,
            status: Status::Success,
        }
    }

    /// A count of finished queries, shown only on a terminal.
    pub fn show_progress(&mut self, doing: &'static str) -> ProgressBar {
        if io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{spinner} {msg}: {pos} of {len} queries done, {elapsed}");
            self.progress = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::stderr()).with_message(doing);
            self.progress.set_style(style.expect("the template is valid").tick_chars("-\\|/ "));
            self.progress.enable_steady_tick(Duration::from_millis(150));
        }
        self.progress.clone()
    }

    pub fn print(&mut self, text: &str) {
        match &mut self.file {
            Some((_, content)) => content.push_str(text),
            None if self.is_closed => {}
            None => {
                let written =
                    self.progress.suspend(|| AutoStream::always(io::stdout().lock()).write_all(text.as_bytes()));
                self.is_closed = written.is_err();
                if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
                    self.report(Problem::Whole(anyhow::Error::new(error).context("cannot write the output")));
                }
            }
        }
    }

    /// For text that people read, where it may also be a CI log.
    pub fn print_prose(&mut self, text: &str) {
        if self.file.is_some() { self.print(text) } else { self.print(&defused(text)) }
    }

    /// One line, whatever `text` holds.
    pub fn say(&mut self, text: &str) {
        self.print_prose(&format!("{}\n", harmless(text)));
    }

    /// Fails, and leaves the `-o` file as it was, if the run has read it.
    pub fn protect_inputs(&mut self, project: &Project, inputs: &[Input], data: &Data) -> Result<()> {
        let Some((output, _)) = &self.file else { return Ok(()) };
        project.refuse_as_output(output, inputs, data).inspect_err(|_| {
            self.file = None;
            self.is_closed = true;
        })
    }

    /// Whether no one reads the output any more.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn report(&mut self, problem: Problem) {
        if problem.is_error() {
            self.note(Status::BadInput);
        }
        let text = match problem {
            Problem::At(diagnostic) => render::diagnostic(&diagnostic, &self.error_style),
            Problem::Whole(error) => error_line(&error),
            Problem::Warning(text) => format!("warning: {}\n", harmless(&text)),
        };
        if text != self.last_report {
            self.print_aside(&defused(&text));
            self.last_report = text;
        }
    }

    /// To standard error.
    pub fn print_aside(&mut self, text: &str) {
        // With standard error gone there is nowhere to say so.
        self.progress.suspend(|| drop(AutoStream::always(io::stderr().lock()).write_all(text.as_bytes())));
    }

    pub fn note(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// A run that gave nothing leaves the `-o` file as it was.
    pub fn finish(self) -> Result<Status> {
        self.progress.finish_and_clear();
        if let Some((path, content)) = self.file.filter(|(_, content)| !content.is_empty()) {
            replace_file(&path, &content)?;
        }
        Ok(self.status)
    }
}

/// A CI runner obeys a line of the log such as `::error::text`, and `##[error]` anywhere in one.
fn defused(text: &str) -> Cow<'_, str> {
    if !text.contains("::") && !text.contains("##") {
        return text.into();
    }
    let defused_line = |line: &str| {
        let visible = line.trim_start();
        let is_command = visible.strip_prefix("::").is_some_and(|rest| rest.contains("::"));
        let line = if is_command { line.replacen("::", "\\::", 1) } else { line.to_owned() };
        line.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    };
    text.split_inclusive('\n').map(defused_line).collect::<String>().into()
}

fn screen_width() -> Option<usize> {
    match terminal_size::terminal_size_of(io::stdout()) {
        Some((width, _)) => Some(usize::from(width.0)),
        None => std::env::var("COLUMNS").ok()?.parse().ok(),
    }
}

pub fn error_line(error: &anyhow::Error) -> String {
    format!("error: {}\n", harmless(&format!("{error:#}")))
}
