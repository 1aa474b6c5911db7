use super::Answer::{Assumed, No, Unknown, Yes};
use super::*;
use crate::dialect::Dialect;

fn postgres(spelling: &str) -> Type {
    match spelling.split_once(" collate ") {
        Some((base, collation)) => postgres(base).collated(collation, Dialect::Postgres),
        None => Type::declared(spelling, Dialect::Postgres),
    }
}

#[test]
fn a_comparison_is_lossless_only_where_no_two_values_merge() {
    let cases = [
        ("int", "bigint", Yes),
        ("bigint", "numeric", Yes),
        ("int", "double precision", Yes),
        ("numeric(12, 2)", "float8", Yes),
        ("real", "float8", Yes),
        ("bigint", "float8", No),
        ("numeric", "float8", No),
        ("int", "real", Unknown),
        ("text", "varchar(4)", Yes),
        ("char(2)", "char(4)", Yes),
        ("char(4)", "varchar(4)", No),
        ("text", "text collate nocase", Unknown),
        ("text collate nocase", "text collate NOCASE", Yes),
        ("text", "text collate pg_catalog.\"default\"", Yes),
        ("text", "int", No),
        ("date", "timestamp", Yes),
        ("date", "timestamptz", Yes),
        ("timestamp", "timestamp with time zone", No),
        ("timestamp", "timestamp without time zone", Yes),
        ("uuid", "UUID", Yes),
        ("uuid", "jsonb", Unknown),
        ("int", "", Assumed),
    ];
    for (left, right, expected) in cases {
        assert_eq!(postgres(left).compares_losslessly_with(postgres(right)), expected, "{left} = {right}");
        assert_eq!(postgres(right).compares_losslessly_with(postgres(left)), expected, "{right} = {left}");
    }
}

#[test]
fn equal_values_are_identical_only_in_plain_types() {
    let cases = [
        (Yes, &["int", "numeric(6, 2)", "text", "char(3)", "date", "timestamptz", "uuid", "boolean"][..]),
        (No, &["numeric", "real", "float8", "interval"]),
        (Unknown, &["citext", "text collate nocase", "jsonb", "numeric[]", "pair"]),
        (Assumed, &[""]),
    ];
    for (expected, spellings) in cases {
        for spelling in spellings {
            assert_eq!(postgres(spelling).equal_values_are_identical(), expected, "{spelling}");
        }
    }
}

#[test]
fn a_spelling_means_what_its_dialect_says() {
    let cases = [
        ("float", Dialect::Postgres, Type::Float),
        ("float", Dialect::DuckDb, Type::Real),
        ("float(20)", Dialect::Postgres, Type::Real),
        ("real", Dialect::Sqlite, Type::Float),
        ("decimal", Dialect::Postgres, Type::Numeric),
        ("decimal", Dialect::DuckDb, Type::Decimal { precision: 18, scale: 3 }),
        ("char(4)", Dialect::Postgres, Type::Char { length: 4 }),
        ("char(4)", Dialect::DuckDb, Type::Text),
        ("varchar(4)", Dialect::MySql, Type::Collated("default")),
        ("timestamp", Dialect::BigQuery, Type::ZonedTimestamp),
        ("[int]", Dialect::TSql, Type::INT),
    ];
    for (spelling, dialect, expected) in cases {
        assert_eq!(Type::declared(spelling, dialect), expected, "{spelling} in {dialect:?}");
    }
    assert!(["int[]", "int ARRAY", "ARRAY<STRING>"].into_iter().all(|spelling| Type::parse(spelling).is_array()));
}
