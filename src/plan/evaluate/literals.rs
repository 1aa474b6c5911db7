//! What every dialect and collation agrees on about two literals.

use std::cmp::Ordering;

use chrono::{NaiveDate, NaiveTime};

use crate::catalog::{Family, Type};
use crate::plan::{Comparison, Literal};

/// Up to so many digits survive the trip through a double.
const EXACT_DIGITS: usize = 15;

/// Words that quoted text can use for one value of a type that is not text.
const SPELLINGS: [&[&str]; 3] = [
    &["t", "tr", "tru", "true", "y", "ye", "yes", "on", "1"],
    &["f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0"],
    &["inf", "infinity"],
];
/// Words that stand for a time.
const TIMES: [&str; 6] = ["now", "today", "tomorrow", "yesterday", "epoch", "allballs"];

/// The result of comparing two literals, if every dialect and collation gives the same.
pub fn compare_literals(left: &Literal, comparison: Comparison, right: &Literal) -> Option<bool> {
    if let Some(order) = order(left, right) {
        return Some(comparison.holds(order));
    }
    match (left, comparison, right) {
        (Literal::Text(left), Comparison::Equal | Comparison::NotEqual, Literal::Text(right))
            if differ(left, right) =>
        {
            Some(comparison == Comparison::NotEqual)
        }
        _ => None,
    }
}

fn order(left: &Literal, right: &Literal) -> Option<Ordering> {
    match (left, right) {
        (Literal::Boolean(left), Literal::Boolean(right)) => Some(left.cmp(right)),
        (Literal::Number(_), Literal::Number(_)) => number(left)?.partial_cmp(&number(right)?),
        (Literal::Text(left), Literal::Text(right)) if left == right => Some(Ordering::Equal),
        (Literal::Text(left), Literal::Text(right)) if left.is_empty() && is_word(right) => Some(Ordering::Less),
        (Literal::Text(left), Literal::Text(right)) if is_word(left) && right.is_empty() => Some(Ordering::Greater),
        _ => {
            let (left_day, left_is_whole) = day(left)?;
            let (right_day, right_is_whole) = day(right)?;
            // Within one day, it matters whether the time is kept.
            let is_decided = left_day != right_day || left_is_whole && right_is_whole;
            is_decided.then(|| left_day.cmp(&right_day))
        }
    }
}

/// A numeric literal's value, if a double holds it well enough to compare it.
pub fn number(literal: &Literal) -> Option<f64> {
    match literal {
        Literal::Number(digits) if digits.len() <= EXACT_DIGITS => digits.parse().ok(),
        _ => None,
    }
}

/// The day of `2024-01-31` or `2024-01-31 10:00:00`, and whether it is a plain date. These sort alike as text and as
/// times.
pub fn day(literal: &Literal) -> Option<(NaiveDate, bool)> {
    let (text, ty) = match literal {
        Literal::Text(text) => (text, Type::Date),
        Literal::Typed(name, text) => (text, Type::parse(name)),
        _ => return None,
    };
    let (date, time) = text.split_at_checked(10)?;
    let is_padded = date.bytes().enumerate().all(|(at, byte)| byte.is_ascii_digit() != matches!(at, 4 | 7));
    let has_plain_time = time.is_empty() || NaiveTime::parse_from_str(time, " %H:%M:%S%.f").is_ok();
    if ty.family() != Some(Family::Time) || !is_padded || !has_plain_time {
        return None;
    }
    Some((NaiveDate::parse_from_str(date, "%Y-%m-%d").ok()?, time.is_empty() && ty == Type::Date))
}

/// Text that no engine reads as a number or a time.
fn is_word(text: &str) -> bool {
    text.is_ascii()
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.contains(|any: char| any.is_ascii_digit())
        && !TIMES.iter().any(|time| text.trim().eq_ignore_ascii_case(time))
}

/// Collations may ignore case, accents and trailing spaces, and the text may be read as a value of another type.
fn differ(left: &str, right: &str) -> bool {
    let left = left.trim().to_ascii_lowercase();
    let right = right.trim().to_ascii_lowercase();
    let are_one_value = |spellings: &&[&str]| spellings.contains(&left.as_str()) && spellings.contains(&right.as_str());
    if !left.is_ascii() || !right.is_ascii() || left == right || SPELLINGS.iter().any(are_one_value) {
        return false;
    }
    let is_code = |text: &str| text.starts_with(|first: char| first.is_ascii_alphabetic()) && !TIMES.contains(&text);
    let are_other_integers =
        matches!((left.parse::<i16>(), right.parse::<i16>()), (Ok(a @ 0..), Ok(b @ 0..)) if a != b);
    is_word(&left) || is_word(&right) || is_code(&left) && is_code(&right) || are_other_integers
}

/// Whether the text matches a LIKE pattern, if every dialect and collation gives the same.
pub fn like(text: &str, pattern: &str) -> Option<bool> {
    let is_plain = |text: &str| text.is_ascii() && !text.contains(['\\', '[']) && !text.ends_with(' ');
    if !is_plain(text) || !is_plain(pattern) {
        return None;
    }
    let by_case = matches(text.as_bytes(), pattern.as_bytes());
    let in_any_case = matches(text.to_lowercase().as_bytes(), pattern.to_lowercase().as_bytes());
    (by_case == in_any_case).then_some(by_case)
}

fn matches(text: &[u8], pattern: &[u8]) -> bool {
    // For each length: whether the pattern so far matches the start of the text of that length.
    let mut matched = vec![false; text.len() + 1];
    matched[0] = true;
    for &symbol in pattern {
        if symbol == b'%' {
            let shortest = matched.iter().position(|&holds| holds).unwrap_or(matched.len());
            matched[shortest..].fill(true);
            continue;
        }
        for length in (1..=text.len()).rev() {
            matched[length] = matched[length - 1] && (symbol == b'_' || symbol == text[length - 1]);
        }
        matched[0] = false;
    }
    matched[text.len()]
}
