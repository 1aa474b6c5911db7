//! SQL names.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use sqlparser::ast;

use crate::dialect::{Dialect, Folding};

/// A table, column or alias name as written. `==` ignores case, and [`Name::denotes`] may not.
#[derive(Clone, Debug)]
pub struct Name {
    text: Arc<str>,
    /// A digest of the lower-case text, by which most unequal names are told apart at once.
    digest: u32,
    pub quoted: bool,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let mix = |digest: u32, letter: u32| digest.wrapping_mul(31).wrapping_add(letter);
        let digest = match text.is_ascii() {
            true => text.bytes().map(|byte| byte.to_ascii_lowercase().into()).fold(0, mix),
            false => text.to_lowercase().chars().map(u32::from).fold(0, mix),
        };
        Self { text: text.into(), digest, quoted: false }
    }

    pub fn quoted(text: &str) -> Self {
        Self { quoted: true, ..Self::new(text) }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// In quotes, if it had them and needs them.
    #[inline]
    pub fn spelled(&self) -> Cow<'_, str> {
        if self.quoted && !self.is_plain() { self.in_quotes().into() } else { self.as_str().into() }
    }

    fn in_quotes(&self) -> String {
        format!("\"{}\"", self.text.replace('"', "\"\""))
    }

    pub fn is(&self, other: &str) -> bool {
        self.text.eq_ignore_ascii_case(other) || !other.is_ascii() && self.text.to_lowercase() == other.to_lowercase()
    }

    /// Whether the dialect takes the two for the same name. In PostgreSQL, `"A"` is not `a`.
    pub fn denotes(&self, other: &Name, dialect: Dialect) -> bool {
        let is_folded = |quoted: &Name| match dialect.folding() {
            Folding::Lower => !quoted.text.contains(char::is_uppercase),
            Folding::Upper => !quoted.text.contains(char::is_lowercase),
            Folding::Ignored => true,
        };
        self == other
            && match (self.quoted, other.quoted) {
                (false, false) => true,
                (true, false) => is_folded(self),
                (false, true) => is_folded(other),
                (true, true) => self.text == other.text || dialect.folding() == Folding::Ignored,
            }
    }

    /// As `denotes`, but with no dialect in particular an unquoted name may have been folded either way.
    pub fn may_denote(&self, other: &Name, dialect: Dialect) -> bool {
        self.denotes(other, dialect) || dialect == Dialect::Generic && self == other && !(self.quoted && other.quoted)
    }

    /// The form under which the name is looked up.
    pub fn key(&self) -> String {
        self.text.to_lowercase()
    }

    /// Whether it is one word that needs no quotes.
    pub fn is_plain(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && self.text.chars().all(|c| c.is_alphanumeric() || c == '_')
    }

    /// The parts of a dotted name. BigQuery quotes a whole path at once, so backticks do not protect dots.
    pub fn path(name: &ast::ObjectName) -> Vec<Name> {
        let mut parts = Vec::new();
        for part in &name.0 {
            match part.as_ident() {
                Some(ident) if ident.quote_style == Some('`') => parts.extend(ident.value.split('.').map(Name::quoted)),
                Some(ident) => parts.push(ident.into()),
                None => parts.push(Name::new(&part.to_string())),
            }
        }
        parts
    }
}

impl From<&ast::Ident> for Name {
    fn from(ident: &ast::Ident) -> Self {
        Self { quoted: ident.quote_style.is_some(), ..Self::new(&ident.value) }
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
            && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text || self.is(&other.text))
    }
}

impl Eq for Name {}

impl std::hash::Hash for Name {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.digest);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled())
    }
}
