//! The functions of MySQL and SQL Server. Their aggregates and volatile functions are meant to be complete, and of
//! the scalars those in common use are here.

use super::listing::*;
use super::properties::Nulls;
use crate::dialect::Dialect;

pub static MYSQL: Section = Section {
    dialects: &[Dialect::MySql],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Strict), "greatest"),
        list(LEAST.with_nulls(Nulls::Strict), "least"),
        list(CONCAT.with_nulls(Nulls::Strict), "concat"),
        list(AGGREGATE, "st_collect"),
        list(
            VOLATILE,
            "benchmark found_rows get_lock is_free_lock is_used_lock last_insert_id load_file random_bytes \
             release_all_locks release_lock row_count sys_guid sysdate uuid_short",
        ),
        list(
            STRICT,
            "adddate addtime bin conv convert_tz crc32 find_in_set from_days inet_aton inet_ntoa makedate maketime \
             microsecond mid oct ord period_add period_diff sec_to_time sha space strcmp subdate subtime time_format \
             time_to_sec timediff to_days to_seconds unhex",
        ),
        list(STRICT_IN_FIRST, "bin_to_uuid elt insert yearweek"),
        list(
            PARTIAL,
            "json_contains json_contains_path json_depth json_keys json_length json_overlaps json_search json_type \
             json_unquote uuid_to_bin",
        ),
        list(
            LENIENT,
            "aes_decrypt aes_encrypt connection_id curtime database export_set field json_insert json_merge_patch \
             json_quote json_remove json_replace json_set json_valid make_set schema utc_date utc_time utc_timestamp",
        ),
    ],
};

pub static TSQL: Section = Section {
    dialects: &[Dialect::TSql],
    listings: &[
        list(GREATEST.with_nulls(Nulls::Skipped), "greatest"),
        list(LEAST.with_nulls(Nulls::Skipped), "least"),
        list(CONCAT.with_nulls(Nulls::Skipped), "concat"),
        list(AGGREGATE, "approx_percentile_cont approx_percentile_disc checksum_agg"),
        list(VOLATILE, "crypt_gen_random newid newsequentialid"),
        list(
            STRICT,
            "atn2 datalength date_bucket datediff_big nchar patindex replicate space square switchoffset \
             todatetimeoffset",
        ),
        list(STRICT_IN_FIRST, "choose eomonth isjson quotename str"),
        list(PARTIAL, "datefromparts datetime2fromparts datetimefromparts json_query timefromparts"),
        list(SET_RETURNING, "openjson string_split"),
        list(
            LENIENT,
            "binary_checksum checksum db_name difference hashbytes host_name isdate isnumeric json_modify object_id \
             object_name parsename schema_name scope_identity stuff suser_sname sysdatetime sysdatetimeoffset \
             sysutcdatetime user_name",
        ),
    ],
};
