//! Tests of the binary, as one crate so that it links once.

mod generated;
mod support;
