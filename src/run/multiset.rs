//! Results as multisets: the same rows, equally often, in any order.

use rustc_hash::FxHashMap;

use super::Row;
use crate::catalog::Value;

/// A form in which 2 equals 2.0, and sums taken in another order are equal.
pub fn comparable(value: &Value) -> String {
    match value {
        Value::Real(number) => {
            let rounded: f64 = format!("{number:.9e}").parse().unwrap_or(*number);
            if rounded.abs() < 1e-9 { "0".into() } else { rounded.to_string() }
        }
        Value::Integer(number) if number.unsigned_abs() >= 10_000_000_000 => comparable(&Value::Real(*number as f64)),
        Value::Text(text) => format!("'{text}"),
        other => other.to_string(),
    }
}

pub fn row_key(row: &[Value]) -> Vec<String> {
    row.iter().map(comparable).collect()
}

/// For each of `rows`, whether it has no partner left among `others`.
pub fn unmatched(rows: &[Row], others: &[Row]) -> Vec<bool> {
    let mut available: FxHashMap<Vec<String>, isize> = FxHashMap::default();
    for row in others {
        *available.entry(row_key(row)).or_default() += 1;
    }
    let take = |row: &Row| {
        let count = available.entry(row_key(row)).or_default();
        *count -= 1;
        *count < 0
    };
    rows.iter().map(take).collect()
}

/// Whether the two hold the same rows equally often.
pub fn same_rows(ours: &[Row], theirs: &[Row]) -> bool {
    ours == theirs || ours.len() == theirs.len() && !unmatched(ours, theirs).contains(&true)
}
