//! What the author could write instead. A rule only names a remedy: `advice` makes the edit, and sees that it helps.

use crate::plan::{ConditionId, Cte, Expr};
use crate::source::Span;

/// Each is about the condition of the obstacle or the warning that names it.
#[derive(Clone, Debug)]
pub enum Remedy {
    /// Stop conditions from rejecting the rows that this outer join pads: move those in WHERE to its ON, and make
    /// later joins outer.
    KeepUnmatched {
        join: Span,
    },
    /// From the ON of an outer join.
    MoveToWhere,
    /// Test it in the WHERE of the query that holds the operator in its way.
    FilterFirst(Barrier, Span),
    /// Add its column to the PARTITION BY of the window that is called here.
    AddToPartition(Span),
    /// Have the CTE inlined.
    DropMaterialized(Cte),
    /// Test it also in the first branch of this recursive CTE.
    FilterFirstBranch(Cte),
    UseNotExists,
    /// Test the join's `key` for NULL, in place of `column`.
    TestJoinKey {
        column: Expr,
        key: Expr,
    },
    /// Write out what inference would find, beside the join's condition from which it follows.
    WriteCopy {
        link: ConditionId,
        copy: Expr,
    },
    /// Write this outer join as the inner join that it amounts to.
    WriteInnerJoin(Span),
    /// Compare the bare column.
    UnwrapColumn,
}

/// An operator whose result depends on which rows reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    Limit,
    Window,
    DistinctOn,
    GroupingSets,
}
