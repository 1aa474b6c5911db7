//! Replaces files whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::interrupt;
use super::paths::shown;

/// Writes beside the file and renames, so that a reader sees the old content or the new.
pub fn replace_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, content.as_ref()).with_context(|| format!("cannot write {}", shown(path)))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    // A device or a pipe cannot be renamed over.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return std::fs::write(path, content);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    // A missing folder is reported here, without the draft's name.
    folder.metadata()?;
    interrupt::deferred(|| {
        // Made this way, it gets a new file's usual permissions and not a temporary file's.
        let mut draft = tempfile::Builder::new().prefix(".explain").make_in(folder, |path| File::create_new(path))?;
        draft.write_all(content)?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(&target)?;
        Ok(())
    })
}
