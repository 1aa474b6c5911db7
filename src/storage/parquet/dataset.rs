//! The Parquet files of one table.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use parquet::file::metadata::RowGroupMetaData;
use rustc_hash::FxHashSet;

use super::domain::{Domain, Key};
use super::file::{Field, ParquetFile, reading};
use crate::catalog::{ColumnDefinition, Name, Type, Value};
use crate::storage::partition::{self, Partition};
use crate::storage::rows::RowSink;

pub struct Dataset {
    pub(super) files: Vec<(Arc<ParquetFile>, Partition)>,
    /// The columns that a table format's log lists, with its types for those that no file holds.
    listed: Option<Vec<(Name, Type)>>,
    /// The first thing in its folder that may hold more of its rows.
    pub left_out: Option<PathBuf>,
}

impl Dataset {
    pub fn new(files: Vec<(Arc<ParquetFile>, Partition)>) -> Self {
        Self { files, listed: None, left_out: None }
    }

    pub fn with_columns(files: Vec<(Arc<ParquetFile>, Partition)>, columns: Vec<(Name, Type)>) -> Self {
        Self { files, listed: Some(columns), left_out: None }
    }

    pub fn row_count(&self) -> u64 {
        self.files.iter().map(|(file, _)| file.row_count()).sum()
    }

    pub fn has_guessed_types(&self) -> bool {
        self.listed.is_none() && self.files.iter().any(|(_, partition)| !partition.is_empty())
    }

    /// Those that the log lists, or else the columns of all the files and then the partition keys.
    pub fn columns(&self) -> Vec<ColumnDefinition> {
        if let Some(listed) = &self.listed {
            return listed.iter().map(|(name, ty)| self.column(name, || *ty)).collect();
        }
        let stored = self.files.iter().flat_map(|(file, _)| file.column_names());
        let keys = self.files.iter().flat_map(|(_, partition)| partition).map(|(key, _)| key);
        let mut seen = FxHashSet::default();
        let names = stored.chain(keys).filter(|&name| seen.insert(name));
        names.map(|name| self.column(name, || self.type_of_key(name))).collect()
    }

    fn column(&self, name: &Name, type_if_not_stored: impl FnOnce() -> Type) -> ColumnDefinition {
        let types = self.files.iter().filter_map(|(file, _)| file.field(name)).map(|field| field.domain.ty());
        let stored_type = types.reduce(Type::common);
        let mut fields = self.files.iter().map(|(file, partition)| stored_field(file, partition, name));
        let not_null = stored_type.is_some() && fields.all(|field| field.is_some_and(|field| field.required));
        ColumnDefinition {
            not_null,
            ..ColumnDefinition::new(name.clone(), stored_type.unwrap_or_else(type_if_not_stored))
        }
    }

    fn type_of_key(&self, key: &Name) -> Type {
        let values = self.files.iter().filter_map(|(_, partition)| partition::value_of(partition, key).flatten());
        partition::type_of(&values.collect::<BTreeSet<&str>>())
    }

    pub fn read_rows(&self, columns: &[(Name, Type)], sink: &mut RowSink) -> Result<()> {
        columns.iter().try_for_each(|(name, _)| self.refuse_mixed_types(name))?;
        for (parquet, partition) in &self.files {
            let file = Arc::new(reading(&parquet.path, || Ok(File::open(&parquet.path)?))?);
            for group in parquet.metadata.row_groups() {
                let rows = group.num_rows().unsigned_abs() as usize;
                let values_of = |(name, _): &(Name, Type)| match stored_field(parquet, partition, name) {
                    Some(field) => stored_values(parquet, &file, group, field),
                    None => {
                        let text = partition::value_of(partition, name).flatten();
                        Ok(vec![text.map_or(Value::Null, |text| Value::Text(text.into())); rows])
                    }
                };
                let by_column = columns.iter().map(values_of).collect::<Result<Vec<_>>>()?;
                for row in 0..rows {
                    sink(&by_column.iter().map(|column| column[row].clone()).collect::<Vec<_>>())?;
                }
            }
        }
        Ok(())
    }

    fn refuse_mixed_types(&self, column: &Name) -> Result<()> {
        let mut types = self.files.iter().filter_map(|(file, _)| Some((&file.path, file.field(column)?.domain.ty())));
        if let Some((first_path, first)) = types.next()
            && let Some((path, other)) = types.find(|(_, other)| other.family() != first.family())
        {
            bail!("{column} is {first} in {} and {other} in {}", first_path.display(), path.display());
        }
        Ok(())
    }
}

/// A partition's value overrides a column of its name in the file, as in Hive and Spark.
pub(super) fn stored_field<'a>(file: &'a ParquetFile, partition: &Partition, column: &Name) -> Option<&'a Field> {
    if partition::value_of(partition, column).is_some() { None } else { file.field(column) }
}

fn stored_values(
    parquet: &ParquetFile,
    file: &Arc<File>,
    group: &RowGroupMetaData,
    field: &Field,
) -> Result<Vec<Value>> {
    let path = parquet.path.display();
    let name = &field.name;
    if field.domain == Domain::Other {
        bail!("we cannot read values of the type of {name} in {path}");
    }
    let value = |key: Option<Key>| match (key, field.domain) {
        (None, _) => Ok(Value::Null),
        (Some(Key::Bytes(bytes)), _) if str::from_utf8(&bytes).is_err() => {
            bail!("{path} has binary values in the column {name}, and we can run only text")
        }
        (Some(key), domain) => match domain.limit_passed_by(&key) {
            Some(limit) => bail!("{path} has {} in the column {name}, and we can run only {limit}", domain.show(&key)),
            None => Ok(domain.value(&key)),
        },
    };
    reading(&parquet.path, || ParquetFile::column_values(file, group, field))?.into_iter().map(value).collect()
}
