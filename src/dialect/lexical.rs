//! How each dialect writes comments and strings.

use super::Dialect;

/// Where `#` starts a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HashComment {
    Anywhere,
    /// Elsewhere it is an operator.
    FirstOnLine,
    /// Otherwise it starts the name of a temporary table.
    FirstOnLineBeforeSpace,
}

/// What a backslash does to the letter after it. Any letter not listed stands for itself.
#[derive(Clone, Copy, Debug)]
pub struct Escapes {
    /// Letters that stand for control characters, as `n` does for a line break.
    pub controls: &'static str,
    /// Letters that keep their backslash, for LIKE to read.
    pub kept: &'static str,
    /// Letters that start a character's number, with `0` for three octal digits.
    pub codes: &'static str,
}

impl Dialect {
    /// `None` where a backslash in a string is only a backslash.
    pub fn escapes(self) -> Option<Escapes> {
        match self {
            Self::MySql => Some(Escapes { controls: "0bnrtZ", kept: "%_", codes: "" }),
            Self::Hive | Self::Spark => Some(Escapes { controls: "0bnrtZ", kept: "%_", codes: "0uU" }),
            Self::BigQuery => Some(Escapes { controls: "abfnrtv", kept: "", codes: "0xuU" }),
            Self::Snowflake => Some(Escapes { controls: "0bfnrt", kept: "", codes: "0xu" }),
            Self::Redshift => Some(Escapes { controls: "bfnrt", kept: "", codes: "0" }),
            _ => None,
        }
    }

    /// Whether `r'...'` has no escapes. BigQuery's grammar reads those by itself.
    pub fn has_raw_strings(self) -> bool {
        matches!(self, Self::Hive | Self::Spark)
    }

    pub fn nests_comments(self) -> bool {
        matches!(self, Self::Generic | Self::Postgres | Self::DuckDb | Self::Redshift | Self::Spark | Self::TSql)
    }

    /// Whether `--` starts a comment only before white space.
    pub fn dash_comment_needs_space(self) -> bool {
        self == Self::MySql
    }

    /// Whether the inside of `/*!50001 ... */` is run.
    pub fn runs_versioned_comments(self) -> bool {
        self == Self::MySql
    }

    pub fn hash_comment(self) -> HashComment {
        match self {
            Self::TSql => HashComment::FirstOnLineBeforeSpace,
            Self::Postgres | Self::Redshift => HashComment::FirstOnLine,
            _ => HashComment::Anywhere,
        }
    }

    /// Whether `//` starts a comment.
    pub fn has_slash_comments(self) -> bool {
        self == Self::Snowflake
    }

    pub fn has_triple_quotes(self) -> bool {
        self == Self::BigQuery
    }
}
