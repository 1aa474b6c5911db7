//! DuckDB's functions, and SQLite's.
//!
//! DuckDB's are those of `duckdb_functions()` in version 2.0. It does not say what they do with NULL, with no rows or
//! with awkward values, so each was called on those.

use super::listing::*;
use super::properties::Nulls;
use crate::dialect::Dialect;

pub static DUCKDB: Section = Section {
    dialects: &[Dialect::DuckDb],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Skipped), "greatest"),
        list(LEAST.with_nulls(Nulls::Skipped), "least"),
        list(CONCAT.with_nulls(Nulls::Skipped), "concat"),
        list_with(2..=2, AGGREGATE, "max min"),
        list(STRICT, "generate_series"),
        // These are macros around aggregates, and around UNNEST.
        list(STATISTIC, "geomean wavg weighted_avg"),
        list(AGGREGATE, "json_group_structure variant_group_array"),
        list(SET_RETURNING, "generate_subscripts regexp_split_to_table unlist"),
        list(VOLATILE, "pg_sleep"),
        list(WINDOW.order_dependent(), "fill"),
        list(WINDOW, "rank_dense"),
        list(AGGREGATE, "approx_quantile combine_aggr decimal_average entropy lttb variant_group_object"),
        list(
            LENIENT,
            "aggregate ago alias apply array_aggr array_aggregate array_append array_apply array_cat array_concat \
             array_cosine_distance array_cosine_similarity array_cross_product array_distance array_dot_product \
             array_filter array_inner_product array_negative_dot_product array_negative_inner_product array_pop_back \
             array_pop_front array_prepend array_push_back array_push_front array_reduce array_reverse array_select \
             array_slice array_to_json array_to_string_comma_default array_transform array_value array_where \
             array_zip assert_true bit_position can_cast_implicitly col_description combine constant_or_null \
             create_sort_key current_localtime current_localtimestamp current_schemas current_setting days_in_month \
             decimal_division element_at enum_code enum_first enum_last enum_range enum_range_boundary fdiv filter \
             finalize flatten format_pg_type format_type from_json from_json_strict get_bit get_block_size \
             get_current_time get_current_timestamp get_type getvariable hive_partition_component index_key invoke \
             json json_deep_merge json_deserialize_sql json_merge_patch json_merge_patch_diff json_quote \
             json_serialize_plan json_serialize_sql json_transform json_transform_strict list_aggr list_aggregate \
             list_any_value list_append list_apply list_approx_count_distinct list_avg list_bit_and list_bit_or \
             list_bit_xor list_bool_and list_bool_or list_cat list_concat list_count list_entropy list_filter \
             list_first list_histogram list_kurtosis list_kurtosis_pop list_last list_mad list_max list_median \
             list_min list_mode list_pack list_prepend list_product list_reduce list_reverse list_select list_sem \
             list_skewness list_slice list_stddev_pop list_stddev_samp list_string_agg list_sum list_transform \
             list_value list_var_pop list_var_samp list_where list_zip make_type map_concat map_contains \
             map_contains_entry map_contains_value map_entries map_extract map_extract_value map_from_entries \
             map_keys map_values md5_number_lower md5_number_upper obj_description parse_formatted_bytes path_join \
             reduce remap_struct row_to_json set_bit shobj_description st_asbinary st_asgeojson st_astext st_aswkb \
             st_aswkt st_crs st_geomfromgeojson st_geomfromwkb st_intersects_extent st_setcrs struct_concat \
             struct_contains struct_extract struct_extract_at struct_has struct_indexof struct_insert struct_keys \
             struct_pack struct_position struct_update struct_values switch to_aggregate_state to_base today \
             transaction_timestamp txid_current union_extract union_tag union_value unpivot_list \
             uuid_extract_timestamp uuid_extract_version variant_array_length variant_bytes_to_variant \
             variant_comparator variant_contains variant_exists variant_extract variant_extract_string variant_keys \
             variant_normalize variant_to_parquet_variant variant_type variant_typeof vertex_extract",
        ),
        list(STATISTIC, "favg fsum kahan_sum kurtosis_pop mad sem sum_no_overflow sumkahan"),
        list(
            STATISTIC.order_dependent(),
            "arg_max_null arg_max_nulls_last arg_min_null arg_min_nulls_last argmax argmin bitstring_agg \
             histogram_exact list reservoir_quantile",
        ),
        list(
            STRICT,
            "add age array_distinct array_extract array_grade_up array_has array_has_all array_has_any array_indexof \
             array_position array_reverse_sort array_sort array_unique bar base64 bin century damerau_levenshtein \
             decade divide editdist3 epoch epoch_ms epoch_ns epoch_us era even fmod format_bytes gamma gcd grade_up \
             greatest_common_divisor icu_sort_key ilike_escape in_search_path is_histogram_other_bin isfinite isinf \
             isnan isodow isoyear jaro_similarity jaro_winkler_similarity json_insert json_normalize json_pretty \
             json_remove json_replace json_set json_strip_nulls json_valid julian lcm least_common_multiple \
             left_grapheme length_grapheme lgamma like_escape list_contains list_cosine_distance \
             list_cosine_similarity list_distance list_distinct list_dot_product list_element list_extract \
             list_grade_up list_has list_has_all list_has_any list_indexof list_inner_product \
             list_negative_dot_product list_negative_inner_product list_position list_reverse_sort list_sort \
             list_unique make_timestamp make_timestamp_ms make_timestamp_ns make_timestamptz md5_number microsecond \
             millennium millisecond multiply nanosecond nextafter nfc_normalize normalized_interval not_ilike_escape \
             not_like_escape ord prefix range regexp_escape right_grapheme round_even roundbankers signbit \
             strip_accents strlen substring_grapheme subtract suffix time_bucket timezone timezone_hour \
             timezone_minute to_binary to_centuries to_days to_decades to_hours to_microseconds to_millennia \
             to_milliseconds to_minutes to_months to_quarters to_seconds to_weeks to_years try_strptime url_decode \
             url_encode xor yearweek",
        ),
        list(
            STRICT.fallible(),
            "binom bitstring datesub equi_width_bins from_binary hamming jaccard json_contains json_exists \
             json_extract_path json_extract_path_text json_extract_string json_keys json_structure json_type \
             make_time mismatches parse_duckdb_log_message unbin unhex",
        ),
        list(
            STRICT_IN_FIRST,
            "array_intersect array_resize cast_to_type list_intersect list_resize parse_dirname parse_dirpath \
             parse_filename parse_path regexp_full_match regexp_matches regexp_split_to_array replace_type str_split \
             str_split_regex string_split string_split_regex string_to_array",
        ),
        list(
            VOLATILE,
            "current_connection_id current_query current_query_id current_transaction_id error setseed sleep_ms \
             stats vector_type write_log",
        ),
    ],
};

pub static SQLITE: Section = Section {
    dialects: &[Dialect::Sqlite],
    listings: &[
        list(CONCAT.with_nulls(Nulls::Skipped), "concat"),
        list(AGGREGATE, "jsonb_group_array jsonb_group_object"),
        list(VOLATILE, "changes last_insert_rowid randomblob total_changes"),
        list(SET_RETURNING, "json_each json_tree"),
        list(STRICT_IN_FIRST, "json json_type julianday likelihood likely unhex unixepoch unlikely"),
        list(
            LENIENT,
            "glob json_insert json_patch json_quote json_remove json_replace json_set json_valid jsonb jsonb_extract \
             sqlite_version timediff zeroblob",
        ),
    ],
};
