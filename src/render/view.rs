//! What the user asked to see, and in what form.

use crate::draw::TextStyle;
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
    pub lists: Lists,
    pub notation: Notation,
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
    /// Each firing by itself, with its own diff.
    Steps,
    /// The whole tree at every step.
    Full,
}

/// How much a tree says of an operator's columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lists {
    #[default]
    Short,
    /// What it computes, where that is the point of a step.
    Computed,
    Whole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Notation {
    /// Filter, Project, InnerJoin
    #[default]
    Words,
    /// Relational algebra, which in Markdown is LaTeX
    Algebra,
}
