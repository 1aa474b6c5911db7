//! Reads the schemas and views that the settings name.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::paths::shown;
use super::reader::Reader;
use super::settings::Settings;
use super::walk::sql_files;
use crate::report::Workspace;
use crate::source::Diagnostic;
use crate::storage::Data;

/// What a schema file declares replaces what the data files do.
pub fn load(settings: &Settings, reader: &Reader, data: &Data) -> Result<(Workspace, Vec<Diagnostic>)> {
    let models = match &settings.views {
        Some(folder) => sql_files(folder, settings, reader)?,
        None => Vec::new(),
    };
    let mut workspace = Workspace::default();
    workspace.options.dialect = settings.dialect;
    workspace.options.variables = settings.variables.clone();
    workspace.options.models = models.iter().map(|path| model_name(path).to_lowercase()).collect();
    data.declare(Arc::make_mut(&mut workspace.catalog));
    let mut problems = Vec::new();
    for given in &settings.schema {
        let files = if reader.is_folder(given) { sql_files(given, settings, reader)? } else { vec![given.clone()] };
        for path in files {
            problems.extend(workspace.add_schema(&shown(&path), &reader.read(&path)?));
        }
    }
    for (table, layout) in &settings.layouts {
        Arc::make_mut(&mut workspace.catalog).add_layout(table, layout.clone());
    }
    for path in &models {
        problems.extend(workspace.add_model(&model_name(path), &shown(path), &reader.read(path)?));
    }
    Ok((workspace, problems))
}

fn model_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
