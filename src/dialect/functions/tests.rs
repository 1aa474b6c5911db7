use super::{BY_NAME, Function, Nulls, OnEmpty};
use crate::dialect::Dialect::{self, *};

#[test]
fn no_two_listings_answer_for_one_call() {
    for (name, entries) in BY_NAME.iter() {
        assert!(!name.is_empty() && *name == name.to_lowercase(), "{name:?}");
        for (at, (dialects, listing)) in entries.iter().enumerate() {
            let is_hidden = entries[..at].iter().any(|(earlier_dialects, earlier)| {
                earlier_dialects == dialects
                    && listing.arguments.clone().take(9).all(|n| earlier.arguments.contains(&n))
            });
            assert!(!is_hidden, "{name} is listed twice for {dialects:?}");
        }
    }
}

fn kind(name: &str, arguments: usize, dialect: Dialect) -> &'static str {
    match Function::built_in(name, arguments, dialect) {
        function if !function.is_known() => "unknown",
        function if function.is_aggregate() => "aggregate",
        function if function.returns_set() => "set",
        function if function.is_volatile() => "volatile",
        _ => "scalar",
    }
}

#[test]
fn a_name_means_what_the_dialect_makes_it_mean() {
    for (name, arguments, dialect, expected) in [
        ("max", 2, Sqlite, "scalar"),
        ("max", 2, Trino, "aggregate"),
        ("checksum", 1, TSql, "scalar"),
        ("checksum", 1, Trino, "aggregate"),
        ("regexp_matches", 2, DuckDb, "scalar"),
        ("regexp_matches", 2, Postgres, "set"),
        ("json_object_keys", 1, Spark, "scalar"),
        ("generate_series", 2, DuckDb, "scalar"),
        ("wavg", 2, DuckDb, "aggregate"),
        ("zipf", 3, Snowflake, "volatile"),
        // With no word from the dialect itself, the reading that moves least wins.
        ("checksum", 1, Generic, "aggregate"),
        ("kahan_sum", 1, Postgres, "aggregate"),
        ("no_such_function", 1, Generic, "unknown"),
    ] {
        assert_eq!(kind(name, arguments, dialect), expected, "{name} in {dialect:?}");
    }
}

#[test]
fn nulls_follow_the_dialect() {
    for (name, dialect, expected) in [
        ("concat", MySql, Nulls::Strict),
        ("concat", Postgres, Nulls::Skipped),
        ("concat", Generic, Nulls::Unknown),
        ("greatest", BigQuery, Nulls::Strict),
        ("greatest", DuckDb, Nulls::Skipped),
        ("cardinality", Postgres, Nulls::Strict),
        ("cardinality", Spark, Nulls::Unknown),
        ("area", MySql, Nulls::Unknown),
    ] {
        assert_eq!(Function::built_in(name, 2, dialect).nulls(), expected, "{name} in {dialect:?}");
    }
}

#[test]
fn only_an_aggregate_that_is_null_for_no_rows_in_every_engine_says_so() {
    let on_empty = |name| Function::built_in(name, 1, Generic).on_empty();
    assert_eq!(on_empty("sum"), Some(OnEmpty::Null));
    assert_eq!(on_empty("count_star"), Some(OnEmpty::Zero));
    for name in ["array_agg", "listagg", "bit_and", "count_if", "entropy", "total", "collect_set"] {
        assert_eq!(on_empty(name), Some(OnEmpty::Unknown), "{name}");
    }
}

#[test]
fn a_package_hides_a_familiar_name() {
    assert!(Function::in_package("hll_count", "merge", 1, BigQuery).is_aggregate());
    assert!(!Function::in_package("safe", "parse_date", 2, BigQuery).may_fail());
    assert!(!Function::in_package("mine", "upper", 1, BigQuery).is_known());
    assert!(Function::in_package("extensions", "uuid_generate_v4", 0, Postgres).is_volatile());
}
