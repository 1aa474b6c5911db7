//! Reads the schemas and views that the settings name.

use std::sync::Arc;

use anyhow::Result;

use super::dbt::Dbt;
use super::paths::shown;
use super::reader::Reader;
use super::settings::Settings;
use super::walk::sql_files;
use crate::planner::Workspace;
use crate::source::{Diagnostic, Dialect, read_stored};
use crate::storage::Data;

/// What a schema file declares replaces what the data files do.
pub fn load(
    settings: &Settings,
    reader: &Reader,
    data: &Data,
    as_for_first_format: bool,
) -> Result<(Workspace, Vec<Diagnostic>)> {
    let mut workspace = Workspace::default();
    data.declare(Arc::make_mut(&mut workspace.catalog));
    for (name, sql) in data.views() {
        // A view that cannot be read fails only the queries that read it.
        workspace.add_definitions(read_stored(&name, sql, Dialect::Sqlite));
    }
    workspace.options.dialect = settings.dialect;
    workspace.options.variables = settings.variables.clone();
    workspace.options.as_for_first_format = as_for_first_format;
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
    let manifest = if as_for_first_format { None } else { settings.manifest.as_deref() };
    let mut dbt = Dbt::open(workspace.options.clone(), manifest, reader)?;
    if let Some(folder) = &settings.views {
        problems.extend(dbt.add_views(folder, &sql_files(folder, settings, reader)?, &mut workspace));
    }
    workspace.dbt = Some(Arc::new(dbt));
    Ok((workspace, problems))
}
