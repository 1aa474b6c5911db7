//! Partition keys: the columns whose values are kept beside a file, not in it.

use std::collections::BTreeSet;

use crate::catalog::{Name, Type, Value};

/// One file's keys and their values. `None` is NULL.
pub type Partition = Vec<(Name, Option<String>)>;

/// Floating point tells apart any two numbers of this many digits.
const EXACT_DIGITS: usize = 15;

/// Reads a folder's name as `key=value`.
pub fn key_and_value(folder_name: &str) -> Option<(Name, Option<String>)> {
    let (key, value) = folder_name.split_once('=')?;
    let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let value = if value == "__HIVE_DEFAULT_PARTITION__" { None } else { Some(decoded(value)) };
    Some((Name::new(&decoded(key)), value))
}

/// The outer `None` means that the column is no key.
pub fn value_of<'a>(partition: &'a Partition, column: &Name) -> Option<Option<&'a str>> {
    partition.iter().find(|(key, _)| key == column).map(|(_, value)| value.as_deref())
}

/// The narrowest type that holds every value and keeps them apart.
pub fn type_of(values: &BTreeSet<&str>) -> Type {
    let all = |test: fn(&str) -> bool| values.iter().copied().all(test);
    let ty = if values.iter().copied().any(is_code) {
        return Type::Text;
    } else if all(|value| value.parse::<i64>().is_ok()) {
        Type::BIGINT
    } else if all(|value| value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false")) {
        Type::Boolean
    } else if all(is_short_decimal) {
        let scale = values.iter().filter_map(|value| value.split_once('.')).map(|(_, fraction)| fraction.len()).max();
        Type::Decimal { precision: 2 * EXACT_DIGITS as u8, scale: scale.unwrap_or(0) as u8 }
    } else if all(|value| value.parse::<chrono::NaiveDate>().is_ok()) {
        Type::Date
    } else if all(|value| Value::Text(value.into()).as_time().is_some()) {
        Type::Timestamp
    } else {
        return Type::Text;
    };
    // Versions `1.1` and `1.10` are one number.
    let converted = values.iter().filter_map(|&value| Value::Text(value.into()).converted(ty));
    let distinct: BTreeSet<String> = converted.map(|value| value.to_string()).collect();
    if distinct.len() == values.len() { ty } else { Type::Text }
}

/// Such as a postcode, whose zeros count. Two digits are a month, a day or an hour, which Spark reads as a number.
fn is_code(text: &str) -> bool {
    text.len() > 2 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_short_decimal(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text).replacen('.', "", 1);
    (1..=EXACT_DIGITS).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::{Type, type_of};

    #[test]
    fn a_key_takes_the_narrowest_type_that_keeps_its_values_apart() {
        let cases: [(&[&str], Type); 10] = [
            (&["01", "12"], Type::BIGINT),
            (&["00501", "90210"], Type::Text),
            (&["01", "1"], Type::Text),
            (&["true", "false"], Type::Boolean),
            (&["9.5", "-10.25", "3"], Type::Decimal { precision: 30, scale: 2 }),
            (&["1.1", "1.10"], Type::Text),
            (&["89014103211118510720"], Type::Text),
            (&["2024-01-31"], Type::Date),
            (&["2024-01-31", "2024-01-31 10:00:00"], Type::Timestamp),
            (&["1", "NULL"], Type::Text),
        ];
        for (values, expected) in cases {
            assert_eq!(type_of(&values.iter().copied().collect()), expected, "{values:?}");
        }
    }
}
