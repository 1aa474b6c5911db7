//! Functions that mean the same in every dialect that has them, unless a dialect's own section says otherwise.

use super::listing::*;
use super::properties::{Nulls, Returns, Role};

const ANY_NUMBER: usize = usize::MAX;

pub static AGGREGATES: Section = Section {
    dialects: &[],
    listings: &[
        list(COUNTER.with_role(Role::Count).returning(Returns::Integer), "count"),
        list(COUNTER.returning(Returns::Integer), "count_big count_star regr_count"),
        list(STATISTIC.with_role(Role::Sum).returning(Returns::WidenedFirstArgument), "sum"),
        list(STATISTIC.with_role(Role::Avg).returning(Returns::Float), "avg"),
        list_with(0..=1, STATISTIC.with_role(Role::Min).returning(Returns::FirstArgument), "min"),
        list_with(0..=1, STATISTIC.with_role(Role::Max).returning(Returns::FirstArgument), "max"),
        list(STATISTIC.with_role(Role::AnyValue).returning(Returns::FirstArgument).order_dependent(), "any_value"),
        list(SYMMETRIC.with_role(Role::Grouping).returning(Returns::Integer), "grouping grouping_id"),
        list(STATISTIC.returning(Returns::Float), "stddev stddev_pop stddev_samp"),
        list(STATISTIC.returning(Returns::Boolean), "bool_and bool_or logical_and logical_or"),
        list(
            STATISTIC,
            "corr covar_pop covar_samp every mean median percentile_cont percentile_disc regr_avgx regr_avgy \
             regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy std stdev stdevp var var_pop var_samp \
             variance variance_pop variance_samp varp",
        ),
        list(
            STATISTIC.order_dependent(),
            "arbitrary arg_max arg_min first group_concat last max_by min_by mode string_agg",
        ),
        list(
            SYMMETRIC,
            "approx_count_distinct approx_distinct bit_and bit_or bit_xor count_if countif geometric_mean kurtosis \
             percentile product quantile quantile_cont quantile_disc skewness total",
        ),
        list(
            AGGREGATE,
            "approx_percentile approx_top_k array_agg histogram json_arrayagg json_group_array json_group_object \
             json_objectagg listagg xmlagg",
        ),
        list(WINDOW.with_role(Role::RowNumber).returning(Returns::Integer).order_dependent(), "row_number"),
        list(WINDOW.with_role(Role::Rank).returning(Returns::Integer), "rank"),
        list(WINDOW.with_role(Role::DenseRank).returning(Returns::Integer), "dense_rank"),
        list(WINDOW.with_role(Role::Lag).returning(Returns::FirstArgument).order_dependent(), "lag"),
        list(WINDOW.with_role(Role::Lead).returning(Returns::FirstArgument).order_dependent(), "lead"),
        list(
            WINDOW.with_role(Role::FrameValue).returning(Returns::FirstArgument).order_dependent(),
            "first_value last_value nth_value",
        ),
        list(WINDOW.returning(Returns::Integer).order_dependent(), "ntile"),
        list(WINDOW, "cume_dist percent_rank ratio_to_report"),
    ],
};

pub static CONDITIONALS: Section = Section {
    dialects: &[],
    listings: &[
        list(
            LENIENT.with_nulls(Nulls::FirstNotNull).with_role(Role::Coalesce).returning(Returns::CommonArgument),
            "coalesce ifnull nvl",
        ),
        // T-SQL converts the second argument to the type of the first, which can cut it short.
        list_with(2..=2, LENIENT.with_nulls(Nulls::FirstNotNull).returning(Returns::FirstArgument), "isnull"),
        list_with(1..=1, LENIENT.with_role(Role::IsNull), "isnull"),
        list_with(1..=1, LENIENT.with_role(Role::IsNotNull).returning(Returns::Boolean), "isnotnull"),
        list_with(2..=2, STRICT_IN_FIRST.with_role(Role::NullIf).returning(Returns::FirstArgument), "nullif"),
        list_with(2..=3, LENIENT.with_role(Role::If).returning(Returns::CommonBranch), "if iff iif"),
        list_with(3..=3, LENIENT.with_role(Role::IfNotNull).returning(Returns::CommonBranch), "nvl2"),
        list_with(3..=ANY_NUMBER, LENIENT.with_role(Role::Decode), "decode"),
        list_with(1..=1, LENIENT.with_role(Role::ZeroIfNull), "zeroifnull"),
        list_with(2..=2, LENIENT.with_role(Role::Same).returning(Returns::Boolean), "equal_null"),
        list(GREATEST, "greatest"),
        list(LEAST, "least"),
        // SQLite's MIN and MAX of several arguments compare within a row.
        list_with(2..=ANY_NUMBER, STRICT.returning(Returns::CommonArgument), "min max"),
        list(STRICT_IN_FIRST, "nullifzero"),
    ],
};

