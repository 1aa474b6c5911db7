//! The SQL dialects we read, and how a file gives its own away.

use sqlparser::dialect as grammar;

/// A dialect of input SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Dialect {
    /// Standard SQL and the extensions that do not conflict with it
    Generic,
    #[value(alias = "postgresql")]
    Postgres,
    #[value(alias = "mariadb")]
    MySql,
    Sqlite,
    DuckDb,
    Hive,
    #[value(alias = "databricks")]
    Spark,
    Presto,
    #[value(alias = "athena")]
    Trino,
    BigQuery,
    Snowflake,
    Redshift,
    #[value(aliases = ["mssql", "t-sql", "sqlserver"])]
    TSql,
}

/// Lower-case fragments of code, outside strings and comments, that point to a dialect.
#[rustfmt::skip]
const SIGNS: &[(Dialect, &[&str])] = &[
    (Dialect::TSql, &["\ngo\n", "nolock", "declare @", "dbo.", "[dbo]", "].[", "select top ", "distinct top ",
        "set nocount", "cross apply", "outer apply", "getdate()", "from [", "join [", "into #", "from #", " as [",
        "select [", "object_id(", "identity("]),
    (Dialect::BigQuery, &["safe_cast(", "safe_divide(", "_table_suffix", "_partitiontime", " int64", " float64",
        "* except", "countif(", "timestamp_trunc(", "timestamp_diff(", "format_date(", "parse_date(",
        "generate_date_array(",
        "create temp function", "select as struct", " as r\"", "safe_offset("]),
    (Dialect::Hive, &["lateral view", "add jar", "set hive", "hivevar:", "hiveconf:", "insert overwrite", "stored as ",
        "row format ", "distribute by", "left semi join", "external table", "tblproperties",
        "get_json_object(", "set mapred"]),
    (Dialect::Spark, &["using parquet", "using delta", "left anti join", "set spark.", "cache table"]),
    (Dialect::MySql, &["engine=", "auto_increment", "lock tables", "delimiter ", "group_concat(", "str_to_date(",
        "curdate()", "straight_join", " unsigned", "date_format("]),
    (Dialect::Snowflake, &["flatten(", " iff(", "use warehouse", " variant", "timestamp_ntz", "zeroifnull(",
        "object_construct("]),
    (Dialect::Redshift, &["distkey", "sortkey", "diststyle"]),
    (Dialect::DuckDb, &["read_parquet(", "read_csv", "* exclude"]),
    (Dialect::Sqlite, &["autoincrement", "pragma ", "without rowid", "julianday("]),
    (Dialect::Trino, &["approx_distinct(", "json_extract_scalar(", "date_parse("]),
    (Dialect::Postgres, &["::", "\n\\", "distinct on", " ilike ", " serial", "pg_catalog", "search_path",
        " jsonb", "$$", "$1"]),
];

impl Dialect {
    /// The dialect with the most signs in `text`. An earlier entry of `SIGNS` wins a tie.
    pub fn detect(text: &str) -> Self {
        let code = super::split::code_outline(text);
        let opening = text.trim_start().get(..12);
        // Only BigQuery puts a whole path inside one pair of backticks.
        let is_path = |name: &str| name.matches('.').count() == 2 || name.contains('-') && name.contains('.');
        let quotes_a_path = code.split('`').skip(1).step_by(2).any(is_path);
        if quotes_a_path || opening.is_some_and(|text| text.eq_ignore_ascii_case("#standardsql")) {
            return Self::BigQuery;
        }
        let backticks = code.contains('`');
        SIGNS
            .iter()
            .rev()
            .filter(|(dialect, _)| !backticks || dialect.quotes_with_backticks())
            .map(|(dialect, signs)| (signs.iter().filter(|sign| code.contains(*sign)).count(), *dialect))
            .filter(|&(count, _)| count > 0)
            .max_by_key(|&(count, _)| count)
            .map_or(if backticks { Self::with_backticks(&code) } else { Self::Generic }, |(_, dialect)| dialect)
    }

    /// MySQL would not put a dataset and its table inside one pair.
    fn with_backticks(code: &str) -> Self {
        let follows_from = |word: &str| ["from", "join"].iter().any(|keyword| word.trim_end().ends_with(keyword));
        let pieces: Vec<&str> = code.split('`').collect();
        let names_a_dataset = pieces.chunks_exact(2).any(|pair| follows_from(pair[0]) && pair[1].contains(['.', '-']));
        if names_a_dataset { Self::BigQuery } else { Self::MySql }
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

    fn quotes_with_backticks(self) -> bool {
        self.has_c_strings() || self == Self::Sqlite
    }

    /// Whether `"x"` is a string, and a backslash escapes a quote.
    pub fn has_c_strings(self) -> bool {
        matches!(self, Self::MySql | Self::Hive | Self::Spark | Self::BigQuery)
    }

    pub(super) fn has_backslash_escapes(self) -> bool {
        self.has_c_strings() || matches!(self, Self::Snowflake | Self::Redshift)
    }

    pub(super) fn quotes_with_brackets(self) -> bool {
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

    /// Whether `7 / 2` is 3.
    pub fn truncates_division(self) -> bool {
        !self.has_c_strings() && !matches!(self, Self::DuckDb | Self::Snowflake)
    }

    pub(super) fn grammar(self) -> &'static dyn grammar::Dialect {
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
