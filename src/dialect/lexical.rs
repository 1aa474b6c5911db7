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

impl Dialect {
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
