//! The functions that are listed.

use super::properties::{Function, FunctionKind, Nulls, OnEmpty, Returns, Role};

pub fn find(name: &str) -> Function {
    let mut function = classify(name).returning(returns(name));
    match name {
        "coalesce" | "ifnull" | "nvl" => function = function.with_nulls(Nulls::FirstNotNull),
        "nullif" => function = function.with_nulls(Nulls::StrictInFirst),
        "row_number" | "rank" | "dense_rank" | "ntile" | "lag" | "lead" | "first_value" | "last_value"
        | "nth_value" => function = function.with_kind(FunctionKind::Window),
        _ => {}
    }
    if depends_on_row_order(name) {
        function = function.order_dependent();
    }
    match role(name) {
        Some(role) => function.with_role(role),
        None => function,
    }
}

#[rustfmt::skip]
fn classify(name: &str) -> Function {
    match name {
        "abs" | "sign" | "round" | "floor" | "ceil" | "ceiling" | "upper" | "lower" | "ucase" | "lcase" | "length"
        | "char_length" | "character_length" | "len" | "trim" | "ltrim" | "rtrim" | "substr" | "substring" | "left"
        | "right" | "reverse" | "initcap" | "md5" | "year" | "month" | "day" | "quarter" | "hour" | "minute"
        | "extract" | "date_trunc" | "date_part" | "starts_with" | "ends_with" | "position" | "instr"
        | "strpos" => Function::STRICT,

        "sqrt" | "ln" | "log" | "log2" | "log10" | "exp" | "power" | "pow" | "mod" | "div" | "date" | "to_date"
        | "to_timestamp" | "to_number" | "str_to_date" | "date_parse" | "strptime" | "parse_json" => Function::PARTIAL,

        "coalesce" | "ifnull" | "nvl" | "nvl2" | "isnull" | "nullif" | "if" | "iff" | "iif" | "decode" | "concat"
        | "concat_ws" | "greatest" | "least" | "replace" => Function::LENIENT,

        "random" | "rand" | "randn" | "uuid" | "newid" | "gen_random_uuid" | "uuid_generate_v4" | "uuid_generate_v1"
        | "uuidv4" | "uuidv7" | "generate_uuid" | "uuid_string" | "uuid_short" | "nextval" | "setval" | "currval"
        | "clock_timestamp" | "timeofday" | "randomblob" | "randstr" | "uniform" | "normal" | "random_normal"
        | "shuffle" | "sleep" | "pg_sleep" | "monotonically_increasing_id" | "spark_partition_id" | "seq4" | "seq8"
        | "crypt_gen_random" | "secure_random" | "secure_rand" | "gen_random_bytes" => Function::VOLATILE,

        "explode" | "explode_outer" | "posexplode" | "posexplode_outer" | "inline" | "stack" | "unnest"
        | "generate_series" | "generate_subscripts" | "regexp_split_to_table" | "regexp_matches" | "string_to_table"
        | "json_each" | "json_each_text" | "jsonb_each" | "jsonb_each_text" | "json_array_elements"
        | "json_array_elements_text" | "jsonb_array_elements" | "jsonb_array_elements_text" | "json_object_keys"
        | "jsonb_object_keys" | "jsonb_path_query" | "transform_by_script" => Function::SET_RETURNING,

        "count" | "count_big" | "regr_count" => Function::aggregate(OnEmpty::Zero),

        "sum" | "min" | "max" | "avg" | "mean" | "median" | "stddev" | "stddev_samp" | "stddev_pop" | "std" | "stdev"
        | "stdevp" | "variance" | "var" | "varp" | "var_samp" | "var_pop" | "corr" | "covar_pop" | "covar_samp"
        | "bool_and" | "bool_or" | "every" | "logical_and" | "logical_or" | "any_value" | "arbitrary" | "min_by"
        | "max_by" | "arg_min" | "arg_max" | "string_agg" | "group_concat" | "percentile_cont" | "percentile_disc"
        | "first" | "last" | "mode" => Function::aggregate(OnEmpty::Null),

        "array_agg" | "list" | "listagg" | "collect_list" | "collect_set" | "count_if" | "countif" | "approx_distinct"
        | "approx_count_distinct" | "approx_percentile" | "approx_quantiles" | "approx_quantile" | "approx_top_count"
        | "percentile" | "percentile_approx" | "quantile" | "quantile_cont" | "quantile_disc" | "histogram" | "map_agg"
        | "json_agg" | "jsonb_agg" | "json_object_agg" | "jsonb_object_agg" | "json_arrayagg" | "json_objectagg"
        | "json_group_array" | "json_group_object" | "object_agg" | "array_concat_agg" | "bit_and" | "bit_or"
        | "bit_xor" | "total" | "product" | "skewness" | "kurtosis" | "regr_slope" | "regr_intercept" | "regr_r2"
        | "checksum_agg" | "grouping" | "grouping_id" => Function::aggregate(OnEmpty::Unknown),

        _ => Function::UNKNOWN,
    }
}

#[rustfmt::skip]
fn depends_on_row_order(name: &str) -> bool {
    matches!(
        name,
        "row_number" | "ntile" | "lag" | "lead" | "first_value" | "last_value" | "nth_value" | "any_value"
        | "arbitrary" | "first" | "last" | "mode" | "min_by" | "max_by" | "arg_min" | "arg_max" | "string_agg"
        | "group_concat" | "listagg" | "array_agg" | "list" | "collect_list" | "collect_set"
    )
}

fn returns(name: &str) -> Returns {
    match name {
        "count" | "row_number" | "rank" | "dense_rank" | "ntile" | "grouping" | "length" | "char_length" | "year"
        | "month" | "day" | "extract" => Returns::Integer,
        "min" | "max" | "abs" | "any_value" | "nullif" | "lag" | "lead" | "first_value" | "last_value" => {
            Returns::FirstArgument
        }
        "sum" | "round" | "floor" | "ceil" | "ceiling" => Returns::WidenedFirstArgument,
        "avg" | "stddev" | "stddev_samp" | "stddev_pop" | "sqrt" | "random" | "rand" => Returns::Float,
        "upper" | "lower" | "trim" | "ltrim" | "rtrim" | "substr" | "substring" | "concat" | "replace" | "left"
        | "right" => Returns::Text,
        "date" | "to_date" | "current_date" => Returns::Date,
        "now" | "current_timestamp" => Returns::Timestamp,
        "bool_and" | "bool_or" | "starts_with" | "ends_with" => Returns::Boolean,
        "coalesce" | "ifnull" | "nvl" | "greatest" | "least" => Returns::CommonArgument,
        _ => Returns::Unknown,
    }
}

fn role(name: &str) -> Option<Role> {
    Some(match name {
        "count" => Role::Count,
        "sum" => Role::Sum,
        "avg" => Role::Avg,
        "min" => Role::Min,
        "max" => Role::Max,
        "any_value" => Role::AnyValue,
        "grouping" | "grouping_id" => Role::Grouping,
        "row_number" => Role::RowNumber,
        "rank" => Role::Rank,
        "dense_rank" => Role::DenseRank,
        "lag" => Role::Lag,
        "lead" => Role::Lead,
        "coalesce" => Role::Coalesce,
        "nullif" => Role::NullIf,
        "extract" => Role::Extract,
        _ => return None,
    })
}
