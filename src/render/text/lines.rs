//! Text measured in terminal columns.

use std::fmt::Write;

use owo_colors::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

#[inline]
pub fn width_of(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// Breaks at spaces, and inside a word only if it is too long for any line.
pub fn wrap(text: &str, width: usize) -> impl Iterator<Item = &str> {
    wrap_before(text, width, &[])
}

/// As `wrap`, but a line starts at OR or AND if one is near.
pub fn wrap_condition(text: &str, width: usize) -> impl Iterator<Item = &str> {
    wrap_before(text, width, &[" OR ", " AND "])
}

fn wrap_before<'a>(text: &'a str, width: usize, words: &'static [&str]) -> impl Iterator<Item = &'a str> {
    let (mut rest, is_ascii) = (Some(text), text.is_ascii());
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let mut used = 0;
        let overflows = |&(at, c): &(usize, char)| {
            used += c.width().unwrap_or(0);
            used > width && at > 0
        };
        let end = if is_ascii {
            (text.len() > width).then_some(width)
        } else {
            text.char_indices().find(overflows).map(|(at, _)| at)
        };
        let Some(end) = end else { return Some(text) };
        let space = if text[end..].starts_with(' ') { Some(end) } else { text[..end].rfind(' ').filter(|&at| at > 0) };
        // `contains` is far quicker than `rfind`, and most lines have neither word.
        let mut present = words.iter().filter(|word| text[..end].contains(*word));
        let connective = present.find_map(|word| text[..end].rfind(word).filter(|&at| at * 2 > end));
        let cut = connective.or(space).unwrap_or(end);
        rest = Some(text[cut..].trim_start()).filter(|rest| !rest.is_empty());
        Some(text[..cut].trim_end())
    })
}

/// A line that knows its width, which colour codes do not add to.
#[derive(Clone, Default)]
pub struct Line {
    pub text: String,
    pub width: usize,
}

impl Line {
    /// An empty line that will seldom have to grow.
    pub fn roomy() -> Self {
        Self { text: String::with_capacity(160), width: 0 }
    }

    #[inline]
    pub fn push(&mut self, text: &str, paint: Option<Style>) {
        self.width += width_of(text);
        match paint {
            Some(paint) => write!(self.text, "{}", paint.style(text)).unwrap_or_default(),
            None => self.text.push_str(text),
        }
    }

    pub fn append(&mut self, other: Option<&Line>) {
        if let Some(other) = other {
            self.text.push_str(&other.text);
            self.width += other.width;
        }
    }

    pub fn pad_to(&mut self, width: usize) {
        self.text.extend(std::iter::repeat_n(' ', width.saturating_sub(self.width)));
        self.width = self.width.max(width);
    }
}
