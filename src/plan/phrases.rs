//! Building the short texts of which reasons and labels are made.

use std::borrow::Cow;
use std::fmt::{Arguments, Display, Write};

use smallvec::SmallVec;

/// As `format!`, which starts with too little room for a line, and spends most of its time in growing.
macro_rules! phrase {
    ($($arguments:tt)*) => { $crate::plan::formatted(format_args!($($arguments)*)) };
}
pub(crate) use phrase;

pub fn formatted(arguments: Arguments) -> String {
    let mut text = String::with_capacity(128);
    text.write_fmt(arguments).unwrap_or_default();
    text
}

/// Cuts `text` to at most `limit` characters, at a space where there is one near.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.into();
    }
    let end = text.char_indices().nth(limit.saturating_sub(4)).map_or(0, |(at, _)| at);
    let end = text[..end].rfind(' ').filter(|space| end - space < 16).unwrap_or(end);
    format!("{} ...", &text[..end]).into()
}

/// "a", "a and b", "a, b and c", and past four items "a, b, c and 5 more".
pub fn and_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first: SmallVec<[T; 4]> = items.by_ref().take(4).collect();
    let more = items.count();
    let mut text = String::with_capacity(96);
    for (at, item) in first.iter().enumerate() {
        let is_last = at + 1 == first.len();
        if at > 0 {
            text += if is_last { " and " } else { ", " };
        }
        if is_last && more > 0 { write!(text, "{} more", more + 1) } else { write!(text, "{item}") }
            .unwrap_or_default();
    }
    text
}
