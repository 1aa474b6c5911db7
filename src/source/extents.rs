//! Where each expression of a statement starts and ends. The syntax tree places only names and values.

use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};

use sqlparser::ast;

use super::tokens::offsets;
use super::walk::{self, Part};

/// The bytes of one expression, from its first token to its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extent {
    /// How many expressions enclose it.
    depth: u32,
    start: u32,
    end: u32,
}

impl Extent {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug, Default)]
pub struct Extents {
    /// By depth, then by start.
    by_depth: Vec<Extent>,
    /// By start, then outermost first.
    by_start: Vec<Extent>,
}

impl Extents {
    pub(super) fn new(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.sort_unstable_by_key(|range| (range.start, Reverse(range.end)));
        ranges.dedup();
        let mut enclosing_ends: Vec<usize> = Vec::new();
        let mut by_start = Vec::with_capacity(ranges.len());
        for range in ranges {
            while enclosing_ends.last().is_some_and(|&end| end < range.end) {
                enclosing_ends.pop();
            }
            let depth = enclosing_ends.len() as u32;
            by_start.push(Extent { depth, start: range.start as u32, end: range.end as u32 });
            enclosing_ends.push(range.end);
        }
        let mut by_depth = by_start.clone();
        by_depth.sort_unstable();
        Self { by_depth, by_start }
    }

    /// The largest expression that starts at `offset`.
    pub fn starting_at(&self, offset: usize) -> Option<Extent> {
        let first = self.by_start.partition_point(|extent| extent.range().start < offset);
        self.by_start.get(first).copied().filter(|extent| extent.range().start == offset)
    }

    /// The operand of `parent` that holds `offset`.
    pub fn operand_at(&self, parent: Extent, offset: usize) -> Option<Extent> {
        let operands = self.operands(parent);
        let first = operands.partition_point(|operand| operand.range().end <= offset);
        operands.get(first).copied().filter(|operand| operand.range().contains(&offset))
    }

    fn operands(&self, parent: Extent) -> &[Extent] {
        let before = |offset: u32| {
            self.by_depth.partition_point(|extent| (extent.depth, extent.start) < (parent.depth + 1, offset))
        };
        &self.by_depth[before(parent.start)..before(parent.end)]
    }

    /// The extent of `expr` without the parentheses around it.
    fn inside_parentheses(&self, mut expr: &ast::Expr, mut extent: Extent) -> Extent {
        while let (ast::Expr::Nested(inner), [only]) = (expr, self.operands(extent)) {
            expr = inner;
            extent = *only;
        }
        extent
    }

    /// The operands of a run of one operator, found without recursion: the run may be thousands long.
    pub fn terms<'a>(
        &self,
        whole: &'a ast::Expr,
        extent: Option<Extent>,
        operator: &ast::BinaryOperator,
    ) -> Vec<(&'a ast::Expr, Option<Extent>)> {
        let mut terms = Vec::new();
        let mut pending = vec![(whole, extent)];
        while let Some((next, extent)) = pending.pop() {
            let mut bare = next;
            while let ast::Expr::Nested(inner) = bare {
                bare = inner;
            }
            match bare {
                ast::Expr::BinaryOp { left, op, right } if op == operator => {
                    let operands =
                        extent.map_or(&[][..], |extent| self.operands(self.inside_parentheses(next, extent)));
                    pending.push((right, operands.last().copied()));
                    pending.push((left, operands.first().copied()));
                }
                _ => terms.push((next, extent)),
            }
        }
        terms
    }
}

/// The offset of a token near the start of `expr`, if it holds one that the tree places.
pub fn first_offset(expr: &ast::Expr) -> Option<usize> {
    walk::find(expr, |part| {
        let placed = match part {
            Part::Name(name) => offsets(name.span),
            Part::Value(value) => offsets(value.span),
            Part::Select(select) if select.flavor == ast::SelectFlavor::Standard => offsets(select.select_token.0.span),
            _ => None,
        };
        placed.map_or(ControlFlow::Continue(()), |range| ControlFlow::Break(range.start))
    })
}
