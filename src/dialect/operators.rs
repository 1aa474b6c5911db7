//! What each dialect's operators mean, and how tightly they bind.

use super::Dialect;

/// Operators that every dialect ranks together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatorClass {
    Or,
    Xor,
    And,
    Not,
    Is,
    /// `=` and `<>`.
    Equality,
    /// `<`, `<=`, `>` and `>=`.
    Ordering,
    /// IN, BETWEEN and LIKE.
    Membership,
    BitOr,
    BitAnd,
    Shift,
    /// `^`, a power in some dialects and a bitwise operator in others.
    Caret,
    /// JSON's arrows, and every operator with no class of its own.
    Other,
    /// `||`, where it joins strings.
    Concat,
    Sum,
    Product,
}

use OperatorClass::*;

/// The levels above NOT, loosest first.
type Levels = &'static [&'static [OperatorClass]];

const LOGICAL: Levels = &[&[Or], &[Xor], &[And], &[Not]];
#[rustfmt::skip]
const POSTGRES: Levels =
    &[&[Is], &[Equality, Ordering], &[Membership], &[BitOr, BitAnd, Shift, Other, Concat], &[Sum], &[Product], &[Caret]];
#[rustfmt::skip]
const MYSQL: Levels = &[
    &[Is, Equality, Ordering], &[Membership], &[BitOr], &[BitAnd], &[Shift], &[Sum], &[Product], &[Caret], &[Concat],
    &[Other],
];
#[rustfmt::skip]
const SQLITE: Levels = &[
    &[Is, Equality, Membership], &[Ordering], &[BitOr, BitAnd, Shift, Caret], &[Sum], &[Product], &[Concat, Other],
];
#[rustfmt::skip]
const SPARK: Levels = &[
    &[Is, Membership], &[Equality, Ordering], &[BitOr, Other], &[Caret], &[BitAnd], &[Shift], &[Sum, Concat], &[Product],
];
#[rustfmt::skip]
const BIGQUERY: Levels = &[
    &[Is, Equality, Ordering, Membership], &[BitOr, Other], &[Caret], &[BitAnd], &[Shift], &[Sum], &[Product, Concat],
];
#[rustfmt::skip]
const TSQL: Levels =
    &[&[Is, Equality, Ordering, Membership], &[Sum, BitOr, BitAnd, Caret, Shift, Concat, Other], &[Product]];

impl Dialect {
    /// The operator's level, from 1 for the loosest.
    pub fn level_of(self, class: OperatorClass) -> u8 {
        let levels = match self {
            Self::MySql => MYSQL,
            Self::Sqlite => SQLITE,
            Self::Hive | Self::Spark => SPARK,
            Self::BigQuery => BIGQUERY,
            Self::TSql => TSQL,
            Self::Generic | Self::Postgres | Self::DuckDb | Self::Redshift => POSTGRES,
            Self::Presto | Self::Trino | Self::Snowflake => POSTGRES,
        };
        let position = LOGICAL.iter().chain(levels).position(|level| level.contains(&class));
        position.expect("every table ranks every class") as u8 + 1
    }

    /// Whether `||` is OR and `&&` is AND.
    pub fn has_c_logic(self) -> bool {
        self == Self::MySql
    }

    /// Whether `!a = b` is `(NOT a) = b`.
    pub fn bang_binds_tightly(self) -> bool {
        self == Self::MySql
    }

    /// Whether LIKE ignores case whatever the column's collation.
    pub fn like_ignores_case(self) -> bool {
        self == Self::Sqlite
    }

    /// Whether `~a + 1` is `~(a + 1)`.
    pub fn tilde_binds_loosely(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::DuckDb | Self::Redshift)
    }

    /// Whether `BINARY x` is a cast.
    pub fn casts_with_binary(self) -> bool {
        self == Self::MySql
    }

    /// Whether it writes `DATE_TRUNC(d, MONTH)`, and not `DATE_TRUNC(MONTH, d)`.
    pub fn puts_time_units_last(self) -> bool {
        self == Self::BigQuery
    }

    pub fn plus_joins_strings(self) -> bool {
        self == Self::TSql
    }

    /// Whether `a -> b` can read a field of JSON.
    pub fn has_json_arrow(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::MySql | Self::Sqlite | Self::DuckDb | Self::Redshift)
    }

    pub fn has_lambdas(self) -> bool {
        !matches!(self, Self::Postgres | Self::MySql | Self::Sqlite | Self::Redshift | Self::TSql)
    }

    /// Whether `a, b JOIN c` is `(a, b) JOIN c`.
    pub fn comma_binds_like_join(self) -> bool {
        matches!(self, Self::Sqlite | Self::Hive | Self::Spark | Self::BigQuery)
    }

    /// Whether `a UNION b INTERSECT c` is `(a UNION b) INTERSECT c`.
    pub fn set_operators_bind_equally(self) -> bool {
        self == Self::Sqlite
    }

    /// Whether a negative LIMIT means no limit, and a negative OFFSET none.
    pub fn ignores_negative_limit(self) -> bool {
        self == Self::Sqlite
    }

    /// Whether `row IS NULL` asks if every field is NULL, and `row IS NOT NULL` if none is.
    pub fn tests_rows_by_field(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::Redshift)
    }

    /// Whether a table's whole row is NULL where an outer join found no match, and not a row of NULLs.
    pub fn pads_whole_rows(self) -> bool {
        self != Self::DuckDb
    }

    /// Whether `f(t.*)` passes each column as an argument, and not one row.
    pub fn spreads_star_arguments(self) -> bool {
        matches!(self, Self::Hive | Self::Spark | Self::Snowflake | Self::TSql | Self::DuckDb)
    }

    /// Whether `f(*)` passes every column, and is not an aggregate with no arguments.
    pub fn has_star_arguments(self) -> bool {
        !matches!(self, Self::Postgres | Self::Redshift | Self::Sqlite)
    }

    /// Whether an ungrouped column comes from the row that has the query's only MIN or MAX.
    pub fn bare_columns_follow_extreme(self) -> bool {
        self == Self::Sqlite
    }

    /// Whether a select list is computed before DISTINCT ON even where no key reads it.
    pub fn unnests_before_distinct_on(self) -> bool {
        self == Self::DuckDb
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_ranks_every_operator_above_not() {
        let classes = [Is, Equality, Ordering, Membership, BitOr, BitAnd, Shift, Caret, Other, Concat, Sum, Product];
        for dialect in Dialect::ALL {
            assert!(classes.iter().all(|&class| dialect.level_of(class) > dialect.level_of(Not)));
        }
    }
}
