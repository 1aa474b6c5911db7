//! A file's footer, with the slips of known writers mended.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::Result;
use parquet::file::metadata::{FooterTail, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};

// The types of Thrift's compact protocol.
const STOP: u8 = 0;
const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// The field ids that lead to `bloom_filter_length`: row groups, columns, a column's metadata, and itself.
const BLOOM_FILTER_LENGTH: [u64; 4] = [4, 1, 3, 15];
const MOST_DEPTH: usize = 32;

pub fn read(file: &File) -> Result<ParquetMetaData> {
    let metadata = match ParquetMetaDataReader::new().parse_and_finish(file) {
        Ok(metadata) => metadata,
        Err(error) => without_private_field(file).ok_or(error)?,
    };
    without_false_dictionaries(metadata)
}

/// Some writers give a chunk with no dictionary the offset 0, where only the file's magic number can be.
fn without_false_dictionaries(metadata: ParquetMetaData) -> Result<ParquetMetaData> {
    let mut builder = metadata.into_builder();
    let mut groups = builder.take_row_groups();
    for chunk in groups.iter_mut().flat_map(RowGroupMetaData::columns_mut) {
        if chunk.dictionary_page_offset() == Some(0) {
            *chunk = chunk.clone().into_builder().set_dictionary_page_offset(None).build()?;
        }
    }
    Ok(builder.set_row_groups(groups).build())
}

/// Dremio keeps a list under the id that Parquet later gave to `bloom_filter_length`. Thrift's own readers skip a
/// field of the wrong type, and the parquet crate does not, so it is given a copy of the footer without it.
fn without_private_field(mut file: &File) -> Option<ParquetMetaData> {
    let mut tail = [0; 8];
    let footer_end = file.seek(SeekFrom::End(-8)).ok()?;
    file.read_exact(&mut tail).ok()?;
    let length = FooterTail::try_new(&tail).ok()?.metadata_length();
    file.seek(SeekFrom::Start(footer_end.checked_sub(length as u64)?)).ok()?;
    let mut footer = vec![0; length];
    file.read_exact(&mut footer).ok()?;
    let mut copier = Copier { rest: &footer, copy: Vec::new(), path: Vec::new() };
    copier.value(STRUCT, 0)?;
    ParquetMetaDataReader::decode_metadata(&copier.copy).ok()
}

/// Copies Thrift values. Each method gives `None` on bytes that are not Thrift.
struct Copier<'a> {
    rest: &'a [u8],
    copy: Vec<u8>,
    /// The ids of the fields that it is inside.
    path: Vec<u64>,
}

impl Copier<'_> {
    fn bytes(&mut self, count: u64) -> Option<()> {
        self.copy.extend(self.rest.split_off(..usize::try_from(count).ok()?)?);
        Some(())
    }

    fn byte(&mut self) -> Option<u8> {
        self.bytes(1)?;
        self.copy.last().copied()
    }

    fn varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn value(&mut self, kind: u8, depth: usize) -> Option<()> {
        match kind {
            _ if depth > MOST_DEPTH => None,
            TRUE | FALSE | BYTE => self.bytes(1),
            I16 | I32 | I64 => self.varint().map(drop),
            DOUBLE => self.bytes(8),
            BINARY => self.varint().and_then(|length| self.bytes(length)),
            LIST => {
                let header = self.byte()?;
                let length = if header >> 4 == 15 { self.varint()? } else { u64::from(header >> 4) };
                (0..length).try_for_each(|_| self.value(header & 15, depth + 1))
            }
            STRUCT => self.fields(depth),
            _ => None,
        }
    }

    fn fields(&mut self, depth: usize) -> Option<()> {
        let mut id = 0;
        loop {
            let start = self.copy.len();
            let header = self.byte()?;
            let kind = header & 15;
            if kind == STOP {
                return Some(());
            }
            // An id is written as a step from the last one, or else in full and doubled.
            id = if header >> 4 == 0 { self.varint()? / 2 } else { id + u64::from(header >> 4) };
            self.copy.truncate(start);
            self.copy.extend([kind, u8::try_from(id * 2).ok().filter(|doubled| *doubled < 0x80)?]);
            self.path.push(id);
            // A boolean field's value is in its header.
            if kind != TRUE && kind != FALSE {
                self.value(kind, depth + 1)?;
            }
            if self.path == BLOOM_FILTER_LENGTH && kind != I32 {
                self.copy.truncate(start);
            }
            self.path.pop();
        }
    }
}
