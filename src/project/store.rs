//! Which files the gate looks at, and where their snapshots are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::paths::{absolute, from_here, shown, way_from};
use super::reader::Reader;
use super::settings::Settings;
use super::walk::query_files;
use super::writer::replace_file;
use crate::snapshot::{Snapshot, Version};

/// A query file, and the place of its snapshot.
pub struct TrackedFile {
    pub source: PathBuf,
    pub snapshot: PathBuf,
}

/// A snapshot whose query file is gone.
pub struct Orphan {
    pub path: PathBuf,
    /// Where its query file was.
    pub source: PathBuf,
    pub snapshot: Snapshot,
}

pub struct Store {
    folder: PathBuf,
    root: PathBuf,
    reader: Reader,
    pub files: Vec<TrackedFile>,
    /// Each folder that was walked, after the folder of the store that mirrors it.
    mirrors: Vec<(PathBuf, PathBuf)>,
}

pub fn paths_to_check(given: &[PathBuf], settings: &Settings) -> Result<Vec<PathBuf>> {
    if given.iter().any(|path| path == Path::new("-")) {
        bail!("a plan is compared with that of the same file, so standard input cannot be checked");
    }
    Ok(settings.paths_or_default(given))
}

/// pre-commit passes every changed file, so the excludes hold for named files too.
pub fn files_to_check(path: &Path, settings: &Settings, reader: &Reader) -> Result<Vec<PathBuf>> {
    if settings.excludes(path) || settings.is_schema(path) {
        return Ok(Vec::new());
    }
    query_files(path, settings, reader)
}

impl Store {
    pub(super) fn find(given: &[PathBuf], folder: &Path, settings: &Settings, reader: &Reader) -> Result<Store> {
        let mut sources = BTreeMap::new();
        let mut mirrors = Vec::new();
        for path in paths_to_check(given, settings)? {
            let whole = absolute(&path);
            // What lies outside the project is mirrored from its own name down.
            let is_inside = whole.starts_with(&settings.root);
            let base = if is_inside { &settings.root } else { whole.parent().unwrap_or(&whole) };
            let mirrored = |path: &Path| folder.join(absolute(path).strip_prefix(base).unwrap_or(path));
            for source in files_to_check(&path, settings, reader)? {
                let mut snapshot = mirrored(&source).into_os_string();
                snapshot.push(".toml");
                if let Some(other) = sources.insert(PathBuf::from(snapshot), source.clone())
                    && absolute(&other) != absolute(&source)
                {
                    let [first, second] = [shown(&other), shown(&source)];
                    bail!("{first} and {second} would share a snapshot; run from a folder that holds both");
                }
            }
            if path.is_dir() {
                mirrors.push((mirrored(&path), path));
            }
        }
        let files = sources.into_iter().map(|(snapshot, source)| TrackedFile { source, snapshot }).collect();
        let store =
            Store { folder: folder.to_owned(), root: settings.root.clone(), reader: reader.clone(), files, mirrors };
        if let Some((_, walked)) = store.mirrors.first()
            && store.files.is_empty()
            && store.orphans().is_empty()
        {
            bail!("{} holds no .sql file", shown(walked));
        }
        Ok(store)
    }

    /// Those of the folders that were walked.
    pub fn orphans(&self) -> Vec<Orphan> {
        let mut orphans: Vec<Orphan> =
            self.mirrors.iter().flat_map(|(mirror, walked)| self.orphans_in(mirror, walked)).collect();
        orphans.sort_by(|a, b| a.path.cmp(&b.path));
        orphans.dedup_by(|a, b| a.path == b.path);
        orphans
    }

    /// Those of the whole project, since a file may have come from a folder that was not walked.
    pub fn all_orphans(&self) -> Vec<Orphan> {
        self.orphans_in(&self.folder, &from_here(&self.root))
    }

    fn orphans_in(&self, mirror: &Path, walked: &Path) -> Vec<Orphan> {
        let orphan = |path: PathBuf| {
            let source = walked.join(path.strip_prefix(mirror).ok()?.with_extension(""));
            if source.exists() || source.is_symlink() {
                return None;
            }
            // Nothing in the folder but a snapshot is ours to delete.
            let snapshot = self.open(&path)?;
            let source = source.strip_prefix(".").unwrap_or(&source).to_owned();
            (!self.may_have_source(&path, &snapshot)).then_some(Orphan { path, source, snapshot })
        };
        toml_files(mirror).filter_map(orphan).collect()
    }

    fn open(&self, path: &Path) -> Option<Snapshot> {
        Snapshot::parse(&self.reader.read(path).ok()?).ok()
    }

    /// It may have been written from another folder, for a folder outside the project, or in a store inside this one.
    fn may_have_source(&self, path: &Path, snapshot: &Snapshot) -> bool {
        let in_store = path.strip_prefix(&self.folder).unwrap_or(path).with_extension("");
        if let Some(source) = &snapshot.source {
            return absolute(&path.with_file_name(source)).is_file() || self.root.join(in_store).is_file();
        }
        // Format 1 does not say, so it is kept if any such reading finds a file.
        let store = absolute(&self.folder);
        let names: Vec<_> = in_store.iter().collect();
        let mut endings = (0..names.len()).map(|skipped| names[skipped..].iter().collect::<PathBuf>());
        endings.any(|ending| store.ancestors().skip(1).chain([&*self.root]).any(|root| root.join(&ending).is_file()))
    }

    /// Whether the release that last wrote here knew only format 1.
    pub fn has_first_version(&self) -> bool {
        toml_files(&self.folder).filter_map(|path| self.open(&path)).any(|own| own.version() == Version::First)
    }

    /// Gives false if the file already holds just that.
    pub fn write(&self, tracked: &TrackedFile, mut snapshot: Snapshot) -> Result<bool> {
        let folder = tracked.snapshot.parent().unwrap_or(Path::new(""));
        snapshot.source = Some(shown(&way_from(folder, &tracked.source)));
        let text = snapshot.text();
        let old = self.reader.read(&tracked.snapshot).unwrap_or_default();
        if old == text {
            return Ok(false);
        }
        self.refuse_link(&tracked.snapshot)?;
        if old.parse::<toml::Table>().is_ok_and(|own| !own.is_empty() && !own.contains_key("version")) {
            bail!("{} is not a snapshot, so it is not replaced; move or delete it", shown(&tracked.snapshot));
        }
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", shown(folder)))?;
        replace_file(&tracked.snapshot, text)?;
        Ok(true)
    }

    pub fn delete(&self, orphan: &Orphan) -> Result<()> {
        self.refuse_link(&orphan.path)?;
        std::fs::remove_file(&orphan.path).with_context(|| format!("cannot delete {}", shown(&orphan.path)))
    }

    /// A link in the store, which any commit can add, may lead to a file that is not ours.
    fn refuse_link(&self, path: &Path) -> Result<()> {
        match path.ancestors().take_while(|part| *part != self.folder).find(|part| part.is_symlink()) {
            Some(link) => bail!("{} is a symbolic link, and no snapshot is changed through one", shown(link)),
            None => Ok(()),
        }
    }
}

fn toml_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
}
