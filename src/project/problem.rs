//! What can go wrong with one input.

use crate::source::{Diagnostic, Severity};

/// Something wrong with one input, which does not stop the others.
pub enum Problem {
    At(Diagnostic),
    /// It has no place in a file.
    Whole(anyhow::Error),
    /// Nor has this, which is no error.
    Warning(String),
}

impl Problem {
    pub fn is_error(&self) -> bool {
        match self {
            Problem::At(diagnostic) => diagnostic.severity == Severity::Error,
            Problem::Whole(_) => true,
            Problem::Warning(_) => false,
        }
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Problem::Whole(error)
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        Problem::At(diagnostic)
    }
}
