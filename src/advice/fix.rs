//! An edit that has been seen to help.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use crate::run::Check;
use crate::source::{ParsedQuery, SourceFile};

pub struct Fix {
    /// An imperative sentence with no full stop.
    pub title: String,
    pub rows: Rows,
    /// In order, and none touches another.
    pub edits: Vec<TextEdit>,
    /// The user's file, before any template is expanded.
    pub file: Arc<SourceFile>,
    /// The query once it is edited.
    pub edited: Arc<ParsedQuery>,
    /// With `--counterexamples`: how the rows of that query compare with those of the one as written.
    pub check: OnceCell<Check>,
}

/// Replaces a range of the decoded text of the user's file.
#[derive(Clone, Debug, PartialEq)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

/// What an edit does to the query's result.
#[derive(Clone, Debug, PartialEq)]
pub enum Rows {
    Kept,
    /// Kept if this holds, which the schema does not show.
    KeptIf(String),
    /// How they change, as a clause.
    Changed(String),
}

impl Fix {
    pub fn keeps_rows(&self) -> bool {
        self.rows == Rows::Kept
    }

    /// What to do, and what that does to the rows.
    pub fn sentences(&self) -> String {
        match &self.rows {
            Rows::Kept => format!("{}. That keeps the rows.", self.title),
            Rows::KeptIf(condition) => format!("{}. That keeps the rows if {condition}.", self.title),
            Rows::Changed(how) => format!("{}. That changes the rows: {how}.", self.title),
        }
    }

    /// The whole lines from the first edit to the last, before and after.
    pub fn lines(&self) -> [String; 2] {
        let text = &self.file.text;
        let start = self.edits.first().map_or(0, |edit| self.file.line_around(edit.range.start).start);
        let end = self.edits.last().map_or(0, |edit| self.file.line_around(edit.range.end).end);
        let mut after = String::new();
        let mut copied = start;
        for edit in &self.edits {
            after.extend([&text[copied..edit.range.start], &edit.text]);
            copied = edit.range.end;
        }
        after.push_str(&text[copied..end]);
        [text[start..end].to_owned(), after]
    }
}
