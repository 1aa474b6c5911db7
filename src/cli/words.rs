//! Settles whether a word on the command line is a command or a path.

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, Parser};

use super::args::{Cli, Command};

/// Commands whose names were paths in the first release, each with its name that never was.
const NEWER_COMMANDS: [(&str, &str); 2] = [("lint", "lint-queries"), ("diff", "diff-queries")];

/// The parsed arguments, and a note for the user if a command's name was taken as a path.
pub fn parse(mut words: Vec<OsString>) -> (Cli, Option<String>) {
    if let Some((cli, note)) = as_path(&words) {
        return (cli, Some(note));
    }
    if let Some(at) = late_command(&words) {
        words[1..=at].rotate_right(1);
    }
    let mut cli = Cli::parse_from(&words);
    if let Some(Command::Check(check)) = &mut cli.command {
        check.words = words[2..].iter().map(|word| word.to_string_lossy().into_owned()).collect();
    }
    (cli, None)
}

/// `explain lint`, where there is a folder of that name.
fn as_path(words: &[OsString]) -> Option<(Cli, String)> {
    let first = words.get(1)?;
    let (name, other_name) = NEWER_COMMANDS.into_iter().find(|(name, _)| first == name && Path::new(name).exists())?;
    let mut words = words.to_vec();
    words[1] = format!("./{name}").into();
    let mut cli = Cli::try_parse_from(words).ok()?;
    cli.explain.paths[0] = name.into();
    Some((cli, format!("`{name}` is a path here, so it is explained; for the command, run `explain {other_name}`")))
}

/// The place of a command that has only flags before it, as in `explain --width 90 rules`.
fn late_command(words: &[OsString]) -> Option<usize> {
    let definition = Cli::command();
    let is_command = |word: &OsString| definition.find_subcommand(word).is_some() && !Path::new(word).exists();
    let are_only_flags = |before: &[OsString]| {
        let is_bare = |cli: Cli| cli.command.is_none() && cli.explain.paths.is_empty();
        !before.contains(&"--".into()) && Cli::try_parse_from(before).is_ok_and(is_bare)
    };
    (2..words.len()).find(|&at| is_command(&words[at]) && are_only_flags(&words[..at]))
}
