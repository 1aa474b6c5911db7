//! Where results and problems go, and the exit status that they add up to.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstream::AutoStream;
use anyhow::{Context, Result};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::args::TerminalArgs;
use crate::render::{self, TextStyle};
use crate::source::{Diagnostic, Severity};

/// The worst thing that has happened so far. Its number is the exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Success = 0,
    Difference = 1,
    BadInput = 2,
}

/// Something wrong with one input, which does not stop the others.
pub enum Problem {
    At(Diagnostic),
    /// It has no place in a file.
    Whole(anyhow::Error),
}

pub struct Console {
    pub style: TextStyle,
    error_style: TextStyle,
    /// With `-o`, the file and what it will hold.
    file: Option<(PathBuf, String)>,
    progress: ProgressBar,
    is_closed: bool,
    status: Status,
}

impl Console {
    pub fn new(args: &TerminalArgs, file: Option<&Path>) -> Self {
        let file = file.filter(|path| *path != Path::new("-"));
        let uses_color = |detected: anstream::ColorChoice| match args.color {
            ColorChoice::Auto => detected != anstream::ColorChoice::Never,
            chosen => chosen == ColorChoice::Always,
        };
        let on_screen = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        let detected = on_screen.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).filter(|_| file.is_none());
        let width = args.width.map(usize::from).or(detected).unwrap_or(TextStyle::default().width).clamp(20, 10_000);
        let style = |color| TextStyle { width, color, ascii: args.ascii, whole_labels: false };
        let to_output = if file.is_some() { anstream::ColorChoice::Never } else { AutoStream::choice(&io::stdout()) };
        Self {
            style: style(uses_color(to_output)),
            error_style: style(uses_color(AutoStream::choice(&io::stderr()))),
            file: file.map(|path| (path.to_owned(), String::new())),
            progress: ProgressBar::hidden(),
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

    /// Whether no one reads the output any more.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn report(&mut self, problem: Problem) {
        let (text, severity) = match problem {
            Problem::At(diagnostic) => (render::diagnostic(&diagnostic, &self.error_style), diagnostic.severity),
            Problem::Whole(error) => (error_line(&error), Severity::Error),
        };
        if severity == Severity::Error {
            self.note(Status::BadInput);
        }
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

pub fn error_line(error: &anyhow::Error) -> String {
    format!("error: {}\n", render::harmless(&format!("{error:#}")))
}

/// Writes beside the file and renames, so that a reader sees the old content or the new.
pub fn replace_file(path: &Path, content: &str) -> Result<()> {
    let replace = || -> io::Result<()> {
        let old = path.metadata().ok();
        // A device or a pipe cannot be renamed over.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return std::fs::write(path, content);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        folder.metadata()?;
        // Made this way, it gets a new file's usual permissions and not a temporary file's.
        let mut draft =
            tempfile::Builder::new().prefix(".explain").make_in(folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(content.as_bytes())?;
        old.map(|old| draft.as_file().set_permissions(old.permissions())).transpose()?;
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
