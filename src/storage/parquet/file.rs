//! One Parquet file: its columns and their values.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::domain::{Domain, Key};
use super::footer;
use crate::catalog::Name;

pub struct ParquetFile {
    pub path: PathBuf,
    pub(super) metadata: ParquetMetaData,
    pub(super) fields: Vec<Field>,
    /// The fields of structs, each named by its path. They have statistics of their own.
    members: Vec<Field>,
}

/// A top-level column of a file, or a field of a struct.
pub(super) struct Field {
    pub name: Name,
    /// By which a table format knows it through a rename.
    id: Option<i32>,
    pub domain: Domain,
    pub required: bool,
    /// Its chunks in each row group. A nested column has several.
    pub leaves: std::ops::Range<usize>,
}

/// Names the file in any error. The reader panics on some corrupt files, and that counts as one.
pub fn reading<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("its contents are inconsistent")));
    outcome
        .map_err(|cause| anyhow!("cannot read {} as Parquet; it may be truncated or corrupt ({cause})", path.display()))
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = reading(path, || {
            let file = File::open(path)?;
            let length = file.metadata()?.len();
            let metadata = footer::read(&file)?;
            let mut ranges =
                metadata.row_groups().iter().flat_map(RowGroupMetaData::columns).map(|chunk| chunk.byte_range());
            ensure!(ranges.all(|(start, size)| start + size <= length), "a column lies past the end of the file");
            Ok(metadata)
        })?;
        let schema = metadata.file_metadata().schema_descr();
        let mut fields: Vec<Field> = Vec::new();
        for (at, leaf) in schema.columns().iter().enumerate() {
            let is_flat = leaf.path().parts().len() == 1 && leaf.max_rep_level() == 0;
            let continues_last = at > 0 && schema.get_column_root_idx(at - 1) == schema.get_column_root_idx(at);
            match fields.last_mut() {
                Some(nested) if continues_last => nested.leaves.end = at + 1,
                _ => fields.push(Field {
                    name: Name::new(schema.get_column_root(at).name()),
                    id: Some(schema.get_column_root(at).get_basic_info())
                        .filter(|info| info.has_id())
                        .map(|info| info.id()),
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
                    id: None,
                    domain: Domain::of(leaf),
                    required: false,
                    leaves: at..at + 1,
                }
            })
        };
        let members = schema.columns().iter().enumerate().filter_map(member).collect();
        Ok(Self { path: path.to_owned(), metadata, fields, members })
    }

    pub fn column_names(&self) -> impl Iterator<Item = &Name> {
        self.fields.iter().map(|field| &field.name)
    }

    pub fn has_column(&self, name: &Name) -> bool {
        self.column_names().any(|own| own == name)
    }

    pub fn row_count(&self) -> u64 {
        self.metadata.row_groups().iter().map(|group| group.num_rows().unsigned_abs()).sum()
    }

    /// Gives each column the name that its table now has for it, by its stored name and id, or drops it.
    pub fn rename_columns(&mut self, present_name: impl Fn(&Name, Option<i32>) -> Option<Name>) {
        // The fields of structs may have been renamed too.
        self.members.clear();
        let stored = std::mem::take(&mut self.fields);
        let renamed = |field: Field| present_name(&field.name, field.id).map(|name| Field { name, ..field });
        self.fields = stored.into_iter().filter_map(renamed).collect();
    }

    pub(super) fn field(&self, name: &Name) -> Option<&Field> {
        let all = || self.fields.iter().chain(&self.members);
        all().find(|field| field.name.as_str() == name.as_str()).or_else(|| all().find(|field| field.name == *name))
    }

    /// `None` is NULL.
    pub(super) fn column_values(file: &Arc<File>, group: &RowGroupMetaData, field: &Field) -> Result<Vec<Option<Key>>> {
        fn read<T: DataType>(mut reader: ColumnReaderImpl<T>, rows: usize, field: &Field) -> Result<Vec<Option<Key>>> {
            let mut levels = Vec::new();
            let mut present = Vec::new();
            ensure!(
                reader.read_records(rows, Some(&mut levels), None, &mut present)?.0 == rows,
                "a column has too few values"
            );
            let mut present = present.iter().map(|value| field.domain.decode(value.as_bytes()).map(Some));
            let value = |row| {
                if field.required || levels.get(row) == Some(&1) { present.next().flatten() } else { Some(None) }
            };
            (0..rows).map(value).collect::<Option<_>>().context("a value does not fit its type")
        }
        let chunk = group.column(field.leaves.start);
        let rows = usize::try_from(group.num_rows())?;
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
