//! Keeps a user's text from acting on the terminal that shows it.

use std::borrow::Cow;

/// The text with the characters that could steer a terminal, or reorder a line, spelled out.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // With no early exit, the compiler tests many bytes at once.
    let is_printable_ascii = text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
    if is_printable_ascii || !text.contains(steers) {
        return text.into();
    }
    let mut spelled = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            spelled.extend(c.escape_default());
        } else {
            spelled.push(c);
        }
    }
    spelled.into()
}
