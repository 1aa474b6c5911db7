//! Finds the SQL files below a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::paths::{absolute, shown};
use super::reader::Reader;
use super::revision::tracked_though_ignored;
use super::settings::Settings;

/// The file at a path, or the query files below it.
pub fn query_files(path: &Path, settings: &Settings, reader: &Reader) -> Result<Vec<PathBuf>> {
    if !reader.is_folder(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = sql_files(path, settings, reader)?;
    files.retain(|file| !settings.is_schema(file));
    Ok(files)
}

/// Every `.sql` below a folder, by name, but for what the settings exclude and what git ignores.
pub fn sql_files(folder: &Path, settings: &Settings, reader: &Reader) -> Result<Vec<PathBuf>> {
    let is_wanted = |file: &PathBuf| {
        let mut on_the_way = file.ancestors().take_while(|path| *path != folder);
        is_sql(file) && !on_the_way.any(|path| settings.excluded.matched(absolute(path), path != file).is_ignore())
    };
    let files = match reader.revision_for(folder) {
        Some(revision) => revision.files_below(folder).into_iter().filter(is_wanted).collect(),
        None => {
            let mut files = on_disk(folder, settings)?;
            if is_in_repository(folder) {
                files.extend(
                    tracked_though_ignored(folder).into_iter().filter(|file| is_wanted(file) && file.is_file()),
                );
                files.sort();
                files.dedup();
            }
            files
        }
    };
    Ok(files.into_iter().map(|path| path.strip_prefix(".").unwrap_or(&path).to_owned()).collect())
}

fn is_sql(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sql"))
}

fn is_in_repository(folder: &Path) -> bool {
    absolute(folder).ancestors().any(|above| above.join(".git").exists())
}

fn on_disk(folder: &Path, settings: &Settings) -> Result<Vec<PathBuf>> {
    let excluded = settings.excluded.clone();
    let mut walk = ignore::WalkBuilder::new(folder);
    // One person's ignores, global or in a folder above the repository, must not decide what the team's gate sees.
    walk.require_git(is_in_repository(folder)).git_global(false).git_exclude(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| !excluded.matched(absolute(entry.path()), entry.path().is_dir()).is_ignore());
    let mut files = Vec::new();
    for entry in walk.build() {
        let path = entry.with_context(|| format!("cannot read {}", shown(folder)))?.into_path();
        // Reading a pipe would wait for a writer. A link to nothing is kept, so that it is reported.
        if is_sql(&path) && (path.is_file() || !path.exists()) {
            files.push(path);
        }
    }
    Ok(files)
}
