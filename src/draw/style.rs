//! What the terminal can show.

#[derive(Clone)]
pub struct TextStyle {
    pub width: usize,
    pub color: bool,
    pub ascii: bool,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self { width: 100, color: false, ascii: false }
    }
}
