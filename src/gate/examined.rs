//! What the gate has found of one file.

use std::path::PathBuf;

use crate::project::Problem;
use crate::snapshot::{Comparison, Loss, Snapshot};

pub struct Examined {
    pub source: PathBuf,
    pub problems: Vec<Problem>,
    /// Of its present plans.
    pub snapshot: Snapshot,
    pub verdict: Verdict,
    pub moved_from: Option<PathBuf>,
    /// Its snapshot is of format 1, which has no bounds.
    pub has_old_format: bool,
}

pub enum Verdict {
    /// The file holds no query, and never did.
    Nothing,
    /// There are no earlier plans of it.
    New,
    Unreadable {
        cause: anyhow::Error,
        is_newer: bool,
    },
    OtherOptions(anyhow::Error),
    /// The base revision's file has errors too.
    BrokenAtBase,
    Compared(Comparison),
}

impl Examined {
    /// If so, its snapshot would lack a query.
    pub fn has_error(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    pub fn losses(&self) -> &[Loss] {
        match &self.verdict {
            Verdict::Compared(comparison) => &comparison.losses,
            _ => &[],
        }
    }
}
