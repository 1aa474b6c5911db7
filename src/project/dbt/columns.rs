//! The columns of a node, where its file states them all. A template would otherwise have to ask the warehouse.

use super::node::Node;
use super::package::Kind;
use crate::catalog::Catalog;
use crate::project::reader::Reader;
use crate::source::{self, ReadOptions, Role, Statement};

/// `options` are those for the node's own file.
pub fn of(node: &Node, options: &ReadOptions, reader: &Reader) -> Option<Vec<String>> {
    let text = reader.read(&node.path).ok()?;
    if node.kind == Kind::Seed {
        return Some(csv::Reader::from_reader(text.as_bytes()).headers().ok()?.iter().map(str::to_owned).collect());
    }
    if !node.may_be_view() {
        return None;
    }
    let script = source::read(&node.name, &text, Role::Definitions, options);
    let [Statement::Query { query, .. }] = script.statements.as_slice() else { return None };
    // With no catalog, a `*` over another model leaves the list open, so no model upstream is read.
    let columns = crate::bind::bind(query, &Catalog::default()).ok()?.query.columns;
    let is_complete = columns.iter().all(|column| !column.is_rest());
    is_complete.then(|| columns.iter().map(|column| column.name.as_str().to_owned()).collect())
}
