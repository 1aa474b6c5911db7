//! The settings by which adapters arrange a table's rows.

use minijinja::Value;

use super::yaml;
use crate::catalog::{Layout, LayoutKind, Name};
use crate::source::template::value::items_of;

/// Each adapter has its own word for the same few things.
const SETTINGS: [(&str, LayoutKind); 6] = [
    ("partition_by", LayoutKind::Partition),
    ("partitioned_by", LayoutKind::Partition),
    ("cluster_by", LayoutKind::Cluster),
    ("liquid_clustered_by", LayoutKind::Cluster),
    ("zorder", LayoutKind::Cluster),
    ("sort", LayoutKind::Sort),
];

pub fn from_settings(mut setting: impl FnMut(&str) -> Option<Value>) -> Vec<Layout> {
    let mut layouts = Vec::new();
    for (name, kind) in SETTINGS {
        let Some(value) = setting(name) else { continue };
        // BigQuery's partition_by is a mapping.
        layouts.extend(layout(kind, &yaml::field(&value, "field").unwrap_or(value)));
    }
    // `sort` is Redshift's, which has no partitions. A package that sets both means each for another warehouse.
    if layouts.iter().any(|layout| layout.kind == LayoutKind::Partition) {
        layouts.retain(|layout| layout.kind != LayoutKind::Sort);
    }
    let indexes = setting("indexes").map(|indexes| items_of(&indexes));
    for columns in indexes.iter().flatten().filter_map(|index| yaml::field(index, "columns")) {
        layouts.extend(layout(LayoutKind::Index, &columns));
    }
    layouts
}

/// The partitions that a source declares for the package dbt_external_tables.
pub fn of_external_table(table: &Value) -> Vec<Layout> {
    let partitions = yaml::field(table, "external").map(|external| yaml::list(&external, "partitions"));
    let names: Value = partitions.iter().flatten().filter_map(|partition| yaml::text(partition, "name")).collect();
    layout(LayoutKind::Partition, &names).into_iter().collect()
}

/// It ends before the first part that is more than a column, or a function of one.
fn layout(kind: LayoutKind, parts: &Value) -> Option<Layout> {
    let texts = yaml::texts(parts);
    let each = texts.iter().flat_map(|text| text.split(if text.contains('(') { '\n' } else { ',' }));
    let columns: Vec<Name> = each.map_while(column_in).collect();
    (!columns.is_empty()).then(|| Layout::on_columns(kind, columns))
}

/// The column in `day`, `to_date(ts)` or `bucket(id, 8)`.
fn column_in(part: &str) -> Option<Name> {
    let arguments = part.split_once('(').map_or(Some(part), |(_, rest)| rest.trim_end().strip_suffix(')'))?;
    let is_name = |text: &&str| {
        text.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let mut names = arguments.split(',').map(|argument| argument.trim().trim_matches(['"', '`'])).filter(is_name);
    match (names.next(), names.next()) {
        (Some(only), None) => Some(Name::new(only)),
        _ => None,
    }
}
