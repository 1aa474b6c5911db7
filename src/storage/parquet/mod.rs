//! Parquet files, and folders of them.

mod dataset;
mod domain;
mod file;
mod footer;
mod group;
mod predicate;
mod prune;
#[cfg(test)]
mod tests;

pub use dataset::Dataset;
pub use file::{ParquetFile, reading};
pub use prune::{FileReading, Pruning, Share};
