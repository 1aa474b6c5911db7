//! PostgreSQL's functions, with those of its common extensions, and Redshift's.
//!
//! Kind, volatility and strictness are those in `pg_proc` of version 15. A function is fallible if a call on awkward
//! values raised an error there. The first listings add what later versions and PostGIS bring.

use super::listing::*;
use super::properties::{Nulls, Returns};
use crate::dialect::Dialect;

pub static POSTGRES: Section = Section {
    dialects: &[Dialect::Postgres],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Skipped), "greatest"),
        list(LEAST.with_nulls(Nulls::Skipped), "least"),
        list(CONCAT.with_nulls(Nulls::Skipped), "concat"),
        list(STRICT, "cardinality"),
        list(STRICT_IN_FIRST, "array_to_string concat_ws"),
        list(
            AGGREGATE,
            "int_array_aggregate json_agg_strict json_object_agg_strict json_object_agg_unique \
             json_object_agg_unique_strict jsonb_agg_strict jsonb_object_agg_strict jsonb_object_agg_unique \
             jsonb_object_agg_unique_strict st_3dextent st_asgeobuf st_asmvt st_clusterintersecting st_clusterwithin \
             st_extent st_memunion st_polygonize",
        ),
        list_with(1..=1, AGGREGATE, "st_collect st_makeline st_union"),
        list(SET_RETURNING, "int_array_enum st_dump st_dumppoints st_dumprings st_dumpsegments st_subdivide"),
        list(VOLATILE, "array_sample array_shuffle random_normal"),
        list(STRICT.fallible(), "convert_from convert_to jsonb_array_length"),
        list(
            STRICT,
            "age array_reverse array_sort casefold erf erfc gamma jsonb_exists jsonb_exists_all jsonb_exists_any \
             timezone to_regclass",
        ),
        list(
            STRICT_IN_FIRST,
            "json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text string_to_array",
        ),
        list(LENIENT, "array_cat json_exists json_query"),
        list(
            LENIENT,
            "array_append array_fill array_position array_positions array_prepend array_remove array_replace \
             datemultirange earth enum_first enum_last enum_range format_type get_current_ts_config \
             getdatabaseencoding inet_client_addr inet_client_port inet_server_addr inet_server_port int4multirange \
             int8multirange json_build_array json_build_object jsonb_build_array jsonb_build_object num_nonnulls \
             num_nulls nummultirange pg_backend_pid pg_typeof quote_nullable show_limit statement_timestamp tconvert \
             transaction_timestamp tsmultirange tstzmultirange txid_current txid_current_if_assigned \
             txid_current_snapshot uuid_nil uuid_ns_dns uuid_ns_oid uuid_ns_url uuid_ns_x500",
        ),
        list(
            LENIENT.fallible(),
            "daterange hstore int4range int8range json_populate_record jsonb_populate_record jsonb_set_lax numrange \
             tsrange tstzrange",
        ),
        list(LENIENT.returning(Returns::Boolean), "overlaps"),
        list(
            SET_RETURNING,
            "aclexplode connectby crosstab crosstab2 crosstab3 crosstab4 dblink dblink_fetch dblink_get_notify \
             dblink_get_pkey dblink_get_result each generate_subscripts json_array_elements json_array_elements_text \
             json_each json_each_text json_object_keys json_populate_recordset json_to_recordset \
             jsonb_array_elements jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys \
             jsonb_path_query jsonb_path_query_tz jsonb_populate_recordset jsonb_to_recordset normal_rand \
             pg_available_extension_versions pg_available_extensions pg_config pg_cursor \
             pg_event_trigger_ddl_commands pg_event_trigger_dropped_objects pg_extension_update_paths \
             pg_get_backend_memory_contexts pg_get_catalog_foreign_keys pg_get_keywords pg_get_multixact_members \
             pg_get_publication_tables pg_get_replication_slots pg_get_shmem_allocations \
             pg_get_wal_resource_managers pg_hba_file_rules pg_ident_file_mappings pg_listening_channels \
             pg_lock_status pg_logical_slot_get_binary_changes pg_logical_slot_get_changes \
             pg_logical_slot_peek_binary_changes pg_logical_slot_peek_changes pg_ls_archive_statusdir pg_ls_dir \
             pg_ls_logdir pg_ls_logicalmapdir pg_ls_logicalsnapdir pg_ls_replslotdir pg_ls_tmpdir pg_ls_waldir \
             pg_mcv_list_items pg_options_to_table pg_partition_ancestors pg_partition_tree pg_prepared_statement \
             pg_prepared_xact pg_show_all_file_settings pg_show_all_settings pg_show_replication_origin_status \
             pg_snapshot_xip pg_tablespace_databases pg_timezone_abbrevs pg_timezone_names pgp_armor_headers \
             regexp_matches regexp_split_to_table skeys string_to_table svals ts_debug ts_parse ts_stat \
             ts_token_type txid_snapshot_xip",
        ),
        list(
            STATISTIC.order_dependent(),
            "json_agg json_object_agg jsonb_agg jsonb_object_agg range_agg range_intersect_agg",
        ),
        list(
            STRICT,
            "abbrev akeys area armor array_dims array_lower array_ndims array_to_json array_to_tsvector array_upper \
             atan2d atand avals broadcast cash_words center col_description cosd cotd crypt cube cube_dim \
             cube_enlarge cube_inter cube_ll_coord cube_size cube_subset cube_union cube_ur_coord current_schemas \
             database_to_xml database_to_xml_and_xmlschema database_to_xmlschema date_bin delete diagonal diameter \
             difference dmetaphone dmetaphone_alt earth_box earth_distance family fetchval gc_to_sec gcd get_bit \
             get_byte height host hostmask hstore_to_json hstore_to_json_loose hstore_to_jsonb hstore_to_jsonb_loose \
             icount idx index intset json_strip_nulls json_typeof jsonb_path_query_array jsonb_path_query_array_tz \
             jsonb_path_query_first jsonb_path_query_first_tz jsonb_pretty jsonb_strip_nulls jsonb_typeof \
             justify_days justify_hours justify_interval latitude lca lcm levenshtein_less_equal line ll_to_earth \
             longitude lseg ltree2text macaddr8_set7bit make_interval masklen min_scale multirange mxid_age netmask \
             network nlevel npoints numnode obj_description pclose pg_column_size phraseto_tsquery plainto_tsquery \
             point popen querytree quote_ident quote_literal radius range_merge regexp_match regexp_split_to_array \
             row_to_json scale schema_to_xml schema_to_xml_and_xmlschema schema_to_xmlschema sec_to_gc set_bit \
             set_byte set_masklen setweight sha224 sha384 shobj_description show_trgm similarity sind slice slope \
             sort sort_asc sort_desc strict_word_similarity strip subarray subltree subpath table_to_xml \
             table_to_xml_and_xmlschema table_to_xmlschema tand text_soundex to_jsonb to_tsvector trim_scale \
             ts_delete ts_filter ts_headline ts_lexize ts_rank ts_rank_cd tsquery_phrase txid_snapshot_xmax \
             txid_snapshot_xmin unaccent uniq unistr uuid_generate_v3 uuid_generate_v5 websearch_to_tsquery width \
             word_similarity xml xmlcomment xpath",
        ),
        list(
            STRICT.fallible(),
            "acosd asind current_setting dearmor decrypt decrypt_iv digest encrypt encrypt_iv hmac json_to_record \
             json_to_tsvector jsonb_insert jsonb_object jsonb_set jsonb_to_record jsonb_to_tsvector make_time \
             make_timestamp make_timestamptz metaphone normalize parse_ident pgp_key_id pgp_pub_decrypt \
             pgp_pub_decrypt_bytea pgp_sym_decrypt pgp_sym_decrypt_bytea text2ltree to_ascii to_tsquery trim_array",
        ),
        list(STRICT.fallible().returning(Returns::Boolean), "is_normalized row_security_active"),
        list(
            STRICT.returning(Returns::Boolean),
            "cube_is_point defined exist has_any_column_privilege has_column_privilege has_database_privilege \
             has_foreign_data_wrapper_privilege has_function_privilege has_language_privilege \
             has_parameter_privilege has_schema_privilege has_sequence_privilege has_server_privilege \
             has_table_privilege has_tablespace_privilege has_type_privilege isclosed isdefined isempty isexists \
             isfinite ishorizontal isopen isparallel isperp isvertical jsonb_path_exists jsonb_path_exists_tz \
             jsonb_path_match jsonb_path_match_tz lower_inc lower_inf txid_visible_in_snapshot upper_inc upper_inf \
             xml_is_well_formed xml_is_well_formed_content xml_is_well_formed_document xmlexists xmlvalidate \
             xpath_exists",
        ),
        list(
            VOLATILE,
            "amvalidate clock_timestamp current_query currtid2 cursor_to_xml cursor_to_xmlschema \
             dblink_build_sql_delete dblink_build_sql_insert dblink_build_sql_update dblink_cancel_query \
             dblink_close dblink_connect dblink_connect_u dblink_current_query dblink_disconnect \
             dblink_error_message dblink_exec dblink_fdw_validator dblink_get_connections dblink_is_busy dblink_open \
             dblink_send_query gen_random_bytes gen_salt lastval lo_close lo_creat lo_create lo_export lo_from_bytea \
             lo_get lo_import lo_lseek lo_lseek64 lo_open lo_put lo_tell lo_tell64 lo_truncate lo_truncate64 \
             lo_unlink loread lowrite pg_advisory_lock pg_advisory_lock_shared pg_advisory_unlock \
             pg_advisory_unlock_all pg_advisory_unlock_shared pg_advisory_xact_lock pg_advisory_xact_lock_shared \
             pg_backup_start pg_backup_stop pg_blocking_pids pg_cancel_backend pg_collation_actual_version \
             pg_control_checkpoint pg_control_init pg_control_recovery pg_control_system \
             pg_copy_logical_replication_slot pg_copy_physical_replication_slot pg_create_logical_replication_slot \
             pg_create_physical_replication_slot pg_create_restore_point pg_current_logfile pg_current_wal_flush_lsn \
             pg_current_wal_insert_lsn pg_current_wal_lsn pg_database_collation_actual_version pg_database_size \
             pg_drop_replication_slot pg_export_snapshot pg_extension_config_dump pg_get_wal_replay_pause_state \
             pg_import_system_collations pg_indexes_size pg_is_in_recovery pg_is_wal_replay_paused \
             pg_isolation_test_session_is_blocked pg_jit_available pg_last_committed_xact pg_last_wal_receive_lsn \
             pg_last_wal_replay_lsn pg_last_xact_replay_timestamp pg_log_backend_memory_contexts \
             pg_logical_emit_message pg_nextoid pg_notification_queue_usage pg_notify pg_promote pg_read_binary_file \
             pg_read_file pg_read_file_old pg_relation_size pg_reload_conf pg_replication_origin_advance \
             pg_replication_origin_create pg_replication_origin_drop pg_replication_origin_progress \
             pg_replication_origin_session_is_setup pg_replication_origin_session_progress \
             pg_replication_origin_session_reset pg_replication_origin_session_setup \
             pg_replication_origin_xact_reset pg_replication_origin_xact_setup pg_replication_slot_advance \
             pg_rotate_logfile pg_rotate_logfile_old pg_safe_snapshot_blocking_pids pg_sequence_last_value pg_sleep \
             pg_sleep_for pg_sleep_until pg_stat_clear_snapshot pg_stat_file pg_stat_force_next_flush \
             pg_stat_have_stats pg_stat_reset pg_stat_reset_replication_slot pg_stat_reset_shared \
             pg_stat_reset_single_function_counters pg_stat_reset_single_table_counters pg_stat_reset_slru \
             pg_stat_reset_subscription_stats pg_stop_making_pinned_objects pg_switch_wal pg_table_size \
             pg_tablespace_size pg_terminate_backend pg_total_relation_size pg_try_advisory_lock \
             pg_try_advisory_lock_shared pg_try_advisory_xact_lock pg_try_advisory_xact_lock_shared \
             pg_wal_replay_pause pg_wal_replay_resume pg_xact_commit_timestamp pg_xact_commit_timestamp_origin \
             pg_xact_status pgp_pub_encrypt pgp_pub_encrypt_bytea pgp_sym_encrypt pgp_sym_encrypt_bytea \
             plpgsql_validator query_to_xml query_to_xml_and_xmlschema query_to_xmlschema set_config set_limit \
             setseed timeofday ts_rewrite txid_status uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4",
        ),
    ],
};

pub static REDSHIFT: Section = Section {
    dialects: &[Dialect::Redshift],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Skipped), "greatest"),
        list(LEAST.with_nulls(Nulls::Skipped), "least"),
        list(CONCAT.with_nulls(Nulls::Strict), "concat"),
        list(AGGREGATE, "hll hll_combine hll_create_sketch"),
        list(
            STRICT_IN_FIRST,
            "crc32 date_cmp date_part_year fnv_hash func_sha1 get_array_length json_extract_array_element_text \
             json_serialize json_typeof strtol textlen",
        ),
        list(PARTIAL, "json_extract_path_text json_parse text_to_int_alt text_to_numeric_alt"),
        list(
            LENIENT,
            "can_json_parse checksum convert_timezone is_valid_json is_valid_json_array split_to_array sysdate",
        ),
    ],
};
