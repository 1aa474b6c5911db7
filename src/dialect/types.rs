//! What the names of types mean in each dialect, and which conversions raise errors.

use super::Dialect;

/// How many bytes a floating-point type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatWidth {
    Single,
    Double,
}

impl Dialect {
    /// The width of FLOAT with no precision. Standard SQL leaves it to the engine.
    pub fn width_of_float(self) -> Option<FloatWidth> {
        match self {
            Self::Generic | Self::Presto | Self::Trino => None,
            Self::MySql | Self::DuckDb | Self::Hive | Self::Spark => Some(FloatWidth::Single),
            Self::Postgres | Self::Redshift | Self::Sqlite | Self::BigQuery | Self::Snowflake | Self::TSql => {
                Some(FloatWidth::Double)
            }
        }
    }

    /// The width of REAL.
    pub fn width_of_real(self) -> FloatWidth {
        if matches!(self, Self::MySql | Self::Sqlite | Self::Snowflake) {
            FloatWidth::Double
        } else {
            FloatWidth::Single
        }
    }

    /// The precision and scale of DECIMAL with neither. `None` where each value keeps its own scale.
    pub fn default_decimal(self) -> Option<(u8, u8)> {
        match self {
            Self::Generic | Self::Postgres | Self::Sqlite => None,
            Self::MySql | Self::Hive | Self::Spark => Some((10, 0)),
            Self::DuckDb => Some((18, 3)),
            Self::Presto | Self::Trino | Self::Snowflake => Some((38, 0)),
            Self::BigQuery => Some((38, 9)),
            Self::Redshift | Self::TSql => Some((18, 0)),
        }
    }

    /// Whether a comparison converts a constant for a table's column, and not for a computed value of the same type.
    pub fn has_affinity(self) -> bool {
        self == Self::Sqlite
    }

    /// Whether CHAR(n) is a type of its own, and not another name for VARCHAR.
    pub fn pads_char(self) -> bool {
        !matches!(self, Self::Sqlite | Self::DuckDb | Self::BigQuery | Self::Snowflake)
    }

    /// Whether `'a' = 'A'` for a column that names no collation, as the server is installed.
    pub fn ignores_case_by_default(self) -> bool {
        matches!(self, Self::MySql | Self::TSql)
    }

    /// Whether this collation makes two texts equal only when they are the same, and orders them as no collation does.
    pub fn is_default_collation(self, name: &str) -> bool {
        match self {
            Self::Sqlite | Self::DuckDb => name == "binary",
            Self::Spark => name == "utf8_binary",
            Self::Postgres => name == "default",
            _ => false,
        }
    }

    /// Whether a zoned timestamp keeps its zone, so that two which are the same instant can be told apart.
    pub fn keeps_time_zone(self) -> bool {
        matches!(self, Self::Presto | Self::Trino | Self::Snowflake | Self::TSql)
    }

    /// Whether plain TIMESTAMP is an instant, which is shown in the session's zone.
    pub fn timestamp_is_zoned(self) -> bool {
        self == Self::BigQuery
    }

    /// Whether a division by zero in a query is an error. Elsewhere it gives NULL or infinity.
    pub fn division_can_fail(self) -> bool {
        !matches!(self, Self::MySql | Self::Sqlite | Self::DuckDb | Self::Hive)
    }

    /// Whether a value that does not convert is an error in a query. Elsewhere it gives NULL or 0.
    pub fn conversion_can_fail(self) -> bool {
        !matches!(self, Self::MySql | Self::Sqlite | Self::Hive)
    }
}
