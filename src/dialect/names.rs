//! What a name can mean in each dialect.

use super::Dialect;

/// What happens to the case of a name that has no quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    Lower,
    Upper,
    /// Case never matters, even in quotes.
    Ignored,
}

/// Where a name stands that could be an alias from the select list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AliasUse {
    /// A later item of the same select list.
    #[default]
    Select,
    Where,
    GroupBy,
    Having,
    Qualify,
    /// Inside an expression. A name that is a whole sort key means the alias in every dialect.
    OrderBy,
}

/// Which comes first there: the alias, or a column of FROM with the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasRule {
    /// The alias cannot be used.
    Hidden,
    AfterColumns,
    /// Only a column that the query groups by comes first.
    AfterKeys,
    First,
}

impl Dialect {
    pub fn folding(self) -> Folding {
        match self {
            Self::Generic | Self::Postgres => Folding::Lower,
            Self::Snowflake => Folding::Upper,
            _ => Folding::Ignored,
        }
    }

    #[rustfmt::skip]
    pub fn alias_rule(self, place: AliasUse) -> AliasRule {
        use AliasRule::{AfterColumns as Columns, AfterKeys as Keys, First, Hidden};
        let [select, filter, group_by, having, qualify, order_by] = match self {
            Self::Postgres             => [Hidden,  Hidden,  Columns, Hidden,  Columns, Hidden],
            Self::Presto | Self::Trino => [Hidden,  Hidden,  Hidden,  Hidden,  Columns, First],
            Self::TSql                 => [Hidden,  Hidden,  Hidden,  Hidden,  Columns, Hidden],
            Self::MySql                => [Hidden,  Hidden,  Columns, Keys,    Columns, Columns],
            Self::Sqlite               => [Hidden,  Columns, Columns, Columns, Columns, Columns],
            Self::Hive                 => [Hidden,  Hidden,  Hidden,  Keys,    Columns, First],
            Self::Spark                => [Columns, Hidden,  Columns, Keys,    Columns, First],
            Self::BigQuery             => [Hidden,  Hidden,  First,   First,   First,   First],
            Self::Generic | Self::DuckDb | Self::Snowflake | Self::Redshift
                                       => [Columns, Columns, Columns, Keys,    Columns, Columns],
        };
        match place {
            AliasUse::Select => select,
            AliasUse::Where => filter,
            AliasUse::GroupBy => group_by,
            AliasUse::Having => having,
            AliasUse::Qualify => qualify,
            AliasUse::OrderBy => order_by,
        }
    }

    /// The dialect whose rules hold when this one was only detected.
    /// PostgreSQL's signs, such as `::`, are also those of the many dialects that grew from it and allow more.
    pub fn when_detected(self) -> Dialect {
        if self == Self::Postgres { Self::Generic } else { self }
    }

    /// MySQL's signs, such as backticks and GROUP_CONCAT, are also those of SQLite and Spark.
    pub fn is_often_detected_wrongly(self) -> bool {
        self == Self::MySql
    }

    /// Whether `ORDER BY total COLLATE c` still means the alias `total`.
    pub fn collate_keeps_alias(self) -> bool {
        matches!(self, Self::Sqlite | Self::DuckDb)
    }

    /// Whether a derived table can read the tables before it without the word LATERAL.
    pub fn has_implicit_lateral(self) -> bool {
        matches!(self, Self::DuckDb | Self::Generic | Self::Snowflake)
    }

    /// Whether those tables then come before an enclosing query's. Elsewhere they are a last resort.
    pub fn implicit_lateral_comes_first(self) -> bool {
        self == Self::DuckDb
    }

    /// Whether `UPDATE t ... FROM t x` changes `x`, and does not join `t` with itself.
    pub fn update_finds_aliased_target(self) -> bool {
        self == Self::TSql
    }

    /// Whether `COLUMNS(...)` repeats its expression for each column that it picks.
    pub fn has_column_patterns(self) -> bool {
        matches!(self, Self::DuckDb | Self::Generic)
    }

    /// Whether every table has a column of this lower-case name, which no declaration lists and `*` leaves out.
    pub fn has_pseudo_column(self, name: &str) -> bool {
        let own: &[&str] = match self {
            Self::Postgres | Self::Redshift => &["ctid", "xmin", "xmax", "cmin", "cmax", "tableoid", "oid"],
            Self::Sqlite => &["rowid", "oid", "_rowid_"],
            Self::MySql => &["_rowid"],
            Self::DuckDb => &["rowid"],
            Self::Hive => &["input__file__name", "block__offset__inside__file", "row__id"],
            Self::Spark => &["_metadata", "_file", "_pos", "_partition", "_spec_id"],
            Self::Presto | Self::Trino => return name.starts_with('$'),
            Self::BigQuery => &["_partitiontime", "_partitiondate", "_table_suffix", "_file_name"],
            Self::Snowflake => return name.starts_with("metadata$"),
            Self::TSql => &[],
            Self::Generic => return [Self::Postgres, Self::Sqlite].iter().any(|other| other.has_pseudo_column(name)),
        };
        own.contains(&name)
    }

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

