//! What can go wrong with one input.

use crate::report::FileAccount;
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
    /// Enters it in the account of the file whose statement it stopped.
    pub fn enter_in(&self, account: &mut FileAccount) {
        match self {
            Problem::At(diagnostic) => account.add_problem(diagnostic),
            Problem::Whole(error) => account.add_failure(format!("{error:#}")),
            Problem::Warning(_) => {}
        }
    }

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
