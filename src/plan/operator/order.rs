//! The operators that depend on the order of their rows.

use std::rc::Rc;

use crate::dialect::{Function, Role};
use crate::plan::{Column, Expr, Literal, Op};

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
    /// Absent when the query does not say.
    pub nulls_first: Option<bool>,
    /// What the dialect does then. Absent where the standard leaves it open.
    pub nulls_first_by_default: Option<bool>,
}

impl SortKey {
    pub fn puts_nulls_first(&self) -> Option<bool> {
        self.nulls_first.or(self.nulls_first_by_default)
    }
}

#[derive(Clone, Debug)]
pub struct WindowCall {
    pub column: Column,
    pub function: Expr,
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub frame: Option<Frame>,
    pub span: Option<crate::source::Span>,
}

/// The rows of its partition that a window function sees.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// As written, such as `ROWS 3 PRECEDING`.
    pub text: Rc<str>,
    /// It ends a number of rows from the current one, so it can hold some of the rows that tie and not others.
    pub splits_ties: bool,
    /// It can hold rows that come after the current one and do not tie with it.
    pub reaches_ahead: bool,
    /// The same, for rows that come before it.
    pub reaches_back: bool,
}

impl WindowCall {
    pub fn new(column: Column, function: Expr, partition: Vec<Expr>, order: Vec<SortKey>) -> Self {
        Self { column, function, partition, order, frame: None, span: None }
    }

    /// Whether its value can depend on rows that come later in the order. `None` for a function that we do not know.
    pub fn looks_ahead(&self) -> Option<bool> {
        let function = self.function.function()?;
        match function.role() {
            // With an ORDER BY of its own, as in DuckDB's `rank(ORDER BY a)`, a function reads its frame.
            Some(_) if !function.is_aggregate() && matches!(self.function.op(), Op::Syntax(_)) => None,
            Some(Role::RowNumber | Role::Rank | Role::DenseRank) if !self.function.args().is_empty() => None,
            Some(Role::RowNumber | Role::Rank | Role::DenseRank) => Some(false),
            Some(Role::Lead) => Some(true),
            Some(Role::Lag) => self.function.args().get(1).map_or(Some(1), Expr::as_integer).map(|back| back < 0),
            _ if function.is_aggregate() => Some(self.frame.as_ref().is_some_and(|frame| frame.reaches_ahead)),
            _ => None,
        }
    }

    /// False where its value is known not to depend on rows that come earlier in the order.
    pub fn may_look_back(&self) -> bool {
        match self.function.role() {
            Some(Role::Lead) => false,
            Some(Role::RowNumber | Role::Rank | Role::DenseRank | Role::Lag) => true,
            _ => self.frame.as_ref().is_none_or(|frame| frame.reaches_back),
        }
    }

    /// Whether its value can depend on the order of rows that tie.
    pub fn depends_on_ties(&self) -> bool {
        self.frame.as_ref().is_some_and(|frame| frame.splits_ties)
            || self.function.function().is_some_and(Function::depends_on_row_order)
    }
}

/// Keeps the first row, in `order`, of each set of rows with the same keys.
#[derive(Clone, Debug)]
pub struct DistinctOn {
    pub keys: Vec<Expr>,
    pub order: Vec<SortKey>,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub count: Option<Expr>,
    pub offset: Option<Expr>,
}

impl Limit {
    /// LIMIT NULL and OFFSET 0 are as good as none.
    pub fn removes_no_row(&self) -> bool {
        let is_null = |value: &Expr| value.as_literal() == Some(&Literal::Null);
        self.count.as_ref().is_none_or(is_null)
            && self.offset.as_ref().is_none_or(|offset| is_null(offset) || offset.as_integer() == Some(0))
    }
}
