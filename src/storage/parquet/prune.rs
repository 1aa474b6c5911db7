//! What one scan reads of a dataset, and why.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parquet::file::metadata::{PageIndexPolicy, ParquetMetaDataReader};
use rustc_hash::FxHashSet;

use super::dataset::{Dataset, stored_field};
use super::domain::{Domain, Key};
use super::file::{ParquetFile, reading};
use super::group::{Group, Verdict, Zone, judge};
use super::predicate::{Predicate, Reader, Wanted, partition_key};
use crate::catalog::{Name, Type};
use crate::plan::{Conjunct, Origin, Scan, and_list};
use crate::storage::partition::{self, Partition};

#[derive(Clone, Copy, Default)]
pub struct Share {
    pub read: u64,
    pub total: u64,
}

impl Share {
    fn count(&mut self, is_read: bool) {
        self.read += u64::from(is_read);
        self.total += 1;
    }
}

pub struct FileReading {
    pub path: PathBuf,
    pub row_groups: usize,
    /// The row groups to read.
    pub read: Vec<usize>,
}

#[derive(Default)]
pub struct Pruning {
    pub partitions: Share,
    pub files: Share,
    pub row_groups: Share,
    pub bytes: Share,
    pub read: Vec<FileReading>,
    /// What is skipped, and on what evidence.
    pub evidence: Vec<String>,
    /// The row groups that the written filters alone would leave, if that is more.
    pub without_inference: Option<u64>,
    /// Why no row group is skipped.
    pub why_none: Vec<String>,
}

impl Dataset {
    pub fn prune(&self, scan: &Scan) -> Result<Pruning> {
        let mut pruning = self.prune_by(scan, &scan.filters.iter().collect::<Vec<_>>())?;
        let written: Vec<&Conjunct> = scan.filters.iter().filter(|filter| filter.origin == Origin::Written).collect();
        if written.len() < scan.filters.len() {
            pruning.without_inference =
                Some(self.prune_by(scan, &written)?.row_groups.read).filter(|&read| read > pruning.row_groups.read);
        }
        if pruning.row_groups.read == pruning.row_groups.total {
            pruning.why_none = self.why_none(scan)?;
        }
        Ok(pruning)
    }

    fn prune_by(&self, scan: &Scan, filters: &[&Conjunct]) -> Result<Pruning> {
        let mut pruning = Pruning::default();
        let mut seen_partitions = FxHashSet::default();
        for (parquet, partition) in &self.files {
            let predicate = predicate(scan, filters, parquet, partition);
            let by_path = judge(&predicate, 1, &mut |wanted| Ok(partition_verdict(wanted, partition, 1)))?;
            if !partition.is_empty() && seen_partitions.insert(partition) {
                pruning.partitions.count(matches!(by_path, Verdict::Read(_)));
                if let Verdict::Skip(evidence) = &by_path {
                    let keys: Vec<String> = partition
                        .iter()
                        .map(|(key, value)| format!("{key}={}", value.as_deref().unwrap_or("NULL")))
                        .collect();
                    pruning.evidence.push(format!("partition {}: {evidence}", keys.join("/")));
                }
            }
            let read = match by_path {
                Verdict::Skip(_) => Vec::new(),
                Verdict::Read(_) => {
                    reading(&parquet.path, || self.prune_file(scan, &predicate, parquet, partition, &mut pruning))?
                }
            };
            pruning.files.count(!read.is_empty());
            pruning.row_groups.read += read.len() as u64;
            pruning.row_groups.total += parquet.metadata.num_row_groups() as u64;
            pruning.bytes.total +=
                parquet.metadata.row_groups().iter().map(|group| group.compressed_size().unsigned_abs()).sum::<u64>();
            pruning.read.push(FileReading {
                path: parquet.path.clone(),
                row_groups: parquet.metadata.num_row_groups(),
                read,
            });
        }
        Ok(pruning)
    }

    fn prune_file(
        &self,
        scan: &Scan,
        predicate: &Predicate,
        parquet: &ParquetFile,
        partition: &Partition,
        pruning: &mut Pruning,
    ) -> Result<Vec<usize>> {
        let file = Arc::new(File::open(&parquet.path)?);
        let reader = ParquetMetaDataReader::new().with_page_index_policy(PageIndexPolicy::Optional);
        // With no page index that we can read, whole row groups are read.
        let indexed = if scan.filters.is_empty() { None } else { reader.parse_and_finish(&*file).ok() };
        let metadata = indexed.as_ref().unwrap_or(&parquet.metadata);
        let place = if self.files.len() > 1 {
            format!("{}, ", parquet.path.file_name().unwrap_or_default().display())
        } else {
            String::new()
        };
        let mut read = Vec::new();
        for index in 0..metadata.num_row_groups() {
            let group = Group { parquet, file: &file, metadata, index };
            let verdict = |beyond_footer| {
                judge(predicate, group.rows(), &mut |wanted| match stored_field(parquet, partition, &wanted.column) {
                    Some(_) => group.judge(wanted, beyond_footer),
                    None => Ok(partition_verdict(wanted, partition, group.rows())),
                })
            };
            match verdict(false)
                .and_then(|first| if matches!(first, Verdict::Skip(_)) { Ok(first) } else { verdict(true) })?
            {
                Verdict::Skip(evidence) => pruning.evidence.push(format!("{place}row group {index}: {evidence}")),
                Verdict::Read(rows) => {
                    let fields = scan.columns.iter().filter_map(|(at, _)| parquet.field(&scan.table.columns[*at].name));
                    pruning.bytes.read += fields.map(|field| group.bytes(field, &rows)).sum::<u64>();
                    let kept: i64 = rows.iter().map(|range| range.end - range.start).sum();
                    if kept < group.rows() {
                        pruning.evidence.push(format!(
                            "{place}row group {index}: the page index leaves {kept} of {} rows",
                            group.rows()
                        ));
                    }
                    read.push(index);
                }
            }
        }
        Ok(read)
    }

