//! Relates the operators of the first plan to the SELECT that they were written in.

use super::proposal::Subject;
use crate::plan::{Expr, Operator, Plan, Substitution};
use crate::source::{Outline, Span};

/// A larger expression is no help to read in a condition.
const LARGEST_DEFINITION: usize = 50;

/// The operators of one SELECT, from some operator down.
pub struct Select<'p> {
    pub outline: Outline,
    /// Outermost first.
    pub operators: Vec<&'p Plan>,
    /// What its FROM gives.
    pub from: &'p Plan,
}

impl<'p> Select<'p> {
    /// `place` is in the SELECT's text, and `top` one of its operators.
    pub fn at(subject: Subject, place: &Span, top: &'p Plan) -> Option<Self> {
        let outline = subject.outline_at(place)?;
        let keyword = |outline: &Outline| outline.select.as_ref().map(|select| select.keyword.range());
        let tables = &outline.from.as_ref()?.body;
        let is_own = |node: &Plan| {
            let is_written_here = |span: &Span| {
                !tables.contains(span) && subject.outline_at(span).is_some_and(|its| keyword(&its) == keyword(&outline))
            };
            node.inputs().len() == 1 && node.span().is_none_or(is_written_here)
        };
        let mut operators = Vec::new();
        let mut from = top;
        while is_own(from) {
            operators.push(from);
            from = from.input();
        }
        // The LIMIT of a UNION is written in its last branch, and is no part of it.
        let is_of_whole_union = matches!(from.operator(), Operator::SetOperation(_))
            && operators.iter().all(|node| matches!(node.operator(), Operator::Limit(_) | Operator::Sort(_)));
        if is_of_whole_union { None } else { Some(Self { outline, operators, from }) }
    }

    /// A value from above these operators in terms of the columns of FROM, if it is computed from each row alone.
    pub fn in_terms_of_from(&self, value: &Expr) -> Option<Expr> {
        let below = through(value, &self.operators)?;
        below.columns().is_subset(self.from.outputs()).then_some(below)
    }

    /// Whether its columns need their tables' names.
    pub fn has_joins(&self) -> bool {
        !self.outline.joins.is_empty()
    }
}

/// A value from above these operators, in terms of the columns below them.
pub fn through(value: &Expr, operators: &[&Plan]) -> Option<Expr> {
    let mut below = value.clone();
    for node in operators {
        let items = match node.operator() {
            Operator::Project(project) => &project.items,
            Operator::Aggregate(aggregate) => &aggregate.keys,
            _ => continue,
        };
        below = Substitution::of_items(items.iter().filter(|item| below.columns().contains(&item.column))).expr(&below);
        if below.size() > LARGEST_DEFINITION {
            return None;
        }
    }
    Some(below)
}

/// The operators from `top` down to just above `bottom`. A set operation would send a condition to other branches too.
pub fn way_down<'p>(top: &'p Plan, bottom: &Plan) -> Option<Vec<&'p Plan>> {
    if top.is(bottom) {
        return Some(Vec::new());
    }
    if matches!(top.operator(), Operator::SetOperation(_)) {
        return None;
    }
    let mut way = top.inputs().iter().find_map(|input| way_down(input, bottom))?;
    way.insert(0, top);
    Some(way)
}
