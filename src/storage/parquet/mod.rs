//! Parquet files, and folders of them.

mod domain;
mod group;
mod predicate;
mod prune;
#[cfg(test)]
mod tests;

pub use prune::{FileReading, Pruning, Share};

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::RowSink;
use super::discover::Partition;
use crate::catalog::{ColumnDefinition, Name, Type, Value};
use domain::Domain;

pub struct ParquetFile {
    pub path: PathBuf,
    metadata: ParquetMetaData,
    fields: Vec<Field>,
    /// The fields of structs, each named by its path. They have statistics of their own.
    members: Vec<Field>,
}

/// A top-level column of a file, or a field of a struct.
struct Field {
    name: Name,
    domain: Domain,
    required: bool,
    /// Its chunks in each row group. A nested column has several.
    leaves: std::ops::Range<usize>,
}

/// Names the file in any error. The reader panics on some corrupt files, and that counts as one.
fn reading<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("its contents are inconsistent")));
    outcome
        .map_err(|cause| anyhow!("cannot read {} as Parquet; it may be truncated or corrupt ({cause})", path.display()))
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = reading(path, || {
            let file = File::open(path)?;
            let (metadata, length) = (ParquetMetaDataReader::new().parse_and_finish(&file)?, file.metadata()?.len());
            let mut ranges =
                metadata.row_groups().iter().flat_map(RowGroupMetaData::columns).map(|chunk| chunk.byte_range());
            ensure!(ranges.all(|(start, size)| start + size <= length), "a column lies past the end of the file");
            Ok(metadata)
        })?;
        let schema = metadata.file_metadata().schema_descr();
        let mut fields: Vec<Field> = Vec::new();
        for (at, leaf) in schema.columns().iter().enumerate() {
            let is_flat = leaf.path().parts().len() == 1 && leaf.max_rep_level() == 0;
            match fields
                .last_mut()
                .filter(|_| at > 0 && schema.get_column_root_idx(at - 1) == schema.get_column_root_idx(at))
            {
                Some(nested) => nested.leaves.end = at + 1,
                None => fields.push(Field {
                    name: Name::new(schema.get_column_root(at).name()),
                    domain: if is_flat { Domain::of(leaf) } else { Domain::Other },
                    required: is_flat && leaf.max_def_level() == 0,
                    leaves: at..at + 1,
                }),
            }
        }
        let member = |(at, leaf): (usize, &ColumnDescPtr)| {
            let parts = leaf.path().parts();
            (parts.len() > 1 && leaf.max_rep_level() == 0 && parts.iter().all(|part| !part.contains('.'))).then(|| {
                Field {
                    name: Name::new(&parts.join(".")),
                    domain: Domain::of(leaf),
                    required: false,
                    leaves: at..at + 1,
                }
            })
        };
        let members = schema.columns().iter().enumerate().filter_map(member).collect();
        Ok(Self { path: path.to_owned(), metadata, fields, members })
    }

    pub fn has_columns_of(&self, other: &ParquetFile) -> bool {
        self.fields.len() == other.fields.len() && self.fields.iter().all(|field| other.field(&field.name).is_some())
    }

    fn field(&self, name: &Name) -> Option<&Field> {
        let all = || self.fields.iter().chain(&self.members);
        all().find(|field| field.name.as_str() == name.as_str()).or_else(|| all().find(|field| field.name == *name))
    }

    fn column_values(&self, file: &Arc<File>, group: &RowGroupMetaData, field: &Field) -> Result<Vec<Value>> {
        fn read<T: DataType>(mut reader: ColumnReaderImpl<T>, rows: usize, field: &Field) -> Result<Vec<Value>> {
            let (mut levels, mut present) = (Vec::new(), Vec::new());
            ensure!(
                reader.read_records(rows, Some(&mut levels), None, &mut present)?.0 == rows,
                "a column has too few values"
            );
            let mut present =
                present.iter().map(|value| field.domain.decode(value.as_bytes()).map(|key| field.domain.value(&key)));
            let value = |row| {
                if field.required || levels.get(row) == Some(&1) { present.next().flatten() } else { Some(Value::Null) }
            };
            (0..rows).map(value).collect::<Option<_>>().context("a value does not fit its type")
        }
        let (chunk, rows) = (group.column(field.leaves.start), usize::try_from(group.num_rows())?);
        let pages = SerializedPageReader::new(Arc::clone(file), chunk, rows, None)?;
        match get_column_reader(chunk.column_descr_ptr(), Box::new(pages)) {
            ColumnReader::BoolColumnReader(reader) => read(reader, rows, field),
            ColumnReader::Int32ColumnReader(reader) => read(reader, rows, field),
            ColumnReader::Int64ColumnReader(reader) => read(reader, rows, field),
            ColumnReader::Int96ColumnReader(reader) => read(reader, rows, field),
            ColumnReader::FloatColumnReader(reader) => read(reader, rows, field),
            ColumnReader::DoubleColumnReader(reader) => read(reader, rows, field),
            ColumnReader::ByteArrayColumnReader(reader) => read(reader, rows, field),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => read(reader, rows, field),
        }
    }
}

