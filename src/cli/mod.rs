//! Arguments, commands and the exit status.

mod actions;
mod args;
mod check;
mod console;
mod diff;
mod explain;
mod learn;
mod lint;
mod snapshot;
mod teach;
mod values;
mod words;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::project::Problem;
use args::{CheckArgs, Cli, Command};
use console::{Console, Status};

/// Runs the `explain` command on this process's arguments.
pub fn main() -> ExitCode {
    let (cli, note) = words::parse(std::env::args_os().collect());
    // A bug is reported as an error on the query that met it. A developer can still ask for the trace.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let outcome = crate::planner::with_deep_stack(|| crate::planner::contained(|| run(&cli, note.as_deref())));
    let status = outcome.map_err(anyhow::Error::msg).flatten().unwrap_or_else(|error| {
        drop(std::io::stderr().write_all(console::error_line(&error).as_bytes()));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn run(cli: &Cli, note: Option<&str>) -> anyhow::Result<Status> {
    let mut console = match &cli.command {
        Some(Command::Snapshot { gate, .. } | Command::Check(CheckArgs { gate, .. })) => {
            Console::new(&gate.terminal, None)
        }
        Some(Command::Rules { output, .. } | Command::Learn(learn::LearnArgs { output, .. })) => {
            Console::new(&output.terminal, output.file.as_deref())
        }
        Some(Command::Lint(args)) => Console::new(&args.terminal, args.file.as_deref()),
        Some(Command::Diff(args)) => Console::new(&args.terminal, args.file.as_deref()),
        Some(Command::Completions { .. }) | None => {
            Console::new(&cli.explain.output.terminal, cli.explain.output.file.as_deref())
        }
    };
    if let Some(note) = note {
        console.report(Problem::Warning(note.to_owned()));
    }
    if let Err(problem) = dispatch(cli, &mut console) {
        console.report(problem);
    }
    console.finish()
}

fn dispatch(cli: &Cli, console: &mut Console) -> Result<(), Problem> {
    match &cli.command {
        None => explain::run(&cli.explain, console),
        Some(Command::Snapshot { gate, prune }) => snapshot::run(gate, *prune, console),
        Some(Command::Check(args)) => check::run(args, console),
        Some(Command::Lint(args)) => lint::run(args, console),
        Some(Command::Rules { rule, output }) => teach::rules(rule.as_deref(), output, console),
        Some(Command::Learn(args)) => learn::run(args, console),
        Some(Command::Diff(args)) => diff::run(args, console),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "explain", &mut script);
            console.print(&String::from_utf8_lossy(&script));
            Ok(())
        }
    }
}
