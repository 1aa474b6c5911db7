//! What SQL means in each dialect that we read.

mod computing;
mod constraints;
mod functions;
mod lexical;
mod names;
mod operators;
mod pruning;
mod types;

pub use computing::{EarlyStart, Rounding};
pub use functions::{Function, FunctionKind, Nulls, OnEmpty, Period, Returns, Role, takes_time_unit};
pub use lexical::{Escapes, HashComment};
pub use names::{AliasRule, AliasUse, Folding, is_niladic, takes_whole_rows, unpacks_its_arguments};
pub use operators::OperatorClass;
pub use pruning::Wrapping;
pub use types::FloatWidth;

use sqlparser::dialect as grammar;

/// A dialect of input SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Standard SQL and the extensions that do not conflict with it.
    Generic,
    Postgres,
    MySql,
    Sqlite,
    DuckDb,
    Hive,
    Spark,
    Presto,
    Trino,
    BigQuery,
    Snowflake,
    Redshift,
    TSql,
}

impl Dialect {
    pub const ALL: [Self; 13] = [
        Self::Generic,
        Self::Postgres,
        Self::MySql,
        Self::Sqlite,
        Self::DuckDb,
        Self::Hive,
        Self::Spark,
        Self::Presto,
        Self::Trino,
        Self::BigQuery,
        Self::Snowflake,
        Self::Redshift,
        Self::TSql,
    ];

    /// What a user may call it, with the usual name first.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Generic => &["generic"],
            Self::Postgres => &["postgres", "postgresql"],
            Self::MySql => &["mysql", "mariadb"],
            Self::Sqlite => &["sqlite"],
            Self::DuckDb => &["duckdb"],
            Self::Hive => &["hive"],
            Self::Spark => &["spark", "databricks"],
            Self::Presto => &["presto"],
            Self::Trino => &["trino", "athena"],
            Self::BigQuery => &["bigquery"],
            Self::Snowflake => &["snowflake"],
            Self::Redshift => &["redshift"],
            Self::TSql => &["tsql", "mssql", "t-sql", "sqlserver"],
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| dialect.names().iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Generic => "standard SQL",
            Self::Postgres => "PostgreSQL",
            Self::MySql => "MySQL",
            Self::Sqlite => "SQLite",
            Self::DuckDb => "DuckDB",
            Self::Hive => "Hive",
            Self::Spark => "Spark",
            Self::Presto => "Presto",
            Self::Trino => "Trino",
            Self::BigQuery => "BigQuery",
            Self::Snowflake => "Snowflake",
            Self::Redshift => "Redshift",
            Self::TSql => "T-SQL",
        }
    }

    pub fn quotes_with_backticks(self) -> bool {
        self.has_c_strings() || self == Self::Sqlite
    }

    /// Whether `"x"` is a string, and a backslash escapes a quote.
    pub fn has_c_strings(self) -> bool {
        matches!(self, Self::MySql | Self::Hive | Self::Spark | Self::BigQuery)
    }

    pub fn has_backslash_escapes(self) -> bool {
        self.escapes().is_some()
    }

    pub fn quotes_with_brackets(self) -> bool {
        matches!(self, Self::TSql | Self::Sqlite)
    }

    /// Where NULLs sort when ORDER BY does not say.
    pub fn sorts_nulls_first(self, descending: bool) -> bool {
        match self {
            Self::Generic | Self::Postgres | Self::Redshift | Self::Snowflake => descending,
            Self::DuckDb | Self::Presto | Self::Trino => false,
            Self::MySql | Self::Sqlite | Self::Hive | Self::Spark | Self::BigQuery | Self::TSql => !descending,
        }
    }

    /// Whether `*` shows a USING column where the left table has it, and not first.
    pub fn merges_in_place(self) -> bool {
        matches!(self, Self::DuckDb | Self::Sqlite)
    }

    /// Whether we know which key, and in which type, a USING column has when the two keys' types differ.
    pub fn resolves_merged_types(self) -> bool {
        self == Self::Postgres
    }

    /// Whether `7 / 2` is 3.
    pub fn truncates_division(self) -> bool {
        !self.has_c_strings() && !matches!(self, Self::DuckDb | Self::Snowflake)
    }

    pub fn grammar(self) -> &'static dyn grammar::Dialect {
        match self {
            Self::Generic | Self::Presto | Self::Trino => &grammar::GenericDialect,
            Self::Postgres => &grammar::PostgreSqlDialect {},
            Self::MySql => &grammar::MySqlDialect {},
            Self::Sqlite => &grammar::SQLiteDialect {},
            Self::DuckDb => &grammar::DuckDbDialect,
            Self::Hive | Self::Spark => &grammar::SparkSqlDialect,
            Self::BigQuery => &grammar::BigQueryDialect,
            Self::Snowflake => &grammar::SnowflakeDialect,
            Self::Redshift => &grammar::RedshiftSqlDialect {},
            Self::TSql => &grammar::MsSqlDialect {},
        }
    }
}
