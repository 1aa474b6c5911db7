//! Keeps a user's text from acting on the page or the JSON that holds it.

use crate::draw::harmless;

pub fn html_text(text: &str) -> String {
    harmless(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// JSON allows DEL and the C1 controls raw, but a terminal may act on them.
pub fn escape_controls(json: String) -> String {
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    json.chars().map(|c| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}