    /// Whether `UNNEST(items) AS item` has one column, named `item`.
    pub fn unnest_alias_names_element(self) -> bool {
        self != Self::DuckDb
    }

    /// Whether `FROM t, t.items` unnests the array `items`.
    pub fn unnests_paths(self) -> bool {
        matches!(self, Self::BigQuery | Self::Redshift)
    }

    /// Whether a CTE can read itself without the word RECURSIVE.
    pub fn recurses_without_keyword(self) -> bool {
        matches!(self, Self::TSql | Self::Sqlite | Self::Snowflake)
    }

    /// Whether `total: a + b` in a select list gives an alias.
    pub fn has_prefix_aliases(self) -> bool {
        self == Self::DuckDb
    }

    /// Whether `INTERVAL -1 DAY` and `INTERVAL n DAY` are intervals. Elsewhere `interval` is a column there.
    pub fn computes_intervals(self) -> bool {
        !matches!(self, Self::Postgres | Self::Redshift | Self::Sqlite | Self::TSql)
    }

    /// Whether `$1` is a table's first column, and not a parameter.
    pub fn numbers_columns(self) -> bool {
        self == Self::Snowflake
    }

    /// Whether a name that is both a table's and a column's means the table's row.
    pub fn tables_hide_columns(self) -> bool {
        self == Self::BigQuery
    }

    /// Whether `x.f()` is `f(x)`.
    pub fn chains_calls(self) -> bool {
        self == Self::DuckDb
    }

    /// The columns of a table function with this lower-case name, where they never vary.
    pub fn columns_of_function(self, function: &str) -> Option<&'static [&'static str]> {
        Some(match (function, self) {
            ("flatten", _) => &["seq", "key", "path", "index", "value", "this"],
            ("split_to_table" | "strtok_split_to_table", _) => &["seq", "index", "value"],
            ("json_each" | "json_tree", Self::Sqlite | Self::DuckDb) => {
                &["key", "value", "type", "atom", "id", "parent", "fullkey", "path"]
            }
            ("json_each", Self::Postgres) | ("jsonb_each" | "json_each_text" | "jsonb_each_text", _) => {
                &["key", "value"]
            }
            _ => return None,
        })
    }

    /// Whether ON and a table function's arguments can read an alias from the select list.
    pub fn sees_aliases_in_from(self) -> bool {
        matches!(self, Self::Snowflake | Self::Sqlite)
    }

    /// Whether a name that both sides of a join with USING have means the left side's.
    pub fn using_favours_left(self) -> bool {
        self == Self::Snowflake
    }

    /// Whether `total = a + b` in a select list gives an alias.
    pub fn names_outputs_with_equals(self) -> bool {
        self == Self::TSql
    }

    /// Whether `sum(x)` in a select list is named `sum`, and `x::int` is named `x`.
    pub fn names_outputs_after_functions(self) -> bool {
        matches!(self, Self::Postgres | Self::Redshift | Self::Generic)
    }

    /// Whether a grouped query may read a column that it neither groups by nor aggregates.
    pub fn allows_ungrouped_columns(self) -> bool {
        matches!(self, Self::MySql | Self::Sqlite)
    }
}

/// Whether this bare word is a value.
pub fn is_niladic(word: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: [&str; 18] = [
        "current_date", "current_time", "current_timestamp", "current_datetime", "localtime", "localtimestamp",
        "sysdate", "systimestamp", "utc_date", "utc_time", "utc_timestamp", "current_user", "session_user",
        "system_user", "current_schema", "current_catalog", "current_role", "default",
    ];
    WORDS.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Whether the function of this lower-case name is commonly given a table's whole row.
pub fn takes_whole_rows(function: &str) -> bool {
    ["row_to_json", "to_json", "to_jsonb", "json_agg", "jsonb_agg", "to_json_string", "hstore"].contains(&function)
}

/// Whether the table function of this lower-case name only takes its arguments apart, and reads no stored rows.
pub fn unpacks_its_arguments(function: &str) -> bool {
    const NAMES: &str = "unnest explode explode_outer posexplode posexplode_outer inline inline_outer stack flatten \
        generate_series generate_subscripts range split_to_table strtok_split_to_table string_split string_to_table \
        regexp_split_to_table regexp_matches openjson xmltable parse_url_tuple";
    function.starts_with("json") || NAMES.split_whitespace().any(|listed| function == listed)
}
