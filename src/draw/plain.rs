//! A plan's tree in the form that snapshots store and the library returns.

use super::branch::{Branch, Role};
use super::style::TextStyle;
use super::tree::{self, Margin};
use crate::plan::{Plan, Subquery};

/// Each operator on one line, under its label in full.
pub fn plain_tree(plan: &Plan) -> String {
    let lines = tree::lines(&stored(plan), usize::MAX / 4, Margin::None, &TextStyle::default());
    lines.iter().flat_map(|line| [line.text.trim_end(), "\n"]).collect()
}

fn stored(node: &Plan) -> Branch {
    let mut children: Vec<Branch> = node.inputs().iter().map(stored).collect();
    children.extend(node.subqueries().iter().map(|subquery| subquery_branch(subquery, stored(&subquery.plan))));
    Branch { title: node.title(), detail: node.detail().to_string(), children, ..Branch::default() }
}

pub fn subquery_branch(subquery: &Subquery, plan: Branch) -> Branch {
    let detail = subquery.number.to_string();
    Branch { role: Role::Subquery, title: "Subquery".into(), detail, children: vec![plan], ..Branch::default() }
}
