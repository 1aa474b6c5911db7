#![allow(dead_code, unused_imports)]
mod bind;
mod catalog;
mod plan;
mod rules;
mod source;
mod engine;
mod optimize;
mod sql;
mod run;
mod storage;
mod report;
mod render;
mod cli;
mod learn;
#[doc(hidden)]
pub use cli::main as command_line;
