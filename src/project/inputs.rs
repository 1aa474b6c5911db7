//! Where queries come from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::paths::shown;
use super::reader::{Reader, bytes_of};
use super::settings::Settings;
use super::walk;
use crate::source::Saved;

pub enum Input {
    File(PathBuf),
    Standard,
    Command(String),
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Input::File(path) => Some(path),
            Input::Standard | Input::Command(_) => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Input::File(path) => shown(path),
            Input::Standard => "<stdin>".into(),
            Input::Command(_) => "<command>".into(),
        }
    }

    pub(super) fn read(&self, reader: &Reader) -> Result<Saved> {
        let bytes = match self {
            Input::File(path) => reader.bytes(path)?,
            Input::Standard => bytes_of(std::io::stdin().lock()).context("cannot read standard input")?,
            Input::Command(sql) => sql.clone().into_bytes(),
        };
        Saved::new(bytes).with_context(|| format!("cannot read {}", self.name()))
    }
}

pub fn at(path: &Path, settings: &Settings, reader: &Reader) -> Result<Vec<Input>> {
    if path == Path::new("-") {
        return Ok(vec![Input::Standard]);
    }
    let files = walk::query_files(path, settings, reader)?;
    if files.is_empty() {
        bail!("{} holds no .sql file", shown(path));
    }
    Ok(files.into_iter().map(Input::File).collect())
}
