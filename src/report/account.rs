//! What became of each file, so that none is left out in silence.

use crate::source::{Diagnostic, Severity};

/// From best to worst. A file has the worst status of its statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileStatus {
    NoQuery,
    Planned,
    /// It may hold a query behind something that we cannot expand.
    Unread,
    Failed,
}

impl FileStatus {
    /// As JSON names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoQuery => "no-query",
            Self::Planned => "planned",
            Self::Unread => "unread",
            Self::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug)]
pub struct FileAccount {
    pub path: String,
    pub status: FileStatus,
    /// Absent for a file that is planned.
    pub why: Option<String>,
}

impl FileAccount {
    pub fn new(path: String) -> Self {
        Self { path, status: FileStatus::NoQuery, why: Some("it holds no query".into()) }
    }

    pub fn add_planned_query(&mut self) {
        self.worsen(FileStatus::Planned, None);
    }

    /// A problem that kept a statement from being planned.
    pub fn add_problem(&mut self, problem: &Diagnostic) {
        let status = match problem.severity {
            _ if problem.blames_macro => FileStatus::Unread,
            Severity::Error => FileStatus::Failed,
            Severity::Warning => FileStatus::NoQuery,
        };
        self.worsen(status, Some(format!("{}: {}", problem.span, problem.message)));
    }

    pub fn add_failure(&mut self, why: String) {
        self.worsen(FileStatus::Failed, Some(why));
    }

    fn worsen(&mut self, status: FileStatus, why: Option<String>) {
        if status > self.status || status == self.status && status == FileStatus::NoQuery {
            self.status = status;
            self.why = why;
        }
    }
}
