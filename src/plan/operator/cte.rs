//! CTEs that are computed once, and their readers.

use super::MentionId;
use crate::catalog::Name;
use crate::plan::Column;

/// Which CTEs an engine writes out where they are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CteInlining {
    Always,
    /// Or if it is NOT MATERIALIZED.
    IfReadOnce,
    /// Or if it only selects, joins and filters.
    IfReadOnceOrSimple,
}

/// Why a CTE is computed once and not inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Recursive,
    Materialized,
    Volatile,
    /// The engine inlines no such CTE that is read more than once.
    ReadTwice,
    /// Inlining it would make hundreds of scans.
    Large,
    /// Decorrelation reads it twice, and two runs could give different rows.
    Unrepeatable,
}

#[derive(Clone, Debug)]
pub struct Cte {
    pub id: MentionId,
    pub name: Name,
    pub sharing: Sharing,
}

#[derive(Clone, Debug)]
pub struct With {
    pub cte: Cte,
    /// The columns of the first input that each `CteRef` reads, in order.
    pub columns: Vec<Column>,
    /// What its readers' filters imply has been put inside it.
    pub has_readers_filters: bool,
}

impl With {
    pub fn new(cte: Cte, columns: Vec<Column>) -> Self {
        Self { cte, columns, has_readers_filters: false }
    }
}

#[derive(Clone, Debug)]
pub struct CteRef {
    pub cte: Cte,
    pub alias: Name,
    pub columns: Vec<Column>,
}
