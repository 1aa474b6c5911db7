//! The files and folders below a `--data` path, and what kind each file is.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const GZIP: &[u8] = b"\x1f\x8b";

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Parquet,
    Csv,
    Sqlite,
    /// It holds rows, in a format that we do not read.
    Foreign,
    Other,
}

impl FileKind {
    pub fn of(path: &Path) -> Result<FileKind> {
        let mut start = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            _ if start.starts_with(b"SQLite format 3\0") => FileKind::Sqlite,
            "csv" | "tsv" => FileKind::Csv,
            _ if start.starts_with(b"PAR1") => FileKind::Parquet,
            "parquet" | "parq" | "pq" => FileKind::Parquet,
            "sqlite" | "sqlite3" => FileKind::Sqlite,
            "orc" | "avro" => FileKind::Foreign,
            _ if name_of(path).to_lowercase().contains(".parquet.") && start.starts_with(GZIP) => FileKind::Foreign,
            "" if start.starts_with(b"ORC") || start.starts_with(b"Obj\x01") => FileKind::Foreign,
            _ => FileKind::Other,
        })
    }
}

/// In order of name, without hidden files and markers such as `_SUCCESS`.
pub struct Listing {
    pub path: PathBuf,
    pub files: Vec<(PathBuf, FileKind)>,
    pub folders: Vec<Listing>,
    /// Entries that could not be opened, each with the cause.
    pub failures: Vec<(PathBuf, String)>,
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Listing> {
        Self::below(folder, &mut Vec::new())
    }

    /// `above` holds the real paths of the folders on the way here, so that a link back to one is not followed.
    fn below(folder: &Path, above: &mut Vec<PathBuf>) -> Result<Listing> {
        let mut listing =
            Listing { path: folder.to_owned(), files: Vec::new(), folders: Vec::new(), failures: Vec::new() };
        let real = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
        if above.iter().any(|visited| visited.starts_with(&real)) {
            return Ok(listing);
        }
        let paths = entries(folder)?;
        above.push(real);
        for path in paths.into_iter().filter(|path| !is_hidden(&name_of(path))) {
            let added = if path.is_dir() {
                Self::below(&path, above).map(|inner| listing.folders.push(inner))
            } else if path.is_file() || !path.exists() {
                FileKind::of(&path).map(|kind| listing.files.push((path.clone(), kind)))
            } else {
                // Opening a pipe would wait for a writer.
                Ok(())
            };
            if let Err(cause) = added {
                listing.failures.push((path, format!("{cause:#}")));
            }
        }
        above.pop();
        Ok(listing)
    }

    pub fn files_of(&self, wanted: FileKind) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(move |(_, kind)| *kind == wanted).map(|(path, _)| path.as_path())
    }

    pub fn parquet_files_at_any_depth(&self) -> Vec<&Path> {
        let deeper = self.folders.iter().flat_map(Listing::parquet_files_at_any_depth);
        self.files_of(FileKind::Parquet).chain(deeper).collect()
    }
}

/// Every entry of a folder, by name.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

/// The last part of a path, even one that ends in `.` or `..`.
pub fn name_of(path: &Path) -> String {
    let real = if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_default() };
    real.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '~']) || name.starts_with('_') && !name.contains('=')
}
