//! Reads the project's text files.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::paths::{absolute, shown};
use crate::source::{closest, decode};

const LARGEST_FILE: u64 = 256 << 20;
const COMMANDS: [&str; 5] = ["snapshot", "check", "rules", "learn", "completions"];

/// Every text file of a run is read through this.
#[derive(Default)]
pub struct Reader {}

impl Reader {
    pub fn read(&self, path: &Path) -> Result<String> {
        open(path).and_then(text_of).with_context(|| format!("cannot read {}", shown(path)))
    }
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| match near_miss(path) {
        Some(near) if error.kind() == ErrorKind::NotFound => anyhow!("there is no such file; did you mean `{near}`?"),
        _ => error.into(),
    })
}

pub fn text_of(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        bail!("it is larger than {} MiB, which is the limit", LARGEST_FILE >> 20);
    }
    decode(&bytes)
}

/// A file or a command that a missing path may be a slip for.
fn near_miss(path: &Path) -> Option<String> {
    let siblings = absolute(path).parent()?.read_dir().ok()?.flatten();
    if let Some(command) = closest(path.to_str()?, COMMANDS) {
        return Some(format!("explain {command}"));
    }
    let names: Vec<String> = siblings.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = closest(path.file_name()?.to_str()?, names.iter().map(String::as_str))?;
    Some(shown(&path.with_file_name(name)))
}
