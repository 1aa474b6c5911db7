//! How a table's rows are arranged, and so which filters let an engine skip some of them.

use super::{DeclaredExpr, Name};
use crate::dialect::Dialect;

/// One partitioning, clustering, sort key or index.
#[derive(Clone, Debug)]
pub struct Layout {
    pub kind: LayoutKind,
    /// In order. Never empty.
    pub parts: Vec<LayoutPart>,
    /// An index's name.
    pub name: Option<Name>,
    /// The dialect of the DDL that declares it. `None` when settings do, which no DDL undoes.
    pub dialect: Option<Dialect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LayoutKind {
    Partition,
    Cluster,
    Sort,
    Index,
}

#[derive(Clone, Debug)]
pub struct LayoutPart {
    /// The column, or the first one that the expression reads.
    pub column: Name,
    /// For an index on `lower(mail)` or partitions by `DATE(ts)`.
    pub expression: Option<DeclaredExpr>,
    /// Rows are placed by a hash of the value, so a range says nothing of where they are.
    pub hashed: bool,
}

impl Layout {
    /// A layout on plain columns that settings or a dbt configuration name.
    pub fn on_columns(kind: LayoutKind, columns: impl IntoIterator<Item = Name>) -> Layout {
        let parts = columns.into_iter().map(LayoutPart::of_column).collect();
        Layout { kind, parts, name: None, dialect: None }
    }
}

impl LayoutPart {
    pub fn of_column(column: Name) -> LayoutPart {
        LayoutPart { column, expression: None, hashed: false }
    }
}

impl LayoutKind {
    /// As in "its partition column".
    pub fn name(self) -> &'static str {
        match self {
            Self::Partition => "partition",
            Self::Cluster => "cluster",
            Self::Sort => "sort",
            Self::Index => "index",
        }
    }
}
