//! What is known of the common dialects' functions.
//!
//! A function that is not listed is taken to be deterministic, and able to turn NULL into a value.

use crate::catalog::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Gives NULL for any NULL argument, and never raises an error.
    Strict,
    /// Gives NULL for a NULL first argument, and may raise an error on some values.
    Partial,
    /// Known to be harmless, but may turn NULL into a value.
    Lenient,
    /// May give a different answer on each call.
    Volatile,
    /// Turns one row into several.
    SetReturning,
    Aggregate(OnEmpty),
    Unknown,
}

/// What an aggregate gives for no rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnEmpty {
    Null,
    Zero,
    /// The dialects disagree, or we do not know the function.
    Unknown,
}

/// Classifies a lower-case function name.
#[rustfmt::skip]
pub fn classify(name: &str) -> Class {
    match name {
        "abs" | "sign" | "round" | "floor" | "ceil" | "ceiling" | "upper" | "lower" | "ucase" | "lcase" | "length"
        | "char_length" | "character_length" | "len" | "trim" | "ltrim" | "rtrim" | "substr" | "substring" | "left"
        | "right" | "reverse" | "initcap" | "md5" | "year" | "month" | "day" | "quarter" | "hour" | "minute"
        | "extract" | "date_trunc" | "date_part" | "starts_with" | "ends_with" | "position" | "instr"
        | "strpos" => Class::Strict,

        "sqrt" | "ln" | "log" | "log2" | "log10" | "exp" | "power" | "pow" | "mod" | "div" | "date" | "to_date"
        | "to_timestamp" | "to_number" | "str_to_date" | "date_parse" | "strptime" | "parse_json" => Class::Partial,

        "coalesce" | "ifnull" | "nvl" | "nvl2" | "isnull" | "nullif" | "if" | "iff" | "iif" | "decode" | "concat"
        | "concat_ws" | "greatest" | "least" | "replace" => Class::Lenient,

        "random" | "rand" | "randn" | "uuid" | "newid" | "gen_random_uuid" | "uuid_generate_v4" | "uuid_generate_v1"
        | "uuidv4" | "uuidv7" | "generate_uuid" | "uuid_string" | "uuid_short" | "nextval" | "setval" | "currval"
        | "clock_timestamp" | "timeofday" | "randomblob" | "randstr" | "uniform" | "normal" | "random_normal"
        | "shuffle" | "sleep" | "pg_sleep" | "monotonically_increasing_id" | "spark_partition_id" | "seq4" | "seq8"
        | "crypt_gen_random" | "secure_random" | "secure_rand" | "gen_random_bytes" => Class::Volatile,

        "explode" | "explode_outer" | "posexplode" | "posexplode_outer" | "inline" | "stack" | "unnest"
        | "generate_series" | "generate_subscripts" | "regexp_split_to_table" | "regexp_matches" | "string_to_table"
        | "json_each" | "json_each_text" | "jsonb_each" | "jsonb_each_text" | "json_array_elements"
        | "json_array_elements_text" | "jsonb_array_elements" | "jsonb_array_elements_text" | "json_object_keys"
        | "jsonb_object_keys" | "jsonb_path_query" | "transform_by_script" => Class::SetReturning,

        "count" | "count_big" | "regr_count" => Class::Aggregate(OnEmpty::Zero),

        "sum" | "min" | "max" | "avg" | "mean" | "median" | "stddev" | "stddev_samp" | "stddev_pop" | "std" | "stdev"
        | "stdevp" | "variance" | "var" | "varp" | "var_samp" | "var_pop" | "corr" | "covar_pop" | "covar_samp"
        | "bool_and" | "bool_or" | "every" | "logical_and" | "logical_or" | "any_value" | "arbitrary" | "min_by"
        | "max_by" | "arg_min" | "arg_max" | "string_agg" | "group_concat" | "percentile_cont" | "percentile_disc"
        | "first" | "last" | "mode" => Class::Aggregate(OnEmpty::Null),

        "array_agg" | "list" | "listagg" | "collect_list" | "collect_set" | "count_if" | "countif" | "approx_distinct"
        | "approx_count_distinct" | "approx_percentile" | "approx_quantiles" | "approx_quantile" | "approx_top_count"
        | "percentile" | "percentile_approx" | "quantile" | "quantile_cont" | "quantile_disc" | "histogram" | "map_agg"
        | "json_agg" | "jsonb_agg" | "json_object_agg" | "jsonb_object_agg" | "json_arrayagg" | "json_objectagg"
        | "json_group_array" | "json_group_object" | "object_agg" | "array_concat_agg" | "bit_and" | "bit_or"
        | "bit_xor" | "total" | "product" | "skewness" | "kurtosis" | "regr_slope" | "regr_intercept" | "regr_r2"
        | "checksum_agg" | "grouping" | "grouping_id" => Class::Aggregate(OnEmpty::Unknown),

        _ => Class::Unknown,
    }
}

/// Whether an aggregate or window function may give another answer when tied rows arrive in another order.
pub fn depends_on_row_order(name: &str) -> bool {
    matches!(
        name,
        "row_number"
            | "ntile"
            | "lag"
            | "lead"
            | "first_value"
            | "last_value"
            | "nth_value"
            | "any_value"
            | "arbitrary"
            | "first"
            | "last"
            | "mode"
            | "min_by"
            | "max_by"
            | "arg_min"
            | "arg_max"
            | "string_agg"
            | "group_concat"
            | "listagg"
            | "array_agg"
            | "list"
            | "collect_list"
            | "collect_set"
    )
}

/// Whether a word such as `day` in this function's arguments is a unit of time, not a column.
pub fn takes_time_unit(name: &str) -> bool {
    ["date", "time", "last_day"].iter().any(|start| name.starts_with(start))
        && ["add", "sub", "diff", "diff_big", "part", "name", "trunc", "bucket", "_day"]
            .iter()
            .any(|end| name.ends_with(end))
}

pub fn result_type(name: &str, arguments: &[Type]) -> Type {
    let first = arguments.first().copied().unwrap_or(Type::Unknown);
    match name {
        "count" | "row_number" | "rank" | "dense_rank" | "ntile" | "grouping" | "length" | "char_length" | "year"
        | "month" | "day" | "extract" => Type::BIGINT,
        "min" | "max" | "abs" | "any_value" | "nullif" | "lag" | "lead" | "first_value" | "last_value" => first,
        "sum" | "round" | "floor" | "ceil" | "ceiling" => first.common(Type::BIGINT),
        "avg" | "stddev" | "stddev_samp" | "stddev_pop" | "sqrt" | "random" | "rand"
            if first.family() != Type::Date.family() =>
        {
            Type::Float
        }
        "upper" | "lower" | "trim" | "ltrim" | "rtrim" | "substr" | "substring" | "concat" | "replace" | "left"
        | "right" => Type::Text,
        "date" | "to_date" | "current_date" => Type::Date,
        "now" | "current_timestamp" => Type::Timestamp,
        "bool_and" | "bool_or" | "starts_with" | "ends_with" => Type::Boolean,
        "coalesce" | "ifnull" | "nvl" | "greatest" | "least" => {
            arguments.iter().copied().reduce(Type::common).unwrap_or(first)
        }
        _ => Type::Unknown,
    }
}
