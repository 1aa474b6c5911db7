//! The script inside the string of EXECUTE IMMEDIATE.

/// The string with its own quotes and escapes blanked, so that it keeps its length. `None` if it is no whole string.
pub fn script_in(string: &str) -> Option<String> {
    let quote = match string.chars().next()? {
        '$' => &string[..string[1..].find('$')? + 2],
        _ if string.len() >= 6 && (string.starts_with("'''") || string.starts_with("\"\"\"")) => &string[..3],
        _ => &string[..1],
    };
    let body = string.strip_prefix(quote)?.strip_suffix(quote)?;
    let padding = " ".repeat(quote.len());
    let script = if quote.len() == 1 { without_escaped_quotes(body, quote) } else { body.to_owned() };
    Some(format!("{padding}{script}{padding}"))
}

/// `''a''` becomes ` 'a' `: the space goes outside the inner string.
fn without_escaped_quotes(body: &str, quote: &str) -> String {
    let doubled = quote.repeat(2);
    let body = body.replace(&format!("\\{quote}"), &doubled);
    let mut script = String::with_capacity(body.len());
    for (position, piece) in body.split(&doubled).enumerate() {
        match position {
            0 => {}
            _ if position % 2 == 1 => script.extend([" ", quote]),
            _ => script.extend([quote, " "]),
        }
        script.push_str(piece);
    }
    script
}
