//! Functions and aggregates that a script declares.

use std::ops::RangeInclusive;

use super::Name;
use crate::dialect::Function;

#[derive(Clone, Debug)]
pub(super) struct Routine {
    pub path: Vec<Name>,
    /// How many arguments a call can have.
    pub arguments: RangeInclusive<usize>,
    /// The parameters' types in lower case, which tell overloads apart.
    pub signature: String,
    pub function: Function,
}
