//! The data with which a page steps through a trace. `page.js` is its only reader.

use serde::Serialize;

use super::quote::Piece;

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize)]
pub struct Stepper {
    /// The spans of its pieces are the written conditions, by their ids, and then the blockers.
    pub sql: Vec<SqlLine>,
    pub nodes: Vec<Node>,
    pub frames: Vec<Frame>,
    /// The frame that the page opens at.
    pub first_shown: usize,
    pub selections: Vec<Selection>,
}

#[derive(Serialize)]
pub struct SqlLine {
    /// The file that starts here, if it is not the query's.
    #[serde(skip_serializing_if = "is_unset")]
    pub file: Option<String>,
    pub number: u32,
    #[serde(skip_serializing_if = "is_unset")]
    pub follows_gap: bool,
    pub pieces: Vec<Piece>,
}

#[derive(Serialize)]
pub struct Node {
    pub role: &'static str,
    pub title: String,
    pub detail: String,
    /// The detail with its lists in full, where that is more.
    #[serde(skip_serializing_if = "is_unset")]
    pub whole: Option<String>,
    /// It is a select list that only passes columns on.
    #[serde(skip_serializing_if = "is_unset")]
    pub passes: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub note: String,
    pub conditions: Vec<Condition>,
    /// The inputs, and then the plans of the subqueries.
    pub children: Vec<usize>,
    /// The numbers of those subqueries.
    #[serde(skip_serializing_if = "is_unset")]
    pub subqueries: Vec<usize>,
}

#[derive(Serialize)]
pub struct Condition {
    pub connective: &'static str,
    pub text: String,
    pub sources: Vec<usize>,
}

#[derive(Default, Serialize)]
pub struct Frame {
    pub title: String,
    pub aside: String,
    pub why: String,
    /// The whole plan, or with a path, what replaces the node there in the frame before.
    pub node: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RelativePath>,
    /// The written conditions that the step acts on.
    pub conditions: Vec<usize>,
    pub marks: Vec<Mark>,
    /// The labels of the operators that the step removes.
    pub removed: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub sql: Option<String>,
}

/// A step's path by that of the step before, which in a deep plan is far shorter.
#[derive(Serialize)]
pub struct RelativePath {
    pub shared: usize,
    pub rest: Vec<u32>,
}

/// What a step does to one node.
#[derive(Default, Serialize)]
pub struct Mark {
    pub node: usize,
    #[serde(skip_serializing_if = "is_unset")]
    pub added: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub altered: bool,
    /// Its title before, if that was another.
    #[serde(skip_serializing_if = "is_unset")]
    pub was: Option<String>,
    /// The positions of the conditions that come.
    pub arrived: Vec<usize>,
    /// The conditions that leave it.
    pub left: Vec<String>,
    /// The conditions that leave from above it, where there is now no Filter.
    pub left_above: Vec<String>,
}

#[derive(Serialize)]
pub struct Selection {
    pub conditions: Vec<usize>,
    /// Nodes of the last frame.
    pub blockers: Vec<usize>,
    pub blocker_spans: Vec<usize>,
}
