//! What the user and their project have told us about how to read a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::template::context::DbtContext;
use crate::dialect::Dialect;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub dialect: Option<Dialect>,
    pub variables: BTreeMap<String, String>,
    /// The dbt project that holds the file, or else the models of `--views`.
    pub dbt: Option<Arc<dyn DbtContext>>,
    /// Templates give the tokens that they gave when snapshots had format 1, whose seals are digests of those: no
    /// macro of dbt's is known, an unknown one is a constant, and a loop over an unknown value does not run.
    pub as_for_first_format: bool,
}
