//! A tree of plain words, which each format draws in its own way.

use std::borrow::Cow;

/// What a step did to a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Sign {
    #[default]
    Same,
    Gone,
    New,
    Altered,
}

impl Sign {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Same => " ",
            Self::Gone => "-",
            Self::New => "+",
            Self::Altered => "~",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Scan,
    Filter,
    Join,
    Subquery,
    /// A select list, which a reader mostly skips.
    Columns,
    /// It stands for operators that are left out.
    Folded,
    #[default]
    Other,
}

impl Role {
    /// The class that a page gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scan => "scan",
            Self::Filter => "filter",
            Self::Join => "join",
            Self::Subquery => "subquery",
            Self::Columns => "columns",
            Self::Folded => "folded",
            Self::Other => "other",
        }
    }
}

#[derive(Clone, Default)]
pub struct Branch {
    pub role: Role,
    pub title: Cow<'static, str>,
    pub detail: String,
    pub conditions: Vec<ConditionLine>,
    pub sign: Sign,
    /// It only gives the name of a CTE or the like to the rows of its input, so the two can share a line.
    pub is_name: bool,
    /// What is known of the operator, such as a row count.
    pub note: String,
    /// A remark on the line, such as the step that changed it.
    pub remark: String,
    pub children: Vec<Branch>,
}

#[derive(Clone, Default, Hash)]
pub struct ConditionLine {
    /// What leads into it, such as `where` or `AND`.
    pub connective: &'static str,
    pub text: String,
    pub sign: Sign,
    pub remark: String,
    /// It counts conditions that are left out.
    pub is_summary: bool,
}

/// A part of a plan before and after a rewrite.
pub enum Diff {
    /// One tree that shows the old places of its conditions along with the new.
    Merged(Branch),
    Sides([Branch; 2]),
}

impl Branch {
    pub fn line_count(&self) -> usize {
        self.conditions.len().max(1) + self.children.iter().map(Branch::line_count).sum::<usize>()
    }

    pub fn is_marked(&self) -> bool {
        self.sign != Sign::Same || self.conditions.iter().any(|line| line.sign != Sign::Same)
    }
}
