//! The functions of BigQuery and Snowflake. Their aggregates, generators and volatile functions are meant to be
//! complete, and of the scalars those in common use are here.

use super::listing::*;
use super::properties::Nulls;
use crate::dialect::Dialect;

pub static BIGQUERY: Section = Section {
    dialects: &[Dialect::BigQuery],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Strict), "greatest"),
        list(LEAST.with_nulls(Nulls::Strict), "least"),
        list(CONCAT.with_nulls(Nulls::Strict), "concat"),
        list(
            AGGREGATE,
            "agg approx_quantiles approx_top_count approx_top_sum array_concat_agg hll_count.init hll_count.merge \
             hll_count.merge_partial kll_quantiles.init_float64 kll_quantiles.init_int64 kll_quantiles.merge_float64 \
             kll_quantiles.merge_int64 kll_quantiles.merge_partial kll_quantiles.merge_point_float64 \
             kll_quantiles.merge_point_int64 st_centroid_agg st_extent st_union_agg",
        ),
        list(WINDOW.order_dependent(), "st_clusterdbscan"),
        // In PostGIS these are aggregates. Here they take an array.
        list(LENIENT, "st_makeline st_union"),
        list(VOLATILE, "aead.encrypt generate_uuid keys.new_keyset"),
        list(
            STRICT,
            "array_concat array_reverse byte_length date_from_unix_date farm_fingerprint format_time ieee_divide \
             is_inf is_nan net.host net.public_suffix net.reg_domain net.safe_ip_from_string safe_add \
             safe_convert_bytes_to_string safe_multiply safe_negate safe_subtract time_add time_diff time_sub \
             time_trunc timestamp_micros timestamp_millis timestamp_seconds to_base32 to_code_points unix_date \
             unix_micros unix_millis unix_seconds",
        ),
        list(
            STRICT_IN_FIRST,
            "array_slice contains_substr date_bucket datetime_bucket edit_distance generate_array \
             generate_date_array generate_timestamp_array json_extract_array json_extract_string_array json_keys \
             json_query json_query_array json_type json_value_array lax_bool lax_float64 lax_int64 lax_string \
             normalize normalize_and_casefold range_bucket timestamp_bucket",
        ),
        list(
            PARTIAL,
            "array_first array_last bool code_points_to_string float64 from_base32 int64 net.ip_from_string \
             net.ip_to_string net.ip_trunc parse_bignumeric parse_numeric parse_time st_geogfromgeojson \
             st_geogfromtext st_geogpoint string",
        ),
        list(LENIENT.fallible(), "error"),
        list(
            LENIENT,
            "collate hll_count.extract iferror json_remove json_set json_strip_nulls make_interval nulliferror \
             search st_area st_buffer st_centroid st_contains st_distance st_dwithin st_intersects st_length \
             st_within st_x st_y to_json_string",
        ),
    ],
};

pub static SNOWFLAKE: Section = Section {
    dialects: &[Dialect::Snowflake],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Strict), "greatest"),
        list(LEAST.with_nulls(Nulls::Strict), "least"),
        list(CONCAT.with_nulls(Nulls::Strict), "concat"),
        list(STATISTIC, "booland_agg boolor_agg boolxor_agg skew"),
        list(
            AGGREGATE,
            "ai_agg ai_summarize_agg approx_percentile_accumulate approx_percentile_combine approx_top_k_accumulate \
             approx_top_k_combine approximate_count_distinct approximate_jaccard_index approximate_similarity \
             array_union_agg array_unique_agg arrayagg bit_and_agg bit_andagg bit_or_agg bit_oragg bit_xor_agg \
             bit_xoragg bitand_agg bitandagg bitmap_construct_agg bitmap_or_agg bitor_agg bitoragg bitxor_agg \
             bitxoragg hash_agg hll hll_accumulate hll_combine minhash minhash_combine object_agg st_union_agg \
             vector_avg vector_max vector_min vector_sum",
        ),
        list(WINDOW.order_dependent(), "conditional_change_event conditional_true_event"),
        list(SET_RETURNING, "flatten split_to_table strtok_split_to_table"),
        list(VOLATILE, "normal randstr seq1 seq2 seq4 seq8 uniform uuid_string zipf"),
        list(
            STRICT,
            "array_size bitand bitnot bitor bitshiftleft bitshiftright bitxor dayofweekiso editdistance get \
             get_ignore_case get_path jarowinkler_similarity md5_hex square timeadd timediff weekiso yearofweek \
             yearofweekiso",
        ),
        list(
            STRICT_IN_FIRST,
            "array_compact array_distinct array_flatten array_slice array_sort base64_encode date_from_parts \
             hex_encode json_extract_path_text object_keys previous_day regexp_substr_all strtok strtok_to_array \
             time_from_parts time_slice timestamp_from_parts to_array to_varchar to_variant try_base64_decode_string \
             try_parse_json try_to_boolean try_to_date try_to_decimal try_to_double try_to_number try_to_numeric \
             try_to_time try_to_timestamp try_to_timestamp_ltz try_to_timestamp_ntz try_to_timestamp_tz",
        ),
        list(
            PARTIAL,
            "base64_decode_string hex_decode_string parse_ip parse_url parse_xml to_binary to_boolean to_decimal \
             to_double to_geography to_numeric to_object to_timestamp_ltz to_timestamp_ntz to_timestamp_tz",
        ),
        list(
            LENIENT,
            "array_append array_cat array_construct array_construct_compact array_intersection array_position \
             arrays_overlap as_array as_boolean as_integer as_object as_varchar booland boolnot boolor boolxor \
             convert_timezone current_account current_warehouse div0 div0null greatest_ignore_nulls haversine \
             hll_estimate is_array is_null_value is_object least_ignore_nulls object_construct \
             object_construct_keep_null object_delete object_insert object_pick regr_valx regr_valy strip_null_value \
             sysdate xmlget",
        ),
    ],
};
