//! Reads the project's text files, as they are or as a git revision has them.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, bail};

use super::paths::{absolute, shown};
use super::revision::Revision;
use crate::source::{closest, decode};

const LARGEST_FILE: u64 = 256 << 20;
const COMMANDS: [&str; 7] = ["snapshot", "check", "lint", "diff", "rules", "learn", "completions"];

/// Every text file of a run is read through this.
#[derive(Clone, Default)]
pub struct Reader {
    revision: Option<Arc<Revision>>,
    read_so_far: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Reader {
    pub fn at(revision: Revision) -> Self {
        Self { revision: Some(Arc::new(revision)), ..Self::default() }
    }

    /// The revision that answers for this path, if the disk does not.
    pub(super) fn revision_for(&self, path: &Path) -> Option<&Revision> {
        self.revision.as_deref().filter(|revision| revision.answers_for(path))
    }

    pub fn read(&self, path: &Path) -> Result<String> {
        let bytes = self.bytes(path)?;
        decode(&bytes).with_context(|| format!("cannot read {}", shown(path)))
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if let Ok(mut paths) = self.read_so_far.lock() {
            paths.insert(path.to_owned());
        }
        let bytes = match self.revision_for(path) {
            Some(revision) => revision.read(path),
            None => open(path).and_then(bytes_of),
        };
        bytes.with_context(|| format!("cannot read {}", shown(path)))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.revision_for(path).map_or_else(|| path.is_file(), |revision| revision.is_file(path))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.revision_for(path).map_or_else(|| path.is_dir(), |revision| revision.is_folder(path))
    }

    /// The folders just inside a folder, by name.
    pub fn folders_in(&self, folder: &Path) -> Vec<PathBuf> {
        let paths: BTreeSet<PathBuf> = match self.revision_for(folder) {
            Some(revision) => {
                let first_part = |file: &PathBuf| Some(folder.join(file.strip_prefix(folder).ok()?.iter().next()?));
                revision.files_below(folder).iter().filter_map(first_part).collect()
            }
            None => folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
        };
        paths.into_iter().filter(|path| self.is_folder(path)).collect()
    }

    /// Every file below a folder, by name, but for hidden ones. It heeds no `.gitignore`, and follows links.
    pub fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        if let Some(revision) = self.revision_for(folder) {
            return revision.files_below(folder);
        }
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).hidden(true).follow_links(true).sort_by_file_name(Ord::cmp);
        let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files.map(ignore::DirEntry::into_path).collect()
    }

    /// Whether the file with this real path has been read, under any name.
    pub(super) fn has_read(&self, real: &Path) -> bool {
        let is_it = |path: &PathBuf| path.canonicalize().is_ok_and(|own| own == real);
        self.read_so_far.lock().is_ok_and(|paths| paths.iter().any(is_it))
    }
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| match near_miss(path) {
        _ if error.kind() == ErrorKind::NotFound && path.is_symlink() => anyhow!("it is a link to no file"),
        Some(near) if error.kind() == ErrorKind::NotFound => anyhow!("there is no such file; did you mean `{near}`?"),
        _ => error.into(),
    })
}

pub fn bytes_of(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        bail!("it is larger than {} MiB, which is the limit", LARGEST_FILE >> 20);
    }
    Ok(bytes)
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
