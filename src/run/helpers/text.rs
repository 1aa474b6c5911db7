//! Functions of text.

use std::borrow::Cow;

use super::numbers::{Computed, real};
use crate::catalog::{Type, Value};
use crate::dialect::EarlyStart;

/// No text is padded to more than this.
const MOST_PADDED: usize = 65_535;

pub fn of(value: &Value) -> Result<Cow<'_, str>, String> {
    match value {
        Value::Text(text) => Ok(Cow::Borrowed(text)),
        Value::Real(number) => Err(format!("we do not know how the engine writes {number:?} as text")),
        other => Ok(Cow::Owned(other.to_string())),
    }
}

fn count(value: &Value) -> Result<usize, String> {
    let number = real(value)?;
    if number < 0.0 { Err(format!("engines differ on a length of {value}")) } else { Ok(number as usize) }
}

pub fn print(value: &Value, from: Type, most: Option<u16>, trims: bool) -> Computed {
    let whole = match (from, value.as_time()) {
        (Type::Boolean, _) => (*value != Value::Integer(0)).to_string(),
        (Type::Decimal { scale, .. }, _) => format!("{:.*}", usize::from(scale), real(value)?),
        (Type::Timestamp, Some(time)) => time.to_string(),
        _ => of(value)?.into_owned(),
    };
    let cut: String = whole.chars().take(most.map_or(usize::MAX, usize::from)).collect();
    Ok(Value::Text(if trims { cut.trim_end_matches(' ').into() } else { cut }))
}

pub fn pad(text: &Value, length: &Value) -> Computed {
    let length = count(length)?;
    if length > MOST_PADDED {
        return Err(format!("we do not pad text to {length} characters"));
    }
    Ok(Value::Text(of(text)?.chars().chain(std::iter::repeat(' ')).take(length).collect()))
}

pub fn trim(text: &Value, start: bool, end: bool) -> Computed {
    let text = of(text)?;
    let rest = if start { text.trim_start_matches(' ') } else { &text };
    Ok(Value::Text(if end { rest.trim_end_matches(' ') } else { rest }.to_owned()))
}

pub fn substring(text: &Value, start: &Value, length: Option<&Value>, early_start: EarlyStart) -> Computed {
    let text = of(text)?;
    let size = text.chars().count() as i64;
    let first = match (real(start)? as i64, early_start) {
        (start @ 1.., _) | (start, EarlyStart::BeforeText) | (start @ 0, EarlyStart::ZeroBeforeText) => start,
        (0, EarlyStart::ZeroIsFirst) => 1,
        (0, EarlyStart::ZeroIsEmpty) => size + 1,
        (start, _) if start >= -size => size + 1 + start,
        (start, _) => return Err(format!("engines differ on a substring of '{text}' from {start}")),
    };
    let length = length.map_or(Ok(usize::MAX), count)?;
    let before_text = 1_i64.saturating_sub(first).max(0) as usize;
    let skipped = first.saturating_sub(1).max(0) as usize;
    Ok(Value::Text(text.chars().skip(skipped).take(length.saturating_sub(before_text)).collect()))
}

/// `left()` or `right()`.
pub fn end(text: &Value, length: &Value, is_right: bool) -> Computed {
    let text = of(text)?;
    let length = count(length)?;
    let skipped = if is_right { text.chars().count().saturating_sub(length) } else { 0 };
    Ok(Value::Text(text.chars().skip(skipped).take(length).collect()))
}

pub fn position(text: &Value, wanted: &Value) -> Computed {
    let text = of(text)?;
    let found = text.find(&*of(wanted)?);
    Ok(Value::Integer(found.map_or(0, |offset| text[..offset].chars().count() as i64 + 1)))
}

#[derive(Clone, Copy, PartialEq)]
enum Wildcard {
    Letter(char),
    AnyOne,
    AnyRun,
}

pub fn is_like(text: &str, pattern: &str, escape: Option<char>, ignores_case: bool) -> bool {
    let folded = |letter: char| if ignores_case { letter.to_lowercase().next().unwrap_or(letter) } else { letter };
    let mut parts = Vec::new();
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        parts.push(match letter {
            _ if Some(letter) == escape => Wildcard::Letter(folded(letters.next().unwrap_or(letter))),
            '%' => Wildcard::AnyRun,
            '_' => Wildcard::AnyOne,
            _ => Wildcard::Letter(folded(letter)),
        });
    }
    let text: Vec<char> = text.chars().map(folded).collect();
    let fits = |piece: &[Wildcard], at: usize| {
        let agrees =
            |(part, letter): (&Wildcard, &char)| *part == Wildcard::AnyOne || *part == Wildcard::Letter(*letter);
        at + piece.len() <= text.len() && piece.iter().zip(&text[at..]).all(agrees)
    };
    // The first piece must start the text and the last must end it. Each between goes where it first fits.
    let pieces: Vec<&[Wildcard]> = parts.split(|part| *part == Wildcard::AnyRun).collect();
    let [first, between @ .., last] = pieces.as_slice() else { return parts.len() == text.len() && fits(&parts, 0) };
    let mut at = first.len();
    for piece in between {
        match (at..=text.len()).find(|&start| fits(piece, start)) {
            Some(start) => at = start + piece.len(),
            None => return false,
        }
    }
    fits(first, 0) && at + last.len() <= text.len() && fits(last, text.len() - last.len())
}
