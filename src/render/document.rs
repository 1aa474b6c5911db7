//! What there is to say, apart from how a format lays it out. All strings here are plain text.

use super::quote::Quote;
use super::stepper_data::Stepper;
use crate::draw::{Branch, Diff, Sign};

pub enum Block {
    Title(String),
    /// Of the blocks that follow, which stay at the margin.
    Heading(String),
    Paragraph(String),
    /// SQL, as written.
    Code(String),
    /// Lines of SQL that an edit takes out, puts in or leaves.
    Edit(Vec<(Sign, String)>),
    Quote(Quote),
    Tree(Branch),
    Diff(Box<Diff>),
    Bullets(Vec<String>),
    /// Short entries, each under a label that may be empty.
    List(Vec<(String, String)>),
    Firings(Vec<FiringEntry>),
    Table(Table),
    /// Side by side where they fit.
    Tables(Vec<Table>),
    Section {
        heading: String,
        aside: String,
        body: Vec<Block>,
    },
    /// A section that stays closed until the reader opens it, in the formats that can do that.
    Spoiler {
        heading: String,
        body: Vec<Block>,
    },
    /// On a page, choosing the block makes the stepper's selection of this index.
    Selects(usize, Box<Block>),
    /// A whole trace to step through, which only a page can show, and what is said of it.
    Stepper(Box<Stepper>, Vec<Block>),
}

/// One of several steps that share a heading.
pub struct FiringEntry {
    pub number: usize,
    pub rule: &'static str,
    pub action: String,
    pub aside: String,
    /// Empty if it has all been said before.
    pub reason: String,
}

#[derive(Default)]
pub struct Table {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The positions of the rows that stand out.
    pub marked_rows: Vec<usize>,
    pub row_action: RowAction,
}

/// What choosing a row does, in the formats where a reader can.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RowAction {
    #[default]
    None,
    /// It makes the stepper's selection of the row's index.
    Selects,
    /// Its first cell leads to the title of the same words.
    Links,
}

impl Table {
    pub fn new(header: &[&str], rows: Vec<Vec<String>>) -> Self {
        Self { header: header.iter().map(|&name| name.into()).collect(), rows, ..Self::default() }
    }
}

impl Block {
    pub fn section(heading: impl Into<String>, body: Vec<Block>) -> Block {
        Block::Section { heading: heading.into(), aside: String::new(), body }
    }

    /// `None` if there is nothing to list.
    pub fn list(entries: Vec<(String, String)>) -> Option<Block> {
        if entries.is_empty() { None } else { Some(Block::List(entries)) }
    }

    pub fn bullets(items: impl IntoIterator<Item = String>) -> Block {
        Block::Bullets(items.into_iter().collect())
    }
}

/// The name by which a link finds a title. It follows GitHub's rule, so that it serves Markdown too.
pub fn anchor(title: &str) -> String {
    let kept = title.chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}
