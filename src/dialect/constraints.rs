//! Which of the constraints that a dialect lets one declare its engine goes on to check.

use super::Dialect;

impl Dialect {
    /// Whether PRIMARY KEY and UNIQUE are checked. Presto and Trino cannot declare them, so a schema that does is
    /// that of the database behind a connector.
    pub fn enforces_keys(self) -> bool {
        !matches!(self, Self::Hive | Self::Spark | Self::BigQuery | Self::Snowflake | Self::Redshift)
    }

    /// SQLite checks them only on a connection that has set `PRAGMA foreign_keys`.
    pub fn enforces_foreign_keys(self) -> bool {
        self.enforces_keys() && self != Self::Sqlite
    }

    /// MySQL before version 9 accepts REFERENCES after a column's type, and ignores it.
    pub fn enforces_references_on_a_column(self) -> bool {
        self.enforces_foreign_keys() && self != Self::MySql
    }

    /// Whether a VARCHAR(n) holds no more than n characters.
    pub fn enforces_text_length(self) -> bool {
        !matches!(self, Self::Sqlite | Self::DuckDb)
    }

    pub fn enforces_checks(self) -> bool {
        !matches!(self, Self::BigQuery | Self::Snowflake | Self::Redshift)
    }

    /// Whether PRIMARY KEY also declares its columns NOT NULL. In SQLite that depends on the table.
    pub fn primary_key_forbids_null(self) -> bool {
        !matches!(self, Self::Sqlite | Self::Hive | Self::BigQuery | Self::Snowflake)
    }

    /// Whether `ALTER TABLE t MODIFY c INT` replaces all that was said of the column, and not only its type.
    pub fn redefines_altered_columns(self) -> bool {
        !matches!(self, Self::Snowflake | Self::Redshift | Self::Spark)
    }

    /// Whether a function is volatile unless its declaration says otherwise.
    pub fn declares_functions_volatile(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::Redshift | Self::Snowflake | Self::MySql | Self::Spark)
    }

    /// Whether an index's name is unique in its schema, and not only in its table.
    pub fn names_indexes_by_schema(self) -> bool {
        matches!(self, Self::Postgres | Self::Sqlite | Self::DuckDb)
    }
}