pub static NUMBERS: Section = Section {
    dialects: &[],
    listings: &[
        list(STRICT.with_role(Role::Abs).returning(Returns::FirstArgument), "abs"),
        list(STRICT.with_role(Role::Round).returning(Returns::WidenedFirstArgument), "ceil ceiling floor round"),
        list(STRICT, "asinh atan atan2 bit_count cbrt cos degrees radians safe_divide sign sin tan tanh try_divide"),
        list(STRICT_IN_FIRST, "truncate width_bucket"),
        list(STRICT.fallible().returning(Returns::Float), "sqrt"),
        list(
            STRICT.fallible(),
            "acos acosh asin atanh cosh cot div exp factorial ln log log10 log2 mod pow power sinh",
        ),
        list(PARTIAL, "to_number"),
        list(LENIENT, "e pi"),
        list(VOLATILE.returning(Returns::Float), "rand random"),
    ],
};

pub static TEXT: Section = Section {
    dialects: &[],
    listings: &[
        list(STRICT.with_role(Role::Upper).returning(Returns::Text), "ucase upper"),
        list(STRICT.with_role(Role::Lower).returning(Returns::Text), "lcase lower"),
        list(STRICT.with_role(Role::Trim).returning(Returns::Text), "btrim ltrim rtrim trim"),
        list(STRICT.with_role(Role::Length).returning(Returns::Integer), "char_length character_length len length"),
        list(STRICT.returning(Returns::Text), "left right substr substring"),
        list(CONCAT, "concat"),
        list(STRICT_IN_FIRST.returning(Returns::Text), "lpad replace rpad split_part translate"),
        list(STRICT.returning(Returns::Boolean), "ends_with endswith"),
        list(STRICT.returning(Returns::Boolean).with_role(Role::StartsWith), "starts_with startswith"),
        list(
            STRICT.returning(Returns::Integer),
            "ascii bit_length charindex instr levenshtein octet_length position strpos unicode",
        ),
        list(STRICT.returning(Returns::Text), "initcap reverse"),
        list(STRICT_IN_FIRST.returning(Returns::Text), "regexp_extract regexp_replace regexp_substr substring_index"),
        list(STRICT, "contains md5 sha1 sha256 sha512"),
        list_with(2..=2, STRICT, "locate"),
        list(
            STRICT_IN_FIRST,
            "array_length overlay regexp_contains regexp_count regexp_extract_all regexp_instr regexp_like repeat rlike \
             sha2 split to_hex",
        ),
        list(
            PARTIAL,
            "chr from_base64 from_hex json_array_length json_extract json_extract_scalar json_value parse_json",
        ),
        // With two arguments it turns text into bytes, or bytes into text.
        list_with(0..=2, PARTIAL, "decode"),
        list(
            LENIENT,
            "array array_contains array_to_string cardinality char concat_ws encode format hash hex json_array \
             json_object locate map printf quote row soundex struct to_base64 to_json typeof",
        ),
    ],
};

pub static TIMES: Section = Section {
    dialects: &[],
    listings: &[
        list(STRICT.with_role(Role::Extract).returning(Returns::Number), "extract"),
        list(STRICT.with_role(Role::DatePart).returning(Returns::Number), "date_part datepart"),
        list(STRICT.with_role(Role::Year).returning(Returns::Integer), "year"),
        list(STRICT.returning(Returns::Integer), "day dayofmonth dayofweek dayofyear hour minute month quarter"),
        list(
            STRICT.with_role(Role::TruncateTime).returning(Returns::TimeLikeArgument),
            "date_trunc datetime_trunc datetrunc timestamp_trunc",
        ),
        list(PARTIAL.with_role(Role::ToDate).returning(Returns::Date), "date to_date"),
        list(
            STRICT.with_role(Role::ShiftTime).returning(Returns::TimeLikeArgument),
            "add_months date_add dateadd datetime_add datetime_sub timestamp_add timestamp_sub timestampadd",
        ),
        list(
            STRICT.with_role(Role::ShiftTime).returning(Returns::Integer),
            "date_diff datediff datetime_diff timestamp_diff timestampdiff",
        ),
        list(STRICT.returning(Returns::Integer), "weekday weekofyear"),
        list(STRICT.returning(Returns::Text), "datename dayname monthname"),
        list(
            STRICT.with_role(Role::FormatTime).returning(Returns::Text),
            "format_date format_datetime format_timestamp strftime",
        ),
        list(STRICT.returning(Returns::Number), "months_between second"),
        list(STRICT_IN_FIRST.with_role(Role::FormatTime).returning(Returns::Text), "date_format to_char"),
        list(STRICT_IN_FIRST.returning(Returns::TimeLikeArgument), "last_day next_day trunc"),
        // DuckDB's DATE_SUB counts the units between two times.
        list(STRICT.with_role(Role::ShiftTime), "date_sub"),
        list(STRICT_IN_FIRST, "from_unixtime unix_timestamp week"),
        list(STRICT.fallible(), "make_date parse_date parse_datetime parse_timestamp"),
        list(PARTIAL, "date_parse datetime str_to_date strptime time timestamp to_time to_timestamp"),
        list(LENIENT.returning(Returns::Date), "curdate current_date"),
        list(LENIENT.returning(Returns::Time), "current_datetime current_timestamp getdate getutcdate now"),
        list(
            LENIENT,
            "current_catalog current_database current_role current_schema current_time current_timezone current_user \
             localtime localtimestamp session_user user version",
        ),
        list(VOLATILE, "currval gen_random_uuid nextval setval shuffle sleep uuid uuidv4 uuidv7"),
        list(SET_RETURNING, "generate_series transform_by_script unnest"),
    ],
};
