//! Finds the SQL files below a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::paths::{absolute, shown};
use super::settings::Settings;

/// The file at a path, or the query files below it.
pub fn query_files(path: &Path, settings: &Settings) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = sql_files(path, settings)?;
    files.retain(|file| !settings.is_schema(file));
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
