//! Tests of the binary, as one crate so that it links once.

mod bounds;
mod data;
mod docs;
mod engines;
mod evidence;
mod examples;
mod files;
mod formats;
mod gate;
mod generated;
mod harmless;
mod joins;
mod lakes;
mod lint;
mod moves;
mod options;
mod partitions;
mod planning;
mod robustness;
mod steps;
mod subqueries;
mod support;
mod teaching;
mod templates;
mod types;