/// The files of one table.
pub struct Dataset {
    files: Vec<(Arc<ParquetFile>, Partition)>,
}

fn partition_value<'a>(partition: &'a Partition, column: &Name) -> Option<Option<&'a str>> {
    partition.iter().find(|(key, _)| key == column).map(|(_, value)| value.as_deref())
}

impl Dataset {
    pub fn new(files: Vec<(Arc<ParquetFile>, Partition)>) -> Self {
        Self { files }
    }

    pub fn row_count(&self) -> u64 {
        self.files
            .iter()
            .flat_map(|(file, _)| file.metadata.row_groups())
            .map(|group| group.num_rows().unsigned_abs())
            .sum()
    }

    /// The columns of all the files, then the partition keys.
    pub fn columns(&self) -> Vec<ColumnDefinition> {
        let mut columns: Vec<ColumnDefinition> = Vec::new();
        for field in self.files.iter().flat_map(|(file, _)| &file.fields) {
            if columns.iter().all(|column| column.name != field.name) {
                let not_null =
                    self.files.iter().all(|(file, _)| file.field(&field.name).is_some_and(|own| own.required));
                columns.push(ColumnDefinition { name: field.name.clone(), ty: field.domain.ty(), not_null });
            }
        }
        for (name, _) in self.files.iter().flat_map(|(_, partition)| partition) {
            if columns.iter().all(|column| column.name != *name) {
                let all = |test: fn(&str) -> bool| {
                    self.files.iter().filter_map(|(_, partition)| partition_value(partition, name)?).all(test)
                };
                let ty = match () {
                    () if all(|value| value.parse::<i64>().is_ok()) => Type::BIGINT,
                    () if all(|value| value.parse::<chrono::NaiveDate>().is_ok()) => Type::Date,
                    () => Type::Text,
                };
                columns.push(ColumnDefinition { name: name.clone(), ty, not_null: false });
            }
        }
        columns
    }

    pub fn read_rows(&self, columns: &[(Name, Type)], sink: &mut RowSink) -> Result<()> {
        for (parquet, partition) in &self.files {
            let file = Arc::new(reading(&parquet.path, || Ok(File::open(&parquet.path)?))?);
            for group in parquet.metadata.row_groups() {
                let rows = group.num_rows().unsigned_abs() as usize;
                let values = |(name, _): &(Name, Type)| match (
                    parquet.field(name),
                    partition_value(partition, name).flatten(),
                ) {
                    (Some(field), _) if field.domain == Domain::Other => {
                        bail!("we cannot read values of the type of {name} in {}", parquet.path.display())
                    }
                    (Some(field), _) => reading(&parquet.path, || parquet.column_values(&file, group, field)),
                    (None, value) => Ok(vec![value.map_or(Value::Null, |text| Value::Text(text.into())); rows]),
                };
                let values = columns.iter().map(values).collect::<Result<Vec<_>>>()?;
                (0..rows)
                    .try_for_each(|row| sink(&values.iter().map(|column| column[row].clone()).collect::<Vec<_>>()))?;
            }
        }
        Ok(())
    }
}
