//! What the user asked to see, and in what form.

use crate::report::Focus;
use crate::sql::OutputDialect;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// The query at each step, generated from the plan
    Sql,
    Markdown,
    /// One page that steps through the plan
    Html,
    /// For Graphviz
    Dot,
}

/// How to show reports.
#[derive(Clone, Default)]
pub struct View {
    pub format: Format,
    pub detail: Detail,
    pub focus: Focus,
    pub dialect: Option<OutputDialect>,
    pub style: TextStyle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// No steps.
    Summary,
    #[default]
    Usual,
    /// Every step as a diff.
    Steps,
    /// The whole tree at every step.
    Full,
}

#[derive(Clone)]
pub struct TextStyle {
    pub width: usize,
    pub color: bool,
    pub ascii: bool,
    /// Long labels wrap in full, and are never cut short.
    pub whole_labels: bool,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self { width: 100, color: false, ascii: false, whole_labels: false }
    }
}
