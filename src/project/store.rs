//! Which files the gate looks at, and where their snapshots are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::paths::{absolute, from_here, shown};
use super::reader::Reader;
use super::settings::Settings;
use super::walk::query_files;
use crate::snapshot::Snapshot;

/// A query file, and the place of its snapshot.
pub struct TrackedFile {
    pub source: PathBuf,
    pub snapshot: PathBuf,
}

pub struct Store {
    pub files: Vec<TrackedFile>,
    /// Snapshots of files that a walked folder no longer has.
    pub orphans: Vec<PathBuf>,
}

impl Store {
    pub(super) fn find(given: &[PathBuf], store: &Path, settings: &Settings, reader: &Reader) -> Result<Store> {
        let whole_project = [from_here(&settings.root)];
        let paths = [given, &settings.paths, &whole_project].into_iter().find(|paths| !paths.is_empty());
        let mut sources = BTreeMap::new();
        let mut mirrors = Vec::new();
        for path in paths.unwrap_or_default() {
            if path == Path::new("-") {
                bail!("a snapshot is named after its file, so standard input cannot have one");
            }
            let whole = absolute(path);
            // What lies outside the project is mirrored from its own name down.
            let base =
                if whole.starts_with(&settings.root) { &settings.root } else { whole.parent().unwrap_or(&whole) };
            let mirrored = |path: &Path| store.join(absolute(path).strip_prefix(base).unwrap_or(path));
            if path.is_dir() {
                mirrors.push((mirrored(path), path));
            }
            // pre-commit passes every changed file, so the excludes hold for named files too.
            if settings.excludes(path) || settings.is_schema(path) {
                continue;
            }
            for source in query_files(path, settings, reader)? {
                let mut snapshot = mirrored(&source).into_os_string();
                snapshot.push(".toml");
                if let Some(other) = sources.insert(PathBuf::from(snapshot), source.clone())
                    && absolute(&other) != absolute(&source)
                {
                    bail!(
                        "{} and {} would share a snapshot; run from a folder that holds both",
                        shown(&other),
                        shown(&source)
                    );
                }
            }
        }
        let mut orphans = Vec::new();
        for (mirror, folder) in &mirrors {
            let walk = ignore::WalkBuilder::new(mirror).standard_filters(false).sort_by_file_name(Ord::cmp).build();
            let has_source =
                |path: &Path| path.strip_prefix(mirror).is_ok_and(|rest| folder.join(rest.with_extension("")).exists());
            let is_orphan =
                |path: &PathBuf| !sources.contains_key(path) && !has_source(path) && is_snapshot(path, reader);
            orphans.extend(walk.flatten().map(ignore::DirEntry::into_path).filter(is_orphan));
        }
        orphans.sort();
        orphans.dedup();
        if sources.is_empty() && orphans.is_empty() && !mirrors.is_empty() {
            bail!("{} holds no .sql file", shown(mirrors[0].1));
        }
        let files = sources.into_iter().map(|(snapshot, source)| TrackedFile { source, snapshot }).collect();
        Ok(Store { files, orphans })
    }
}

/// Nothing else in the folder is ours to delete.
fn is_snapshot(path: &Path, reader: &Reader) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
        && reader.read(path).is_ok_and(|text| Snapshot::parse(&text).is_ok())
}
