//! Which rows of one row group can pass, by statistics, dictionary, bloom filter and page index. No data page is read.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use parquet::basic::{ColumnOrder, Encoding, Type as Physical};
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageReader};
use parquet::data_type::AsBytes;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::page_index::column_index::ColumnIndexMetaData as Index;
use parquet::file::serialized_reader::SerializedPageReader;

use super::domain::Key;
use super::file::{Field, ParquetFile};
use super::predicate::{Predicate, Wanted};

/// What is known of the values in a stretch of rows.
#[derive(Default)]
pub struct Zone {
    pub bounds: Option<(Key, Key)>,
    pub no_nulls: bool,
    pub only_nulls: bool,
    pub no_nans: bool,
}

impl Zone {
    /// Why no row here can pass.
    pub fn rules_out(&self, wanted: &Wanted) -> Option<String> {
        let column = &wanted.column;
        match &self.bounds {
            _ if wanted.null => self.no_nulls.then(|| format!("{column} has no NULLs")),
            _ if self.only_nulls => Some(format!("{column} is all NULL")),
            Some((min, max)) if (self.no_nans || !wanted.nan) && !wanted.overlaps(min, max) => Some(match min == max {
                true => format!("{column} is {}", wanted.domain.show(min)),
                false => format!("{column} runs from {} to {}", wanted.domain.show(min), wanted.domain.show(max)),
            }),
            _ => None,
        }
    }
}

pub enum Verdict {
    /// With the evidence.
    Skip(String),
    /// Only these rows can pass.
    Read(Vec<Range<i64>>),
}

/// Combines the verdicts on single columns.
pub fn judge(predicate: &Predicate, rows: i64, leaf: &mut impl FnMut(&Wanted) -> Result<Verdict>) -> Result<Verdict> {
    let all_rows = || Vec::from_iter(std::iter::once(0..rows));
    match predicate {
        Predicate::Values(wanted) => leaf(wanted),
        Predicate::Opaque(_) => Ok(Verdict::Read(all_rows())),
        Predicate::All(parts) => {
            let mut kept = all_rows();
            for part in parts {
                let theirs = match judge(part, rows, leaf)? {
                    Verdict::Read(theirs) => theirs,
                    skip => return Ok(skip),
                };
                let common = |a: &Range<i64>, b: &Range<i64>| a.start.max(b.start)..a.end.min(b.end);
                kept = kept
                    .iter()
                    .flat_map(|ours| theirs.iter().map(|theirs| common(ours, theirs)))
                    .filter(|range| !range.is_empty())
                    .collect();
            }
            Ok(if kept.is_empty() && rows > 0 {
                Verdict::Skip("by the page index, no page passes every condition".into())
            } else {
                Verdict::Read(kept)
            })
        }
        Predicate::Any(parts) => {
            let mut kept = Vec::new();
            let mut evidence = Vec::new();
            for part in parts {
                match judge(part, rows, leaf)? {
                    Verdict::Read(theirs) => kept.extend(theirs),
                    Verdict::Skip(why) => evidence.extend(Some(why).filter(|why| !evidence.contains(why))),
                }
            }
            Ok(if kept.is_empty() {
                Verdict::Skip(crate::plan::and_list(evidence))
            } else {
                Verdict::Read(merged(kept))
            })
        }
    }
}

fn merged(mut ranges: Vec<Range<i64>>) -> Vec<Range<i64>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = last.end.max(if touches { next.end } else { 0 });
        touches
    });
    ranges
}

pub struct Group<'a> {
    pub parquet: &'a ParquetFile,
    pub file: &'a Arc<File>,
    /// With the page index, where it has been read.
    pub metadata: &'a ParquetMetaData,
    pub index: usize,
}

