//! Finds the SQL files that the paths name, and reads them.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::settings::Settings;
use crate::source::{closest, decode};

const LARGEST_FILE: u64 = 256 << 20;

pub enum Input {
    File(PathBuf),
    Standard,
    Command(String),
}

impl Input {
    pub fn name(&self) -> String {
        match self {
            Input::File(path) => shown(path),
            Input::Standard => "<stdin>".into(),
            Input::Command(_) => "<command>".into(),
        }
    }

    pub fn text(&self) -> Result<String> {
        match self {
            Input::File(path) => read(path),
            Input::Standard => text_of(std::io::stdin().lock()).context("cannot read standard input"),
            Input::Command(sql) => decode(sql.as_bytes()),
        }
    }
}

/// The file at a path, or the query files below it.
pub fn expand(path: &Path, settings: &Settings) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let schemas: Vec<PathBuf> = settings.schema.iter().map(|schema| absolute(schema)).collect();
    let mut files = sql_files(path, settings)?;
    files.retain(|file| schemas.iter().all(|schema| !absolute(file).starts_with(schema)));
    Ok(files)
}

/// Every `.sql` below a folder, by name, but for what `.gitignore` and the settings exclude.
pub fn sql_files(folder: &Path, settings: &Settings) -> Result<Vec<PathBuf>> {
    let excluded = settings.excluded.clone();
    let mut walk = ignore::WalkBuilder::new(folder);
    // One person's global ignores must not decide what the team's gate sees.
    walk.require_git(false).git_global(false).git_exclude(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| !excluded.matched(absolute(entry.path()), entry.path().is_dir()).is_ignore());
    let mut files = Vec::new();
    for entry in walk.build() {
        let path = entry.with_context(|| format!("cannot read {}", shown(folder)))?.into_path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sql")) && !path.is_dir() {
            files.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(files)
}

pub fn read(path: &Path) -> Result<String> {
    let file = std::fs::File::open(path).map_err(|error| match near_miss(path) {
        Some(near) if error.kind() == std::io::ErrorKind::NotFound => {
            anyhow!("there is no such file; did you mean `{near}`?")
        }
        _ => error.into(),
    });
    file.and_then(text_of).with_context(|| format!("cannot read {}", shown(path)))
}

fn text_of(reader: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    if reader.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        bail!("it is larger than {} MiB, which is the limit", LARGEST_FILE >> 20);
    }
    decode(&bytes)
}

/// A file or a command that a missing path may be a slip for.
fn near_miss(path: &Path) -> Option<String> {
    let siblings = absolute(path).parent()?.read_dir().ok()?.flatten();
    let names: Vec<String> = siblings.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let file = closest(path.file_name()?.to_str()?, names.iter().map(String::as_str));
    let command = closest(path.to_str()?, ["snapshot", "check", "rules", "learn", "completions"]);
    command.map(|command| format!("explain {command}")).or(file.map(|name| shown(&path.with_file_name(name))))
}

/// With `.` and `..` worked out, and links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// The way to a path from the current folder.
pub fn from_here(path: &Path) -> PathBuf {
    let (path, here) = (absolute(path), absolute(Path::new(".")));
    let Some((up, rest)) =
        here.ancestors().enumerate().find_map(|(up, folder)| Some((up, path.strip_prefix(folder).ok()?)))
    else {
        return path;
    };
    let way: PathBuf = std::iter::repeat_n(Component::ParentDir, up).chain(rest.components()).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// With forward slashes on every system, so that output can be compared.
pub fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
