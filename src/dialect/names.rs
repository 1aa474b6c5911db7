//! What a name can mean in each dialect.

use super::Dialect;

impl Dialect {
    /// Whether `"x"` is a string when no column has that name.
    pub fn unknown_quoted_name_is_string(self) -> bool {
        matches!(self, Self::Generic | Self::Sqlite)
    }

    /// Whether `a.b` can be a field of the column `a`.
    pub fn reads_fields_with_dots(self) -> bool {
        !matches!(self, Self::MySql | Self::Sqlite | Self::TSql | Self::Postgres)
    }

    /// An unknown qualifier up to this length is more likely a mistyped alias than a struct.
    pub fn longest_likely_alias(self) -> usize {
        if self == Self::BigQuery { 2 } else { 3 }
    }

    /// Whether the fields of an unnested struct can be named as if they were columns.
    pub fn unnest_exposes_fields(self) -> bool {
        matches!(self, Self::BigQuery | Self::Generic)
    }

    /// Whether `FROM t, t.items` unnests the array `items`.
    pub fn unnests_paths(self) -> bool {
        matches!(self, Self::BigQuery | Self::Redshift)
    }

    /// Whether a CTE can read itself without the word RECURSIVE.
    pub fn recurses_without_keyword(self) -> bool {
        matches!(self, Self::TSql | Self::Sqlite | Self::Snowflake)
    }

    /// Whether `total = a + b` in a select list gives an alias.
    pub fn names_outputs_with_equals(self) -> bool {
        self == Self::TSql
    }

    /// Whether `x::int` in a select list is named `x`.
    pub fn cast_keeps_column_name(self) -> bool {
        self == Self::Postgres
    }
}