    fn why_none(&self, scan: &Scan) -> Result<Vec<String>> {
        let Some((parquet, partition)) = self.files.first() else { return Ok(Vec::new()) };
        if scan.filters.is_empty() {
            return Ok(vec!["no filter reaches this scan".into()]);
        }
        let predicate = predicate(scan, &scan.filters.iter().collect::<Vec<_>>(), parquet, partition);
        let mut reasons = Vec::new();
        let mut pending = vec![&predicate];
        while reasons.len() < 6
            && let Some(next) = pending.pop()
        {
            let reason = match next {
                Predicate::All(parts) | Predicate::Any(parts) => {
                    pending.extend(parts.iter().rev());
                    continue;
                }
                Predicate::Opaque(reason) => reason.clone(),
                Predicate::Values(wanted) => self.why_not_skipped(wanted)?,
            };
            reasons.extend(Some(reason).filter(|reason| !reasons.contains(reason)));
        }
        Ok(reasons)
    }

    fn why_not_skipped(&self, wanted: &Wanted) -> Result<String> {
        let column = &wanted.column;
        let mut zones = Vec::new();
        for (parquet, partition) in &self.files {
            let Some(field) = stored_field(parquet, partition, column) else { continue };
            let file = Arc::new(reading(&parquet.path, || Ok(File::open(&parquet.path)?))?);
            let groups = 0..parquet.metadata.num_row_groups();
            zones.extend(
                groups.map(|index| Group { parquet, file: &file, metadata: &parquet.metadata, index }.zone(field)),
            );
        }
        let mut bounds: Vec<&(Key, Key)> = zones.iter().filter_map(|zone| zone.bounds.as_ref()).collect();
        bounds.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        let shown = |(min, max): &(Key, Key)| format!("{} to {}", wanted.domain.show(min), wanted.domain.show(max));
        Ok(match bounds.windows(2).find(|pair| pair[1].0 < pair[0].1) {
            _ if zones.iter().any(|zone| zone.rules_out(wanted).is_some()) => {
                format!("{column} would rule some out, but another branch of the OR keeps them")
            }
            _ if zones.is_empty() => format!("every partition can match on {column}"),
            _ if wanted.null => format!("every row group has NULLs in {column}, or does not say"),
            _ if bounds.is_empty() => format!("there are no usable statistics for {column}"),
            _ if bounds.iter().any(|(min, max)| !wanted.overlaps(min, max)) => {
                format!("a NaN in {column} could pass, and the file does not say that there is none")
            }
            Some(pair) => format!(
                "the ranges of {column} overlap ({}), because the data is not sorted on it",
                and_list(pair.iter().map(|one| shown(one)))
            ),
            None => format!("the range of {column} in every row group has values that pass"),
        })
    }
}

fn predicate(scan: &Scan, filters: &[&Conjunct], parquet: &ParquetFile, partition: &Partition) -> Predicate {
    let domain_of = |name: &Name, ty: Type| {
        stored_field(parquet, partition, name).map_or(Domain::of_partition(ty), |field| field.domain)
    };
    let reader = Reader {
        scan,
        domain_of: &domain_of,
        is_partition_key: &|name| partition::value_of(partition, name).is_some(),
    };
    Predicate::All(filters.iter().map(|filter| reader.read(&filter.expr, false)).collect())
}

/// What a file's path alone says about a column.
fn partition_verdict(wanted: &Wanted, partition: &Partition, rows: i64) -> Verdict {
    let zone = match partition::value_of(partition, &wanted.column) {
        Some(Some(text)) => Zone {
            bounds: partition_key(text, wanted.domain).map(|key| (key.clone(), key)),
            no_nulls: true,
            ..Zone::default()
        },
        Some(None) => Zone { only_nulls: true, ..Zone::default() },
        None => Zone::default(),
    };
    zone.rules_out(wanted).map_or_else(|| Verdict::Read(Vec::from_iter(std::iter::once(0..rows))), Verdict::Skip)
}