impl Group<'_> {
    pub fn rows(&self) -> i64 {
        self.metadata.row_group(self.index).num_rows()
    }

    fn chunk(&self, leaf: usize) -> &ColumnChunkMetaData {
        self.parquet.metadata.row_group(self.index).column(leaf)
    }

    fn bounds(&self, field: &Field, min: Option<&[u8]>, max: Option<&[u8]>, deprecated: bool) -> Option<(Key, Key)> {
        let order = self.metadata.file_metadata().column_order(field.leaves.start);
        let is_usable =
            order != ColumnOrder::UNKNOWN && field.domain.trusts_bounds(deprecated || order == ColumnOrder::UNDEFINED);
        // A NaN bound fails this test too.
        Some((field.domain.decode(min?)?, field.domain.decode(max?)?)).filter(|(min, max)| is_usable && min <= max)
    }

    pub fn zone(&self, field: &Field) -> Zone {
        let Some(statistics) = self.chunk(field.leaves.start).statistics() else {
            return Zone { no_nulls: field.required, ..Zone::default() };
        };
        Zone {
            bounds: self.bounds(
                field,
                statistics.min_bytes_opt(),
                statistics.max_bytes_opt(),
                statistics.is_min_max_deprecated(),
            ),
            no_nulls: field.required || statistics.null_count_opt() == Some(0),
            only_nulls: !field.required && statistics.null_count_opt() == Some(self.rows().unsigned_abs()),
            no_nans: statistics.nan_count_opt() == Some(0),
        }
    }

    /// Without `beyond_footer`, only the footer's statistics are used.
    pub fn judge(&self, wanted: &Wanted, beyond_footer: bool) -> Result<Verdict> {
        let everything = Verdict::Read(Vec::from_iter(std::iter::once(0..self.rows())));
        let Some(field) = self.parquet.field(&wanted.column) else { return Ok(everything) };
        if let Some(evidence) = self.zone(field).rules_out(wanted) {
            return Ok(Verdict::Skip(evidence));
        } else if !beyond_footer {
            return Ok(everything);
        } else if self.bloom_filter_lacks(field, wanted)? {
            return Ok(Verdict::Skip(format!("the bloom filter of {} has no such value", wanted.column)));
        } else if !wanted.null
            && self.dictionary(field)?.is_some_and(|values| !values.iter().any(|value| wanted.accepts(value)))
        {
            return Ok(Verdict::Skip(format!("the dictionary of {} has no such value", wanted.column)));
        }
        Ok(match self.passing_pages(field, wanted) {
            Some(rows) if rows.is_empty() => {
                Verdict::Skip(format!("by the page index, no page of {} has such a value", wanted.column))
            }
            Some(rows) => Verdict::Read(merged(rows)),
            None => everything,
        })
    }

    fn bloom_filter_lacks(&self, field: &Field, wanted: &Wanted) -> Result<bool> {
        let probes = wanted
            .points()
            .and_then(|points| points.into_iter().map(|point| field.domain.encode(point)).collect::<Option<Vec<_>>>());
        let Some(probes) = probes else { return Ok(false) };
        let filter = Sbbf::read_from_column_chunk(self.chunk(field.leaves.start), &**self.file)?;
        Ok(filter.is_some_and(|filter| !probes.iter().flatten().any(|bytes| filter.check(bytes.as_slice()))))
    }

    /// All the chunk's values, if its dictionary lists them all. Writers give the dictionary up part-way when it grows.
    fn dictionary(&self, field: &Field) -> Result<Option<Vec<Key>>> {
        let chunk = self.chunk(field.leaves.start);
        let is_complete = match chunk.page_encoding_stats_mask() {
            Some(mask) => mask.is_only(Encoding::RLE_DICTIONARY) || mask.is_only(Encoding::PLAIN_DICTIONARY),
            None => chunk.encodings().all(|encoding| {
                matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY | Encoding::RLE)
            }),
        };
        if !is_complete || chunk.dictionary_page_offset().is_none() || chunk.column_type() == Physical::BOOLEAN {
            return Ok(None);
        }
        let first = SerializedPageReader::new(Arc::clone(self.file), chunk, usize::try_from(self.rows())?, None)?
            .get_next_page()?;
        let Some(Page::DictionaryPage { buf, num_values, .. }) = first else { return Ok(None) };
        let mut rest: &[u8] = &buf;
        let next = |_| {
            let size = match chunk.column_type() {
                Physical::BYTE_ARRAY => u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) as usize,
                _ => buf.len() / num_values as usize,
            };
            field.domain.decode(rest.split_off(..size)?)
        };
        Ok((0..num_values).map(next).collect())
    }

    /// The rows and the size of each data page, if the file says.
    fn pages(&self, leaf: usize) -> Option<Vec<(Range<i64>, u64)>> {
        let indexes = self.metadata.page_index_for_row_group(self.index);
        let locations = indexes.offset_index(leaf)?.page_locations();
        let ends = locations.iter().skip(1).map(|next| next.first_row_index).chain([self.rows()]);
        Some(
            locations
                .iter()
                .zip(ends)
                .map(|(page, end)| (page.first_row_index..end, page.compressed_page_size.unsigned_abs().into()))
                .collect(),
        )
    }

    fn passing_pages(&self, field: &Field, wanted: &Wanted) -> Option<Vec<Range<i64>>> {
        let indexes = self.metadata.page_index_for_row_group(self.index);
        let pages = self.pages(field.leaves.start)?;
        let index = indexes
            .column_index(field.leaves.start)
            .filter(|index| index.num_pages() == pages.len() as u64 && !pages.is_empty())?;
        // A writer that kept no statistics for a page may mark it as all NULL.
        let has_no_nulls = self.zone(field).no_nulls;
        let is_false_mark = |(at, (rows, _)): (usize, &(Range<i64>, u64))| {
            index.is_null_page(at)
                && (has_no_nulls || index.null_count(at).is_some_and(|nulls| nulls != rows.end - rows.start))
        };
        if pages.iter().enumerate().any(is_false_mark) {
            return None;
        }
        let zone = |at: usize| {
            macro_rules! bounds {
                ($index:expr) => {
                    self.bounds(
                        field,
                        $index.min_value(at).map(AsBytes::as_bytes),
                        $index.max_value(at).map(AsBytes::as_bytes),
                        false,
                    )
                };
            }
            let bounds = match index {
                Index::BOOLEAN(index) => bounds!(index),
                Index::INT32(index) => bounds!(index),
                Index::INT64(index) => bounds!(index),
                Index::FLOAT(index) => bounds!(index),
                Index::DOUBLE(index) => bounds!(index),
                Index::BYTE_ARRAY(index) | Index::FIXED_LEN_BYTE_ARRAY(index) => bounds!(index),
                Index::INT96(_) => None,
            };
            Zone {
                bounds,
                no_nulls: index.null_count(at) == Some(0),
                only_nulls: index.is_null_page(at),
                no_nans: index.nan_count(at) == Some(0),
            }
        };
        Some(
            pages
                .into_iter()
                .enumerate()
                .filter(|(at, _)| zone(*at).rules_out(wanted).is_none())
                .map(|(_, (rows, _))| rows)
                .collect(),
        )
    }

    /// The bytes to read for these rows of a column: its chunk, less the pages that hold none of them.
    pub fn bytes(&self, field: &Field, rows: &[Range<i64>]) -> u64 {
        let is_skipped =
            |page: &Range<i64>| rows.iter().all(|wanted| wanted.end <= page.start || page.end <= wanted.start);
        let skipped = |leaf| {
            self.pages(leaf).into_iter().flatten().filter(|(page, _)| is_skipped(page)).map(|(_, size)| size).sum()
        };
        field
            .leaves
            .clone()
            .map(|leaf| self.chunk(leaf).compressed_size().unsigned_abs().saturating_sub(skipped(leaf)))
            .sum()
    }
}
