//! The functions of Spark and Hive, from Spark's function reference, and of Presto and Trino, from Trino's manual.

use super::listing::*;
use super::properties::Nulls;
use crate::dialect::Dialect;

pub static SPARK: Section = Section {
    dialects: &[Dialect::Spark, Dialect::Hive],
    listings: &[
        list(CONCAT.with_nulls(Nulls::Strict), "concat"),
        list(STATISTIC, "any some try_avg try_sum"),
        list(
            AGGREGATE,
            "approx_top_k_accumulate approx_top_k_combine bitmap_and_agg bitmap_construct_agg bitmap_or_agg \
             bloom_filter_agg collect_list collect_set collect_union context_ngrams count_min_sketch \
             histogram_numeric hll_sketch_agg hll_union_agg kll_merge_agg_bigint kll_merge_agg_double \
             kll_merge_agg_float kll_sketch_agg_bigint kll_sketch_agg_double kll_sketch_agg_float measure ngrams \
             percentile_approx schema_of_json_agg schema_of_variant_agg theta_intersection_agg theta_sketch_agg \
             theta_union_agg tuple_intersection_agg_double tuple_intersection_agg_integer tuple_sketch_agg_double \
             tuple_sketch_agg_integer tuple_union_agg_double tuple_union_agg_integer vector_avg vector_sum",
        ),
        list(WINDOW.order_dependent(), "counter_diff"),
        list(
            SET_RETURNING,
            "explode explode_outer inline inline_outer json_tuple parse_url_tuple posexplode posexplode_outer \
             replicate_rows stack variant_explode variant_explode_outer",
        ),
        list(
            VOLATILE,
            "aes_encrypt input_file_block_length input_file_block_start input_file_name java_method \
             monotonically_increasing_id randn randstr reflect spark_partition_id surrogate_key try_reflect uniform",
        ),
        list(
            STRICT,
            "array_distinct array_except array_intersect array_max array_min array_size array_union arrays_overlap \
             base64 bin bit_get bround crc32 csc date_from_unix_date expm1 find_in_set flatten from_utc_timestamp \
             get_json_object getbit hypot json_object_keys log1p map_entries map_keys map_values negative positive \
             regexp rint sec sha shiftleft shiftright shiftrightunsigned signum sort_array space timestamp_micros \
             timestamp_millis timestamp_seconds to_utc_timestamp try_add try_element_at try_mod try_multiply \
             try_subtract unhex unix_date unix_micros unix_millis unix_seconds url_encode",
        ),
        list(
            STRICT_IN_FIRST,
            "aggregate array_compact array_join array_position array_remove array_sort exists filter forall \
             format_number from_csv from_json from_xml get map_filter reduce str_to_map transform transform_keys \
             transform_values try_parse_json try_parse_url try_to_binary try_to_date try_to_number try_to_time \
             try_to_timestamp try_url_decode try_variant_get xpath xpath_boolean xpath_double xpath_float xpath_int \
             xpath_long xpath_number xpath_short xpath_string",
        ),
        list(
            PARTIAL,
            "aes_decrypt bigint binary boolean conv decimal double element_at float int make_timestamp \
             make_timestamp_ltz make_timestamp_ntz map_from_arrays map_from_entries parse_url pmod sequence slice \
             smallint tinyint to_binary to_timestamp_ltz to_timestamp_ntz to_unix_timestamp unbase64 url_decode \
             validate_utf8 variant_get",
        ),
        list(LENIENT.fallible(), "assert_true elt raise_error"),
        list(
            LENIENT,
            "array_append array_insert array_prepend array_repeat arrays_zip bitmap_bit_position \
             bitmap_bucket_number bitmap_count collation convert_timezone format_string hll_sketch_estimate \
             hll_union ilike is_valid_utf8 is_variant_null isnan like make_dt_interval make_interval make_valid_utf8 \
             make_ym_interval map_concat map_contains_key map_zip_with mask named_struct nanvl schema_of_csv \
             schema_of_json schema_of_variant sentences session_window size string theta_sketch_estimate time_diff \
             time_trunc to_csv to_varchar to_variant_object to_xml try_aes_decrypt try_make_interval \
             try_make_timestamp window window_time xxhash64 zip_with",
        ),
    ],
};

pub static TRINO: Section = Section {
    dialects: &[Dialect::Presto, Dialect::Trino],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Strict), "greatest"),
        list(LEAST.with_nulls(Nulls::Strict), "least"),
        list(CONCAT.with_nulls(Nulls::Strict), "concat"),
        list_with(2..=2, AGGREGATE, "max min"),
        list(
            AGGREGATE,
            "approx_most_frequent approx_set bitwise_and_agg bitwise_or_agg bitwise_xor_agg checksum collect \
             convex_hull_agg differential_entropy fusion geometry_collect_agg geometry_union_agg intersection \
             khyperloglog_agg learn_classifier learn_libsvm_classifier learn_libsvm_regressor learn_regressor \
             make_set_digest map_agg map_union map_union_sum merge merge_set_digest multimap_agg numeric_histogram \
             qdigest_agg reduce_agg set_agg set_union spatial_partitioning tdigest_agg theta_sketch_union",
        ),
        list(VOLATILE, "random_string secure_rand secure_random"),
        list(
            STRICT,
            "array_distinct array_except array_intersect array_max array_min array_union arrays_overlap at_timezone \
             bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor crc32 \
             day_of_month day_of_week day_of_year dow doy element_at flatten from_utf8 is_finite is_infinite is_nan \
             json_format last_day_of_month levenshtein_distance map_entries map_keys map_values millisecond \
             regexp_position regexp_split to_base64url to_iso8601 to_milliseconds to_unixtime to_utf8 url_encode \
             url_extract_fragment url_extract_host url_extract_parameter url_extract_path url_extract_port \
             url_extract_protocol url_extract_query week_of_year with_timezone xxhash64 year_of_week yow",
        ),
        list(
            STRICT_IN_FIRST,
            "all_match any_match array_first array_histogram array_join array_last array_position array_remove \
             array_sort combinations filter is_json_scalar json_array_contains json_array_get json_size map_filter \
             ngrams none_match normalize reduce slice transform transform_keys transform_values trim_array word_stem",
        ),
        list(
            PARTIAL,
            "codepoint from_base from_base32 from_base64url from_iso8601_date from_iso8601_timestamp \
             hamming_distance json_parse luhn_check map_from_entries parse_duration sequence split_to_map \
             split_to_multimap url_decode",
        ),
        list(
            LENIENT,
            "cosine_similarity empty_approx_set format_number great_circle_distance human_readable_seconds infinity \
             json_exists json_query map_concat map_zip_with multimap_from_entries murmur3 nan to_base try \
             value_at_quantile values_at_quantiles zip zip_with",
        ),
    ],
};
