//! What there is to say, apart from how a format lays it out. All strings here are plain text.

use super::stepper::Stepper;
use super::tree::Branch;

pub enum Block {
    Title(String),
    /// Of the blocks that follow, which stay at the margin.
    Heading(String),
    Paragraph(String),
    /// SQL, as written.
    Code(String),
    Tree(Branch),
    /// The same part of a plan before and after a step.
    Diff(Box<[Branch; 2]>),
    Bullets(Vec<String>),
    /// Short entries, each under a label that may be empty.
    List(Vec<(String, String)>),
    Table(Table),
    /// Side by side where they fit.
    Tables(Vec<Table>),
    Section {
        heading: String,
        aside: String,
        body: Vec<Block>,
    },
    /// A whole trace to step through, which only a page can show.
    Stepper(Stepper),
}

#[derive(Default)]
pub struct Table {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The positions of the rows that stand out.
    pub marked_rows: Vec<usize>,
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

    pub fn bullets(items: impl IntoIterator<Item = String>) -> Block {
        Block::Bullets(items.into_iter().collect())
    }
}
