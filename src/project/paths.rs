//! Paths, as they are compared and shown.

use std::path::{Component, Path, PathBuf};

/// With `.` and `..` worked out, and links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// The way to a path from the current folder.
pub fn from_here(path: &Path) -> PathBuf {
    way_from(Path::new("."), path)
}

pub fn way_from(folder: &Path, path: &Path) -> PathBuf {
    let path = absolute(path);
    let here = absolute(folder);
    for (levels_up, folder) in here.ancestors().enumerate() {
        if let Ok(rest) = path.strip_prefix(folder) {
            let way: PathBuf = std::iter::repeat_n(Component::ParentDir, levels_up).chain(rest.components()).collect();
            return if way.as_os_str().is_empty() { ".".into() } else { way };
        }
    }
    path
}

/// With forward slashes on every system, so that output can be compared.
pub fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
