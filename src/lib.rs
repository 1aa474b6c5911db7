#![allow(dead_code, unused_imports)]
mod bind;
mod catalog;
mod plan;
mod rules;
mod source;
