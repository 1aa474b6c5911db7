//! A model, seed, snapshot, test or analysis.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::package::{Kind, has_extension};

pub struct Node {
    /// As dbt writes it: `model.shop.orders`.
    pub id: Arc<str>,
    pub kind: Kind,
    pub name: String,
    /// Its position among the project's packages.
    pub package: usize,
    /// It is absolute.
    pub path: PathBuf,
    /// The names that lead to its settings in a project file: its package's, its folders', and its own.
    pub way: Vec<String>,
    /// Worked out when a template first asks for them.
    pub columns: OnceLock<Option<Vec<String>>>,
}

impl Node {
    /// Only a model that is written in SQL can be a view.
    pub fn may_be_view(&self) -> bool {
        self.kind == Kind::Model && has_extension(&self.path, &["sql"])
    }
}

pub fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The names in a file's `{% snapshot name %}` tags.
pub fn snapshot_names(text: &str) -> Vec<String> {
    let name_in = |tag: &str| {
        let rest = tag.trim_start_matches(['-', '+']).trim_start().strip_prefix("snapshot")?.trim_start();
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().map(str::to_owned)
    };
    text.split("{%").skip(1).filter_map(name_in).collect()
}
