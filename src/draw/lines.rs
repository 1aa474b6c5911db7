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
    wrap_with(text, width, |_, _| None)
}

/// As `wrap`, but a line starts at the outermost OR, AND or part of a CASE that is near.
pub fn wrap_condition(text: &str, width: usize) -> impl Iterator<Item = &str> {
    wrap_with(text, width, outermost_connective)
}

fn outermost_connective(text: &str, end: usize) -> Option<usize> {
    let mut depth = 0_isize;
    // The depth, how tightly the word binds, and where it is.
    let mut best: Option<(isize, usize, usize)> = None;
    for (at, byte) in text.bytes().enumerate().take(end + 1) {
        match byte {
            b'(' => depth += 1,
            b')' => depth -= 1,
            b' ' if at * 4 > end && text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_uppercase) => {
                let binding = [" OR ", " WHEN ", " ELSE ", " THEN ", " AND "]
                    .iter()
                    .position(|word| text[at..].starts_with(word));
                if let Some(binding) = binding
                    && best.is_none_or(|(best_depth, best_binding, _)| (depth, binding) <= (best_depth, best_binding))
                {
                    best = Some((depth, binding, at));
                }
            }
            _ => {}
        }
    }
    best.map(|(_, _, at)| at)
}

/// `preferred` is given the text and the offset at which it overflows, and may name a place to break.
fn wrap_with(text: &str, width: usize, preferred: fn(&str, usize) -> Option<usize>) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(end) = overflow(text, width) else { return Some(text) };
        let space = if text[end..].starts_with(' ') { Some(end) } else { text[..end].rfind(' ').filter(|&at| at > 0) };
        let cut = preferred(text, end).or(space).unwrap_or(end);
        rest = Some(text[cut..].trim_start()).filter(|rest| !rest.is_empty());
        Some(text[..cut].trim_end())
    })
}

/// The offset of the first character that does not fit. One always does.
fn overflow(text: &str, width: usize) -> Option<usize> {
    // No character is wider than it is long.
    if text.len() <= width {
        return None;
    }
    if text.as_bytes()[..=width].is_ascii() {
        return Some(width.max(1));
    }
    let mut used = 0;
    for (at, c) in text.char_indices() {
        used += c.width().unwrap_or(0);
        if used > width && at > 0 {
            return Some(at);
        }
    }
    None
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

    pub fn clear(&mut self) {
        self.text.clear();
        self.width = 0;
    }

    pub fn append(&mut self, other: Option<&Line>) {
        if let Some(other) = other {
            self.text.push_str(&other.text);
            self.width += other.width;
        }
    }

    pub fn pad_to(&mut self, width: usize) {
        push_spaces(&mut self.text, width.saturating_sub(self.width));
        self.width = self.width.max(width);
    }
}

pub fn push_spaces(text: &mut String, mut count: usize) {
    const SPACES: &str = "                                ";
    while count > 0 {
        let some = count.min(SPACES.len());
        text.push_str(&SPACES[..some]);
        count -= some;
    }
}
