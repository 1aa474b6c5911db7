//! Follows the parser's loop over an expression, to learn where each one starts and ends.
//!
//! The parser reads an operand, then looks at the next operator, and either takes it and looks again, or ends the
//! expression. It tells us of each step but the ending, which shows only in that no operator was taken.

use std::ops::Range;

use crate::source::extents::Extents;

#[derive(Debug, Default)]
pub struct Recorder {
    /// The start of each expression being read, innermost last.
    open: Vec<usize>,
    /// The innermost expression has looked at an operator, and not taken it.
    has_ended: bool,
    ranges: Vec<Range<usize>>,
}

impl Recorder {
    /// Returns the depth to come back to after the operand.
    pub fn before_operand(&mut self, start: usize) -> usize {
        self.close_ended(start);
        self.open.len()
    }

    pub fn return_to(&mut self, depth: usize) {
        self.open.truncate(depth);
        self.has_ended = false;
    }

    pub fn open(&mut self, start: usize) {
        self.open.push(start);
    }

    /// Notes that the innermost expression is whole at `end`, though more may be added to it.
    pub fn record(&mut self, end: usize) {
        if let Some(&start) = self.open.last()
            && self.ranges.last() != Some(&(start..end))
        {
            self.ranges.push(start..end);
        }
    }

    pub fn before_operator(&mut self, end: usize) {
        self.close_ended(end);
        self.record(end);
        self.has_ended = true;
    }

    pub fn take_operator(&mut self) {
        self.has_ended = false;
    }

    pub fn finish(self) -> Extents {
        Extents::new(self.ranges)
    }

    fn close_ended(&mut self, offset: usize) {
        if std::mem::take(&mut self.has_ended) {
            self.open.pop();
        }
        // The parser has gone back from a reading that failed.
        while self.open.last().is_some_and(|&start| start > offset) {
            self.open.pop();
        }
    }
}
