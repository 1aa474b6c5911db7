//! Keys, foreign keys and CHECK, and whether each can be relied on.

use std::fmt;

use super::Name;
use crate::dialect::Dialect;
use crate::source::Tokens;

#[derive(Clone, Debug)]
pub struct Constraint {
    pub name: Option<Name>,
    pub kind: ConstraintKind,
    /// Why rows may break it. Rules use only constraints that have no such reason.
    pub unenforced: Option<Unenforced>,
}

/// Columns are given by position in the table.
#[derive(Clone, Debug)]
pub enum ConstraintKind {
    PrimaryKey(Vec<usize>),
    /// UNIQUE, or a unique index.
    Unique(Vec<usize>),
    ForeignKey(ForeignKey),
    /// It is never false, but it may be NULL.
    Check(DeclaredExpr),
    /// Listed only when it is not enforced. Otherwise the column says so.
    NotNull(usize),
}

/// Each row whose `columns` are all not NULL has a match in the parent.
#[derive(Clone, Debug)]
pub struct ForeignKey {
    pub columns: Vec<usize>,
    pub parent: Vec<Name>,
    /// Empty for the parent's primary key.
    pub parent_columns: Vec<Name>,
}

/// An expression over one table's columns, as DDL writes it. `bind::declared_expression` gives it meaning.
#[derive(Clone, Debug)]
pub struct DeclaredExpr {
    pub tokens: Tokens,
    pub dialect: Dialect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unenforced {
    /// The engine records such constraints, and never checks them.
    ByEngine(Dialect),
    /// NOT ENFORCED, NORELY, DISABLE or NOCHECK.
    Disabled,
    /// NOT VALID or NOVALIDATE.
    NotValidated,
    Deferrable,
    /// Other tables inherit from this one, and a scan reads their rows too.
    ChildTables,
    /// A foreign or external table, or a storage engine that has no such checks.
    ByStorage,
}

impl Constraint {
    pub fn is_enforced(&self) -> bool {
        self.unenforced.is_none()
    }

    /// The columns of a primary key or UNIQUE.
    pub fn key(&self) -> Option<&[usize]> {
        match &self.kind {
            ConstraintKind::PrimaryKey(columns) | ConstraintKind::Unique(columns) => Some(columns),
            _ => None,
        }
    }

    pub fn foreign_key(&self) -> Option<&ForeignKey> {
        match &self.kind {
            ConstraintKind::ForeignKey(key) => Some(key),
            _ => None,
        }
    }

    pub fn check(&self) -> Option<&DeclaredExpr> {
        match &self.kind {
            ConstraintKind::Check(condition) => Some(condition),
            _ => None,
        }
    }
}

/// Completes "t declares it, but ...".
impl fmt::Display for Unenforced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ByEngine(Dialect::Sqlite) => f.write_str("SQLite does not enforce it by default"),
            Self::ByEngine(dialect) => write!(f, "{} does not enforce it", dialect.title()),
            Self::Disabled => f.write_str("it is declared as not enforced"),
            Self::NotValidated => f.write_str("it is not enforced on the rows that were there before it"),
            Self::Deferrable => f.write_str("it is DEFERRABLE, so it need not be enforced until a transaction ends"),
            Self::ChildTables => f.write_str("it is not enforced across the tables that inherit from it"),
            Self::ByStorage => f.write_str("it is not enforced on this kind of table"),
        }
    }
}
