//! Which filters let each engine skip rows, as its manual or its optimizer's source says.

use super::Dialect;

/// What a filter does to a column before it compares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapping {
    /// `DATE(ts)`, or a cast to DATE.
    ToDate,
    /// Any other cast of a number to a number, or of a time to a time.
    Cast,
    /// `DATE_TRUNC` and its kin.
    Truncation,
    Year,
    /// A constant is added or taken away, or the distance from one is measured.
    Shift,
    /// It is written as text that starts with its year, its month and its day.
    IsoDay,
    Other,
}

impl Dialect {
    /// Whether a filter that wraps a column so does as well as one on the bare column, whatever the layout.
    pub fn sees_through(self, wrapping: Wrapping) -> bool {
        use Wrapping::*;
        match self {
            // Its optimizer rewrites these into ranges.
            Self::Trino => matches!(wrapping, ToDate | Cast | Truncation | Year),
            // It works out what these make of each micro-partition's least and greatest value.
            Self::Snowflake => matches!(wrapping, ToDate | Cast | Truncation | Year | Shift),
            Self::Spark | Self::TSql => wrapping == ToDate,
            _ => false,
        }
    }

    /// Whether partitions by a column are skipped for a filter that wraps that column so.
    pub fn prunes_partitions_through(self, wrapping: Wrapping) -> bool {
        match self {
            Self::BigQuery => wrapping != Wrapping::Other,
            _ => self.tests_each_partition_value() || self.sees_through(wrapping),
        }
    }

    /// Whether a partition is one value of its column, on which the engine evaluates any filter.
    pub fn tests_each_partition_value(self) -> bool {
        matches!(self, Self::Hive | Self::Spark | Self::Presto | Self::Trino | Self::Snowflake)
    }

    /// Whether a filter on `ts` itself skips partitions or clusters that are declared by `DATE(ts)`.
    pub fn maps_column_to_declared_expression(self) -> bool {
        !matches!(self, Self::Generic | Self::Postgres | Self::Sqlite | Self::DuckDb | Self::TSql)
    }

    /// Whether it keeps the least and greatest value of every column, so that one in no layout can skip rows too.
    pub fn prunes_on_every_column(self) -> bool {
        !matches!(self, Self::Postgres | Self::MySql | Self::Sqlite | Self::TSql | Self::BigQuery)
    }
}
