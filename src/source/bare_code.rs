//! A text's code alone, for telling its dialect, and whether it holds anything.

use super::split::is_inert;

/// The script in lower case with single spaces, and without comments or strings.
pub fn bare_code(text: &str) -> String {
    let mut code = String::with_capacity(text.len() + 2);
    code.push('\n');
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let word = rest.bytes().take_while(|&byte| byte != b' ' && is_inert(byte.into())).count();
        if word > 0 {
            code.push_str(&rest[..word]);
            rest = &rest[word..];
            continue;
        }
        let skip_to = |close: &str, from: usize| rest[from..].find(close).map_or(rest.len(), |at| from + at);
        let (length, kept) = match next {
            '\'' => (skip_to("'", 1) + 1, ' '),
            '-' if rest.starts_with("--") => (skip_to("\n", 2), ' '),
            '/' if rest.starts_with("/*") => (skip_to("*/", 2) + 2, ' '),
            '\t' | '\u{a0}' => (next.len_utf8(), ' '),
            ' ' => (rest.bytes().take_while(|&byte| byte == b' ').count(), ' '),
            _ => (next.len_utf8(), next),
        };
        if kept == '\n' && code.ends_with(' ') {
            code.pop();
        }
        if kept != ' ' || !code.ends_with([' ', '\n']) {
            code.push(kept);
        }
        rest = &rest[length.min(rest.len())..];
    }
    code.push('\n');
    code.make_ascii_lowercase();
    code
}
