//! Failures as GitHub Actions annotations, which show on the lines of a pull request.

use std::path::Path;

use crate::cli::console::Console;
use crate::project::{Problem, absolute, shown};
use crate::render::harmless;
use crate::source::Severity;

pub fn error(console: &mut Console, file: &str, line: u32, title: &str, message: &str) {
    if std::env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    // GitHub wants the path from the top of the repository, wherever the job runs.
    let whole = absolute(Path::new(file));
    let top = std::env::var_os("GITHUB_WORKSPACE");
    let file = top.and_then(|top| whole.strip_prefix(top).ok()).map_or_else(|| file.into(), shown);
    let escaped = |text: &str| harmless(text).replace('%', "%25");
    let file = escaped(&file).replace(':', "%3A").replace(',', "%2C");
    console.print(&format!("::error file={file},line={line},title={title}::{}\n", escaped(message)));
}

pub fn problem(console: &mut Console, problem: &Problem) {
    if let Problem::At(own) = problem
        && own.severity == Severity::Error
    {
        error(console, &own.span.file.name, own.span.line(), "Not explained", &own.message);
    }
}
