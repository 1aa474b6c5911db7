//! Which files the gate looks at, and where their snapshots are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::cli::args::GateArgs;
use crate::cli::inputs::{self, absolute, shown};
use crate::cli::settings::Settings;
use crate::snapshot::Snapshot;

pub struct Target {
    pub source: PathBuf,
    pub snapshot: PathBuf,
}

pub struct Targets {
    pub files: Vec<Target>,
    /// Snapshots of files that a walked folder no longer has.
    pub orphans: Vec<PathBuf>,
}

impl Targets {
    pub fn find(args: &GateArgs, settings: &Settings) -> Result<Targets> {
        let store = args.snapshot_dir.as_ref().unwrap_or(&settings.snapshot_dir);
        let whole_project = [inputs::from_here(&settings.root)];
        let paths = [&args.paths, &settings.paths, &whole_project[..]].into_iter().find(|paths| !paths.is_empty());
        let (mut sources, mut mirrors) = (BTreeMap::new(), Vec::new());
        for path in paths.unwrap_or_default() {
            if path == Path::new("-") {
                bail!("a snapshot is named after its file, so standard input cannot have one");
            }
            let whole = absolute(path);
            // What lies outside the project is mirrored from its own name down.
            let base =
                if whole.starts_with(&settings.root) { &settings.root } else { whole.parent().unwrap_or(&whole) };
            let mirrored = |path: &Path| store.join(absolute(path).strip_prefix(base).unwrap_or(path));
            mirrors.extend(path.is_dir().then(|| (mirrored(path), path)));
            // pre-commit passes every changed file, so the excludes hold for named files too.
            let is_excluded = whole.starts_with(&settings.root)
                && settings.excluded.matched_path_or_any_parents(&whole, path.is_dir()).is_ignore();
            let is_schema = settings.schema.iter().any(|schema| whole.starts_with(absolute(schema)));
            for source in if is_excluded || is_schema { Vec::new() } else { inputs::expand(path, settings)? } {
                let mut snapshot = mirrored(&source).into_os_string();
                snapshot.push(".toml");
                match sources.insert(PathBuf::from(snapshot), source.clone()) {
                    Some(other) if absolute(&other) != absolute(&source) => {
                        bail!(
                            "{} and {} would share a snapshot; run from a folder that holds both",
                            shown(&other),
                            shown(&source)
                        )
                    }
                    _ => {}
                }
            }
        }
        let mut orphans = Vec::new();
        for (mirror, folder) in &mirrors {
            let walk = ignore::WalkBuilder::new(mirror).standard_filters(false).sort_by_file_name(Ord::cmp).build();
            let has_source =
                |path: &Path| path.strip_prefix(mirror).is_ok_and(|rest| folder.join(rest.with_extension("")).exists());
            let is_orphan = |path: &PathBuf| !sources.contains_key(path) && !has_source(path) && is_snapshot(path);
            orphans.extend(walk.flatten().map(ignore::DirEntry::into_path).filter(is_orphan));
        }
        orphans.sort();
        orphans.dedup();
        if sources.is_empty() && orphans.is_empty() && !mirrors.is_empty() {
            bail!("{} holds no .sql file", shown(mirrors[0].1));
        }
        Ok(Targets {
            files: sources.into_iter().map(|(snapshot, source)| Target { source, snapshot }).collect(),
            orphans,
        })
    }
}

/// Nothing else in the folder is ours to delete.
fn is_snapshot(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
        && inputs::read(path).is_ok_and(|text| Snapshot::parse(&text).is_ok())
}
