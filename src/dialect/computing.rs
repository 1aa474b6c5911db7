//! Where dialects compute different values from the same text. Standard SQL is taken as PostgreSQL reads it.

use super::Dialect;

/// What CAST to an integer does with a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    TowardZero,
    HalfAwayFromZero,
    HalfToEven,
}

/// How `substring` reads a start that is not positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EarlyStart {
    /// It is a place before the text, and uses up some of the length.
    BeforeText,
    /// 0 is such a place, and a negative start counts from the end.
    ZeroBeforeText,
    /// 0 means 1, and a negative start counts from the end.
    ZeroIsFirst,
    /// 0 gives the empty text, and a negative start counts from the end.
    ZeroIsEmpty,
}

impl Dialect {
    /// Whether `1 / 0` is NULL, whatever the version and its settings.
    pub fn divides_by_zero_to_null(self) -> bool {
        matches!(self, Self::MySql | Self::Sqlite | Self::Hive)
    }

    /// Whether arithmetic on two INTs has 32 bits.
    pub fn overflows_int(self) -> bool {
        !matches!(self, Self::MySql | Self::Sqlite | Self::BigQuery | Self::Snowflake)
    }

    /// How many places the quotient of exact numbers with these scales keeps, where that is fewer than ten or so.
    pub fn places_of_quotient(self, dividend: u8, divisor: u8) -> Option<u8> {
        match self {
            Self::MySql => Some(dividend + 4),
            Self::Presto | Self::Trino => Some(dividend.max(divisor)),
            Self::Snowflake => Some(dividend.max(12.min(dividend + 6))),
            _ => None,
        }
    }

    /// Likewise for `avg`.
    pub fn places_of_average(self, scale: u8) -> Option<u8> {
        match self {
            Self::MySql => Some(scale + 4),
            Self::Hive | Self::Spark if scale > 0 => Some(scale + 4),
            Self::Presto | Self::Trino | Self::Redshift if scale > 0 => Some(scale),
            Self::Snowflake => self.places_of_quotient(scale, 0),
            _ => None,
        }
    }

    /// Whether `avg` of integers is an integer.
    pub fn truncates_average(self) -> bool {
        matches!(self, Self::TSql | Self::Redshift)
    }

    pub fn rounding_of_cast(self, is_float: bool) -> Rounding {
        match self {
            Self::Sqlite | Self::Hive | Self::Spark | Self::TSql => Rounding::TowardZero,
            Self::Generic | Self::Postgres | Self::DuckDb | Self::MySql if is_float => Rounding::HalfToEven,
            _ => Rounding::HalfAwayFromZero,
        }
    }

    pub fn rounding_of_round(self, is_float: bool) -> Rounding {
        match self {
            Self::Generic | Self::Postgres | Self::MySql if is_float => Rounding::HalfToEven,
            _ => Rounding::HalfAwayFromZero,
        }
    }

    /// Whether a single-precision value is compared with a decimal in single precision, and not in double.
    pub fn compares_in_single_precision(self) -> bool {
        matches!(self, Self::DuckDb | Self::Presto | Self::Trino | Self::TSql)
    }

    /// Whether a NULL in a row is a value like any other when rows are compared, so that `(1, NULL) = (1, 2)` is false.
    pub fn compares_nulls_in_rows(self) -> bool {
        matches!(self, Self::DuckDb | Self::Spark)
    }

    pub fn early_start(self) -> EarlyStart {
        match self {
            Self::Generic | Self::Postgres | Self::Redshift | Self::TSql => EarlyStart::BeforeText,
            Self::Sqlite | Self::DuckDb => EarlyStart::ZeroBeforeText,
            Self::Hive | Self::Spark | Self::BigQuery | Self::Snowflake => EarlyStart::ZeroIsFirst,
            Self::MySql | Self::Presto | Self::Trino => EarlyStart::ZeroIsEmpty,
        }
    }

    /// The escape character of a LIKE that names none.
    pub fn like_escape(self) -> Option<char> {
        match self {
            Self::Generic | Self::Postgres | Self::Redshift | Self::MySql => Some('\\'),
            Self::Hive | Self::Spark | Self::BigQuery => Some('\\'),
            _ => None,
        }
    }

    /// Whether LIKE and `concat()` see the spaces that pad a CHAR(n).
    pub fn matches_padding(self) -> bool {
        self == Self::Postgres || self.keeps_padding()
    }

    /// Whether every function does.
    pub fn keeps_padding(self) -> bool {
        matches!(self, Self::Spark | Self::Presto | Self::Trino | Self::TSql)
    }

    /// Whether `concat()` passes over NULLs, and does not give NULL.
    pub fn concat_skips_nulls(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::DuckDb | Self::Sqlite | Self::TSql)
    }

    /// Likewise for `greatest()` and `least()`.
    pub fn extremes_skip_nulls(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::Redshift | Self::DuckDb | Self::Spark | Self::TSql)
    }

    /// Whether plain `stddev` and `variance` are those of the population, and not of a sample.
    pub fn spread_is_of_population(self) -> bool {
        matches!(self, Self::MySql | Self::Hive)
    }

    /// Whether a date plus an integer is so many days later.
    pub fn adds_days_to_dates(self) -> bool {
        !matches!(self, Self::MySql | Self::Sqlite | Self::Presto | Self::Trino | Self::Hive)
    }

    /// Whether a date less a date is a number of days.
    pub fn subtracts_dates_to_days(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::Redshift | Self::DuckDb | Self::Snowflake)
    }

    /// Whether text that is compared with a date loses its time of day.
    pub fn reads_text_as_date(self) -> bool {
        !matches!(self, Self::MySql | Self::Hive)
    }

    /// Whether CAST to VARCHAR(n) keeps the first n characters. `None` where that is an error, or depends on the version.
    pub fn cast_cuts_text(self) -> Option<bool> {
        match self {
            Self::Generic | Self::Postgres | Self::Redshift | Self::MySql | Self::Hive => Some(true),
            Self::Presto | Self::Trino | Self::TSql => Some(true),
            Self::Sqlite | Self::DuckDb => Some(false),
            Self::Spark | Self::BigQuery | Self::Snowflake => None,
        }
    }

    /// Whether a timestamp as text is `2024-01-31 12:00:00`.
    pub fn prints_plain_timestamps(self) -> bool {
        matches!(
            self,
            Self::Generic | Self::Postgres | Self::Redshift | Self::DuckDb | Self::MySql | Self::Hive | Self::Spark
        )
    }

    /// Whether TRUE as text is `1`.
    pub fn prints_truth_as_number(self) -> bool {
        matches!(self, Self::MySql | Self::Sqlite | Self::TSql)
    }
}
